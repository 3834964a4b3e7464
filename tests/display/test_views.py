import pytest

from kbnlp.corpus import read_corpus
from kbnlp.knowledge import KnowledgeBase
from kbnlp.morphology import Glosser, Sentence, Word
from kbnlp.names import EntityGraph
from kbnlp.sentences import OutlierFinder

MARKUP = "<img src=x> Ltd"


def graph_of(name):
    (graph := EntityGraph(encoder=None)).add([name])
    return graph


@pytest.mark.parametrize(
    "make",
    [
        lambda: read_corpus([MARKUP, "Another."]),
        lambda: graph_of(MARKUP),
        lambda: OutlierFinder().fit(["One cat. Two cats."], MARKUP),
        lambda: Sentence((Word(MARKUP),), MARKUP),
    ],
)
def test_a_view_shows_its_users_text_as_text(make):
    assert "&lt;img src=x&gt;" in (page := make()._repr_html_()) and "<img" not in page


@pytest.mark.parametrize("make", [EntityGraph, KnowledgeBase, OutlierFinder, Glosser])
def test_an_empty_object_has_a_view(make):
    assert make.__name__ in make()._repr_html_() and "0x" not in repr(make())

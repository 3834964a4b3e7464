import pytest
from hypothesis import given
from hypothesis import strategies as st

from kbnlp.corpus import read_document
from kbnlp.sentences import summarize
from kbnlp.sentences.structure import is_reference, parts_of, prose_of

PROSE = ["Marsh slows the waves of a storm.", "Wide marsh slows them most."]
ITEMS = ["Keep the creeks open", "Let the marsh move inland"]
ENTRIES = [
    "Erkan, G. and Radev, D. (2004). LexRank. Journal of Artificial Intelligence Research 22, 457-479.",
    "Mardia KV. Measures of multivariate skewness and kurtosis with applications. Biometrika. 1970;57(3):519-30.",
    "[3] T. Mikolov, K. Chen et al., Efficient estimation of word representations, 2013, doi:10.48550/arXiv.1301.3781",
]


@pytest.mark.parametrize("entry", ENTRIES)
def test_a_reference_is_known_by_its_looks(entry):
    assert is_reference(entry)


@pytest.mark.parametrize("text", ["Mardia (1970) gave two measures.", "In 2004, 22 of the 457 marshes were lost."])
def test_a_sentence_that_cites_is_no_reference(text):
    assert not is_reference(text)


def test_markdown_gives_its_prose_and_list_items(save):
    blocks = ["---\ntitle: Marsh\n---", "# Marsh", " ".join(PROSE), "\n".join(f"- {item}" for item in ITEMS)]
    blocks += ["| Site | Width |\n|---|---|\n| North | 120 |", "## References", *ENTRIES]
    save("draft.md", "\n\n".join(blocks))
    assert prose_of(read_document("draft.md")) == PROSE + ITEMS


def test_plain_text_needs_no_heading_over_its_references():
    text = "\n\n".join(["Marsh", "Keywords: marsh, waves", " ".join(PROSE), "Site\tWidth\nNorth\t120", *ENTRIES])
    assert prose_of(text) == summarize(text, count=9) == PROSE
    assert {part.kind for part in parts_of(text)} == {"heading", "front matter", "paragraph", "table", "reference"}


def test_prose_goes_on_after_the_acknowledgements():
    text = "\n\n".join([PROSE[0], "Acknowledgements", "We thank the wardens.", "Appendix", PROSE[1]])
    assert prose_of(text) == PROSE


@given(st.lists(st.sampled_from([*PROSE, *ENTRIES, "References", "Table 1", "a\tb", "- ", "\n", "\n\n", " "])))
def test_every_letter_is_either_prose_or_set_aside(pieces):
    text = "".join(pieces)
    assert "".join("".join(part.text for part in parts_of(text)).split()) == "".join(text.split())

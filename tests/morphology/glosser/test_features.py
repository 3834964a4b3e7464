from collections import Counter
from zlib import crc32

from hypothesis import given
from hypothesis import strategies as st

from kbnlp.io import load_model
from kbnlp.morphology.glosser.dense_features import DENSE_FEATURES, Statistics, count_contexts, make_questions
from kbnlp.morphology.glosser.examples import as_lines
from kbnlp.morphology.glosser.lexicon import Lexicon, count_words
from kbnlp.morphology.glosser.morphemes import PREFIX, STEM, SUFFIX, Morpheme
from kbnlp.morphology.glosser.ranking import NETWORK_INPUTS, Ranker
from kbnlp.morphology.glosser.sparse_features import candidate_codes
from kbnlp.morphology.glosser.translations import TranslationModel


def test_every_row_has_a_value_for_each_name(split):
    known, new = (as_lines(each)[0] for each in split)
    statistics = Statistics(
        Lexicon(count_words(known), False), TranslationModel(known), count_contexts(known), Counter()
    )
    words = [line.keys for line in new]
    questions = make_questions(statistics, new, words, [list(map(bool, line.parses)) for line in new])
    rows = [dict(zip(DENSE_FEATURES, row, strict=True)) for each in questions for row in each.dense]
    kinds = {(row["blank_gloss"], row["proposed_gloss"]) for row in rows}
    assert kinds == {(False, False), (True, False), (False, True)}
    assert all(row["new_stem"] for row in rows if row["proposed_gloss"])
    assert {row["literal_match"] for row in rows if row["blank_gloss"]} == {0}


def test_saved_weights_are_as_wide_as_the_names(glosser):
    glosser.save("glosser")
    _, arrays = load_model("glosser", "glosser")
    ranker = Ranker.from_arrays(*(arrays[key] for key in arrays if key.startswith("words")))
    assert len(DENSE_FEATURES) == 63 and (len(ranker.weights) - len(DENSE_FEATURES)).bit_count() == 1
    assert len(ranker.network.to_hidden) == len(ranker.network.direct) == len(NETWORK_INPUTS)


def test_sparse_features_keep_the_codes_that_saved_weights_are_found_by():
    parse = Morpheme.stem("ev", "house"), Morpheme(SUFFIX, "-", "DA", "LOC")
    names = ["| >-\tDA\tLOC", "v>>-\tDA\tLOC", r"de=['>-\tDA\tLOC']"]
    assert {crc32(name.encode()) for name in names} <= set(candidate_codes(parse, 0, "ev", "evde"))


texts = st.text("a<|>- =ç")


@given(st.builds(Morpheme, st.sampled_from([PREFIX, STEM, SUFFIX]), st.sampled_from(["", "-", "="]), texts, texts))
def test_a_morpheme_reads_back(morpheme):
    assert Morpheme.deserialize(morpheme.serialize()) == morpheme

import subprocess
import sys

import numpy as np
import pytest
import spacy

from kbnlp.entities import (
    entities_html,
    match_terms,
    meaning,
    read_labelled,
    recognizer_estimate,
    score_entities,
    suggest_terms,
    tag_documents,
    train_recognizer,
    write_suggestions,
)
from kbnlp.entities.benchmarks import new_spans
from kbnlp.entities.default_weights import rebuild_weights
from kbnlp.entities.fields import mention_list, own_list, read_field
from kbnlp.entities.files import offsets_of
from kbnlp.entities.weights import Weights
from kbnlp.io import read_table, write_table

TEXT = " ".join(doc.text for doc in read_labelled("samples/entities"))


@pytest.fixture(scope="module")
def recognizer():
    return train_recognizer("samples/terms", "samples/entities")


def test_the_recognizer_beats_matching_and_loads_with_plain_spacy(recognizer):
    gold, labels, text = read_labelled("samples/entities"), ["CHEMICAL", "ANIMAL"], TEXT
    assert (
        score_entities(recognizer, gold, labels)["F1"]
        > score_entities(match_terms("samples/terms"), gold, labels)["F1"] + 5
    )
    recognizer.to_disk("saved")
    code = "import spacy, sys; print([e.text for e in spacy.load('saved')(sys.argv[1]).ents])"
    printed = subprocess.run([sys.executable, "-c", code, text], capture_output=True, check=True).stdout
    assert printed.decode().strip() == str([entity.text for entity in recognizer(text).ents])


def test_batches_change_nothing(recognizer):
    texts = ["", "?", *(doc.text for doc in read_labelled("samples/entities")), " "]
    assert list(map(offsets_of, recognizer.pipe(texts))) == [offsets_of(recognizer(text)) for text in texts]


def test_the_base_is_untouched():
    base, text = spacy.load("en_core_web_sm"), "Marie Curie boiled sodium chloride in Paris."
    weights = base.to_bytes(exclude=["vocab"])
    nlp = train_recognizer({"CHEMICAL": ["sodium chloride"]}, "samples/chemistry", base)
    nlp.to_disk("saved")
    expected = [("Marie Curie", "PERSON"), ("sodium chloride", "CHEMICAL"), ("Paris", "GPE")]
    assert [(entity.text, entity.label_) for entity in spacy.load("saved")(text).ents] == expected
    assert base.to_bytes(exclude=["vocab"]) == weights
    tokens = next(tag_documents(nlp, [text * 300]))["tokens"]
    assert tokens[tokens[-1]["head"]]["text"] == "boiled" and tokens[-1]["end"] == len(text) * 300


def test_the_page_tells_new_terms_from_listed_ones(recognizer):
    (record,) = tag_documents(recognizer, [TEXT])
    new = sum("score" in each for each in record["entities"])
    assert 0 < new == entities_html([record]).count("dashed") < len(record["entities"])


def test_answers_are_kept_and_never_asked_again(recognizer):
    write_suggestions(recognizer, "samples/entities", "first.xlsx")
    sheet = read_table("first.xlsx")
    yes, no = sheet["term"][:2]
    write_table(sheet.assign(verdict=["Animal", "NO", *["?"] * (len(sheet) - 2)]), "answered.xlsx")
    train_recognizer("samples/terms", "samples/entities", verdicts="answered.xlsx").to_disk("taught")
    taught = spacy.load("taught")
    assert [each.label_ for each in taught(yes).ents] == ["ANIMAL"]
    assert no not in [each.text for each in taught(TEXT).ents]
    assert {yes, no}.isdisjoint(suggest_terms(taught, "samples/entities")["term"])
    write_suggestions(taught, "samples/entities", "second.csv")
    assert read_table("second.csv").query("verdict != ''").set_index("term")["verdict"].to_dict() == {
        yes: "yes",
        no: "no",
    }
    with pytest.raises(FileExistsError):
        write_suggestions(recognizer, "samples/entities", "answered.xlsx")


def test_a_bad_answer_is_named_with_its_row(save):
    with pytest.raises(ValueError, match="Row 3: 'maybe'"):
        train_recognizer("samples/terms", ["Text."], verdicts=save("a.csv", "term,label,verdict\na,,no\nb,,maybe"))


@pytest.mark.parametrize("corpus", [["Nothing listed is here."], ["neon"], ["", "?", "neon and argon"]])
def test_a_tiny_corpus_gives_a_matcher(corpus, capsys):
    nlp = train_recognizer({"GAS": ["neon", "radon"]}, corpus, exclude=["radon"], encoder=None)
    assert [each.text for each in nlp("We like neon, not radon.").ents] == ["neon"]
    assert capsys.readouterr().out.startswith("GAS: ")


def test_a_field_that_the_weights_left_out(public):
    field, terms = read_field(public("crossner_ai")), own_list("crossner_ai")
    nlp = train_recognizer(terms, field.texts, weights=Weights.load("crossner_ai"))
    assert score_entities(nlp, field.test, {term.label for term in terms})["F1"] > 48
    scores, right = new_spans(nlp, field.test).T
    assert right[scores > 0.8].mean() > 0.75


def test_a_list_that_teaches_nothing_finds_nothing_new(public):
    texts = read_field(public("wikigold")).texts[:800]
    words = sorted({word for text in texts for word in text.split() if word.isalpha() and word.islower()})
    nlp = train_recognizer({"ANY": list(np.random.default_rng(0).choice(words, 150))}, texts, encoder=None)
    estimate = recognizer_estimate(nlp).loc["ANY"]
    assert estimate["new mentions"] < 0.05 * estimate["listed mentions"]


def test_gold_whose_terms_are_all_listed_does_not_stop_discovery(public):
    docs = read_field(public("ncbi_disease")).development
    gold, rest = docs[:40], docs[40:160]
    texts, matcher = [doc.text for doc in rest], match_terms(mention_list(gold)).pipeline[-1][1].matcher
    pipelines = (train_recognizer(matcher, texts, encoder=None, gold=each) for each in (None, gold))
    plain, helped = (score_entities(nlp, rest, ["Disease"], matcher) for nlp in pipelines)
    assert helped["unlisted recall"] > 0.9 * plain["unlisted recall"] > 5 and helped["F1"] > plain["F1"] - 1


def test_a_no_counts_against_terms_like_it(public):
    field = read_field(public("crossner_politics"))
    terms, texts = [term for term in own_list("crossner_politics") if term.label == "politicalparty"], field.texts[:400]
    before = suggest_terms(train_recognizer(terms, texts, encoder=None), texts, None)["term"]
    refused, others = (parties := list(before[before.str.endswith("Party")]))[::2], parties[1::2]
    after = suggest_terms(train_recognizer(terms, texts, exclude=refused, encoder=None), texts, None)["term"]
    assert not after.isin(refused).any() and after.isin(others).sum() < len(others)


def test_the_weights_are_refitted_on_a_sliver(public, monkeypatch):
    monkeypatch.setattr(meaning, "FEWEST_WORDS", 0)
    rebuild_weights("weights", [public("crossner_literature"), public("crossner_politics")], size=1500, workers=1)
    assert Weights.load(folder="weights").spans.to_hidden.shape == Weights.load().spans.to_hidden.shape
    assert not np.allclose(
        Weights.load("crossner_politics", "weights").spans.direct, Weights.load("", "weights").spans.direct
    )

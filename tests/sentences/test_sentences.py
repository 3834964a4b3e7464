import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import check_grad

from kbnlp.cli.main import main
from kbnlp.corpus import Document, read_corpus
from kbnlp.io import read_text
from kbnlp.sentences import (
    OutlierFinder,
    highlighted_page,
    keywords,
    overlap,
    read_summarized,
    rouge_scores,
    sentence_spans,
    split_sentences,
    summarize,
)
from kbnlp.sentences.boundaries import splitting_scores
from kbnlp.sentences.collection import LEVELS, Collection
from kbnlp.sentences.default_weights import candidate_summaries, expected_rouge, rebuild_weights
from kbnlp.sentences.intruders import detection_scores, plant_intruders
from kbnlp.sentences.outliers import OUTLIER_METHODS
from kbnlp.sentences.references import rouge_tokenizer
from kbnlp.sentences.salience import SENTENCE_FEATURES
from kbnlp.sentences.summaries import SUMMARY_METHODS

DRAFT = read_text("samples/draft")


@pytest.mark.parametrize(
    "sentences",
    [
        ["It worked. [8]", "Then it failed [9].", "Why?"],
        ["Prof. A. B. Smith et al. (2010) agree, e.g. Jones does.", "It costs $3.50 in the U.S.", "The end."],
        ["Sales rose.12", "See Fig. 3 (p. 4. Also p. 9).", '"Stop!" she said.'],
        ["Это первое.", "Это второе."],
        ["यह पहला है।", "यह दूसरा है।"],
        ["all in lower case.", "so is this."],
        ["Am 3. Oktober kam z. B. Dr. Weber.", "Er blieb bis zum 19. Jahrestag, d. h. ca. drei Wochen."],
        ["Il a dit : « Je pars. »", "Puis M. Dupont est parti."],
        ["„Wir gehen.“", "Dann gingen sie."],
        ["It opens at 9 a.m. Monday.", "It shuts at 5 p.m.", "Nobody stays."],
        ["Costs fell.¹²", "Nobody knew why.†", "Then they rose."],
        ["(A) The cells before staining.", "(B) The same cells after it."],
    ],
)
def test_sentences_are_found(sentences):
    assert split_sentences(" ".join(sentences)) == sentences


@pytest.mark.parametrize(
    "sentences",
    [
        ["The cells died.", "p53 was active."],
        ["Was it active? [4]", "bcl-2 was not.", "β2 receptors were."],
        ["They took vitamin C.", "Nobody fell ill."],
        ["Some had hepatitis B.", "Others did not."],
        ["We tested for Hepatitis C.", "20 patients had it."],
        ["They took vitamin C.", "p53 levels rose."],
    ],
)
def test_scientific_names_begin_and_end_sentences(sentences):
    assert split_sentences(" ".join(sentences)) == sentences


@pytest.mark.parametrize("piece", [".", ". ", "[1]", "a.", "(", '"', "1.", "\t"])
def test_a_long_run_of_one_mark_is_split_whole(piece):
    text = "Start. " + piece * 60_000 + " End."
    assert "".join("".join(span.text for span in sentence_spans(text)).split()) == "".join(text.split())


@pytest.mark.parametrize(("name", "floor"), [("uner/de_pud", 98.5), ("pud/fr", 98.5), ("pud/fi", 97.5)])
def test_sentence_end_floors(public, name, floor):
    assert splitting_scores(public(name))["kbnlp"] > floor


def test_a_lettered_name_may_be_wrapped():
    text = "All through the winter the sailors took vitamin\nC. Nobody fell ill."
    assert split_sentences(text) == ["All through the winter the sailors took vitamin C.", "Nobody fell ill."]


@pytest.mark.parametrize(
    "sentence",
    [
        "Some genes, e.g. p53, were lost.",
        "Some genes, incl. p53, were lost.",
        "See Fig. s1 and pp. e12-e19.",
        "The U.S. h1n1 wave was mild.",
        "It rose (in mice. p53 did not) by half.",
        "It was 5 ft. long in 2010.",
        "The vitamin C. elegans needs is cheap.",
        "Ask John C. Smith about the vitamin.",
        "A study of hepatitis by B. Jones agrees.",
        "For hepatitis Dr. Jones is best.",
        "For hepatitis B.S. Blumberg is the source.",
    ],
)
def test_stops_near_scientific_names_that_end_nothing(sentence):
    assert split_sentences(sentence) == [sentence]


def test_layout():
    text = "# Title\nIntroduction\nThis line is long enough to have been wrapped by\nWord, and then it ends."
    text += "\n\n[3]\n\n- one item\n- another item"
    assert [(span.text, span.heading) for span in sentence_spans(text)] == [
        ("# Title", True),
        ("Introduction", True),
        ("This line is long enough to have been wrapped by Word, and then it ends. [3]", False),
        ("- one item", False),
        ("- another item", False),
    ]
    assert split_sentences("第一句。第二句！") == ["第一句。", "第二句！"]
    assert split_sentences("No full stop") == ["No full stop"]


@given(
    st.lists(
        st.sampled_from(
            ["Dr", "the", "A", ".", "?", " ", " ", "\n", "\r\n", "[8]", "(", ")", '"', "1", "- ", "。", "\x1c"]
        )
    ).map("".join)
)
def test_splitting_loses_and_invents_nothing(text):
    spans = sentence_spans(text)
    assert "".join("".join(span.text.split()) for span in spans) == "".join(text.split())
    assert all(text[span.start : span.end].split() == span.text.split() for span in spans)


@pytest.mark.parametrize("method", SUMMARY_METHODS)
@given(
    st.lists(st.sampled_from(["Ferns spread by spores.", "We count ferns.", "...", "the", "Чай горячий."]), min_size=1),
    st.integers(1, 5),
)
def test_a_summary_is_some_of_the_sentences_in_order(method, sentences, count):
    summary, rest = summarize(sentences, count=count, method=method), iter(sentences)
    assert len(summary) == min(count, len(set(sentences))) and all(sentence in rest for sentence in summary)


def test_summaries_are_never_empty_and_do_not_repeat():
    assert len(summarize(DRAFT)) == 1
    assert len(set(summarize(DRAFT + "\n" + DRAFT, count=5))) == 5
    with pytest.raises(ValueError, match="empty"):
        summarize(" \n")


def test_a_long_text_is_summarized_from_all_its_parts():
    stories = [story.text for story in read_corpus("gensim/news")][:40]
    text = "\n\n".join(stories)
    places = [text.index(sentence[:40]) / len(text) for sentence in summarize(text, count=6)]
    assert len({int(4 * place) for place in places}) >= 3


def test_keywords_are_written_as_in_the_text():
    text = "We measured IL-6 in COVID-19. The code is in C++, as C++ is quick. High IL-6 predicts severe COVID-19."
    assert set(keywords(text, 3)) == {"IL-6", "COVID-19", "C++"}


def test_keywords_lose_only_their_clitics():
    assert not {"ve", "ll"} & set(keywords("We've read the plan. We'll see. It says we've time, and we'll go."))
    assert keywords("It is the EU's. So is the EU's.", 1) == ["EU"]


def test_a_corpus_of_lone_sentences_still_judges(news):
    table = OutlierFinder(rate=0.05).fit(list(news.sentences)).score(DRAFT)
    assert not table.attrs["unjudged"] and "whisk" in " ".join(table["words"])


def test_keywords_in_another_language():
    text = "Le chat dort sur le canapé de la maison. Le chat mange dans la cuisine. Le canapé est à la fenêtre."
    assert set(keywords(text, 2)) == {"chat", "canapé"}


@pytest.mark.parametrize(("name", "count", "floor"), [("scitldr/test", 1, 39), ("gum", 2, 40.5)])
def test_summary_floors(public, name, count, floor):
    assert rouge_scores(read_summarized(public(name)), count, ["blend"])["blend"].mean() > floor


@pytest.mark.parametrize("count", [1, 2])
def test_the_gradient_of_the_expected_rouge(count):
    text = candidate_summaries(read_summarized("samples/summarized")[0], count, rouge_tokenizer())
    weights = np.linspace(-1, 1, len(SENTENCE_FEATURES))
    assert check_grad(lambda w: expected_rouge(text, w)[0], lambda w: expected_rouge(text, w)[1], weights) < 1e-4


def test_the_summarizers_weights_are_refitted_on_a_sliver(public):
    for name in "scitldr/train", "ref2014/british_academy", "wikipedia":
        public(name)
    rebuild_weights("weights.json", limit=30)
    weights = json.loads(read_text("weights.json"))
    assert tuple(weights) == SENTENCE_FEATURES
    assert weights["is central"] > 0 and weights["says what we did"] > 0


@pytest.fixture(scope="module")
def news():
    stories = [story.text for story in read_corpus("gensim/news")]
    return Collection.of(Document(story, category="Sport" if "Test" in story else "Other") for story in stories)


@pytest.fixture(scope="module", params=OUTLIER_METHODS)
def finder(request, news):
    return OutlierFinder(request.param).fit(news)


def test_a_saved_finder_gives_the_same_table(finder):
    finder.save("finder")
    pd.testing.assert_frame_equal(OutlierFinder.load("finder").score(DRAFT, "sport"), finder.score(DRAFT, "Sport"))


def test_missing_scores_are_explained(finder):
    table = finder.score(["The fire spread.", "***", "Zyzzyva qwertz.", "Crews fought it."])
    assert table["note"].tolist() == ["", "no words", "no known word", ""]
    assert table.loc[1, list(LEVELS)].isna().all() and table.loc[0, list(LEVELS)].notna().all()
    alone = finder.score("The fire spread.").iloc[0]
    assert np.isnan(alone["document"]) and "no other sentence" in alone["note"]
    assert finder.score(["?"])["note"].tolist() == ["no words"]


def test_strays_are_flagged_with_their_words(news):
    table = OutlierFinder(rate=0.05).fit(news).score(DRAFT)
    assert table.attrs["category"] == "Other" and "batsman" in table.loc[table["category"].idxmax(), "sentence"]
    assert [sentence[:9] for sentence in table.nlargest(2, "margin")["sentence"]] == ["Whisk the", "The batsm"]
    assert "whisk" in ", ".join(table["words"]) and (table["flag"] != "").sum() <= 2


@pytest.mark.parametrize(
    "corpus",
    [["One cat. Two cats."], ["A cat.", "", "A dog."], [DRAFT * 9], [Document("A cat sat.", category="x"), "A dog."]],
)
def test_small_corpora_still_score(corpus):
    assert OutlierFinder().fit(corpus).score("A cat sat. A dog ran.")[["corpus", "document"]].notna().all(axis=None)


def test_outlier_floors(public):
    studies, foreign = (Collection.of(read_corpus(public(name))) for name in ("ref2014", "wikipedia/wiki_00"))
    learned, trials = plant_intruders(studies, foreign, repeats=1)
    scores = detection_scores(OutlierFinder().fit(learned), trials)
    assert (scores["AUC"] > pd.Series({"category": 0.83, "corpus": 0.79, "document": 0.96})).all()
    assert scores["false flags"].between(0.003, 0.01).all() and scores.loc["document", "flagged"] > 0.6


def test_two_samples_of_one_population_overlap():
    assert overlap(*np.random.default_rng(0).normal(size=(2, 30, 50))) > 0.8


def test_a_draft_stays_text_on_its_page(news):
    draft = "<script>\n\n" + DRAFT.replace("egg", "<script>")
    page = highlighted_page(draft, OutlierFinder(rate=0.05).fit(news, "<script>").score(draft), "<script>")
    assert "<script" not in page and "<mark" in page


def test_a_page_names_its_corpus_and_ranks_the_near_misses(news):
    table = OutlierFinder(rate=0.001).fit(news, "stories").score(DRAFT)
    page = highlighted_page(DRAFT, table, "Draft")
    assert "stories (300 documents" in page and page.count("Whisk the egg whites") == 2


def test_a_page_that_could_not_judge_says_so():
    table = OutlierFinder().fit(["One cat. Two cats."]).score(DRAFT)
    page = highlighted_page(DRAFT, table, "Draft")
    assert "the corpus is too small" in page and "0 of 14" not in page


def test_an_encoder_changes_only_the_category_level_and_is_saved(news):
    plain, finder = (OutlierFinder(encoder=name).fit(news) for name in (None, "minilm"))
    finder.save("finder")
    table = OutlierFinder.load("finder").score(DRAFT, "Other")
    assert table["document"].equals(plain.score(DRAFT, "Other")["document"])
    assert not table["category"].equals(plain.score(DRAFT, "Other")["category"])
    assert "batsman" in table.loc[table["category"].idxmax(), "sentence"]


def test_commands(save, capsys):
    save("draft.csv", "text\nOne fire. Two fires.")
    save("corpus.csv", "Body;Field\nA fire burned. Crews came.;Fires\nHe hit a six. They won.;Sport\n")
    common = ["outliers", "draft.csv", "--corpus", "corpus.csv", "--text", "body", "--category-column", "field"]
    assert main([*common, "--category", "Fire"]) == 1 and "Known: Fires, Sport" in capsys.readouterr().err
    assert main([*common, "-o", "draft.csv"]) == 1 and Path("draft.csv").read_bytes().startswith(b"text")
    assert main([*common, "--save", "finder"]) == 0 and "Two fires." in capsys.readouterr().out
    assert main(["outliers", "draft.csv", "--model", "finder", "-o", "page.html"]) == 0
    assert b"Category: Fires" in Path("page.html").read_bytes()


def test_rouge_takes_its_methods_from_an_iterator():
    texts = read_summarized("samples/summarized")[:2]
    pd.testing.assert_frame_equal(rouge_scores(texts, 1, iter(["lead"])), rouge_scores(texts, 1, ["lead"]))


def test_a_finder_that_is_fitted_again_is_as_if_new():
    first, second = ["Ferns spread by spores. Moss grows on stones."], ["Ships sail at dawn. Crews load the ships."]
    again, new = OutlierFinder("cosine").fit(first).fit(second), OutlierFinder("cosine").fit(second)
    assert again.score(second[0]).equals(new.score(second[0])) and again.vectors is None

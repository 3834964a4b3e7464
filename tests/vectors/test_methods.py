import signal
import subprocess
import sys
import time
from pathlib import Path

import gensim
import numpy as np
import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st

from kbnlp.corpus import Document, encode_corpus, read_corpus
from kbnlp.vectors import (
    METHODS,
    DocumentVectors,
    build_lexicon,
    cooccurrence,
    load_vectors,
    save_vectors,
    text_vectors,
    train_document_vectors,
    train_sentiment_vectors,
    train_vectors,
    vectors_to_spacy,
    word_context_matrix,
)
from kbnlp.vectors.glove import PAIR, fit_pairs
from kbnlp.vectors.method import keyed_vectors
from kbnlp.vectors.sentiment import polarities_of, polarity_step
from kbnlp.vectors.simd import padded_matrix


@pytest.fixture(scope="module")
def news():
    return encode_corpus("gensim/news")


@pytest.mark.parametrize("method", METHODS)
def test_every_method_repeats_on_one_vocabulary(news, method):
    first, again = (train_vectors(news, method, dim=11, epochs=2) for _ in range(2))
    assert first.index_to_key == news.words and first.vectors.shape == (len(news.words), 11)
    assert np.array_equal(first.vectors, again.vectors)


@pytest.mark.parametrize("method", METHODS)
def test_every_method_learns_from_the_end_of_a_long_line(method):
    random = np.random.default_rng(0)
    topics = [[f"{letter * 3}{number}" for number in range(40)] for letter in "abc"]
    line = " ".join(word for topic in topics for word in random.choice(topic, 12_000))
    vectors = train_vectors([line], method, dim=10)
    assert sum(word in topics[2] for word, _ in vectors.most_similar("ccc0")) >= 9


@pytest.mark.parametrize("method", METHODS)
def test_tiny_corpora_give_vectors_of_the_size_asked_for(method):
    assert train_vectors(["a b c"], method, min_count=1, dim=5)["a"].shape == (5,)


@pytest.mark.parametrize("method", ["skipgram", "glove"])
def test_ctrl_c_stops_training(method):
    code = f"""
from kbnlp.vectors import train_vectors
train_vectors('gensim/news', '{method}', epochs=1)
try:
    print(flush=True)
    train_vectors('gensim/news', '{method}', dim=300, epochs=10_000)
except KeyboardInterrupt:
    print('stopped', flush=True)"""
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        time.sleep(0.5)
        process.send_signal(signal.SIGINT)
        assert process.stdout.readline().strip() == b"stopped"


def counted_by_hand(encoded, documents, weights):
    index, counts = {word: n for n, word in enumerate(encoded.words)}, np.zeros((len(encoded.words),) * 2)
    for document in documents:
        numbers = [index[word] for word in document.split()]
        for distance, weight in enumerate(weights, 1):
            np.add.at(counts, (numbers[:-distance], numbers[distance:]), weight) if len(numbers) > distance else None
    return counts + counts.T


@given(st.lists(st.lists(st.sampled_from("abcde")).map(" ".join)), st.integers(1, 4))
def test_counts_follow_the_definition(documents, window):
    encoded = encode_corpus([*documents, "a"], min_count=1)
    expected = counted_by_hand(encoded, documents, 1 / np.arange(1, window + 1))
    assert np.allclose(cooccurrence.count_cooccurrences(encoded, window).toarray(), expected)


def test_no_pair_is_lost_between_chunks(monkeypatch):
    monkeypatch.setattr(cooccurrence, "CHUNK", 2)
    documents = [" ".join(np.random.default_rng(0).choice(list("abcdefg"), size)) for size in (3, 20_000, 5, 9000)]
    encoded = encode_corpus(documents)
    counts = cooccurrence.count_cooccurrences(encoded, 3, "flat")
    assert np.array_equal(counts.toarray(), counted_by_hand(encoded, documents, [1, 1, 1]))


def test_scores_follow_their_formulas(news):
    counts = word_context_matrix(news, "counts").matrix.toarray().astype(float)
    joint = counts / counts.sum()
    word = joint.sum(axis=1)
    chance, smoothed = np.outer(word, word), np.outer(word, word**0.75 / (word**0.75).sum())
    ppmi = np.maximum(np.log(joint.clip(1e-300) / smoothed) - np.log(2), 0)
    assert np.allclose(word_context_matrix(news, shift=2).matrix.toarray(), ppmi, atol=1e-4)
    assert np.allclose(
        word_context_matrix(news, "ttest").matrix.toarray(), (joint - chance) / chance**0.5 * (counts > 0), atol=1e-6
    )


@given(st.integers(2, 30), st.sampled_from([0, 0.01]), st.integers(0, 99))
def test_glove_kernel_follows_the_formula(dim, l2, seed):
    random, model = np.random.default_rng(seed), padded_matrix(8, dim + 8)
    model[:, :dim], model[:, -7:] = random.normal(size=(8, dim)) / 3, 1
    pairs = np.array([(*random.integers(4, size=2), random.normal(), random.random()) for _ in range(20)], PAIR)
    v, bias, sums, bias_sums, loss = model[:, :dim].astype(float), np.zeros(8), np.ones(8), np.ones(8), 0
    for word, context, target, weight in pairs.tolist():
        both = [word, context + 4]
        error = v[word] @ v[context + 4] + bias[both].sum() - target
        gradients = weight * error * v[both[::-1]] + l2 * v[both]
        sums[both] += (gradients**2).mean(axis=1)
        bias_sums[both] += (weight * error) ** 2
        v[both] -= 0.1 * gradients / np.sqrt(sums[both, None])
        bias[both] -= 0.1 * weight * error / np.sqrt(bias_sums[both])
        loss += weight * error**2 / 2
    assert fit_pairs(model[:4], model[4:], dim, np.float32(0.1), np.float32(l2), pairs) == pytest.approx(loss, rel=1e-4)
    assert np.allclose(model[:, :dim], v, atol=1e-4) and np.allclose(model[:, -8], bias, atol=1e-4)


def test_glove_is_the_same_at_any_thread_count(news):
    one, *others = (train_vectors(news, "glove", dim=2, epochs=3, threads=threads) for threads in (1, 2, 5))
    assert all(np.array_equal(one.vectors, other.vectors) and one.losses == other.losses for other in others)


def test_glove_converges_when_it_has_far_too_many_dimensions():
    text = " ".join(" ".join(document.text for document in read_corpus("gensim/wikipedia")).split()[:150_000])
    vectors = train_vectors([text], "glove", dim=500, x_max=10)
    assert vectors.losses == sorted(vectors.losses, reverse=True) and vectors.losses[-1] < vectors.losses[0] / 5


def test_fasttext_keeps_unseen_words_when_saved(news):
    vectors = train_vectors(news, "fasttext", dim=8, epochs=1)
    save_vectors(vectors, "model")
    loaded = load_vectors("model")
    assert np.array_equal(loaded["governmentalism"], vectors["governmentalism"])
    assert loaded.most_similar("sydny") == vectors.most_similar("sydny")


def test_fasttexts_words_are_the_means_that_gensim_takes(news):
    vectors = train_vectors(news, "fasttext", dim=9, epochs=2)
    ours = vectors.vectors.copy()
    vectors.recalc_char_ngram_buckets()
    vectors.adjust_vectors()
    assert np.allclose(vectors.vectors, ours, atol=1e-5)


def test_facebooks_models_load_with_their_ngrams(news):
    model = gensim.models.FastText([words for _, words in news.pieces()], vector_size=5, bucket=999, epochs=1)
    gensim.models.fasttext.save_facebook_model(model, "model.bin")
    assert np.allclose(load_vectors("model.bin")["governmentalism"], model.wv["governmentalism"])
    assert load_vectors("model.bin", limit=7).index_to_key == model.wv.index_to_key[:7]
    for size in 30, 5000, 40_000:
        Path("cut.bin").write_bytes(Path("model.bin").read_bytes()[:size])
        with pytest.raises(ValueError, match="not a whole"):
            load_vectors("cut.bin")


@pytest.mark.parametrize("memory", [False, True])
def test_doc2vec_infers_the_same_after_saving(memory):
    model, story = (
        train_document_vectors("gensim/news", dim=20, epochs=10, memory=memory),
        next(iter(read_corpus("gensim/news"))),
    )
    model.save("model")
    assert np.array_equal(DocumentVectors.load("model").infer(story.text), model.infer(story.text))
    assert story.id in model.similar(story.text)["id"].tolist()
    with pytest.raises(ValueError, match="holds a saved doc2vec model"):
        load_vectors("model")


def test_vectors_survive_a_spacy_round_trip():
    vectors_to_spacy(keyed_vectors(["oslo", "fjord"], np.eye(2))).to_disk("pipeline")
    assert [token.vector.tolist() for token in spacy.load("pipeline")("Oslo fjord x")] == [[1, 0], [0, 1], [0, 0]]


def test_pooling_follows_its_formulas():
    vectors = keyed_vectors(["a", "B", "c"], np.random.default_rng(0).normal(size=(3, 4)))
    texts, counts = ["a a b", "A c?", "a", "zzz"], np.array([[2, 1, 0], [1, 0, 1], [1, 0, 0]])
    idf, lengths = 1 + np.log(5 / np.array([4, 2, 2])), counts.sum(axis=1, keepdims=True)
    sif = counts * (1e-3 / (1e-3 + counts.sum(axis=0) / 6)) / lengths @ vectors.vectors
    shared = np.linalg.svd(sif)[2][0]
    expected = {
        "mean": counts / lengths @ vectors.vectors,
        "tfidf_sum": counts * idf @ vectors.vectors,
        "tfidf_mean": counts * idf / (counts @ idf)[:, None] @ vectors.vectors,
        "sif": sif - np.outer(sif @ shared, shared),
    }
    for weighting, rows in expected.items():
        pooled = text_vectors(vectors, texts, weighting)
        assert np.allclose(pooled[:3], rows, atol=1e-6) and np.isnan(pooled[3]).all()


def test_polarity_step_follows_the_formula():
    inputs = np.random.default_rng(0).normal(size=(4, 8)).astype(np.float32)
    expected = inputs.copy()
    for words, label in ([0, 1], 1), ([1, 3], 0):
        expected[words, 0] += 0.1 * (label - 1 / (1 + np.exp(-2 * expected[words, 0].mean() - 0.5)))
    polarity_step(
        np.array([0, 1, -1, -1, 2, -1, 1, 3], np.int32), np.array([1, 1, 0, -1], np.int8), inputs, 2.0, 0.5, 0.1
    )
    assert np.allclose(inputs, expected)


@pytest.mark.parametrize(
    ("labels", "expected"),
    [(["Positive", "NEG", None], [1, -1, 0]), (["1", "0"], [1, -1]), (["1", "0", "-1"], [1, 0, -1])],
)
def test_polarity_labels(labels, expected):
    assert polarities_of(Document("text", category=label) for label in labels)[1].tolist() == expected


def test_a_lexicon_from_emoticons():
    faces = {"positive": " :-)", "negative": " :(", "neutral": ""}
    texts = [document.text + faces[document.category] for document in read_corpus("samples/opinions")]
    lexicon = build_lexicon(
        train_sentiment_vectors(texts, min_count=2, dim=20, epochs=40), ["good", "lovely"], ["bad", "rude"]
    )
    chance = lexicon.set_index("word")["positive"]
    assert chance[["excellent", "wonderful"]].min() > chance[["terrible", "horrible"]].max()


def test_a_list_of_single_words_is_refused():
    with pytest.raises(ValueError, match="No document has two words"):
        train_vectors(["a", "b"] * 6)

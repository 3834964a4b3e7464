import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kbnlp.corpus.encoded import END
from kbnlp.vectors import evaluate_vectors, train_vectors
from kbnlp.vectors.sampling import alias_table
from kbnlp.vectors.simd import padded_matrix
from kbnlp.vectors.skipgram_kernel import Objective, train_block

KEEP, NOISE = np.full(6, 2**32 - 1, np.uint32), alias_table(np.eye(6)[0])


@given(st.integers(1, 40), st.integers(1, 14), st.lists(st.integers(END, 5), max_size=30), st.integers(0, 99))
def test_kernel_follows_the_formula(dim, negative, numbers, seed):
    """With a window of one and all the noise on word 0, nothing is left to chance."""
    model, random = padded_matrix(13, dim), np.random.default_rng(seed)
    inputs, outputs = np.split(model, [6])
    inputs[:, :dim], outputs[:6, :dim] = random.normal(size=(2, 6, dim)) / 2
    w, c = inputs.astype(float), outputs.astype(float)
    for place, centre in enumerate(numbers):
        context = [numbers[p] for p in (place - 1, place + 1) if 0 <= p < len(numbers) and numbers[p] != END]
        context = list(dict.fromkeys(context))
        if centre != END and context:
            targets = [centre] + [0] * (centre != 0)
            g = 0.05 * (np.eye(1, len(targets)) - 1 / (1 + np.exp(-w[context] @ c[targets].T)))
            change = 0
            for word, steps in zip(context, g, strict=True):
                change += np.outer(steps, w[word])
                w[word] += steps @ c[targets]
            c[targets] += change
    train_block(np.array(numbers, np.int32), model, Objective(KEEP, NOISE, 1, negative), 0.05, seed, -1)
    assert np.allclose(inputs, w, atol=1e-4) and np.allclose(outputs, c, atol=1e-4)


@pytest.mark.parametrize("frozen", [False, True])
@given(st.integers(1, 40), st.integers(0, 1), st.lists(st.integers(END, 5), max_size=20), st.integers(0, 99))
def test_a_document_joins_the_mean_of_each_window(frozen, dim, window, numbers, seed):
    model, document = padded_matrix(6 + 21 + 7, dim), 6
    model[:-1, :dim] = np.random.default_rng(seed).normal(size=(len(model) - 1, dim)) / 2
    w, c = np.split(expected := model.astype(float), [6 + 21])
    for place, centre in enumerate(numbers):
        if centre == END:
            document += 1
            continue
        near = [numbers[p] for p in (place - 1, place + 1) if window and 0 <= p < len(numbers) and numbers[p] != END]
        context, targets = [*dict.fromkeys(near), document], [centre] + [0] * (centre != 0)
        mean = w[context].mean(axis=0)
        g = 0.05 * (np.eye(len(targets))[0] - 1 / (1 + np.exp(-c[targets] @ mean)))
        w[[document] if frozen else context] += g @ c[targets]
        c[targets] += 0 if frozen else np.outer(g, mean)
    objective = Objective(KEEP, NOISE, window, 5, mean=bool(window), frozen=frozen)
    train_block(np.array(numbers, np.int32), model, objective, 0.05, seed, 6)
    assert np.allclose(model, expected, atol=1e-4)


@given(st.lists(st.floats(1e-6, 1), min_size=1, max_size=50))
def test_alias_table_keeps_the_distribution(weights):
    wanted = np.array(weights) / sum(weights)
    table = alias_table(wanted)
    stands = table[:, 0] / 2**32
    assert np.allclose((stands + np.bincount(table[:, 1], 1 - stands, len(table))) / len(table), wanted, atol=1e-8)


@pytest.mark.parametrize("threads", [1, 2, 3])
def test_same_seed_same_vectors(threads):
    first, again, other = (
        train_vectors("gensim/news", dim=20, seed=seed, threads=threads).vectors for seed in (1, 1, 2)
    )
    assert np.array_equal(first, again) and not np.array_equal(first, other)


@pytest.mark.parametrize(("dim", "negative", "window"), [(1, 1, 1), (9, 6, 3), (300, 20, 50)])
def test_odd_settings_stay_finite(dim, negative, window):
    vectors = train_vectors(["a b c d " * 3000, "a"], dim=dim, negative=negative, window=window, sample=0, epochs=2)
    assert vectors.vectors.shape == (4, dim) and 0 < abs(vectors.vectors).max() < 100


def test_runs_of_one_word_do_not_diverge():
    text = " ".join(f"w{word}" for word in np.random.default_rng(0).integers(50, size=5000).repeat(30))
    assert abs(train_vectors([text], window=10, sample=0).vectors).max() < 10


@pytest.mark.parametrize("method", ["skipgram", "fasttext", "ttest"])
@pytest.mark.parametrize("threads", [2, 16])
def test_real_text_gives_useful_vectors(method, threads):
    vectors = train_vectors("gensim/wikipedia", method, threads=threads)
    floor = 0.4 if (method, threads) == ("skipgram", 2) else 0.3
    assert evaluate_vectors(vectors)["score"]["wordsim353"] > floor and abs(vectors.vectors).max() < 10

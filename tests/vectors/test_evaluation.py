import numpy as np
import pytest
from gensim.test.utils import datapath

from kbnlp.vectors import Analogies, WordPairs, compare_vectors, evaluate_vectors, solve_analogies, train_vectors
from kbnlp.vectors.method import keyed_vectors


@pytest.fixture(scope="module")
def vectors():
    return train_vectors("gensim/wikipedia", dim=40, min_count=20)


def test_analogies_get_gensims_answers_with_mixed_case(vectors):
    noise = np.random.default_rng(0).normal(0, 0.05, (900, 40))
    words = [*vectors.index_to_key, *(f"{word.upper()}" for word in vectors.index_to_key[:900] if word.isalpha())]
    cased = keyed_vectors(
        words, np.vstack([vectors.vectors, (vectors.vectors[:900] + noise)[[w.isalpha() for w in words[:900]]]])
    )
    total = cased.evaluate_word_analogies(datapath("questions-words.txt"))[1][-1]
    benchmark = Analogies()
    items = benchmark.items[benchmark.covered(cased)]
    right = items[benchmark.outcomes(cased, items) == 1].drop(columns="section").map(str.upper)
    assert len(items) == len(total["correct"]) + len(total["incorrect"])
    assert list(right.itertuples(index=False, name=None)) == total["correct"] != []


def test_3cosmul_gets_gensims_answers(vectors):
    questions = np.random.default_rng(0).choice(vectors.index_to_key, (200, 3)).tolist()
    expected = [vectors.most_similar_cosmul([b, c], [a], topn=1)[0][0] for a, b, c in questions]
    assert solve_analogies(vectors, questions, "3CosMul") == expected


def test_methods_are_compared_on_the_same_items(vectors):
    half = keyed_vectors(vectors.index_to_key[:1500], vectors.vectors[:1500])
    table = compare_vectors({"all": vectors, "half": half}).loc["simlex999"]
    assert table["coverage"]["half"] < table["coverage"]["all"]
    assert table.loc["half", ["gain", "gain_low", "gain_high"]].tolist() == [0, 0, 0]
    assert table["low"]["all"] < table["score"]["all"] < table["high"]["all"]


def test_no_coverage_gives_no_score():
    scores = evaluate_vectors(keyed_vectors(["чай", "кофе"], np.eye(2)))
    assert scores["score"].isna().all() and not scores["coverage"].any()


@pytest.mark.parametrize(
    "content",
    [
        "cat dog 7.5\ncup mug 9\n",
        "a,b,id,score\ncat,dog,1,7.5\nx,y,2,NA\ncup,mug,3,9",
        "My ratings\n\nw1;w2;mean\r\nCat;dog;7,5\r\n;;\r\ncup;mug;9",
    ],
)
def test_word_pairs_as_people_save_them(save, content):
    assert WordPairs(save("pairs.csv", content)).items.to_numpy().tolist() == [["cat", "dog", 7.5], ["cup", "mug", 9]]

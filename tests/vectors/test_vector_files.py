import gzip
from pathlib import Path

import numpy as np
import pytest
from gensim.models import KeyedVectors
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from kbnlp.vectors import load_vectors, save_vectors
from kbnlp.vectors.method import keyed_vectors


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.text("a1é, \n\t\r␠␛\xa0語", min_size=1), min_size=1, unique=True),
    st.integers(2, 5),
    st.sampled_from([("v.txt", True), ("v.bin", True), ("v.txt", False)]),
)
def test_what_is_saved_loads_here_and_in_gensim(words, dim, form):
    (name, header), matrix = form, np.random.default_rng(dim).normal(size=(len(words), dim)).astype(np.float32)
    save_vectors(keyed_vectors(words, matrix), name, header)
    loaded = load_vectors(name)
    assert loaded.index_to_key == words and np.array_equal(loaded.vectors, matrix)
    theirs = KeyedVectors.load_word2vec_format(name, binary=name == "v.bin", no_header=not header)
    assert np.array_equal(theirs.vectors, matrix)


@pytest.mark.parametrize("name", ["v.bin", "v.vec"])
def test_files_from_gensim(save, name):
    matrix = np.arange(12, dtype=np.float32).reshape(3, 4)
    keyed_vectors(["a", "é", "c"], matrix, np.array([3, 2, 1])).save_word2vec_format(name, binary=name == "v.bin")
    loaded = load_vectors(save(f"{name}.gz", gzip.compress(Path(name).read_bytes())), limit=2)
    assert loaded.index_to_key == ["a", "é"] and np.array_equal(loaded.vectors, matrix[:2])


def test_glove_text_with_bare_spaces(save):
    loaded = load_vectors(save("glove.txt", "at name@domain.com 1 2\r\nthe 3 4 \r\n\r\n. . . 5 6\r\nthe 7 8\r\n"))
    assert {word: loaded[word].tolist() for word in loaded.index_to_key} == {
        "at name@domain.com": [1, 2],
        "the": [3, 4],
        ". . .": [5, 6],
    }


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("v.txt", "3 2\na 1 2\n", "cut short"),
        ("v.txt", "2 2\na 1 2\nb 1\n", "line 3"),
        ("v.txt", "just some words\n", "line 1"),
        ("v.txt", "a 1 nan\n", "not finite"),
        ("v.txt", "cat 1 2 3\ndog 4 5 6\nbird 7 8\n", "line 3"),
        ("v.txt", "1 2\ncat 1 2 3\n", "but has 3"),
        ("v.bin", "2 3\ncat 0.11 0.22 0.33\ndog 0.44 0.55 0.66\n", "text"),
        ("v.txt", "", "no vectors"),
        ("v.bin", b"2 2\na 12345678\nb 123", "cut short"),
        ("v.bin", b"\xba\x16O/", "not a whole"),
        ("v.kv", b"\x80\x04", "pickle"),
    ],
)
def test_bad_files(save, name, content, message):
    with pytest.raises(ValueError, match=message):
        load_vectors(save(name, content))


@pytest.mark.parametrize("name", ["a.bin", "a.txt"])
def test_a_word_that_was_cut_in_mid_character(save, name):
    numbers = np.array([1, 2], "<f4").tobytes() if name == "a.bin" else b"1 2"

    def holding(*words):
        return save(name, b"2 2\n" + b"".join(word + b" " + numbers + b"\n" for word in words))

    with pytest.warns(UserWarning, match="cut in mid-character"):
        assert load_vectors(holding("河流".encode(), ("长" * 33).encode()[:98])).index_to_key == ["河流", "长" * 32]
    with pytest.raises(ValueError, match=r"word 2.*`encoding`"):
        load_vectors(holding(b"tea", b"caf\xe9"))
    assert load_vectors(name, encoding="cp1252").index_to_key == ["tea", "café"]

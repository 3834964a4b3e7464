import json
from pathlib import Path

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st

from kbnlp.cli.main import main
from kbnlp.entities import (
    Labelled,
    distant_labels,
    match_terms,
    read_labelled,
    write_labelled,
)
from kbnlp.entities.files import offsets_of
from kbnlp.entities.matcher import make_matcher
from kbnlp.entities.pieces import passages

TERMS = [
    "ark.",
    "LDA",
    "ALL",
    "k-means",
    "neural network",
    "deep neural network",
    "ontology",
    "vitamin C",
    "support vector machines",
    "café au lait",
    "神经网络",
    "भाषा",
    "C++",
]


@pytest.fixture(scope="module")
def matching():
    return match_terms({"T": TERMS})


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Little Rock, Ark. has an ark", ["Ark."]),
        ("Hilda uses LDA, or lda", ["LDA", "lda"]),
        ("all have ALL", ["ALL"]),
        ("K–Means and k means", ["K–Means", "k means"]),
        ("Deep neural\nnetworks and ontologies", ["Deep neural\nnetworks", "ontologies"]),
        ("neural\n\nnetwork", []),
        ("An SVM: a support-vector machine (SVM). SVMs work.", ["SVM", "support-vector machine", "SVM", "SVMs"]),
        ("Take vitamin C.", ["vitamin C."]),
        ("cafe\u0301 au lait in C++", ["cafe\u0301 au lait", "C++"]),
        ("भाषा भाषाई", ["भाषा"]),
        ("", []),
    ],
)
def test_matching(matching, text, expected):
    assert [entity.text for entity in matching(text).ents] == expected


def test_labels_ids_and_conflicts(save):
    with pytest.warns(UserWarning, match=r"mercury \(METAL, PLANET\)"):
        nlp = match_terms({"METAL": {"Hg": ["mercury", "quicksilver"]}, "PLANET": ["Mercury", "Mars"]})
    nlp.to_disk("saved")
    table = match_terms(save("terms.csv", "Term;Label;ID\nquicksilver;METAL;Hg\nMars;PLANET;\n"))
    for pipeline in nlp, spacy.load("saved"), table:
        assert [(e.label_, e.ent_id_, e[0].ent_id_) for e in pipeline("Quicksilver on Mars").ents] == [
            ("METAL", "Hg", "Hg"),
            ("PLANET", "", ""),
        ]


MATCHER = make_matcher({"T": ["aa bb", "cc. Dd", "e e e e e e e e"]})


@given(
    st.lists(st.sampled_from(["aa bb", "cc. Dd", "e e e e e e e e", "x", "Yy.", "zzzzzzzzzzzzzz", "\n"])),
    st.one_of(st.none(), st.integers(10, 60)),
)
def test_chunks_never_cut_a_term(words, chunk):
    parts = list(distant_labels(MATCHER, [" , ".join(words)], chunk))
    assert [part.text[start:end] for part in parts for start, end, _ in part.entities] == [
        word for word in words if " " in word
    ]
    assert "".join("".join(part.text for part in parts).split()) == "".join(",".join(words).split())
    assert chunk is None or all(len(part.text) <= chunk or part.entities for part in parts)


@given(st.text("ab. \n"), st.integers(2, 20))
def test_passages_add_up(text, size):
    assert all(text[start:].startswith(part) and len(part) <= size for start, part in passages(text, size))
    assert "".join(part for _, part in passages(text, size)) == text


@pytest.mark.parametrize("name", ["a.spacy", "a.jsonl", "a.conll"])
def test_labelled_files_round_trip(name):
    write_labelled(
        [Labelled("acid acid # and salt", [(0, 4, "A"), (5, 9, "A"), (16, 20, "B")]), Labelled("none", [])], name
    )
    assert list(map(offsets_of, read_labelled(name))) == [[(0, 4, "A"), (5, 9, "A"), (16, 20, "B")], []]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        (
            "a.jsonl",
            '{"text": "ok"}\n{"text": "acetic acid", "entities": [[0, 4, "A"]]}',
            r"line 2: the offsets 0-4 \('acet'\)",
        ),
        ("a.jsonl", '{"text": "a b", "entities": [[0, 3, "A"], [2, 3, "A"]]}', "overlap"),
        ("a.conll", "one O\ntwo\n", "line 2"),
        ("a.spacy", "text", "not a spaCy DocBin"),
    ],
)
def test_bad_labelled_files(save, name, content, message):
    with pytest.raises(ValueError, match=message):
        read_labelled(save(name, content))


def test_the_tag_command(save, capsys):
    match_terms({"<script>": ["=acid"]}).to_disk("model")
    text = "<script> " + "Filler words here. " * 2000 + "An =acid ."
    save("<script>.txt", text)
    assert main(["tag", "model", "<script>.txt"]) == 0
    (entity,) = json.loads(capsys.readouterr().out)["entities"]
    assert text[entity["start"] : entity["end"]] == "=acid"
    assert [main(["tag", "model", "<script>.txt", "-o", name]) for name in ("a.html", "a.csv")] == [0, 0]
    assert b"<script" not in Path("a.html").read_bytes().lower() and b"'=acid" in Path("a.csv").read_bytes()
    assert main(["tag", "en_core_web_xl", "<script>.txt"]) == 1 and "spacy download" in capsys.readouterr().err
    assert main(["tag", "out/pipelin", "<script>.txt"]) == 1 and "config.cfg" in capsys.readouterr().err


def test_citations_and_capitals():
    nlp = match_terms({"A": ["neural network", "LDA", "CO", "mouse"], "B": ["Co"]})
    copy = spacy.util.load_model_from_config(nlp.config).from_bytes(nlp.to_bytes())
    expected = [("neural network", "A"), ("LDA", "A"), ("CO", "A"), ("Co", "B"), ("mice", "A")]
    for pipeline in nlp, copy:
        assert [
            (e.text, e.label_) for e in pipeline("A neural network.[3] LDA+SVM, CO and Co in mice").ents
        ] == expected


def test_an_offset_inside_a_word_is_not_dropped_silently():
    with pytest.raises(ValueError, match=r"Example 1: the offsets 0-3 \('hel'\)"):
        write_labelled([("hello world", [(0, 3, "X")])], "a.jsonl")


@pytest.mark.parametrize("more", ["", "\t-\t-", "\tO"])
def test_numbered_rows_of_conll(save, more):
    rows = ["1\tVitamin\tB-DRUG", "2\t12\tI-DRUG", "3\thelps\tO"]
    (doc,) = read_labelled(save("a.iob2", "# text = Vitamin B-12 helps\n" + "".join(f"{row}{more}\n" for row in rows)))
    assert doc.text.strip() == "Vitamin 12 helps" and [entity.text for entity in doc.ents] == ["Vitamin 12"]
    assert read_labelled(save("b.conll", "1 CD O\ntime NN O\n"))[0].text.strip() == "1 time"


def test_pubtator(save):
    lines = ["7|t|Wilson disease", "7|a|In non-DM cases.", "7\t0\t14\tWilson disease\tA\tD1", "7\t22\t24\tDM\tB\tD2"]
    (doc,) = read_labelled(save("a.txt", "\n" + "\n".join([*lines, "7\tCID\tD1\tD2"])))
    assert [(each.text, each.label_) for each in doc.ents] == [("Wilson disease", "A"), ("DM", "B")]

import re
import unicodedata
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kbnlp.io import find_file, find_files, read_text
from kbnlp.morphology import (
    Glosser,
    Morph,
    Sentence,
    Word,
    check_igt,
    gloss_line,
    morph_line,
    read_igt,
    unglossed,
    words_in,
    write_igt,
)
from kbnlp.morphology.igt.notation import parse_analysis, parse_word, with_guess_note

TOOLBOX = """\\_sh v3.0  400  Text

\\id Story
\\ref s.1
\\tx düşündü     ki
\\mb düşün -dü   ki
\\ge think    -PST   so that
\\ps v        -tense conj

\\tx büyüdü
\\mb büyü  -dü
\\ge grown-up -PST

\\ft She thought
so.
\\nt Said twice.
"""


def lines(sentences):
    return [(word.text, morph_line(word.morphs, word.text), gloss_line(word.morphs)) for word in words_in(sentences)]


@pytest.fixture(scope="module")
def glosser():
    return Glosser().fit(read_igt("samples/glossed")[:100])


def count_tokens(file):
    """The words of a file, counted without the readers."""
    if file.suffix == ".txt":
        return sum(len(line.split()) - 1 for line in re.findall(r"^\\tx? .*", read_text(file), re.MULTILINE))
    root = ElementTree.parse(file.path).getroot()
    if file.suffix == ".eaf":
        tiers = (
            tier for tier in root.iter("TIER") if re.match(r"mot@|P-Word|trs@|wd@|A_word-txt", tier.get("TIER_ID"))
        )
        return sum(map(len, tiers))
    return len(root.findall(".//words/word"))


@pytest.mark.parametrize("name", ["flex", "elan/beja", "elan/gorwaa", "elan/turkish", "toolbox", "sigmorphon/*/dev"])
def test_public_files_have_all_their_words_in_every_format(name, public):
    for file in (file for file in find_files(public(name)) if file.suffix != ".xsd"):
        sentences = read_igt(file.path)
        assert sum(len(each.words) for each in sentences) == count_tokens(file)
        for suffix in ".txt", ".flextext", ".eaf", ".csv":
            write_igt(sentences[:40], f"copy{suffix}")
            copy = read_igt(f"copy{suffix}")
            Path(f"copy{suffix}").unlink()
            assert [len(word.morphs) for word in words_in(copy)] == [
                len(word.morphs) for word in words_in(sentences[:40])
            ]
            assert [each.translation.split() for each in copy] == [each.translation.split() for each in sentences[:40]]


def test_toolbox_columns_are_counted_in_bytes_and_bundles_wrap(save):
    (sentence,) = read_igt(save("story.txt", TOOLBOX.replace("\n", "\r\n"), "utf-8-sig"))
    assert [[(morph.form, morph.gloss) for morph in word.morphs] for word in sentence.words] == [
        [("düşün", "think"), ("dü", "PST")],
        [("ki", "so that")],
        [("büyü", "grown-up"), ("dü", "PST")],
    ]
    assert (sentence.title, sentence.id, sentence.translation, sentence.notes) == (
        "Story",
        "s.1",
        "She thought so.",
        ("Said twice.",),
    )
    assert sentence.words[0].pos == "v"


def test_a_line_that_is_pasted_twice_loses_no_words(save):
    text = "\\id A\n\\ref 1\n\\tx ev\n\\mb ev\n\\mb ev\n\\ge house\n\\id B\n\\ref 2\n\\tx at\n"
    assert [(each.title, each.text) for each in read_igt(save("twice.txt", text))] == [("A", "ev"), ("B", "at")]


def test_ambiguous_markers_are_listed_with_the_option(save):
    path = save("odd.txt", "\\orth evde\n\\seg ev-de\n\\g house-LOC\n\\ge maison-LOC\n")
    with pytest.raises(
        ValueError, match=r"orth, seg, g, ge\. Choose with --tier text=NAME|g, ge\. Choose with --tier gloss=NAME"
    ):
        read_igt(path)
    assert lines(read_igt(path, {"text": "orth", "morphs": "seg", "gloss": "ge"})) == [("evde", "ev-de", "maison-LOC")]


def test_decomposed_text_reads_the_same_and_stays_decomposed(save, glosser):
    text = read_text("samples/unglossed")
    sentences = read_igt(save("nfd.txt", unicodedata.normalize("NFD", text)))
    assert sentences == read_igt("samples/unglossed")
    write_igt(glosser.predict(sentences), "out.txt")
    assert unicodedata.is_normalized("NFD", Path("out.txt").read_text(encoding="utf-8"))


pieces = st.text("abçɛ'<&$", min_size=1, max_size=4).map(lambda text: f"x{text}")
glosses = st.sampled_from(["PL", "go.out", "grown-up", "a=b", "<b", "1SG", "&amp;", "дом"])
analyses = st.lists(st.builds(Morph, pieces, glosses, st.sampled_from("-=")), min_size=1, max_size=4).map(
    lambda morphs: (replace(morphs[0], mark=""), *morphs[1:])
)
words = st.builds(
    lambda text, morphs, note: with_guess_note(Word(text, morphs), note),
    pieces,
    st.just(()) | analyses,
    st.sampled_from(["", "0.5", "0.5@1"]),
)


@given(analyses)
def test_the_notation_reads_back(morphs):
    assert parse_analysis(morph_line(morphs), gloss_line(morphs)) == morphs


@pytest.mark.parametrize("suffix", [".txt", ".flextext", ".eaf", ".csv"])
@given(texts=st.lists(st.lists(words, min_size=1, max_size=3), min_size=1, max_size=3))
def test_words_and_which_are_guesses_read_back(suffix, texts, tmp_path_factory):
    def summary(sentences):
        return [
            [
                (word.text, word.guessed, [(each.form, each.gloss, each.guessed) for each in word.morphs])
                for word in sentence.words
            ]
            for sentence in sentences
        ]

    sentences, path = (
        [Sentence(tuple(each), "=1+1 <b>") for each in texts],
        tmp_path_factory.mktemp("igt") / f"text{suffix}",
    )
    write_igt(sentences, path)
    assert summary(read_igt(path)) == summary(sentences)
    assert read_igt(path)[0].translation == "=1+1 <b>"


@pytest.mark.parametrize("suffix", [".txt", ".flextext", ".eaf"])
def test_infixes_circumfixes_and_zero_morphs(suffix):
    rows = [
        ("sumulat", "s<um>ulat", "<AV>write"),
        ("gesehen", "ge-seh-en", "PTCP-see-PTCP"),
        ("ev", "ev-∅=mi", "house-NOM=Q"),
    ]
    write_igt([Sentence(tuple(parse_word(*row) for row in rows))], f"text{suffix}")
    assert lines(read_igt(f"text{suffix}")) == rows


@pytest.mark.parametrize(
    "name", ["flex/tuwari_a", "flex/andi_zilo", "flex/lezgi", "flex/mmg_missing_annos", "elan/beja", "toolbox/ahiska"]
)
def test_glossing_a_file_keeps_all_that_it_had(name, public):
    source, sentences = find_file(public(name)), read_igt(name)
    write_igt(predicted := Glosser().fit(sentences[:60]).predict(sentences), path := f"out{source.suffix}")
    again = read_igt(path)
    assert any(word.has_guess for word in words_in(again))
    assert lines([replace(each, words=tuple(word.given() for word in each.words)) for each in again]) == lines(
        sentences
    )
    assert lines(again) == lines(predicted)
    assert [replace(each, words=(), title="") for each in again] == [
        replace(each, words=(), title="") for each in sentences
    ]
    ids = re.compile(r'(?:guid|ANNOTATION_ID|TIME_VALUE)="[^"]*"')
    assert set(ids.findall(read_text(source))) <= set(ids.findall(read_text(path)))


@pytest.mark.parametrize("name", ["flex/tuwari_a", "flex/apalai", "samples/glossed", "elan/turkish"])
def test_flex_output_follows_the_schema(name, public):
    from lxml import etree

    schema = etree.XMLSchema(etree.parse(find_file(public("flex/FlexInterlinear")).path))
    sentences = read_igt(name)
    glosser = Glosser().fit(sentences[:50])
    for text in sentences, unglossed(sentences), unglossed(sentences, keep_morphs=True):
        write_igt(glosser.predict(text), "out.flextext")
        schema.assertValid(etree.parse("out.flextext"))
        Path("out.flextext").unlink()


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("empty.txt", "", "holds no words"),
        ("empty.flextext", "", "holds no words"),
        ("page.xml", "<html/>", "not interlinear text"),
        ("cut.eaf", "<ANNOTATION_DOCUMENT><TIER", "not well-formed"),
        ("entity.xml", "<!DOCTYPE d [<!ENTITY a 'b'>]><document>&a;</document>", "entities"),
        ("deep.xml", "<document>" + "<a>" * 500, "deeper than the limit"),
        ("other.csv", "word,count\nev,1\n", "no column"),
    ],
)
def test_bad_files_name_their_fault(name, content, cause, save):
    with pytest.raises(ValueError, match=cause):
        read_igt(save(name, content))


def test_the_file_that_was_read_is_never_replaced(save):
    path = save("story.txt", TOOLBOX)
    with pytest.raises(ValueError, match="is the file that was read"):
        write_igt(read_igt(path), "story.txt")
    assert path.read_text(encoding="utf-8") == TOOLBOX


@pytest.mark.parametrize("notes", ["0.923 0.916", ".92 ?", "0.9", "0.9 - -"])
def test_a_retyped_confidence_line_approves_nothing(notes, save):
    text = "\\_sh v3\n\\ref 1\n\\tx Dedemin       evi\n\\mb dede -min     ev -i\n\\ge grandpa -GEN  house -ACC\n"
    assert set(check_igt(read_igt(save("story.txt", f"{text}\\conf {notes}\n")))["place"]) == {1, 2}


def test_markers_above_the_text_and_overlapping_times_are_kept(save):
    rows = [("A", 10, 12, "bir"), ("A", 14, 16, "iki"), ("B", 11, 13, "üç")]
    text = "\n".join("\\ELANParticipant {}\n\\ELANBegin {}\n\\ELANEnd {}\n\\t {}\n\\l x\n".format(*row) for row in rows)
    write_igt(read_igt(save("talk.txt", text)), "talk.eaf")
    found = [(each.speaker, each.start / 1000, each.end / 1000, each.text) for each in read_igt("talk.eaf")]
    assert found == sorted(rows, key=lambda row: row[1])


def test_a_half_done_sentence_is_finished(save, glosser):
    (sentence,) = glosser.predict(read_igt(save("half.txt", "\\t dün eve geldi\n\\m dün ev-e\n\\g then home-DAT\n")))
    assert [word.has_guess for word in sentence.words] == [False, False, True]


def test_files_with_other_markers_become_one(save):
    save("texts/a.txt", TOOLBOX), save("texts/b.txt", "\\t evde\n\\m ev-de\n\\g house-LOC\n")
    write_igt(read_igt("texts"), "all.txt")
    assert [word.text for word in words_in(read_igt("all.txt"))] == ["düşündü", "ki", "büyüdü", "evde"]


def test_a_toolbox_file_keeps_its_encoding_and_line_ends(save, glosser):
    source = save("old.txt", "\\_sh v3.0\r\n\r\n\\ref 1\r\n\\tx köyde\r\n\\ft Café.\r\n", "cp1252")
    write_igt(glosser.predict(read_igt(source, encoding="cp1252")), "out.txt")
    assert b"\r\n\\mb k\xf6y     -DA\r\n\\ge village -LOC\r\n" in (content := Path("out.txt").read_bytes())
    assert content.count(b"\n") == content.count(b"\r\n") and b"Caf\xe9" in content


def test_a_line_of_tags_that_is_out_of_step_is_kept(save):
    done = save("done.txt", "\\t at\n\\m at\n\\g horse\n\\p n\n")
    write_igt(Glosser().fit(read_igt(done)).predict(read_igt(save("new.txt", "\\t at at at\n\\p n v\n"))), "out.txt")
    assert "\\p n v\n" in read_text("out.txt")

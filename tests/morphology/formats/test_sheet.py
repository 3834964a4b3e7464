from collections import Counter
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import openpyxl
import pytest

from kbnlp.cli.main import main
from kbnlp.io import read_table, write_table
from kbnlp.morphology import (
    Glosser,
    Morph,
    Sentence,
    Word,
    apply_review,
    gloss_line,
    read_igt,
    review_table,
    unglossed,
    words_in,
    write_igt,
)
from kbnlp.morphology.igt.interlinear import Detail
from kbnlp.morphology.igt.notation import parse_word, with_guess_note


@pytest.fixture
def sheet(glosser):
    write_igt(glosser.predict(read_igt("samples/unglossed")), "review.csv")
    return read_table("review.csv").reset_index(drop=True)


def test_the_sheet_starts_with_the_commonest_form_and_glosses_stay_text(sheet):
    assert (counts := sheet["count"].astype(int)).is_monotonic_decreasing and counts[0] > 1
    assert counts.sum() == len(words_in(read_igt("samples/unglossed")))
    write_igt([Sentence((parse_word("mi", "=mi", "=FOC"), parse_word("ler", "-ler", "-PL")), "=1+1")], "marks.xlsx")
    cells = [cell for row in openpyxl.load_workbook("marks.xlsx").active for cell in row]
    assert {"=FOC", "-PL", "=1+1"} <= {cell.value for cell in cells if cell.data_type == "s"}


def test_only_reviewed_rows_are_approved(sheet):
    other = sheet.index[(sheet["alternatives"] != "") & (sheet.index > 1)][0]
    sheet.loc[0, ["morphs", "gloss"]], sheet.loc[1, "ok"], sheet.loc[other, "ok"] = ("ev - DA", "hut - LOC"), "X", "2"
    write_table(sheet.iloc[:60][::-1], "done.xlsx")
    approved = [
        gloss_line(word.morphs)
        for word in words_in(apply_review(read_igt("samples/unglossed"), "done.xlsx"))
        if word.morphs and not word.has_guess
    ]
    answers = {0: "hut-LOC", 1: sheet["gloss"][1], other: sheet["alternatives"][other].split()[2]}
    assert Counter(approved) == {gloss: int(sheet["count"][row]) for row, gloss in answers.items()}


@pytest.mark.parametrize(
    ("column", "value", "cause"),
    [
        ("gloss", "a-b-c-d-e-f-g", "row 2 .* differ in their number"),
        ("ok", "maybe", "row 2 has 'maybe'"),
        ("word", "other", "sort whole rows"),
        ("except", "999", "row 2 has '999' under except"),
    ],
)
def test_a_faulty_row_is_named(sheet, column, value, cause):
    sheet.loc[0, column] = value
    write_table(sheet, "done.csv")
    with pytest.raises(ValueError, match=cause):
        apply_review(read_igt("samples/unglossed"), "done.csv")


def test_a_sheet_for_another_text_is_refused(sheet):
    with pytest.raises(ValueError, match="the file that the sheet was made from"):
        apply_review(read_igt("samples/glossed"), "review.csv")


def test_the_loop_gives_flex_what_its_importer_needs(public, capsys):
    write_igt(unglossed(read_igt(public("flex/apalai"))[:5]), "new.flextext")
    assert main(["gloss", "new.flextext", "--train", "flex/apalai", "-o", "review.xlsx"]) == 0
    assert "Learned from 308 words, and left out 3" in capsys.readouterr().out
    table = read_table("review.xlsx")
    write_table(table.assign(ok=(table["word"] == "tõseporyse").map({True: "x", False: ""})), "review.xlsx")
    assert main(["gloss", "new.flextext", "--reviewed", "review.xlsx", "-o", "out.flextext"]) == 0
    root = ElementTree.parse("out.flextext")
    (word,) = root.findall(".//morphemes[@analysisStatus='humanApproved']/..")
    assert word.findtext("item[@type='gls']") == "PST.CPL-Sa-DETRZ-find-PST.CPL"
    assert [(item.text, item.get("lang")) for item in word.find("morphemes/morph")][:3] == [
        ("t-", "apy"),
        ("t-...-se", "apy"),
        ("PST.CPL", "en"),
    ]
    assert {each.get("analysisStatus") for each in root.iter("morphemes")} == {
        "humanApproved",
        "guessByStatisticalAnalysis",
    }


def corrected(source, word, output, **cells):
    """The sentences of `source` after one row of its sheet was edited, as they read back from `output`."""
    table = review_table(sentences := read_igt(source))
    table.loc[table["word"] == word, list(cells)] = list(cells.values())
    for earlier in "edited.csv", output:
        Path(earlier).unlink(missing_ok=True)
    write_table(table, "edited.csv")
    write_igt(apply_review(sentences, "edited.csv"), output)
    return read_igt(output)


@pytest.mark.parametrize("suffix", [".txt", ".flextext", ".eaf"])
def test_a_rejected_gloss_goes_and_a_doubted_one_stays_a_guess(suffix, glosser):
    write_igt(glosser.predict([Sentence((Word("evde"), Word("kaldı")))]), source := f"guessed{suffix}")
    word = corrected(source, "evde", f"out{suffix}", gloss="***-LOC")[0].words[0]
    assert (gloss_line(word.morphs), word.gloss, word.has_guess) == ("***-LOC", "", False)
    word = corrected(source, "evde", f"out{suffix}", gloss="home-LOC", ok="?")[0].words[0]
    assert (gloss_line(word.morphs), word.has_guess) == ("home-LOC", True)


def test_correcting_a_word_keeps_a_gloss_line_that_was_out_of_step(save):
    source = save("short.txt", "\\t dün eve geldi\n\\m dün ev-e gel-di\n\\g yesterday come-PST\n")
    (sentence,) = corrected(source, "eve", "out.txt", gloss="house-DAT")
    assert [gloss_line(word.morphs) for word in sentence.words] == ["", "house-DAT", ""]
    assert sentence.notes == ("g yesterday come-PST",)


def flex_morph(form, gloss, entry, mark=""):
    items = ("txt", mark + form, "tr"), ("cf", entry, "tr"), ("gls", f"{gloss} по-русски", "ru"), ("gls", gloss, "en")
    return Morph(form, gloss, mark, "suffix" if mark else "stem", details=tuple(Detail(*item) for item in items))


def test_a_correction_takes_the_entry_of_the_training_text_without_it():
    face, swim = flex_morph("yüz", "face", "yüz"), flex_morph("yüz", "swim", "yüzmek")
    plural = flex_morph("ler", "PL", "-lAr", "-")
    done = [Sentence((Word("yüz", (face,)), Word("yüz", (swim,)), Word("yüzler", (face, plural))))]
    write_igt(Glosser().fit(done).predict(new := [Sentence((Word("kuşlar"),))]), "review.csv")
    write_table(read_table("review.csv").assign(morphs="kuş-ler", gloss="bird-PL"), "review.csv")
    write_igt(apply_review(new, "review.csv"), "out.flextext")
    root = ElementTree.parse("out.flextext")
    assert [item.text for item in root.findall(".//item[@type='cf']")] == ["kuş", "-lAr"]
    assert [item.text for item in root.findall(".//item[@lang='ru']")] == ["PL по-русски"]
    write_igt(done, "done.flextext")
    assert (
        corrected("done.flextext", "yüzler", "out.flextext", gloss="swim-PL")[0].words[2].morphs[0].details[1].text
        == "yüzmek"
    )


def test_a_sheet_fits_the_text_in_any_format_and_is_not_overwritten(sheet):
    sheet.loc[0, "ok"] = "x"
    write_table(sheet, "review.csv")
    write_igt(read_igt("samples/unglossed"), "story.flextext")
    reviewed = words_in(apply_review(read_igt("story.flextext"), "review.csv"))
    assert sum(not word.has_guess for word in reviewed) == int(sheet["count"][0])
    with pytest.raises(ValueError, match="holds someone's corrections"):
        write_igt(read_igt("story.flextext"), "review.csv")
    write_table(sheet.rename(columns={"ok": "OK?"}), "renamed.csv")
    with pytest.raises(ValueError, match="called 'ok'"):
        read_igt("renamed.csv")


@pytest.mark.parametrize(("excepted", "settled"), [("", "1111"), ("2", "1001"), ("2B, 3", "1100"), ("1;3", "0110")])
def test_one_answer_settles_every_occurrence_but_those_excepted(excepted, settled):
    text = [Sentence(tuple(map(Word, line.split()))) for line in ("Yüz.", "yüz yüz", "«yüz»")]
    (table := review_table(text)).loc[0, ["morphs", "gloss", "except"]] = "yüz", "face", excepted
    write_table(table, "review.xlsx")
    for reviewed in apply_review(text, "review.xlsx"), read_igt("review.xlsx"):
        assert "".join(str(len(word.morphs)) for word in words_in(reviewed)) == settled
        assert [each.text for each in reviewed] == [each.text for each in text]


def test_a_form_too_common_for_one_cell_is_still_one_answer():
    text = [Sentence((Word("da"),), f"Translation number {number}.") for number in range(1500)]
    table = review_table(text)
    assert len(table) > 1 and table.iloc[:, -1].str.len().max() < 32_767
    table.loc[0, ["morphs", "gloss"]] = "da", "too"
    write_table(table, "review.xlsx")
    reviewed = read_igt("review.xlsx")
    assert {gloss_line(word.morphs) for word in words_in(reviewed)} == {"too"}
    assert [each.translation for each in reviewed] == [each.translation for each in text]


def test_each_reading_of_a_homograph_has_a_row():
    words = [with_guess_note(parse_word("yüz", "yüz", gloss), "0.95") for gloss in ("face", "hundred", "face")]
    assert review_table([Sentence(tuple(words))])[["gloss", "count"]].to_numpy().tolist() == [
        ["face", 2],
        ["hundred", 1],
    ]


def test_a_corrected_gloss_keeps_the_part_of_speech_that_the_row_shows():
    text = [Sentence((with_guess_note(replace(parse_word("ev", "ev", "hose"), pos="n"), "0.5p"),))]
    write_table(review_table(text).assign(gloss="house"), "review.csv")
    assert apply_review(text, "review.csv")[0].words[0].given().pos == "n"

import re
from dataclasses import replace
from pathlib import Path

import pytest

from kbnlp.cli.main import main
from kbnlp.io import read_text
from kbnlp.morphology import (
    Glosser,
    Sentence,
    Word,
    gloss_line,
    read_igt,
    unglossed,
    write_igt,
)
from kbnlp.morphology.igt.notation import parse_word


@pytest.mark.parametrize(("language", "floors"), [("lezgi", (78.5, 87.5)), ("gitksan", (29, 30))])
def test_word_accuracy_on_sigmorphon_files(language, floors, public, save):
    glosser, gold = (
        Glosser().fit(read_igt(public(f"sigmorphon/{language}/train"))),
        read_text(f"sigmorphon/{language}/test"),
    )
    for removed, floor in zip(("mgp", "gp"), floors, strict=True):
        write_igt(glosser.predict(read_igt(save("new.txt", re.sub(rf"(?m)^\\[{removed}] .*\n", "", gold)))), "out.txt")
        wanted, found = (re.findall(r"(?m)^\\g (.*)", text) for text in (gold, read_text("out.txt")))
        pairs = [
            pair
            for one, other in zip(wanted, found, strict=True)
            for pair in zip(one.split(), other.split(), strict=True)
        ]
        assert 100 * sum(one == other for one, other in pairs) / len(pairs) >= floor


def test_new_forms_and_new_stems(glosser):
    (sentence,) = glosser.predict(
        [Sentence(tuple(map(Word, "Kitaplarımız değirmende .".split())), "Our books are at the mill.")]
    )
    assert [gloss_line(word.morphs) for word in sentence.words] == ["book-PL-POSS.1PL", "mill-LOC", "."]


def test_what_people_gave_is_kept(glosser):
    words = (
        parse_word("evde", "ev-de", "home-IN"),
        parse_word("evde", "ev-DA", "hut-***"),
        parse_word("evde", "ev-DA", "house"),
    )
    whole, half, mismatched = glosser.predict([Sentence(words)])[0].words
    assert (whole, mismatched, half.given()) == (words[0], words[2], replace(words[1], morphs=half.given().morphs))
    assert [(morph.gloss, morph.guessed) for morph in half.morphs] == [("hut", False), ("LOC", True)]


@pytest.mark.parametrize("suffix", [".txt", ".flextext", ".eaf", ".xlsx"])
def test_guesses_are_never_learned_from(suffix, glosser):
    write_igt(glosser.predict(read_igt("samples/unglossed")), f"guessed{suffix}")
    with pytest.raises(ValueError, match="guesses that nobody has approved"):
        Glosser().fit(read_igt(f"guessed{suffix}"))


def test_a_saved_glosser_gives_the_same_guesses(split, glosser):
    glosser.save("model")
    for keep_morphs in False, True:
        new = unglossed(split[1], keep_morphs)
        assert Glosser.load("model").predict(new) == glosser.predict(new)


def test_one_word_is_enough_and_odd_words_do_no_harm():
    glosser = Glosser().fit([Sentence((parse_word("evde", "ev-de", "house-LOC"), parse_word("at", "at", "")))])
    odd = ["evde", "x" * 5000, "3", "İİ", "<script>", "-", "ﬁ"]
    words = glosser.predict([Sentence(tuple(map(Word, odd))), Sentence(())])[0].words
    assert (glosser.learned, glosser.left_out) == (1, 1)
    assert [word.text for word in words] == odd and gloss_line(words[0].morphs) == "house-LOC"


def test_the_command_never_replaces_a_file_in_an_input_folder(save, capsys):
    path = save("done/story.txt", read_text("samples/glossed"))
    assert main(["gloss", "samples/unglossed", "--train", "done", "-o", "done/story.txt"]) == 1
    assert "is an input" in capsys.readouterr().err and Path(path).read_text(encoding="utf-8") == read_text(
        "samples/glossed"
    )

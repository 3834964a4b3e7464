import pytest

from kbnlp.morphology import Glosser, Sentence, Word, gloss_line, morph_line, read_igt, words_in, write_igt
from kbnlp.morphology.igt.notation import parse_word


def taught(*rows):
    """A glosser from words such as `suami sua-mi bird-PL`, each a sentence, all twice."""
    return Glosser().fit([Sentence((parse_word(*row.split()),)) for row in rows] * 2)


def guess(glosser, text, translation=""):
    (word,) = glosser.predict([Sentence((Word(text),), translation)])[0].words
    return f"{morph_line(word.morphs, text)} {gloss_line(word.morphs)}".strip()


STEMS = "nata nata road", "lipo lipo stone", "goru goru rain", "sefi sefi sing", "dama dama walk", "kosu kosu cut"


@pytest.mark.parametrize(
    ("shown", "word", "expected"),
    [
        (["natanata nata~nata PL~road", "lipolipo lipo~lipo PL~stone"], "gorugoru", "goru~goru PL~rain"),
        (["sesefi se~sefi IPFV~sing", "dadama da~dama IPFV~walk"], "kokosu", "ko~kosu IPFV~cut"),
        (["sefifi sefi-RED sing-ITER", "damama dama-RED walk-ITER"], "kosusu", "kosu-RED cut-ITER"),
        (["sinefi s<in>efi <PFV>sing", "dinama d<in>ama <PFV>walk"], "kinosu", "k<in>osu <PFV>cut"),
        (["natalipo nata-lipo road-stone", "lipogoru lipo-goru stone-rain"], "gorunata", "goru-nata rain-road"),
        ([], "wutu", "wutu"),
        (["natami nata-mi road-PL", "lipo-mi lipo-mi stone-PL"], "wutu-mi", "wutu-mi ***-PL"),
        (["natami nata-mi road-PL"], "goru-lipo-mi", "goru-lipo-mi rain-stone-PL"),
    ],
)
def test_rules_carry_over_to_other_stems(shown, word, expected):
    assert guess(taught(*STEMS, *shown), word) == expected


def test_the_letters_come_from_the_morph_line():
    glosses = {
        "ko:": "salt",
        "ko": "NEG",
        "!ui": "eye",
        "ui": "egg",
        "sa?": "sit",
        "sa": "sun",
        "Ge": "ash",
        "ge": "2SG",
    }
    glosser = taught(*(f"{word} {word} {gloss}" for word, gloss in glosses.items()), "li' li' oil", "li li DEM")
    for word, gloss in (glosses | {"Ko:,": "salt", "ui!": "egg", "li’": "oil", "liʼ": "oil", "“li”": "DEM"}).items():
        assert guess(glosser, word).split()[1] == gloss


@pytest.mark.parametrize("suffix", [".txt", ".eaf", ".flextext", ".csv"])
def test_parts_of_speech_are_guessed_written_and_never_learned_from(suffix, save):
    done = "\\ref 1\n\\tx natami   sefin\n\\mb nata -mi sefi -n\n\\ge road -PL sing -PST\n\\ps n    -sf v    -sf\n"
    glosser = Glosser().fit(read_igt(save("done.txt", done)))
    write_igt(glosser.predict(read_igt(save("new.txt", "\\ref 2\n\\tx sefin wutumi\n"))), f"out{suffix}")
    words = words_in(read_igt(f"out{suffix}"))
    assert [(word.pos, word.given().pos) for word in words] == [("v", ""), ("n", "")]


def test_a_tag_for_each_morph_stays_so(save):
    glosser = Glosser().fit(read_igt(save("done.txt", "\\t natami\n\\m nata-mi\n\\g road-PL\n\\p n-sfx\n")))
    write_igt(glosser.predict(read_igt(save("new.txt", "\\t wutumi\n"))), "out.txt")
    assert [morph.category for morph in read_igt("out.txt")[0].words[0].morphs] == ["n", "sfx"]

from pathlib import Path
from xml.etree import ElementTree

import pytest

from kbnlp.cli.main import main
from kbnlp.morphology import Glosser, Sentence, gloss_line, read_igt, words_in, write_igt
from kbnlp.morphology.igt.notation import parse_word


def item(kind, language, text):
    return f'<item type="{kind}" lang="{language}">{text}</item>'


def morph(kind, form, *glosses):
    pairs = zip([("gls", "en"), ("gls", "es"), ("msa", "en")], glosses, strict=False)
    return (
        f'<morph type="{kind}">{item("txt", "xxa", form)}{"".join(item(*slot, text) for slot, text in pairs)}</morph>'
    )


def flextext(*words):
    phrase = '<phrase speaker="A" begin-time-offset="5" end-time-offset="900" media-file="1">'
    inside = "".join(f"<word>{item('txt', 'xxa', 'palomi')}{each}</word>" for each in words)
    return (
        f"<document><interlinear-text><paragraphs><paragraph><phrases>{phrase}<words>{inside}</words></phrase></phrases>"
        '</paragraph></paragraphs><media-files><media guid="1" location="file:///dogs.wav"/></media-files>'
        "</interlinear-text></document>"
    )


ANALYSED = (
    f"<morphemes>{morph('stem', 'palo', 'dog', 'perro', 'n')}{morph('suffix', '-mi', 'PL', 'PL', 'n:Any')}</morphemes>"
)
DONE = flextext(ANALYSED + item("pos", "en", "n"))


def test_no_guess_can_arrive_as_approved_or_cost_a_word_its_own_gloss(save):
    segmented = f"<morphemes>{morph('stem', 'palo')}{morph('suffix', '-mi')}</morphemes>"
    save("done.flextext", DONE)
    save("new.flextext", flextext(item("gls", "en", "dogs"), item("pos", "en", "name"), segmented, ""))
    assert main("gloss new.flextext --train done.flextext -o out.flextext".split()) == 0
    glossed, tagged, cut, bare = (root := ElementTree.parse("out.flextext")).iter("word")
    assert [[each.text for each in word] for word in (glossed, tagged)] == [["palomi", "dogs"], ["palomi", "name"]]
    assert {each.get("type") for each in cut.iter("item")} == {"txt"}
    assert [each.get("analysisStatus") for each in bare[1:]] == ["guessByStatisticalAnalysis"] * 2
    assert root.findtext(".//item[@type='note']").count("‘dog-PL’") == 4
    (sentence,) = read_igt("out.flextext")
    assert [(gloss_line(word.morphs), word.has_guess) for word in sentence.words] == [("dog-PL", True)] * 4
    assert [word.given() for word in sentence.words] == list(read_igt("new.flextext")[0].words) and not sentence.notes


def test_a_word_whose_lines_do_not_match_keeps_its_gloss():
    write_igt([Sentence((parse_word("palomi", "palo-mi", "dogs"),))], "out.flextext")
    assert "guess" not in Path("out.flextext").read_text(encoding="utf-8")
    assert read_igt("out.flextext")[0].words[0].gloss == "dogs"


@pytest.mark.parametrize(
    ("options", "codes"), [("", ["en", "xxa"]), ("--language abc --gloss-language fr", ["abc", "fr"])]
)
def test_writing_systems_come_from_the_training_text_or_an_option(options, codes, save):
    save("done.flextext", DONE), save("new.txt", "wutu")
    assert main(f"gloss new.txt --train done.flextext -o out.flextext {options}".split()) == 0
    root = ElementTree.parse("out.flextext")
    assert sorted({root.find(".//word/item").get("lang"), root.find(".//item[@type='note']").get("lang")}) == codes


def test_a_second_script_is_a_vernacular(save):
    write_igt(read_igt(save("two.flextext", flextext(item("txt", "xxa-fonipa", "palomi")))), "out.flextext")
    assert {each.get("vernacular") for each in ElementTree.parse("out.flextext").iter("language")} == {"true"}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("suffix", [".eaf", ".txt"])
def test_a_conversion_keeps_the_recording_second_glosses_and_categories(suffix, save):
    write_igt(read_igt(save("done.flextext", DONE)), f"between{suffix}")
    write_igt(read_igt(f"between{suffix}"), "back.flextext")
    (sentence,) = read_igt("back.flextext")
    assert (sentence.media, sentence.speaker, sentence.end) == ("file:///dogs.wav", "A", 900)
    stem, suffix = sentence.words[0].morphs
    assert ("gls", "perro", "es") in stem.details and (sentence.words[0].pos, suffix.category) == ("n", "n:Any")


def test_what_a_conversion_drops_is_listed(save):
    with pytest.warns(UserWarning, match=r"dropped: word gls \(es\)"):
        write_igt(
            read_igt(save("a.flextext", flextext(ANALYSED + item("gls", "en", "dogs") + item("gls", "es", "canes")))),
            "a.eaf",
        )


def test_a_sign_that_is_a_letter_stays_on_its_word():
    glosser = Glosser().fit([Sentence((parse_word("ba:", "ba:", "water"),))])
    write_igt(glosser.predict([Sentence((parse_word("ba:,", "", ""),))]), "out.flextext")
    assert [word.text for word in words_in(read_igt("out.flextext"))] == ["ba:"]

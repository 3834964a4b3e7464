from dataclasses import replace
from itertools import pairwise
from xml.etree import ElementTree

import pytest

from kbnlp.cli.main import main
from kbnlp.morphology import Glosser, Sentence, Word, check_igt, gloss_line, morph_line, read_igt, words_in, write_igt
from kbnlp.morphology.igt.completeness import is_complete


def lines(sentences):
    return [(word.text, morph_line(word.morphs, word.text), gloss_line(word.morphs)) for word in words_in(sentences)]


def eaf(*tiers):
    """An ELAN file from (name, parent, constraint, annotations), each annotation being (id, parent's id, value)."""
    slots = "<TIME_SLOT TIME_SLOT_ID='t1' TIME_VALUE='40'/><TIME_SLOT TIME_SLOT_ID='t2' TIME_VALUE='90'/>"
    text = f"<ANNOTATION_DOCUMENT><HEADER/><TIME_ORDER>{slots}</TIME_ORDER>"
    for name, parent, _, annotations in tiers:
        text += f"<TIER TIER_ID='{name}' LINGUISTIC_TYPE_REF='{name}'" + f" PARENT_REF='{parent}'" * bool(parent) + ">"
        for own, above, value in annotations:
            tag, links = (
                ("REF", f"ANNOTATION_REF='{above}'")
                if above
                else ("ALIGNABLE", "TIME_SLOT_REF1='t1' TIME_SLOT_REF2='t2'")
            )
            text += f"<ANNOTATION><{tag}_ANNOTATION ANNOTATION_ID='{own}' {links}>"
            text += f"<ANNOTATION_VALUE>{value}</ANNOTATION_VALUE></{tag}_ANNOTATION></ANNOTATION>"
        text += "</TIER>"
    for name, _, constraint, _ in tiers:
        text += (
            f"<LINGUISTIC_TYPE LINGUISTIC_TYPE_ID='{name}'"
            + f" CONSTRAINTS='Symbolic_{constraint}'" * bool(constraint)
            + "/>"
        )
    return text + "</ANNOTATION_DOCUMENT>"


SPEECH = ("alpha", "", "", [("a1", "", "eve geldim")])
WORDS = ("beta", "alpha", "Subdivision", [("a2", "a1", "eve"), ("a3", "a1", "geldim")])
MORPHS = ("gamma", "beta", "Subdivision", [("a4", "a2", "ev"), ("a5", "a2", "-e")])
GLOSSES = [
    (name, "gamma", "Association", [(f"{name}1", "a4", stem), (f"{name}2", "a5", "DAT")])
    for name, stem in (("delta", "house"), ("zeta", "maison"))
]


def test_elan_tiers_are_found_by_shape_or_asked_for(save):
    assert lines(read_igt(save("one.eaf", eaf(SPEECH, WORDS, MORPHS, GLOSSES[0]))))[0] == ("eve", "ev-e", "house-DAT")
    with pytest.raises(ValueError, match=r"delta, zeta\. Choose with --tier gloss=NAME"):
        read_igt(path := save("two.eaf", eaf(SPEECH, WORDS, MORPHS, *GLOSSES)))
    assert lines(read_igt(path, {"gloss": "zeta"}))[0][2] == "maison-DAT"


@pytest.mark.parametrize(
    "tiers",
    [
        [],
        [WORDS],
        [WORDS, MORPHS],
        [WORDS, ("mb", "beta", "Association", [("a4", "a2", "ev-e")])],
        [("mb", "alpha", "Association", [("a4", "a1", "ev-e gel-di-m")])],
    ],
)
def test_elan_gets_the_tiers_that_it_lacks(tiers, save, glosser):
    write_igt(predicted := glosser.predict(read_igt(save("new.eaf", eaf(SPEECH, *tiers)))), "out.eaf")
    (sentence,) = read_igt("out.eaf")
    assert lines([sentence]) == lines(predicted) and all(word.has_guess for word in sentence.words)
    assert (sentence.start, sentence.end, sentence.words[0].morphs[0].gloss) == (40, 90, "house")


def test_elan_layouts_that_would_be_misread_are_asked_about(save):
    with pytest.raises(ValueError, match="the tier of the gloss must depend"):
        read_igt(save("one.eaf", eaf(SPEECH, WORDS, MORPHS, GLOSSES[0])), {"gloss": "alpha"})
    whole = "gloss", "beta", "Association", [("a9", "a2", "homewards")]
    assert read_igt(save("whole.eaf", eaf(SPEECH, WORDS, whole)))[0].words[0].gloss == "homewards"


def divided(name, parent, prefix, *parts):
    """A subdivision, from each parent's id and its values."""
    rows = [(above, value) for above, *values in parts for value in values]
    return name, parent, "Subdivision", [(f"{prefix}{at}", *row) for at, row in enumerate(rows)]


def beside(name, parent, prefix, *values):
    return name, parent, "Association", [(f"{name}{at}", f"{prefix}{at}", value) for at, value in enumerate(values)]


TOP = ("alpha", "", "", [("u0", "", "evde kaldı")])
CUT = divided("wd", "alpha", "w", ("u0", "ev-de", "kal-dı"))
LAYOUTS = {
    "cut words": [CUT, beside("x", "wd", "w", "house-LOC", "stay-PST"), beside("y", "wd", "w", "np:l", "v:pred")],
    "glosses called mb": [CUT, divided("mb", "wd", "g", ("w0", "house", "-LOC"), ("w1", "stay", "-PST"))],
    "no words": [
        divided("mb", "alpha", "m", ("u0", "ev", "-de", "kal", "-dı")),
        beside("ge", "mb", "m", "house", "-LOC", "stay", "-PST"),
    ],
    "a citation form too": [
        divided("x", "alpha", "w", ("u0", "evde", "kaldı")),
        divided("y", "x", "m", ("w0", "ev", "-de"), ("w1", "kal", "-dı")),
        beside("p1", "y", "m", "n", "sfx", "v", "sfx"),
        beside("z1", "y", "m", "ev", "-DA", "kal", "-DI"),
        beside("z2", "y", "m", "house", "-LOC", "stay", "-PST"),
    ],
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_is_read_and_takes_guesses_in_its_own_way(layout, save, glosser):
    _name, _parent, _kind, ((_first, _above, _value), *_rest) = (tiers := LAYOUTS[layout])[0]
    path = save("done.eaf", eaf(TOP, *tiers))
    assert lines(read_igt(path)) == [("evde", "ev-de", "house-LOC"), ("kaldı", "kal-dı", "stay-PST")]
    path = save("new.eaf", eaf((*TOP[:3], [*TOP[3], ("u1", "", "Köyden geldim")]), *tiers))
    write_igt(glosser.predict(read_igt(path)), "out.eaf")
    found = words_in(read_igt("out.eaf"))
    assert [gloss_line(word.morphs) for word in found] == ["house-LOC", "stay-PST", "village-ABL", "come-PST-1SG"]
    assert [word.has_guess for word in found] == [False, False, True, True]
    assert len(list(ElementTree.parse("out.eaf").iter("TIER"))) == len(tiers) + 2  # The top one, and the confidence.


def test_the_text_is_told_from_its_translations_by_its_language(save):
    values = {"q": "The dogs saw the birds", "r": "palomi suaka tekan", "s": "anjing melihat burung"}
    tiers = [beside(name, "ref", "u", value) for name, value in values.items()]
    (sentence,) = read_igt(save("new.eaf", eaf(("ref", "", "", [("u0", "", "1")]), *tiers)))
    assert (sentence.text, sentence.translation) == (values["r"], values["q"])


def test_the_translation_is_the_one_in_the_language_of_the_glosses(save):
    tiers = beside("ftn", "alpha", "u", "tinggal di rumah"), beside("ft", "alpha", "u", "stayed in the house")
    assert read_igt(save("two.eaf", eaf(TOP, *LAYOUTS["cut words"], *tiers)))[0].translation == "stayed in the house"


def test_with_nothing_to_learn_the_tiers_are_shown_and_the_option_that_works(save, capsys):
    save("odd.eaf", eaf(TOP, *LAYOUTS["no words"][:1], beside("note", "mb", "m", "house", "-LOC", "stay", "-PST")))
    assert main(["gloss", "samples/unglossed", "--train", "odd.eaf"]) == 1
    assert (
        "note (4): house | -LOC" in (error := capsys.readouterr().err) and '--tier "gloss=note" gives 2 words' in error
    )
    assert main(["gloss", "samples/unglossed", "--train", "odd.eaf", "--tier", "gloss=note"]) == 0


def test_a_morph_with_no_form_is_named_and_left_out(save):
    morphs = ("gamma", "beta", "Subdivision", [("a4", "a2", "ev"), ("a5", "a2", "-e"), ("a6", "a3", "")])
    glosses = (*GLOSSES[0][:3], [*GLOSSES[0][3], ("g6", "a6", "come")])
    sentences = read_igt(save("gap.eaf", eaf(SPEECH, WORDS, morphs, glosses)))
    assert check_igt(sentences)[["word", "problem"]].to_numpy().tolist() == [["geldim", "missing morph"]]
    assert Glosser().fit(sentences).left_out == 1


@pytest.mark.parametrize("gap", [0, 100])
def test_annotations_on_a_tier_never_overlap(gap):
    times = [(0, 900), (None, None), (None, None), (900 + gap, 1900), (1500, 2500)]
    write_igt([Sentence((Word(f"w{at}"),), start=start, end=end) for at, (start, end) in enumerate(times)], "out.eaf")
    root = ElementTree.parse("out.eaf")
    slots = {each.get("TIME_SLOT_ID"): int(each.get("TIME_VALUE")) for each in root.iter("TIME_SLOT")}
    for tier in root.iter("TIER"):
        ends = [slots[each.get(f"TIME_SLOT_REF{end}")] for each in tier.iter("ALIGNABLE_ANNOTATION") for end in (1, 2)]
        assert all(one <= other for one, other in pairwise(ends))
    found = {each.text: (each.start, each.end) for each in read_igt("out.eaf")}
    assert len(found) == 5 and [found[f"w{at}"] for at in (0, 3, 4)] == [times[at] for at in (0, 3, 4)]


@pytest.mark.parametrize(
    ("name", "words"), [("arta/alisiya", 290), ("elan/saek", 640), ("elan/muyu", 1270), ("elan/goemai", 320)]
)
def test_real_layouts_are_learned_from_and_lose_nothing(name, words, public):
    sentences = read_igt(public(name))
    assert sum(map(is_complete, words_in(sentences))) >= words
    write_igt(predicted := Glosser().fit(sentences).predict(sentences), "out.eaf")
    again = read_igt("out.eaf")
    assert [line[2] for line in lines(again)] == [line[2] for line in lines(predicted)]
    given = [replace(each, words=tuple(word.given() for word in each.words)) for each in again]
    assert [line for line in lines(given) if line[2]] == [line for line in lines(sentences) if line[2]]


def test_a_folder_of_recordings_goes_to_a_folder(save):
    for name in "a", "may/b":
        save(f"in/{name}.eaf", eaf(SPEECH))
    save("in/a.wav", b"RIFF\0"), save("in/notes.txt", "eve geldim")
    assert main("gloss in --train samples/glossed -o out".split()) == 0
    for name in "a.eaf", "may/b.eaf", "notes.txt":
        assert [line[2] for line in lines(read_igt(f"out/{name}"))] == ["house-DAT", "come-PST-1SG"]
    assert main("gloss in --train samples/glossed -o in".split()) == 1


def test_a_translation_on_a_tier_of_its_own_goes_by_time(save):
    tiers = ("tx", "", "", [("u0", "", "evde kaldı")]), ("English", "", "", [("e0", "", "stayed at home")])
    assert [each.translation for each in read_igt(save("apart.eaf", eaf(*tiers)))] == ["stayed at home"]


def test_a_speaker_who_is_passed_over_is_named(save):
    with pytest.warns(UserWarning, match="Passed over tx@B"):
        read_igt(save("two.eaf", eaf(TOP, *LAYOUTS["cut words"], ("tx@B", "", "", [("b0", "", "geldim")]))))

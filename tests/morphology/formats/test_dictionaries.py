import pytest

from kbnlp.cli.main import main
from kbnlp.io import read_table, write_table
from kbnlp.morphology import Glosser, Sentence, Word, gloss_line, read_dictionary, read_igt
from kbnlp.morphology.evaluation import evaluate_glosser, gloss_scores, hold_out

MDF = """\\_sh v3.0  400  MDF 4.0

\\lx wutup
\\a wutub
\\ps n
\\ge goat; kid
\\gn kambing
\\ps v
\\ge butt

\\se wutupi
\\ps n
\\ge goat pen

\\lx -zog
\\ps sfx
\\ge DIM
"""
LIFT = """<lift version="0.13">
<entry id="a"><lexical-unit><form lang="xxa"><text>wutup</text></form></lexical-unit>
 <variant><form lang="xxa"><text>wutub</text></form></variant>
 <sense><grammatical-info value="n"/><gloss lang="id"><text>kambing</text></gloss>
  <gloss lang="en"><text>goat</text></gloss></sense></entry>
<entry><lexical-unit><form lang="xxa"><text>ev</text></form></lexical-unit>
 <sense><gloss lang="id"><text>rumah</text></gloss><gloss lang="en"><text>house</text></gloss></sense></entry>
<entry><lexical-unit><form lang="xxa"><text>zog</text></form></lexical-unit><trait name="morph-type" value="suffix"/>
 <sense><gloss lang="en"><text>DIM</text></gloss></sense></entry>
<entry dateDeleted="2020-01-01"><lexical-unit><form lang="xxa"><text>gone</text></form></lexical-unit></entry>
</lift>"""


def summary(path):
    return [
        (morph.form, morph.gloss, morph.category, morph.kind, variants) for morph, variants in read_dictionary(path)
    ]


def test_mdf_has_senses_variants_subentries_and_affixes(save):
    assert summary(save("lexicon.db", MDF.replace("\n", "\r\n"), "utf-8-sig")) == [
        ("wutup", "goat", "n", "", ("wutub",)),
        ("wutup", "kid", "n", "", ("wutub",)),
        ("wutup", "butt", "v", "", ("wutub",)),
        ("wutupi", "goat pen", "n", "", ()),
        ("zog", "DIM", "sfx", "suffix", ()),
    ]


@pytest.mark.parametrize(("name", "content"), [("lexicon.txt", MDF), ("lexicon.lift", LIFT)])
def test_listed_morphs_are_guessed_in_the_language_of_the_texts(name, content, save, split):
    glosser = Glosser().fit(split[0], dictionary=save(name, content))
    glosser.save("saved")
    new = [Sentence((Word(word),), "The goats.") for word in ("wutuplar", "wutubu", "evzog")]
    assert [gloss_line(each.words[0].morphs) for each in glosser.predict(new)] == ["goat-PL", "goat-ACC", "house-DIM"]
    assert Glosser.load("saved").predict(new) == glosser.predict(new)


def test_a_dictionary_is_enough_to_start_with(save):
    glosser = Glosser().fit([], dictionary=save("lexicon.txt", MDF))
    assert (
        gloss_line(glosser.predict([Sentence((Word("wutupzog"),), "A little goat.")])[0].words[0].morphs) == "goat-DIM"
    )


@pytest.mark.parametrize("suffix", [".lift", ".txt"])
def test_the_stems_that_a_review_adds_are_exported(suffix, save):
    save("lexicon.txt", MDF), save("new.txt", "wutuplar hibolar <b>&")
    assert main("gloss new.txt --train samples/glossed --dictionary lexicon.txt -o review.csv".split()) == 0
    table = read_table("review.csv").assign(ok="x").set_index("word", drop=False)
    table.loc["hibolar", ["morphs", "gloss"]], table.loc["<b>&", "ok"] = ("hibo-lAr", "pig&co-PL"), "?"
    write_table(table, "answered.csv")
    line = f"gloss new.txt --reviewed answered.csv --dictionary lexicon.txt --new-stems stems{suffix} -o story.txt"
    assert main(line.split()) == 0 and [row[:2] for row in summary(f"stems{suffix}")] == [("hibo", "pig&co")]


@pytest.mark.parametrize(("name", "content"), [("a.txt", "\\t ev"), ("a.lift", "<document/>"), ("a.lift", "<lift>")])
def test_a_file_that_is_no_dictionary_is_refused(name, content, save):
    with pytest.raises(ValueError, match=r"no headword|not a dictionary|not well-formed"):
        read_dictionary(save(name, content))


def test_thulung_with_its_dictionary(public):
    train, test = hold_out(read_igt(public("thulung/texts")), 0.2, last=True)
    outcomes = evaluate_glosser(Glosser().fit(train, dictionary="thulung/dictionary"), train, test)
    scores = gloss_scores(outcomes)
    assert scores["words"] > 88.5 and scores["tags"] > 95 and outcomes.query("confidence > 0.9")["right"].mean() > 0.95


def test_a_real_lift_file_gives_flex_its_citation_forms(public):
    glosser = Glosser().fit(read_igt(public("flex/apalai"))[:5], dictionary=public("lift/apalai"))
    (morph,) = glosser.predict([Sentence((Word("kae"),), "High.")])[0].words[0].morphs
    assert morph.gloss == "high" and ("cf", "kae", "apy") in morph.details


def test_the_languages_are_chosen_though_no_headword_is_in_the_texts(save):
    lift = LIFT.replace("<text>ev<", "<text>eve<").replace(
        "<lexical-unit>", '<lexical-unit><form lang="ipa"><text>β</text></form>', 1
    )
    path, done = save("lexicon.lift", lift), read_igt(save("done.txt", "\\t at\n\\m at\n\\g horse\n"))
    for entries, gloss in (read_dictionary(path), "goat"), (read_dictionary(path, gloss_language="id"), "kambing"):
        (morph,) = Glosser().fit(done, entries).predict([Sentence((Word("wutup"),))])[0].words[0].morphs
        assert (morph.form, morph.gloss) == ("wutup", gloss)

from pathlib import Path

import docx
import pytest
from pycldf import Dataset
from selectolax.lexbor import LexborHTMLParser

from kbnlp.cli.main import main
from kbnlp.morphology import Sentence, Word, write_igt
from kbnlp.morphology.igt.notation import parse_word, with_guess_note

ODD = r"\input{x} 100% <b>$&_^~ //"
EXAMPLE = Sentence(
    (parse_word("Evde", "ev-DA", "house-LOC"), with_guess_note(parse_word("a_b", "a_b", "1SG.&"), "0.5"), Word(".")),
    ODD,
)


@pytest.mark.parametrize(
    ("package", "line"), [("gb4e", "\\glll {Evde} {a\\_b.}\\\\"), ("expex", "\\gla {Evde} {a\\_b.} //")]
)
def test_latex_is_aligned_and_escaped(package, line):
    write_igt([EXAMPLE], "out.tex", latex=package)
    text = Path("out.tex").read_text(encoding="utf-8")
    assert line in text and r"{house-\textsc{loc}} {1\textsc{sg}.\&?}" in text
    assert r"\textbackslash{}input\{x\} 100\% \textless{}b\textgreater{}\$\&\_" in text


def test_html_and_word_have_small_capitals_and_keep_text_as_text():
    write_igt([EXAMPLE], "out.html"), write_igt([EXAMPLE], "out.docx")
    page, document = LexborHTMLParser(Path("out.html").read_text(encoding="utf-8")), docx.Document("out.docx")
    assert [each.text() for each in page.css(".gram")] == ["loc", "sg"] and ODD in page.css_first("p").text()
    cells = document.tables[0].rows[0].cells
    assert cells[1].text == "Evde\nev-DA\nhouse-loc" and ODD in document.paragraphs[-1].text
    assert [run.font.small_caps for run in cells[1].paragraphs[2].runs] == [None, True]


def test_cldf_validates_and_tells_guesses_from_peoples_work():
    write_igt([EXAMPLE, Sentence((Word("..."),), title="Second")], "out.cldf", language="tur")
    corpus = Dataset.from_metadata(next(Path("out.cldf").glob("*metadata.json")))
    first, _ = corpus["ExampleTable"]
    assert corpus.validate() and (first["Gloss"], first["Guessed_Words"]) == (["house-LOC", "1SG.&"], [2])
    assert (first["Translated_Text"], first["Language_ID"]) == (ODD, "tur")


def test_the_command_takes_chosen_sentences(capsys):
    assert main("gloss samples/glossed --sentences 2,4-5 -o out.tex".split()) == 0
    assert Path("out.tex").read_text(encoding="utf-8").count("\\ex\n") == 3
    assert main("gloss samples/glossed --sentences 9999 -o out.html".split()) == 1
    assert "no sentence '9999'" in capsys.readouterr().err

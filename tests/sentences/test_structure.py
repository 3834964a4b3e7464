import pytest
from hypothesis import given
from hypothesis import strategies as st

from kbnlp.corpus import read_document
from kbnlp.sentences import summarize
from kbnlp.sentences.structure import is_reference, parts_of, prose_of

PROSE = ["Marsh slows the waves of a storm.", "Wide marsh slows them most."]
ITEMS = ["Keep the creeks open", "Let the marsh move inland"]
ENTRIES = [
    "Erkan, G. and Radev, D. (2004). LexRank. Journal of Artificial Intelligence Research 22, 457-479.",
    "Mardia KV. Measures of multivariate skewness and kurtosis with applications. Biometrika. 1970;57(3):519-30.",
    "[3] T. Mikolov, K. Chen et al., Efficient estimation of word representations, 2013, doi:10.48550/arXiv.1301.3781",
]


@pytest.mark.parametrize("entry", ENTRIES)
def test_a_reference_is_known_by_its_looks(entry):
    assert is_reference(entry)


@pytest.mark.parametrize("text", ["Mardia (1970) gave two measures.", "In 2004, 22 of the 457 marshes were lost."])
def test_a_sentence_that_cites_is_no_reference(text):
    assert not is_reference(text)


def test_markdown_gives_its_prose_and_list_items(save):
    blocks = ["---\ntitle: Marsh\n---", "# Marsh", " ".join(PROSE), "\n".join(f"- {item}" for item in ITEMS)]
    blocks += ["| Site | Width |\n|---|---|\n| North | 120 |", "## References", *ENTRIES]
    save("draft.md", "\n\n".join(blocks))
    assert prose_of(read_document("draft.md")) == PROSE + ITEMS


def test_plain_text_needs_no_heading_over_its_references():
    text = "\n\n".join(["Marsh", "Keywords: marsh, waves", " ".join(PROSE), "Site\tWidth\nNorth\t120", *ENTRIES])
    assert prose_of(text) == summarize(text, count=9) == PROSE
    assert {part.kind for part in parts_of(text)} == {"heading", "front matter", "paragraph", "table", "reference"}


@pytest.mark.parametrize(
    "text",
    [
        "However, Mardia (1970) surveyed 1,200 samples and found no effect.",
        "The NHS, founded in 1948, employs 1,300,000 people.",
        "Recently, K. Mardia showed in 1970 that the measure of skewness is not enough for this (p. 12).",
        "Write to us at help@example.org if the marsh floods.",
        "दिल्ली में, मुंबई में, और पुणे में बारिश हुई।",
        "•\tCut waiting times by half",
        "1.\tWhat did the trial show?",
    ],
)
def test_prose_that_looks_like_something_else(text):
    assert prose_of(f"{text}\n\n{PROSE[0]}") == [" ".join(text.split()), PROSE[0]]


@pytest.mark.parametrize("label", ["Figure 1: Study sites", "Figure 1\n\nThe sites.\n\n(A) The north."])
def test_prose_goes_on_after_a_figure(label):
    kinds = {part.text: part.kind for part in parts_of("\n\n".join(["Results", "We saw it.", label, *PROSE]))}
    assert [text for text, kind in kinds.items() if kind == "paragraph"] == ["We saw it.", *PROSE]


@pytest.mark.parametrize("mark", ["", "# "])
def test_a_section_after_the_back_matter_may_open_with_a_list(mark):
    text = "\n\n".join([PROSE[0], f"{mark}Funding", "None.", f"{mark}Advice", "- Act now.", PROSE[1]])
    assert prose_of(text) == [PROSE[0], "- Act now.", PROSE[1]]


def test_prose_goes_on_after_the_acknowledgements():
    text = "\n\n".join([PROSE[0], "Acknowledgements", "We thank the wardens.", "Appendix", PROSE[1]])
    assert prose_of(text) == PROSE


@given(st.lists(st.sampled_from([*PROSE, *ENTRIES, "References", "Table 1", "a\tb", "- ", "\n", "\n\n", " ", "\x1c"])))
def test_every_letter_is_either_prose_or_set_aside(pieces):
    text = "".join(pieces)
    assert "".join("".join(part.text for part in parts_of(text)).split()) == "".join(text.split())

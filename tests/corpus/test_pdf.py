import random
import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kbnlp.corpus import pdf, read_corpus, read_document
from kbnlp.corpus.hyphens import join_wrapped, spellings
from kbnlp.corpus.layout import Line, columns
from kbnlp.corpus.paragraphs import column_passages

PICTURE = "q 500 0 0 700 50 50 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q"
WORDS = "marsh wave tide wall storm estuary winter model flood sensor mud salt".split()


def drawn(text, x, y, size=10, font="Plain", direction="1 0 0 1"):
    """The operators that draw `text` at `y` points below the top. Letters are 0.6 em wide, and `#` is a ligature."""
    return f"BT /{font} {size} Tf {direction} {x} {792 - y} Tm <{text.encode('cp1252').hex()}> Tj ET"


def column(lines, x=72, y=100, leading=12):
    return [drawn(line, x, y + leading * number) for number, line in enumerate(lines)]


def pdf_of(*pages, trailer="", rotate=0):
    encoding = "/Encoding << /BaseEncoding /WinAnsiEncoding /Differences [35 /fi] >>"
    fonts = "".join(
        f"/{name} << /Type /Font /Subtype /Type1 /BaseFont /{font} {encoding} >>"
        for name, font in [("Plain", "Courier"), ("Bold", "Courier-Bold")]
    )
    kids = " ".join(f"{3 + 2 * number} 0 R" for number in range(len(pages)))
    objects = ["<< /Type /Catalog /Pages 2 0 R >>", f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>"]
    for stream in map("\n".join, pages):
        page = f"/MediaBox [0 0 612 792] /Rotate {rotate} /Resources << /Font << {fonts} >> >>"
        objects.append(f"<< /Type /Page /Parent 2 0 R {page} /Contents {len(objects) + 2} 0 R >>")
        objects.append(f"<< /Length {len(stream)} >>\nstream\n{stream}\nendstream")
    body, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    end = f"trailer\n<< /Size {len(objects) + 1} /Root 1 0 R {trailer} >>\nstartxref\n{len(body)}\n%%EOF"
    return (body + table + end).encode()


def prose(seed, words=150):
    return " ".join(random.Random(seed).choices(WORDS, k=words)).capitalize() + "."


@pytest.fixture
def passages(save):
    def passages(*pages, **options):
        (document,) = read_corpus(save("paper.pdf", pdf_of(*pages, **options)))
        return [(kind, document.text[start:end]) for kind, start, end in document.blocks]

    return passages


@pytest.mark.parametrize("count", [2, 3])
@pytest.mark.parametrize("order", ["columns", "rows", "shuffled"])
def test_columns_are_read_in_turn_however_they_are_drawn(passages, count, order):
    lines = textwrap.wrap(prose(1), 80 // count - 2)
    height = -(-len(lines) // count)
    places = [divmod(number, height) for number in range(len(lines))]
    cells = [
        (row, drawn(line, 60 + 480 // count * side, 100 + 12 * row))
        for line, (side, row) in zip(lines, places, strict=True)
    ]
    if order == "rows":
        cells.sort(key=lambda cell: cell[0])
    elif order == "shuffled":
        random.Random(0).shuffle(cells)
    page = [*(operators for _, operators in cells), drawn("Salt marshes and sea walls", 150, 70, 18)]
    assert passages(page) == [("heading", "Salt marshes and sea walls"), ("paragraph", prose(1))]


def test_a_paragraph_runs_past_footnotes_heads_and_page_numbers(passages):
    lines = textwrap.wrap(prose(2, 300), 70)
    heads = ["Tidal Engineering 12", "Quimby and Ostrevik"]
    pages = [
        [drawn(heads[n % 2], 72, 40, 13), *column(lines[n * 7 : n * 7 + 7]), drawn(f"Page {n + 1} of 4", 280, 750)]
        for n in range(4)
    ]
    pages[0].append(drawn("1 Measured in winter.", 72, 700, 8))
    assert passages(*pages) == [("paragraph", prose(2, 300)), ("footnote", "1 Measured in winter.")]


def test_pages_of_one_line_are_not_taken_for_running_heads(passages):
    found = passages(*([drawn(f"This is page {number}.", 72, 72)] for number in range(3)))
    assert " ".join(text for _, text in found) == "This is page 0. This is page 1. This is page 2."


@pytest.mark.parametrize("leading", [12, 24])
def test_indents_start_paragraphs(passages, leading):
    texts = [prose(seed, 45) for seed in range(4)]
    lines = [line for text in texts for line in textwrap.wrap(text, 70, initial_indent="   ")]
    page = [drawn(line.strip(), 90 if line[0] == " " else 72, 100 + leading * n) for n, line in enumerate(lines)]
    assert passages(page) == [("paragraph", text) for text in texts]


def test_kinds_of_block(passages):
    table = [["Site", "Width"], ["Quarrow", "120"], ["Brindle", "80"]]
    page = [
        drawn("Findings", 72, 80, font="Bold"),
        *column(textwrap.wrap(prose(3, 30), 70)),
        *column(["• Width matters", "• Walls can be lower"], y=160),
        *(drawn(cell, 72 + 100 * x, 200 + 12 * y) for y, row in enumerate(table) for x, cell in enumerate(row)),
        drawn("References", 72, 260, font="Bold"),
        *column(["[1] Quimby, H. Tides.", "[2] Ostrevik, D. Mud."], y=280),
    ]
    assert passages(page) == [
        ("heading", "Findings"),
        ("paragraph", prose(3, 30)),
        ("list item", "Width matters"),
        ("list item", "Walls can be lower"),
        ("table", "Site\tWidth\nQuarrow\t120\nBrindle\t80"),
        ("heading", "References"),
        ("reference", "[1] Quimby, H. Tides."),
        ("reference", "[2] Ostrevik, D. Mud."),
    ]


def test_cut_words_ligatures_and_marks(passages):
    page = column(["The #rst signs of a restora-", "tion were seen in the storm-", "battered marsh."])
    assert passages([*page, drawn("12", 162, 120, 6)]) == [
        ("paragraph", "The first signs of a restoration were seen in the storm-battered marsh.")
    ]


def test_powers_stay_raised_and_a_note_stands_apart_from_its_number(passages):
    page = [drawn("We grew 10", 72, 100), drawn("-3", 132, 96, 7), drawn(" of 25 cells, as in mice.", 140.4, 100)]
    page += [drawn("1,2", 290.4, 96, 7), drawn("1", 72, 697, 5), drawn("A note.", 75, 700, 8)]
    assert passages(page) == [("paragraph", "We grew 10⁻³ of 25 cells, as in mice."), ("footnote", "1 A note.")]


def test_a_power_that_stands_alone(passages):
    assert passages([drawn("2", 72, 300), drawn("3", 78, 296, 7)]) == [("paragraph", "2³")]


def test_cells_that_line_up_stay_apart_in_a_tight_table(passages):
    table = [["Site", "Depth", "Carbon"], ["North", "10", "1.2"], ["South", "20", "3.4"]]
    page = [drawn(cell, 72 + 40 * x, 200 + 12 * y) for y, row in enumerate(table) for x, cell in enumerate(row)]
    assert passages(page) == [("table", "\n".join(map("\t".join, table)))]


def test_line_numbers_stamps_and_watermarks_are_left_out(passages):
    lines = textwrap.wrap(prose(4), 70)
    page = [
        *column(lines),
        *column([str(number + 1) for number in range(len(lines))], x=40),
        drawn("Preprint, not reviewed", 20, 500, direction="0 1 -1 0"),
        drawn("DRAFT", 200, 400, 60, direction="0.7 0.7 -0.7 0.7"),
    ]
    assert passages(page) == [("paragraph", prose(4))]


def test_a_page_on_its_side(passages):
    lines = textwrap.wrap(prose(5), 70)
    page = [drawn(line, 100 + 12 * number, 700, direction="0 1 -1 0") for number, line in enumerate(lines)]
    assert passages(page, rotate=90) == [("paragraph", prose(5))]


@pytest.mark.parametrize(
    ("lines", "joined"),
    [
        (["there-", "fore"], "therefore"),
        (["multi-", "parous"], "multiparous"),
        (["collagen-", "induced"], "collagen-induced"),
        (["anti-", "TNF"], "anti-TNF"),
        (["IL-", "6"], "IL-6"),
        (["pre-", "and post-war"], "pre- and post-war"),
        (["thous-", "and"], "thousand"),
        (["we co-operate and co-", "operate"], "we co-operate and co-operate"),
        (["Über-", "schwemmung"], "Überschwemmung"),
        (["salt\xad", "marsh"], "salt\xadmarsh"),
        (["https://example.org/sea-", "son"], "https://example.org/sea-son"),
        (["塩性湿", "地"], "塩性湿地"),
    ],
)
def test_only_the_typesetters_hyphens_go(lines, joined):
    assert join_wrapped(lines, spellings(lines)) == joined


ENCRYPTED = f"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <{'1' * 64}> /U <{'2' * 64}> >> /ID [<00> <00>]"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (pdf_of([PICTURE]), "has no text.*scan"),
        (pdf_of([PICTURE, drawn("1", 300, 750)]), "has no text.*scan"),
        (pdf_of(column(["Secret."]), trailer=ENCRYPTED), "is encrypted"),
        (pdf_of(column(["Cut short."]))[:200], "is damaged"),
        (b"", "is damaged"),
    ],
    ids=["scan", "numbered scan", "encrypted", "cut short", "empty"],
)
def test_an_unreadable_pdf_stops_a_folder_by_name(save, content, message):
    save("papers/a.txt", "Fine.")
    save("papers/b.pdf", content)
    with pytest.raises(ValueError, match=rf"b\.pdf {message}"):
        list(read_corpus("papers"))


def test_scanned_pages_among_others_are_named(save):
    with pytest.warns(UserWarning, match=r"a\.pdf.*OCR: 2\."):
        assert read_document(save("a.pdf", pdf_of(column(["Typed."]), [PICTURE], []))) == "Typed."


def test_the_limit_on_pages(save, monkeypatch):
    monkeypatch.setattr(pdf, "MAX_PDF_PAGES", 2)
    with pytest.raises(ValueError, match="more pages than the limit of 2"):
        read_document(save("a.pdf", pdf_of([], [], [])))


@given(st.lists(st.tuples(st.integers(0, 500), st.integers(1, 300), st.integers(0, 200), st.sampled_from([8, 10, 14]))))
def test_no_layout_loses_or_repeats_a_word(boxes):
    pieces = [Line(f"w{n}x", left, left + width, y, size) for n, (left, width, y, size) in enumerate(boxes)]
    text = "".join(text for _, text in column_passages(columns(pieces)))
    assert [text.count(piece.text) for piece in pieces] == [1] * len(pieces)

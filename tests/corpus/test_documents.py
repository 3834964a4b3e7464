import gzip
import http.server
import subprocess
import sys
import threading
import unicodedata
import warnings
import zipfile
from pathlib import Path

import docx
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kbnlp.corpus import Block, Document, read_corpus, read_document
from kbnlp.corpus.blocks import join_passages
from kbnlp.corpus.web import html_passages
from kbnlp.io import find_files, read_terms
from kbnlp.morphology import read_igt

PASSAGES = [
    ("heading", "Marais salé"),
    ("paragraph", "Marshes slow waves & tides."),
    ("list item", "Width matters"),
    ("table", "Site\tWidth\nQuarrow\t120"),
    ("heading", "References"),
    ("reference", "Quimby 2011"),
    ("footnote", "In winter too."),
]
MARKDOWN = """---
title: Front matter
---
# Marais salé {#sec-marsh}

Marshes *slow* [waves](a.html) &amp;
tides [see @quimby2011, p. 3;
@ostrevik].[^1] <!-- a comment -->

- Width matters

| Site | Width |
|---|---|
| Quarrow | 120 |

## References

1. Quimby 2011

[^1]: In winter too.
"""
HTML = """<!doctype html><title>Tab</title><style>p {}</style><header><a href="/">Tidal Trust</a></header>
<div class="cookie-banner">We use cookies.</div><ul><li><a href="/">Home</a><li><a href="/news">News</a></ul>
<h1>Marais sale\u0301<a href="#top">¶</a></h1><p>Marshes <b>sl</b>ow waves &amp;
ti&shy;des.<sup><a href="#n1">[1]</a></sup><span style="display: none">Hidden</span><script>track()</script>
<ul><li><p>Width matters</ul><table><tr><th>Site<th>Width<tr><td>Quarrow<td>120</table>
<h2>References</h2><ol><li>Quimby 2011</ol><aside role="doc-footnote">In winter too.</aside><footer>Imprint</footer>"""
JATS = """<?xml version="1.0"?><!DOCTYPE article PUBLIC "-//NLM//DTD JATS//EN" "absent.dtd"><article><front>
<journal-meta><journal-title>Tides</journal-title></journal-meta><article-meta>
<title-group><article-title>Marais sal&eacute;</article-title></title-group>
<aff>Brindlecombe</aff></article-meta></front>
<body><p>Marshes <italic>slow</italic> waves &amp; tides.<xref ref-type="bibr">1</xref></p>
<list><list-item><label>a</label><p>Width matters</p></list-item></list><table-wrap><table>
<tr><th>Site</th><th>Width</th></tr><tr><td>Quarrow</td><td>120</td></tr></table></table-wrap></body>
<back><ref-list><title>References</title><ref><element-citation><name><surname>Quimby</surname></name><year>2011</year>
</element-citation></ref></ref-list><fn-group><fn><p>In winter too.</p></fn></fn-group></back></article>"""
NAMESPACES = (
    'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
    'xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math"'
)


def passages(source, **options):
    (document,) = read_corpus(source, **options)
    return [(kind, document.text[start:end]) for kind, start, end in document.blocks]


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def word_file(*paragraphs, note="", prolog=""):
    body = "".join(f"<w:p>{paragraph}</w:p>" for paragraph in paragraphs)
    footnote = f'<w:footnote w:id="1"><w:p>{run(note)}</w:p></w:footnote>'
    with zipfile.ZipFile("a.docx", "w") as archive:
        archive.writestr("word/document.xml", f"{prolog}<w:document {NAMESPACES}><w:body>{body}</w:body></w:document>")
        archive.writestr("word/footnotes.xml", f"<w:footnotes {NAMESPACES}>{footnote}</w:footnotes>")
    return "a.docx"


BOX = f"<w:r><w:pict><w:txbxContent><w:p>{run('Box')}</w:p></w:txbxContent></w:pict></w:r>"
RAISED = '<w:vertAlign w:val="superscript"/>'
NOTE = '<w:r><w:footnoteReference w:id="1"/></w:r>'


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.md", MARKDOWN),
        ("a.Rmd", "\ufeff" + MARKDOWN.replace("\n", "\r\n")),
        ("a.html", HTML),
        ("a.HTM.gz", gzip.compress(HTML.encode())),
        ("a.nxml", JATS),
        ("a.xml", JATS),
    ],
    ids=lambda value: value if len(value) < 10 else "",
)
def test_every_format_gives_the_same_blocks(save, name, content):
    path = save(name, content)
    assert passages(path) == PASSAGES
    assert read_document(path) == "\n\n".join(text for _, text in PASSAGES)
    assert [document.text for document in read_corpus(path, unit="line")] == [text for _, text in PASSAGES]


def test_word_styles_tell_the_blocks():
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Running head"
    document.add_paragraph("Contents\t1", document.styles.add_style("toc 1", 1))
    document.add_heading("Marais salé", 0)
    hidden = document.styles.add_style("Aside", 2)
    hidden.font.hidden = True
    document.add_paragraph("Marshes slow waves & tides.").add_run(" Check this.", hidden)
    document.add_paragraph("Width matters", "List Bullet")
    table = document.add_table(2, 2)
    for number, text in enumerate(["Site", "Width", "Quarrow", "120"]):
        table.cell(*divmod(number, 2)).text = text
    document.add_heading("References")
    document.add_paragraph("Quimby 2011")
    document.save("a.docx")
    assert passages("a.docx") == PASSAGES[:-1]


@pytest.mark.parametrize(
    ("paragraphs", "shown"),
    [
        (['<w:r><w:sym w:font="Symbol" w:char="F061"/></w:r>' + run("-helix")], "α-helix"),
        ([run("b\uf067", '<w:rFonts w:ascii="Symbol"/>') + run(" rays")], "βγ rays"),
        ([run("Seen") + run(" hidden", "<w:vanish/>") + run(" too", '<w:vanish w:val="0"/>')], "Seen too"),
        ([f"<w:r><w:ruby><w:rt>{run('しお')}</w:rt><w:rubyBase>{run('塩')}</w:rubyBase></w:ruby></w:r>"], "塩"),
        (
            [run("One ") + BOX + run("line.")],
            "One line.\n\nBox",
        ),
        ([run("Body.") + NOTE], "Body.\n\nA note."),
        (["<w:pPr><w:rPr><w:del/></w:rPr></w:pPr>" + run("It goes "), run("on.")], "It goes on."),
        ([f"<w:del>{run('old')}</w:del><w:ins>{run('new')}</w:ins><w:moveFrom>{run('moved')}</w:moveFrom>"], "new"),
        ([f'{run("Figure ")}<w:fldSimple w:instr="SEQ Figure">{run("2")}</w:fldSimple>'], "Figure 2"),
        ([run("So ") + "<m:oMath><m:r><m:t>x=1</m:t></m:r></m:oMath>"], "So x=1"),
        ([run("one") + '<w:r><w:br w:type="page"/></w:r>' + run("two")], "one\ntwo"),
        (["<w:r><w:t>one</w:t><w:cr/><w:t>two</w:t></w:r>"], "one\ntwo"),
        ([run("10") + run("6", RAISED) + run(" in mice.") + run("12,13", RAISED) + run(" So")], "10⁶ in mice. So"),
        (["<m:sSup><m:e><m:r><m:t>10</m:t></m:r></m:e><m:sup><m:r><m:t>3</m:t></m:r></m:sup></m:sSup>"], "10³"),
    ],
    ids="symbol font hidden ruby box note joined changes field equation break return raised power".split(),
)
def test_a_word_file_is_what_word_shows(paragraphs, shown):
    assert read_document(word_file(*paragraphs, note="A note.")) == shown


def test_a_word_file_as_a_term_list():
    lines = [run("# Gases"), run("oxygen") + NOTE, run("argon") + "<w:r><w:br/></w:r>" + run("neon")]
    assert read_terms(word_file(*lines, note="Check.")) == ["oxygen", "argon", "neon"]


def test_a_word_file_as_interlinear_text(save):
    lines = ["\\t evler var", "\\m ev-ler var", "\\g house-PL EXIST", "\\l There are houses.", "", "\\t ev"]
    sentences = read_igt(word_file(*map(run, lines)))
    assert len(sentences) == 2 and sentences == read_igt(save("a.txt", "\n".join(lines)))


@pytest.mark.parametrize(
    ("name", "content", "text"),
    [
        ("a.md", "Write to a@b.org or @anna. It cost $5 or $6.", "Write to a@b.org or @anna. It cost $5 or $6."),
        ("a.md", "As shown by @quimby2011, `[@key]` cites.", "As shown by Quimby (2011), [@key] cites."),
        ("a.md", "---\ntitle: A\n...\n\n::: {.note}\nText.\n:::\n\n![A map](map.png){width=50%}", "Text.\n\nA map"),
        ("a.md", '+++\ntitle = "A"\n+++\nText.', "Text."),
        ("a.md", "#\xa0Title", "Title"),
        ("a.html", "<header><h1 class=title>Title</h1></header><h1>One</h1>", "Title\n\nOne"),
        ("a.html", "<h1>Title</h1><p>Ad<main><p>The text itself.</main>", "Title\n\nThe text itself."),
        ("a.html", "<table><tr><td><h2>One</h2>Two<td>Three</table>", "One\n\nTwo\n\nThree"),
        ("a.html", "<ruby>塩<rt>しお</rt></ruby> 5 m<sup>2</sup><br>next", "塩 5 m²\nnext"),
        ("a.html", "<font>" * 3000 + "Deep.", "Deep."),
        (
            "a.xml",
            "<article><body><p>One <fig><caption><p>Map.</p></caption></fig>line.</p></body></article>",
            "One line.\n\nMap.",
        ),
    ],
    ids=lambda value: value[:12],
)
def test_what_a_reader_sees(save, name, content, text):
    assert read_document(save(name, content)) == text


@pytest.mark.parametrize(
    ("html", "text"),
    [
        *((f'<div id="{name}">Kept</div>', "Kept") for name in ("Navajo", "navy", "skip-gram", "share-prices")),
        *((f'<div id="{name}">Gone</div>Kept', "Kept") for name in ("nav", "navbar", "top-nav", "share-buttons")),
        ('<ul><li><a href="a">Soil</a><li><a href="b">Mud</a></ul>', "Soil\n\nMud"),
        ('<p><a href="a">Marie Curie</a>, <a href="b">Pierre Curie</a>', "Marie Curie, Pierre Curie"),
        ("<h3><button>Why?</button></h3><button>Print</button>", "Why?"),
        ('<a href="#t">m<sup>2</sup> table</a><a href="#n"><sup>a</sup></a>', "m² table"),
    ],
)
def test_a_page_keeps_its_content(save, html, text):
    assert (
        read_document(save("a.html", f"<h1>The title of this page</h1>{html}")) == f"The title of this page\n\n{text}"
    )


@pytest.mark.parametrize("name", ["a.html", "a.md", "a.nxml"])
@pytest.mark.parametrize(
    ("marked", "text"),
    [
        ("10<sup>3</sup> cells, 10<sup>−6</sup> M", "10³ cells, 10⁻⁶ M"),
        ("in mice.<sup>12,13</sup> Others<sup>3–5</sup> agree", "in mice. Others agree"),
        ("(a+b)<sup>2</sup> meters<sup>2</sup> of,<sup>32</sup>P", "(a+b)² meters² of,³²P"),
        ("1<sup>st</sup> Ca<sup>2+ </sup>CO<sub>2</sub> 101<sub>2</sub>", "1st Ca2+ CO2 101₂"),
        ("<sup>a</sup>Median", "a Median"),
        ("So <math><msup><mn>10</mn><mn>3</mn></msup></math>", "So 10³"),
    ],
)
def test_raised_and_lowered_text(save, name, marked, text):
    content = f"<article><body><p>{marked}</p></body></article>" if name == "a.nxml" else marked
    assert read_document(save(name, content)) == text


@pytest.mark.parametrize(
    "text",
    [
        "US$5-US$10 and 20$ or 30$",
        "From $5 up to 20$ a day",
        "If x<y and z>w, or a<b and c>d, use List<String>.",
        "About ~5–~10 of x^2+y^2, if a==b and c==d, in x[[1]].",
        "Ask @bob2 or ann@mail2020.org.",
    ],
)
def test_prose_that_looks_like_markdown_is_kept(save, text):
    assert read_document(save("a.md", text)) == text


@pytest.mark.parametrize(
    ("markdown", "text"),
    [
        ("As @smith2020 and @lee_soil_2019a showed", "As Smith (2020) and Lee (2019) showed"),
        ("See @fig-one and Table @tbl:two.", "See Figure and Table."),
        ("H~2~O, x^2^, $2 + x$ and CO$_2$", "H2O, x², 2 + x and CO_2"),
        ("A [*small* span]{.x}, ==marked== <b>bold</b>", "A small span, marked bold"),
        ("![A *map* [@lee2019]](a.png){#fig-a width=50%}\n\nAn ![icon](b.png) here", "A map\n\nAn here"),
        ("| a | b |\n|-|-|\n\n: Caption {#tbl-a}", "a\tb\n\nCaption"),
        ("Term\n:   Meaning", "Term\n\nMeaning"),
        ("> [!NOTE]\n> Alert.", "Alert."),
        ("[[Wiki page|alias]] and [[Page]]", "alias and Page"),
        ("One\n\n{{< pagebreak >}}\n\n\\newpage\n\n`\\newpage`", "One\n\n\\newpage"),
        ("% Title\n% Author\n\nBody.", "Body."),
        ("```{r a, include=FALSE}\nx\n```\n```{r}\n#| echo: false\ny\n```\n```{r}\n#| label: b\nz\n```", "z"),
    ],
)
def test_markdowns_dialects(save, markdown, text):
    assert read_document(save("a.md", markdown)) == text


@pytest.mark.parametrize(
    "declaration",
    [
        '<meta charset="iso-8859-1">',
        '<meta http-equiv="Content-Type" content="text/html; charset=ascii">',
        '<?xml version="1.0" encoding="ISO-8859-1"?>',
        '<!-- <meta charset="koi8-r"> --><meta charset=latin1>',
    ],
)
def test_latin_1_is_what_browsers_take_it_for(save, declaration):
    assert read_document(save("a.xhtml", f"{declaration}<p>It’s € 5 – café", "cp1252")) == "It’s € 5 – café"


@pytest.mark.parametrize(
    ("name", "content"),
    [("spa.html", "<div id=root></div><script>x</script>"), ("b.md", "---\na: b\n---\n"), ("b.nxml", "<article/>")],
)
def test_a_document_with_no_text_is_named(save, name, content):
    save("all/a.txt", "One.")
    save(f"all/{name}", content)
    with pytest.warns(UserWarning, match=f"{name}, which has no text"):
        assert [document.text for document in read_corpus("all")] == ["One."]


def test_a_table_with_no_text_is_passed_over_only_beside_other_documents(save):
    save("all/meta.csv", "file,year\na.md,2011\n")
    save("all/notes.csv", "id,text\nx,Two.\n")
    with pytest.raises(ValueError, match=r"Name the column of .*meta\.csv"):
        list(read_corpus("all"))
    save("all/a.md", "One.")
    with pytest.warns(UserWarning, match=r"no document in all: meta\.csv\."):
        assert [document.text for document in read_corpus("all")] == ["One.", "Two."]


def test_a_set_of_articles_has_a_document_for_each(save):
    articles = "".join(f"<article><body><p>{text}</p></body></article>" for text in ("One.", "Two."))
    corpus = read_corpus(save("set.xml", f"<pmc-articleset>{articles}</pmc-articleset>"))
    assert list(corpus) == [Document("One.", "set.xml:1"), Document("Two.", "set.xml:2")]


def test_a_page_is_read_as_it_declares(save):
    assert read_document(save("a.html", "<meta charset=windows-1251><p>Чай", "cp1251"), "cp1252") == "Чай"
    assert read_document(save("a.html", "<p>Чай", "utf-16")) == "Чай"
    assert read_document(save("a.html", "<p>Чай", "cp1251"), "cp1251") == "Чай"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.html", b"<p>caf\xe9", "UTF-8"),
        ("a.html", b"<meta charset=utf-8><p>caf\xe9", "not in the encoding that it declares"),
        ("a.xml", JATS[:-20], "not well-formed"),
        ("a.xml", '<!DOCTYPE article [<!ENTITY a "b">]><article><front>&a;</front></article>', "entities"),
        ("a.nxml", '<?xml version="1.0" encoding="shift_jis"?><article/>', "declares an encoding"),
        ("a.nxml", "<book><p>Text.</p></book>", "not a JATS article"),
        ("a.docx", b"PK\3\4", "damaged"),
        ("a.doc", b"\xd0\xcf\x11\xe0\0", r"does not read \.doc"),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "",
)
def test_an_unreadable_document_stops_a_folder_by_name(save, name, content, message):
    save("papers/fine.txt", "Fine.")
    save(f"papers/{name}", content)
    with pytest.raises(ValueError, match=f"{name}.*{message}"):
        list(read_corpus("papers"))


def test_bad_word_files_name_the_cause():
    with pytest.raises(ValueError, match="entities"):
        read_document(word_file(run("&a;"), prolog='<!DOCTYPE a [<!ENTITY a "b">]>'))
    with pytest.raises(ValueError, match=r"a\.docx is damaged"):
        read_document(word_file("<w:r>"))


@given(st.integers(0, 10**6), st.integers(1, 255))
def test_a_word_file_with_a_wrong_byte_is_read_or_named(place, change):
    content = bytearray(Path(word_file(run("Text."))).read_bytes())
    content[place % len(content)] ^= change
    Path("a.docx").write_bytes(content)
    try:
        assert read_document("a.docx") == "Text."
    except ValueError as error:
        assert "a.docx" in str(error)


@pytest.mark.parametrize(
    ("name", "limit"),
    [
        ("a.pdf", "corpus.pdf.MAX_PDF_BYTES"),
        ("a.html", "corpus.web.MAX_HTML_BYTES"),
        ("a.md", "corpus.markdown.MAX_MARKDOWN_BYTES"),
        ("a.nxml", "corpus.jats.MAX_JATS_BYTES"),
        ("a.docx", "io.word.MAX_WORD_XML_BYTES"),
    ],
)
def test_each_reader_has_a_limit(save, monkeypatch, name, limit):
    monkeypatch.setattr(f"kbnlp.{limit}", 100)
    save(name, Path(word_file(run("Text."))).read_bytes())
    with pytest.raises(ValueError, match=f"{name}.* the limit of"):
        read_document(name)


def test_nothing_is_fetched(save):
    requests = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            self.send_error(404)

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/a"
        save("all/a.html", f'<link rel=stylesheet href="{url}"><iframe src="{url}"></iframe><img src="{url}">Text.')
        save("all/a.md", f"![]({url}) Text.")
        save("all/a.xml", f'<!DOCTYPE article SYSTEM "{url}"><article><body><p>Text.</p></body></article>')
        assert [document.text for document in read_corpus("all")] == ["Text."] * 3
        server.shutdown()
    assert not requests


@pytest.mark.parametrize("source", ["all", "all/*", "all.zip"])
def test_what_is_no_document_is_named_once(save, source):
    others = {
        "map.png": b"\x89PNG",
        "~WRL0001.tmp": b"x",
        "core": b"\0\1",
        "b.json": b"{}",
        "c.xml": b"<article><para/>",
    }
    with zipfile.ZipFile("all.zip", "w") as archive:
        for name, content in (others | {"a.md": b"*One.*", "notes": b"Two."}).items():
            archive.write(save(f"all/{name}", content), name)
    with warnings.catch_warnings(record=True, action="always") as caught:
        corpus = read_corpus(source)
        assert [document.text for document in [*corpus, *read_corpus(corpus)]] == ["One.", "Two."] * 2
    (warning,) = caught
    assert all(name in str(warning.message) for name in others)


def test_a_folder_without_documents_says_so(save):
    save("all/map.png", b"\x89PNG")
    with pytest.raises(ValueError, match=r"holds no documents, only map\.png"):
        read_corpus("all")


@pytest.mark.parametrize("source", ["all", "all/**/*.txt"])
def test_linked_folders_are_read_once(save, tmp_path, source):
    save("all/own/a.txt", "One.")
    save("elsewhere/b.txt", "Two.")
    for link, target in {"linked": "elsewhere", "alias": "all/own", "own/loop": "all", "up": "."}.items():
        Path("all", link).symlink_to(tmp_path / target)
    assert [file.name for file in find_files(source)] == ["linked/b.txt", "own/a.txt"]


def test_a_link_to_nothing_is_named(save):
    save("all/a.txt", "One.")
    Path("all/b.txt").symlink_to("gone.txt")
    with pytest.warns(UserWarning, match=r"b\.txt"):
        assert len(find_files("all")) == 1


def test_blocks_are_no_column_of_a_data_frame(save):
    assert list(pd.DataFrame(read_corpus(save("a.md", MARKDOWN))).columns) == ["text", "id", "category"]


def test_readers_load_when_first_used(save):
    code = "import sys, kbnlp.corpus as c; c.read_document('a.txt'); print(*sys.modules)"
    save("a.txt", "One.")
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert {"pypdfium2", "selectolax", "markdown_it", "mammoth", "wordfreq"}.isdisjoint(loaded)


@given(st.lists(st.text("ae\u0301\u0327\u1100\u1161", min_size=1), min_size=1))
def test_blocks_follow_their_text_when_it_is_composed(texts):
    starts = [sum(len(text) + 2 for text in texts[:number]) for number in range(len(texts))]
    blocks = tuple(Block("paragraph", start, start + len(text)) for start, text in zip(starts, texts, strict=True))
    found = passages([Document("\n\n".join(texts), blocks=blocks)])
    assert [text for _, text in found] == [unicodedata.normalize("NFC", text) for text in texts]


TAGS = [f"<{end}{tag}>" for tag in "p b li ul h2 table tr td caption pre br div".split() for end in ("", "/")]


@given(st.lists(st.sampled_from([*TAGS, "x", "x", " x\n"]), max_size=40))
def test_no_markup_loses_or_repeats_text(pieces):
    text, blocks = join_passages(html_passages("".join(pieces)))
    assert text.count("x") == "".join(pieces).count("x")
    assert "\n\n".join(text[start:end] for _, start, end in blocks) == text

import csv
import datetime
import io
import json
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from kbnlp.corpus import read_corpus
from kbnlp.entities.terms import list_terms
from kbnlp.io import read_table, read_terms, tables, to_numbers, write_table

CLEAN = [["007", "NA", 1.5], ["8", "Côte d'Ivoire, West", 1200.25]]


def read(path, **options):
    return read_table(path, ["id", "name"], numbers=["size"], **options)[["id", "name", "size"]].to_numpy().tolist()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", 'id,name,size\n007,NA,1.5\n8,"Côte d\'Ivoire, West",1200.25\n'),
        ("a.csv", "\ufeffid;name;size\r\n007;NA;1,5\r\n8;Côte d'Ivoire, West;1.200,25\r\n"),
        ("a.CSV", "sep=;\rID; Name ;SIZE\r007;NA;1,5\r;;\r\r8;Co\u0302te d'Ivoire, West;1 200,25"),
        ("a.csv", 'Sizes, by name,,\n\n,id,name,size,\n,007,NA,1.5,\n,8, "Côte d\'Ivoire, West","1,200.25",\n'),
        ("a.csv", "Name\nid|name|size\n007|NA|1.5\n8|Côte d'Ivoire, West|1200.25\n"),
        ("a.tsv", 'size\tname\tid\tnote\n1.5\tNA\t007\t"open\n1200.25\tCôte d\'Ivoire, West\t8\tshut"\n'),
        ("a.jsonl", "\n".join(json.dumps(dict(zip(["ID", "name", "size"], row, strict=True))) for row in CLEAN)),
    ],
)
def test_tables_as_people_save_them(save, name, content):
    assert read(save(name, content)) == CLEAN


def test_workbook_with_a_cover_sheet_and_a_title():
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Data")
    for row in [
        ["Survey"],
        [],
        ["Id", "Name", "Size", "When"],
        [*CLEAN[0], datetime.date(2020, 1, 2)],
        [],
        [8, *CLEAN[1][1:]],
    ]:
        sheet.append(row)
    book.save("a.xlsx")
    assert read("a.xlsx") == CLEAN
    assert read_table("a.xlsx", ["when"])["when"].to_dict() == {4: "2020-01-02", 6: ""}
    with pytest.raises(ValueError, match="Did you mean 'Data'"):
        read("a.xlsx", sheet="data1")


@pytest.mark.parametrize("title", ["", "My list\n\n", "My list;;\n;;\n"])
def test_header_is_found_when_no_column_is_named(save, title):
    table = read_table(save("a.csv", title + "a;b;c\n1;;3\n4;5;6\n"))
    assert table.to_dict("list") == {"a": ["1", "4"], "b": ["", "5"], "c": ["3", "6"]}


def test_one_column_keeps_its_commas(save):
    table = read_table(save("a.csv", 'name\nSmith, John\n"Doe, Jane"\nLee, Ann\nPoe, Ed\n'), ["name"])
    assert table["name"].tolist() == ["Smith, John", "Doe, Jane", "Lee, Ann", "Poe, Ed"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "id,title,size\n1,a,2\n", "called 'name'.*id, title, size"),
        ("a.csv", "id,name,size\n1,a,2\n2,b, c,3\n", "line 3 has 4 cells"),
        ("a.csv", "id,Name,NAME,size\n1,a,b,2\n", "2 columns called 'name'"),
        ("a.csv", "id;name;size\n1;a;1,234\n", "'1,234' can be read two ways"),
        ("a.csv", "id,name,size\n1,a,big\n", "'big' is not a number"),
        ("a.csv", "id,name,size\n1,é,2\n".encode("cp1252"), r"a\.csv is not UTF-8.*`encoding`"),
        ("a.csv", "id,name,size\n".encode("utf-16-le"), "`encoding`"),
        ("a.csv", "\n\n", "is empty"),
        ("a.xlsx", "id,name,size\n", "not the kind of file"),
        ("a.jsonl", '{"id": 1}\n[1]\n', "line 2"),
        ("a.csv.gz", "id,name,size\n", "damaged"),
    ],
)
def test_bad_tables_name_the_cause(save, name, content, message):
    with pytest.raises(ValueError, match=message):
        read(save(name, content))


def test_options_settle_what_is_ambiguous(save):
    assert read(save("a.csv", "id;name;size\n1;é;1,234\n", "utf-16"), encoding="utf-16", decimal=",") == [
        ["1", "é", 1.234]
    ]


@pytest.mark.parametrize(("last", "kept"), [("TOTAL;;4,75", 3), (";Total;9", 4), (";Shell;4,75", 4), ("3;Total;1", 4)])
def test_a_row_of_totals_is_left_out_and_a_company_called_total_is_not(save, last, kept):
    assert len(read(save("a.csv", f"id;name;size\n0;OMV;1\n1;BP;1,5\n2;Eni;2,25\n{last}\n"))) == kept


def test_size_limit(save, monkeypatch):
    monkeypatch.setattr(tables, "MAX_TABLE_CELLS", 10)
    with pytest.raises(ValueError, match="over 10 cells"):
        read_table(save("a.csv", "a,b\n" + "1,2\n" * 6))


def test_a_cell_past_the_limit_is_refused_and_not_cut_at_its_commas(save):
    with pytest.raises(ValueError, match="line 2 has over 20,000,000 characters"):
        read_table(save("a.csv", 'id,text\n1,"' + "a" * 20_000_000 + ', b"\n'))


def test_a_stray_cell_in_a_workbooks_last_corner_is_refused():
    book = openpyxl.Workbook()
    book.active["A1"], book.active["A2"], book.active["XFD1048576"] = "name", "IBM", "x"
    book.save("a.xlsx")
    with pytest.raises(ValueError, match="limit"):
        read_table("a.xlsx")


cell = st.text('ab ,;|"\n=0é', max_size=8).map(str.strip)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.tuples(cell, cell, cell).filter(any), max_size=6),
    st.sampled_from(",;\t|"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_whatever_csv_writes_is_read_back(save, rows, separator, quoting):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, quoting=quoting).writerows([("x", "y", "z"), *rows])
    assert list(read_table(save("a.csv", text.getvalue()), ["y"]).itertuples(index=False, name=None)) == rows


@given(st.lists(st.integers(-(10**9), 10**9), min_size=1))
def test_numbers_in_either_convention(cents):
    english = [f"{value / 100:,.2f}" for value in cents]
    german = [text.translate(str.maketrans(".,", ",.")) for text in english]
    assert to_numbers(english) == to_numbers(german) == [value / 100 for value in cents]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.text("=+-@'1a{}é,", min_size=1, max_size=4), min_size=1),
    st.sampled_from(["a.csv", "a.tsv", "a.xlsx", "a.jsonl"]),
)
def test_written_text_stays_text(cells, name):
    write_table(pd.DataFrame({"=x": cells, "n": 1.5}), name)
    assert read_table(name, ["=x"], numbers=["n"]).to_numpy().tolist() == [[cell, 1.5] for cell in cells]


def test_spreadsheets_get_no_formula():
    for name in "a.csv", "a.xlsx":
        write_table(pd.DataFrame({"x": ["=1+1", "{=1+1}", "-PL"]}), name)
    assert Path("a.csv").read_text(encoding="utf-8-sig").split() == ["x", "'=1+1", "{=1+1}", "'-PL"]
    assert {cell.data_type for cell in openpyxl.load_workbook("a.xlsx").active["A"]} == {"s"}


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.csv", "review\nHello, world\nOne, two\n", {"review": ["Hello, world", "One, two"]}),
        ("a.tsv", "t\na,b\nc,d\n", {"t": ["a,b", "c,d"]}),
        ("a.csv", ",,a,b\n1,2,3,4\n", {"column 1": ["1"], "column 2": ["2"], "a": ["3"], "b": ["4"]}),
        ("a.csv", "Survey,2024\n\na,b,c\n1,2,3\n", {"a": ["1"], "b": ["2"], "c": ["3"]}),
        ("a.csv", 'a,b,c\n1,"Hello, world" \n2,x,y\n', {"a": ["1", "2"], "b": ["Hello, world", "x"], "c": ["", "y"]}),
    ],
)
def test_awkward_layouts(save, name, content, expected):
    assert read_table(save(name, content)).to_dict("list") == expected


@pytest.mark.parametrize("content", ['id,text\n1,"one\ntwo "quoted" line"\n2,ok\n', 'id,text\n1,"cut short\nmore'])
def test_a_broken_quote_loses_no_line(save, content):
    with pytest.raises(ValueError, match="line 2 opens a quotation"):
        read_table(save("a.csv", content), ["text"])


def test_term_lists_keep_words_that_look_like_headers_or_comments(save):
    assert read_terms(save("a.csv", "regression\nterm\nfrequency\n")) == ["regression", "term", "frequency"]
    assert read_terms(save("a.csv", "My list\n\nTerm\nfrequency\n")) == ["frequency"]
    assert read_terms(save("a.txt", "; a comment\n;)\n#hashtag\n")) == [";)", "#hashtag"]


def test_two_sheets_that_fit_need_a_choice():
    with pd.ExcelWriter("a.xlsx") as book:
        for name in "ab":
            pd.DataFrame({"text": [name]}).to_excel(book, sheet_name=name)
    with pytest.raises(ValueError, match="sheets a, b"):
        read_table("a.xlsx", ["text"])
    assert read_table("a.xlsx", ["text"], sheet="b")["text"].tolist() == ["b"]


@pytest.mark.parametrize(
    "wrapping", ["sep=,\n{}", '"sep=;"\r\n{}', "```csv\n{}```\n", "# Exported: today\n# By: Lee, Ann\n{}"]
)
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "term\nneon\nsea salt\ntin\n"),
        ("a.csv", "neon\nsea salt\ntin\n"),
        ("a.csv", "term,label\nneon,GAS\nsea salt,FOOD\ntin,METAL\n"),
        ("a.txt", "neon\nsea salt\ntin\n"),
    ],
)
def test_what_wraps_a_term_list_is_no_term(save, wrapping, name, content):
    assert read_terms(save(name, wrapping.format(content))) == ["neon", "sea salt", "tin"]


def test_a_fence_keeps_line_numbers_and_counts_only_at_the_top(save):
    table = read_table(save("a.csv", "```\nreview\nHello, world\nOne, two\n```\n"))
    assert table["review"].to_dict() == {3: "Hello, world", 4: "One, two"}
    assert read_terms(save("a.csv", "term\n```\nsep=;\n# of atoms\n")) == ["```", "sep=;", "# of atoms"]


def test_a_json_key_is_no_term(save):
    assert read_terms(save("a.jsonl", '{"text": "neon"}\n{"text": "tin"}\n')) == ["neon", "tin"]


def test_one_optional_column_needs_no_list(save):
    assert list(read_table(save("a.csv", "ID,Name\n1,Ann\n"), "name", optional="id")) == ["id", "name"]


@pytest.mark.parametrize(
    "content",
    [
        "Company,Type\nAcme,firm\nBP,firm\nName,word\nShell,firm\n",
        "Company,Type\nName,word\nShell,firm\n",
        "Company,Type\nAcme,firm\n\nName,word\nShell,firm\n",
        "Company,\nAcme,firm\nName,word\nShell,firm\n",
        "Company\nAcme\nName\nShell\n",
    ],
)
def test_a_row_of_data_is_never_taken_for_the_header(save, content):
    with pytest.raises(ValueError, match=r"no column .* If line \d is the header"):
        read_table(save("a.csv", content), ["name"])


@pytest.mark.parametrize(
    "above", ["Suppliers, 2026\n\n", "Report,2026\n", "Exported:,today\nBy:,Ann\n", "Suppliers\nof 2026\n"]
)
def test_what_is_above_the_header_may_be_as_wide_as_the_table(save, above):
    assert read_table(save("a.csv", above + "name,town\nBP,London\n"), ["name"])["town"].tolist() == ["London"]


def test_a_cell_that_says_text_drops_no_document(save):
    path = save("a.csv", "tweet,topic\nfirst one,news\nsecond one,text\nthird one,news\n")
    with pytest.raises(ValueError, match="tweet, topic"):
        list(read_corpus(path))
    assert len(list(read_corpus(path, "tweet"))) == 3


@pytest.mark.parametrize(("top", "count"), [("Review", 2), ("Excellent", 3), ("Too slow", 3)])
def test_a_lone_column_of_documents_may_have_no_header(save, top, count):
    assert len(list(read_corpus(save("a.csv", f"{top}\nIt works\nIt broke\n")))) == count


def test_a_first_row_of_numbers(save):
    assert len(read_table(save("a.csv", "1.5,-2\n3,4\n"))) == len(read_table(save("a.csv", "0,1\n5,6\n3,4\n"))) == 2
    with pytest.raises(ValueError, match="line 1 could be a header or data"):
        read_table(save("a.csv", "2019,2020\n3,4\n"))


def test_excels_unicode_text_is_a_table(save):
    path = save("a.txt", "term\tlabel\r\noxygen\tCHEMICAL\r\nwood frog\tSPECIES\r\n", "utf-16")
    assert list_terms(path, "utf-16") == [("oxygen", "CHEMICAL", ""), ("wood frog", "SPECIES", "")]
    assert [each.text for each in read_corpus(path, "term", encoding="utf-16")] == ["oxygen", "wood frog"]
    with pytest.raises(ValueError, match="Name the column"):
        list(read_corpus(path, encoding="utf-16"))
    assert len(list(read_corpus(save("b.txt", "\tAn indented line.\n1.\tA numbered one.\n")))) == 2


@pytest.mark.parametrize("header", ["term,type", "Name,Category", "words,Entity_Type"])
def test_labels_under_another_name(save, header):
    assert [term.label for term in list_terms(save("a.csv", f"{header}\nneon,GAS\nfrog,ANIMAL\n"))] == ["GAS", "ANIMAL"]


def test_labels_that_are_in_doubt(save):
    for header in "term,Art", "term,type,class":
        with pytest.raises(ValueError, match=r"[Rr]ename"):
            list_terms(save("a.csv", f"{header}\nneon,GAS\nfrog,ANIMAL\n"))
    assert list_terms({"THING": "a.csv"})[0].label == "THING"
    assert list_terms(save("a.csv", "term,definition\nneon,A noble gas.\n"))[0].label == "TERM"


def test_a_workbook_holds_awkward_cells_as_given():
    cells = ["<r>a & b</r>", 12345678901234567, 1200.5, True, datetime.datetime(2025, 1, 2, 3, 4), datetime.time(9, 30)]
    write_table(pd.DataFrame({"<r>x</r>": pd.Series(cells, dtype=object)}), "a.xlsx")
    expected = ["<r>x</r>", cells[0], "12345678901234567", *cells[2:]]
    assert [cell.value for cell in openpyxl.load_workbook("a.xlsx").active["A"]] == expected
    assert read_table("a.xlsx")["<r>x</r>"].tolist()[:2] == expected[1:3]


def test_a_stray_space_far_down_a_sheet_is_not_laid_out(monkeypatch):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["A2"], book.active["Z1048576"] = "name", "BP", " "
    book.save("a.xlsx")
    monkeypatch.setattr("python_calamine.CalamineWorkbook", None)
    assert read_table("a.xlsx").to_dict("list") == {"name": ["BP"]}


def test_a_header_may_start_with_a_hash_and_a_term_may_look_like_a_header(save):
    assert list(read_table(save("a.csv", "# of items,Supplier\n1,A\n2,B\n"))) == ["# of items", "Supplier"]
    with pytest.raises(ValueError, match="line 4 could be a header or a term"):
        read_terms(save("a.csv", "apple\npear\n\nterm\nplum\n"))

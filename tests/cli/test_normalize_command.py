"""`kbnlp normalize` on tables as people have them."""

import datetime

import numpy as np
import openpyxl
import pytest

from kbnlp.cli.main import main
from kbnlp.io import read_table, write_table
from kbnlp.learning import embed
from kbnlp.names import EntityGraph


def normalize(line):
    return main(["normalize", *line.split(), "--graph", "g.sqlite", "--encoder", "none"])


def aliases():
    return EntityGraph("g.sqlite", None).entities().set_index("name")["aliases"].to_dict()


@pytest.mark.parametrize(
    ("encodings", "option"),
    [
        (("cp1252", "utf-8"), "cp1252"),
        (("utf-8", "cp1252"), "known.csv=cp1252"),
        (("cp1252", "utf-16"), "cp1252 --encoding known.csv=utf-16"),
    ],
)
def test_an_encoding_garbles_no_other_file(save, encodings, option):
    for name, encoding in zip(["names.csv", "known.csv"], encodings, strict=True):
        save(name, "name\nNestlé S.A.\nMüller’s\n", encoding)
    assert normalize(f"names.csv --known known.csv --encoding {option}") == 0
    assert aliases() == {"Müller’s": [], "Nestlé S.A.": []}


def test_a_lone_column_whose_top_may_be_a_name(save, capsys):
    save("a.csv", "Acme Ltd\nBP\nShell\n")
    assert normalize("a.csv") == 1 and "--no-header" in capsys.readouterr().err
    save("b.csv", "Supplier Name\nEni\n")
    assert normalize("a.csv --no-header") == normalize("b.csv") == 0
    assert set(aliases()) == {"Acme Ltd", "BP", "Shell", "Eni"}


def test_a_company_called_name_is_no_header(save, capsys):
    save("a.csv", "Company,Type\nAcme,firm\nBP,firm\nName,word\nShell,firm\n")
    assert normalize("a.csv") == 1 and "--column. Its columns: Company, Type" in capsys.readouterr().err
    assert normalize("a.csv --column company") == 0 and len(aliases()) == 4


def test_a_workbook_keeps_its_numbers_and_dates():
    rows = [
        ["Date", "Supplier", "Amount", "Code", "Status"],
        [datetime.datetime(2025, 1, 2), "BP", 1200.5, "007", True],
    ]
    rows.append([datetime.datetime(2025, 1, 3, 9, 30), None, 7, None, "paid"])
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save("a.xlsx")
    assert normalize("a.xlsx --column Supplier -o b.xlsx") == normalize("b.xlsx --column Supplier -o c.xlsx") == 0
    first, second = (list(openpyxl.load_workbook(name).active.values) for name in ("b.xlsx", "c.xlsx"))
    assert [[cell or None for cell in row[:5]] for row in second] == rows and first[0] == second[0]


def test_verdicts_can_be_written_out_as_applied(save, capsys):
    save("a.csv", "name,amount\nOslo,1\nChristiania,2\n")
    assert normalize("a.csv -o review.csv") == 0
    write_table(read_table("review.csv").assign(verdict=["", "Oslo"]), "review.csv")
    assert normalize("--verdicts review.csv -o final.xlsx") == 0
    final = read_table("final.xlsx")
    assert final[["amount", "entity"]].to_numpy().tolist() == [["1", "Oslo"], ["2", "Oslo"]]
    assert list(final) == list(read_table("review.csv"))
    assert normalize("--known a.csv -o other.xlsx") == 1 and "--export" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("Big Blue; International Business Machines", ["Big Blue", "International Business Machines"]),
        ("Big Blue|I.B.M.", ["Big Blue", "I.B.M."]),
        ('"IBM, Inc."', ["IBM, Inc."]),
        ('"Blue, Big;"', ["Blue, Big"]),
        ('''"""Big; Blue""; I.B.M."''', ["Big; Blue", "I.B.M."]),
    ],
)
def test_aliases_in_one_cell(save, cell, expected):
    save("known.csv", f"name,aliases\nIBM,{cell}\n")
    assert normalize("--known known.csv --export back.csv") == 0 and aliases() == {"IBM": expected}
    graph = EntityGraph(encoder=None)
    graph.import_from("back.csv")
    assert graph.entities()["aliases"][0] == expected


def test_commas_that_may_part_aliases_are_asked_about(save, capsys):
    save("known.csv", 'name,aliases\nIBM,"Big Blue, International Business Machines"\n')
    assert normalize("--known known.csv") == 1 and "line 2: is 'Big Blue" in capsys.readouterr().err


def test_a_damaged_cache_of_embeddings_is_made_again(save, monkeypatch):
    class Lengths:
        name = "lengths"

        def encode(self, texts):
            return np.array([[len(text), 4] for text in texts])

    cache = save("cache/embeddings.sqlite", "not a database" * 99)
    monkeypatch.setenv("KBNLP_CACHE", str(cache.parent))
    assert embed(Lengths(), ["abc"])[0] == pytest.approx([0.6, 0.8]) and cache.read_bytes().startswith(b"SQLite")

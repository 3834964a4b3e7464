import openpyxl
import pandas as pd
import pytest

from kbnlp.cli.main import main
from kbnlp.io import read_table, write_table
from kbnlp.names import EntityGraph
from kbnlp.names.evaluation import answered_curve, b_cubed
from kbnlp.names.matching.siblings import generated_set

FIRM = [
    "Brindle Freight Ltd",
    "Brindle Freight Ltd",
    "BRINDLE FREIGHT",
    "Brindle Freigt Ltd",
    "Brindle Frieght Limited",
]
ABROAD = ["Brindle Freight GmbH", "Brindle Freihgt GmbH"]


def partition(graph):
    table = graph.entities()
    return {frozenset([name, *aliases]) for name, aliases in zip(table["name"], table["aliases"], strict=True)}


def filed(*batches, **options):
    graph = EntityGraph(encoder=None, **options)
    for batch in batches:
        graph.normalize(batch)
    return graph


def answer(graph, verdicts):
    return graph.apply_verdicts(pd.DataFrame({"name": list(verdicts), "verdict": list(verdicts.values())}))


def test_spellings_make_one_entity_named_by_the_commonest():
    for graph in filed(FIRM), filed(FIRM[::-1]), filed(FIRM[:3], FIRM[3:]):
        assert partition(graph) == {frozenset(FIRM)} and list(graph.entities()["name"]) == FIRM[:1]


def test_batches_hardly_matter():
    names = list(generated_set("person", 150).ids())
    whole, parts = (filed(*batches).store.ids_by_name() for batches in ([names], [names[::2], names[1::2]]))
    assert b_cubed([parts.get(name, name) for name in names], [whole.get(name, name) for name in names])["F1"] > 0.9


def test_one_threshold_governs_new_names():
    names = list(generated_set("organization", 100).ids())
    aliases = [
        EntityGraph(encoder=None, threshold=each).normalize(names)["status"].eq("alias").sum() for each in (0.5, 0.95)
    ]
    assert aliases[0] > aliases[1]


def test_a_bare_name_does_not_tie_two_siblings():
    groups = partition(filed(["Mr Ansel Pardew", "Ansel Pardew", "Mrs Ansel Pardew"]))
    assert not any({"Mr Ansel Pardew", "Mrs Ansel Pardew"} <= group for group in groups)


def test_a_cluster_is_one_question_and_one_answer_settles_it():
    graph = filed(FIRM + ABROAD)
    (question,) = graph.review().to_dict("records")
    assert (question["name"], question["entity"], question["spellings"]) == (ABROAD[0], FIRM[0], ABROAD[1])
    assert question["reason"] == "the legal forms differ" and question["occurrences"] == 2
    assert graph.apply_verdicts(graph.review().assign(verdict="Yes")) == 1
    assert partition(graph) == {frozenset(FIRM + ABROAD)} and graph.review().empty


def test_a_refusal_is_not_asked_again():
    graph = filed(FIRM + ABROAD)
    graph.apply_verdicts(graph.review().assign(verdict="no"))
    graph.normalize([*FIRM, *ABROAD, "BRINDLE FREIGHT GMBH"])
    assert len(graph) == 2 and graph.review().empty


def test_no_to_two_spellings_makes_one_entity():
    graph = EntityGraph(encoder=None)
    graph.add(FIRM[:1])
    graph.normalize(ABROAD)
    answer(graph, dict.fromkeys(ABROAD, "no"))
    assert partition(graph) == {frozenset(FIRM[:1]), frozenset(ABROAD)}


def test_renaming_and_splitting_in_the_sheet():
    graph = filed(FIRM)
    answer(graph, {FIRM[0]: "split: Brindle Freigt Ltd"})
    answer(graph, {FIRM[0]: "Rename: Brindle"})
    graph.normalize(FIRM)
    assert sorted(graph.entities()["name"]) == ["Brindle", "Brindle Freigt Ltd"]


def test_every_bad_verdict_is_named_by_its_row(save):
    graph = filed(FIRM + ABROAD)
    before = partition(graph)
    sheet = save("v.csv", f"name,verdict\n{ABROAD[0]},perhaps\n{FIRM[2]},no\n{FIRM[0]},split: Nobody\n")
    with pytest.raises(ValueError, match=r"(?s)Row 4: 'Nobody'.*Row 2: .*'perhaps'"):
        graph.apply_verdicts(sheet)
    assert partition(graph) == before


def test_answers_raise_the_score():
    curve = answered_curve(generated_set("organization", 150).ids(), None, most=40, step=20)
    assert curve["F1"].is_monotonic_increasing and curve["F1"].iloc[-1] > curve["F1"].iloc[0]


def test_evidence_joins_and_parts_rows_in_any_batch():
    names, numbers = ["Brindle Ltd", "BRINDLE", "Zorvath Ltd", "Apex Ltd", "Apex Ltd"], ["0412"] * 3 + ["7730", "9158"]
    graph = EntityGraph(encoder=None)
    ids = list(graph.normalize(names, evidence={"number": numbers})["id"])
    assert ids[0] == ids[1] == ids[2] and len(set(ids)) == 3
    assert list(graph.normalize(["APEX LTD", "Apex Ltd"], evidence={"Number": ["9158", "7730"]})["id"]) == ids[:2:-1]
    with pytest.raises(ValueError, match="2 names"):
        graph.normalize(names[:2], evidence={"number": numbers})


def test_kind_evidence_and_review_on_the_command_line(save, capsys):
    common = ["normalize", "--graph", "graph", "--encoder", "none"]
    table = save("a.csv", "\n".join(["name", *FIRM, *ABROAD, "N/A"]))
    assert main([*common, str(table), "--review", "review.xlsx"]) == 0
    said = capsys.readouterr().out
    assert "Kind of name: organization" in said and "1 empty or a placeholder" in said
    (choices,) = openpyxl.load_workbook("review.xlsx").active.data_validations.dataValidation
    assert choices.formula1 == '"yes,no,?"'
    write_table(read_table("review.xlsx").assign(verdict="yes"), "judged.xlsx")
    assert main([*common, "--verdicts", "judged.xlsx"]) == 0 and len(EntityGraph("graph", None)) == 1
    people = save("b.csv", "name,Post code\nAnsel Pardew,BR1 2AB\nAnsel Pardew,QW9 7ZZ\nAnsel Pardwe,br12ab\n")
    assert main([*common, str(people), "--kind", "person", "--evidence", "post code", "-o", "out.csv"]) == 0
    ids = list(read_table("out.csv")["id"])
    assert ids[0] == ids[2] != ids[1]


def test_trades_after_one_short_name_stay_apart():
    trades = [f"Acme {trade} Ltd" for trade in ("Plumbing", "Catering", "Dental", "Roofing")]
    assert all(len(group & set(trades)) < 2 for group in partition(filed(["Acme Ltd", "Acme Ltd", *trades])))


def test_campuses_stay_apart_and_are_no_people():
    campuses = ["University of California, Berkeley", "University of California, Davis"]
    assert not any(set(campuses) <= group for group in partition(filed(campuses, kind="affiliation")))
    assert EntityGraph(encoder=None).match(["University of Washington", "York University"]).attrs["kind"] != "person"


def test_a_full_name_leads_its_initials():
    assert list(filed(["Smith, J.", "Smith, J.", "Smith, John"], kind="person").entities()["name"]) == ["Smith, John"]


def test_refused_names_with_an_added_word_stay_apart():
    graph = filed(["Acme Ltd", "Acme Ltd", "Acme Ltd.", "Acme Plumbing Ltd"])
    answer(graph, {"Acme Ltd.": "no", "Acme Plumbing Ltd": "no"})
    assert len(graph) == 3


@pytest.mark.parametrize("row", [FIRM[0], FIRM[3]])
def test_a_split_works_from_either_row_and_twice(row):
    graph = filed(FIRM)
    for _ in range(2):
        answer(graph, {row: f"split: {FIRM[3]}"})
        assert partition(graph) == {frozenset(FIRM) - {FIRM[3]}, frozenset(FIRM[3:4])}


def test_twins_and_namesakes_keep_their_own_ids_through_verdicts(save):
    common = ["normalize", "--graph", "graph", "--encoder", "none"]
    rows = "John Smith,LS1 4AB,1970\nJohn Smith,M1 2CD,1985\nPeter Jones,B1 1AA,1990\nPaul Jones,B1 1AA,1990\n"
    table = save("a.csv", f"name,postcode,born\n{rows}")
    assert main([*common, str(table), "--evidence", "postcode", "born", "-o", "a.xlsx"]) == 0
    assert main([*common, "--verdicts", "a.xlsx", "-o", "b.xlsx"]) == 0
    assert read_table("a.xlsx")["id"].nunique() == 4 and read_table("b.xlsx")["id"].equals(read_table("a.xlsx")["id"])

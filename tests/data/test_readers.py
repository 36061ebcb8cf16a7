import gzip
import json
import unicodedata

import openpyxl
import pytest

from kbprompt.data import read_catalogue, read_facts, read_questions
from kbprompt.errors import InputError
from kbprompt.kb.forms.sexpr import parse

from ..conftest import write

FACTS = [("Curaçao", "R", ["Dutch", "Papiamento, Creole"]), ("NA", "R", []), ("007", "R", ["3"]), ("None", "R", ["x"])]
ROWS = [{"subject": subject, "relation": relation, "objects": objects} for subject, relation, objects in FACTS]
LINES = "\n".join(json.dumps(row, ensure_ascii=False) for row in ROWS)
CSV = 'subject,relation,objects\nCuraçao,R,"Dutch; Papiamento, Creole"\nNA,R,\n007,R,3\nNone,R,x\n'
SINGLE = 'subject,relation,object\nCuraçao,R,Dutch\nNA,R,\n007,R,3\nCuraçao,R,"Papiamento, Creole"\nNone,R,x\n'
SAVED = {
    "lines.json": LINES,
    "array.jsonl": json.dumps(ROWS, indent=2),
    "indented.json": "\n".join(json.dumps(row, indent=2) for row in ROWS),
    "windows.jsonl": "\ufeff\r\n" + LINES.replace("\n", "\r\n\r\n"),
    "packed.jsonl.gz": gzip.compress(LINES.encode()),
    "decomposed.jsonl": unicodedata.normalize("NFD", LINES),
    "loose.jsonl": LINES.replace('["3"]', "[3]").replace("[]", 'null, "extra": {}').replace('["x"]', '"x"'),
    "plain.csv": CSV,
    "single.csv": SINGLE,
    "titled.csv": "\ufeffSubject\r\n\r\n"
    + CSV.replace("subject,relation", " Subject , RELATION").replace("\n", "\r\n,,\r\n"),
    "semicolons.csv": SINGLE.replace(",R,", ";R;").replace("subject,relation,", "subject;relation;"),
    "tabs.tsv": CSV.replace(",R,", "\tR\t").replace("subject,relation,", "Subject Entity\trelation\t"),
    "lists.csv": CSV.replace('"Dutch; Papiamento, Creole"', "\"['Dutch', 'Papiamento, Creole']\""),
}


def facts(path, **options):
    return [(row.subject, row.relation, row.objects) for row in read_facts(path, **options)]


@pytest.mark.parametrize("name", SAVED)
def test_files_as_people_save_them(name):
    assert facts(write(name, SAVED[name])) == FACTS


def test_workbook():
    book = openpyxl.Workbook()
    book.active.append(["notes only"])
    sheet = book.create_sheet()
    for row in (["My facts"], [], ["Subject", "Relation", "Objects"], ["Curaçao", "R", "Dutch|Papiamento, Creole"]):
        sheet.append(row)
    for row in (["NA", "R"], ["007", "R", 3], [], ["None", "R", "x"]):
        sheet.append(row)
    book.save("facts.xlsx")
    assert facts("facts.xlsx") == FACTS


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_must_be_named(encoding):
    path = write("old.csv", CSV.encode(encoding))
    with pytest.raises(InputError, match=r"old.csv.*--encoding"):
        read_facts(path)
    assert facts(path, encoding=encoding) == FACTS


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (LINES + '\n{"subject": ', "row 5: not valid JSON"),
        (LINES + '\n{"relation": "R"}', "row 5: no subject"),
        (LINES + '\n{"subject": "\\ud800", "relation": "R"}', "row 5: subject holds half"),
        (CSV + 'Paris,R,"a, b"\n', "row 6: .* one object or several"),
        (CSV + "Paris,R,a,b\n", "row 6: more cells than columns"),
        (CSV + 'Paris,R,"a\nRome,R,b\n', "row 6: a quotation mark"),
        ("subject,relation,answer\nParis,R,a\n", "row 2: no objects"),
        ('{"subject": ' + "[" * 100_000, "row 1: the JSON is nested too deeply"),
        ('{"subject": "' + "x" * 5_000_000, "row 1: longer than the limit"),
        (gzip.compress(LINES.encode())[:-12], "ended before"),
    ],
    ids=range(10),
)
def test_bad_files_name_the_cause(content, message):
    with pytest.raises(InputError, match=f"^bad.*{message}"):
        read_facts(write("bad", content))


FORM = "(JOIN (R people.person.spouse) Ada King)"
PATH = {"g_node_names": {"a": "Ada King", "b": "W"}, "g_adj": {"a": {"b": ["/people/person/spouse"]}}}
TREE = {
    "g_node_names": {"/m/01": "Ada King", "/m/02": "W", "/m/03": "V", "/m/04": "none"},
    "g_adj": {"/m/01": dict.fromkeys(["/m/02", "/m/03"], "/people/person/spouse"), "/m/02": {"/m/04": "/a/b/c"}},
}
WITH_ID = FORM.replace("Ada King", "m.01")
FORMS = {
    "ours": [{"logical_form": WITH_ID, "names": {"m.01": "Ada King"}}],
    "grailqa": json.dumps(
        [{"s_expression": WITH_ID, "graph_query": {"nodes": [{"id": "m.01", "friendly_name": "Ada King"}]}}]
    ),
    "webqsp": json.dumps([{"ID": 1, "sexpr": WITH_ID, "gold_entity_map": {"m.01": "Ada King"}}]),
    "pq": [{"answers": ["W"], "inGraph": PATH}],
    "wq": [{"answer_ids": ["/m/02", "/m/03"], "inGraph": TREE}],
    "paths": "who ?\tW(W/)\tAda_King#__people__person__spouse#W#<end>#W\n",
    "csv": f'Logical Form,Names\n{WITH_ID},"{{""m.01"": ""Ada King""}}"\n',
    "lines": FORM.replace(") ", ")\n    ") + "\n",
}


@pytest.mark.parametrize("kind", FORMS)
def test_forms_are_recognised_from_their_content(kind):
    [row] = read_questions(write("forms", FORMS[kind]))
    assert parse(row.logical_form, row.names).text == FORM


def test_unusable_forms_are_reported_and_malformed_ones_refused():
    rows = [{"sexpr": "null"}, {"sexpr": FORM}, {"sexpr": WITH_ID}]
    read = read_questions(write("forms", rows))
    assert len(read) == 1
    assert read.skipped == ["forms, row 1: there is no logical form", "forms, row 3: the id m.01 has no name"]
    with pytest.raises(InputError, match="forms, row 4: malformed form"):
        read_questions(write("forms", [*rows, {"sexpr": "(JOIN"}]))


@pytest.mark.parametrize(
    ("name", "usable", "skipped"),
    [
        ("grailqa/test.json", 982, 0),
        ("grailqa/native_sample.json", 32, 0),
        ("webqsp/train.json", 3056, 42),
        ("pq/test.json", 1000, 0),
        ("pq/PQL-3H.txt", 1031, 0),
    ],
)
def test_public_question_sets(data, name, usable, skipped):
    rows = read_questions(data / "kbqg" / name)
    assert (len(rows), len(rows.skipped)) == (usable, skipped)


def test_most_webquestions_graphs_become_forms(data):
    rows = read_questions(data / "kbqg/wq/test.json")
    assert len(rows) >= 1839 and len(rows) + len(rows.skipped) == 2000


@pytest.mark.parametrize("edition", ["2022", "2023", "2024", "2025", "2026"])
def test_catalogues_cover_each_edition(data, edition):
    catalogue, rows = read_catalogue(edition), read_facts(data / f"lmkbc/{edition}/train.jsonl")
    assert {row.relation for row in rows} == {relation.name for relation in catalogue}
    assert all(len(relation.paraphrases) >= 10 for relation in catalogue)


def test_relation_names_ignore_case_and_get_suggestions():
    assert read_catalogue()["bandhasmember"].name == "BandHasMember"
    with pytest.raises(InputError, match="did you mean 'BandHasMember'"):
        read_catalogue()["BandMembers"]


@pytest.mark.parametrize(
    ("table", "message"),
    [('question = "Who?"', "lacks {subject}"), ('question = "{subject}?"\ncolour = 1', "colour"), ("=", "line 3")],
)
def test_bad_catalogues(table, message):
    with pytest.raises(InputError, match=f"own.toml.*{message}"):
        read_catalogue(write("own.toml", f'[[relation]]\nname = "R"\n{table}'))


def test_a_cell_merged_down_a_column_holds_for_each_row():
    book = openpyxl.Workbook()
    for row in (
        ["subject", "relation", "object"],
        ["Spain", "R", "euro"],
        ["Italy"],
        ["Japan", "R", "yen"],
        [None, "R", "en"],
    ):
        book.active.append(row)
    for cells in ("B2:B3", "C2:C3", "A4:A5"):
        book.active.merge_cells(cells)
    book.save("merged.xlsx")
    assert facts("merged.xlsx") == [("Spain", "R", ["euro"]), ("Italy", "R", ["euro"]), ("Japan", "R", ["yen", "en"])]

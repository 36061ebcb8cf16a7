import csv
import io
import json
from pathlib import Path

import pytest

from kbprompt.cli.tasks import task_of_file
from kbprompt.data import read_questions
from kbprompt.errors import InputError

from ..conftest import write

QUERY = "SELECT ?x WHERE {\n  ?x wdt:P57 wd:Q8006 .\n}"
NAMES = {"P57": "director", "Q8006": "Akira Kurosawa"}
QUESTION = "What did Akira Kurosawa direct?"
S_EXPRESSION = "(JOIN film.film.directed_by m.0kft)"
RESULTS = [{"head": {"vars": ["x"]}, "results": {"bindings": [{"x": {"type": "uri", "value": "urn:ran"}}]}}]
WORDINGS = [{"language": "de", "string": "Was drehte er?"}, {"language": "en", "string": QUESTION}]
QALD = {
    "dataset": {"id": "mine"},
    "questions": [{"id": "7", "question": WORDINGS, "query": {"sparql": QUERY}, "answers": RESULTS}],
}


def table(*rows):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()


def named(ids):
    return {id: name for id in ids for short, name in NAMES.items() if short in id}


FILES = {
    "lines": [{"id": 7, "sparql": QUERY, "question": QUESTION}],
    "table": table(["ID", "Question", "SPARQL"], [7, QUESTION, QUERY]),
    "qald": json.dumps(QALD, indent=2),
    "qald on one line": json.dumps(QALD),
    "qald with a long first line": json.dumps(QALD).replace('"query"', '\n"query"'),
    "lc-quad 1": json.dumps([{"_id": "7", "corrected_question": QUESTION, "sparql_query": QUERY}]),
    "lc-quad 2": json.dumps([{"uid": 7, "question": QUESTION, "sparql_wikidata": QUERY, "answer": []}]),
}


@pytest.mark.parametrize("kind", FILES)
def test_each_format(kind):
    path = write("forms", FILES[kind])
    [row] = read_questions(path, name_ids=named)
    assert (row.id, row.logical_form, row.question) == ("7", QUERY, QUESTION)
    assert set(row.inputs().keys()) == {"logical_form", "names"}
    assert task_of_file(path, "utf-8").name == "questions"


def test_query_files_and_folders():
    Path("queries/films").mkdir(parents=True)
    write("queries/films/a.rq", f"\ufeff# His films, (all\r\n{QUERY}\r\n")
    write("queries/b.sparql", QUERY)
    write("queries/._b.sparql", b"\0\5")
    write("queries/notes.txt", "Not a query")
    assert [row.id for row in read_questions("queries", name_ids=named)] == ["b", "films/a"]
    [row] = read_questions("queries/films/a.rq", name_ids=named)
    assert row.id == "a" and row.logical_form.endswith(QUERY)
    assert task_of_file(Path("queries"), "utf-8").name == "questions"
    Path("empty").mkdir()
    with pytest.raises(InputError, match=r"without \.rq"):
        read_questions("empty")


def test_a_malformed_query_is_placed():
    broken = "\n# A comment\nSELECT ?x WHERE {\n  ?x wdt:P57 }"
    with pytest.raises(InputError, match=r"^a\.rq: .*line 4"):
        read_questions(write("a.rq", broken))
    rows = read_questions(write("forms", [{"sparql": QUERY, "names": NAMES}, {"sparql": broken}]))
    assert len(rows) == 1 and rows.skipped[0].startswith("forms, row 2: malformed") and "line 4" in rows.skipped[0]


def test_an_unsupported_query_is_skipped():
    rows = read_questions(write("forms", [{"sparql": "DESCRIBE wd:Q8006"}, {"sparql": QUERY, "names": NAMES}]))
    assert len(rows) == 1 and "row 1" in rows.skipped[0] and "DESCRIBE" in rows.skipped[0]


def test_the_s_expression_goes_first():
    names = NAMES | {"m.0kft": "Akira Kurosawa"}
    given = [
        {"logical_form": S_EXPRESSION, "sparql": QUERY},
        {"sexpr": "null", "sparql": QUERY},
        {"s_expression": None, "sparql_query": QUERY},
        {"sexpr": "null", "sparql": "SELECT ?x WHERE { FILTER (?x OR"},
    ]
    rows = read_questions(write("forms", [row | {"names": names} for row in given]))
    assert [row.logical_form for row in rows] == [S_EXPRESSION, QUERY, QUERY]
    assert "row 4: there is no logical form" in rows.skipped[0]


def test_only_missing_names_are_looked_up():
    asked = []

    def name_ids(ids):
        asked.extend(ids)
        return {"m.0kft": "Akira Kurosawa", "m.0other": "Not asked for"}

    given = [
        {"logical_form": S_EXPRESSION, "names": {"film.film.directed_by": "director"}},
        {"logical_form": "(AND film.film (JOIN film.film.country Japan))"},
        {"logical_form": "(JOIN film.film.country m.03_3d)", "names": {"film.film.country": "country"}},
    ]
    rows = read_questions(write("forms", given), name_ids=name_ids)
    assert asked == ["m.0kft", "film.film", "film.film.country", "m.03_3d"]
    assert rows[0].names == {"film.film.directed_by": "director", "m.0kft": "Akira Kurosawa"}
    assert rows.skipped == ["forms, row 3: the id m.03_3d has no name"]


def test_other_fields_are_carried():
    other = {"sparql": QUERY, "Split Name": "dev", "answers": [], "score": 0, "note": None, "question": QUESTION}
    [row] = read_questions(write("forms", [{"id": 1, "names": NAMES} | other]))
    assert row.carried == other
    [row] = read_questions(write("forms", table(["qid", "Logical Form", "Status"], [1, "(JOIN a.b.c Ran)", "007"])))
    assert row.carried == {"Status": "007"} and "status" not in row
    [row] = read_questions(write("forms", FILES["qald"]), name_ids=named)
    assert row.carried["answers"] == RESULTS


def test_lc_quad_in_its_own_format(data):
    sample = json.loads((data / "sparql/lcquad1.json").read_bytes())[:20]
    rows = read_questions(write("sample.json", json.dumps(sample)))
    assert len(rows) >= 19 and rows[0].id == sample[0]["_id"] and rows[0].question == sample[0]["corrected_question"]

import datetime
import re

import dspy
import openpyxl
import pytest

from kbprompt.data import read_facts
from kbprompt.data.facts.exports import export_facts
from kbprompt.data.facts.relations import Catalogue, Relation, read_catalogue
from kbprompt.errors import InputError
from kbprompt.kb.linking import Entity
from kbprompt.metrics.facts import fact_f1, right_objects, score_facts
from kbprompt.optimizers.facts.known import known_rows
from kbprompt.optimizers.facts.splits import by_relation

from ..conftest import write

CATALOGUE = Catalogue(
    [
        Relation(name="born", question="When was {subject} born?", answer="date"),
        Relation(name="height", question="How high is {subject}?", answer="number", unit="metres"),
        Relation(name="motto", question="What is the motto of {subject}?", answer="text", language="fr"),
    ]
)
pytestmark = pytest.mark.usefixtures("isolated")


def objects(text, name="known.csv"):
    return [row.objects for row in read_facts(write(name, text), catalogue=CATALOGUE)]


def example(relation, *labels, **fields):
    return dspy.Example(subject="S", relation=relation, objects=list(labels), **fields)


@pytest.mark.parametrize("column", ["object", "objects"])
@pytest.mark.parametrize(
    ("relation", "cell", "label"),
    [
        *(("born", "March 14, 1879", "1879-03-14"), ("born", "14/03/1879", "1879-03-14"), ("born", "618", "0618")),
        *(("height", "29,032 ft", "8849"), ("height", "6 ft 2 in", "1.88"), ("height", "1.2E+03", "1200")),
        ("motto", "Liberté, égalité", "Liberté, égalité"),
    ],
)
def test_cells(column, relation, cell, label):
    assert objects(f'subject,relation,{column}\nS,{relation},"{cell}"\n') == [[label]]


def test_a_workbooks_date_cell():
    book = openpyxl.Workbook()
    for cells in (["subject", "born"], ["S", datetime.date(1979, 3, 4)], ["T", datetime.datetime(1979, 3, 4, 10, 30)]):
        book.active.append(cells)
    book.save("known.xlsx")
    assert [row.objects for row in read_facts("known.xlsx", catalogue=CATALOGUE)] == [["1979-03-04"]] * 2


@pytest.mark.parametrize(
    ("relation", "cell", "message"),
    [
        *(("born", "03/04/1879", "may be several dates"), ("born", "spring", "is not a date")),
        *(("height", "5 kg", "cannot be converted to metres"), ("height", "1.234 km", "two different numbers")),
    ],
)
def test_doubtful_cells(relation, cell, message):
    with pytest.raises(InputError, match=f"row 2: .*{re.escape(message)}"):
        objects(f"subject;relation;object\nS;{relation};{cell}\n")


def test_our_csv_after_a_spreadsheet():
    rows = read_facts(write("p.csv", "subject,born\nS,1979-03-14\n"), catalogue=CATALOGUE)
    text = export_facts(rows, "csv", CATALOGUE).text
    assert objects(text.replace("1979-03-14", "3/14/1979")) == [["1979-03-14"]]
    with pytest.raises(InputError, match=r"row 2: .*several dates"):
        objects(text.replace("1979-03-14", "3/4/1979"))


def test_known_facts_are_canonical_or_plain_text():
    rows = [example("born", "March 14, 1879"), example("born", "c.1680"), example("height", "29,032 ft")]
    grouped = by_relation(rows, CATALOGUE, skip_unknown=False)
    known = known_rows(grouped["born"] + grouped["height"], ["born", "height"])
    assert [row.objects for row in known] == [[Entity(label, label)] for label in ("1879-03-14", "c.1680", "8849")]
    with pytest.raises(InputError, match="example 2: '03/04/1879' may be several dates"):
        by_relation([rows[0], example("born", "03/04/1879")], CATALOGUE, skip_unknown=False)


@pytest.mark.parametrize("catalogue", [CATALOGUE, None])
@pytest.mark.parametrize(
    ("label", "aliases", "f1"),
    [
        *(("1879-03-14", ["14 March 1879"], 1), ("1879-03", ["that spring", "March 1879"], 1), ("1879", ["1879"], 1)),
        *(("1879", ["14 March 1879"], 0), ("1879-03-14", ["1879"], 0), ("1680", ["c.1680"], 0)),
        *(("the 1980s", ["the 1980s"], 1), ("1893-10-15", ["15 October 18934 April 1953"], 0)),
    ],
)
def test_dates_are_scored_by_value_and_precision(catalogue, label, aliases, f1):
    write("gold.jsonl", [{"subject": "S", "relation": "born", "objects": [aliases]}])
    [gold] = read_facts("gold.jsonl", catalogue=catalogue)
    assert score_facts([example("born", label)], [gold], catalogue=catalogue).f1 == f1
    assert fact_f1(gold, dspy.Prediction(objects=[label]), catalogue=catalogue) == f1
    assert right_objects([Entity(label, label)], gold, CATALOGUE["born"], by_id=True) == [f1]


def test_only_dates_are_scored_as_dates():
    names = [example("BandHasMember", "1879-03-14")], [example("BandHasMember", "14 March 1879")]
    assert score_facts(*names).f1 == 0
    assert score_facts([example("code", "0618")], [example("code", "618")]).f1 == 0
    assert score_facts([example("born", "0618")], [example("born", "618")], catalogue=CATALOGUE).f1 == 1
    assert score_facts([example("height", "8849")], [example("height", "29,032 ft")], catalogue=CATALOGUE).f1 == 1


def test_units_leave_the_built_in_prompts_as_they_are():
    assert all(relation.guidance == relation.context for relation in read_catalogue())

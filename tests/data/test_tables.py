"""Tables as people make them."""

import re
import zipfile

import openpyxl
import pytest

from kbprompt.data import as_gold, read_catalogue, read_facts
from kbprompt.data.facts.links import read_links
from kbprompt.data.facts.readers import require_numbers, stream_subjects
from kbprompt.errors import InputError

from ..conftest import write


def objects(content, **options):
    return [row.objects for row in read_facts(write("t.csv", content), **options)]


@pytest.mark.parametrize("column", ["object", "objects"])
def test_a_subjects_rows_are_merged(column):
    path = write(
        "t.csv",
        f"subject,subject_id,relation,{column},object_id\n"
        "Malta,,R,Maltese,\nChad,Q657,R,Arabic,\nMalta,Q233,R,English,Q1860\nMalta,,R,English,Q1860\nChad,,R,French,\n",
    )
    rows = read_facts(path)
    assert [(row.subject_id, row.objects) for row in rows] == [
        ("Q233", ["Maltese", "English"]),
        ("Q657", ["Arabic", "French"]),
    ]
    assert [fact["id"] for fact in rows[0].facts] == rows[0].object_ids == ["", "Q1860"]
    assert [row.subject_id for row in stream_subjects(path)] == ["Q233", "Q657"]


def test_namesakes_stay_apart():
    table = "subject,subject_id,relation,object\nGeorgia,Q230,R,a\nGeorgia,Q1428,R,b\n"
    assert objects(table) == [["a"], ["b"]]
    with pytest.raises(InputError, match="row 4: 'Georgia' may be Q1428 or Q230"):
        objects(table + "Georgia,,R,c\n")


@pytest.mark.parametrize(
    ("column", "cell", "expected"),
    [
        ("objects", "a; b\nc|d", ["a", "b", "c", "d"]),
        ("objects", "a;", ["a"]),
        ("objects", "[]", []),
        ("object", "Washington, D.C.", ["Washington, D.C."]),
        ("object", "N,N-dimethylglycine", ["N,N-dimethylglycine"]),
        ("object", "['Steins;Gate']", ["Steins;Gate"]),
        ("object", "['Unknown']", ["Unknown"]),
        ("object", "NA", ["NA"]),
        ("object", "\x1b[1;32mThai\x1b[0m\0\0", ["Thai"]),
        ("object", "1.2E+09", ["1200000000"]),
    ],
)
def test_cells(column, cell, expected):
    assert objects(f'subject,relation,{column}\nS,R,"{cell}"\n') == [expected]


@pytest.mark.parametrize(
    ("column", "cell"),
    [("object", "Thai; Lao"), ("object", "Thai|Lao"), ("object", "Thai\nLao"), ("object", "Thai,Lao")]
    + [("objects", cell) for cell in ("Thai,Lao", "a,b", "Thai,Lao; Khmer", "1990,1994")],
)
def test_a_cell_that_may_be_several_objects_is_refused(column, cell):
    with pytest.raises(InputError, match=r"t.csv, row 2: .* one object or several"):
        objects(f'subject,relation,{column}\nS,R,"{cell}"\n')


@pytest.mark.parametrize("column", ["object", "objects"])
@pytest.mark.parametrize("cell", ["N/A", "n.a.", "-", "—", "??", "none", "NULL", "(unknown)", "#N/A", "#REF!", "=B3"])
def test_placeholders_are_refused(column, cell):
    with pytest.raises(InputError, match=f"t.csv, row 2: {re.escape(repr(cell))}"):
        objects(f"subject,relation,{column}\nS,R,{cell}\n")


def test_an_id_shows_that_a_name_is_meant_but_is_no_placeholder_itself():
    assert objects("subject,relation,object,object_id\nS,R,Unknown,Q1\nT,R,Steins;Gate,Q2") == [
        ["Unknown"],
        ["Steins;Gate"],
    ]
    with pytest.raises(InputError, match="'n/a' is no id"):
        objects("subject,relation,object,object_id\nS,R,x,n/a")


@pytest.mark.parametrize("delimiter", [",", "\t"])
def test_quotes_inside_a_name(delimiter):
    table = 'subject,relation,object\n"Big Joe" Turner,R,"a ""b"""\nNext,R,c\n'.replace(",", delimiter)
    assert [(row.subject, row.objects) for row in read_facts(write("t", table))] == [
        ('"Big Joe" Turner', ['a "b"']),
        ("Next", ["c"]),
    ]


def test_a_column_for_each_relation():
    path = write("t.csv", 'subject,Capital,capital_id,has area\nChad,Fort-Lamy,Q3659,"1,284,000"\nNauru,[],,\n')
    rows = read_facts(path)
    assert [(row.subject, row.relation, row.objects, row.object_ids) for row in as_gold(rows)] == [
        ("Chad", "Capital", ["Fort-Lamy"], ["Q3659"]),
        ("Chad", "hasArea", ["1284000"], []),
        ("Nauru", "Capital", [], []),
    ]
    assert rows[-1].status == "unknown"
    assert [row.relation for row in stream_subjects(path)] == ["hasArea", "hasArea"]
    with pytest.raises(InputError, match="no objects"):
        objects("subject,answer\nChad,x", relation="hasArea")


@pytest.mark.parametrize("column", ["object", "objects"])
@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        *(("3.4E+09", "3400000000"), ("5e-7", "0.0000005"), ("12,500", "12500"), ("1 250 000.50", "1250000.5")),
        *(("−7", "-7"), ("2.5 million", "2500000"), ("38.636", "38.636"), ("100", "100"), (".5", "0.5")),
    ],
)
def test_numbers_become_plain_decimals(column, cell, expected):
    assert objects(f'subject,relation,{column}\nS,hasArea,"{cell}"\n') == [[expected]]


@pytest.mark.parametrize("cell", ["316,5", "1.234", "1,234", "1.234,5", "10-20", "5 km", "about 3", "3 or 4", "5%"])
def test_doubtful_numbers_are_refused(cell):
    with pytest.raises(InputError, match=f"row 2: {re.escape(repr(cell))}"):
        objects(f"subject;relation;object\nS;hasArea;{cell}\n")


def test_a_doubtful_number_in_json_is_refused_only_as_gold():
    [row] = read_facts(write("p.jsonl", [{"subject": "S", "relation": "hasArea", "objects": ["10 to 20"]}]))
    with pytest.raises(InputError, match="row 1: '10 to 20' is not a number"):
        require_numbers(row)


@pytest.mark.parametrize(
    "id",
    [
        "http://www.wikidata.org/entity/Q42",
        "<http://www.wikidata.org/entity/Q42>",
        "https://www.wikidata.org/wiki/Q42#P31",
        "https://m.wikidata.org/wiki/Special:EntityData/Q42.json",
        "wd:Q42",
        "<wd:Q42>",
    ],
)
def test_ids_as_uris(id):
    table = write("t.csv", f"subject,subject_id,relation,object,object_id\nS,{id},R,O,{id}\n")
    fields = {"SubjectEntity": "S", "SubjectEntityID": id, "Relation": "R", "ObjectEntities": ["O"]}
    recorded = write("p.jsonl", [fields | {"ObjectEntitiesID": [id], "Facts": [{"label": "O", "id": id}]}])
    for path in (table, recorded):
        [row] = read_facts(path)
        assert [row.subject_id, *row.object_ids, row.facts[0]["id"]] == ["Q42"] * 3
        assert next(stream_subjects(path)).subject_id == "Q42"
    assert read_links(write("links.csv", f"label,id\nO,{id}")) == {"O": "Q42"}
    own = write("own.toml", f'[[relation]]\nname = "R"\nquestion = "{{subject}}?"\nwikidata_unit = "{id}"')
    assert read_catalogue(own)["R"].wikidata_unit == "Q42"


def test_another_sites_uri_is_not_wikidatas():
    links = read_links(write("links.csv", "label,id\nO,<https://example.org/entity/Q42>"))
    assert links == {"O": "https://example.org/entity/Q42"}


def workbook(rows, old=b"", new=b""):
    book = openpyxl.Workbook()
    for row in [["subject", "relation", "object", "notes"], *rows]:
        book.active.append(row)
    book.save("made.xlsx")
    with zipfile.ZipFile("made.xlsx") as made, zipfile.ZipFile("t.xlsx", "w") as edited:
        assert old in made.read("xl/worksheets/sheet1.xml")
        for name in made.namelist():
            edited.writestr(name, made.read(name).replace(old, new))
    return [row.objects for row in read_facts("t.xlsx")]


def test_a_sheet_is_read_past_the_size_that_it_states():
    assert len(workbook([[f"s{at}", "R", "x"] for at in range(30)], b"A1:D31", b"A1:B3")) == 30


@pytest.mark.parametrize(("cell", "cause"), [("=A1", "never calculated"), ("#DIV/0!", "the error #DIV/0!")])
def test_a_cell_without_a_value_is_refused_where_it_is_read(cell, cause):
    assert workbook([["S", "R", "x", cell]]) == [["x"]]
    with pytest.raises(InputError, match=f"t.xlsx, row 2: the column 'object' .*{cause}"):
        workbook([["S", "R", cell]])


@pytest.mark.parametrize(("value", "expected"), [("Thai", ["Thai"]), ("", [])])
def test_a_calculated_formula_gives_its_value(value, expected):
    calculated = f'<c r="C2" t="str"><f>A1</f><v>{value}</v></c>'.encode()
    assert workbook([["S", "R", "=A1"]], b'<c r="C2"><f>A1</f><v /></c>', calculated) == [expected]

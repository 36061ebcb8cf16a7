import csv
import hashlib
import io
import zipfile
from pathlib import Path

import pytest
from rdflib import Graph, Literal, URIRef

from kbprompt.data import downloads, read_facts

from ..conftest import read, write
from ..fakes import serving

AWKWARD = '=HYPERLINK("x")\t<b>|| "q" \\ \nnext'
PREFIXES = {
    "wd": "http://www.wikidata.org/entity/",
    "wdt": "http://www.wikidata.org/prop/direct/",
    "p": "http://www.wikidata.org/prop/",
    "psv": "http://www.wikidata.org/prop/statement/value/",
    "wikibase": "http://wikiba.se/ontology#",
}


def row(subject, id, relation, *facts):
    facts = [
        {"label": label, "id": id, "confidence": 0.9, "sources": [], "prior_only": prior} for label, id, prior in facts
    ]
    labels, ids = [fact["label"] for fact in facts], [fact["id"] for fact in facts if fact["id"]]
    return {
        "SubjectEntity": subject,
        "SubjectEntityID": id,
        "Relation": relation,
        "ObjectEntities": labels,
        "ObjectEntitiesID": ids,
        "Facts": facts,
    }


@pytest.fixture(autouse=True)
def predictions(isolated):
    band = row(
        "Queen", "Q15862", "BandHasMember", (AWKWARD, "Q15869", False), ("Nobody", None, False), ("Guess", "Q5", True)
    )
    write(
        "p.jsonl",
        [band, row("Estonia", "Q191", "hasArea", ("45335", "45335", False)), row("Ann", "Q9", "PersonCauseOfDeath")],
    )


def test_quickstatements(cli):
    err = cli("export p.jsonl --out facts.qs").err
    assert Path("facts.qs").read_text() == "Q15869\tP463\tQ15862\nQ191\tP2046\t45335U712226\n"
    assert "1 facts: their object is unlinked" in err and "1 facts: they rest on the prior" in err


@pytest.mark.parametrize("name", ["facts.ttl", "facts.nt"])
def test_rdf(cli, name):
    cli(f"export p.jsonl --out {name}")
    graph, member = Graph().parse(name), URIRef("http://www.wikidata.org/entity/Q15869")
    assert set(graph.objects(member)) == {Literal(AWKWARD), URIRef("http://www.wikidata.org/entity/Q15862")}
    query = "SELECT ?amount ?unit { wd:Q191 wdt:P2046 ?amount; p:P2046/psv:P2046 [ wikibase:quantityAmount ?amount; "
    [(amount, unit)] = graph.query(query + "wikibase:quantityUnit ?unit ] }", initNs=PREFIXES)
    assert (amount.value, unit) == (45335, URIRef("http://www.wikidata.org/entity/Q712226"))
    assert len(graph) == 10


def test_csv_holds_no_formula_and_loses_no_row(cli):
    cli("export p.jsonl --out facts.csv")
    with Path("facts.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [line["object"] for line in csv.DictReader(file)] == [f"'{AWKWARD}", "Nobody", "Guess", "45335", ""]
    assert [len(each.objects) for each in read_facts("facts.csv")] == [3, 1, 0]


def test_the_challenges_format(cli):
    cli("export p.jsonl --out submit.jsonl")
    assert read("submit.jsonl") == [
        {key: value for key, value in each.items() if key != "Facts"} for each in read("p.jsonl")
    ]
    assert "--format must be" in cli("export p.jsonl --out x --format grailqa", 2).err


def test_fetch(cli, monkeypatch):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("../../v1/dev.json", "[]")
    content, asked = {"/set/a.txt": b"right", "/set/b.zip": packed.getvalue()}, []
    files = {"a.txt": {"url": "", "sha256": hashlib.sha256(b"right").hexdigest()}, "b.zip": {"url": ""}}
    assert "CC BY 4.0" in cli("fetch").out and "did you mean 'lmkbc202" in cli("fetch lmkbc23", 2).err
    monkeypatch.setattr(
        downloads, "sources", lambda: {"set": downloads.Source(credit="Someone", licence="CC0", files=files)}
    )
    with serving(lambda handler, _: asked.append(handler.path) or (200, content[handler.path], {})) as url:
        for _ in range(2):
            out = cli(f"fetch set --mirror {url}").out
        assert "CC0" in out and "checksum verified" in out and len(asked) == 2
        assert Path("cache/data/set/dev.json").read_text() == "[]"
        content["/set/a.txt"] = b"wrong"
        assert "checksum" in cli(f"fetch set --mirror {url} --cache-dir other", 1).err
    assert not list(Path("other/data/set").iterdir())

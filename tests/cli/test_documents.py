import csv
import json
import re
from pathlib import Path

import pytest
import rdflib

from kbprompt.data import STARTER, read_documents

from ..conftest import read, write
from ..fakes import FakeModel
from ..programs.facts.test_documents import FIRMS, SUBJECTS, TEXTS, reads

OPTIMIZE = "optimize lmkbc --catalogue own.toml --documents docs --reader none"
PREDICT = "predict compiled/lmkbc.json new.csv --documents docs --out p.jsonl"
EXPORT = "export --catalogue own.toml --overwrite"


@pytest.fixture
def options(serve):
    Path("docs").mkdir()
    for subject, text in TEXTS.items():
        write(f"docs/{subject}.txt", text.replace("in secret", "<b>in secret</b>"))
    write("own.toml", '[[relation]]\nname = "Maker"\nquestion = "Which firm made {subject}?"')
    write("known.csv", "subject,object\n" + "".join(f"{s},{f}\n" for s, f in zip(SUBJECTS[:10], FIRMS, strict=False)))
    write("new.csv", "subject\n" + "\n".join(SUBJECTS[10:]))
    return serve(FakeModel(reads)).options


def judge(verdict):
    with Path("review.csv").open(encoding="utf-8-sig", newline="") as file:
        lines = list(csv.DictReader(file))
    with Path("judged.csv").open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.DictWriter(file, lines[0])
        writer.writeheader()
        writer.writerows(line | {"verdict": verdict(line["subject"])} for line in lines)


def stated(name):
    graph = rdflib.Graph().parse(name)
    return {str(graph.value(s, rdflib.RDFS.label)) for s in graph.subjects(rdflib.URIRef("urn:kbprompt:Maker"))}


@pytest.mark.parametrize("handed_back", ["--train known.csv --review judged.csv", "--train judged.csv"])
def test_a_review_earns_the_floor(cli, options, handed_back):
    cli(f"{OPTIMIZE} --train known.csv {options}")
    cli(f"{PREDICT} {options}")
    cli(f"{EXPORT} p.jsonl --out before.ttl")
    cli(f"{EXPORT} p.jsonl --out review.csv")
    rejected, accepted = SUBJECTS[10], SUBJECTS[11:75]
    judge(lambda subject: "no" if subject == rejected else "yes" * (subject in accepted))
    cli(f"{EXPORT} judged.csv --out judged.ttl")
    cli(f"{EXPORT} p.jsonl --review judged.csv --min-precision 0 --out applied.ttl")
    assert (stated("before.ttl"), stated("judged.ttl")) == (set(), set(accepted))
    assert stated("applied.ttl") == set(SUBJECTS[11:])

    cli(f"{OPTIMIZE} {handed_back} {options}")
    cli(f"{PREDICT} {options} --overwrite")
    cli(f"{EXPORT} p.jsonl --out after.ttl")
    first, second, *_, last = read("p.jsonl")
    assert (first["Status"], first["Rejected"][0]["label"]) == ("unknown", FIRMS[10])
    assert second["Facts"][0]["verdict"] == "accepted" and "verdict" not in last["Facts"][0]
    assert stated("after.ttl") == set(SUBJECTS[11:])


def test_the_report_marks_the_object_and_shows_markup_as_text(cli, options):
    cli(f"{OPTIMIZE} --train known.csv {options}")
    cli(f"{PREDICT} {options} --limit 1")
    cli("report compiled/lmkbc.json p.jsonl")
    assert f"made by <mark>{FIRMS[10]}</mark>, &lt;b&gt;in secret" in Path("report.html").read_text()


def test_changed_or_missing_documents_are_noticed(cli, options):
    write("docs/scan.pdf", b"%PDF-1.4 broken")
    assert "scan.pdf" in cli(f"{OPTIMIZE} --train known.csv {options}").err
    assert "pass --documents" in cli(f"predict compiled/lmkbc.json new.csv --out q.jsonl {options}", 2).err
    assert "0 were new" in cli(f"{PREDICT} {options} --limit 1").err
    write(f"docs/{SUBJECTS[10]}.txt", f"{SUBJECTS[10]} was made by Other.")
    assert "--overwrite" in cli(f"{PREDICT} {options}", 2).err
    write("known.csv", "subject,object\n" + "".join(f"Nobody{at},Bo\n" for at in range(10)))
    assert "no document mentions" in cli(f"{OPTIMIZE} --train known.csv {options}", 2).err


def test_the_starter_documents_with_the_real_readers(cli, serve):
    options = f"--documents {STARTER}/ferries {serve(FakeModel(lambda prompt: '[]')).options}"
    cli(f"optimize lmkbc --catalogue {STARTER}/ferries.toml --train {STARTER}/ferries_known.csv {options}")
    cli(f"predict compiled/lmkbc.json {STARTER}/ferries_new.csv --out p.jsonl {options}")
    texts = {document.name: document.text for document in read_documents([STARTER / "ferries"])}
    rows = read("p.jsonl")
    quotes = [quote for each in rows for fact in each["Facts"] for quote in fact["evidence"]]
    assert len(quotes) > 0.7 * len(rows)
    assert all(texts[each["document"]][each["start"] : each["end"]] == each["quote"] for each in quotes)
    assert {each["Status"] for each in rows if each["SubjectEntity"] == "Foxglove Wake"} == {"unknown"}
    dates = [label for each in rows if each["Relation"] == "LaunchDate" for label in each["ObjectEntities"]]
    assert dates and all(re.fullmatch(r"\d{4}(-\d\d){0,2}", label) for label in dates), json.dumps(dates)

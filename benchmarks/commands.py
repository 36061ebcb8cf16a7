"""Each command and Python entry point at a usual size and at ten times that, with no model or an instant one."""

import itertools
import json
import os
import sys
import tempfile
from pathlib import Path

import dspy

from kbprompt.cli.console import table
from kbprompt.data import DocumentIndex, read_facts, read_questions
from kbprompt.lm import connect
from kbprompt.lm.jobs import Completion
from kbprompt.metrics import score_facts, score_questions
from kbprompt.optimizers import EnsembleSearch, StructureClusteredFewShot
from kbprompt.programs import KQGCoT, PromptEnsemble, load
from tests.fakes import FakeModel, sensible, serving

from .common import command, data, python, timed

FORMS = read_questions(data("kbqg/webqsp/train.json"))
FACTS = read_facts(data("lmkbc/2022/train.jsonl"))
QUERIES = data("sparql/lcquad2/test.jsonl").read_text().splitlines(keepends=True)
FILLER = "The rest of this paragraph is about other things, as most of any document is. " * 6
BEFORE_ANY_CALL = """
from kbprompt.data import read_questions
from kbprompt.optimizers import StructureClusteredFewShot
from kbprompt.programs import KQGCoT
StructureClusteredFewShot().compile(KQGCoT(), trainset=read_questions("forms.jsonl"))
"""
FIRST_ANSWER = """
import dspy
from kbprompt.lm import connect
from kbprompt.programs import load
dspy.configure(lm=connect("hosted_vllm/x", api_base="{url}"))
load("asker.json")(logical_form="(JOIN (R geo.country.capital) Peru)")
"""


def write_inputs(size, kinds=("forms", "facts", "subjects")):
    """Public rows, repeated under new names. No name in `subjects` is in `facts`, so none is answered as known."""

    def form(at, row):
        names = {id: f"{name} {at}x" for id, name in row.names.items()}
        return {"logical_form": row.logical_form, "names": names, "question": row.question}

    def fact(at, row):
        return {"subject": f"{row.subject} {at}", "relation": row.relation, "objects": row.objects}

    def subject(at, row):
        return fact(size + at, row)

    for kind in kinds:
        renamed, rows = {"forms": (form, FORMS), "facts": (fact, FACTS), "subjects": (subject, FACTS)}[kind]
        with Path(f"{kind}.jsonl").open("w") as file:
            file.writelines(json.dumps(row) + "\n" for row in map(renamed, range(size), itertools.cycle(rows)))


def write_documents():
    """A document for each known and each new subject, which states its objects."""
    with Path("documents.jsonl").open("w") as file:
        for row in (*read_facts("facts.jsonl"), *read_facts("subjects.jsonl")):
            text = f"{row.subject} is known for {' and '.join(row.objects) or 'little'}. {FILLER}"
            file.write(json.dumps({"title": row.subject, "text": text}) + "\n")


def commands(model, size):
    yield "compile", f"compile kqg_cot --pool forms.jsonl {model}"
    yield "optimize, 4 prompts", f"optimize lmkbc --train facts.jsonl --prompts 4 --tune-rows 30 {model}"
    for kind, program, rows in (("questions", "kqg_cot", "forms"), ("facts", "lmkbc", "subjects")):
        yield f"predict {kind}", f"predict compiled/{program}.json {rows}.jsonl --out p.jsonl --overwrite {model}"
        yield f"evaluate {kind}", f"evaluate p.jsonl {rows}.jsonl --no-meteor"
        yield f"export {kind}", f"export p.jsonl --out exported.{'csv' if kind == 'facts' else 'json'} --overwrite"
        yield f"report {kind}", f"report compiled/{program}.json p.jsonl {rows}.jsonl"
    yield "export facts as Turtle", "export p.jsonl --out exported.ttl --min-precision 0 --overwrite"
    reading = f"--documents documents.jsonl {model}"
    yield (
        "optimize, documents",
        f"optimize lmkbc --train facts.jsonl --tune-rows 30 --reader none --out d.json {reading}",
    )
    yield "predict, documents", f"predict d.json subjects.jsonl --out p.jsonl --overwrite {reading}"
    yield "predict, SPARQL", f"predict compiled/kqg_cot.json queries.jsonl --out p.jsonl --overwrite {model}"
    yield "generate", f"generate {data('rdf/wiki27k.ttl')} --count {size} --out qa.jsonl --overwrite {model}"
    yield "compare kqg_cot", f"compare kqg_cot --pool forms.jsonl --no-meteor {model}"
    yield "compare lmkbc", f"compare lmkbc --train facts.jsonl --prompts 4 --tune-rows 30 --shots 10 {model}"


def entry_points():
    forms = read_questions("forms.jsonl")
    facts = read_facts("facts.jsonl")
    subjects = read_facts("subjects.jsonl")
    return {
        "read_questions": lambda: read_questions("forms.jsonl"),
        "read_facts": lambda: read_facts("facts.jsonl"),
        "DocumentIndex": lambda: DocumentIndex(["documents.jsonl"], cache=False),
        "StructureClusteredFewShot": lambda: StructureClusteredFewShot().compile(KQGCoT(), trainset=forms),
        "EnsembleSearch": lambda: EnsembleSearch(prompts=4, tune_rows=30).compile(PromptEnsemble(), trainset=facts),
        "load, facts": lambda: load("compiled/lmkbc.json"),
        "stream, questions": lambda: list(load("compiled/kqg_cot.json").stream(forms)),
        "stream, facts": lambda: list(load("compiled/lmkbc.json").stream(subjects)),
        "score_questions": lambda: score_questions([row.question for row in forms], forms, with_meteor=False),
        "score_facts": lambda: score_facts(facts, facts),
    }


class InstantBackend:
    """The fake model, without a server."""

    def run(self, jobs, deliver):
        for position, job in enumerate(jobs):
            deliver(position, Completion(sensible(job.text)))


def usual_sizes(model):
    columns = []
    instant = connect("hosted_vllm/x", api_base="http://127.0.0.1", cache=False)
    instant.engine.backend = InstantBackend()
    StructureClusteredFewShot(k=2).compile(KQGCoT(), trainset=FORMS[:9])
    for size in (1000, 10_000):
        write_inputs(size)
        write_documents()
        Path("queries.jsonl").write_text("".join(itertools.islice(itertools.cycle(QUERIES), size)))
        column = {name: command(text) for name, text in commands(model, size)}
        with dspy.context(lm=instant):
            columns.append(column | {name: f"{timed(work)[0]:.2f} s" for name, work in entry_points().items()})
    table(["", "1,000 rows", "10,000 rows"], [[name, *(column[name] for column in columns)] for name in columns[0]])


def starting(url, model):
    command(f"compile kqg_cot --out asker.json {model}")
    python("-c", FIRST_ANSWER.format(url=url))
    write_inputs(50_000)
    lines = [
        ("--help", command("--help")),
        ("importing dspy alone", python("-c", "import dspy; dspy.Predict; dspy.LM")),
        ("load() and a first cached answer", python("-c", FIRST_ANSWER.format(url=url))),
        ("compile from 50,000 forms, before any call", python("-c", BEFORE_ANY_CALL)),
    ]
    table(["", "whole process"], lines)


def scale(kind, make):
    command(f"{make} --out program.json")
    for size in (100_000, 1_000_000):
        write_inputs(size, [kind])
        print(kind, f"{size:,}:", command(f"predict program.json {kind}.jsonl --out p.jsonl --overwrite"), flush=True)


with tempfile.TemporaryDirectory() as folder, serving(FakeModel()) as address:
    os.environ["KBPROMPT_DATA"] = str(data(""))
    os.chdir(folder)
    os.environ["KBPROMPT_CACHE"] = folder
    options = f"--lm hosted_vllm/x --api-base {address}/v1 --no-cache"
    prior = f"optimize lmkbc --method prior --train {data('lmkbc/2022/train.jsonl')}"
    parts = {
        "sizes": lambda: usual_sizes(options),
        "starting": lambda: starting(f"{address}/v1", options),
        "prior": lambda: scale("facts", prior),
        "template": lambda: scale("forms", "compile kqg_cot --method template"),
    }
    for part in sys.argv[1:] or parts:
        parts[part]()

"""Each command and Python entry point at a usual size and at ten times that, with no model or an instant one."""

import itertools
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from kbprompt.cli.console import table
from kbprompt.data import read_facts, read_questions
from kbprompt.metrics import score_facts, score_questions
from kbprompt.optimizers import EnsembleSearch, StructureClusteredFewShot
from kbprompt.programs import KQGCoT, PromptEnsemble, load
from tests.fakes import FakeModel, serving

from .common import data

FORMS = read_questions(data("kbqg/webqsp/train.json"))
FACTS = read_facts(data("lmkbc/2022/train.jsonl"))
LAUNCHER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, capture_output=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss)
"""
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


def run(*arguments):
    """Processor seconds and peak megabytes of a process. A fresh interpreter starts it, so ours does not count."""
    seconds, kilobytes = subprocess.run(
        [sys.executable, "-c", LAUNCHER, *arguments], check=True, capture_output=True
    ).stdout.split()
    return f"{float(seconds):.2f} s, {int(kilobytes) // 1024} MB"


def command(text):
    return run(str(Path(sys.executable).with_name("kbprompt")), *text.split())


def commands(model):
    yield "compile, paper", command(f"compile kqg_cot --pool forms.jsonl --method paper {model}")
    yield "optimize, 4 prompts", command(f"optimize lmkbc --train facts.jsonl --prompts 4 --tune-rows 30 {model}")
    for kind, program, rows in (("questions", "kqg_cot", "forms"), ("facts", "lmkbc", "subjects")):
        yield (
            f"predict {kind}",
            command(f"predict compiled/{program}.json {rows}.jsonl --out p.jsonl --overwrite {model}"),
        )
        yield f"evaluate {kind}", command(f"evaluate p.jsonl {rows}.jsonl --no-meteor")
        yield (
            f"export {kind}",
            command(f"export p.jsonl --out exported.{'csv' if kind == 'facts' else 'json'} --overwrite"),
        )
        yield f"report {kind}", command(f"report compiled/{program}.json p.jsonl {rows}.jsonl")


def entry_points():
    def seconds(work):
        start, result = time.process_time(), work()
        return f"{time.process_time() - start:.2f} s", result

    read_forms, forms = seconds(lambda: read_questions("forms.jsonl"))
    read_subjects, facts = seconds(lambda: read_facts("facts.jsonl"))
    yield from (("read_questions", read_forms), ("read_facts", read_subjects))
    yield (
        "StructureClusteredFewShot.compile",
        seconds(lambda: StructureClusteredFewShot().compile(KQGCoT(), trainset=forms))[0],
    )
    yield (
        "EnsembleSearch.compile, prior",
        seconds(lambda: EnsembleSearch(method="prior").compile(PromptEnsemble(), trainset=facts))[0],
    )
    yield "load, facts", seconds(lambda: load("compiled/lmkbc.json"))[0]
    yield (
        "score_questions",
        seconds(lambda: score_questions([row.question for row in forms], forms, with_meteor=False))[0],
    )
    yield "score_facts", seconds(lambda: score_facts(facts, facts))[0]


def usual_sizes(model):
    columns = []
    StructureClusteredFewShot(k=2).compile(KQGCoT(), trainset=FORMS[:9])
    for size in (1000, 10_000):
        write_inputs(size)
        columns.append(dict([*commands(model), *entry_points()]))
    table(["", "1,000 rows", "10,000 rows"], [[name, *(column[name] for column in columns)] for name in columns[0]])


def starting(url, model):
    command(f"compile kqg_cot --out asker.json {model}")
    run(sys.executable, "-c", FIRST_ANSWER.format(url=url))
    write_inputs(50_000)
    lines = [
        ("--help", command("--help")),
        ("importing dspy alone", run(sys.executable, "-c", "import dspy; dspy.Predict; dspy.LM")),
        ("load() and a first cached answer", run(sys.executable, "-c", FIRST_ANSWER.format(url=url))),
        ("compile from 50,000 forms, before any call", run(sys.executable, "-c", BEFORE_ANY_CALL)),
    ]
    table(["", "whole process"], lines)


def scale(kind, make):
    command(f"{make} --out program.json")
    for size in (100_000, 1_000_000):
        write_inputs(size, [kind])
        print(kind, f"{size:,}:", command(f"predict program.json {kind}.jsonl --out p.jsonl --overwrite"), flush=True)


with tempfile.TemporaryDirectory() as folder, serving(FakeModel()) as address:
    os.environ["KBPROMPT_DATA"] = str(data("").resolve())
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

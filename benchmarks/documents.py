"""Facts from documents, with the embedded model and real retrieval: tuned on train, and scored by label on test or val.

python -m benchmarks.documents redocred | factbook [--no-cache]
"""

import argparse
from functools import partial
from statistics import fmean

import dspy

from kbprompt.cli.console import table
from kbprompt.data import read_catalogue, read_documents, read_facts
from kbprompt.kb.linking import Entity
from kbprompt.lm import connect
from kbprompt.lm.reader import SpanReader
from kbprompt.metrics import score_facts
from kbprompt.metrics.facts import right_objects
from kbprompt.optimizers import EnsembleSearch
from kbprompt.programs import PromptEnsemble

from .common import as_rows, data, timed

parser = argparse.ArgumentParser()
parser.add_argument("set", choices=["redocred", "factbook"])
parser.add_argument("--no-cache", action="store_true", help="predict without cached replies, to time it")
arguments = parser.parse_args()

if arguments.set == "redocred":
    catalogue = read_catalogue(data("documents/redocred/relations.toml"))
    names = [relation.name for relation in catalogue]
    files = ("documents/redocred/train.jsonl", "documents/redocred/test.jsonl")
    documents = data("documents/redocred/documents.jsonl")
else:
    catalogue = read_catalogue("2023")
    names = ["CountryBordersCountry", "CountryHasOfficialLanguage"]
    files = ("lmkbc/2023/train.jsonl", "lmkbc/2023/val.jsonl")
    documents = data("documents/factbook.jsonl")
train, test = ([row for row in read_facts(data(file), catalogue=catalogue) if row.relation in names] for file in files)
texts = {document.name: document.text for document in read_documents([documents])}


def predicted(method, documents):
    with dspy.context(lm=connect()):
        student = PromptEnsemble(catalogue).bind(documents=documents)
        program = EnsembleSearch(method=method, relations=names).compile(student, trainset=train)
    cache = not (arguments.no_cache and documents)
    program.bind(open_reader=partial(SpanReader, cache=cache))
    with dspy.context(lm=connect(cache=cache)):
        return program, *timed(lambda: list(program.stream(test)))


def at_floor(predictions, floor=0.9):
    """The share of gold objects that the passing facts find, and the share of those facts that is right."""
    marks = []
    new = [(row, prediction) for row, prediction in zip(test, predictions, strict=True) if not prediction.known]
    for row, prediction in new:
        passing = [Entity(fact.label) for fact in prediction.facts if fact.precision >= floor]
        marks += right_objects(passing, row, catalogue[row.relation], by_id=False)
    gold = sum(len(row.objects) for row, _ in new)
    return f"{sum(marks) / gold:.1%}", f"{fmean(marks):.1%} of {len(marks)}" if marks else "-"


lines = []
by_relation = {}
for name, settings in {
    "no model": ("prior", None),
    "memory": ("default", None),
    "documents": ("default", documents),
}.items():
    program, seconds, predictions = predicted(*settings)
    scores = score_facts(as_rows(test, predictions), test, match="label", edition="2023", catalogue=catalogue)
    lines.append([name, scores.rows, f"{scores.f1:.3f}", *at_floor(predictions), f"{seconds / len(test):.2f}"])
    by_relation[name] = scores.relations
table(["source", "rows", "F1", "gold found at the floor 0.9", "right there", "seconds a row"], lines)
members = {
    config.relation.name: " ".join(each.name[-12:] for each in config.members)
    for config in program.learned.state.configs
}
table(
    ["relation", *by_relation, "members"],
    [[name, *(f"{each[name].f1:.3f}" for each in by_relation.values()), members[name]] for name in names],
)

facts = [fact for prediction in predictions for fact in prediction.facts if not fact.known]
quotes = [quote for fact in facts for quote in fact.evidence]
placed = sum(texts[quote["document"]][quote["start"] : quote["end"]] == quote["quote"] for quote in quotes)
print(f"{sum(not fact.evidence for fact in facts)} of {len(facts)} facts lack a quote")
print(f"{placed} of {len(quotes)} quotes are at their offsets")
absent = [row.copy(subject=f"{row.subject} Zorvan", subject_id="") for row in test]
with dspy.context(lm=connect()):
    stated = sum(len(each.facts) for each in program.stream(absent))
print(f"{stated} facts for {len(absent)} subjects that no document mentions")

"""The share of public SPARQL queries that parse with all their names, and the share that are worded.

The reader was tuned on LC-QuAD 2.0's pool, on SPINACH and on the first half of the other files.
"""

import json
import re
from collections import Counter

import pyoxigraph
import yaml

from benchmarks.common import data, timed
from kbprompt.errors import InputError
from kbprompt.kb.forms import parse
from kbprompt.kb.verbalize.questions import template_question

LABEL = pyoxigraph.NamedNode("http://www.w3.org/2000/01/rdf-schema#label")


class AnyName(dict):
    """Names every id. SPINACH has no names, and is here for its constructs."""

    def __bool__(self):
        return True

    def get(self, id, default=None):
        return "something" if re.match(r"\w+:|<", id) else default


def rows(name, names=None):
    lines = data(f"sparql/{name}.jsonl").read_text("utf-8").splitlines()
    return [(row["sparql"], names or row["names"]) for row in map(json.loads, lines)]


def lcquad1():
    return [(row["sparql_query"], {}) for row in json.loads(data("sparql/lcquad1.json").read_text("utf-8"))]


def ck25():
    names = {}
    for path in sorted(data("rdf/ck25").glob("*.ttl")):
        quads = pyoxigraph.parse(path=path)
        names |= {str(quad.subject): quad.object.value for quad in quads if quad.predicate == LABEL}
    questions = yaml.safe_load(data("rdf/ck25/questions.yml").read_text("utf-8"))["questions"]
    return [(question["query"]["sparql"], names) for question in questions]


def sets():
    for split in ("pool", "tune", "test"):
        yield f"LC-QuAD 2.0, {split}", rows(f"lcquad2/{split}")
    halved = {
        "LC-QuAD 1": lcquad1(),
        "QALD-9-plus": rows("qald9plus"),
        "WikiWebQuestions": rows("wikiwebquestions"),
        "CK25": ck25(),
    }
    for name, queries in halved.items():
        middle = len(queries) // 2
        yield f"{name}, first half", queries[:middle]
        yield f"{name}, second half", queries[middle:]
    yield "SPINACH", rows("spinach", AnyName())


def parsed(queries, reasons):
    forms = []
    for query, names in queries:
        try:
            forms.append(parse(query, names))
        except InputError as error:
            reason = re.sub(r"the query has |, which is not supported|, at line.*", "", str(error))
            reasons[re.sub(r"the id \S+", "an id", reason)] += 1
    return forms


def worded(forms, reasons):
    count = 0
    for form in forms:
        try:
            count += bool(template_question(form))
        except InputError as error:
            reasons[f"not worded: {error}"] += 1
    return count


def report(name, queries):
    reasons = Counter()
    seconds, forms = timed(lambda: parsed(queries, reasons))
    total = len(queries)
    shares = f"{len(forms) / total:7.1%} {worded(forms, reasons) / total:7.1%}"
    print(f"{name:30} {total:5} {shares} {sum(bool(form.notes) for form in forms):6} {seconds / total * 1000:6.1f}")
    for reason, count in reasons.most_common(4):
        print(f"    {count:4}  {reason}")


if __name__ == "__main__":
    parse("ASK { ?x a ?y }")  # So that rdflib's import is not timed.
    print(f"{'':30} {'rows':>5} {'parsed':>7} {'worded':>7} {'noted':>6} {'ms':>6}")
    for name, queries in sets():
        report(name, queries)

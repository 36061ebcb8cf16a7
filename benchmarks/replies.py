"""How recorded raw replies are read: the share of each status, and F1 by label, a reply at a time.

Arguments name other checkouts of kbprompt, by the folders that hold them. Their parsers are scored beside this one,
by this one's metric. A reply that gives no labels is scored as an empty list, and again as F1 0 unless it is whole.
"""

import json
import os
import subprocess
import sys
from collections import Counter

from kbprompt.data import read_facts
from kbprompt.data.facts.relations import read_catalogue
from kbprompt.metrics import score_facts

from .common import data

STATUSES = ("whole", "cut off", "abstained", "unparsed")
PARSER = """
import json, sys
from kbprompt.signatures.replies import read_list
read = [read_list(text, cut_off=cut_off, numbers=numbers) for text, cut_off, numbers in json.load(sys.stdin)]
json.dump([(each.labels, each.status) for each in read], sys.stdout)
"""


def rows(path):
    return map(json.loads, path.read_text("utf-8").splitlines())


def recorded(edition):
    """Each reply's row, its text, and whether it is known to be cut off."""
    if edition == "2023":
        replies = rows(data("lmkbc/2023/raw_replies.jsonl"))
        return [(row, row["text"], row["finish_reason"] == "length") for row in replies]
    paths = sorted(data("lmkbc/2026/raw_replies").iterdir())
    return [(row, text, False) for path in paths for row in rows(path) for text in row["generations"]]


def parsed(jobs, checkout):
    """In a process of its own, since two checkouts share a name."""
    environment = os.environ | ({"PYTHONPATH": checkout} if checkout else {})
    command = [sys.executable, "-P", "-c", PARSER]
    return json.loads(subprocess.check_output(command, input=json.dumps(jobs), env=environment, text=True))


def measure(edition, checkouts):
    catalogue = read_catalogue(edition)
    gold = {(row.subject, row.relation): row for row in read_facts(data(f"lmkbc/{edition}/val.jsonl"))}
    replies = [each for each in recorded(edition) if (each[0]["SubjectEntity"], each[0]["Relation"]) in gold]
    wanted = [gold[row["SubjectEntity"], row["Relation"]] for row, _, _ in replies]
    jobs = [(text, cut_off, catalogue.get(row["Relation"]).is_number) for row, text, cut_off in replies]
    for checkout in checkouts:
        read = parsed(jobs, checkout)
        predictions = [row.copy(objects=labels) for row, (labels, _) in zip(wanted, read, strict=True)]
        # No object is ever this, so a missing vote earns nothing where the gold is empty.
        strict = [
            row.copy(objects=labels if labels or status == "whole" else ["\0"])
            for row, (labels, status) in zip(wanted, read, strict=True)
        ]
        scores = [score_facts(each, wanted, match="label", edition=edition).f1 for each in (predictions, strict)]
        counts = Counter(status for _, status in read)
        shares = [counts[status] / len(read) for status in STATUSES]
        yield [edition, checkout or "this", str(len(read)), *(f"{each:.4f}" for each in (*scores, *shares))]


for edition in ("2023", "2026"):
    print("edition", "parser", "replies", "F1", "strict", *STATUSES, sep="\t")
    for line in measure(edition, [*sys.argv[1:], ""]):
        print(*line, sep="\t")

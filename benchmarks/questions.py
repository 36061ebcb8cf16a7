"""The embedded model on rows 251 to 550 of each test file. Arguments choose sets by their first or last word."""

import sys
from collections import Counter

import dspy

from kbprompt.cli.console import shares, table
from kbprompt.data import read_questions
from kbprompt.kb.forms import parse
from kbprompt.kb.verbalize.questions import template_question
from kbprompt.lm import connect
from kbprompt.metrics import score_questions
from kbprompt.metrics.overlap import bleu4, bleu_counts, bleu_gain
from kbprompt.optimizers import StructureClusteredFewShot
from kbprompt.programs import KQGCoT

from .common import data

SETS = {
    "GrailQA, 12 labels": ("kbqg/grailqa/pool.json", "kbqg/grailqa/test.json", {"labels": 12}),
    "GrailQA, fine-tuned": ("kbqg/grailqa/pool.json", "kbqg/grailqa/test.json", {"finetune": True}),
    "PQ, 12 labels": ("kbqg/pq/dev.json", "kbqg/pq/test.json", {"labels": 12}),
    "WQ, fine-tuned": ("kbqg/wq/dev.json", "kbqg/wq/test.json", {"finetune": True}),
    "LC-QuAD, 12 labels": ("sparql/lcquad2/pool.jsonl", "sparql/lcquad2/test.jsonl", {"labels": 12}),
    "LC-QuAD, fine-tuned": ("sparql/lcquad2/pool.jsonl", "sparql/lcquad2/test.jsonl", {"finetune": True}),
}

dspy.configure(lm=connect())
lines = []
for name, (pool_file, test_file, options) in SETS.items():
    if not set(sys.argv[1:]) <= {name.partition(",")[0], name.split()[-1]}:
        continue
    test = read_questions(data(test_file))[250:550]
    forms, gold = [parse(row.logical_form, row.names) for row in test], [row.question for row in test]
    tested = {form.text for form in forms}
    pool = [row for row in read_questions(data(pool_file)) if parse(row.logical_form, row.names).text not in tested]
    program = StructureClusteredFewShot(**options).compile(KQGCoT(), trainset=pool)
    predictions = list(program.stream(test))
    written, templates = [each.question for each in predictions], list(map(template_question, forms))
    scores, gain = score_questions(written, test), bleu_gain(bleu_counts(written, gold), bleu_counts(templates, gold))
    overlap = [f"{value:.1f}" for value in (bleu4(templates, gold), scores.bleu4, scores.meteor or 0, scores.rouge_l)]
    statuses = shares(Counter(each.status for each in predictions))
    lines.append([name, *overlap, "{:+.1f} [{:+.1f}, {:+.1f}]".format(*gain), f"{scores.names_kept:.0%}", statuses])
    print(*lines[-1], program.learned.state.writer, program.learned.state.report.bleu4, file=sys.stderr)
table(["set", "template", "BLEU-4", "METEOR", "ROUGE-L", "over template, 95%", "names kept", "written by"], lines)

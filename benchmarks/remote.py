"""Tokens a call, and prompts a second to an instant loopback server, against stock `dspy.Predict`."""

import multiprocessing
import time

import dspy
from dspy.clients.requests import build_request
from transformers import AutoTokenizer

from kbprompt.cli.console import table
from kbprompt.data import read_facts, read_questions
from kbprompt.kb.forms import parse
from kbprompt.kb.verbalize.analysis import analyse
from kbprompt.kb.verbalize.questions import template_question
from kbprompt.kb.verbalize.steps import step_list
from kbprompt.lm import DEFAULT_MODEL, connect
from kbprompt.lm.jobs import Job
from kbprompt.optimizers import EnsembleSearch, StructureClusteredFewShot
from kbprompt.programs import KQGCoT, PromptEnsemble
from kbprompt.signatures.facts import ListObjects
from kbprompt.signatures.questions import RewriteDraft
from tests.fakes import FakeModel, last_line, serving

from .common import data, timed

RELATION = "PersonSpeaksLanguage"
FIELDS = ("context", "question", "objects")


def reply(prompt):
    if "<draft>" in prompt:
        return "<question>Which?</question>"
    if "<context>" in prompt:
        return "<objects><item>French</item></objects>"
    return last_line(prompt, "Draft") if "\nDraft:" in prompt else '["French"]'


def server(addresses):
    with serving(FakeModel(reply)) as url:
        addresses.put(f"{url}/v1")
        time.sleep(600)


def _fields(form):
    return {"steps": step_list(analyse(form)), "draft": template_question(form)}


def questions():
    program = StructureClusteredFewShot(labels=12).compile(
        KQGCoT(), trainset=read_questions(data("kbqg/grailqa/pool.json"))
    )
    stock = dspy.Predict(RewriteDraft)
    stock.demos = [_fields(demo.form) | {"question": demo.question} for demo in program.learned.state.demonstrations]
    forms = read_questions(data("kbqg/grailqa/test.json"))
    rows = [
        row.copy(names=row.names | {id: f"{row.names[id]} {n}x" for id in row.names if id.startswith("m.")})
        for n in range(4)
        for row in forms
    ]
    return program, rows, stock, [_fields(parse(row.logical_form, row.names)) for row in rows]


def facts():
    train, val = (read_facts(data(f"lmkbc/2023/{name}.jsonl")) for name in ("train", "val"))
    program = EnsembleSearch(relations=[RELATION], prompts=5, tune_rows=1).compile(PromptEnsemble(), trainset=train)
    config = program.learned.state.configs[0]
    # Only the fields that a model writes or reads.
    written = {name: (field.annotation, field) for name, field in ListObjects.fields.items() if name in FIELDS}
    stock = dspy.Predict(dspy.Signature(written, ListObjects.instructions))

    def inputs(subject):
        return {"context": config.relation.guidance, "question": config.relation.ask(config.relation.question, subject)}

    stock.demos = [
        inputs(row.subject.label) | {"objects": [each.label for each in row.objects]} for row in config.examples
    ]
    return program, [row.copy(relation=RELATION) for row in val], stock, [inputs(row.subject) for row in val]


def measure(url, program, rows, stock, inputs):
    tokenizer, lm = (
        AutoTokenizer.from_pretrained(DEFAULT_MODEL.removeprefix("local/")),
        connect("hosted_vllm/x", api_base=url, cache=False),
    )
    peer = dspy.LM("hosted_vllm/x", api_base=url, api_key="none", engine="litellm", model_type="chat", cache=False)
    with dspy.context(lm=lm):
        program(**rows[0].inputs())
        prompt = Job.from_request(lm.history[0]["request"]).text
        before = lm.engine.meter.used.calls
        seconds, _ = timed(lambda: list(program.stream(rows)))
    with dspy.context(lm=peer):
        stock(**inputs[0])
        examples = [dspy.Example(each).with_inputs(*each) for each in inputs[:600]]
        peer_seconds, _ = timed(lambda: stock.batch(examples, num_threads=8, disable_progress_bar=True))
    messages = Job.from_request(
        build_request(peer, dspy.XMLAdapter().format(stock.signature, stock.demos, inputs[0]))
    ).chat
    tokens, peer_tokens = len(tokenizer.encode(prompt)), len(tokenizer.apply_chat_template(messages, return_dict=False))
    rate, peer_rate = (lm.engine.meter.used.calls - before) / seconds, len(examples) / peer_seconds
    return (
        tokens,
        f"{peer_tokens} ({tokens / peer_tokens:.2f})",
        f"{rate:.0f}",
        f"{peer_rate:.0f} ({rate / peer_rate:.1f}×)",
    )


if __name__ == "__main__":
    addresses = multiprocessing.Queue()
    multiprocessing.Process(target=server, args=(addresses,), daemon=True).start()
    url = addresses.get()
    lines = [[workload.__name__, *measure(url, *workload())] for workload in (questions, facts)]
    table(["program", "prompt tokens", "dspy.Predict", "prompts/s", "dspy.Predict"], lines)

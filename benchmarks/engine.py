"""The embedded engine against any OpenAI-compatible server with the same model, on the same prompts.

python -m benchmarks.engine questions facts documents --peer http://127.0.0.1:8000/v1

Start the server anew for each run, or it has the prompts in its cache.
"""

import argparse
from unittest import mock

import dspy
import requests
import torch
from transformers import AutoConfig, AutoModelForCausalLM

from kbprompt.cli.console import table
from kbprompt.data import read_catalogue, read_facts, read_questions
from kbprompt.lm import DEFAULT_MODEL, connect
from kbprompt.lm.jobs import Job
from kbprompt.lm.local.linear import fused_linear
from kbprompt.lm.local.runners import PrefixTreeRunner
from kbprompt.optimizers import EnsembleSearch, StructureClusteredFewShot
from kbprompt.programs import KQGCoT, PromptEnsemble

from .common import data, shuffled_by_relation, timed

SOURCE = DEFAULT_MODEL.removeprefix("local/")


def questions(count):
    pool, forms = (read_questions(data(f"kbqg/grailqa/{split}.json")) for split in ("pool", "test"))
    return StructureClusteredFewShot(labels=12).compile(KQGCoT(), trainset=pool), forms[-count:]


def facts(count):
    train, val = (read_facts(data(f"lmkbc/2023/{split}.jsonl")) for split in ("train", "val"))
    relation = "CountryBordersCountry"
    with dspy.context(lm=connect()):
        search = EnsembleSearch(relations=[relation], prompts=1, tune_rows=1, probing=False)
        program = search.compile(PromptEnsemble(), trainset=train)
    return program, [row for row in val if row.relation == relation][:count]


def documents(count):
    catalogue = read_catalogue(data("documents/redocred/relations.toml"))
    groups = shuffled_by_relation(read_facts(data("documents/redocred/test.jsonl"), catalogue=catalogue), 0)
    program = PromptEnsemble(catalogue).bind(documents=data("documents/redocred/documents.jsonl"))
    return program, [row for group in groups for row in group[: count // 20]]


def requests_of(program, rows):
    """What the program asks the language model, which a dry run tells without asking it."""
    lm = connect(cache=False, dry_run=True)
    with mock.patch.object(lm.engine, "complete_many", wraps=lm.engine.complete_many) as spy, dspy.context(lm=lm):
        list(program.stream(rows))
    return list({Job.from_request(each): each for call in spy.call_args_list for each in call.args[0]}.values())


def ours(asked, dtype):
    """The seconds, the replies, and the tokens that were computed."""
    lm = connect(cache=False, dtype=dtype)
    lm("Hello", max_tokens=1)
    computed = 0
    step = PrefixTreeRunner._step

    def counting(self, trees):
        nonlocal computed
        computed += sum(len(tree.tokens) for tree in trees)
        step(self, trees)

    with mock.patch.object(PrefixTreeRunner, "_step", counting):
        seconds, replies = timed(lambda: lm.engine.complete_many(asked))
    return seconds, replies, computed


def peer(address, jobs, most_tokens):
    """The seconds and the texts. The peer is spared probabilities and structured output, and cannot run on for long."""
    model = requests.get(f"{address}/models").json()["data"][0]["id"]

    def complete(prompts):
        body = {"model": model, "prompt": prompts, "max_tokens": most_tokens, "temperature": 0, "stop": "\n"}
        response = requests.post(f"{address}/completions", json=body)
        response.raise_for_status()
        return [choice["text"] for choice in sorted(response.json()["choices"], key=lambda choice: choice["index"])]

    complete(["Hello"])
    return timed(lambda: complete([job.text for job in jobs]))


@torch.inference_mode()
def matmul_rate(dtype):
    """The best of several large products in this arithmetic, in operations a second."""
    linear = fused_linear([torch.nn.Linear(960, 5120, bias=False)], torch.device("cpu"), dtype)
    inputs = torch.randn(512, 960, dtype=dtype if dtype.is_floating_point else torch.float32)
    return 2 * 512 * 960 * 5120 / min(timed(lambda: linear(inputs))[0] for _ in range(30))


def operations_a_token():
    with torch.device("meta"):
        model = AutoModelForCausalLM.from_config(AutoConfig.from_pretrained(SOURCE))
    return 2 * sum(each.numel() for each in model.model.layers.parameters())


WORKLOADS = {workload.__name__: workload for workload in (questions, facts, documents)}
parser = argparse.ArgumentParser()
parser.add_argument("workloads", nargs="+", choices=WORKLOADS)
parser.add_argument("--peer", help="the server's address")
parser.add_argument("--dtype", nargs="+", default=["int8"])
parser.add_argument("--rows", type=int, default=64)
arguments = parser.parse_args()

lines = []
for name in arguments.workloads:
    asked = requests_of(*WORKLOADS[name](arguments.rows))
    theirs = None
    for dtype in arguments.dtype:
        seconds, replies, computed = ours(asked, dtype)
        peak = matmul_rate(getattr(torch, dtype))
        share = f"{computed * operations_a_token() / seconds / peak:.0%} of {peak / 1e9:.0f} G/s"
        tokens = sum(reply.usage.input_tokens for reply in replies) // len(replies)
        lines.append([name, dtype, len(asked), tokens, f"{len(asked) / seconds:.2f}", share, None, None, None])
        if arguments.peer:
            longest = max(reply.usage.output_tokens for reply in replies)
            theirs = theirs or peer(arguments.peer, map(Job.from_request, asked), longest)
            peer_seconds, texts = theirs
            # Ours closes a list where it begins to repeat, and the peer's goes on.
            pairs = zip(replies, texts, strict=True)
            same = sum(text.startswith(reply.text.removesuffix("]")) for reply, text in pairs) / len(texts)
            lines[-1][-3:] = [f"{len(asked) / peer_seconds:.2f}", f"{peer_seconds / seconds:.1f}×", f"{same:.0%}"]
table(["workload", "dtype", "prompts", "tokens", "calls/s", "matmul rate", "peer", "ratio", "same text"], lines)

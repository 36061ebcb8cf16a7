"""The embedded engine against `transformers`, on the prompts of both programs, with the cache off.

It takes a program and a number of demonstrations, as in `python -m benchmarks.engine facts 10`.
"""

import gc
import sys

import dspy
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer, ContinuousBatchingConfig, GenerationConfig

from kbprompt.data import read_facts, read_questions
from kbprompt.lm import DEFAULT_MODEL, connect
from kbprompt.lm.jobs import Job
from kbprompt.lm.local.runners import PrefixTreeRunner
from kbprompt.optimizers import EnsembleSearch, StructureClusteredFewShot
from kbprompt.programs import KQGCoT, PromptEnsemble

from .common import data, timed

ROWS = 32
RELATION = "PersonSpeaksLanguage"
SOURCE = DEFAULT_MODEL.removeprefix("local/")


def workload(name, examples):
    """A program with this many demonstrations, and its rows."""
    if name == "questions":
        pool, forms = (read_questions(data(f"kbqg/grailqa/{split}.json")) for split in ("pool", "test"))
        return StructureClusteredFewShot(examples, labels=examples).compile(KQGCoT(), trainset=pool), forms[:ROWS]
    train, val = (read_facts(data(f"lmkbc/2023/{split}.jsonl")) for split in ("train", "val"))
    search = EnsembleSearch(relations=[RELATION], prompts=1, shots=examples, tune_rows=1)
    return search.compile(PromptEnsemble(), trainset=train), [row for row in val if row.relation == RELATION][:ROWS]


def ours(program, rows):
    """The seconds, the jobs with their replies, and the tokens that were computed."""
    lm, jobs, computed = connect(cache=False), {}, []
    lm("Hello", max_tokens=1)
    complete_many, step = lm.engine.complete_many, PrefixTreeRunner._step

    def recording(requests):
        replies = complete_many(requests)
        jobs.update(zip(map(Job.from_request, requests), replies, strict=True))
        return replies

    lm.engine.complete_many = recording
    PrefixTreeRunner._step = lambda self, trees: (
        computed.extend(len(tree.tokens) for tree in trees),
        step(self, trees),
    )
    with dspy.context(lm=lm):
        seconds, _ = timed(lambda: list(program.stream(rows)))
    PrefixTreeRunner._step = step
    return seconds, jobs, sum(computed)


def matmul_rate():
    """The best of several large 32-bit products through oneDNN, in operations a second."""
    weight, inputs = torch.ops.mkldnn._reorder_linear_weight(torch.randn(2560, 960), 512), torch.randn(512, 960)
    times = [
        timed(lambda: torch.ops.mkldnn._linear_pointwise(inputs, weight, None, "none", [], ""))[0] for _ in range(50)
    ]
    return 2 * 512 * 960 * 2560 / min(times)


def main(name, examples):
    seconds, jobs, computed = ours(*workload(name, int(examples)))
    gc.collect()
    tokenizer = AutoTokenizer.from_pretrained(SOURCE, padding_side="left")
    model = AutoModelForCausalLM.from_pretrained(SOURCE, dtype=torch.float32)
    texts, rate, peak = [job.text for job in jobs], len(jobs) / seconds, matmul_rate()
    prompts = tokenizer(texts).input_ids
    share = 2 * sum(each.numel() for each in model.model.layers.parameters()) * computed / seconds / peak
    print(f"{len(jobs)} prompts of {sum(map(len, prompts)) // len(prompts)} tokens")
    print(f"ours: {rate:.2f} calls/s, {share:.0%} of {peak / 1e9:.0f} GFLOP/s", flush=True)

    # Both peers stop at the end of the line, as the engine does.
    ends = [id for id in range(len(tokenizer)) if "\n" in tokenizer.decode([id])]
    limit = max(reply.usage.output_tokens for reply in jobs.values()) + 1
    config = GenerationConfig(max_new_tokens=limit, eos_token_id=ends, pad_token_id=tokenizer.pad_token_id)
    if len(prompts[0]) < 1000:
        # Plain `generate` is slow enough that one batch tells its rate.
        batch = tokenizer(texts[:8], return_tensors="pt", padding=True)
        seconds, _ = timed(lambda: model.generate(**batch, generation_config=config))
        print(f"generate: {8 / seconds:.2f} calls/s; ours is {rate * seconds / 8:.1f} times that", flush=True)
    paging = ContinuousBatchingConfig(page_size=16, num_blocks=1024, max_batch_tokens=512, allow_block_sharing=True)
    seconds, done = timed(lambda: model.generate_batch(prompts, config, continuous_batching_config=paging))
    peer = len(done) / seconds
    print(f"continuous batching: {peer:.2f} calls/s; ours is {rate / peer:.1f} times that")


main(*sys.argv[1:])

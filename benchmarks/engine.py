"""The embedded engine against `transformers`, on the prompts of both programs, with the cache off."""

import gc

import dspy
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer, ContinuousBatchingConfig, GenerationConfig

from kbprompt.cli.console import table
from kbprompt.data import read_facts, read_questions
from kbprompt.lm import DEFAULT_MODEL, connect
from kbprompt.lm.jobs import Job
from kbprompt.lm.runners import LaneRunner
from kbprompt.optimizers import EnsembleSearch, StructureClusteredFewShot
from kbprompt.programs import KQGCoT, PromptEnsemble

from .common import data, timed

ROWS = 48
SOURCE = DEFAULT_MODEL.removeprefix("local/")


def workloads():
    """Programs with short prefixes and with about 2,000 tokens, each with its rows."""
    pool, forms = (read_questions(data(f"kbqg/grailqa/{name}.json")) for name in ("pool", "test"))
    train, val = (read_facts(data(f"lmkbc/2023/{name}.jsonl")) for name in ("train", "val"))
    subjects = [row for row in val if row.relation == "PersonSpeaksLanguage"]
    for k in (12, 44):
        yield "questions", StructureClusteredFewShot(k, labels=k).compile(KQGCoT(), trainset=pool), forms[:ROWS]
    for shots in (10, 85):
        search = EnsembleSearch(relations=["PersonSpeaksLanguage"], prompts=1, shots=shots, tune_rows=1)
        yield "facts", search.compile(PromptEnsemble(), trainset=train), subjects[:ROWS]


def ours(program, rows):
    """The seconds, the jobs with their replies, and the tokens that were computed."""
    lm, jobs, computed = connect(cache=False), {}, []
    lm("Hello", max_tokens=1)
    complete_many, step = lm.engine.complete_many, LaneRunner._step

    def recording(requests):
        replies = complete_many(requests)
        jobs.update(zip(map(Job.from_request, requests), replies, strict=True))
        return replies

    lm.engine.complete_many = recording
    LaneRunner._step = lambda self, lanes: (computed.extend(len(lane.tokens) for lane in lanes), step(self, lanes))
    with dspy.context(lm=lm):
        seconds, _ = timed(lambda: list(program.stream(rows)))
    LaneRunner._step = step
    return seconds, jobs, sum(computed)


def matmul_rate():
    """The best of several large 32-bit products through oneDNN, in operations a second."""
    weight, inputs = torch.ops.mkldnn._reorder_linear_weight(torch.randn(2560, 960), 512), torch.randn(512, 960)
    times = [
        timed(lambda: torch.ops.mkldnn._linear_pointwise(inputs, weight, None, "none", [], ""))[0] for _ in range(50)
    ]
    return 2 * 512 * 960 * 2560 / min(times)


def main():
    tokenizer = AutoTokenizer.from_pretrained(SOURCE, padding_side="left")
    model = AutoModelForCausalLM.from_pretrained(SOURCE, dtype=torch.float32)
    weights, peak = sum(each.numel() for each in model.model.layers.parameters()), matmul_rate()
    # Both peers stop at the end of the line, as the engine does.
    ends = [id for id in range(len(tokenizer)) if "\n" in tokenizer.decode([id])]
    lines = []
    for name, program, rows in workloads():
        seconds, jobs, computed = ours(program, rows)
        gc.collect()
        texts, limit = [job.text for job in jobs], max(reply.usage.output_tokens for reply in jobs.values()) + 1
        config = GenerationConfig(
            max_new_tokens=limit, do_sample=False, eos_token_id=ends, pad_token_id=tokenizer.pad_token_id
        )
        prompts = tokenizer(texts).input_ids
        # Plain `generate` is slow enough that one batch tells its rate.
        batch = tokenizer(texts[:8], return_tensors="pt", padding=True)
        plain, output = timed(lambda batch=batch, config=config: model.generate(**batch, generation_config=config))
        theirs = tokenizer.batch_decode(output[:, batch.input_ids.shape[1] :], skip_special_tokens=True)
        same = sum(
            text.partition("\n")[0].startswith(reply.text.rstrip("]"))
            for text, reply in zip(theirs, jobs.values(), strict=False)
        )
        paging = ContinuousBatchingConfig(page_size=16, num_blocks=768, max_batch_tokens=512, allow_block_sharing=True)
        batched, done = timed(
            lambda p=prompts, c=config, b=paging: model.generate_batch(
                p, c, continuous_batching_config=b, progress_bar=False
            )
        )
        assert len(done) == len(prompts)
        rate, peers = len(jobs) / seconds, (8 / plain, len(jobs) / batched)
        compared = [f"{peer:.2f} ({rate / peer:.1f}×)" for peer in peers]
        lines.append(
            [
                name,
                sum(map(len, prompts)) // len(prompts),
                f"{rate:.1f}",
                *compared,
                f"{2 * weights * computed / seconds / peak:.0%}",
                f"{same} of 8",
            ]
        )
    table(
        [
            "program",
            "prompt tokens",
            "ours, calls/s",
            "generate",
            "continuous batching",
            f"of {peak / 1e9:.0f} GFLOP/s",
            "same text",
        ],
        lines,
    )


main()

from concurrent.futures import ThreadPoolExecutor

import dspy
import pytest
import torch
from dspy.lm15 import Config, Message, Request
from transformers import AutoModelForCausalLM, AutoTokenizer, GPT2Config, Qwen3Config

from kbprompt.lm import connect
from kbprompt.lm.jobs import Job
from kbprompt.lm.local import runners
from kbprompt.lm.local.model import LoadedModel

from ..conftest import SMALL_MODEL

PREFIX = "Question: What is the capital of France?\nAnswer: Paris\n\n" * 3
PROMPTS = [
    *(f"{PREFIX}Question: What is the capital of {land}?\nAnswer:" for land in ("Peru", "New Zealand", "Persia")),
    PREFIX,
    "Once upon a",
]


@pytest.fixture(scope="module")
def small():
    return connect(f"local/{SMALL_MODEL}", cache=False)


def request(lm, text, **config):
    config = Config(**{"max_tokens": 20, "extensions": {"continue_text": True}} | config)
    return Request(model=lm.model, messages=(Message.user(text),), config=config)


def generated(source, prompts):
    tokenizer, model = (
        AutoTokenizer.from_pretrained(source),
        AutoModelForCausalLM.from_pretrained(source, dtype=torch.float32),
    )
    for prompt in prompts:
        inputs = tokenizer(prompt, return_tensors="pt")
        output = model.generate(**inputs, max_new_tokens=20, do_sample=False)
        yield tokenizer.decode(output[0, inputs.input_ids.shape[1] :], skip_special_tokens=True)


def test_greedy_text_matches_plain_generate(small):
    wanted = list(generated(SMALL_MODEL, PROMPTS))
    # The second time, prompts begin from remembered prefixes.
    for _ in range(2):
        assert [
            reply.text for reply in small.engine.complete_many([request(small, text) for text in PROMPTS])
        ] == wanted


@pytest.mark.parametrize(
    "config",
    [
        GPT2Config(n_layer=1, n_embd=32, n_head=2, vocab_size=49152, eos_token_id=2, bos_token_id=1),
        Qwen3Config(
            num_hidden_layers=2,
            hidden_size=32,
            intermediate_size=64,
            num_attention_heads=4,
            num_key_value_heads=2,
            head_dim=8,
            vocab_size=49152,
        ),
    ],
    ids=["generate", "prefix trees"],
)
def test_other_models_from_a_folder(config):
    torch.manual_seed(0)
    AutoModelForCausalLM.from_config(config).save_pretrained("model")
    AutoTokenizer.from_pretrained(SMALL_MODEL).save_pretrained("model")
    lm = connect("local/model")
    assert [reply.text for reply in lm.engine.complete_many([request(lm, text) for text in PROMPTS])] == list(
        generated("model", PROMPTS)
    )


def test_concurrent_callers_share_a_batch_and_a_prefix(small, monkeypatch):
    batches, computed, run, step = [], [], LoadedModel.run, runners.PrefixTreeRunner._step
    monkeypatch.setattr(
        LoadedModel, "run", lambda self, jobs, deliver: batches.append(len(jobs)) or run(self, jobs, deliver)
    )
    monkeypatch.setattr(
        runners.PrefixTreeRunner,
        "_step",
        lambda self, trees: computed.extend(t for tree in trees for t in tree.tokens) or step(self, trees),
    )
    requests = [request(small, f"Listen. {PREFIX * 3}Question: Is {number} odd?", max_tokens=2) for number in range(8)]
    with ThreadPoolExecutor(8) as pool:
        replies = list(pool.map(small, requests))
    assert len(batches) <= 3
    assert len(computed) < 2 * replies[0].usage.input_tokens


def test_stopping_and_probabilities(small):
    reply = small(request(small, PROMPTS[0], stop=("\n",), logprobs=3))
    assert (reply.text, reply.finish_reason) == (" Lima", "stop")
    assert reply.logprobs[0].top[0].token == reply.logprobs[0].token and reply.logprobs[0].token.startswith(" L")
    assert small(request(small, PROMPTS[-1], max_tokens=2)).finish_reason == "length"


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        ('["a", "b", "a"', '["a", "b"]'),
        ('["a", "b", "c", "d"', '["a", "b", "c", "d"]'),
        ('["a]", "b', None),
        ("[]", "[]"),
    ],
)
def test_a_list_ends_when_it_closes_repeats_or_is_full(reply, answer):
    assert Job((), list_limit=4).finished(reply) == answer


def test_a_seeded_sample_is_the_same_in_any_batch(small):
    first, second = (request(small, PROMPTS[-1], temperature=1.0, seed=seed) for seed in (1, 2))
    together = small.engine.complete_many([second, first])
    assert small(first).text == together[1].text != together[0].text


def test_stock_dspy_modules_get_the_chat_template(small):
    assert "Paris" in small("What is the capital of France?", max_tokens=12)[0]
    assert isinstance(small, dspy.LM)


def test_both_commands_end_to_end(cli):
    assert "| template" in cli(f"compile kqg_cot --k 3 --labels 3 --lm local/{SMALL_MODEL}").out
    assert (
        "| mean"
        in cli(f"optimize lmkbc --relations CompoundHasParts --prompts 2 --tune-rows 6 --lm local/{SMALL_MODEL}").out
    )


def test_a_missing_model_is_named(cli, tmp_path):
    assert "cannot load the model" in cli(f"compile kqg_cot --lm local/{tmp_path}", 1).err

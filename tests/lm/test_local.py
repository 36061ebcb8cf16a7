from concurrent.futures import ThreadPoolExecutor

import dspy
import pytest
import torch
from dspy.lm15 import Config, Message, Request
from dspy.utils.exceptions import LMConfigurationError
from transformers import AutoModelForCausalLM, AutoTokenizer, GPT2Config, Qwen2Config, Qwen3Config

from kbprompt.lm import connect
from kbprompt.lm.jobs import Job
from kbprompt.lm.local import devices, runners
from kbprompt.lm.local.hardware import Hardware
from kbprompt.lm.local.int8 import Int8Linear
from kbprompt.lm.local.model import LoadedModel

from ..conftest import SMALL_MODEL

PREFIX = "Question: What is the capital of France?\nAnswer: Paris\n\n" * 3
PROMPTS = [
    *(f"{PREFIX}Question: What is the capital of {land}?\nAnswer:" for land in ("Peru", "New Zealand", "Persia")),
    PREFIX,
    "Once upon a",
]
needs_int8 = pytest.mark.skipif(not devices.has_onednn(torch.device("cpu")), reason="int8 needs an x86 processor")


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
        Qwen2Config(
            num_hidden_layers=2,
            hidden_size=32,
            intermediate_size=64,
            num_attention_heads=4,
            num_key_value_heads=4,
            vocab_size=49152,
            initializer_range=0.3,
            rope_parameters={"rope_type": "linear", "factor": 2.0, "rope_theta": 1000.0},
        ),
    ],
    ids=["generate", "normed heads", "biases and scaled positions"],
)
def test_other_models_from_a_folder(config):
    torch.manual_seed(0)
    model = AutoModelForCausalLM.from_config(config)
    for name, parameter in model.named_parameters():
        # These begin as zeros and ones, which would hide their absence.
        if "bias" in name or "norm" in name:
            parameter.data += torch.randn_like(parameter) / 3
    model.bfloat16().save_pretrained("model")
    AutoTokenizer.from_pretrained(SMALL_MODEL).save_pretrained("model")
    lm = connect("local/model")
    assert [reply.text for reply in lm.engine.complete_many([request(lm, text) for text in PROMPTS])] == list(
        generated("model", PROMPTS)
    )


@pytest.fixture
def steps(monkeypatch):
    """How many tokens each step of the model computed."""
    sizes, step = [], runners.PrefixTreeRunner._step

    def counting(self, trees):
        sizes.append(sum(len(tree.tokens) for tree in trees))
        step(self, trees)

    monkeypatch.setattr(runners.PrefixTreeRunner, "_step", counting)
    return sizes


def predicting(lm, text, prediction, **config):
    return request(lm, text, extensions={"continue_text": True, "prediction": prediction}, **config)


def test_a_right_prediction_takes_one_step(small, steps):
    reply = small(request(small, PROMPTS[-1], max_tokens=8)).text
    steps.clear()
    assert small(predicting(small, PROMPTS[-1], reply, max_tokens=8)).text == reply
    assert len(steps) == 1


@pytest.mark.parametrize("config", [{"logprobs": 2}, {"temperature": 1.0, "seed": 3}], ids=["greedy", "sampled"])
def test_no_prediction_changes_a_reply(small, config):
    plain = small.engine.complete_many([request(small, text, **config) for text in PROMPTS])
    for wrong in (lambda reply: reply[:9] + " zebra crossing", lambda reply: "no", lambda reply: reply * 9):
        pairs = zip(PROMPTS, plain, strict=True)
        replies = small.engine.complete_many([predicting(small, text, wrong(r.text), **config) for text, r in pairs])
        assert [reply.text for reply in replies] == [reply.text for reply in plain]
        assert [len(reply.logprobs or ()) for reply in replies] == [len(reply.logprobs or ()) for reply in plain]


def test_a_span_of_the_prompt_is_copied_in_few_steps(small, steps):
    name = "Royal Society for the Protection of Wading Birds of the Northern Isles"
    reply = small(request(small, f"Name: {name}\nName: {name}\nName:", stop=("\n",)))
    assert reply.text == f" {name}"
    assert len(steps) <= reply.usage.output_tokens / 3


def test_a_prediction_is_no_part_of_the_cache_key():
    assert ascii(Job((), prediction="Paris")) == ascii(Job(()))


@needs_int8
def test_int8_keeps_small_channels_beside_huge_ones():
    torch.manual_seed(0)
    weight, bias = torch.randn(300, 576), torch.randn(300)
    sizes = torch.ones(576).index_fill(0, torch.tensor([5, 70]), 500)
    weight /= sizes
    inputs = torch.randn(40, 576) * sizes
    layer = Int8Linear(weight.split(200), bias, sample=torch.randn(30, 576) * sizes)
    exact = inputs @ weight.T + bias
    assert (layer(inputs) - exact).norm() / exact.norm() < 0.03
    assert torch.allclose(layer(inputs[3:4]), layer(inputs)[3:4], atol=0.1)
    assert torch.allclose(layer(torch.zeros(1, 576)), bias)


@pytest.mark.parametrize("dtype", [pytest.param("int8", marks=needs_int8), "bfloat16"])
def test_fewer_bits_give_the_same_facts_under_another_cache_key(small, dtype):
    lm = connect(f"local/{SMALL_MODEL}", dtype=dtype)
    replies = lm.engine.complete_many([request(lm, text, stop=("\n",)) for text in PROMPTS[:2]])
    assert [reply.text for reply in replies] == [" Lima", " Wellington"]
    assert lm.engine.backend.identity != small.engine.backend.identity


@pytest.mark.parametrize(
    ("options", "code", "message"),
    [
        ("--device gpu", 2, "cuda"),
        ("--dtype int4", 2, "did you mean 'int8'"),
        ("--device mps --dtype int8", 2, "CPU only"),
        ("--device cuda:63", 1, "finds no device 'cuda:63'"),
    ],
)
def test_hardware_that_is_not_there(cli, options, code, message):
    assert message in cli(f"optimize lmkbc --lm local/{SMALL_MODEL} {options}", code).err


def test_the_environment_chooses_the_hardware(monkeypatch):
    monkeypatch.setenv("KBPROMPT_DEVICE", "MPS")
    monkeypatch.setenv("KBPROMPT_DTYPE", "int8")
    assert Hardware.chosen(dtype="float32") == Hardware("mps", "float32")


def test_weights_that_do_not_fit_are_not_loaded(cli, monkeypatch):
    monkeypatch.setattr(devices, "free_bytes", lambda device: 2 * 10**8)
    error = cli(f"optimize lmkbc --lm local/{SMALL_MODEL} --device cpu", 1).err
    assert "need 0.5 GB on cpu, where 0.2 GB are free" in error


def test_running_out_of_memory_is_explained(small, monkeypatch):
    monkeypatch.setattr(runners.PrefixTreeRunner, "_step", lambda self, trees: torch.empty(2**58))
    with pytest.raises(LMConfigurationError, match="ran out of memory on cpu"):
        small(request(small, "Hello"))


def test_concurrent_callers_share_a_batch_and_a_prefix(small, monkeypatch, steps):
    batches, run = [], LoadedModel.run
    monkeypatch.setattr(
        LoadedModel, "run", lambda self, jobs, deliver: batches.append(len(jobs)) or run(self, jobs, deliver)
    )
    requests = [request(small, f"Listen. {PREFIX * 3}Question: Is {number} odd?", max_tokens=2) for number in range(8)]
    with ThreadPoolExecutor(8) as pool:
        replies = list(pool.map(small, requests))
    assert len(batches) <= 3
    assert sum(steps) < 2 * replies[0].usage.input_tokens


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

"""Servers on loopback that reply in each provider's own words."""

import json
import os

import pytest
from dspy.utils.exceptions import (
    ContextWindowExceededError,
    LMAuthError,
    LMBillingError,
    LMUnsupportedModelError,
)

from kbprompt.lm import connect
from kbprompt.lm.presets import Preset
from kbprompt.lm.remote import backend
from kbprompt.lm.remote.client import _litellm
from kbprompt.lm.remote.keys import key_for

from ..conftest import write
from ..fakes import FakeModel, refusal, serving
from .asking import LIST, ask, ask_many, paris

GEMINI_ANSWER = {
    "candidates": [
        {"content": {"role": "model", "parts": [{"text": '{"answer": ["Paris"]}'}]}, "finishReason": "STOP"}
    ],
    "usageMetadata": {"promptTokenCount": 9, "candidatesTokenCount": 5, "totalTokenCount": 14},
}


def google_error(code, status, message, *details):
    error = {"code": code, "message": message, "status": status, "details": details}
    return code, json.dumps({"error": error}, indent=2).encode(), {}


def google_quota(quota):
    message = "You exceeded your current quota, please check your plan and billing details."
    return google_error(429, "RESOURCE_EXHAUSTED", message, {"violations": [{"quotaId": quota}]}, {"retryDelay": "37s"})


@pytest.mark.parametrize("name", ["gpt-4", "openai/gpt-4"])
@pytest.mark.parametrize(
    "error", [refusal(404, "The model `gpt-4` does not exist"), refusal(400, "The model `gpt-4` has been deprecated")]
)
def test_gpt_4s_shutdown_is_explained(serve, name, error):
    server = serve(FakeModel(before=lambda _: error))
    with pytest.raises(LMUnsupportedModelError, match=r"2026-10-23; use --lm gpt-6\.1-sol"):
        ask(connect(name, api_base=server.url))
    assert len(server.requests) == 1


def test_what_litellm_drops_is_noticed_once_and_from_the_cache_too(serve, caplog):
    server = serve(FakeModel(paris))
    for run in (1, 2):
        lm = connect("gpt-6.1-sol", api_base=server.url)
        ask_many(lm, 3, **LIST)
        assert lm.engine.dropped == {"temperature", "logprobs"}
        assert caplog.text.count("without temperature") == caplog.text.count("without logprobs") == run
    assert len(server.requests) == 3
    assert not {"temperature", "logprobs", "max_tokens"} & server.requests[0].keys()


def test_logprobs_that_never_come_are_noticed(serve):
    lm = connect("hosted_vllm/x", api_base=serve(FakeModel(paris)).url)
    ask(lm)
    assert lm.engine.dropped == set()
    ask(lm, **LIST)
    assert lm.engine.dropped == {"logprobs"}


def test_a_dry_run_drops_nothing(serve):
    lm = connect("openai/x", api_base=serve().url, dry_run=True)
    ask(lm, **LIST)
    assert lm.engine.dropped == set()


@pytest.mark.parametrize(
    "choice",
    [
        {"message": {"role": "assistant", "content": None, "refusal": "I can't help with that."}},
        {"finish_reason": "content_filter"},
    ],
)
def test_a_refusal_is_one_counted_null(serve, choice):
    server = serve(FakeModel(lambda _: ('["Par', choice)))
    lm = connect("openai/x", api_base=server.url)
    reply = ask(lm, **LIST)
    assert (reply.text, reply.finish_reason, lm.engine.dropped) == ("null", "stop", set())
    assert (len(server.requests), lm.engine.meter.used.calls, lm.engine.meter.used.output_tokens) == (1, 1, 8)


def test_a_403_about_logprobs_is_no_bad_key(serve):
    forbidden = refusal(403, "You are not allowed to request logprobs from this model")
    server = serve(FakeModel(paris, before=lambda body: "logprobs" in body and forbidden))
    lm = connect("openai/x", api_base=server.url)
    assert [reply.text for reply in ask_many(lm, 3, **LIST)] == [' ["Paris"]'] * 3
    assert (len(server.requests), lm.engine.dropped) == (4, {"logprobs"})


def test_max_completion_tokens_is_adopted(serve):
    message = (
        "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead."
    )
    server = serve(FakeModel(paris, before=lambda body: "max_tokens" in body and refusal(400, message)))
    lm = connect("openai/x", api_base=server.url)
    ask_many(lm, 3, max_tokens=10)
    assert [body.get("max_completion_tokens") for body in server.requests] == [None, 138, 138, 138]
    assert lm.engine.dropped == set()


@pytest.mark.parametrize("name", ["openai/x", "gpt-4", "gpt-4o", "text-completion-openai/x", "anthropic/x", "groq/x"])
def test_a_providers_key_goes_to_no_other_address(monkeypatch, name):
    for provider in ("OPENAI", "ANTHROPIC", "GROQ"):
        monkeypatch.setenv(f"{provider}_API_KEY", "the-real-key")
    headers = []
    with (
        serving(lambda handler, _: headers.append(str(handler.headers)) or refusal(401, "no")) as url,
        pytest.raises(LMAuthError, match="api_key_env"),
    ):
        ask(connect(name, api_base=url))
    assert headers and "the-real-key" not in "".join(headers)


def test_a_key_goes_where_the_user_sends_it(serve, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "the-real-key")
    named, paired, other = (serve(FakeModel(paris)) for _ in range(3))
    write("presets.toml", '[proxy]\nmodel = "openai/x"\napi_key_env = "OPENAI_API_KEY"')
    ask(connect("proxy", api_base=named.url))
    monkeypatch.setenv("OPENAI_BASE_URL", paired.url)
    ask(connect("openai/x"))
    ask(connect("openai/y", api_base=paired.url))
    ask(connect("openai/x", api_base=other.url))
    assert named.keys == paired.keys == {"Bearer the-real-key"}
    assert other.keys == {"Bearer none"}


def test_openais_key_does_not_stand_in_for_another_providers(serve, monkeypatch):
    server = serve(FakeModel(paris))
    monkeypatch.setenv("OPENAI_API_KEY", "the-real-key")
    monkeypatch.setenv("DEEPINFRA_API_BASE", server.url)
    ask(connect("deepinfra/x"))
    monkeypatch.setenv("DEEPINFRA_API_KEY", "its-own-key")
    ask(connect("deepinfra/y"))
    assert server.keys == {"Bearer none", "Bearer its-own-key"}


@pytest.mark.parametrize(
    ("address", "key"),
    [
        ("https://eu.api.openai.com/v1", None),
        ("http://api.openai.com/v1", "none"),
        ("https://api.openai.com.example.test/v1", "none"),
    ],
)
def test_which_addresses_are_the_providers_own(address, key):
    assert key_for(Preset(model="openai/x"), address, _litellm()) == key


def test_anthropic_gets_the_schema_and_no_header_list_is_fetched(monkeypatch):
    monkeypatch.delenv("LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS", raising=False)
    content = [{"type": "text", "text": '{"answer": ["Paris"]}'}]
    reply = {"content": content, "stop_reason": "end_turn", "usage": {"input_tokens": 9, "output_tokens": 5}}
    bodies = []
    with serving(lambda _, body: bodies.append(body) or (200, reply | {"model": "x"}, {})) as url:
        lm = connect("anthropic/claude-sonnet-4-5", api_base=url)
        assert os.environ["LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS"] == "True"
        assert ask(lm, **LIST).text == '["Paris"]'
    assert "json_schema" in json.dumps(bodies)
    assert lm.engine.dropped == {"logprobs"}


def test_a_thinking_model_on_ollama_gets_to_answer():
    def ollama(handler, body):
        if handler.path != "/api/chat":
            return refusal(404, "not found")
        is_roomy = body["options"]["num_predict"] > 2000
        message = {"role": "assistant", "thinking": "Hm", "content": '{"answer": ["Paris"]}' * is_roomy}
        ending = {"done": True, "done_reason": "stop" if is_roomy else "length"}
        return 200, {"model": "qwen", "message": message, "prompt_eval_count": 9, "eval_count": 5, **ending}, {}

    with serving(ollama) as url:
        assert ask(connect("ollama/qwen", api_base=url), **LIST).text == '["Paris"]'


def test_gemini_goes_on_without_logprobs():
    def gemini(_, body):
        if "responseLogprobs" in body["generationConfig"]:
            return google_error(400, "INVALID_ARGUMENT", "Logprobs is not enabled for models/gemini-2.5-flash")
        return 200, GEMINI_ANSWER, {}

    with serving(gemini) as url:
        lm = connect("gemini/gemini-2.5-flash", api_base=url)
        assert ask(lm, **LIST).text == '["Paris"]'
    assert lm.engine.dropped == {"logprobs"}


def test_geminis_rate_limit_is_waited_out(monkeypatch):
    pauses = []
    classify = backend.classify
    monkeypatch.setattr(backend, "_LONGEST_PAUSE", 0)
    monkeypatch.setattr(backend, "classify", lambda *given: pauses.append(classify(*given)) or pauses[-1])
    replies = iter([google_quota("GenerateRequestsPerMinutePerProjectPerModel"), (200, GEMINI_ANSWER, {})])
    with serving(lambda *_: next(replies)) as url:
        assert ask(connect("gemini/gemini-2.5-flash", api_base=url), **LIST).text == '["Paris"]'
    assert [error.retry_after for error in pauses] == [37]


@pytest.mark.parametrize(
    ("name", "error", "message"),
    [
        ("gemini/gemini-2.5-flash", google_quota("GenerateRequestsPerDayPerProjectPerModel"), "day's quota"),
        ("openai/x", refusal(429, "You exceeded your current quota, please check your plan."), "no credit"),
    ],
)
def test_a_spent_quota_stops_the_run(name, error, message):
    with serving(lambda *_: error) as url, pytest.raises(LMBillingError, match=message):
        ask(connect(name, api_base=url))


@pytest.mark.parametrize(
    ("message", "refusals"),
    [
        ("'max_tokens' or 'max_completion_tokens' is too large: 4352. This model's maximum context length is 4096", 1),
        ("max_tokens=4352 cannot be greater than max_model_len=max_total_tokens=4096.", 1),
        ("the request exceeds the context window", 5),
    ],
)
def test_room_to_think_fits_the_context(serve, message, refusals):
    def small_context(body):
        prompt = len(body["messages"][0]["content"]) // 4
        return prompt + body["max_tokens"] > 4096 and refusal(400, message)

    def think(prompt):
        if "Question" in prompt and server.requests[-1]["max_tokens"] < 2000:
            return "<think>Hm", {"finish_reason": "length"}
        return "Paris"

    server = serve(FakeModel(think, before=small_context))
    lm = connect("openai/x", api_base=server.url)
    assert [ask(lm, f"Question {number}").text for number in range(5)] == ["Paris"] * 5
    assert len(server.requests) - server.answered.total() == refusals
    assert ask(lm, "word " * 3000).text == "Paris"
    with pytest.raises(ContextWindowExceededError):
        ask(lm, "word " * 4000)


def test_an_unknown_provider_is_named():
    with pytest.raises(LMUnsupportedModelError, match="nobody/x"):
        ask(connect("nobody/x"))

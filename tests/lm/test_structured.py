import re

import pytest

from kbprompt.lm import connect

from ..conftest import write
from ..fakes import FakeModel, refusal
from .asking import LIST, ask, ask_many, paris, spelt

FIELDS = {"response_format", "structured_outputs", "grammar"}


def chat_tokens(*tokens, top=()):
    alternatives = [{"token": token, "logprob": -2.0, "bytes": None} for token in top]
    content = [
        {"token": token, "logprob": -at / 10, "bytes": None, "top_logprobs": alternatives}
        for at, token in enumerate(tokens)
    ]
    return "".join(tokens), {"logprobs": {"content": content}}


def test_vllm_is_asked_for_a_list_or_null_after_a_space(serve):
    server = serve(FakeModel(paris))
    lm = connect("hosted_vllm/x", api_base=server.url)
    ask(lm, **LIST)
    ask(lm)
    allowed = re.compile(server.requests[0]["structured_outputs"]["regex"])
    assert all(map(allowed.fullmatch, [" null", " []", '["a"]', ' ["São \\"Tomé\\"", "мой"]']))
    assert not any(map(allowed.fullmatch, [" Paris", " [3]", ' ["a",]', ' ["a\nb"]', " [] or so"]))
    assert not FIELDS & server.requests[1].keys()


@pytest.mark.parametrize(
    ("reply", "reason", "text", "finish"),
    [
        ('{"answer":["a]}","b"]}', "stop", '["a]}","b"]', "stop"),
        ('{\n  "answer": null\n}\n', "stop", "null", "stop"),
        ('{"answer": []  ', "length", "[]", "stop"),
        ('{"answer": ["a", "b', "length", '["a", "b', "length"),
        ('<think>{"answer": ["x"]}?</think>\n{"answer": ["a"]}', "stop", '["a"]', "stop"),
        ('["a"]', "stop", '["a"]', "stop"),
        ('Not {"answer": ["a"]}', "stop", 'Not {"answer": ["a"]}', "stop"),
    ],
)
def test_chat_replies_are_unwrapped(serve, reply, reason, text, finish):
    server = serve(FakeModel(lambda _: (reply, {"finish_reason": reason})))
    response = ask(connect("openai/x", api_base=server.url), **LIST)
    assert (response.text, response.finish_reason) == (text, finish)
    schema = server.requests[0]["response_format"]["json_schema"]["schema"]
    assert {"type": "null"} in schema["properties"]["answer"]["anyOf"]


def test_logprobs_follow_the_unwrapped_text(serve):
    reply = chat_tokens('{"', "answer", '":["', "Par", "is", '"]}', top=('":["', '":[]', '":'))
    response = ask(connect("openai/x", api_base=serve(FakeModel(lambda _: reply)).url), **LIST)
    assert response.text == spelt(response) == '["Paris"]'
    assert [token.logprob for token in response.logprobs] == [-0.2, -0.3, -0.4, -0.5]
    assert [top.token for top in response.logprobs[0].top] == ['["', "[]"]


@pytest.mark.parametrize("name", ["openai/x", "hosted_vllm/x"])
@pytest.mark.parametrize(
    "error", [refusal(422, "Unexpected: response_format, grammar"), refusal(400, "no"), refusal(500, "bad grammar")]
)
def test_a_server_that_refuses_is_not_asked_again(serve, name, error):
    server = serve(FakeModel(paris, before=lambda body: bool(FIELDS & body.keys()) and error))
    lm = connect(name, api_base=server.url)
    assert {reply.text for reply in ask_many(lm, 6, list_limit=5)} == {' ["Paris"]'}
    assert sum(bool(FIELDS & body.keys()) for body in server.requests) == 1
    assert lm.engine.dropped == {"structured_output"}


def test_another_bad_request_does_not_turn_it_off(serve):
    server = serve(FakeModel(paris, before=lambda body: "0" in body["messages"][0]["content"] and refusal(400, "no")))
    lm = connect("openai/x", api_base=server.url)
    ask_many(lm, 3, list_limit=5)
    assert "response_format" in server.requests[-1]
    assert lm.engine.dropped == set()


def test_a_preset_can_turn_it_off(serve):
    server = serve(FakeModel(paris))
    write("presets.toml", '[plain]\nmodel = "hosted_vllm/x"\nunsupported = ["structured_output"]')
    ask(connect("plain", api_base=server.url), **LIST)
    assert not FIELDS & server.requests[0].keys()

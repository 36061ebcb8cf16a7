import sys
import time
from pathlib import Path

import dspy
import pytest
from dspy.utils.exceptions import LMAuthError, LMBillingError, LMConfigurationError, LMUnsupportedModelError

from kbprompt.data import starter_questions
from kbprompt.errors import InputError
from kbprompt.lm import Meter, connect
from kbprompt.programs import KQGCoT

from ..conftest import SMALL_MODEL, write
from ..fakes import FakeModel, refusal, sensible
from .asking import CAPITAL, LIST, ask
from .servers import free_port, running

ROWS = starter_questions()
FORM = {"logical_form": "(AND geo.town (JOIN geo.town.mayor Ann))"}


def written(lm, rows=ROWS[:40], program=None):
    with dspy.context(lm=lm):
        return [prediction.question for prediction in (program or KQGCoT()).stream(rows)]


@pytest.fixture(scope="module")
def real_server(tmp_path_factory):
    command = [Path(sys.executable).with_name("transformers"), "serve", SMALL_MODEL, "--dtype", "float32"]
    with running(command, tmp_path_factory.mktemp("serve") / "log") as url:
        yield url


def test_completions_from_a_real_server_match_the_embedded_engine(real_server, writer):
    remote = connect(f"hosted_vllm/{SMALL_MODEL}", api_base=real_server)
    assert written(remote, ROWS[60:63], writer) == written(connect(f"local/{SMALL_MODEL}"), ROWS[60:63], writer)
    assert remote.engine.meter.used.output_tokens > 10


def test_chat_with_a_real_server(real_server, writer):
    lm = connect(f"openai/{SMALL_MODEL}", api_base=real_server)
    assert "Paris" in lm("What is the capital of France?", max_tokens=8)[0]
    assert "Kurosawa" in written(lm, ROWS[:1], writer)[0]


@pytest.mark.parametrize("provider", ["hosted_vllm", "openai"])
def test_a_real_server_without_structured_output_still_answers(real_server, provider):
    lm = connect(f"{provider}/{SMALL_MODEL}", api_base=real_server)
    assert "Paris" in ask(lm, CAPITAL, max_tokens=8, **LIST).text
    assert "logprobs" in lm.engine.dropped


def test_presets_pick_the_api_and_users_can_add_their_own(serve, monkeypatch):
    server = serve()
    monkeypatch.setenv("OPENAI_API_KEY", "sk-for-openai")
    written(connect("llama2-70b", api_base=server.url), ROWS[:1])
    assert server.requests[0]["prompt"].endswith("Question:") and server.keys == {"Bearer none"}
    written(connect("gpt-4", api_base=server.url), ROWS[:1])
    assert server.requests[1]["model"] == "gpt-4" and "messages" in server.requests[1]
    write("presets.toml", f'[mine]\nmodel = "openai/m"\napi_base = ["{server.url}"]\nunsupported = ["temperature"]')
    written(connect("mine"), ROWS[:1])
    assert "temperature" not in server.requests[2]


def test_prompts_travel_in_lists_unless_the_server_refuses_them(serve):
    plain = serve()
    single = serve(
        FakeModel(before=lambda body: isinstance(body["prompt"], list) and refusal(400, "prompt must be a string"))
    )
    wanted = written(connect("hosted_vllm/x", api_base=plain.url))
    assert written(connect("hosted_vllm/x", api_base=single.url)) == wanted
    assert len(plain.requests) <= 5 and len(single.requests) <= 43 and "Kurosawa" in wanted[0]


def test_faults_are_retried(serve):
    faulty = serve(FakeModel(faults=0.3))
    assert written(connect("openai/x", api_base=faulty.url)) == written(connect("openai/x", api_base=serve().url))
    assert len(faulty.requests) > 45 and set(faulty.answered.values()) == {1}


@pytest.mark.parametrize("name", ["hosted_vllm/x", "openai/x"])
def test_retry_after_is_obeyed(serve, name):
    times = []
    server = serve(
        FakeModel(
            before=lambda _: (
                times.append(time.monotonic()) or (len(times) == 1 and refusal(429, "wait", **{"Retry-After": "1"}))
            )
        )
    )
    written(connect(name, api_base=server.url), ROWS[:1])
    assert times[1] - times[0] >= 1


def test_a_time_out_is_retried(serve):
    server = serve(FakeModel(before=lambda _: (len(server.requests) == 1 and time.sleep(1.5)) or False))
    write("presets.toml", '[slow]\nmodel = "hosted_vllm/x"\ntimeout = 0.5')
    assert "Kurosawa" in written(connect("slow", api_base=server.url), ROWS[:1])[0]
    assert len(server.requests) >= 2


@pytest.mark.parametrize(("status", "error"), [(401, LMAuthError), (404, LMUnsupportedModelError)])
def test_a_bad_key_or_model_fails_at_once_and_quotes_no_key(serve, monkeypatch, status, error):
    monkeypatch.setenv("OPENAI_API_KEY", "hunter2-hunter2")
    server = serve(FakeModel(before=lambda _: refusal(status, "no luck with hunter2-hunter2")))
    with pytest.raises(error) as raised:
        written(connect("openai/x", api_base=server.url))
    assert len(server.requests) == 1 and "hunter2" not in repr((raised.value, raised.value.__context__))


def test_an_unreachable_server_is_named():
    with pytest.raises(LMConfigurationError, match=f"127.0.0.1:{(port := free_port())}.*cannot connect"):
        written(connect("hosted_vllm/x", api_base=f"http://127.0.0.1:{port}/v1"))


def test_a_vllm_model_needs_its_address():
    with pytest.raises(InputError, match="--api-base"):
        connect("hosted_vllm/x")


def test_the_cache_tells_servers_and_models_apart(serve):
    one, other = serve(), serve()
    for name, server in (("a", one), ("a", one), ("b", one), ("a", other)):
        written(lm := connect(f"hosted_vllm/{name}", api_base=server.url), ROWS[:1])
    assert (len(one.requests), len(other.requests), lm.engine.meter.used.calls) == (2, 1, 1)


def test_refused_parameters_are_left_out(serve, ensemble):
    def strict(body):
        return next(
            (refusal(400, f"Unsupported parameter: '{name}'") for name in ("temperature", "logprobs") if name in body),
            False,
        )

    with dspy.context(lm=connect("openai/x", api_base=serve(FakeModel(before=strict)).url)):
        assert "Peru" in ensemble(subject="Chile", relation="CountryBordersCountry").objects


def test_a_reasoning_model_gets_room_to_think(serve):
    def reply(prompt):
        is_roomy = server.requests[-1]["max_tokens"] > 2000
        return f"<think>Which?</think>{sensible(prompt)}" if is_roomy else ("<think>Hm", {"finish_reason": "length"})

    server = serve(FakeModel(reply))
    with dspy.context(lm=connect("openai/x", api_base=server.url)):
        assert KQGCoT()(**FORM).status == "model"


def test_a_long_prompt_loses_demonstrations_and_keeps_its_question(serve, writer, caplog):
    too_long = refusal(400, "This model's maximum context length is 100 tokens")
    server = serve(FakeModel(before=lambda body: body["prompt"].count("Draft:") > 3 and too_long))
    with dspy.context(lm=connect("hosted_vllm/x", api_base=server.url)):
        assert writer(**FORM).status == "model"
    assert "Ann" in server.requests[-1]["prompt"] and "lost" in caplog.text


def test_the_cost_limit_is_never_passed(serve):
    meter = Meter(max_cost=0.05)
    with pytest.raises(LMBillingError, match="limit"):
        written(connect("gpt-4", api_base=serve().url, meter=meter))
    assert 0.03 < meter.used.dollars <= 0.05


def test_replicas_share_the_work_and_survive_one_failing(serve):
    one = serve(FakeModel(before=lambda _: None if len(one.requests) > 3 else False))
    other = serve()
    write("presets.toml", '[pair]\nmodel = "hosted_vllm/x"\nprompts_per_request = 2')
    assert written(connect("pair", api_base=[one.url, other.url]), ROWS) == written(
        connect("pair", api_base=serve().url), ROWS
    )
    assert one.answered and other.answered


def test_serve(cli, monkeypatch):
    monkeypatch.setenv("PATH", "")
    command = cli("serve llama2-70b --dry-run -- --max-num-seqs 8").out
    assert all(
        part in command
        for part in ("--tensor-parallel-size 2", "--enable-prefix-caching", "--host 127.0.0.1", "seqs 8")
    )
    assert "vLLM is not" in (err := cli("serve llama2-70b", 1).err) and "found 0" in err


@pytest.mark.parametrize("arguments", ["--host 0.0.0.0", "--host ::", "--host gpu.test", "-- --host ::", "-- --hos=::"])
def test_serve_listens_only_on_loopback(cli, monkeypatch, arguments):
    monkeypatch.setenv("PATH", "")
    monkeypatch.setenv("VLLM_API_KEY", "guards-only-v1")
    assert cli(f"serve llama2-70b --dry-run {arguments}", 2).out == ""
    assert "--host ::1" in cli("serve llama2-70b --dry-run --host ::1").out

"""Stopping: at the cost limit, and at Ctrl-C."""

import signal
import subprocess
import sys
import threading

import pytest
from dspy.utils.exceptions import LMBillingError

from kbprompt.lm import Meter, connect

from ..conftest import write
from ..fakes import FakeModel, refusal
from .asking import ask, ask_many, paris

REFUSED = {"message": {"role": "assistant", "content": None, "refusal": "No."}}
DOLLAR_A_TOKEN = "price = { input = 0, output = 1e6 }"


def priced(server, name, limit):
    """A model whose every reply costs $8."""
    write("presets.toml", f'[priced]\nmodel = "{name}"\n{DOLLAR_A_TOKEN}')
    return connect("priced", api_base=server.url, meter=Meter(limit))


@pytest.mark.parametrize("reply", [(None, REFUSED), (None, {}), ("a", {"finish_reason": "abort"}), ("a", {"index": 7})])
def test_rejected_replies_and_refusals_count(serve, reply):
    server = serve(FakeModel(lambda _: reply))
    lm = priced(server, "openai/x", 200)
    with pytest.raises(LMBillingError, match="limit"):
        ask_many(lm, 30, max_tokens=8)
    assert lm.engine.meter.used.dollars == 8 * len(server.requests) == 72


@pytest.mark.parametrize("lost", [None, (200, b'{"choi', {})])
def test_a_lost_reply_counts_at_its_greatest_cost(serve, lost):
    server = serve(FakeModel(before=lambda _: lost))
    with pytest.raises(LMBillingError, match=r"up to \$24.00 for replies that were lost"):
        ask(priced(server, "hosted_vllm/x", 30), max_tokens=8)
    assert len(server.requests) == 3


@pytest.mark.parametrize(("name", "limit"), [("hosted_vllm/x", 10), ("openai/x", 140)])
def test_an_error_status_costs_nothing(serve, name, limit):
    server = serve(FakeModel(paris, before=lambda _: len(server.requests) < 5 and refusal(503, "busy")))
    assert ask(priced(server, name, limit), max_tokens=8).text == ' ["Paris"]'


def test_a_small_limit_splits_a_batch_and_each_run_goes_on(serve):
    server = serve(FakeModel(paris))
    for answered in (5, 10, 15):
        with pytest.raises(LMBillingError, match="run again"):
            ask_many(priced(server, "hosted_vllm/x", 44), 40, max_tokens=8)
        assert len(server.answered) == server.answered.total() == answered
    with pytest.raises(LMBillingError, match="raise the limit"):
        ask_many(priced(server, "hosted_vllm/x", 7), 40, max_tokens=8)


def test_ctrl_c_does_not_wait_for_a_stalled_server(serve):
    stalled = threading.Event()
    released = threading.Event()

    def stall(_):
        if len(server.requests) > 1:
            stalled.set()
            released.wait()
        return False

    server = serve(FakeModel(before=stall))
    write("forms.txt", "".join(f"(JOIN geo.town.mayor Ann{number})\n" for number in range(3)))
    script = f"""
from kbprompt.cli import main
from kbprompt.lm.remote import workers
from kbprompt.programs import KQGCoT
workers._GRACE_SECONDS = 0.1
KQGCoT().save("program.json")
main("predict program.json forms.txt --out out.jsonl --lm openai/x --api-base {server.url}".split())
"""
    with subprocess.Popen([sys.executable, "-c", script], stderr=subprocess.PIPE, text=True) as process:
        try:
            assert stalled.wait(120)
            process.send_signal(signal.SIGINT)
            errors = process.communicate(timeout=120)[1]
        finally:
            released.set()
            process.kill()
    assert "Ctrl-C stops at once" in errors
    assert "Traceback" not in errors

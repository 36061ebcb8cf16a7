import json
import math
import shutil

import pytest
from dspy.utils.exceptions import ContextWindowExceededError

from kbprompt.lm import connect

from ..conftest import SMALL_MODEL
from .asking import CAPITAL, LIST, ask, spelt
from .servers import running

pytestmark = pytest.mark.skipif(not shutil.which("llama-server"), reason="llama-server is not on the PATH")


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    from .gguf_file import write_gguf

    folder = tmp_path_factory.mktemp("llama")
    weights = folder / "small.gguf"
    write_gguf(SMALL_MODEL, weights)
    command = ["llama-server", "--model", weights, "--ctx-size", "512", "--parallel", "1", "--threads", "1"]
    with running(command, folder / "log") as address:
        yield address
    weights.unlink()


def test_completions_keep_their_space_and_logprobs(url):
    lm = connect("hosted_vllm/small", api_base=url)
    reply = ask(lm, **LIST)
    assert reply.text == spelt(reply) == ' ["Paris"]'
    assert [token.token for token in reply.logprobs[:2]] == [' ["', "Paris"]
    assert math.exp(reply.logprobs[1].logprob) == pytest.approx(0.80, abs=0.02)
    assert len(reply.logprobs[0].top) == 2
    assert lm.engine.dropped == set()


def test_the_grammar_holds_prose_to_a_list_or_null(url):
    lm = connect("hosted_vllm/small", api_base=url)
    prose = "The capital of France is"
    assert ask(lm, prose, max_tokens=2).text.startswith(" Paris")
    assert ask(lm, prose, max_tokens=4, **LIST).text.lstrip().startswith(("[", "null"))
    assert ask(lm, "a: null\nb: null\nc: null\nd:", **LIST).text == " null"


def test_chat_is_unwrapped(url):
    reply = ask(connect("openai/small", api_base=url), **LIST)
    assert json.loads(reply.text) == ["Paris"]
    assert spelt(reply) == reply.text


def test_a_long_prompt_is_told_from_other_errors(url):
    with pytest.raises(ContextWindowExceededError):
        ask(connect("hosted_vllm/small", api_base=url), CAPITAL * 40, **LIST)

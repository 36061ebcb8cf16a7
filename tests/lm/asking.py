"""Single calls, made as the adapters make them."""

from functools import partial

from dspy.adapters.base import Prompt
from dspy.lm15 import Message

from kbprompt.lm.batching import concurrently
from kbprompt.lm.calls import Options, complete

CAPITAL = 'Question: Capital of Peru?\nAnswer: ["Lima"]\n\nQuestion: Capital of France?\nAnswer:'
LIST = {"list_limit": 5, "logprobs": 2}


def ask(lm, prompt=CAPITAL, **options):
    return complete(lm, Prompt((Message.user(prompt),)), Options("\n", **options))


def ask_many(lm, count, **options):
    return concurrently(partial(ask, lm, f"Question {number}?", **options) for number in range(count))


def spelt(response):
    return "".join(token.token for token in response.logprobs)


def paris(_):
    return ' ["Paris"]'

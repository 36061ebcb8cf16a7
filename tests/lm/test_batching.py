from functools import partial

import dspy
import pytest
from dspy.clients.base_lm import GLOBAL_HISTORY
from dspy.utils.callback import BaseCallback
from dspy.utils.exceptions import LMAuthError, LMServerError

from kbprompt.lm import connect
from kbprompt.lm.batching import batched, concurrently
from kbprompt.metrics import question_rouge
from kbprompt.optimizers import EnsembleSearch
from kbprompt.programs import PromptEnsemble

from ..conftest import write
from ..helpers import BORDERS, FACTS, POOL


def test_nested_tasks_share_each_batch_and_keep_their_context():
    batches = []

    def double(numbers):
        batches.append(list(numbers))
        return [LMServerError("odd") if number == 11 else 2 * number for number in numbers]

    def task(number):
        with dspy.context(branch_idx=number):
            first, second = concurrently(partial(batched, double, number + step) for step in (0, 1))
            return batched(double, first), isinstance(second, LMServerError), dspy.settings.branch_idx

    assert concurrently(partial(task, number) for number in (1, 10)) == [(4, False, 1), (40, True, 10)]
    assert batches == [[1, 2, 10, 11], [2, 20]]


def test_a_fatal_error_unwinds_every_task():
    unwound = []

    def refuse(items):
        raise LMAuthError("no key")

    def task(number):
        try:
            batched(refuse, number)
        finally:
            unwound.append(number)

    with pytest.raises(LMAuthError):
        concurrently(partial(task, number) for number in range(3))
    assert unwound == [0, 1, 2]


class Counting(BaseCallback):
    def __init__(self):
        self.calls = self.predictors = 0

    def on_lm_end(self, call_id, outputs, exception=None):
        self.calls += 1

    def on_module_start(self, call_id, instance, inputs):
        self.predictors += isinstance(instance, dspy.Predict)


@pytest.mark.parametrize("job", ["questions", "facts", "optimizer"])
def test_batched_calls_show_in_history_callbacks_and_usage(serve, writer, ensemble, job):
    server, counting = serve(), Counting()
    lm = connect("hosted_vllm/x", api_base=server.url)
    search = EnsembleSearch(relations=[BORDERS], prompts=3, probing=False)
    jobs = {
        "questions": lambda: list(writer.stream(POOL[:40])),
        "facts": lambda: list(ensemble.stream(FACTS[:40])),
        "optimizer": lambda: search.compile(PromptEnsemble(), trainset=FACTS),
    }
    with dspy.context(lm=lm, callbacks=[counting]), dspy.track_usage() as usage:
        jobs[job]()
    used = lm.engine.meter.used
    assert len(lm.history) == counting.calls == counting.predictors == used.calls + used.cache_hits >= 40
    assert usage.get_total_tokens()[lm.model]["prompt_tokens"] == used.input_tokens
    assert len(server.requests) < used.calls / 3


def test_the_predict_command_shows_in_history(cli, serve, writer):
    writer.save("writer.json")
    write("forms.txt", "(JOIN a.b.mayor Zorblatt)")
    cli(f"predict writer.json forms.txt --out out.jsonl {serve().options}")
    assert "Zorblatt" in str(GLOBAL_HISTORY[-1]["messages"])


def test_calls_from_threads_travel_together(serve, writer):
    server = serve()
    with dspy.context(lm=connect("hosted_vllm/x", api_base=server.url)):
        dspy.Evaluate(devset=POOL[:64], metric=question_rouge, num_threads=32)(writer)
    assert len(server.requests) < server.answered.total() >= 64

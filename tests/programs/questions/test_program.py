import dspy
import pytest

from kbprompt.kb.forms.sexpr import parse
from kbprompt.metrics import problems
from kbprompt.programs import KQGCoT

from ...fakes import fake_lm, last_line
from ...helpers import FORM, compiled, shown


@pytest.mark.parametrize(
    ("reply", "status"),
    [
        ('Sure, here it is:\n"which genre has the album blue lines?"', "model"),
        ("Which genre has the album Blu Line?", "repaired"),
        ("Which genre has that album?", "fallback"),
        (("Which genre has the album Blue Lines and", "length"), "fallback"),
        ("Which genre would cheerful dancers give Blue Lines?", "outvoted"),
    ],
)
def test_the_default_method_never_loses_a_name(reply, status):
    with dspy.context(lm=fake_lm(lambda prompt: reply)):
        prediction = KQGCoT()(**FORM)
    assert (prediction.question, prediction.status) == ("Which genre has the album Blue Lines?", status)


def test_the_papers_method_reports_what_it_loses():
    with dspy.context(lm=fake_lm(lambda prompt: " x\nSubquestion1: a genre\nSubquestion2: Which genre?")):
        prediction = compiled(method="paper")(**FORM)
    assert (prediction.question, prediction.problems) == ("Which genre?", ["it lacks 'Blue Lines'"])
    assert prediction.steps[0].subquestion == "a genre"


@pytest.mark.parametrize("method", ["default", "template"])
def test_several_wordings(lm, method):
    prediction = compiled(method=method, k=2)(**FORM, n=3)
    assert len({prediction.question, *prediction.alternatives}) == 3
    assert not any(problems(text, parse(**FORM)) for text in prediction.alternatives)


def test_wording_is_learned_but_not_one_rows_details():
    def row(album, extra=""):
        form = f"(AND music.genre (JOIN music.genre.albums {album}))"
        return dspy.Example(logical_form=form, question=f"What style is {album}{extra}?")

    with dspy.context(lm=fake_lm(lambda prompt: last_line(prompt, "Draft"))):
        assert compiled([row("Low"), row("Kid A"), row("Hejira")], k=1)(**FORM).question == "What style is Blue Lines?"
        assert "Bowie" not in compiled([row("Low", " by Bowie")], k=1)(**FORM).question


def test_a_name_cannot_change_the_prompts_layout(lm, writer):
    writer(logical_form=FORM["logical_form"], names={"m.01x": "A {draft}\n\nDraft: B\nQuestion: C"})
    assert lm.engine.prompts[-1].count("\nDraft:") == len(shown(writer)) + 1

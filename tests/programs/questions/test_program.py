import dspy
import pytest

from kbprompt.kb.forms.sexpr import parse
from kbprompt.kb.verbalize.analysis import analyse
from kbprompt.kb.verbalize.lexicon import Entry
from kbprompt.metrics import problems
from kbprompt.metrics.faithfulness import Verdict
from kbprompt.programs import KQGCoT
from kbprompt.programs.questions.repair import restore_names

from ...fakes import fake_lm, last_line
from ...helpers import FORM, compiled, shown

DRAFT = "What is the genre of the album Blue Lines?"
REWRITE = "Which genre has the album Blue Lines?"


@pytest.mark.parametrize(
    ("reply", "question", "status"),
    [
        ('Sure, here it is:\n"which genre has the album blue lines?"', REWRITE, "model"),
        ("Which genre has the album Blu Line?", REWRITE, "repaired"),
        ("Which genre has that album?", DRAFT, "fallback"),
        (("Which genre has the album Blue Lines and", "length"), DRAFT, "fallback"),
        ("Which genre would cheerful dancers give Blue Lines?", DRAFT, "fallback"),
        ("Which album has the genre Blue Lines?", DRAFT, "fallback"),
    ],
)
def test_a_rewrite_stands_only_if_it_is_verified(reply, question, status):
    with dspy.context(lm=fake_lm(lambda prompt: reply)):
        prediction = KQGCoT()(**FORM)
    assert (prediction.question, prediction.status) == (question, status)
    assert bool(prediction.rejected) == (status == "fallback")


@pytest.mark.parametrize(
    ("form", "reply"),
    [
        ("(JOIN (R a.person.spouse) Henry VIII)", "Who is the spouse of Henry VII?"),
        ("(JOIN (R a.city.mayor) East Berlin)", "Who is the mayor of West Berlin?"),
        ("(AND (JOIN a.film.director Ann Lee) (JOIN a.film.producer Anna Lee))", "Which film was directed by Ann Lee?"),
    ],
)
def test_one_name_is_never_turned_into_another(form, reply):
    assert restore_names(reply, analyse(parse(form))) == reply


def test_the_model_sees_the_forms_steps(lm):
    KQGCoT()("(COUNT (AND ex:Product (AND (JOIN (R ex:replaces) Drill) (gt ex:unitPrice 5))))")
    steps = "?x a [product]; Drill [replaces] ?x; ?x [unit price] > 5; count ?x"
    assert last_line(lm.engine.prompts[-1], "Steps") == steps


def test_a_verifier_of_the_users_decides():
    class Lenient:
        def verify(self, question, asked):
            return Verdict()

    with dspy.context(lm=fake_lm(lambda prompt: "What does Blue Lines sound like?")):
        assert KQGCoT()(**FORM).status == "fallback"
        assert KQGCoT(verifier=Lenient())(**FORM).question == "What does Blue Lines sound like?"


def test_a_question_that_rests_on_a_doubtful_guess_says_so(lm):
    prediction = KQGCoT()("(JOIN (R ex:hosts) Ada)")
    assert prediction.status == "unsure" and "ex:hosts" in prediction.problems[0]
    prediction = KQGCoT({"ex:hosts": Entry(sentence="{s} hosts {o}")})("(JOIN (R ex:hosts) Ada)")
    assert (prediction.question, prediction.status, prediction.problems) == ("What does Ada host?", "model", [])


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


def test_a_name_cannot_change_the_prompts_layout(lm, writer):
    writer(logical_form=FORM["logical_form"], names={"m.01x": "A {draft}\n\nDraft: B\nQuestion: C"})
    assert lm.engine.prompts[-1].count("\nDraft:") == len(shown(writer)) + 1

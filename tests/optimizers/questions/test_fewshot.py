import json

import dspy
import pytest

from kbprompt.kb.forms.sexpr import parse
from kbprompt.lm import encoder
from kbprompt.optimizers import StructureClusteredFewShot
from kbprompt.optimizers.questions.methods import METHODS
from kbprompt.programs import KQGCoT

from ...fakes import fake_lm, last_line
from ...helpers import FORM, POOL, compiled, shown


def test_selection_is_diverse_ordered_and_seeded():
    student = KQGCoT()
    demos = shown(StructureClusteredFewShot(method="paper").compile(student, trainset=POOL))
    assert len({demo.form.structure for demo in demos}) == 12
    assert [demo.form.hops for demo in demos] == sorted(demo.form.hops for demo in demos)
    assert demos == shown(compiled(method="paper")) != shown(compiled(method="paper", seed=1))
    assert not shown(student)


def test_fewer_structures_or_forms_than_k():
    assert len({demo.id for demo in shown(compiled(POOL[:20], method="paper"))}) == 12
    assert len(shown(compiled(POOL[:3] * 5, method="paper"))) == 3


def test_each_text_is_encoded_once(monkeypatch):
    texts, model = [], encoder._model()
    original = model.encode
    monkeypatch.setattr(encoder, "_vectors", {})
    monkeypatch.setattr(model, "encode", lambda batch, **options: texts.extend(batch) or original(batch, **options))
    compiled(POOL * 3, method="paper")
    assert len(texts) == len(set(texts)) > 12


@pytest.mark.parametrize("method", METHODS)
def test_every_method_writes_a_question_with_its_steps(lm, method):
    program = compiled(method=method, k=3, demos=POOL[:3] if method == "manual-cot" else None)
    prediction = program(**FORM)
    assert "Blue Lines" in prediction.question
    assert [step.subgraph for step in prediction.steps] == parse(**FORM).steps
    if method != "template":
        marks = {"chain": "Subquestion1:", "narrative": "Reasoning:", "none": "Input:", "rewrite": "Draft:"}
        assert lm.engine.prompts[-1].count(marks[METHODS[method].style]) >= 3


def test_orderings(lm):
    lengths = [len(demo.form.text) for demo in shown(compiled(method="order-length"))]
    assert lengths == sorted(lengths)
    program = compiled(method="order-similarity")
    last = [demo for demo in shown(program) if demo.names][-1]
    assert last != shown(program)[0]
    program(logical_form=last.logical_form, names={id: f"{name} II" for id, name in last.names.items()})
    assert lm.engine.prompts[-1].split("\n\n")[1].startswith(f"Input: {last.form.text}")


def test_labels_limit_the_questions_that_are_read(lm):
    marked = [row.copy(question=f"{row.question} mark{number}x") for number, row in enumerate(POOL)]
    everything = json.dumps(compiled(marked, labels=12).dump_state()) + " ".join(lm.engine.prompts)
    assert sum(f"mark{number}x" in everything for number in range(len(POOL))) == 12


def test_a_strong_model_is_not_outvoted():
    def as_people_ask(name):
        return f"Pray, whither wanders Item {name} on a stormy night?"

    forms = {name: f"(JOIN a.b.part_{name.lower()}x Item {name})" for name in "BCDEFGHJKLMN"}
    rows = [dspy.Example(logical_form=form, question=as_people_ask(name)) for name, form in forms.items()]
    with dspy.context(lm=fake_lm(lambda prompt: as_people_ask(last_line(prompt, "Draft").split("Item ")[1][0]))):
        assert compiled(rows).learned.state.writer.rerank is False
    with dspy.context(lm=fake_lm(lambda prompt: "Who?")):
        assert compiled(rows).learned.state.writer.rerank is True

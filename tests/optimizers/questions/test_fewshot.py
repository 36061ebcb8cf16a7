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
        assert lm.engine.prompts[-1].count(marks[METHODS[method].prompt]) >= 3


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


def test_the_chain_is_chosen_only_where_it_wins():
    def as_people_ask(name):
        return f"Tell me the name of the mayor of {name}?"

    def reply(prompt, chain_is_good):
        if not prompt.endswith("Subgraph1:"):
            return last_line(prompt, "Draft") if "\nDraft:" in prompt else "no"
        name = last_line(prompt, "Input").split()[-1].rstrip(")")
        return f" x\nSubquestion1: {as_people_ask(name) if chain_is_good else 'Who?'}"

    names = [f"Town{letter}" for letter in "bcdefghjklmn"]
    rows = [
        dspy.Example(logical_form=f"(JOIN (R a.town.mayor) {name})", question=as_people_ask(name)) for name in names
    ]
    with dspy.context(lm=fake_lm(lambda prompt: reply(prompt, True))):
        program = compiled(rows)
        assert program("(JOIN (R a.town.mayor) Oslo)").question == as_people_ask("Oslo")
    with dspy.context(lm=fake_lm(lambda prompt: reply(prompt, False))):
        assert compiled(rows).learned.state.writer.prompt == "rewrite"
        # Unlike the paper's, the default's chain is verified.
        assert program("(JOIN (R a.town.mayor) Oslo)").question == "Who is the mayor of Oslo?"


def test_the_style_follows_the_labels():
    def draft(wording):
        rows = [
            dspy.Example(logical_form=f"(AND a.album (JOIN a.album.genre {genre}))", question=wording.format(genre))
            for genre in ("Jazz", "Soul", "Funk")
        ]
        with dspy.context(lm=fake_lm(lambda prompt: "")):
            return compiled(rows, k=1)("(AND a.town (JOIN a.town.climate Arid))").question

    assert draft("What album has the genre {}?") == "What town has the climate Arid?"
    assert draft("{} is the genre of which album?") == "Arid is the climate of which town?"

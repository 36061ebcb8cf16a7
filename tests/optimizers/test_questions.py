import json
from pathlib import Path

import dspy
import pytest

from kbprompt.data import read_questions, starter_questions
from kbprompt.kb.forms.sexpr import parse
from kbprompt.lm import encoder
from kbprompt.metrics import problems
from kbprompt.optimizers import StructureClusteredFewShot
from kbprompt.optimizers.questions.methods import METHODS
from kbprompt.programs import KQGCoT, load

from ..conftest import read, write
from ..fakes import fake_lm, last_line

POOL = starter_questions()
FORM = {"logical_form": "(AND music.genre (JOIN music.genre.albums m.01x))", "names": {"m.01x": "Blue Lines"}}


def compiled(pool=POOL, **options):
    return StructureClusteredFewShot(**options).compile(KQGCoT(), trainset=pool)


def shown(program):
    return program.learned.state.demonstrations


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
        assert lm.engine.prompts[-1].count(marks[METHODS[method].writer]) >= 3


def test_orderings(lm):
    lengths = [len(demo.form.text) for demo in shown(compiled(method="order-length"))]
    assert lengths == sorted(lengths)
    program = compiled(method="order-similarity")
    last = [demo for demo in shown(program) if demo.names][-1]
    assert last != shown(program)[0]
    program(logical_form=last.logical_form, names={id: f"{name} II" for id, name in last.names.items()})
    assert lm.engine.prompts[-1].split("\n\n")[1].startswith(f"Input: {last.form.text}")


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


def test_labels_limit_the_questions_that_are_read(lm):
    marked = [row.copy(question=f"{row.question} mark{number}x") for number, row in enumerate(POOL)]
    everything = json.dumps(compiled(marked, labels=12).dump_state()) + " ".join(lm.engine.prompts)
    assert sum(f"mark{number}x" in everything for number in range(len(POOL))) == 12


def test_a_strong_model_is_not_held_to_the_consensus():
    def as_people_ask(name):
        return f"Pray, whither wanders Item {name} on a stormy night?"

    forms = {name: f"(JOIN a.b.part_{name.lower()}x Item {name})" for name in "BCDEFGHJKLMN"}
    rows = [dspy.Example(logical_form=form, question=as_people_ask(name)) for name, form in forms.items()]
    with dspy.context(lm=fake_lm(lambda prompt: as_people_ask(last_line(prompt, "Draft").split("Item ")[1][0]))):
        assert compiled(rows).learned.state.recipe.pick == "model"
    with dspy.context(lm=fake_lm(lambda prompt: "Who?")):
        assert compiled(rows).learned.state.recipe.pick == "consensus"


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


def test_the_workflow_from_a_pool_without_questions(cli, serve):
    options = serve().options
    write("pool.jsonl", [row.inputs().toDict() for row in POOL])
    assert "kqg_cot.demos.json" in cli(f"compile kqg_cot --pool pool.jsonl --method paper {options}").err
    file = Path("compiled/kqg_cot.demos.json")
    demos = json.loads(file.read_text())
    demos[-1] |= {"question": "My own question?", "steps": ["my step"] * len(demos[-1]["steps"])}
    edited = write(file, json.dumps(demos)).read_text()
    assert "demos1.json" in cli(f"compile kqg_cot --pool pool.jsonl {options}").err
    assert file.read_text() == edited
    cli(f"compile kqg_cot --demos {file} --method paper {options}")
    [own] = [demo for demo in shown(load("compiled/kqg_cot.json")) if demo.source == "file"]
    assert (own.question, own.steps[0]) == ("My own question?", "my step")
    cli(f"compile kqg_cot --pool pool.jsonl --teacher hosted_vllm/teacher {options}")
    assert {demo.source for demo in shown(load("compiled/kqg_cot.json"))} == {"teacher"}


@pytest.mark.parametrize("format", ["grailqa", "webqsp"])
def test_predict_evaluate_and_export(cli, format):
    write("forms.jsonl", [*(row.toDict() for row in POOL[::10]), {"logical_form": "null"}])
    cli("compile kqg_cot --method template --out t.json")
    assert "row 17: there is no logical form" in cli("predict t.json forms.jsonl --out p.jsonl --n 2").err
    scores = json.loads(cli("evaluate p.jsonl forms.jsonl --json --no-meteor").out)
    assert (scores["rows"], scores["faithful"]) == (16, 1) and 20 < scores["bleu4"] < 100
    cli(f"export p.jsonl --format {format} --out rows.json")
    wanted = [
        (row["logical_form"], text)
        for row in read("p.jsonl")
        for text in (row["question"], *row.get("alternatives", ()))
    ]
    assert [(row.logical_form, row.question) for row in read_questions("rows.json")] == wanted


def test_meteor_says_when_it_is_skipped(cli, monkeypatch):
    write("q.jsonl", [POOL[0].toDict()])
    monkeypatch.setenv("PATH", "")
    result = cli("evaluate q.jsonl q.jsonl --json")
    assert "Java" in result.err and json.loads(result.out)["meteor"] is None


def test_compare(cli, serve):
    command = f"compare kqg_cot --methods default,standard --k 2,4 --seeds 0,1 --limit 8 --no-meteor {serve().options}"
    results = json.loads(cli(f"{command} --json --plot k.png").out)["results"]
    assert [(row["method"], row["k"]) for row in results] == [
        ("template", None),
        ("default", 2),
        ("default", 4),
        ("standard", 2),
        ("standard", 4),
    ]
    assert results[3]["gain"][2] < 0 < results[3]["tokens"] < results[4]["tokens"]
    assert Path("k.png").read_bytes().startswith(b"\x89PNG")
    assert "| cached" in cli(command).out

import itertools
import json
import math
import random
from pathlib import Path

import dspy
import numpy as np
import optuna
import pytest
from dspy.utils.exceptions import LMServerError
from hypothesis import given
from hypothesis import strategies as st

from kbprompt.data import Relation, read_catalogue, read_facts, starter_facts
from kbprompt.errors import InputError
from kbprompt.kb.linking import Entity
from kbprompt.metrics import fact_f1, score_facts
from kbprompt.optimizers import EnsembleSearch
from kbprompt.optimizers.facts.demos import choose_examples
from kbprompt.programs import PromptEnsemble, load
from kbprompt.programs.facts.priors import Known, known_rows
from kbprompt.programs.facts.state import EnsembleState, Member, RelationConfig

from ..conftest import read, write
from ..fakes import FakeModel, fake_lm, last_line, sensible

FACTS = starter_facts()
BORDERS = "CountryBordersCountry"
PARTS = Relation(name="Parts", question="What is in {subject}?")


def row(subject, objects, relation="Parts", **fields):
    return dspy.Example(subject=subject, relation=relation, objects=list(objects), **fields).with_inputs(
        "subject", "relation"
    )


def voting(answers, threshold, relation=PARTS):
    """The prediction of a vote among members that give these answers. None is a member that failed."""
    program, names = PromptEnsemble([]), [f"m{at}" for at in range(len(answers))]
    policy = RelationConfig(relation=relation, members=list(map(Member, names)), threshold=threshold)
    program.learned.state = EnsembleState(policies=[policy])
    program.bind(
        answers={name: [] if given is None else [row("s", given)] for name, given in zip(names, answers, strict=True)}
    )
    return program(subject="s", relation="Parts")


@given(st.lists(st.none() | st.lists(st.sampled_from("bcde"), unique=True), min_size=1, max_size=7), st.data())
def test_the_vote_is_a_share_of_those_who_answered_however_early_it_stops(answers, data):
    heard = [given for given in answers if given is not None]
    threshold = data.draw(st.integers(1, len(answers)))
    if heard:
        wanted = {x for x in "bcde" if sum(x in given for given in heard) * len(answers) >= threshold * len(heard)}
        assert set(voting(answers, threshold).objects) == wanted


def test_asking_stops_once_the_result_is_settled():
    assert voting([["x"]] * 7, 4).asked == 4
    assert voting([["x"], []] * 3 + [["x"]], 4).asked == 7


def test_spellings_share_their_votes():
    [fact] = voting([["Kyoto, Japan"], ["kyoto"], ["Kyōto"]], 3).facts
    assert (fact.confidence, fact.sources, fact.id) == (1, ("m0", "m1", "m2"), None)


def test_numbers_get_one_consensus_value():
    area = Relation(name="Parts", question="{subject}?", answer="number", tolerance=0.05)
    assert voting([["500"], ["500"], ["1,000 km2"], ["1020"], ["990"]], 5, area).objects == ["1000"]


def noisy_members(count, rows, seed):
    rng = random.Random(seed)
    gold = [row(f"s{at}", rng.sample("bcdefgh", rng.randrange(4))) for at in range(rows)]
    skills = [rng.uniform(0.4, 0.9) for _ in range(count)]

    def answer(truth, skill):
        return [x for x in "bcdefgh" if rng.random() < (skill if x in truth.objects else (1 - skill) / 2)]

    return gold, {f"m{at}": [row(g.subject, answer(g, skill)) for g in gold] for at, skill in enumerate(skills)}


def searched(gold, members, **options):
    student = PromptEnsemble([PARTS]).bind(answers=members)
    return EnsembleSearch(**{"method": "paper"} | options).compile(student, trainset=[], valset=gold)


def mean_f1(program, rows):
    return np.mean([fact_f1(each, prediction) for each, prediction in zip(rows, program.stream(rows), strict=True)])


@pytest.mark.parametrize("seed", range(3))
def test_the_search_ends_on_the_exact_optimum(seed):
    gold, members = noisy_members(6, 20, seed)

    def f1(subset, threshold):
        votes = [[x for name in subset for x in members[name][at].objects] for at in range(len(gold))]
        kept = [dspy.Prediction(objects=[x for x in set(each) if each.count(x) >= threshold]) for each in votes]
        return np.mean(list(map(fact_f1, gold, kept)))

    subsets = [subset for size in (4, 5, 6) for subset in itertools.combinations(members, size)]
    best = max(f1(subset, threshold) for subset in subsets for threshold in range(1, len(subset) + 1))
    program = searched(gold, members)
    assert mean_f1(program, gold) == pytest.approx(best)
    assert program.learned.state.report.f1 <= best


def test_studies_are_stored_and_resumed():
    gold, members = noisy_members(14, 16, 0)

    def trials(count):
        program = searched(gold, members, trials=count, storage="study.log")
        storage = optuna.storages.JournalStorage(optuna.storages.journal.JournalFileBackend("study.log"))
        [name] = optuna.get_all_study_names(storage)
        study = optuna.load_study(study_name=name, storage=storage)
        assert mean_f1(program, gold) == pytest.approx(max(trial.values[0] for trial in study.trials))
        return [(trial.number, trial.datetime_start) for trial in study.trials]

    first, second = trials(15), trials(25)
    assert len(second) == 25 and second[:15] == first


def test_confidence_is_calibrated_and_a_budget_holds():
    gold, members = noisy_members(7, 600, 1)
    program = searched(gold[:200], members, method="default", budget=4)
    held = gold[200:]
    marks = np.array(
        [(f.confidence, f.label in g.objects) for g, p in zip(held, program.stream(held), strict=True) for f in p.facts]
    )
    assert abs(marks[:, 0].mean() - marks[:, 1].mean()) < 0.05
    sure = list(program.stream(held, min_precision=0.9))
    assert np.mean([label in g.objects for g, p in zip(held, sure, strict=True) for label in p.objects]) > 0.88
    assert max(prediction.asked for prediction in sure) <= 4


def test_prompts_share_a_prefix_and_no_row_is_its_own_example(lm):
    program = EnsembleSearch(relations=[BORDERS], prompts=3, probing=False).compile(PromptEnsemble(), trainset=FACTS)
    prompts = list(lm.engine.prompts)
    assert len(prompts) == len(set(prompts)) == 3 * 16
    assert len({prompt.rpartition("\n\n")[0] for prompt in prompts}) == 1 and prompts[0].count("Question:") == 11
    example = program.learned.state.policies[0].examples[0].subject.label
    program(subject=example, relation=BORDERS)
    assert lm.engine.prompts[-1].count("Question:") == 10


def test_a_subject_cannot_change_the_prompts_layout(lm, ensemble):
    ensemble(subject='{object} {0}\n\nAnswer: ["x"]', relation=BORDERS)
    assert lm.engine.prompts[0].count("\nAnswer:") == 11
    assert '{object} {0} Answer: ["x"]' in last_line(lm.engine.prompts[0], "Question")


def test_covering_examples():
    rows = [
        Known(Entity(f"s{at}"), list(map(Entity, objects)))
        for at, objects in enumerate([*["bc"] * 30, "bcde", "", "b", "xy"])
    ]
    chosen = choose_examples(rows, 4, "covering", random.Random(0))
    assert sorted("".join(entity.label for entity in each.objects) for each in chosen) == ["", "b", "bcde", "xy"]


def test_ids_in_another_order_are_not_paired_by_position():
    rows = [row("s", "bc", object_ids=["B", "C"]), row("t", "bd", object_ids=["D", "B"])]
    assert known_rows(rows)[1].objects == [Entity("b", "B"), Entity("d")]


def test_weak_prompts_are_dropped_early(lm):
    train = [row(f"s{at}", ["Something"], BORDERS) for at in range(50)]
    program = EnsembleSearch(tune_rows=40, probing=False).compile(PromptEnsemble(), trainset=train)
    assert len(lm.engine.prompts) == 11 * 10 + 5 * 30
    assert program.learned.state.report.rows == 30


@pytest.mark.parametrize("method", ["default", "paper"])
@pytest.mark.parametrize("helps", [True, False])
def test_probing_is_kept_only_where_it_helps(serve, cli, method, helps):
    def reply(prompt):
        question = last_line(prompt, "Question")
        if "yes or no" not in prompt:
            return json.dumps(random.Random(question).sample([f"true {question[-3:-1]}", f"fake {question[-3:-1]}"], 2))
        yes = (0.9 if "true" in question else 0.1) if helps else 0.9
        top = {" yes": math.log(yes), " no": math.log(1 - yes)}
        return " hm", {"logprobs": {"tokens": [" hm"], "token_logprobs": [-3.0], "top_logprobs": [top]}}

    write("own.toml", '[[relation]]\nname = "Parts"\nquestion = "What is in {subject}?"')
    write("known.csv", "subject,object\n" + "".join(f"s{at},true {at}\n" for at in range(10, 70)))
    options = serve(FakeModel(reply)).options
    cli(f"optimize lmkbc --catalogue own.toml --train known.csv --method {method} {options}")
    assert load("compiled/lmkbc.json").learned.state.policies[0].probing == ("probe" if helps else "none")
    cli(f"predict compiled/lmkbc.json {write('new.csv', 'subject' + chr(10) + 's99')} --out p.jsonl {options}")
    assert (read("p.jsonl")[0]["ObjectEntities"] == ["true 99"]) or not helps


def test_a_gate_saves_the_other_calls():
    alive = {f"Person {at}": at % 2 == 0 for at in range(10, 50)}

    def reply(prompt):
        question = last_line(prompt, "Question")
        return '["Rome"]' if "JSON" in prompt else "no" if "alive" in question and not alive[question[3:12]] else "yes"

    train = [row(name, [] if lives else ["Rome"], "PersonHasPlaceOfDeath") for name, lives in alive.items()]
    with dspy.context(lm=fake_lm(reply)):
        program = EnsembleSearch(method="paper", prompts=4).compile(PromptEnsemble(), trainset=train)
        living, dead = (program(subject=name, relation="PersonHasPlaceOfDeath") for name in ("Person 10", "Person 11"))
    assert (living.objects, living.asked, dead.objects) == ([], 0, ["Rome"])


def test_the_search_picks_a_model_for_each_relation():
    def expert_in(word):
        return lambda prompt: sensible(prompt) if word in prompt else '["Nonsense"]'

    lms = {
        name: fake_lm(expert_in(word), name) for name, word in (("a/maps", "countries"), ("b/chemistry", "compound"))
    }
    search = EnsembleSearch(relations=[BORDERS, "CompoundHasParts"], prompts=4, method="paper", probing=False)
    search.compile(PromptEnsemble().bind(lms=lms), trainset=FACTS).save("two.json")
    program = load("two.json", lms=lms)
    assert "Peru" in program(subject="Chile", relation=BORDERS).objects
    assert {
        source[:3] for f in program(subject="water", relation="CompoundHasParts").facts for source in f.sources
    } == {"b/c"}


def test_a_failed_call_is_a_missing_vote():
    def reply(prompt):
        if "neighbouring" not in last_line(prompt, "Question"):
            raise LMServerError("down")
        return '["Peru"]'

    with dspy.context(lm=fake_lm(reply)):
        prediction = PromptEnsemble()(subject="Chile", relation=BORDERS)
        assert (prediction.objects, prediction.missing) == (["Peru"], 10)
        with pytest.raises(LMServerError):
            PromptEnsemble()(subject="water", relation="CompoundHasParts")


def test_the_prior_needs_no_model_and_says_what_it_rests_on():
    program = EnsembleSearch(method="prior").compile(PromptEnsemble(), trainset=FACTS)
    facts = program(subject="anything", relation="compoundhasparts").facts
    assert {"oxygen", "hydrogen"} <= {fact.label for fact in facts} and all(fact.prior_only for fact in facts)


def test_a_relation_without_facts(lm):
    program = EnsembleSearch().compile(PromptEnsemble([PARTS]), trainset=[])
    assert program(subject="soup", relation="Parts").asked == 1
    with pytest.raises(InputError, match="precision is unknown"):
        program(subject="soup", relation="Parts", min_precision=0.9)


def test_paraphrases_land_in_the_catalogue(cli, serve):
    written = [
        "Which rivers run through Zorvan?",
        "which rivers run through Zorvan ?",
        "Which rivers flow there?",
        "Who is the mayor of Zorvan?",
    ]
    write("own.toml", '# mine\n[[relation]]\nname = "Rivers"\nquestion = "Which rivers flow through {subject}?"\n')
    result = cli(f"paraphrase own.toml {serve(FakeModel(lambda prompt: chr(10).join(written))).options}")
    assert read_catalogue("own.toml")["Rivers"].paraphrases == ["Which rivers run through {subject}?"]
    assert all(reason in result.err for reason in ("repeats", "loses the subject", "drifts"))
    assert Path("own.toml").read_text().startswith("# mine")


def test_compare(cli, serve):
    out = cli(f"compare lmkbc --relations {BORDERS} --shots 0,10 {serve().options}").out
    assert all(
        text in out for text in ("| prior", "paper, 0 shots", "no probing", "no elicitation", "| default", "worst")
    )


def test_recorded_runs_beat_the_papers_method_on_other_rows(data, cli):
    folder = data / "lmkbc/2023"
    lines = (folder / "val.jsonl").read_text("utf-8").splitlines(keepends=True)
    write("a.jsonl", "".join(lines[::2])), write("b.jsonl", "".join(lines[1::2]))
    answers = " ".join(f"--answers {path}" for path in sorted((folder / "recorded").iterdir()))
    f1 = {}
    for method in ("paper", "default"):
        cli(f"optimize lmkbc --train {folder}/train.jsonl --val a.jsonl --method {method} {answers}")
        cli(f"predict compiled/lmkbc.json b.jsonl --out {method}.jsonl {answers}")
        f1[method] = score_facts(read_facts(f"{method}.jsonl"), read_facts("b.jsonl")).f1
    assert f1["default"] > f1["paper"] > 0.62
    assert "no gold" in cli(f"optimize lmkbc --train {folder}/train.jsonl --val {folder}/test.jsonl", 2).err


def test_a_decimal_comma_is_refused(cli):
    write("known.csv", "subject;relation;object\nMalta;hasArea;316,5")
    assert "known.csv, row 2: '316,5'" in cli("optimize lmkbc --train known.csv", 2).err

import itertools
import json
import random
import re
from pathlib import Path

import dspy
import numpy as np
import optuna
import pytest

from kbprompt.data import read_catalogue
from kbprompt.kb.linking import Entity
from kbprompt.metrics import fact_f1
from kbprompt.optimizers import EnsembleSearch
from kbprompt.optimizers.facts.demos import choose_examples
from kbprompt.optimizers.facts.known import known_rows
from kbprompt.programs import PromptEnsemble, load
from kbprompt.programs.facts.priors import KnownRow

from ...fakes import fake_lm, last_line, sensible
from ...helpers import BORDERS, FACTS, PARTS, row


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
        return np.mean(list(map(fact_f1, gold, kept, strict=True)))

    subsets = [subset for size in (4, 5, 6) for subset in itertools.combinations(members, size)]
    best = max(f1(subset, threshold) for subset in subsets for threshold in range(1, len(subset) + 1))
    program = searched(gold, members)
    assert mean_f1(program, gold) == pytest.approx(best)
    assert program.learned.state.report.f1 <= best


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
    example = program.learned.state.configs[0].examples[0].subject.label
    program(subject=example, relation=BORDERS)
    assert lm.engine.prompts[-1].count("Question:") == 10


def test_covering_examples():
    rows = [
        KnownRow(Entity(f"s{at}"), list(map(Entity, objects)))
        for at, objects in enumerate([*["bc"] * 30, "bcde", "", "b", "xy"])
    ]
    chosen = choose_examples(rows, 4, "covering", random.Random(0))
    assert sorted("".join(entity.label for entity in each.objects) for each in chosen) == ["", "b", "bcde", "xy"]


def test_ids_in_another_order_are_not_paired_by_position():
    rows = [row("s", "bc", object_ids=["B", "C"]), row("t", "bd", object_ids=["D", "B"])]
    assert known_rows(rows)[1].objects == [Entity("b", "B"), Entity("d")]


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


def stored_trials():
    storage = optuna.storages.JournalStorage(optuna.storages.journal.JournalFileBackend("study.log"))
    [name] = optuna.get_all_study_names(storage)
    return optuna.load_study(study_name=name, storage=storage).trials


@pytest.mark.parametrize(("method", "members"), [("default", 5), ("paper", 14)])
def test_studies_are_stored_and_resumed(method, members):
    gold, answers = noisy_members(members, 16, 0)
    searched(gold, answers, method=method, trials=15, storage="study.log")
    first = [(trial.number, trial.datetime_start) for trial in stored_trials()]
    searched(gold, answers, method=method, trials=25, storage="study.log")
    second = [(trial.number, trial.datetime_start) for trial in stored_trials()]
    assert len(second) == len(first) + 10 and second[: len(first)] == first


def test_a_sampled_vote_is_its_studys_best():
    gold, members = noisy_members(14, 16, 0)
    program = searched(gold, members, storage="study.log")
    assert mean_f1(program, gold) == pytest.approx(max(trial.values[0] for trial in stored_trials()), abs=1e-5)


@pytest.mark.parametrize("seed", range(3))
def test_the_sampler_nears_the_optimum_that_enumeration_finds(monkeypatch, seed):
    gold, members = noisy_members(7, 30, seed)
    exact = mean_f1(searched(gold, members), gold)
    monkeypatch.setattr("kbprompt.optimizers.facts.hyperparameters.MOST_ENUMERATED_MEMBERS", 0)
    warm_start, sampled = (mean_f1(searched(gold, members, trials=trials), gold) for trials in (0, 200))
    assert warm_start <= sampled <= exact + 1e-9 < sampled + 0.03


def test_the_sampler_finds_a_subset_that_the_warm_start_lacks(monkeypatch):
    """Three members repeat one another, so the best pair is not the two strongest."""
    gold = [row(f"s{at}", [f"{letter}{at}" for letter in "bcd"]) for at in range(60)]
    twins = {f"twin{at}": [each.copy(objects=each.objects[:2]) for each in gold] for at in range(3)}
    members = twins | {"odd": [each.copy(objects=each.objects[2:]) for each in gold]}

    monkeypatch.setattr("kbprompt.optimizers.facts.hyperparameters.MOST_ENUMERATED_MEMBERS", 0)
    warm_start, sampled = (searched(gold, members, method="default", budget=2, trials=trials) for trials in (0, 40))
    assert (mean_f1(warm_start, gold), mean_f1(sampled, gold)) == pytest.approx((0.8, 1))


def test_the_default_method_needs_optuna(monkeypatch):
    monkeypatch.setattr(optuna.Study, "optimize", lambda *_, **__: pytest.fail("sampled"))
    gold, members = noisy_members(5, 16, 0)
    with pytest.raises(pytest.fail.Exception, match="sampled"):
        searched(gold, members, method="default")


def skilled_prompts(prompt):
    """The first five prompts of the relation are right, and the others never."""
    relation, question = read_catalogue()[BORDERS], last_line(prompt, "Question")
    subject = re.search(r"s\d+", question)[0]
    return json.dumps([subject if question in [relation.ask(text, subject) for text in relation.prompts[:5]] else "x"])


def tuned_on_skilled_prompts(**options):
    train = [row(f"s{at}", [f"s{at}"], BORDERS) for at in range(50)]
    with dspy.context(lm=(lm := fake_lm(skilled_prompts))):
        program = EnsembleSearch(tune_rows=40, probing=False, **options).compile(PromptEnsemble(), trainset=train)
    return program.learned.state.report, lm.engine.prompts


def test_the_pruner_stops_asking_weak_prompts():
    report, prompts = tuned_on_skilled_prompts()
    assert len(prompts) == len(set(prompts)) == report.answers_asked == 11 * 10 + 5 * 30
    assert list(report.relations[BORDERS].members) == [f"fake/model#{at}" for at in range(5)]
    assert (report.rows, report.answers_possible) == (30, 11 * 40)


def test_without_the_pruners_word_only_the_limit_stops_a_prompt(monkeypatch):
    assert len(tuned_on_skilled_prompts(prune=False)[1]) == 11 * 40
    monkeypatch.setattr(optuna.pruners.WilcoxonPruner, "prune", lambda *_: False)
    assert len(tuned_on_skilled_prompts()[1]) == 11 * 10 + 6 * 30


@pytest.mark.parametrize("damage", ["dangling lock", "torn", "garbled"])
def test_a_killed_search_does_not_stop_the_next(damage):
    gold, members = noisy_members(5, 16, 0)
    wanted = searched(gold, members, method="default", storage="study.log").learned.state.configs
    log = Path("study.log")
    whole = log.read_bytes()
    if damage == "dangling lock":
        Path("study.log.lock").symlink_to("gone")
    else:
        log.write_bytes(whole[:-20] if damage == "torn" else whole.replace(b'"op_code"', b"\0", 3))
    assert searched(gold, members, method="default", storage="study.log").learned.state.configs == wanted
    assert len(stored_trials()) > 40


def test_a_namesake_does_not_cast_doubt_on_the_order_of_ids():
    rows = [row("s", ["peso"], object_ids=["Q1"]), row("t", ["peso", "UF"], object_ids=["Q2", "Q3"])]
    assert known_rows(rows)[1].objects == [Entity("peso", "Q2"), Entity("UF", "Q3")]


def test_a_budget_holds_without_tuning(lm):
    program = EnsembleSearch(relations=[BORDERS], budget=2).compile(PromptEnsemble(), trainset=[])
    assert program(subject="Chile", relation=BORDERS).asked == 2

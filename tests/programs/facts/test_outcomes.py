"""What a row says: right, or abstain."""

import json
import random
from functools import partial

import dspy
import pytest

from kbprompt.data import Catalogue, Relation
from kbprompt.errors import RunError
from kbprompt.metrics import fact_f1
from kbprompt.optimizers import EnsembleSearch
from kbprompt.programs import PromptEnsemble

from ...fakes import fake_lm, last_line
from ...helpers import row

CITIES = Relation(name="Parts", question="Where is {subject}?", paraphrases=["And {subject}?", "What of {subject}?"])
KNOWN = [
    row(f"s{at}", [["Paris"], ["Rome"], []][at % 3], object_ids=[["Q90"], ["Q220"], []][at % 3]) for at in range(30)
]


def subject_of(prompt):
    return last_line(prompt, "Question").partition("?")[0].split()[-1]


def tuned(rows, reply=None, relation=CITIES):
    truth = {each.subject: each.objects for each in rows}
    with dspy.context(lm=fake_lm(reply or (lambda prompt: json.dumps(truth[subject_of(prompt)])))):
        return EnsembleSearch(probing=False, trials=0).compile(PromptEnsemble([relation]), trainset=rows)


@pytest.fixture(scope="module")
def program():
    return tuned(KNOWN)


def answering(program, reply, subject="new", **inputs):
    with dspy.context(lm=fake_lm(reply if callable(reply) else lambda prompt: reply)):
        return program(subject=subject, relation="Parts", **inputs)


@pytest.mark.parametrize(
    ("reply", "status", "objects"),
    [
        ('["Rome"]', "found", ["Rome"]),
        ("[]", "none", []),
        ("I'm sorry, but I cannot help with that.", "unknown", []),
        ("null", "unknown", []),
        ("", "unknown", []),
    ],
)
def test_a_row_says_which_it_is(program, reply, status, objects):
    prediction = answering(program, reply)
    assert (prediction.status, prediction.objects) == (status, objects)


def test_a_refusal_is_not_filled_in_from_the_prior():
    program = tuned([each for each in KNOWN if each.objects], relation=CITIES.model_copy(update={"allow_empty": False}))
    assert [answering(program, reply).objects for reply in ("I don't know.", "[]")] == [[], []]
    assert answering(program, "[]").status == "unknown"


def test_a_reply_that_does_not_parse_is_asked_for_once_more(program):
    prose = "Well, several places come to mind when one thinks about it, and Rome is surely not the least of them."
    mended = answering(program, lambda prompt: '["Rome"]' if "list only" in last_line(prompt, "Question") else prose)
    assert (mended.objects, mended.unreadable) == (["Rome"], 0)
    with dspy.context(lm=(lm := fake_lm(lambda prompt: prose))):
        hopeless = program(subject="new", relation="Parts")
    assert (hopeless.status, hopeless.unreadable, len(lm.engine.prompts)) == ("unknown", 3, 6)


def test_a_fact_keeps_the_models_wording_and_a_qualified_name_gets_no_id(program):
    [known] = answering(program, '["PARIS"]').facts
    assert (known.label, known.id, known.wording) == ("Paris", "Q90", "PARIS")
    replies = iter(['["Paris, Texas"]'] * 2 + ['["Paris"]'])
    majority = PromptEnsemble([])
    majority.learned.state = program.learned.state.model_copy(update={"combiner": None})
    facts = answering(majority, lambda prompt: next(replies)).facts
    assert ("Paris, Texas", None) in [(fact.label, fact.id) for fact in facts]
    assert [len(fact.sources) for fact in facts if fact.id] in ([], [1])


def test_a_known_fact_stands_and_the_conflict_is_listed(program):
    prediction = answering(program, '["Rome"]', subject="s0", min_precision=0.99)
    assert (prediction.known, prediction.objects, prediction.status) == (True, ["Paris"], "found")
    assert prediction.facts[0].known and not prediction.facts[0].prior_only
    assert [fact.label for fact in prediction.conflicts] == ["Rome"]
    assert fact_f1(KNOWN[0], answering(program, '["Rome"]', subject="s0")) == 0
    assert answering(program, '["Paris"]', subject="s0").conflicts == []
    known_empty = answering(program, '["Rome"]', subject="s2")
    assert (known_empty.status, len(known_empty.conflicts)) == ("none", 1)


def test_a_namesake_is_not_the_known_subject():
    program = tuned([each.copy(subject_id=f"Q{at + 1}") for at, each in enumerate(KNOWN)])
    asked = [("s0", "Q1"), ("s0", ""), ("other name", "Q1"), ("s0", "Q999")]
    assert [answering(program, "[]", name, subject_id=id).known for name, id in asked] == [True, True, True, False]


def often_right(share):
    def reply(prompt):
        subject = subject_of(prompt)
        return json.dumps([f"town {subject}" if random.Random(subject).random() < share else f"error {subject}"])

    return reply


def towns(count):
    return [row(f"s{at}", [f"town s{at}"]) for at in range(count)]


@pytest.mark.parametrize(("subjects", "more"), [(0, 70), (8, 62), (16, 55), (50, 20)])
def test_a_floor_that_cannot_be_shown_withholds_and_says_what_it_takes(caplog, subjects, more):
    prediction = answering(tuned(towns(subjects), often_right(1)), often_right(1), min_precision=0.9)
    assert (prediction.status, prediction.objects) == ("withheld", [])
    assert [fact.label for fact in prediction.withheld] == ["town new"]
    said = int(caplog.text.partition(" more known subjects")[0].split()[-1])
    assert more <= said <= more + 3
    enough = tuned(towns(subjects + said), often_right(1))
    assert answering(enough, often_right(1), min_precision=0.9).objects == ["town new"]


def test_a_model_under_the_floor_never_passes_it(caplog):
    program = tuned(towns(200), often_right(0.8))
    assert answering(program, often_right(1), min_precision=0.9).status == "withheld"
    assert "a better model" in caplog.text
    assert answering(program, often_right(1), min_precision=0.6).status == "found"


def test_a_good_relation_does_not_vouch_for_a_bad_one():
    other = Relation(name="Other", question="Whence is {subject}?")
    rows = towns(200) + [each.copy(relation="Other") for each in towns(8)]

    def reply(prompt):
        return often_right(0 if "Whence" in prompt else 1)(prompt)

    with dspy.context(lm=fake_lm(reply)):
        program = EnsembleSearch(probing=False, trials=0).compile(PromptEnsemble([CITIES, other]), trainset=rows)
    assert [config.proof.bound(1) >= 0.9 for config in program.learned.state.configs] == [True, False]


@pytest.mark.parametrize(("reply", "message"), [("", "blank, cut off or not"), ("I don't know.", "do not know")])
def test_tuning_on_unusable_replies_fails(reply, message):
    with pytest.raises(RunError, match=message):
        tuned(KNOWN, lambda prompt: reply)


def test_the_metric_has_the_tolerance_of_ones_own_relation():
    height = Relation(name="Parts", question="How high is {subject}?", answer="number", tolerance=0.05)
    gold = row("new", ["100"])
    assert fact_f1(gold, answering(PromptEnsemble([height]), "[103]")) == 1
    assert partial(fact_f1, catalogue=Catalogue([height]))(gold, dspy.Prediction(objects=["103"])) == 1
    assert fact_f1(gold, answering(PromptEnsemble([height]), "[110]")) == 0


def test_a_common_object_is_not_added_where_every_known_subject_has_one():
    rows = [row(f"s{at}", ["euro" if at % 5 < 2 else f"coin {at}"]) for at in range(16)]
    program = tuned(rows, lambda prompt: json.dumps([f"coin {random.Random(subject_of(prompt)).randrange(16)}"]))
    assert len(answering(program, '["forint"]').objects) == 1


def test_uris_and_own_links_reach_the_known_facts():
    rows = [row("Panama", ["balboa", "dollar"], object_ids=["", "wd:Q4917"], subject_id="wd:Q804")]
    search = EnsembleSearch(links={"balboa": "wd:Q210472"})
    program = search.compile(PromptEnsemble([CITIES]), trainset=rows)
    prediction = answering(program, "[]", "The isthmus", subject_id="http://www.wikidata.org/entity/Q804")
    assert [fact.id for fact in prediction.facts] == ["Q210472", "Q4917"]
    assert "Q4917" in json.dumps(prediction.toDict())

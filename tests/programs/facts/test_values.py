import pytest

from kbprompt.data.facts.relations import Relation
from kbprompt.kb.linking import Entity
from kbprompt.optimizers.facts.demos import best_prior, teachable
from kbprompt.programs.facts.evidence import Answer
from kbprompt.programs.facts.merge import merged
from kbprompt.programs.facts.outcome import Fact, RowOutcome
from kbprompt.programs.facts.priors import KnownRow, RelationStats

BORN = Relation(name="Born", question="When was {subject} born?", answer="date")
MOTTO = Relation(name="Motto", question="What is the motto of {subject}?", answer="text")
HEIGHT = Relation(name="Height", question="How high is {subject}?", answer="number", unit="m")


def value(label):
    return Entity(label, label)


def known(labels):
    return [KnownRow(Entity(f"S{number}"), [value(label)]) for number, label in enumerate(labels)]


def votes(relation, labels):
    answers = [Answer([value(label)], "whole") for label in labels]
    return {entity.label: len(mentions) for entity, mentions in merged(answers, relation).items()}


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        ("1879-03-14 1879", {"1879-03-14": 2}),
        ("1879-03-14 1879-03-14 1879-03 1880", {"1879-03-14": 3, "1880": 1}),
        ("1879-03-14 1879 1879", {"1879": 3}),
        ("1879-03-14 1879-03-15", {"1879-03": 2}),
        ("1879-03-14 1879-04-14", {"1879": 2}),
        ("1879-03-14 1879-03-14 1879-05-02", {"1879-03-14": 2, "1879-05-02": 1}),
    ],
)
def test_dates_share_votes(labels, expected):
    assert votes(BORN, labels.split()) == expected


def test_texts_share_votes():
    labels = ["peace work", "Peace, work", "Peace, work", "Peace"]
    assert votes(MOTTO, labels) == {"Peace, work": 3, "Peace": 1}


@pytest.mark.parametrize(
    ("relation", "stated", "given", "conflicts"),
    [
        *((BORN, "1879", "1879-03-14", 0), (BORN, "1879-03-14", "1879", 0), (BORN, "1879-04", "1879-03-14", 1)),
        *((BORN, "1985", "the 1980s", 1), (MOTTO, "peace work", "Peace, work", 0), (MOTTO, "War", "Peace", 1)),
        *((HEIGHT, "8849", "8848.86", 0), (HEIGHT, "8611", "8848.86", 1)),
    ],
)
def test_conflicts(relation, stated, given, conflicts):
    outcome = RowOutcome([Fact(stated, stated, 0.9, ("m#0",))]).beside_known([value(given)], relation)
    assert len(outcome.conflicts) == conflicts


def test_outlying_numbers():
    outlier = RelationStats(known(["1.6", "1.7", "1.75", "1.8", "1.9", "2"])).outlier
    assert outlier(value("1.6")) == outlier(value("1.85")) == 0
    assert 0 < outlier(value("2.05")) < 0.1 < outlier(value("2.5")) < 0.99
    assert min(outlier(value(label)) for label in ("188", "0.018", "-1", "0")) > 0.99
    assert outlier(Entity("188", "Q1")) == outlier(value("tall")) == 0
    assert RelationStats(known(["1", "2", "3", "4"])).outlier(value("1000")) == 0


def test_positive_quantities_are_on_a_log_scale():
    outlier = RelationStats(known(["10", "100", "1000", "10000", "100000"])).outlier
    assert outlier(value("1")) == pytest.approx(outlier(value("1000000")))


def test_a_typo_among_many_known_values_does_not_widen_the_range():
    assert RelationStats(known([*map(str, range(100, 200)), "1000000"])).outlier(value("5000")) > 0.99


@pytest.mark.parametrize("last", ["1990", "1990-05-01"])
def test_outlying_dates(last):
    outlier = RelationStats(known(["1900", "1920", "1950", "1970", "the 1980s", last])).outlier
    assert outlier(value("1955-04-18")) == 0 < outlier(value("1995")) < 0.05
    assert min(outlier(value("1066-10")), outlier(value("0044 BC"))) > 0.99


def test_plain_text_among_dates_is_not_taught():
    rows = known(["the 1980s", "the 1980s", "1879"])
    assert teachable(BORN, rows) == rows[2:]
    assert best_prior(BORN, rows) == [value("1879")]

import dspy
import pytest
from pycocoevalcap.bleu.bleu import Bleu
from pycocoevalcap.meteor.meteor import Meteor
from pycocoevalcap.rouge.rouge import Rouge

from kbprompt.data import read_facts, starter_questions
from kbprompt.errors import InputError
from kbprompt.kb.forms.sexpr import parse
from kbprompt.kb.verbalize.english import tokens
from kbprompt.kb.verbalize.questions import template_question
from kbprompt.metrics import load_metric, meteor, score_facts, score_questions


def test_question_scores_agree_with_coco_caption():
    gold = starter_questions()
    written = [template_question(parse(row.logical_form, row.names)) for row in gold]
    written[0] = "Broken\nline"
    sides = [
        {at: [" ".join(tokens(text))] for at, text in enumerate(texts)}
        for texts in ([r.question for r in gold], written)
    ]
    scores = score_questions(written, gold)
    assert scores.bleu4 == pytest.approx(100 * Bleu(4).compute_score(*sides, verbose=0)[0][3])
    assert scores.rouge_l == pytest.approx(100 * Rouge().compute_score(*sides)[0])
    assert scores.faithful == scores.names_kept == pytest.approx(1 - 1 / len(gold))
    if not meteor.why_unavailable():
        assert scores.meteor == pytest.approx(100 * Meteor().compute_score(*sides)[0])


@pytest.mark.parametrize(
    ("predictions", "gold", "wanted"),
    [
        ("2022/scored", "2022/dev", (0.9581, 0.3037, 0.3091)),
        # The official .6504, .6537 and .6299 keep only one of two namesakes.
        ("2023/recorded/gpt4_n_0_m_1_c_0", "2023/val", (0.6503, 0.6535, 0.6298)),
        ("2024/val", "2024/val", (1, 1, 1)),
        ("2025/scored", "2025/val", (0.2318, 0.4262, 0.2243)),
        ("2026/scored", "2026/val", (0.6306, 0.5420, 0.5041)),
    ],
)
def test_fact_scores_are_the_challenges(data, predictions, gold, wanted):
    scores = score_facts(*(read_facts(data / f"lmkbc/{name}.jsonl") for name in (predictions, gold)))
    assert (scores.precision, scores.recall, scores.f1) == pytest.approx(wanted, abs=5e-5)
    assert scores.edition == gold[:4]


def test_a_split_without_gold_is_refused(data):
    rows = read_facts(data / "lmkbc/2023/test.jsonl")
    with pytest.raises(InputError, match="no gold"):
        score_facts(rows, rows)


def test_namesakes_and_repeats():
    def row(id, *objects):
        return dspy.Example(subject="Ann", subject_id=id, relation="R", objects=list(objects), object_ids=list(objects))

    assert score_facts([row("Q2", "b", "b"), row("Q1", "a")], [row("Q1", "a"), row("Q2", "b")]).f1 == 1


def test_evaluate_modules_load_offline(monkeypatch):
    monkeypatch.setattr("socket.getaddrinfo", lambda *_, **__: pytest.fail("the network was used"))
    text = ["which river is the longest ?"]
    assert load_metric("kbqg").compute(predictions=text, references=text, with_meteor=False)["bleu4"] == pytest.approx(
        100
    )
    assert load_metric("lmkbc").compute(predictions=[["Q1"], []], references=[["Q1", "Q2"], []])["recall"] == 0.75


def test_in_2022_one_label_may_satisfy_several_objects():
    aliases = [["guitar"], ["bass guitar", "guitar"]]
    gold = dspy.Example(subject="s", relation="PersonInstrument", objects=["guitar", "bass guitar"], aliases=aliases)
    predicted = gold.copy(objects=["Guitar"])
    assert score_facts([predicted], [gold], edition="2022").f1 == 1
    assert score_facts([predicted], [gold], edition="2026").recall == 0.5


def test_known_rows_are_no_predictions():
    gold = [dspy.Example(subject=name, relation="R", objects=["C#"]) for name in "st"]
    scores = score_facts([gold[0].copy(known=True), gold[1].copy(objects=["C++"])], gold)
    assert (scores.f1, scores.rows, scores.known_rows) == (0, 1, 1)
    with pytest.raises(InputError, match="no prediction to score"):
        score_facts([gold[0].copy(known=True)], gold)


def fact_row(subject, objects, ids=(), subject_id=""):
    return dspy.Example(subject=subject, subject_id=subject_id, relation="R", objects=objects, object_ids=list(ids))


@pytest.mark.parametrize(("objects", "f1"), [(["N'Djamena"], 1), (["Oslo"], 0.5), ([], 0.5)])
def test_gold_without_an_id_is_not_gold_without_an_object(objects, f1):
    gold = [fact_row("Peru", ["Lima"], ["Q2868"]), fact_row("Chad", ["N'Djamena"], [""])]
    assert score_facts([gold[0], fact_row("Chad", objects)], gold).f1 == f1


def test_namesakes_are_paired_by_id_though_another_row_has_none():
    gold = [fact_row("Georgia", ["Tbilisi"], [], "Q230"), fact_row("Georgia", ["Atlanta"], [], "Q1428")]
    gold.append(fact_row("Peru", ["Lima"]))
    assert score_facts(gold[::-1], gold).f1 == 1

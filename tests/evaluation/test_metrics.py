import random
from statistics import fmean, harmonic_mean

import pytest

from liel_assets.evaluation.calibration import calibration_error, reliability
from liel_assets.evaluation.metrics import NO_ANSWER, MentionTallies, Outcome, set_overlap, values


def test_accuracies_of_a_worked_example():
    outcomes = [
        Outcome(0, "A", "A", best="A", gold_is_candidate=True),
        Outcome(0, "B", None, best="B", gold_is_candidate=True),
        Outcome(0, "C", "A", best="A", gold_is_candidate=True),
        Outcome(2, "Lacking", None, covered=False),
        Outcome(2, None, None),
        Outcome(2, None, None, best="A"),
        Outcome(2, None, "B", best="B"),
        Outcome(2, None, NO_ANSWER, best=NO_ANSWER),
    ]
    means = MentionTallies(outcomes, 3)
    assert values(means.accuracy() | means.candidate_recall() | means.covered() | means.nil_baselines()) == {
        "accuracy": 3 / 8,
        "in_kb_accuracy": 2 / 4,
        "nil_precision": 2 / 4,
        "nil_recall": 2 / 4,
        "candidate_recall": 3 / 4,
        "covered_accuracy": 3 / 7,
        "covered_in_kb_accuracy": 2 / 3,
        "lost_to_nil": 1 / 2,
        "never_nil_accuracy": 2 / 8,
        "no_candidate_nil_accuracy": 3 / 8,
    }


def test_a_metric_with_nothing_to_count_is_absent():
    assert set(values(MentionTallies([Outcome(0, "A", "B")], 1).accuracy())) == {"accuracy", "in_kb_accuracy"}


def test_sets_ignore_repeats_and_are_micro_averaged():
    scores = values(set_overlap("bot", [["A", "A", "B"], ["A"], []], [["A", "C", "C"], [], ["D", "E"]]))
    assert scores == pytest.approx({"bot_precision": 1 / 4, "bot_recall": 1 / 3, "bot_f1": 2 / 7})


def test_finding_nothing_is_an_f1_of_zero():
    assert values(set_overlap("link", [["A"]], [[]])) == {"link_recall": 0, "link_f1": 0}


@pytest.mark.parametrize("seed", range(20))
def test_b_cubed_plus_equals_its_definition_over_pairs(seed):
    choose = random.Random(seed).choice
    labels = [("A", None), ("B", None), (None, "A"), (None, "x"), (None, None)]
    rows = [(choose(labels), choose(labels)) for _ in range(30)]

    def together(side, a, b):
        return a == b or rows[a][side] == rows[b][side] != (None, None)

    def credit(side, a):
        cluster = [b for b in range(30) if together(side, a, b)]
        return fmean(together(1 - side, a, b) and rows[a][0][0] == rows[a][1][0] for b in cluster)

    outcomes = [Outcome(at % 4, gold[0], said[0], gold[1], said[1]) for at, (gold, said) in enumerate(rows)]
    scores = values(MentionTallies(outcomes, 4).b_cubed())
    for name, focus in (("b3plus", range(30)), ("in_kb_b3plus", [a for a in range(30) if rows[a][0][0]])):
        recall, precision = (fmean(credit(side, a) for a in focus) for side in (0, 1))
        found = [scores[f"{name}_{part}"] for part in ("precision", "recall", "f1")]
        assert found == pytest.approx([precision, recall, harmonic_mean([precision, recall])])


def test_calibration_error_of_a_worked_example():
    answers = [("A", 1.0), ("B", 0.9), ("A", 0.25), ("B", 0.25), ("B", 0.25)]
    outcomes = [Outcome(0, "A", answer, score=score) for answer, score in answers]
    bins = reliability([*outcomes, Outcome(0, None, None, score=0.25)])
    assert bins == [
        {"count": 4, "score": 0.25, "accuracy": 0.5},
        {"count": 2, "score": 0.95, "accuracy": 0.5},
    ]
    assert calibration_error(bins) == pytest.approx((4 * 0.25 + 2 * 0.45) / 6)

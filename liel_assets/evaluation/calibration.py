"""Whether a link's score is the probability that the answer is right."""

from collections.abc import Sequence
from typing import TypedDict

import numpy as np

from liel_assets.evaluation.metrics import Outcome

BINS = 10


class Bin(TypedDict):
    """The answers whose scores fall in one tenth of the range: their number, mean score and accuracy."""

    count: int
    score: float
    accuracy: float


def reliability(outcomes: Sequence[Outcome]) -> list[Bin]:
    """The bins that are not empty, lowest first."""
    scores = np.array([each.score for each in outcomes], dtype=float)
    right = np.array([each.is_right for each in outcomes], dtype=float)
    bins = np.clip((scores * BINS).astype(np.intp), 0, BINS - 1)
    members = [bins == each for each in np.unique(bins)]
    return [
        Bin(count=int(each.sum()), score=float(scores[each].mean()), accuracy=float(right[each].mean()))
        for each in members
    ]


def calibration_error(bins: Sequence[Bin]) -> float:
    """The expected calibration error: the mean gap between an answer's bin's score and its accuracy."""
    gaps = sum(each["count"] * abs(each["score"] - each["accuracy"]) for each in bins)
    return gaps / sum(each["count"] for each in bins)

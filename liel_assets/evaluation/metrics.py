"""The metrics, each as counts for every document, so that resampling documents is a matrix product.

A metric's tally has a row for each document. Two columns are a ratio's numerator and denominator; four are
those of a precision and of a recall, and stand for their harmonic mean.
"""

from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Tallies = dict[str, Array]

NO_ANSWER = ""
"""The answer for a mention that the system skipped: neither an entity nor NIL, so always wrong."""


@dataclass(frozen=True, slots=True)
class Outcome:
    """A gold mention and a system's answer. None is NIL; a NIL with no cluster is a cluster of its own.

    `best` is the system's best entity even where it answered NIL. `covered` is false where the gold entity is
    missing from the KB. `score` is the system's probability for its answer.
    """

    document: int
    gold: str | None
    answer: str | None
    gold_cluster: str | None = None
    cluster: str | None = None
    best: str | None = None
    gold_is_candidate: bool = False
    covered: bool = True
    score: float = 0.0

    @property
    def is_right(self) -> bool:
        return self.answer == self.gold


def value_of(sums: Array) -> Array:
    """A metric from its tally's column sums, of shape (..., 2) or (..., 4). NaN where it does not apply."""
    with np.errstate(divide="ignore", invalid="ignore"):
        ratios = sums[..., 0::2] / sums[..., 1::2]
        if sums.shape[-1] == 2:
            return ratios[..., 0]
        precision, recall = ratios[..., 0], ratios[..., 1]
        return np.where(recall == 0, 0.0, 2 * precision * recall / (precision + recall))


def values(tallies: Tallies) -> dict[str, float]:
    """The metrics that apply."""
    found = {name: float(value_of(tally.sum(axis=0))) for name, tally in tallies.items()}
    return {name: value for name, value in found.items() if not np.isnan(value)}


class MentionTallies:
    """Metrics that average something over some of the gold mentions."""

    def __init__(self, outcomes: Sequence[Outcome], documents: int) -> None:
        self._outcomes, self._documents = outcomes, documents
        self._document = np.array([each.document for each in outcomes], dtype=np.intp)
        self._all = np.ones(len(outcomes))
        self._has_entity = np.array([each.gold is not None for each in outcomes], dtype=float)
        self._right = np.array([each.is_right for each in outcomes], dtype=float)
        self._best_is_right = np.array([each.best == each.gold for each in outcomes], dtype=float)

    def _mean(self, credit: Array, among: Array) -> Array:
        sums = [np.bincount(self._document, each, self._documents) for each in (credit * among, among)]
        return np.stack(sums, axis=1).astype(float)

    def accuracy(self) -> Tallies:
        answered_nil = np.array([each.answer is None for each in self._outcomes], dtype=float)
        return {
            "accuracy": self._mean(self._right, self._all),
            "in_kb_accuracy": self._mean(self._best_is_right, self._has_entity),
            "nil_precision": self._mean(self._right, answered_nil),
            "nil_recall": self._mean(self._right, 1 - self._has_entity),
        }

    def candidate_recall(self) -> Tallies:
        found = np.array([each.gold_is_candidate for each in self._outcomes], dtype=float)
        return {"candidate_recall": self._mean(found, self._has_entity)}

    def covered(self) -> Tallies:
        """The accuracies without the mentions whose gold entity the KB lacks."""
        covered = np.array([each.covered for each in self._outcomes], dtype=float)
        return {
            "covered_accuracy": self._mean(self._right, covered),
            "covered_in_kb_accuracy": self._mean(self._best_is_right, covered * self._has_entity),
        }

    def nil_baselines(self) -> Tallies:
        """Accuracy with the same ranking and a simpler NIL decision, and what the model's own one throws away."""
        return {
            "lost_to_nil": self._mean(1 - self._right, self._best_is_right * self._has_entity),
            "never_nil_accuracy": self._mean(self._best_is_right * self._has_entity, self._all),
            "no_candidate_nil_accuracy": self._mean(self._best_is_right, self._all),
        }

    def b_cubed(self, unscored: Iterable[tuple[str | None, str | None]] = ()) -> Tallies:
        """B³ and B³+, as NIST's scorer computes them; `in_kb_` is its focus on gold entities.

        `unscored` has the (entity, cluster) of answers outside the gold, which still enlarge their
        clusters. Each mention's credit is fixed by the whole collection, before any resampling.
        """
        outcomes = self._outcomes
        gold = [_cluster(each.gold, each.gold_cluster, at) for at, each in enumerate(outcomes)]
        system = [_cluster(each.answer, each.cluster, at) for at, each in enumerate(outcomes)]
        outside = [_cluster(entity, cluster, -1) for entity, cluster in unscored]
        shared = _sizes(list(zip(gold, system, strict=True)))
        precision, recall = shared / _sizes(system + outside)[: len(system)], shared / _sizes(gold)
        tallies: Tallies = {}
        for name, credit, among in (
            ("b3", self._all, self._all),
            ("b3plus", self._right, self._all),
            ("in_kb_b3", self._all, self._has_entity),
            ("in_kb_b3plus", self._right, self._has_entity),
        ):
            halves = [self._mean(each * credit, among) for each in (precision, recall)]
            tallies |= _precision_recall_f1(name, np.hstack(halves))
        return tallies


def set_overlap(name: str, gold: Sequence[Collection], found: Sequence[Collection]) -> Tallies:
    """Micro precision, recall and F1 of one set for each document: of titles, or of spans with titles."""
    rows = []
    for wanted, given in zip(map(set, gold), map(set, found), strict=True):
        right = len(wanted & given)
        rows.append((right, len(given), right, len(wanted)))
    return _precision_recall_f1(name, np.array(rows, dtype=float).reshape(-1, 4))


def _precision_recall_f1(name: str, tally: Array) -> Tallies:
    return {f"{name}_precision": tally[:, :2], f"{name}_recall": tally[:, 2:], f"{name}_f1": tally}


def _cluster(entity: str | None, cluster: str | None, position: int) -> Hashable:
    return entity or (position if cluster is None else ("NIL", cluster))


def _sizes(clusters: Sequence[Hashable]) -> Array:
    counts = Counter(clusters)
    return np.array([counts[cluster] for cluster in clusters], dtype=float)


def ndcg(gains: Sequence[Mapping[str, float]], ranked: Sequence[Sequence[str]], first: int) -> Array:
    """The mean nDCG of each document's `first` distinct names, over the documents where any has a gain."""

    def discounted(values: Iterable[float]) -> float:
        return sum(value / np.log2(rank + 2) for rank, value in zip(range(first), values, strict=False))

    tally = np.zeros((len(gains), 2))
    for row, (gain, names) in enumerate(zip(gains, ranked, strict=True)):
        if ideal := discounted(sorted(gain.values(), reverse=True)):
            tally[row] = discounted(gain.get(name, 0) for name in dict.fromkeys(names)) / ideal, 1
    return tally

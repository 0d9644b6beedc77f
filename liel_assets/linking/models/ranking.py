"""What every model returns for a batch."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from liel_assets.compute.arrays import Array, Floats, Ints, log_softmax, wide
from liel_assets.compute.compiling import kernel
from liel_assets.linking.batches.batch import Batch

NIL = -1
TIE = 1e-9  # scores this close differ by rounding, which depends on the batch, so the earlier option wins


@dataclass
class Ranking:
    """Options for each query, sorted by query. An option is an entity row or `NIL`, and every query has one.

    Mention `m` asks `query[m]`; mentions that a model cannot tell apart share a query. The answer is the option
    with the highest `preference`, which need not be its `probability`. `evidence` splits each option's log-score
    by kind of evidence.
    """

    query: Ints
    owner: Ints
    entity: Ints
    probability: Floats
    preference: Floats
    evidence: Callable[[], dict[str, Floats]]


class Model(Protocol):
    def rank(self, batch: Batch) -> Ranking: ...


class WithNil:
    """Candidates sorted by owner, with one more option, NIL, after those of each of `size` owners."""

    def __init__(self, owner: Ints, entity: Ints, size: int) -> None:
        self.candidates, self.nils, self.owner, self.entity = with_nil(wide(owner), wide(entity), size)

    def column(self, of_candidates: Array, of_nil: Array | float) -> Array:
        """Values for every option, in order."""
        values = np.empty((len(self.owner), *of_candidates.shape[1:]), of_candidates.dtype)
        values[self.candidates], values[self.nils] = of_candidates, of_nil
        return values


@kernel(boundscheck=True)
def with_nil(owner: Ints, entity: Ints, size: int) -> tuple[Ints, Ints, Ints, Ints]:
    """The places of the candidates and of the `size` NILs among the options, and each option's owner and entity."""
    candidates, nils, at = np.empty(len(owner), np.int64), np.empty(size, np.int64), 0
    owners, entities = np.empty(len(owner) + size, np.int64), np.empty(len(owner) + size, np.int64)
    for query in range(size):
        while at < len(owner) and owner[at] == query:
            candidates[at], owners[at + query], entities[at + query] = at + query, query, entity[at]
            at += 1
        nils[query], owners[at + query], entities[at + query] = at + query, query, NIL
    return candidates, nils, owners, entities


@kernel(boundscheck=True)
def probabilities(owner: Ints, scores: Floats, size: int) -> tuple[Floats, Floats]:
    """Each candidate's probability, and that of each owner's NIL, which scores 0."""
    top, total, of_nil, odds = np.zeros(size), np.zeros(size), np.zeros(size), np.zeros(len(owner))
    for at in range(len(owner)):
        top[owner[at]] = max(top[owner[at]], scores[at])
    for at in range(len(owner)):
        odds[at] = math.exp(scores[at] - top[owner[at]])
        total[owner[at]] += odds[at]
    for query in range(size):
        total[query] += math.exp(-top[query])
        of_nil[query] = math.exp(-top[query]) / total[query]
    for at in range(len(owner)):
        odds[at] /= total[owner[at]]
    return odds, of_nil


def ranking_without_nil(batch: Batch, owner: Ints, entity: Ints, evidence: dict[str, Floats]) -> Ranking:
    """For a model whose log-score is the sum of its evidence, and which says NIL only for want of a candidate."""
    options = WithNil(owner, entity, len(batch))
    scores = options.column(sum(evidence.values(), np.zeros(len(owner))), -1e30)
    probability = np.exp(log_softmax(options.owner, scores, len(batch)))
    return Ranking(
        np.arange(len(batch)),
        options.owner,
        options.entity,
        probability,
        scores,
        lambda: {kind: options.column(values, 0) for kind, values in evidence.items()},
    )

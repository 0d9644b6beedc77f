"""What every model returns for a batch."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from liel_assets.arrays import Array, Floats, Ints, log_softmax
from liel_assets.linking.batch import Batch

NIL = -1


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
        self.size = size
        self.candidates = np.arange(len(owner)) + owner
        self.nils = np.cumsum(np.bincount(owner, minlength=size) + 1) - 1
        self.owner = self.column(owner, np.arange(size))
        self.entity = self.column(entity, NIL)

    def column(self, of_candidates: Array, of_nil: Array | float) -> Array:
        """Values for every option, in order."""
        values = np.empty((len(self.candidates) + self.size, *of_candidates.shape[1:]), of_candidates.dtype)
        values[self.candidates], values[self.nils] = of_candidates, of_nil
        return values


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

"""Multinomial logistic regression over hashed features, fitted by AdaGrad with dropout."""

from typing import Any

import numpy as np
from numba import njit

from liel_assets.compute.arrays import Array, Floats, Ints
from liel_assets.compute.compiling import kernel
from liel_assets.compute.prefetching import prefetch
from liel_assets.linking.types.features import Features
from liel_assets.store.types import TYPES, UNKNOWN

MIN_BITS, MAX_BITS = 10, 20
_UPDATES = 400_000  # few examples are gone through until about this many updates were made
_MAX_EPOCHS = 6
_AHEAD = 3  # examples, whose weights are on their way from memory

Four = tuple[Any, Any, Any, Any]
_NOTHING: Four = (np.float32(0),) * 4


def fit(
    features: Features,
    labels: Ints,
    rate: float,
    dropout: float,
    weights: Floats | None = None,
    balance: float = 1,
    most: int | None = None,
) -> Floats:
    """Weights `[feature, type]` for `scores`. Examples labelled `UNKNOWN` and features that are 0 are left out.

    With a `balance` of 1 every type weighs the same, so that scores are log-likelihood ratios and can be added up.
    """
    known = np.flatnonzero(labels != UNKNOWN)
    weights = np.ones(len(labels), np.float32) if weights is None else weights
    totals = np.bincount(labels[known], weights[known], UNKNOWN + 1)
    # The floor keeps a type with a handful of examples from being learnt by heart.
    by_type = (totals.sum() / len(TYPES) / np.maximum(totals, totals.sum() / 50 + 1e-9)) ** balance
    weights = (weights * by_type[labels]).astype(np.float32)
    random = np.random.default_rng(0)
    epochs = int(np.clip(_UPDATES // max(len(known), 1), 1, _MAX_EPOCHS))
    order = np.concatenate([random.permutation(known)[:most] for _ in range(epochs)])
    bits = int(np.clip((len(known) * features.shape[1]).bit_length() - 1, MIN_BITS, MAX_BITS))
    # Each weight lies beside its sum of squared gradients, so that an update touches one cache line.
    table = np.zeros((2**bits, 2 * len(TYPES)), np.float32)
    examples = np.ascontiguousarray(features), order, labels.take(order).astype(np.int8), weights.take(order)
    scratch = np.empty(features.shape[1], np.uint64), np.empty(len(TYPES), np.float32)
    _descend(*examples, table, 32 - bits, rate, dropout, *scratch)
    learnt = table[:, : len(TYPES)] * np.float32(1 - dropout)
    learnt[0] = 0
    return learnt


@kernel(fastmath=True)
def score_into(totals: Floats, owners: Ints, weights: Floats, features: Features, first: int) -> None:
    """Add each example's `scores` to its owner's, for the owners from `first` that `totals` has rows for."""
    shift = 32 - int(np.log2(len(weights)) + 0.5)
    for example in range(len(features)):
        row = owners[example] - first
        if 0 <= row < len(totals):
            sums = _NOTHING
            for column in range(features.shape[1]):
                sums = _plus(sums, weights, np.uint64(features[example, column] >> shift))
            for kind in range(4):
                totals[row, kind] += sums[kind]


@njit(inline="always")
def _plus(sums: Four, weights: Floats, row: Any) -> Four:
    """A tuple stays in registers, where an array would be written at each step."""
    return (
        sums[0] + weights[row, 0],
        sums[1] + weights[row, 1],
        sums[2] + weights[row, 2],
        sums[3] + weights[row, 3],
    )


@kernel(fastmath=True)
def _descend(
    features: Features,
    order: Ints,
    labels: Ints,
    weights: Floats,
    table: Array,
    shift: int,
    rate: float,
    dropout: float,
    rows: Ints,
    gradient: Floats,
) -> None:
    """Go through `features` in this `order`, in which `labels` and `weights` already are.

    Plain loops only: each NumPy function that a kernel calls adds seconds of compiling to the first build.
    """
    state, step = 1, np.float32(rate)
    for example in range(len(order)):
        count, own, coming = 0, order[example], order[min(example + _AHEAD, len(order) - 1)]
        later = order[min(example + 4 * _AHEAD, len(order) - 1)]
        prefetch(features, later)
        prefetch(features, later + 1)  # a row may end in the next line of the cache
        for column in range(features.shape[1]):
            prefetch(table, features[coming, column] >> shift)
            state = (state * 1103515245 + 12345) & 0x7FFFFFFF
            rows[count] = features[own, column] >> shift
            count += (features[own, column] != 0) & (state >= dropout * 0x80000000)
        sums = _NOTHING
        for place in range(count):
            sums = _plus(sums, table, rows[place])
        largest, total = max(sums[0], sums[1], sums[2], sums[3]), np.float32(0)
        for kind in range(4):
            gradient[kind] = np.exp(sums[kind] - largest)
            total += gradient[kind]
        for kind in range(4):
            gradient[kind] = (gradient[kind] / total - (kind == labels[example])) * weights[example]
        for place in range(count):
            row = rows[place]
            for kind in range(4):
                squares = table[row, 4 + kind] + gradient[kind] * gradient[kind]
                table[row, 4 + kind] = squares
                table[row, kind] -= step * gradient[kind] / np.sqrt(squares + np.float32(1))

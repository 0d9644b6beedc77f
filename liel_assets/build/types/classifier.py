"""Multinomial logistic regression over hashed features, fitted by AdaGrad with dropout."""

import numpy as np

from liel_assets.arrays import Array, Floats, Ints
from liel_assets.compiling import kernel
from liel_assets.linking.types.features import Features
from liel_assets.store.types import TYPES, UNKNOWN

MIN_BITS, MAX_BITS = 10, 20
_UPDATES = 400_000  # few examples are gone through until about this many updates were made
_MAX_EPOCHS = 6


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
    table = np.zeros((2**bits, 2, len(TYPES)), np.float32)
    examples = features.take(order, axis=0), labels[order].astype(np.int8), weights[order]
    scratch = np.empty(features.shape[1], np.int64), np.empty(len(TYPES), np.float32)
    _descend(*examples, table, 32 - bits, rate, dropout, scratch)
    learnt = table[:, 0] * np.float32(1 - dropout)
    learnt[0] = 0
    return learnt


@kernel(fastmath=True)
def score_into(totals: Floats, owners: Ints, weights: Floats, features: Features, first: int) -> None:
    """Add each example's `scores` to its owner's, for the owners from `first` that `totals` has rows for."""
    shift = 32 - int(np.log2(len(weights)) + 0.5)
    for example in range(len(features)):
        row = owners[example] - first
        if 0 <= row < len(totals):
            for feature in features[example]:
                for kind in range(4):
                    totals[row, kind] += weights[feature >> shift, kind]


@kernel(fastmath=True)
def _descend(
    features: Features,
    labels: Ints,
    weights: Floats,
    table: Array,
    shift: int,
    rate: float,
    dropout: float,
    scratch: tuple[Ints, Floats],
) -> None:
    """Plain loops only: each NumPy function that a kernel calls adds seconds of compiling to the first build."""
    rows, gradient = scratch
    state, step = 1, np.float32(rate)
    for example in range(len(features)):
        count = 0
        for feature in features[example]:
            state = (state * 1103515245 + 12345) & 0x7FFFFFFF
            rows[count] = feature >> shift
            count += (feature != 0) & (state >= dropout * 0x80000000)
        gradient[0] = gradient[1] = gradient[2] = gradient[3] = 0
        for place in range(count):
            for kind in range(4):
                gradient[kind] += table[rows[place], 0, kind]
        largest, total = max(gradient[0], gradient[1], gradient[2], gradient[3]), np.float32(0)
        for kind in range(4):
            gradient[kind] = np.exp(gradient[kind] - largest)
            total += gradient[kind]
        for kind in range(4):
            gradient[kind] = (gradient[kind] / total - (kind == labels[example])) * weights[example]
        for place in range(count):
            row = rows[place]
            for kind in range(4):
                table[row, 1, kind] += gradient[kind] * gradient[kind]
                table[row, 0, kind] -= step * gradient[kind] / np.sqrt(table[row, 1, kind] + np.float32(1))

"""A network with one hidden layer, stored as plain numbers."""

from collections.abc import Container, Iterable
from dataclasses import dataclass
from functools import cache
from typing import Any, Self

import numpy as np

from liel_assets.arrays import Array, Floats
from liel_assets.errors import LielError
from liel_assets.lazy import lazy

Features = dict[str, Array]
"""Columns named `group: feature`."""

_ARRAYS = ("mean", "hidden", "bias", "output", "linear")
_BLOCK = (
    64  # BLAS does a product this small on the calling thread, where a larger one would spin on every core
)
# These stay in the processor's cache. With a power of two, every feature would contend for the same lines of it.
_BLOCKS_AT_ONCE = 31


def saturated(counts: Array, half: float) -> Floats:
    """Counts as a share of certainty: 0 for none, a half at `half`, and never above 1."""
    return counts / (counts + half)


def require_features(needed: Iterable[str], computed: Container[str]) -> None:
    if missing := [name for name in needed if name not in computed]:
        raise LielError(
            f"The weights in use need the feature {missing[0]!r}, which this liel does not compute. "
            "Run `liel build` to replace them."
        )


@cache
def named(group: str, *features: str) -> tuple[str, ...]:
    return tuple(f"{group}: {feature}" for feature in features)


def group_of(feature: str) -> str:
    return feature.partition(":")[0]


@dataclass(frozen=True)
class Network:
    """score(x) = relu(z @ hidden + bias) @ output + z @ linear + offset, where z = x − mean.

    It computes in double precision, so that a result does not depend on the size of its batch.
    """

    features: list[str]
    mean: Floats
    hidden: Floats
    bias: Floats
    output: Floats
    linear: Floats
    offset: float

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        arrays = {name: np.array(stored[name], np.float64) for name in _ARRAYS}
        return cls(features=stored["features"], offset=stored["offset"], **arrays)

    def to_json(self) -> dict[str, Any]:
        numbers = {name: np.round(getattr(self, name), 5).tolist() for name in (*_ARRAYS, "offset")}
        return {"features": self.features, **numbers}

    def __call__(self, features: Features) -> Floats:
        try:
            columns = [features[name] for name in self.features]
        except KeyError:
            require_features(self.features, features)
            raise
        size, step = len(columns[0]), _BLOCK * _BLOCKS_AT_ONCE
        if size <= step:
            return self._scores(columns)
        pieces = ([column[first : first + step] for column in columns] for first in range(0, size, step))
        return np.concatenate([self._scores(piece) for piece in pieces])

    def _scores(self, columns: list[Array]) -> Floats:
        size = len(columns[0])
        width = min(max(size, 1), _BLOCK)
        table = np.empty((len(columns) + 1, -(-size // width) * width))
        table[:-1, :size], table[:-1, size:], table[-1] = columns, 0, 1
        units = self._first_layer @ table.reshape(len(table), -1, width).transpose(1, 0, 2)
        return (self.output @ np.maximum(units[:, :-1], 0) + units[:, -1]).ravel()[:size]

    @lazy
    def _first_layer(self) -> Floats:
        """A row for each hidden unit and then for the linear term. The last column is for a constant 1."""
        weights = np.column_stack([self.hidden, self.linear])
        return np.column_stack([weights.T, np.append(self.bias, self.offset) - self.mean @ weights])

    def attribute(self, features: Features) -> dict[str, Floats]:
        """Each group's share of score(x) − score(mean), by integrated gradients, which are exact for one layer."""
        centred = np.array([features[name] for name in self.features], np.float64).T - self.mean
        change = centred @ self.hidden
        passed = np.maximum(change + self.bias, 0) - np.maximum(self.bias, 0)
        slopes = np.divide(passed, change, out=np.zeros_like(change), where=change != 0)
        shares = centred * ((slopes * self.output) @ self.hidden.T + self.linear)
        groups = np.array([group_of(name) for name in self.features])
        return {str(group): shares[:, groups == group].sum(axis=1) for group in dict.fromkeys(groups)}

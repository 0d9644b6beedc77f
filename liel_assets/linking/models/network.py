"""A network with one hidden layer, stored as plain numbers."""

from collections.abc import Container, Iterable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from liel_assets.arrays import Array, Floats
from liel_assets.errors import LielError

Features = dict[str, Array]
"""Columns named `group: feature`."""

_BLOCK = (
    64  # BLAS does a product this small on the calling thread, where a larger one would spin on every core
)
_BLOCKS_AT_ONCE = 16  # keeps the hidden layer in the processor's cache


def saturated(counts: Array, half: float) -> Floats:
    """Counts as a share of certainty: 0 for none, a half at `half`, and never above 1."""
    return counts / (counts + half)


def require_features(needed: Iterable[str], computed: Container[str]) -> None:
    if missing := [name for name in needed if name not in computed]:
        raise LielError(
            f"The weights in use need the feature {missing[0]!r}, which this liel does not compute. "
            "Run `liel build` to replace them."
        )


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
        arrays = {
            name: np.array(stored[name], np.float64)
            for name in ("mean", "hidden", "bias", "output", "linear")
        }
        return cls(features=stored["features"], offset=stored["offset"], **arrays)

    def to_json(self) -> dict[str, Any]:
        numbers = {
            name: np.round(value, 5).tolist() for name, value in vars(self).items() if name != "features"
        }
        return {"features": self.features, **numbers}

    def __call__(self, features: Features) -> Floats:
        require_features(self.features, features)
        size = len(features[self.features[0]])
        columns = np.zeros((len(self.features), -(-size // _BLOCK) * _BLOCK))
        for column, name in zip(columns, self.features, strict=True):
            column[:size] = features[name]
        blocks = columns.reshape(len(columns), -1, _BLOCK).transpose(1, 0, 2)
        bias = (self.bias - self.mean @ self.hidden)[:, None]
        scores = self.linear @ blocks + (self.offset - self.mean @ self.linear)
        for first in range(0, len(blocks), _BLOCKS_AT_ONCE):
            hidden = self.hidden.T @ blocks[first : first + _BLOCKS_AT_ONCE]
            hidden += bias
            scores[first : first + _BLOCKS_AT_ONCE] += self.output @ np.maximum(hidden, 0, out=hidden)
        return scores.ravel()[:size]

    def attribute(self, features: Features) -> dict[str, Floats]:
        """Each group's share of score(x) − score(mean), by integrated gradients, which are exact for one layer."""
        centred = np.array([features[name] for name in self.features], np.float64).T - self.mean
        change = centred @ self.hidden
        passed = np.maximum(change + self.bias, 0) - np.maximum(self.bias, 0)
        slopes = np.divide(passed, change, out=np.zeros_like(change), where=change != 0)
        shares = centred * ((slopes * self.output) @ self.hidden.T + self.linear)
        groups = np.array([group_of(name) for name in self.features])
        return {str(group): shares[:, groups == group].sum(axis=1) for group in dict.fromkeys(groups)}

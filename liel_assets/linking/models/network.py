"""A network with one hidden layer, stored as plain numbers."""

from collections.abc import Container, Iterable
from dataclasses import dataclass
from functools import cache
from typing import Any, Self

import numpy as np

from liel_assets.compute.arrays import Array, Floats, Ints
from liel_assets.compute.compiling import helper
from liel_assets.compute.lazy import lazy
from liel_assets.errors import LielError

Features = dict[str, Array]
"""Columns named `group: feature`."""

_ARRAYS = ("mean", "hidden", "bias", "output", "linear")
# BLAS does a product of this many terms on the calling thread, where a larger one would spin on every core.
_TERMS_AT_ONCE = 2**18


@helper
def saturated(counts: Any, half: float) -> Any:
    """Counts as a share of certainty: 0 for none, a half at `half`, and never above 1."""
    return counts / (counts + half)


def record_of(*features: str, kind: type = np.float32) -> np.dtype:
    """The type of a table that kernels fill in by name."""
    return np.dtype([(name, kind) for name in features])


def blank_table(size: int, record: np.dtype) -> Array:
    """A feature left out is 0. NumPy's own ways to make or to copy records visit each field in turn."""
    return np.ndarray(size, record, np.zeros(size * record.itemsize, np.uint8))


@cache
def columns_of(record: np.dtype, features: tuple[str, ...]) -> Ints:
    """Where `values_of` has each of these features, for a loop that treats several alike."""
    return np.array([(record.names or ()).index(name) for name in features], np.int64)


def side_columns(
    record: np.dtype, sides: tuple[str, ...], own: tuple[str, ...], places: tuple[str, ...]
) -> Array:
    """For each side, a record with the column of each of its `own` features, and with those of its `places`."""
    return np.array(
        [
            (*columns_of(record, named(side, *own)), columns_of(record, named(side, *places)))
            for side in sides
        ],
        [*((name, np.int64) for name in own), ("places", np.int64, len(places))],
    )


def values_of(table: Array) -> Floats:
    """A view of the records as `[rows, features]`."""
    kind = table.dtype[0]
    return np.ndarray((len(table), table.itemsize // kind.itemsize), kind, table)


def features_of(table: Array) -> Features:
    return {name: table[name] for name in table.dtype.names or ()}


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
        return self._scores(np.array(columns, np.float64).T, self._weights)

    def of_table(self, table: Array) -> Floats:
        """The scores of records of features, which may be more than are needed."""
        if (weights := self._weights_by_record.get(table.dtype)) is None:
            names = table.dtype.names or ()
            require_features(self.features, names)
            weights = np.zeros((len(names), self._weights.shape[1]))
            weights[columns_of(table.dtype, tuple(self.features))] = self._weights
            self._weights_by_record[table.dtype] = weights
        return self._scores(values_of(table), weights)

    def _scores(self, values: Floats, weights: Floats) -> Floats:
        bias, floor, output = self._units
        scores, step = np.empty(len(values)), max(_TERMS_AT_ONCE // weights.size, 1)
        for first in range(0, len(values), step):
            units = values[first : first + step].astype(np.float64, copy=False) @ weights
            # relu(x + bias) is max(x, -bias) + bias, which saves a pass.
            np.dot(np.maximum(units, floor, out=units), output, out=scores[first : first + step])
        return scores + bias

    @lazy
    def _weights(self) -> Floats:
        """A column for each hidden unit, and then one for the linear term."""
        return np.column_stack([self.hidden, self.linear])

    @lazy
    def _weights_by_record(self) -> dict[np.dtype, Floats]:
        return {}

    @lazy
    def _units(self) -> tuple[float, Floats, Floats]:
        """What is added to every score, and each column's least value and weight in the score."""
        bias, output = (
            np.append(self.bias, self.offset) - self.mean @ self._weights,
            np.append(self.output, 1),
        )
        return float(bias @ output), np.append(-bias[:-1], -np.inf), output

    def attribute(self, features: Features) -> dict[str, Floats]:
        """Each group's share of score(x) − score(mean), by integrated gradients, which are exact for one layer."""
        centred = np.array([features[name] for name in self.features], np.float64).T - self.mean
        change = centred @ self.hidden
        passed = np.maximum(change + self.bias, 0) - np.maximum(self.bias, 0)
        slopes = np.divide(passed, change, out=np.zeros_like(change), where=change != 0)
        shares = centred * ((slopes * self.output) @ self.hidden.T + self.linear)
        groups = np.array([group_of(name) for name in self.features])
        return {str(group): shares[:, groups == group].sum(axis=1) for group in dict.fromkeys(groups)}

"""A network with one hidden layer, stored as plain numbers."""

from collections.abc import Container, Iterable
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple, Self

import numpy as np

from liel_assets.compute.arrays import Array, Floats, Ints
from liel_assets.compute.compiling import helper, kernel
from liel_assets.compute.lazy import lazy
from liel_assets.errors import LielError

Features = dict[str, Array]
"""Columns named `group: feature`."""

_ROWS_AT_ONCE = 1000  # so many stay in the cache while their columns are turned into rows
_ARRAYS = ("mean", "hidden", "bias", "output", "linear")
_UNITS_AT_ONCE = 4
_FEATURES_AT_ONCE = 16  # a multiple of what any processor's vectors hold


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


class _Layout(NamedTuple):
    """`weights` has a row for each hidden unit, and last the linear term. Zeros fill up its rows and columns."""

    weights: Floats
    bias: Floats
    output: Floats
    offset: float


@kernel(fastmath={"contract", "reassoc"})
def _scores(values: Floats, weights: Floats, bias: Floats, output: Floats, offset: float) -> Floats:
    """Of each row of `values`. Two rows meet four units at a time, so that the sums wait less for memory.

    With so few units, BLAS takes twice as long.
    """
    scores, pair = np.empty(len(values) + 1), np.zeros((2, weights.shape[1]))
    for first in range(0, len(values), 2):
        for row in range(first, min(first + 2, len(values))):
            score = offset
            for at in range(values.shape[1]):
                pair[row & 1, at] = values[row, at]
            for at in range(weights.shape[1]):
                score += pair[row & 1, at] * weights[-1, at]
            scores[row] = score
        for a in range(0, len(bias), _UNITS_AT_ONCE):
            b, c, d = a + 1, a + 2, a + 3
            a0 = b0 = c0 = d0 = a1 = b1 = c1 = d1 = 0.0
            for at in range(weights.shape[1]):
                x0, x1 = pair[0, at], pair[1, at]
                a0, a1 = a0 + x0 * weights[a, at], a1 + x1 * weights[a, at]
                b0, b1 = b0 + x0 * weights[b, at], b1 + x1 * weights[b, at]
                c0, c1 = c0 + x0 * weights[c, at], c1 + x1 * weights[c, at]
                d0, d1 = d0 + x0 * weights[d, at], d1 + x1 * weights[d, at]
            scores[first] += _output(bias, output, a, (a0, b0, c0, d0))
            scores[first + 1] += _output(bias, output, a, (a1, b1, c1, d1))
    return scores[: len(values)]


@helper
def _output(bias: Floats, output: Floats, first: int, sums: tuple[float, ...]) -> Any:
    """What the units from `first` on add to a score."""
    total = 0.0
    for unit in range(len(sums)):
        at = np.uint64(first + unit)
        total += max(sums[unit] + bias[at], 0.0) * output[at]
    return total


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
        size = len(columns[0])
        blocks = (
            [columns]
            if size <= _ROWS_AT_ONCE
            else ([each[at : at + _ROWS_AT_ONCE] for each in columns] for at in range(0, size, _ROWS_AT_ONCE))
        )
        return np.concatenate(
            [_scores(np.array(each, np.float64).T.copy(), *self._own_layout) for each in blocks]
        )

    def of_table(self, table: Array) -> Floats:
        """The scores of records of features, which may be more than are needed."""
        if (layout := self._layouts.get(table.dtype)) is None:
            names = table.dtype.names or ()
            require_features(self.features, names)
            layout = self._laid_out(columns_of(table.dtype, tuple(self.features)), len(names))
            self._layouts[table.dtype] = layout
        return _scores(values_of(table), *layout)

    @lazy
    def _own_layout(self) -> _Layout:
        return self._laid_out(np.arange(len(self.features)), len(self.features))

    @lazy
    def _layouts(self) -> dict[np.dtype, _Layout]:
        return {}

    def _laid_out(self, columns: Ints, width: int) -> _Layout:
        """For rows of this `width`, which have the features in these `columns`."""
        units, bias = len(self.bias), self.bias - self.mean @ self.hidden
        spare_units, spare_features = -units % _UNITS_AT_ONCE, -width % _FEATURES_AT_ONCE
        weights = np.zeros((units + spare_units + 1, width + spare_features))
        weights[:units, columns], weights[-1, columns] = self.hidden.T, self.linear
        offset = float(self.offset - self.mean @ self.linear)
        return _Layout(weights, np.pad(bias, (0, spare_units)), np.pad(self.output, (0, spare_units)), offset)

    def attribute(self, features: Features) -> dict[str, Floats]:
        """Each group's share of score(x) − score(mean), by integrated gradients, which are exact for one layer."""
        centred = np.array([features[name] for name in self.features], np.float64).T - self.mean
        change = centred @ self.hidden
        passed = np.maximum(change + self.bias, 0) - np.maximum(self.bias, 0)
        slopes = np.divide(passed, change, out=np.zeros_like(change), where=change != 0)
        shares = centred * ((slopes * self.output) @ self.hidden.T + self.linear)
        groups = np.array([group_of(name) for name in self.features])
        return {str(group): shares[:, groups == group].sum(axis=1) for group in dict.fromkeys(groups)}

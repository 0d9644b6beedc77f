"""Vectorised work on rows of unequal length."""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Bools = NDArray[np.bool_]
Table = TypeVar("Table", bound=tuple[Any, ...])


def offsets_of(lengths: Ints | Bools) -> Ints:
    """Where each row starts, and then where the last one ends."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    lengths.cumsum(out=offsets[1:])
    return offsets


def owners(lengths: Ints) -> Ints:
    """The row of each item: [2, 0, 1] gives [0, 0, 2]."""
    return np.arange(len(lengths)).repeat(lengths)


def ranges(starts: Ints | int, lengths: Ints) -> Ints:
    """`arange(start, start + length)` for each row, joined."""
    offsets = offsets_of(lengths)
    positions = (starts - offsets[:-1]).repeat(lengths)
    positions += np.arange(len(positions))
    return positions


def rows_at(table: Table, places: Ints) -> Table:
    """Some rows of a named tuple whose fields are columns, or such tuples."""
    return type(table)(
        *(rows_at(each, places) if isinstance(each, tuple) else each[places] for each in table)
    )


def run_starts(*columns: Array) -> Ints:
    """Where each run of equal rows starts."""
    changed = np.ones(len(columns[0]), np.bool_)
    np.not_equal(columns[0][1:], columns[0][:-1], out=changed[1:])
    for column in columns[1:]:
        changed[1:] |= column[1:] != column[:-1]
    return changed.nonzero()[0]


def distinct(values: Ints) -> Ints:
    """The values in order, each once. For integers it is several times as fast as `np.unique`, which hashes."""
    in_order = np.sort(values)
    return in_order.take(run_starts(in_order))


def run_lengths(starts: Ints, total: int) -> Ints:
    """The length of each run, given where each starts."""
    lengths = np.empty(len(starts), np.int64)
    np.subtract(starts[1:], starts[:-1], out=lengths[:-1])
    lengths[-1:] = total - starts[-1:]
    return lengths


def rank_in_run(groups: Array) -> Ints:
    """Each item's place in its run of equal values: [7, 7, 9] gives [0, 1, 0]."""
    return ranges(0, run_lengths(run_starts(groups), len(groups)))


def best_first(groups: Ints, scores: Array) -> Ints:
    """The order that sorts by group and then by falling score, keeping ties as they stand."""
    bits = (-scores.astype(np.float32) + np.float32(0)).view(np.int32).astype(np.int64)
    # Flipping the negative ones makes floats order as integers, so that one sort does both columns.
    return np.argsort((groups.astype(np.int64) << 32) + (bits ^ (bits >> 31 & 0x7FFFFFFF)), kind="stable")


def top_of_each(groups: Ints, scores: Array, limit: int) -> Ints:
    """The places of each group's `limit` highest scores, by group and then best first."""
    order = best_first(groups, scores)
    return order[rank_in_run(groups[order]) < limit]


def best_of_each(groups: Ints, scores: Array) -> Ints:
    """The place of each group's highest score, by group."""
    order = best_first(groups, scores)
    return order[run_starts(groups[order])]


def range_sums(values: Array, starts: Ints, ends: Ints) -> Array:
    """`values[start:end].sum()` for each range of flags or integers."""
    before = offsets_of(values)
    return before[ends] - before[starts]


def range_maxima(values: Array, starts: Ints, ends: Ints) -> Array:
    """`values[start:end].max(initial=0)` for each range."""
    lengths = np.maximum(ends - starts, 0)
    return maxima(owners(lengths), values.take(ranges(starts, lengths)), len(starts))


def sigmoid(scores: Floats) -> Floats:
    """The probability that has these log-odds."""
    return 0.5 + 0.5 * np.tanh(scores / 2)


def sums(groups: Ints, values: Array, size: int) -> Floats:
    """The sum of each group's values."""
    return np.bincount(groups, values, size).astype(np.float64, copy=False)


def maxima(groups: Ints, values: Array, size: int, empty: float = 0) -> Array:
    """The largest of each group's values, and at least `empty`."""
    largest = np.full(size, empty, values.dtype)
    np.maximum.at(largest, groups, values)
    return largest


def log_softmax(groups: Ints, scores: Floats, size: int) -> Floats:
    """Scores as log-probabilities within each group."""
    shifted = scores - maxima(groups, scores, size, -np.inf)[groups]
    return shifted - np.log(sums(groups, np.exp(shifted), size)[groups])


def find(sorted_keys: Array, keys: Array) -> tuple[Ints, Bools]:
    """Where each key stands among the sorted ones, and whether it is there at all."""
    if not len(sorted_keys):
        return np.zeros(len(keys), np.int64), np.zeros(len(keys), np.bool_)
    places = np.minimum(sorted_keys.searchsorted(keys), len(sorted_keys) - 1)
    return places, sorted_keys[places] == keys


def value_at(sorted_keys: Array, values: Array, keys: Array, missing: float = 0) -> Array:
    """The value that goes with each key."""
    places, found = find(sorted_keys, keys)
    result = np.full(len(keys), missing, values.dtype)
    result[found] = values[places[found]]
    return result


def pack(high: Ints, low: Ints) -> Ints:
    """Two non-negative 32-bit columns as one that sorts by both."""
    return (high.astype(np.int64, copy=False) << 32) | low


def unpack(keys: Ints) -> tuple[Ints, Ints]:
    """The columns given to `pack`."""
    return keys >> 32, keys & 0xFFFFFFFF


def chunk_bounds(sizes: Ints, limit: int) -> list[tuple[int, int]]:
    """Cut rows into consecutive `(first, stop)` chunks whose sizes add up to about `limit`."""
    starts = run_starts(offsets_of(sizes)[:-1] // limit).tolist()
    return list(zip(starts, [*starts[1:], len(sizes)], strict=True)) if starts else []

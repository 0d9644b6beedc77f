"""Work on rows of unequal length.

What would take NumPy several calls is a kernel, since on a short text a call costs more than its arithmetic.
"""

from collections.abc import Hashable, Iterable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from liel_assets.compute.compiling import helper, kernel

Array = NDArray[Any]
Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Bools = NDArray[np.bool_]
Table = TypeVar("Table", bound=tuple[Any, ...])

NO_LIMIT = 2**62
_NO_LIMIT = np.array([NO_LIMIT])


def wide(values: Ints | Bools | int) -> Ints:
    """Integers as the one type that kernels take, since each further type is compiled anew."""
    return np.ascontiguousarray(values, np.int64)


def offsets_of(lengths: Ints | Bools) -> Ints:
    """Where each row starts, and then where the last one ends."""
    return _offsets_of(wide(lengths))


@kernel()
def _offsets_of(lengths: Ints) -> Ints:
    """Shape (rows + 1): the running sum of `lengths`, from 0."""
    offsets = np.empty(len(lengths) + 1, np.int64)
    offsets[0] = 0
    for row in range(len(lengths)):
        offsets[row + 1] = offsets[row] + lengths[row]
    return offsets


def owners(lengths: Ints) -> Ints:
    """The row of each item: [2, 0, 1] gives [0, 0, 2]."""
    return np.arange(len(lengths)).repeat(lengths)


def ranges(starts: Ints | int, lengths: Ints) -> Ints:
    """`arange(start, start + length)` for each row, joined."""
    return _ranges(wide(starts), wide(lengths))


@kernel()
def _ranges(starts: Ints, lengths: Ints) -> Ints:
    """`ranges`, where `starts` has one value for each row or one for all."""
    total = 0
    for row in range(len(lengths)):
        if lengths[row] < 0 or not (len(starts) == 1 or row < len(starts)):
            raise ValueError("A row has a negative length or no start.")
        total += lengths[row]
    numbers, filled = np.empty(total, np.int64), 0
    for row in range(len(lengths)):
        start = starts[row if len(starts) > 1 else 0]
        for item in range(lengths[row]):
            numbers[filled + item] = start + item
        filled += lengths[row]
    return numbers


def row_bounds(offsets: Ints, rows: Ints, limit: int | Ints | None = None) -> tuple[Ints, Ints]:
    """The start of each row, and its length up to `limit`. Rows outside the table are empty."""
    return _row_bounds(offsets, wide(rows), _NO_LIMIT if limit is None else wide(limit))


@kernel(boundscheck=True)
def _row_bounds(offsets: Ints, rows: Ints, limits: Ints) -> tuple[Ints, Ints]:
    """`row_bounds`, where `limits` has one value for each of `rows` or one for all."""
    starts, lengths = np.empty(len(rows), np.int64), np.empty(len(rows), np.int64)
    for at in range(len(rows)):
        start, stop = row_range(offsets, rows[at], limits[at if len(limits) > 1 else 0])
        starts[at], lengths[at] = start, stop - start
    return starts, lengths


@helper
def row_range(offsets: Ints, row: Any, limit: Any) -> tuple[Any, Any]:
    """`row_bounds` for one row, as a start and a stop. Damaged offsets may give any numbers."""
    if not 0 <= row < len(offsets) - 1:
        return np.int64(0), np.int64(0)
    start, stop = np.int64(offsets[row]), np.int64(offsets[row + 1])
    return start, stop if stop - start < limit else start + limit


@kernel()
def require_rows(size: int, rows: Ints) -> None:
    """Check at once what a kernel will read from an index's table of this size. Negative rows count from its end."""
    are_inside = True
    for at in range(len(rows)):
        are_inside &= (-size <= rows[at]) & (rows[at] < size)
    if not are_inside:
        raise IndexError("A row lies outside its table.")


@helper
def gathered(values: Ints, places: Ints) -> Ints:
    """`values[places]` in a kernel, which takes Numba a fraction of the time to compile."""
    found = np.empty(len(places), np.int64)
    for at in range(len(places)):
        found[at] = values[places[at]]
    return found


@helper
def has_item(items: Ints, first: Any, stop: Any, item: Any) -> bool:
    """Whether `items[first:stop]` has the item."""
    at, found = first, False
    while at < stop and not found:  # so few that a vectorised loop would be slower
        at, found = at + 1, items[np.uint64(at)] == item
    return found


@kernel()
def owners_and_ranges(starts: Ints, lengths: Ints) -> tuple[Ints, Ints]:
    """Both at once, for the arrays of `row_bounds`."""
    places, filled = _ranges(starts, lengths), 0
    rows = np.empty(len(places), np.int64)
    for row in range(len(lengths)):
        for at in range(filled, filled + lengths[row]):
            rows[at] = row
        filled += lengths[row]
    return rows, places


def rows_at(table: Table, places: Ints) -> Table:
    """Some rows of a named tuple whose fields are columns, or such tuples."""
    return type(table)(
        *[rows_at(each, places) if isinstance(each, tuple) else each[places] for each in table]
    )


def joined(tables: list[Table]) -> Table:
    """Named tuples of columns as one, with the rows of each in turn."""
    return tables[0] if len(tables) == 1 else type(tables[0])(*map(np.concatenate, zip(*tables, strict=True)))


def run_starts(*columns: Array) -> Ints:
    """Where each run of equal rows starts."""
    changed = np.empty(len(columns[0]), np.bool_)
    changed[:1] = True
    np.not_equal(columns[0][1:], columns[0][:-1], out=changed[1:])
    for column in columns[1:]:
        changed[1:] |= column[1:] != column[:-1]
    return changed.nonzero()[0]


def distinct(values: Ints) -> Ints:
    """The values in order, each once. For integers it is several times as fast as `np.unique`, which hashes."""
    in_order = np.sort(values)
    return in_order.take(run_starts(in_order))


def numbered(keys: Iterable[Hashable]) -> Ints:
    """For a few keys: each one's number, counting the distinct ones in the order in which they first stand."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.int64)


def run_lengths(starts: Ints, total: int) -> Ints:
    """The length of each run, given where each starts."""
    lengths = np.empty(len(starts), np.int64)
    np.subtract(starts[1:], starts[:-1], out=lengths[:-1])
    lengths[-1:] = total - starts[-1:]
    return lengths


def rank_in_run(groups: Ints) -> Ints:
    """Each item's place in its run of equal values: [7, 7, 9] gives [0, 1, 0]."""
    return _rank_in_run(wide(groups))


@kernel()
def _rank_in_run(groups: Ints) -> Ints:
    """For each item, how many equal ones stand right before it."""
    ranks = np.empty(len(groups), np.int64)
    for at in range(len(groups)):
        ranks[at] = ranks[at - 1] + 1 if at and groups[at] == groups[at - 1] else 0
    return ranks


def best_first(groups: Ints, scores: Array) -> Ints:
    """The order that sorts by group and then by falling score, keeping ties as they stand."""
    bits = np.subtract(0, scores.astype(np.float32)).view(np.int32)
    return _sort_keys(wide(groups), bits).argsort(kind="stable")


@kernel(boundscheck=True)
def _sort_keys(groups: Ints, bits: Ints) -> Ints:
    """Flipping the negative ones makes floats order as integers, so that one sort does both columns."""
    keys = np.empty(len(bits), np.int64)
    for at in range(len(bits)):
        keys[at] = (groups[at] << 32) + (bits[at] ^ (bits[at] >> 31 & 0x7FFFFFFF))
    return keys


def best_of_each(groups: Ints, scores: Array) -> Ints:
    """The place of each group's highest score, by group."""
    order = best_first(groups, scores)
    return order[run_starts(groups[order])]


def range_sums(values: Array, starts: Ints, ends: Ints) -> Array:
    """`values[start:end].sum()` for each range of flags or integers."""
    return _range_sums(wide(values), wide(starts), wide(ends))


@kernel(boundscheck=True)
def _range_sums(values: Ints, starts: Ints, ends: Ints) -> Ints:
    """A sum for each of `starts` and `ends`, as the difference of two running sums."""
    before, totals = _offsets_of(values), np.empty(len(starts), np.int64)
    for row in range(len(starts)):
        totals[row] = before[ends[row]] - before[starts[row]]
    return totals


def range_maxima(values: Array, starts: Ints, ends: Ints) -> Array:
    """`values[start:end].max(initial=0)` for each range."""
    largest = _range_maxima(np.ascontiguousarray(values, np.float64), wide(starts), wide(ends))
    return largest.astype(values.dtype, copy=False)


@kernel(boundscheck=True)
def _range_maxima(values: Floats, starts: Ints, ends: Ints) -> Floats:
    """A maximum for each of `starts` and `ends`, in time that grows with their lengths."""
    largest = np.empty(len(starts), np.float64)
    for row in range(len(starts)):
        largest[row] = 0
        for at in range(starts[row], ends[row]):
            if values[at] > largest[row]:
                largest[row] = values[at]
    return largest


def sigmoid(scores: Floats) -> Floats:
    """The probability that has these log-odds."""
    return 0.5 + 0.5 * np.tanh(scores / 2)


def sums(groups: Ints, values: Array | None, size: int) -> Floats:
    """The sum of each group's values, or without any its size."""
    return np.bincount(groups, values, size).astype(np.float64, copy=False)


@kernel()
def weighted_sums(size: int, groups: Ints, weights: Floats, vectors: Floats) -> Floats:
    """The sum of each group's `weights[i] * vectors[i]`, in single precision."""
    totals = np.zeros((size, vectors.shape[1]), np.float32)
    for at in range(len(groups)):
        if not (0 <= groups[at] < size and len(groups) == len(weights) == len(vectors)):
            raise IndexError("A vector has no such group, or no weight.")
        group, weight = groups[at], np.float32(weights[at])
        for axis in range(vectors.shape[1]):
            totals[group, axis] += weight * vectors[at, axis]
    return totals


def maxima(groups: Ints, values: Array, size: int, empty: float = 0) -> Array:
    """The largest of each group's values, and at least `empty`."""
    return _maxima(wide(groups), np.ascontiguousarray(values), size, float(empty))


@kernel(boundscheck=True)
def _maxima(groups: Ints, values: Array, size: int, empty: float) -> Array:
    """Shape (size): the largest of the `values[i]` that have each `groups[i]`."""
    largest = np.empty(size, values.dtype)
    for group in range(size):
        largest[group] = empty
    for at in range(len(groups)):
        if values[at] > largest[groups[at]]:
            largest[groups[at]] = values[at]
    return largest


def log_softmax(groups: Ints, scores: Floats, size: int) -> Floats:
    """Scores as log-probabilities within each group."""
    shifted = scores - maxima(groups, scores, size, -np.inf)[groups]
    return shifted - np.log(sums(groups, np.exp(shifted), size)[groups])


@kernel()
def find(sorted_keys: Array, keys: Array) -> tuple[Ints, Bools]:
    """Where each key stands among the sorted ones, and whether it is there at all."""
    places, found = np.empty(len(keys), np.int64), np.empty(len(keys), np.bool_)
    for at in range(len(keys)):
        places[at] = 0
    # All the binary searches take each step together, so that they wait for memory at the same time.
    width = len(sorted_keys)
    while width > 1:
        half = width // 2
        for at in range(len(keys)):
            places[at] += half * (sorted_keys[places[at] + half - 1] < keys[at])
        width -= half
    for at in range(len(keys)):
        found[at] = width > 0 and sorted_keys[places[at]] == keys[at]
    return places, found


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

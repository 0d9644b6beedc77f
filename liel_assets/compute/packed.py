"""Columns in fewer bytes than an array takes. Any row can still be read at once.

Each class answers `take` as the array would. A kernel is given its `table`, and reads that with the helper beside it.
"""

from typing import Any, NamedTuple

import numpy as np

from liel_assets.compute.arrays import Array, Bools, Ints, wide
from liel_assets.compute.compiling import helper, kernel
from liel_assets.compute.prefetching import prefetch


class CodedTable(NamedTuple):
    codes: Ints
    values: Array


class Coded:
    """A column with few distinct values: row `r` is `values[codes[r]]`. Rows past the last code repeat it."""

    def __init__(self, codes: Ints, values: Array) -> None:
        # Reading then needs no check that could raise, around which Numba would count references to each array.
        self.table = CodedTable(*map(_with_a_row, (codes, values)))

    def take(self, rows: Ints, axis: int = 0) -> Array:
        codes, values = self.table
        return values.take(codes.take(rows, mode="clip"), axis)

    __iter__ = None  # it has no last row at which to stop

    def __getitem__(self, rows: Any) -> Any:
        return self.take(rows)


def _with_a_row(column: Array) -> Array:
    return column if len(column) else np.zeros((1, *column.shape[1:]), column.dtype)


@helper
def code_of(column: CodedTable, row: Any) -> Any:
    """The place of a row's value among the `values`."""
    codes, values = column
    code = codes[min(np.uint64(row), np.uint64(len(codes) - 1))]
    return min(np.uint64(code), np.uint64(len(values) - 1))


@helper
def decoded(column: CodedTable, row: Any) -> Any:
    """One row of a `Coded`."""
    return column.values[code_of(column, row)]


@kernel()
def codes_of(column: CodedTable, rows: Ints) -> Ints:
    """A loop that does nothing else waits for many rows at once."""
    codes = np.empty(len(rows), np.int64)
    for at in range(len(rows)):
        codes[at] = code_of(column, rows[at])
    return codes


WORD_BITS = 64
WORDS_IN_A_BLOCK = 4
_ROWS_AHEAD = 32


class SparseTable(NamedTuple):
    is_listed: Ints
    listed_before: Ints
    listed: Array


class Sparse:
    """A column that is mostly `listed[0]`, as are rows outside it. The other values follow that one, in order.

    `is_listed` has a bit for each row, and `listed_before` a count for each block of its words.
    """

    def __init__(self, is_listed: Ints, listed_before: Ints, listed: Array) -> None:
        self.table = SparseTable(is_listed, listed_before, _with_a_row(listed))

    def take(self, rows: Ints) -> Array:
        return sparse_values(self.table, wide(rows))

    def __getitem__(self, rows: Ints) -> Array:
        return self.take(rows)


@helper
def sparse_value(column: SparseTable, row: Any) -> Any:
    """One row of a `Sparse`."""
    is_listed, listed_before, listed = column
    word, place = row // WORD_BITS, 0
    if 0 <= word < min(len(is_listed), len(listed_before) * WORDS_IN_A_BLOCK):
        up_to_row = is_listed[word] << np.uint64(WORD_BITS - 1 - row % WORD_BITS)
        if up_to_row >> np.uint64(WORD_BITS - 1):
            place = listed_before[word // WORDS_IN_A_BLOCK] + _ones_in(up_to_row)
            for earlier in range(word - word % WORDS_IN_A_BLOCK, word):
                place += _ones_in(is_listed[earlier])
    return listed[min(place, len(listed) - 1)]


@helper
def _ones_in(bits: Any) -> Any:
    """The compiler makes one instruction of this."""
    ones = 0
    while bits:
        bits &= bits - np.uint64(1)
        ones += 1
    return ones


@kernel()
def sparse_values(column: SparseTable, rows: Ints) -> Array:
    values = np.empty(len(rows), column.listed.dtype)
    for at in range(len(rows)):
        coming = rows[min(at + _ROWS_AHEAD, len(rows) - 1)] // WORD_BITS
        prefetch(column.is_listed, coming)
        prefetch(column.listed_before, coming // WORDS_IN_A_BLOCK)
        values[at] = sparse_value(column, rows[at])
    return values


class HashTable(NamedTuple):
    """Sorted hashes. Those that start with the bits `b` are rows `buckets[b]:buckets[b + 1]`, and `rests` has each
    one's last 32 bits. Those between are not kept, so about three in a billion other keys are taken for one of them.
    """

    buckets: Ints
    rests: Ints


_COMPARED_AT_ONCE = 24


@helper
def bucket_of(keys: Any, buckets: int) -> Any:
    """For an array, or in a kernel for one key."""
    return np.int64((keys >> np.uint64(32)) * np.uint64(buckets) >> np.uint64(32))


@helper
def row_of_hash(table: HashTable, key: Any) -> Any:
    """The key's row, or -1."""
    (buckets, rests), found = table, -1
    if len(buckets) > 1:
        bucket = bucket_of(key, len(buckets) - 1)
        first, stop = int(buckets[bucket]), min(int(buckets[bucket + 1]), len(rests))
        # Most keys are not there, which one wide comparison tells without a branch for each row.
        if stop - first <= _COMPARED_AT_ONCE <= len(rests) - first:
            matches = np.uint32(0)
            for row in range(_COMPARED_AT_ONCE):
                matches |= np.uint32(rests[np.uint64(first + row)] == np.uint32(key))
            stop *= int(matches)
        # Leaving this loop early would make Numba count references to the arrays.
        for row in range(stop - 1, first - 1, -1):
            found = row if rests[np.uint64(row)] == np.uint32(key) else found
    return found


_KEYS_AHEAD = 8


@kernel()
def find_hashes(table: HashTable, keys: Array) -> tuple[Ints, Bools]:
    """The row of each key or else 0, and whether it is there at all."""
    buckets, rests = table
    rows, found = np.empty(len(keys), np.int64), np.empty(len(keys), np.bool_)
    for at in range(len(keys)):
        rows[at] = buckets[bucket_of(keys[at], len(buckets) - 1)] if len(buckets) > 1 else 0
    for at in range(len(keys)):
        prefetch(rests, rows[min(at + _KEYS_AHEAD, len(keys) - 1)])
        row = row_of_hash(table, keys[at])
        rows[at], found[at] = max(row, 0), row >= 0
    return rows, found

"""Weighted sets, and their overlap with rows of the index: the one operation behind most features."""

from typing import NamedTuple

import numpy as np

from liel_assets.arrays import (
    Array,
    Bools,
    Floats,
    Ints,
    find,
    offsets_of,
    pack,
    run_starts,
    sums,
    unpack,
    value_at,
)
from liel_assets.kb.rows import Rows
from liel_assets.lazy import lazy


class Overlap(NamedTuple):
    """Items that a row shares with its bag: which row, the item's place in the table, and its place in the bags."""

    row: Ints
    place: Ints
    in_bag: Ints


class Bags:
    """`size` bags of non-negative integers. Repeated items add their weights, which are 1 unless given."""

    def __init__(self, size: int, bag: Ints, items: Ints, weights: Array | None = None) -> None:
        keys = pack(bag, items)
        if weights is None:
            keys.sort()
            weights = np.ones(len(keys))
        else:
            order = keys.argsort(kind="stable")
            keys, weights = keys[order], weights[order]
        starts = run_starts(keys)
        self.size, self.keys = size, keys[starts]
        self.weights: Floats = np.add.reduceat(weights, starts) if len(starts) else weights
        self.bag, self.items = unpack(self.keys)

    def norms(self, values: Floats) -> Floats:
        """The length of each bag as a vector with these values, never 0."""
        return np.sqrt(sums(self.bag, values * values, self.size)) + 1e-9

    def weight_of(self, bag: Ints, items: Ints) -> Floats:
        return value_at(self.keys, self.weights, pack(bag, items))

    def as_rows(self) -> Rows:
        """The bags as a table with the columns `item` and `weight`."""
        return Rows(
            offsets_of(np.bincount(self.bag, minlength=self.size)), item=self.items, weight=self.weights
        )

    def overlap(
        self, bag: Ints, table: Rows, column: str, rows: Ints, limit: int | Ints | None = None
    ) -> Overlap:
        """What the first `limit` items of `table[rows[i]]` share with `bag[i]`."""
        row, places = table.take(rows, limit)
        return self.among(bag, row, places, table[column].take(places))

    def among(self, bag: Ints, row: Ints, places: Ints, items: Ints) -> Overlap:
        """`overlap`, for items already taken from a table."""
        maybe = self._filter.take(self._slots(bag, row, items)).nonzero()[0]
        row = row.take(maybe)
        in_bag, found = find(self.keys, pack(bag.take(row), items.take(maybe)))
        return Overlap(row[found], places.take(maybe[found]), in_bag[found])

    @lazy
    def _filter(self) -> Bools:
        """A Bloom filter: most items are in no bag, and this says so without a binary search."""
        table = np.zeros(self._mask + 1, np.bool_)
        table[self._slots(np.arange(self.size), self.bag, self.items)] = True
        return table

    @property
    def _mask(self) -> int:
        return (16 << len(self.keys).bit_length()) - 1

    def _slots(self, bag: Ints, row: Ints, items: Ints) -> Ints:
        slots = (bag * 2654435761).take(row)
        slots += items
        slots &= self._mask
        return slots

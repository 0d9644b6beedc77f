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
)
from liel_assets.lazy import lazy
from liel_assets.store.rows import Rows

_SPREAD = np.int64(2654435761)
_SEVERAL = -1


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
        """The weight of `items[i]` in `bag[i]`, or 0."""
        each, weights = np.arange(len(items)), np.zeros(len(items))
        shared = self.among(bag, each, each, items)
        weights[shared.row] = self.weights.take(shared.in_bag)
        return weights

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
        slots = self._slots((bag * _SPREAD).take(row), items)
        is_used, occupant = self._table
        maybe = is_used.take(slots).nonzero()[0]
        row, in_bag = row.take(maybe), occupant.take(slots.take(maybe))
        keys = pack(bag.take(row), items.take(maybe))
        crowded = (in_bag == _SEVERAL).nonzero()[0]
        in_bag[crowded] = find(self.keys, keys[crowded])[0]
        found = (self.keys.take(in_bag) == keys).nonzero()[0]
        return Overlap(row.take(found), places.take(maybe.take(found)), in_bag.take(found))

    @lazy
    def _table(self) -> tuple[Bools, Ints]:
        """A sparse hash table, which spares all but its few crowded slots a binary search."""
        slots, places = self._slots(self.bag * _SPREAD, self.items), np.arange(len(self.keys), dtype=np.int32)
        is_used, occupant = np.zeros(self._mask + 1, np.bool_), np.empty(self._mask + 1, np.int32)
        is_used[slots], occupant[slots] = True, places
        occupant[slots[occupant[slots] != places]] = _SEVERAL
        return is_used, occupant

    @property
    def _mask(self) -> int:
        return (8 << len(self.keys).bit_length()) - 1

    def _slots(self, spread_bags: Ints, items: Ints) -> Ints:
        spread_bags += items
        spread_bags &= self._mask
        return spread_bags

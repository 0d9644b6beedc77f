"""Weighted sets, and their overlap with rows of the index: the one operation behind most features."""

from typing import Any, NamedTuple

import numpy as np

from liel_assets.compute.arrays import NO_LIMIT, Array, Floats, Ints, offsets_of, row_range, sums, wide
from liel_assets.compute.compiling import helper, kernel
from liel_assets.compute.lazy import lazy
from liel_assets.compute.prefetching import prefetch
from liel_assets.store.rows import Ragged, Rows

_SLOTS_FOR_AN_ITEM = 8  # most searches then end at once, on a free slot
_ROWS_AHEAD = 4
_MARKS = 2**14  # a byte each, which the processor's nearest cache holds
FREE = -1
_NO_WEIGHT = np.zeros(1)  # stands last, where `FREE` points


class Overlap(NamedTuple):
    """Items that a row shares with its bag: which row, the item's place in the table, and its place in the bags."""

    row: Ints
    place: Ints
    in_bag: Ints


class BagTable(NamedTuple):
    """A hash table for each bag. `slots` holds places in `items`, and `offsets` (bags + 1) says which are whose."""

    offsets: Ints
    items: Ints
    slots: Ints


class Bags:
    """`size` bags of integers. Repeated items add their weights, which are 1 unless given.

    `bag`, `items` and `weights` list the distinct items, by bag and then in the order given. `places` says
    where each item that was given stands among them. Kernels search the `table` with `place_in`.
    """

    def __init__(self, size: int, bag: Ints, items: Ints, weights: Array | None = None) -> None:
        self.size = size
        offsets, slots, self.bag, self.items, self.places = filled_bags(size, wide(bag), wide(items))
        self.table = BagTable(offsets, self.items, slots)
        self._given_weights = weights

    @lazy
    def weights(self) -> Floats:
        return sums(self.places, self._given_weights, len(self.items))

    def norms(self, values: Floats) -> Floats:
        """The length of each bag as a vector with these values, never 0."""
        return np.sqrt(sums(self.bag, values * values, self.size)) + 1e-9

    def weight_of(self, bag: Ints, items: Ints) -> Floats:
        """The weight of `items[i]` in `bag[i]`, or 0."""
        return np.concatenate([self.weights, _NO_WEIGHT]).take(_places(self.table, wide(bag), wide(items)))

    def as_rows(self) -> Rows:
        """The bags as a table with the columns `item` and `weight`."""
        return Rows(
            offsets_of(np.bincount(self.bag, minlength=self.size)), item=self.items, weight=self.weights
        )

    def overlap(self, bag: Ints, table: Rows, column: str, rows: Ints, limit: int = NO_LIMIT) -> Overlap:
        """What the first `limit` items of `table[rows[i]]` share with `bag[i]`."""
        return Overlap(*overlap_of(self.table, wide(bag), table.ragged(column), wide(rows), limit))

    def among(self, bag: Ints, row: Ints, places: Ints, items: Ints) -> Overlap:
        """`overlap`, for items already taken from a table."""
        in_bag = _places(self.table, wide(bag.take(row)), wide(items))
        found = (in_bag != FREE).nonzero()[0]
        return Overlap(row.take(found), places.take(found), in_bag.take(found))


@helper
def _first_slot(first: int, stop: int, item: int | np.int64) -> int:
    """Where the search for an item starts."""
    spread = item * 2654435761 & 0xFFFFFFFF
    return int(first * _SLOTS_FOR_AN_ITEM + (spread * (stop - first) * _SLOTS_FOR_AN_ITEM >> 32))


@helper
def _slot(items: Ints, slots: Ints, first: int, stop: int, item: int | np.int64) -> int:
    """The slot that has the item, or else is free for it, in the bag with the offsets `first` and `stop`.

    Each bag has its own stretch of slots, which stays in the processor's cache while a row is compared with it.
    """
    low, high = first * _SLOTS_FOR_AN_ITEM, stop * _SLOTS_FOR_AN_ITEM
    slot = _first_slot(first, stop, item)
    while slots[slot] != FREE and items[slots[slot]] != item:
        slot = slot + 1 if slot + 1 < high else low
    return slot


@helper
def _sorted_by_bag(size: int, bags: Ints) -> tuple[Ints, Ints]:
    """A counting sort: the offsets of the bags, and the order that sorts by bag."""
    offsets, order = np.zeros(size + 1, np.int64), np.empty(len(bags), np.int64)
    for at in range(len(bags)):
        if not 0 <= bags[at] < size:
            raise ValueError("Each item needs one of the bags.")
        offsets[bags[at]] += 1
    for each in range(size):
        offsets[each + 1] += offsets[each]
    # Each bag is filled from its end, which leaves its offset at its start.
    for at in range(len(bags) - 1, -1, -1):
        offsets[bags[at]] -= 1
        order[offsets[bags[at]]] = at
    return offsets, order


@kernel()
def filled_bags(size: int, bags: Ints, given: Ints) -> tuple[Ints, Ints, Ints, Ints, Ints]:
    """A hash table's offsets and slots, the bag and item of each distinct entry, and each given one's place there."""
    if len(bags) != len(given):
        raise ValueError("Each item needs one of the bags.")
    offsets, order = _sorted_by_bag(size, bags)
    for each in range(size + 1):  # so that an empty bag has slots too
        offsets[each] += each
    slots, count = np.empty(offsets[size] * _SLOTS_FOR_AN_ITEM, np.int32), 0
    for slot in range(len(slots)):
        slots[slot] = FREE
    bag, items = np.empty(len(given), np.int64), np.empty(len(given), np.int64)
    places = np.empty(len(given), np.int64)
    for step in range(len(order)):
        at = order[step]
        slot = _slot(items, slots, offsets[bags[at]], offsets[bags[at] + 1], given[at])
        if slots[slot] == FREE:
            slots[slot], bag[count], items[count] = count, bags[at], given[at]
            count += 1
        places[at] = slots[slot]
    return offsets, slots, bag[:count], items[:count], places


@helper
def place_in(table: Any, bag: int, item: int | np.int64) -> int:
    """The place in `items` of a bag's item, or `FREE`. The table has a `BagTable`'s fields, and such a bag."""
    offsets, items, slots = table.offsets, table.items, table.slots
    return slots[_slot(items, slots, offsets[bag], offsets[bag + 1], item)]


@kernel()
def _places(table: BagTable, bags: Ints, wanted: Ints) -> Ints:
    """For each `i`, the place of `wanted[i]` in bag `bags[i]`, or `FREE`."""
    if len(bags) != len(wanted):
        raise ValueError("Each item needs a bag.")
    places = np.empty(len(wanted), np.int64)
    for at in range(len(wanted)):
        is_bag = 0 <= bags[at] < len(table.offsets) - 1
        places[at] = place_in(table, bags[at], wanted[at]) if is_bag else FREE
    return places


@kernel()
def overlap_of(
    table: BagTable, bags: Ints, other: Ragged, asked: Ints, limit: Any
) -> tuple[Ints, Ints, Ints]:
    """The columns of `Overlap`, between row `asked[i]` of `other` and bag `bags[i]`. It is fastest by bag."""
    offsets, items, slots = table
    row_offsets, column = other
    most, count = 0, 0
    for row in range(len(asked)):
        start, end = row_range(row_offsets, asked[row], limit)
        if row >= len(bags) or not 0 <= start <= end <= len(column):
            raise IndexError("A row lies outside its table, or has no bag.")
        most += end - start
    rows, places, in_bag = np.empty(most, np.int64), np.empty(most, np.int64), np.empty(most, np.int64)
    marks, marked = np.zeros(_MARKS, np.uint8), -1
    for row in range(len(asked)):
        bag, (start, end) = bags[row], row_range(row_offsets, asked[row], limit)
        coming, coming_end = row_range(row_offsets, asked[min(row + _ROWS_AHEAD, len(asked) - 1)], limit)
        for place in range(coming, coming_end, 64 // column.itemsize):
            prefetch(column, place)
        if 0 <= bag < len(offsets) - 1:
            first, stop = offsets[bag], offsets[bag + 1]
            mark, likely = np.uint8(bag % 255 + 1), count
            if bag != marked:
                marked = bag
                for slot in range(first * _SLOTS_FOR_AN_ITEM, stop * _SLOTS_FOR_AN_ITEM * (len(items) > 0)):
                    marks[np.uint64(items[slots[np.uint64(slot)]] & _MARKS - 1)] = mark
            # Most items lack the bag's mark. Dropping those first, without a branch, is faster.
            for place in range(start, end):
                places[np.uint64(likely)] = place
                likely += marks[np.uint64(column[np.uint64(place)] & _MARKS - 1)] == mark
            for at in range(count, likely):
                place = places[at]
                found = slots[_slot(items, slots, first, stop, np.int64(column[place]))]
                if found != FREE:
                    rows[count], places[count], in_bag[count] = row, place, found
                    count += 1
    return rows[:count], places[:count], in_bag[:count]

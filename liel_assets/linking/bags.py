"""Weighted sets, and their overlap with rows of the index: the one operation behind most features."""

from typing import NamedTuple

import numpy as np
from numba.extending import register_jitable

from liel_assets.arrays import Array, Floats, Ints, offsets_of, row_bounds, sums, wide
from liel_assets.compiling import kernel
from liel_assets.store.rows import Rows

_SLOTS_FOR_AN_ITEM = 8  # most searches then end at once, on a free slot
_FREE = -1


class Overlap(NamedTuple):
    """Items that a row shares with its bag: which row, the item's place in the table, and its place in the bags."""

    row: Ints
    place: Ints
    in_bag: Ints


class Bags:
    """`size` bags of integers. Repeated items add their weights, which are 1 unless given.

    `bag`, `items` and `weights` list the distinct items, by bag and then in the order given.
    """

    def __init__(self, size: int, bag: Ints, items: Ints, weights: Array | None = None) -> None:
        self.size = size
        offsets, slots, self.bag, self.items, self._given = _filled(wide(bag), wide(items))
        self._table = offsets, self.items, slots
        self.weights = self.added_up(weights)

    def added_up(self, weights: Array | None) -> Floats:
        """What `self.weights` would be had the same items come with these weights."""
        return sums(self._given, weights, len(self.items))

    def norms(self, values: Floats) -> Floats:
        """The length of each bag as a vector with these values, never 0."""
        return np.sqrt(sums(self.bag, values * values, self.size)) + 1e-9

    def weight_of(self, bag: Ints, items: Ints, weights: Floats | None = None) -> Floats:
        """The weight of `items[i]` in `bag[i]`, or 0. Other `weights` come from `added_up`."""
        return _weights_at(
            self.weights if weights is None else weights, _places(*self._table, wide(bag), wide(items))
        )

    def as_rows(self) -> Rows:
        """The bags as a table with the columns `item` and `weight`."""
        return Rows(
            offsets_of(np.bincount(self.bag, minlength=self.size)), item=self.items, weight=self.weights
        )

    def overlap(
        self, bag: Ints, table: Rows, column: str, rows: Ints, limit: int | Ints | None = None
    ) -> Overlap:
        """What the first `limit` items of `table[rows[i]]` share with `bag[i]`."""
        starts, lengths = row_bounds(table.offsets, rows, limit)
        return Overlap(*_overlap(*self._table, wide(bag), table[column], starts, lengths))

    def among(self, bag: Ints, row: Ints, places: Ints, items: Ints) -> Overlap:
        """`overlap`, for items already taken from a table."""
        in_bag = _places(*self._table, wide(bag.take(row)), wide(items))
        found = (in_bag != _FREE).nonzero()[0]
        return Overlap(row.take(found), places.take(found), in_bag.take(found))


@register_jitable
def _first_slot(first: int, stop: int, item: int | np.int64) -> int:
    """Where the search for an item starts."""
    spread = item * 2654435761 & 0xFFFFFFFF
    return int(first * _SLOTS_FOR_AN_ITEM + (spread * (stop - first) * _SLOTS_FOR_AN_ITEM >> 32))


@register_jitable
def _slot(items: Ints, slots: Ints, first: int, stop: int, item: int | np.int64) -> int:
    """The slot that has the item, or else is free for it, in the bag with the offsets `first` and `stop`.

    Each bag has its own stretch of slots, which stays in the processor's cache while a row is compared with it.
    """
    low, high = first * _SLOTS_FOR_AN_ITEM, stop * _SLOTS_FOR_AN_ITEM
    slot = _first_slot(first, stop, item)
    while slots[slot] != _FREE and items[slots[slot]] != item:
        slot = slot + 1 if slot + 1 < high else low
    return slot


@kernel()
def _filled(bags: Ints, given: Ints) -> tuple[Ints, Ints, Ints, Ints, Ints]:
    """A hash table's offsets and slots, the bag and item of each distinct entry, and each given one's place there."""
    offsets, order = _by_bag(bags, len(given))
    slots = np.empty(len(given) * _SLOTS_FOR_AN_ITEM, np.int32)
    for slot in range(len(slots)):
        slots[slot] = _FREE
    bag, items, places = (
        np.empty(len(given), np.int64),
        np.empty(len(given), np.int64),
        np.empty(len(given), np.int64),
    )
    count = 0
    for at in order:
        slot = _slot(items, slots, offsets[bags[at]], offsets[bags[at] + 1], given[at])
        if slots[slot] == _FREE:
            slots[slot], bag[count], items[count] = count, bags[at], given[at]
            count += 1
        places[at] = slots[slot]
    return offsets, slots, bag[:count], items[:count], places


@register_jitable
def _by_bag(bags: Ints, size: int) -> tuple[Ints, Ints]:
    """A counting sort: the offsets of the bags up to the last that has any item, and the stable order."""
    last = 0
    for at in range(size):
        if len(bags) != size or bags[at] < 0:
            raise ValueError("Each item needs a bag, which cannot be negative.")
        last = max(last, bags[at])
    offsets, order = np.zeros(last + 2, np.int64), np.empty(size, np.int64)
    for at in range(size):
        offsets[bags[at]] += 1
    for bag in range(last + 1):
        offsets[bag + 1] += offsets[bag]
    # Each bag is filled from its end, which leaves its offset at its start.
    for at in range(size - 1, -1, -1):
        offsets[bags[at]] -= 1
        order[offsets[bags[at]]] = at
    return offsets, order


@kernel()
def _places(offsets: Ints, items: Ints, slots: Ints, bags: Ints, wanted: Ints) -> Ints:
    """The place in `items` of each wanted item of each bag, or `_FREE`."""
    if len(bags) != len(wanted):
        raise ValueError("Each item needs a bag.")
    places = np.empty(len(wanted), np.int64)
    for at in range(len(wanted)):
        bag, places[at] = bags[at], _FREE
        if 0 <= bag < len(offsets) - 1 and offsets[bag] < offsets[bag + 1]:
            places[at] = slots[_slot(items, slots, offsets[bag], offsets[bag + 1], wanted[at])]
    return places


@kernel()
def _weights_at(weights: Floats, places: Ints) -> Floats:
    found = np.empty(len(places), np.float64)
    for at in range(len(places)):
        found[at] = 0 if places[at] == _FREE else weights[places[at]]
    return found


@kernel()
def _overlap(
    offsets: Ints, items: Ints, slots: Ints, bags: Ints, column: Ints, starts: Ints, lengths: Ints
) -> tuple[Ints, Ints, Ints]:
    most, count = 0, 0
    for row in range(len(starts)):
        if row >= len(bags) or not 0 <= starts[row] <= starts[row] + lengths[row] <= len(column):
            raise IndexError("A row lies outside its table, or has no bag.")
        most += lengths[row]
    rows, places, in_bag = np.empty(most, np.int64), np.empty(most, np.int64), np.empty(most, np.int64)
    for row in range(len(starts)):
        bag = bags[row]
        if 0 <= bag < len(offsets) - 1 and offsets[bag] < offsets[bag + 1]:
            first, stop = offsets[bag], offsets[bag + 1]
            # Most items meet a free slot. Dropping those first, without a branch, is faster.
            likely = count
            for place in range(starts[row], starts[row] + lengths[row]):
                places[likely] = place
                likely += slots[_first_slot(first, stop, np.int64(column[place]))] != _FREE
            for at in range(count, likely):
                place = places[at]
                found = slots[_slot(items, slots, first, stop, np.int64(column[place]))]
                if found != _FREE:
                    rows[count], places[count], in_bag[count] = row, place, found
                    count += 1
    return rows[:count], places[:count], in_bag[:count]

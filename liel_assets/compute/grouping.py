"""Sort and group millions of hashes. NumPy sorts values many times as fast as it finds their stable order."""

import numpy as np

from liel_assets.compute.arrays import Array, Ints, distinct, owners, ranges, run_lengths, run_starts


def stable_sort(keys: Array) -> tuple[Array, Ints]:
    """Some 64-bit keys in order, and the place that each had. It is fastest where their high bits tell them apart.

    >>> stable_sort(np.array([7, 2, 7, 1]))
    (array([1, 2, 7, 7]), array([3, 1, 0, 2]))
    """
    low_bits = keys.dtype.type(2 ** len(keys).bit_length() - 1)
    tagged = keys & ~low_bits
    tagged |= np.arange(len(keys), dtype=keys.dtype)
    tagged.sort()
    tagged &= low_bits
    order = tagged.view(np.int64)
    keys = keys.take(order)
    # A few differ in the low bits alone. Those that share such high bits are sorted again.
    unsorted = distinct(keys[:-1][keys[1:] < keys[:-1]] & ~low_bits)
    starts = keys.searchsorted(unsorted)
    places = ranges(starts, keys.searchsorted(unsorted | low_bits, "right") - starts)
    mended = places.take(keys.take(places).argsort(kind="stable"))
    keys[places], order[places] = keys.take(mended), order.take(mended)
    return keys, order


def first_places(keys: Array) -> Ints:
    """Where each distinct key first stands, in the order of the keys."""
    in_order, order = stable_sort(keys)
    return order.take(run_starts(in_order))


def grouped(keys: Array) -> tuple[Ints, Ints]:
    """The `first_places`, and for each key which of them it equals."""
    in_order, order = stable_sort(keys)
    starts, group = run_starts(in_order), np.empty(len(keys), np.int64)
    group[order] = owners(run_lengths(starts, len(keys)))
    return order.take(starts), group

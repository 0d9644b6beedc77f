"""Search sorted hashes for many keys, most of which are not there."""

import numpy as np

from liel_assets.compute.arrays import Array, Bools, Ints, find

_MOST_SLOTS = 2**28


def key_filter(keys: Array, slots_for_a_key: int = 8) -> Bools:
    """A Bloom filter with one hash, the key's high bits. It rules most other keys out without a search.

    `slots_for_a_key` is a power of two.
    """
    slots = np.zeros(min(slots_for_a_key << len(keys).bit_length(), _MOST_SLOTS), np.bool_)
    slots[_slots(keys, len(slots))] = True
    return slots


def search(sorted_keys: Array, keys: Array, slots: Bools | None = None) -> tuple[Ints, Ints]:
    """Which of `keys` are among the sorted ones, in order of key, and where. `slots` is the latter's `key_filter`."""
    asked = np.arange(len(keys)) if slots is None else np.flatnonzero(slots.take(_slots(keys, len(slots))))
    # A binary search is several times faster when the keys come in order.
    asked = asked.take(keys.take(asked).argsort())
    places, found = find(sorted_keys, keys.take(asked))
    return asked[found], places[found]


def _slots(keys: Array, size: int) -> Ints:
    return (keys >> np.uint64(65 - size.bit_length())).view(np.int64)

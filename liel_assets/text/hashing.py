"""Hashes of any span of a sequence in constant time, so that names are looked up without making strings."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from liel_assets.compute.arrays import Ints, wide
from liel_assets.compute.compiling import helper, kernel
from liel_assets.text.characters import FOLDED

Keys = NDArray[np.uint64]

_BASE = 0x9E3779B97F4A7C15
_WIDE_BASE = np.uint64(_BASE)
_MIXER = np.uint64(0xD6E8FEB86659FD93)
_powers = np.ones((2, 1), np.uint64)


class SpanHasher:
    """Polynomial hashes modulo 2**64. Equal spans hash alike wherever they stand; an empty one gives 0."""

    def __init__(self, values: NDArray[np.uint32]) -> None:
        powers = _power_table(len(values) + 1)
        self._sums, self._inverse_powers = _running_sums(np.ascontiguousarray(values), powers[0]), powers[1]

    def __call__(self, starts: Ints, ends: Ints) -> Keys:
        return _span_hashes(self._sums, self._inverse_powers, wide(starts), wide(ends), True)

    def raw(self, starts: Ints, ends: Ints) -> Keys:
        """The hashes before they are scrambled, which `shift` can join."""
        return _span_hashes(self._sums, self._inverse_powers, wide(starts), wide(ends), False)


@kernel()
def _running_sums(values: NDArray[np.uint32], powers: Keys) -> Keys:
    """Shape (values + 1): the sum of `values[i] * powers[i]` before each position."""
    sums = np.empty(len(values) + 1, np.uint64)
    sums[0] = 0
    for at in range(len(values)):
        sums[at + 1] = sums[at] + np.uint64(values[at]) * powers[at]
    return sums


@kernel(boundscheck=True)
def _span_hashes(sums: Keys, inverse_powers: Keys, starts: Ints, ends: Ints, is_scrambled: bool) -> Keys:
    """Each span's hash: the difference of two running sums, shifted back to position 0."""
    keys = np.empty(len(starts), np.uint64)
    for span in range(len(starts)):
        raw = (sums[ends[span]] - sums[starts[span]]) * inverse_powers[starts[span]]
        keys[span] = scrambled(raw) if is_scrambled else raw
    return keys


@helper
def raw_hash(entries: NDArray[np.uint32], start: Any, end: Any) -> Any:
    """Of one span's letters, for which running sums over the whole text would not pay."""
    raw = np.uint64(0)
    for at in range(end - 1, start - 1, -1):
        letter = np.uint64(entries[at] & FOLDED)
        raw = raw * _WIDE_BASE + letter if letter else raw
    return raw


@helper
def span_key(entries: NDArray[np.uint32], start: Any, end: Any) -> Any:
    """The key of the letters in `entries[start:end]`."""
    return scrambled(raw_hash(entries, start, end))


@helper
def pair_key(left: Any, right: Any) -> Any:
    """The key of the characters with these two entries, as if they stood together."""
    return scrambled(np.uint64(left & FOLDED) + np.uint64(right & FOLDED) * _WIDE_BASE)


@kernel()
def span_keys(entries: NDArray[np.uint32], starts: Ints, ends: Ints) -> Keys:
    """The key of each span, at the cost of its length, or of what it adds to the one before."""
    keys, raw, power, start, at = np.empty(len(starts), np.uint64), np.uint64(0), np.uint64(1), -1, 0
    for span in range(len(starts)):
        if starts[span] != start or ends[span] < at:
            raw, power, start, at = np.uint64(0), np.uint64(1), starts[span], starts[span]
        while at < ends[span]:
            letter, at = np.uint64(entries[at] & FOLDED), at + 1
            raw, power = raw + letter * power, power * _WIDE_BASE if letter else power
        keys[span] = scrambled(raw)
    return keys


@helper
def shift(length: Any) -> Any:
    """What a span's raw hash is multiplied by when this many values stand before it."""
    power = np.uint64(1)
    for _ in range(length):
        power *= _WIDE_BASE
    return power


def shifts(lengths: Ints) -> Keys:
    """`shift` for an array."""
    return _power_table(int(lengths.max(initial=0)) + 1)[0].take(lengths)


@helper
def shortened(keys: Any) -> Any:
    """Enough of each key to tell it from the few that it is compared with."""
    return np.uint16(keys >> np.uint64(48))


def scramble(keys: NDArray[np.integer]) -> Keys:
    """Spread keys evenly over 64 bits, one to one."""
    return scrambled(keys.astype(np.uint64, copy=False))


@helper
def scrambled(keys: Any) -> Any:
    """For an array, or in a kernel for one key."""
    mixed = keys * _MIXER
    mixed ^= mixed >> np.uint64(32)
    mixed *= _MIXER
    return mixed


def _power_table(length: int) -> Keys:
    global _powers
    table = _powers
    if table.shape[1] < length:
        table = np.empty((2, length + length // 4), np.uint64)
        table[0], table[1], table[:, 0] = _BASE, pow(_BASE, -1, 2**64), 1
        _powers = np.cumprod(table, axis=1, out=table)
    return table

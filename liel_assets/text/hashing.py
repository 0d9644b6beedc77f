"""Hashes of any span of a sequence in constant time, so that names are looked up without making strings."""

import numpy as np
from numpy.typing import NDArray

from liel_assets.arrays import Ints

Keys = NDArray[np.uint64]

_BASE = 0x9E3779B97F4A7C15
_powers = np.ones((2, 1), np.uint64)


class SpanHasher:
    """Polynomial hashes modulo 2**64. Equal spans hash alike wherever they stand; an empty one gives 0."""

    def __init__(self, values: NDArray[np.uint32]) -> None:
        powers, self._inverse_powers = _power_table(len(values) + 1)
        self._sums = np.zeros(len(values) + 1, np.uint64)
        np.multiply(values, powers[: len(values)], out=self._sums[1:])
        np.cumsum(self._sums, out=self._sums)

    def __call__(self, starts: Ints, ends: Ints) -> Keys:
        return scramble(self.raw(starts, ends))

    def raw(self, starts: Ints, ends: Ints) -> Keys:
        """The hashes before they are scrambled, which `concatenated` can join."""
        return (self._sums.take(ends) - self._sums.take(starts)) * self._inverse_powers.take(starts)


def concatenated(left: Keys, left_lengths: Ints, right: Keys) -> Keys:
    """The raw hash of two spans that stand one after the other, from their own."""
    return left + right * _power_table(int(left_lengths.max(initial=0)) + 1)[0].take(left_lengths)


def scramble(keys: NDArray[np.integer]) -> Keys:
    """Spread keys evenly over 64 bits, one to one."""
    mixed = keys.astype(np.uint64, copy=False) * np.uint64(0xD6E8FEB86659FD93)
    mixed ^= mixed >> np.uint64(32)
    mixed *= np.uint64(0xD6E8FEB86659FD93)
    return mixed


def _power_table(length: int) -> Keys:
    global _powers
    table = _powers
    if table.shape[1] < length:
        table = np.empty((2, length + length // 4), np.uint64)
        table[0], table[1], table[:, 0] = _BASE, pow(_BASE, -1, 2**64), 1
        _powers = np.cumprod(table, axis=1, out=table)
    return table

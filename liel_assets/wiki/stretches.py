"""Copying many short stretches of an array, which NumPy can do only with an index for each item."""

import numpy as np

from liel_assets.compute.arrays import Array, Ints, wide
from liel_assets.compute.compiling import kernel


def take_stretches(values: Array, starts: Ints, ends: Ints) -> Array:
    """`values[start:end]` for each stretch, as one array. No stretch may run backwards or past the end."""
    found = np.empty(int((ends - starts).sum()), values.dtype)
    _join(values, wide(starts), wide(ends), found)
    return found


@kernel()
def _join(values: Array, starts: Ints, ends: Ints, found: Array) -> None:
    """Copy the stretches into `found`, one after another. Unsigned places spare Numba a check of each."""
    filled = np.uint64(0)
    for stretch in range(len(starts)):
        start, length = np.uint64(starts[stretch]), np.uint64(ends[stretch] - starts[stretch])
        for at in range(length):
            found[filled + at] = values[start + at]
        filled += length

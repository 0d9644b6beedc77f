"""Where each word stands relative to the wiki's names: what tells a role or a legal suffix from a surname."""

from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from liel_assets.compute.arrays import Array, Floats, Ints
from liel_assets.compute.compiling import helper
from liel_assets.compute.packed import Coded, CodedTable, decoded
from liel_assets.store.rows import load_column, save_array

# A word is a whole linked name, or its first, an inner or its last word; or stands unlinked right before or
# after one; or is followed by the end of a sentence, as an abbreviation seems to be.
ALONE, FIRST, INSIDE, LAST, BEFORE, AFTER, STOPPED = range(PLACES := 7)

_STEPS = 12  # a count is stored in one byte, as this many steps for each factor of e
_COUNTS = np.expm1(np.arange(256, dtype=np.float32) / _STEPS)


class UsageTables(NamedTuple):
    """A `Usage` for a kernel, as it is stored."""

    places: CodedTable
    spare: CodedTable


@helper
def count_in(usage: UsageTables, word: Any, place: int) -> Any:
    """One of `Usage.counts`."""
    return _COUNTS[decoded(usage.places, word)[place]]


@helper
def spare_at(usage: UsageTables, word: Any, edge: int) -> Any:
    """One of `Usage.spare`."""
    return decoded(usage.spare, word)[edge] / 255


class Usage:
    """`counts` by place, and `spare`, for each word id of the vocabulary."""

    def __init__(self, places: Coded, spare: Coded) -> None:
        self._places, self._spare = places, spare
        self.tables = UsageTables(places.table, spare.table)

    @classmethod
    def open(cls, folder: Path) -> Self:
        return cls(load_column(folder, "usage.places"), load_column(folder, "usage.spare"))

    def counts(self, words: Ints) -> Floats:
        """Shape (words, PLACES)."""
        return _COUNTS.take(self._places.take(words, axis=0))

    def spare(self, words: Ints) -> Floats:
        """Shape (words, 2): how often a name means the same without this word at its start, and at its end."""
        return self._spare.take(words) / 255


def save_places(folder: Path, counts: Array) -> None:
    codes = np.zeros(counts.shape, np.uint8)
    used = counts.nonzero()
    codes[used] = np.minimum(np.log1p(counts[used]) * _STEPS + 0.5, 255)
    save_array(folder / "usage.places.npy", codes)


def save_spare(folder: Path, shares: Floats) -> None:
    save_array(folder / "usage.spare.npy", (shares * 255).round().astype(np.uint8))

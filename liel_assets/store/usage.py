"""Where each word stands relative to the wiki's names: what tells a role or a legal suffix from a surname."""

from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from liel_assets.compute.arrays import Array, Floats
from liel_assets.compute.compiling import helper
from liel_assets.compute.packed import CodedTable, decoded
from liel_assets.store.rows import load_column, save_array

# A word is a whole linked name, or its first, an inner or its last word; or stands unlinked right before or
# after one; or is followed by the end of a sentence, as an abbreviation seems to be.
ALONE, FIRST, INSIDE, LAST, BEFORE, AFTER, STOPPED = range(PLACES := 7)

_STEPS = 12  # a count is stored in one byte, as this many steps for each factor of e
_COUNTS = np.expm1(np.arange(256, dtype=np.float32) / _STEPS)


class Usage(NamedTuple):
    """For each word id of the vocabulary, as it is stored."""

    places: CodedTable
    spare: CodedTable

    @classmethod
    def open(cls, folder: Path) -> Self:
        return cls(*(load_column(folder, f"usage.{name}").table for name in cls._fields))


@helper
def count_in(usage: Usage, word: Any, place: int) -> Any:
    """How often the word stands in one of the `PLACES`."""
    return _COUNTS[decoded(usage.places, word)[place]]


@helper
def spare_at(usage: Usage, word: Any, edge: int) -> Any:
    """How often a name means the same without this word at its start (edge 0), or at its end (1)."""
    return decoded(usage.spare, word)[edge] / 255


def save_places(folder: Path, counts: Array) -> None:
    codes = np.zeros(counts.shape, np.uint8)
    used = counts.nonzero()
    codes[used] = np.minimum(np.log1p(counts[used]) * _STEPS + 0.5, 255)
    save_array(folder / "usage.places.npy", codes)


def save_spare(folder: Path, shares: Floats) -> None:
    save_array(folder / "usage.spare.npy", (shares * 255).round().astype(np.uint8))

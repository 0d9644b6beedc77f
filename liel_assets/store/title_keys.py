"""Entities by a title of theirs, or of a redirect to them."""

from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from liel_assets.compute.arrays import Bools, Ints, owners_and_ranges
from liel_assets.store.rows import load
from liel_assets.text.characters import Codes
from liel_assets.text.hashing import Keys
from liel_assets.text.texts import Texts

_SPELLING = np.uint64(2**12 - 1)


def title_keys(forms: Keys, spellings: Codes) -> Keys:
    """52 bits of a title's form, and 12 that tell its Chinese script variants apart."""
    return forms & ~_SPELLING | spellings & _SPELLING


class TitleKeys(NamedTuple):
    """Sorted `title_keys`, and the entity of each."""

    keys: Keys
    entity: Ints

    @classmethod
    def open(cls, folder: Path) -> Self:
        return cls(*(load(folder / f"by_title.{name}.npy") for name in cls._fields))

    def find(self, titles: Texts) -> tuple[Ints, Ints, Bools]:
        """For each match in either script: which title, the entity, and whether the script is the same too."""
        keys = title_keys(titles.forms(), titles.spellings())
        first = self.keys.searchsorted(keys & ~_SPELLING)
        title, places = owners_and_ranges(first, self.keys.searchsorted(keys | _SPELLING, "right") - first)
        return title, self.entity.take(places), self.keys.take(places) == keys.take(title)

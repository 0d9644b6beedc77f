"""Entities by a title of theirs, or of a redirect to them."""

from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from liel_assets.compute.arrays import Ints, find, run_starts
from liel_assets.store import marks
from liel_assets.store.rows import Rows, load
from liel_assets.text.characters import Codes
from liel_assets.text.hashing import Keys
from liel_assets.text.texts import Texts

_SPELLING = np.uint64(2**12 - 1)


def title_keys(forms: Keys, spellings: Codes) -> Keys:
    """52 bits of a title's form, and 12 that tell its Chinese script variants apart."""
    return forms & ~_SPELLING | spellings & _SPELLING


def titled_in(names: Rows, titles: Texts) -> Ints:
    """The entity that the dictionary knows by each title, or -1."""
    keys, forms = titles.dictionary_keys()
    title, places = names.take(names.rows_of(keys))
    is_title = names["source"].take(places) & (marks.TITLE | marks.REDIRECT) != 0
    found = np.flatnonzero(is_title & (names["form"].take(places) == forms.take(title)))
    found = found[run_starts(title.take(found))]
    entity = np.full(len(titles), marks.NO_ENTITY)
    entity[title.take(found)] = names["entity"].take(places.take(found))
    return entity


class TitleKeys(NamedTuple):
    """Most titles are found in the dictionary, `names`. The rest have sorted `title_keys`, and an entity for each."""

    names: Rows
    keys: Keys
    entity: Ints

    @classmethod
    def open(cls, folder: Path, names: Rows) -> Self:
        return cls(names, *(load(folder / f"by_title.{name}.npy") for name in ("keys", "entity")))

    def find(self, titles: Texts) -> tuple[Ints, Ints]:
        """Each title's entity or -1, and its fit: 0 without one, 1 if known to be in another script, else 2."""
        keys, entity = title_keys(titles.forms(), titles.spellings()), titled_in(self.names, titles)
        first = self.keys.searchsorted(keys & ~_SPELLING)
        in_any_script = self.keys.searchsorted(keys | _SPELLING, "right") > first
        places, is_exact = find(self.keys, keys)
        is_sure = is_exact | (entity >= 0)
        listed = np.flatnonzero(is_exact | (in_any_script & ~is_sure))
        entity[listed] = self.entity.take(np.where(is_exact, places, first).take(listed))
        return entity, np.where(is_sure, 2, in_any_script)

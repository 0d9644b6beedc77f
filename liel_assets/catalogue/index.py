"""A catalogue as linking reads it: arrays, built in memory or mapped from a release."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np

from liel_assets.catalogue.entries import Entry
from liel_assets.catalogue.spelling import Spellings
from liel_assets.compute.arrays import Array, Ints, find, value_at
from liel_assets.errors import LielError
from liel_assets.store.rows import Rows, load, save_array
from liel_assets.text.hashing import Keys
from liel_assets.text.texts import Texts

CATALOGUE_FORMAT = 2
ABOUT_FILE = "catalogue.json"
STRINGS = ("id", "name", "description", "url", "type", "same_as")

# Flags of a name.
MAIN = 1  # the entry's `name`, not an alias
ACRONYM = 2
PROPER = 4  # needs its capital in a text
COMMON = 8  # a common noun, which needs none
LABELLED = 16  # known from labels alone
JOINED = 32  # holds an "and"

Arrays = dict[str, Array]


class Keyed(Rows):
    """A keyed table with a filter in front, since most of the keys that a text asks for are not there."""

    def look_up(self, keys: Keys, limit: int | None = None) -> tuple[Ints, Ints]:
        """The items under these keys, and which key found each."""
        slots = self["filter"]
        asked = np.flatnonzero(slots.take(filter_slots(keys, len(slots))))
        asked = asked.take(keys.take(asked).argsort())  # a search in order stays in the processor's cache
        rows, found = find(self["keys"], keys.take(asked))
        key, places = self.take(rows[found], limit)
        return asked[found].take(key), self["item"].take(places).astype(np.int64)


def filter_slots(keys: Keys, size: int) -> Ints:
    return (keys >> np.uint64(65 - size.bit_length())).view(np.int64)


class Catalogue:
    """Entities, their names and the terms of those, each by row. `catalogue[name]` is one of the arrays.

    `about` holds counts, and the `weights` that labels gave.
    """

    def __init__(self, arrays: Arrays, about: dict[str, Any]) -> None:
        self.arrays, self.about = arrays, about
        self._strings = [Rows(**self._table(f"entity_{field}")) for field in STRINGS]
        self.by_id, self.by_name, self.by_spelling = (
            Keyed(**self._table(name)) for name in ("by_id", "by_name", "by_spelling")
        )
        self.name_terms, self.postings, self.synonyms, self.descriptions, self.contexts = (
            Rows(**self._table(name))
            for name in ("name_terms", "postings", "synonyms", "descriptions", "contexts")
        )

    @classmethod
    def open(cls, folder: Path) -> Self:
        try:
            about = json.loads((folder / ABOUT_FILE).read_bytes())
            if about["format"] != CATALOGUE_FORMAT:
                raise LielError(
                    f"{folder} has catalogue format {about['format']}; this liel reads {CATALOGUE_FORMAT}. "
                    "Upgrade liel."
                )
            return cls({name: load(folder / f"{Path(name).name}.npy") for name in about["arrays"]}, about)
        except (OSError, ValueError, EOFError, KeyError, TypeError) as error:
            raise LielError(
                f"The catalogue in {folder} is damaged ({error}). Run `liel build` to mend it."
            ) from error

    def save(self, folder: Path) -> None:
        for name, values in self.arrays.items():
            save_array(folder / f"{name}.npy", values)
        about = {**self.about, "format": CATALOGUE_FORMAT, "arrays": sorted(self.arrays)}
        (folder / ABOUT_FILE).write_text(json.dumps(about))

    def __getitem__(self, name: str) -> Array:
        return self.arrays[name]

    def __len__(self) -> int:
        return len(self["entity.names"])

    def entry(self, row: int) -> Entry:
        """An entry, without its aliases and popularity."""
        id, name, description, url, kind, same_as = (table.string(row) for table in self._strings)
        return Entry(id, name, (), description, url, kind, same_as=same_as)

    def rows_of_ids(self, ids: Sequence[str]) -> list[int | None]:
        asked, rows = self.by_id.look_up(Texts.of(ids).forms())
        pairs = zip(asked.tolist(), rows.tolist(), strict=True)
        found = {at: row for at, row in pairs if ids[at] and self._strings[0].string(row) == ids[at]}
        return [found.get(at) for at in range(len(ids))]

    def rows_named(self, name: str) -> list[int]:
        """The user's entries whose `name` is exactly this."""
        _, names = self.by_name.look_up(Texts.of([name]).keys())
        entries = {row: self.entry(row) for row in self["name.entity"].take(names).tolist()}
        return [row for row, entry in entries.items() if entry.id and entry.name == name]

    def twins_of(self, wiki_ids: Ints) -> Ints:
        """The row of the entry that stands for each of the wiki's entities, or -1."""
        return value_at(self["twins.wiki_id"], self["twins.entity"], wiki_ids, -1)

    def spellings(self, terms: Ints) -> Spellings:
        return Spellings(self["term.letters"], self["term.first"], self["term.size"]).take(terms)

    def _table(self, name: str) -> Arrays:
        return {
            key.partition(".")[2]: each for key, each in self.arrays.items() if key.startswith(f"{name}.")
        }

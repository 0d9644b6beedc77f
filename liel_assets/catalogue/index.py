"""A catalogue as linking reads it: arrays, built in memory or mapped from a release."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self, TypeGuard

import numpy as np

from liel_assets.catalogue.entries import Entry
from liel_assets.catalogue.spelling import Spellings
from liel_assets.catalogue.terms import Terms
from liel_assets.compute.arrays import Array, Ints, value_at
from liel_assets.compute.key_search import search
from liel_assets.errors import LielError, check_format
from liel_assets.results import FieldValue
from liel_assets.store.rows import Rows, load, save_array
from liel_assets.store.types import TYPE_NAMES
from liel_assets.tables.field_types import FieldTypes
from liel_assets.tables.header import folded
from liel_assets.text.hashing import Keys
from liel_assets.text.texts import Texts

CATALOGUE_FORMAT = 3
ABOUT_FILE = "catalogue.json"
STRINGS = ("id", "name", "description", "url", "same_as")
_FIELD_TYPES: dict[str, type] = {kind.__name__: kind for kind in (str, int, float, bool)}

# Flags of a name.
MAIN = 1  # the entry's `name` or a part of it, not an alias
LABELLED = 2  # known from labels alone
CORE = 4  # as in `ShortNames`
START = 8
COMPANY = 16  # has or had a legal form
CAPITALS = 32  # has more capitals than other letters
LOWER_CASE = 64  # has no capital
SENTENCE_CASE = 128  # ends in a word without one

Arrays = dict[str, Array]


def has_catalogue(folder: Path | None) -> TypeGuard[Path]:
    return folder is not None and (folder / ABOUT_FILE).exists()


class KeyedItems(Rows):
    """A keyed table with a filter in front, since most of the keys that a text asks for are not there."""

    def look_up(self, keys: Keys, limit: int | None = None) -> tuple[Ints, Ints]:
        """The items under these keys, and which key found each."""
        asked, rows = search(self["keys"], keys, self["filter"])
        key, places = self.take(rows, limit)
        return asked.take(key), self["item"].take(places).astype(np.int64)


class Catalogue:
    """Entities, their names and the terms of those, each by row. `catalogue[name]` is one of the arrays.

    `about` holds its language, counts, and the `adjustments` of the model that labels gave.
    """

    def __init__(self, arrays: Arrays, about: dict[str, Any]) -> None:
        self.arrays, self.about = arrays, about
        for values in arrays.values():
            values.flags.writeable = False  # as mapped ones are, so that no kernel is compiled twice
        self._strings = [Rows(**self._table(f"entity_{field}")) for field in STRINGS]
        self._fields = Rows(**self._table("entity_fields")) if "fields" in about else None
        self.by_id, self.by_name, self.by_spelling = (
            KeyedItems(**self._table(name)) for name in ("by_id", "by_name", "by_spelling")
        )
        self.postings, self.synonyms, self.descriptions, self.contexts = (
            Rows(**self._table(name)) for name in ("postings", "synonyms", "descriptions", "contexts")
        )

    @classmethod
    def open(cls, folder: Path) -> Self:
        try:
            about = json.loads((folder / ABOUT_FILE).read_bytes())
            check_format(folder, about["format"], CATALOGUE_FORMAT)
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

    def __reduce__(self) -> tuple[Any, ...]:
        return Catalogue, (self.arrays, self.about)

    def __getitem__(self, name: str) -> Array:
        return self.arrays[name]

    def __len__(self) -> int:
        return len(self["entity.names"])

    def entry(self, row: int) -> Entry:
        """An entry, without its aliases and popularity."""
        id, name, description, url, same_as = (table.string(row) for table in self._strings)
        kind = TYPE_NAMES[self["entity.kind"][row]] or ""
        return Entry(id, name, (), description, url, kind, same_as=same_as)

    @property
    def field_types(self) -> FieldTypes:
        """The fields that the entries were read with."""
        return {name: _FIELD_TYPES[kind] for name, kind in self.about.get("fields", {}).items()}

    def fields(self, row: int) -> dict[str, FieldValue]:
        """An entry's fields, by their folded names. One that labels added has none."""
        values = json.loads(self._fields.string(row)) if self._fields is not None else ()
        return dict(zip(map(folded, self.about.get("fields", ())), values, strict=False))

    def strings(self, field: str, rows: Ints) -> list[str]:
        """One of the `STRINGS` of each of these entries."""
        return list(map(self._strings[STRINGS.index(field)].string, rows.tolist()))

    def rows_of_ids(self, ids: Sequence[str]) -> list[int | None]:
        asked, rows = self.by_id.look_up(Texts.of(ids).forms())
        pairs = zip(asked.tolist(), rows.tolist(), self.strings("id", rows), strict=True)
        found = {at: row for at, row, id in pairs if id and id == ids[at]}
        return [found.get(at) for at in range(len(ids))]

    def names_spelt(self, texts: Sequence[str], limit: int | None = None) -> tuple[Ints, Ints]:
        """The names that have the letters and numbers of these texts, and which text found each."""
        terms = Terms.of(texts)
        worded = np.flatnonzero(np.diff(terms.offsets))
        first, stop = terms.offsets.take(worded), terms.offsets.take(worded + 1)
        asked, names = self.by_name.look_up(terms.letters(first, stop) + terms.numbers(first, stop), limit)
        return worded.take(asked), names

    def rows_named(self, name: str) -> list[int]:
        """The user's entries whose `name` is exactly this."""
        rows = np.unique(self["name.entity"].take(self.names_spelt([name])[1]))
        rows = rows[self["entity.is_own"].take(rows)]
        return [
            row for row, its in zip(rows.tolist(), self.strings("name", rows), strict=True) if its == name
        ]

    def entries_of(self, articles: Ints) -> Ints:
        """The row of the user's entry that is the same as the wiki's entity in each of these rows, or -1."""
        return value_at(self["merged.article"], self["merged.entity"], articles, -1)

    def spellings(self, terms: Ints) -> Spellings:
        return Spellings(self["term.letters"], self["term.first"], self["term.size"]).take(terms)

    def _table(self, name: str) -> Arrays:
        return {
            key.partition(".")[2]: each for key, each in self.arrays.items() if key.startswith(f"{name}.")
        }

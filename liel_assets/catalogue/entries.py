"""The entries of a catalogue, as the user's tables give them."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from liel_assets.tables.numbers import read_numbers
from liel_assets.tables.reading import TableError, open_table
from liel_assets.tables.row_batch import RowBatch

MAX_NAME_CHARACTERS = 1000

_OPTIONAL = ("aliases", "description", "url", "type", "popularity", "same_as")
_WEB_ADDRESS = re.compile(r"https?://[^\0-\x20/][^\0-\x1f]*", re.IGNORECASE)
_TYPE_NAMES = {
    "person": "person people per human",
    "organization": "organization organisation org company",
    "place": "place location loc gpe city country",
}
_TYPES = {name: kind for kind, names in _TYPE_NAMES.items() for name in names.split()} | {"": ""}


class Entry(NamedTuple):
    """One entity. Labels add entries without an `id`: for the wiki's entity `same_as`, or with neither for NIL."""

    id: str
    name: str
    aliases: tuple[str, ...] = ()
    description: str = ""
    url: str = ""
    type: str = ""
    popularity: float = 0.0
    same_as: str = ""


def read_entries(paths: Iterable[Path]) -> list[Entry]:
    """The entries of all the files. Raises `TableError`."""
    entries: list[Entry] = []
    places: dict[str, tuple[Path, int]] = {}
    for path in paths:
        before = len(entries)
        batches = list(open_table(path, ("id", "name"), _OPTIONAL))
        popularities = read_numbers(batches, "popularity")
        for rows in batches:
            for place, entry in enumerate(_entries_of(rows, popularities)):
                if first := places.get(entry.id):
                    where = f"row {first[1]}" + f" of {first[0]}" * (first[0] != path)
                    raise rows.error(
                        place,
                        f"the id {entry.id!r} is also that of {where}. Give each entity one row and an id "
                        "of its own, with its other names in `aliases`, joined by |.",
                    )
                places[entry.id] = path, rows.numbers[place]
                entries.append(entry)
        if len(entries) == before:
            raise TableError(path, None, "it has no entities. Add a row with an `id` and a `name`.")
    return entries


def _entries_of(rows: RowBatch, popularities: Iterator[float]) -> Iterator[Entry]:
    columns = map(rows.texts, ("id", "name", "description", "url", "type", "same_as"))
    for place, (aliases, id, name, description, url, kind, same_as) in enumerate(
        zip(rows.lists("aliases"), *columns, strict=True)
    ):
        if not id or not name:
            raise rows.error(place, f"`{'name' if id else 'id'}` is empty. Fill it in, or delete the row.")
        if max(map(len, [name, *aliases])) > MAX_NAME_CHARACTERS:
            raise rows.error(
                place,
                f"a name is over the limit of {MAX_NAME_CHARACTERS:,} characters. "
                "Join aliases by |, and put prose in `description`.",
            )
        yield Entry(
            id,
            name,
            tuple(aliases),
            description,
            # Any other scheme could run as a script where the link is shown.
            url if url and _WEB_ADDRESS.fullmatch(url) else "",
            _TYPES.get(kind.casefold(), "other"),
            next(popularities),
            same_as,
        )

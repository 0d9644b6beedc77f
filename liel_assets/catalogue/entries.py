"""The entries of a catalogue, as the user's tables give them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, repeat
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from liel_assets.catalogue.columns import CatalogueTable, open_catalogue
from liel_assets.catalogue.fields import read_field
from liel_assets.options import EntityColumns
from liel_assets.results import FieldValue
from liel_assets.tables.numbers import read_numbers
from liel_assets.tables.reading import TableError
from liel_assets.tables.row_batch import RowBatch

MAX_NAME_CHARACTERS = 1000
NOT_IN_WIKI = "-"
"""As `same_as`, it says that an entry is none of the wiki's entities."""

_SAME_ID = (
    "the id {id!r} is also that of {where}. "
    "Give each entity one row and an id of its own, with its other names in `aliases`, joined by |."
)
_TOO_LONG = (
    f"a name is over the limit of {MAX_NAME_CHARACTERS:,} characters. "
    "Join aliases by |, and put prose in `description`."
)
_WIKI_ADDRESS = re.compile(r"(?:https?://)?[\w.-]+\.(?:wikipedia|wikidata)\.org/(?:wiki|entity)/([^#?]+).*")
_WEB_ADDRESS = re.compile(r"https?://[^\0-\x20/][^\0-\x1f]*", re.IGNORECASE)
_TYPE_NAMES = {
    "person": "person people per human",
    "organization": "organization organisation org company",
    "place": "place location loc gpe city country",
}
_TYPES = {name: kind for kind, names in _TYPE_NAMES.items() for name in names.split()} | {"": ""}


class Entry(NamedTuple):
    """One entity. `same_as` is `NOT_IN_WIKI`, or titles and Wikidata ids joined by `|`.

    Labels add entries without an `id`: for the wiki's entity `same_as`, or with neither for NIL.
    """

    id: str
    name: str
    aliases: tuple[str, ...] = ()
    description: str = ""
    url: str = ""
    type: str = ""
    popularity: float = 0.0
    same_as: str = ""
    fields: tuple[tuple[str, FieldValue], ...] = ()


class Entries(list[Entry]):
    """A catalogue's entries. `notes` are what the user should be told, once, about its tables."""

    def __init__(self) -> None:
        super().__init__()
        self.notes: list[str] = []


def read_entries(
    paths: Sequence[Path],
    columns: EntityColumns = (),
    fields: Sequence[str] = (),
    required: Sequence[str] = (),
) -> Entries:
    """The entries of the tables that `open_catalogue` opens. Without ids, a name is an id. Raises `TableError`."""
    entries = Entries()
    firsts: dict[str, tuple[int, Path, int]] = {}
    for table in open_catalogue(paths, columns, fields, required):
        path, has_ids = table.reader.path, not table.reader.names.keys().isdisjoint(table.roles["id"])
        batches, nameless = _named_rows(table)
        if not any(batches):
            raise TableError(path, None, "it has no entities. Add a row with a name.")
        repeated = []
        for row, entry in _entries_of(batches, table, has_ids):
            place, first_path, first_row = firsts.setdefault(entry.id, (len(entries), path, row))
            if place == len(entries):
                entries.append(entry)
            elif has_ids or entries[place].name != entry.name:
                where = f"row {first_row}" + f" of {first_path}" * (first_path != path)
                raise TableError(path, row, _SAME_ID.format(id=entry.id, where=where))
            elif entry != entries[place]:
                entries[place] = _joined(entries[place], entry)
                repeated.append(row)
        entries.notes += table.advice()
        entries.notes += _counted(path, nameless, "have no name, and are skipped")
        entries.notes += _counted(path, repeated, "repeat a name, and without an id are the same entity")
    return entries


def _named_rows(table: CatalogueTable) -> tuple[list[RowBatch], list[int]]:
    """The rows that have a name, and the numbers of the others, such as a listing's footer."""
    batches, nameless = [], []
    table.reader.reports_short_rows = False
    for rows in table.reader:
        names = rows.texts(*table.roles["name"])
        nameless += [number for number, name in zip(rows.numbers, names, strict=True) if not name]
        batches.append(rows if all(names) else rows.only([at for at, name in enumerate(names) if name]))
    return batches, nameless


def _entries_of(
    batches: Sequence[RowBatch], table: CatalogueTable, has_ids: bool
) -> Iterator[tuple[int, Entry]]:
    """Each entry, after the number of its row."""
    roles = table.roles if has_ids else table.roles | {"id": table.roles["name"]}
    has_popularity = not table.reader.names.keys().isdisjoint(roles["popularity"])
    popularities = read_numbers(batches, *roles["popularity"]) if has_popularity else repeat(0.0)
    for rows in batches:
        ids, names, descriptions, urls, kinds = (
            _texts(rows, roles[role]) for role in ("id", "name", "description", "url", "type")
        )
        aliases = _lists(rows, roles["aliases"])
        if not all(ids):
            raise rows.error(ids.index(""), f"`{roles['id'][0]}` is empty. Fill it in, or delete the row.")
        if _has_long_name(chain(names, *aliases)):
            is_long = [_has_long_name([name, *others]) for name, others in zip(names, aliases, strict=True)]
            raise rows.error(is_long.index(True), _TOO_LONG)
        fields = [zip(repeat(name), read_field(rows, name)) for name in dict.fromkeys(table.fields)]
        cells = zip(
            ids,
            names,
            map(tuple, aliases),
            descriptions,
            # Any other scheme could run as a script where the link is shown.
            [url if url and _WEB_ADDRESS.fullmatch(url) else "" for url in urls],
            [_TYPES.get(kind.casefold(), "other") for kind in kinds],
            islice(popularities, len(rows)),
            [_same_as(each) if each else "" for each in _lists(rows, roles["same_as"])],
            zip(*fields, strict=True) if fields else [()] * len(rows),
            strict=True,
        )
        yield from zip(rows.numbers, map(Entry._make, cells), strict=True)


def _has_long_name(names: Iterable[str]) -> bool:
    return max(map(len, names), default=0) > MAX_NAME_CHARACTERS


def _texts(rows: RowBatch, columns: Sequence[str]) -> list[str]:
    if len(columns) < 2:
        return rows.texts(*columns) if columns else [""] * len(rows)
    return [", ".join(filter(None, cells)) for cells in zip(*map(rows.texts, columns), strict=True)]


def _lists(rows: RowBatch, columns: Sequence[str]) -> list[list[str]]:
    if len(columns) < 2:
        return rows.lists(*columns) if columns else [[]] * len(rows)
    return [list(chain(*cells)) for cells in zip(*map(rows.lists, columns), strict=True)]


def without_wiki_address(name: str) -> str:
    """The title or id in an address of Wikipedia or Wikidata. Any other name stays as it is."""
    return unquote(match[1]) if (match := _WIKI_ADDRESS.fullmatch(name)) else name


def _same_as(names: Iterable[str]) -> str:
    known = map(without_wiki_address, names)
    return "|".join(dict.fromkeys(each for each in known if each != NOT_IN_WIKI)) or NOT_IN_WIKI


def _joined(first: Entry, second: Entry) -> Entry:
    """The names of both, and otherwise the first value that is given."""
    filled = Entry._make(one or other for one, other in zip(first, second, strict=True))
    return filled._replace(aliases=tuple(dict.fromkeys(first.aliases + second.aliases)))


def _counted(path: Path, rows: Sequence[int], what: str) -> list[str]:
    return [f"{path}: {len(rows):,} row(s) {what}. The first is row {rows[0]}."] if rows else []

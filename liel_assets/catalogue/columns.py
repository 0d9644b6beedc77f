"""Which of a table's columns are an entry's id, name, aliases and so on."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from liel_assets.options import ROLES, EntityColumns
from liel_assets.tables.formats.reader import TableReader
from liel_assets.tables.header import folded, missing_column
from liel_assets.tables.reading import MissingColumnError, TableError, open_table

_FED_BY_SEVERAL = ("aliases", "description", "same_as")
# These only ever give advice: a column is read if the user names it, and never on a guess.
_OTHER_HEADINGS = {
    "id": "code entity_id geonameid identifier key sku symbol ticker uid uuid",
    "name": "company customer entity label organisation organization product security title",
    "aliases": "abbreviation acronym aka alias aliases alt_names alternate_names alternatenames "
    "alternative_names other_names short_name synonym synonyms",
    "description": "about definition desc summary",
    "url": "homepage link uri website",
    "type": "entity_type kind",
    "popularity": "frequency market_cap marketcap population weight",
    "same_as": "qid sameas wikidata wikidata_id wikipedia wikipedia_title",
}


class CatalogueTable(NamedTuple):
    """An opened table, and the columns of each role. `chosen` are the roles that the user spoke of."""

    reader: TableReader
    roles: dict[str, list[str]]
    chosen: set[str]
    fields: Sequence[str]

    def advice(self) -> list[str]:
        """A sentence on the columns that look meant for a role and are not read, if there are any."""
        read = {
            column for columns in self.roles.values() for column in columns if column in self.reader.names
        }
        vacant = [role for role in ROLES if role not in self.chosen and read.isdisjoint(self.roles[role])]
        unused = {
            column: role
            for role in dict.fromkeys([*vacant, "aliases"])
            for column in _looking_meant(role, self.reader.header)
            if folded(column) not in map(folded, [*read, *self.fields])
            and (role in vacant or self.roles[role])
        }
        options = " ".join(_option(role, column) for column, role in unused.items())
        listed = ", ".join(map(repr, unused))
        return [f"{self.reader.path}: not used: {listed}. If that is wrong, add {options}."] if unused else []


def open_catalogue(
    paths: Sequence[Path], named: EntityColumns = (), fields: Sequence[str] = (), required: Sequence[str] = ()
) -> list[CatalogueTable]:
    """A table that has none of the columns named for a role uses the one that is called as the role is.

    `fields` are read where a table has them. Some table must have each of those that are `required`.
    """
    tables = [_open(path, named, [*fields, *required]) for path in paths]
    for column in [*(column for _, column in named), *required]:
        if column and not any(column in table.reader.names for table in tables):
            raise missing_column(column, tables[0].reader.header, paths[0])
    return tables


def _open(path: Path, named: EntityColumns, fields: Sequence[str]) -> CatalogueTable:
    wishes = {role: [column for its, column in named if its == role] for role in ROLES}
    reader = _with_header_found(path, wishes, fields)
    roles = {}
    for role, columns in wishes.items():
        present = list({reader.names[each]: each for each in columns if each in reader.names}.values())
        if len(present) > 1 and role not in _FED_BY_SEVERAL:
            raise TableError(
                path, None, f"only one of {present[0]!r} and {present[1]!r} can be its `{role}`."
            )
        roles[role] = present or ([] if "" in columns else [role])
    return CatalogueTable(reader, roles, {role for role, _ in named}, fields)


def _with_header_found(path: Path, wishes: dict[str, list[str]], fields: Sequence[str]) -> TableReader:
    """A row, or a sheet, with an id and a name is likelier to be the header than one with a name alone."""
    choices = {role: [*filter(None, columns), role] for role, columns in wishes.items()}
    wanted = [column for columns in (*choices.values(), fields) for column in columns]
    errors = []
    for with_id in [*([id] for id in choices["id"]), []]:
        for name in choices["name"]:
            try:
                return open_table(path, list(dict.fromkeys([name, *with_id])), wanted)
            except MissingColumnError as error:
                errors.append(error)
    header = open_table(path, ()).header
    likely = _looking_meant("name", header) or [each for each in header if "name" in folded(each)]
    advice = f"Say which holds the names, as in {_option('name', [*likely, 'COLUMN'][0])}."
    _, row, cause = errors[0].args
    raise MissingColumnError(path, row, f"{cause} {advice}" if any(header) else cause)


def _looking_meant(role: str, header: Sequence[str]) -> list[str]:
    return [column for column in header if folded(column) in _OTHER_HEADINGS[role].split()]


def _option(role: str, column: str) -> str:
    return f"--entity-column {role}={column if column.isidentifier() else repr(column[:40])}"

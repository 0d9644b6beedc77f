"""The facts that links carry about their entity: an entry's other columns, and what a wiki knows."""

import math
from collections.abc import Iterable
from typing import Any

from liel_assets.results import FieldValue
from liel_assets.tables.field_types import AXES
from liel_assets.tables.header import folded
from liel_assets.tables.numbers import NO_VALUE
from liel_assets.tables.row_batch import RowBatch

DESCRIPTION = "description"
WIKI_FIELDS = (DESCRIPTION, *AXES)


def needing_columns(names: Iterable[str], has_wiki: bool) -> list[str]:
    """The fields that only a catalogue's own columns can give."""
    return [name for name in names if folded(name) not in (WIKI_FIELDS if has_wiki else [DESCRIPTION])]


def read_field(rows: RowBatch, name: str) -> list[FieldValue]:
    """A column's cells. They are text, unless the format has numbers and flags of its own."""
    if limit := AXES.get(folded(name)):
        return [_degrees(rows, place, name, cell, limit) for place, cell in enumerate(rows.texts(name))]
    values = rows.values(name)
    if any(isinstance(value, list) for value in values):
        return ["|".join(items) or None for items in rows.lists(name)]
    return [_typed(value, text) for value, text in zip(values, rows.texts(name), strict=True)]


def _typed(value: Any, text: str) -> FieldValue:
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    return value if isinstance(value, int) and abs(value) < 2**63 else text or None


def _degrees(rows: RowBatch, place: int, name: str, cell: str, limit: int) -> float | None:
    if cell.casefold() in NO_VALUE:
        return None
    try:
        degrees = float(cell.replace(",", ".").replace("−", "-"))
    except ValueError:
        degrees = math.nan
    if not abs(degrees) <= limit:
        raise rows.error(
            place, f"`{name}` is {cell[:40]!r}. Write degrees from -{limit} to {limit}, such as -33.87."
        )
    return degrees

"""Some rows of a table, and their cells as Python values."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from liel_assets.tables.errors import TableError

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
"""A spreadsheet runs a cell that starts with one of these, unless an apostrophe comes first."""


@dataclass(frozen=True, slots=True)
class RowBatch:
    """Consecutive rows. `columns` holds lists, or Arrow arrays from Parquet, under the names asked for."""

    path: Path
    numbers: Sequence[int]
    columns: Mapping[str, Any]

    def __len__(self) -> int:
        return len(self.numbers)

    def values(self, name: str) -> list[Any]:
        """A column's cells as they are stored. Those of an absent column are None."""
        return as_list(self.columns[name]) if name in self.columns else [None] * len(self)

    def taken(self, name: str, places: Sequence[int]) -> Any:
        """The cells at these places, with the type that the column has in the file."""
        column = self.columns[name]
        if isinstance(column, list):
            return [column[place] for place in places]
        return column.take(places) if places else column[:0]

    def only(self, places: Sequence[int]) -> "RowBatch":
        """The rows at these places."""
        columns = {name: self.taken(name, places) for name in self.columns}
        return RowBatch(self.path, [self.numbers[place] for place in places], columns)

    def texts(self, name: str) -> list[str]:
        """A column's cells as trimmed text, empty where there is none. `007` stays `007`, and 7.0 is `7`."""
        if name not in self.columns:
            return [""] * len(self)
        return [
            value.strip() if type(value) is str and "'" not in value else self._text(value, name, place)
            for place, value in enumerate(self.values(name))
        ]

    def lists(self, name: str) -> list[list[str]]:
        """A column whose cells are lists, or texts joined by `|`, without the empty items."""
        if name not in self.columns:
            return [[] for _ in self.numbers]
        cells = (
            [self._text(item, name, place) for item in value]
            if isinstance(value, list)
            else self._text(value, name, place).split("|")
            for place, value in enumerate(self.values(name))
        )
        return [[*filter(None, map(str.strip, cell))] for cell in cells]

    def error(self, place: int, cause: str) -> TableError:
        """The error to raise about the row at this place in the batch."""
        return TableError(self.path, self.numbers[place], cause)

    def _text(self, value: Any, name: str, place: int) -> str:
        if isinstance(value, str):
            is_defused = value.startswith("'") and value.lstrip("'").startswith(FORMULA_STARTS)
            return (value[1:] if is_defused else value).strip()
        if isinstance(value, list | dict | bytes):
            raise self.error(place, f"`{name}` must be a text or a number, not {type(value).__name__}.")
        return as_text(value)


def as_text(value: Any) -> str:
    if value is None or value != value:  # pandas writes NaN for an empty cell
        return ""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def as_list(column: Any) -> list[Any]:
    """The values of a list, a NumPy array or an Arrow array."""
    if isinstance(column, list):
        return column
    if not hasattr(column, "to_pylist"):
        return column.tolist()
    from liel_assets.tables.arrow_values import python_values  # only Parquet needs Arrow

    return python_values(column)

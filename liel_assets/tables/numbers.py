"""Amounts as people write them: `1,200.5`, `1.200,5` or `1 200`."""

import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache, partial

from liel_assets.tables.row_batch import RowBatch

NO_VALUE = ("", "n/a", "n.a.", "na", "#n/a", "none", "null", "-", "–", "—")
_PLAIN = re.compile(r"\d{1,20}(?:\.(?!\d{3}$)\d+)?")
_GROUP_MARKS = " '’"
# By the decimal mark. India groups by two digits, but for the last three.
_NUMBERS = {
    mark: re.compile(
        rf"\+?(?=\D?\d)(?:\d*|[1-9]\d{{0,2}}([{other}{_GROUP_MARKS}])(?:\d{{2,3}}\1)*\d{{3}})(?:[{mark}]\d*)?(?:[eE][-+]?\d+)?"
    )
    for mark, other in (".,", ",.")
}


def read_numbers(batches: Sequence[RowBatch], name: str) -> Iterator[float]:
    """A column of numbers that are 0 or more, with 0 for none. Its other cells say what `1,200` means."""
    decimal_marks = cache(partial(_decimal_marks, batches, name))
    for rows in batches:
        for place, (value, cell) in enumerate(zip(rows.values(name), rows.texts(name), strict=True)):
            if _PLAIN.fullmatch(cell):
                yield float(cell)
            elif cell.casefold() in NO_VALUE:
                yield 0.0
            else:
                readings = _readings(cell, ".," if isinstance(value, str) else ".")
                if len(set(readings.values())) > 1:
                    # Unless the column shows otherwise, `1.200` is what any program means by it.
                    marks = decimal_marks() or ("." if "." in cell else ".,")
                    readings = {mark: readings[mark] for mark in marks}
                yield _only(set(readings.values()), rows, place, f"`{name}` is {cell[:40]!r}")


def _only(numbers: set[float], rows: RowBatch, place: int, subject: str) -> float:
    if len(numbers) == 1 and math.isfinite(number := numbers.pop()):
        return number
    doubt = ", which can be read in two ways" * (len(numbers) > 1)
    raise rows.error(place, f"{subject}{doubt}. Write a plain number, 0 or more, such as 1200 or 0.5.")


def _readings(cell: str, marks: str = ".,") -> dict[str, float]:
    """The cell's value under each decimal mark that fits it."""
    cell = unicodedata.normalize("NFKC", cell)  # wide digits, and spaces that do not break
    matches = {mark: match for mark in marks if (match := _NUMBERS[mark].fullmatch(cell))}
    return {
        mark: float(cell.replace(match[1] or " ", "").replace(mark, ".")) for mark, match in matches.items()
    }


def _decimal_marks(batches: Sequence[RowBatch], name: str) -> set[str]:
    cells = {cell.strip() for rows in batches for cell in rows.values(name) if isinstance(cell, str)}
    readings = {cell: _readings(cell) for cell in cells}
    if shown := {mark for each in readings.values() if len(each) == 1 for mark in each}:
        return shown
    doubtful = [cell for cell, each in readings.items() if len(set(each.values())) > 1]
    if len(doubtful) > 1 and all("," in cell for cell in doubtful):
        return {"."}  # decimals would not come in threes every time
    # A writer that keeps the zeros of `35.000` as decimals would give `950` some too.
    is_grouped = any(map(str.isdigit, cells)) and any("." in cell and cell.endswith("0") for cell in doubtful)
    return {","} if is_grouped else set()

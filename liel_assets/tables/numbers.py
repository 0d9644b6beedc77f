"""Amounts as people write them: `1,200.5`, `1.200,5` or `1 200`."""

import math
import re
import unicodedata
from collections.abc import Iterator, Sequence

from liel_assets.tables.row_batch import RowBatch

_NONE = ("", "n/a", "n.a.", "na", "#n/a", "none", "null", "-", "–", "—")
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
    marks: set[str] | None = None
    for rows in batches:
        for place, (value, cell) in enumerate(zip(rows.values(name), rows.texts(name), strict=True)):
            if cell.casefold() in _NONE:
                yield 0.0
                continue
            readings = _readings(cell) if isinstance(value, str) else _readings(cell, ".")
            if len(set(readings.values())) > 1:
                marks = _decimal_marks(batches, name) if marks is None else marks
                # Unless the column shows otherwise, `1.200` is what any program means by it.
                shown = marks or ({"."} if "." in cell else set(readings))
                readings = {mark: readings[mark] for mark in shown}
            numbers = set(readings.values())
            if len(numbers) != 1 or not math.isfinite(number := numbers.pop()):
                doubt = ", which can be read in two ways" * (len(numbers) > 1)
                advice = "Write a plain number, 0 or more, such as 1200 or 0.5."
                raise rows.error(place, f"`{name}` is {cell[:40]!r}{doubt}. {advice}")
            yield number


def _readings(cell: str, marks: str = ".,") -> dict[str, float]:
    """The cell's value under each decimal mark that fits it."""
    if cell.isdecimal():
        return dict.fromkeys(marks, float(cell))
    cell = unicodedata.normalize("NFKC", cell)  # wide digits, and spaces that do not break
    matches = {mark: match for mark in marks if (match := _NUMBERS[mark].fullmatch(cell))}
    return {
        mark: float(cell.replace(match[1] or " ", "").replace(mark, ".")) for mark, match in matches.items()
    }


def _decimal_marks(batches: Sequence[RowBatch], name: str) -> set[str]:
    readings = (
        _readings(cell.strip()) for rows in batches for cell in rows.values(name) if isinstance(cell, str)
    )
    return {mark for each in readings if len(each) == 1 for mark in each}

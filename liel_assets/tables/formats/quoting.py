"""Whether a file's quotation marks enclose cells, or are a part of its text.

Spreadsheets quote the cells of a TSV file, while most programs write the marks as they are. Then a text that
starts with one would swallow the rows up to the next that ends in one, such as `12"`.
"""

import csv
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from liel_assets.tables.errors import TableError


def has_quoted_cells(
    lines: Iterable[str], dialect: Mapping[str, Any], width: int, path: Path, first_row: int
) -> bool:
    """`lines` are those below a header of `width` cells. Raises `TableError` if they can be read either way."""
    separator = dialect["delimiter"]
    is_tsv = separator == "\t"
    doubtful_row, has_escapes, has_bare_marks = None, False, False
    try:
        for number, cells, written in _rows_with_marks(lines, dialect, first_row):
            content, source = "".join(cells), "".join(written)
            if is_tsv and any(cells[width:]):
                return False
            if separator in content and _are_rows(written, separator, {width, len(cells)}):
                doubtful_row = doubtful_row or number
            elif any(cell.replace('"', '""') not in source for cell in cells if '"' in cell):
                has_bare_marks = True
            elif len(written) > 1 or separator in content or '"' in content:
                if not is_tsv:
                    return True
                has_escapes = True
    except csv.Error:
        # A file that quotes its cells is damaged, and reading it so names the row.
        return not is_tsv or (has_escapes and not has_bare_marks)
    if doubtful_row and has_escapes == has_bare_marks:
        raise TableError(
            path,
            doubtful_row,
            "the quoting is ambiguous: a quotation mark opens a cell that takes in what look like other cells or "
            "rows. If the mark is part of the text, put quotation marks around its cell and double those inside. "
            "If the cell is meant so, save the table as Parquet, JSON Lines or .xlsx.",
        )
    return has_escapes or not doubtful_row


def _rows_with_marks(
    lines: Iterable[str], dialect: Mapping[str, Any], first_row: int
) -> Iterator[tuple[int, list[str], list[str]]]:
    """The number, the cells and the lines of each row that holds a quotation mark."""
    remaining = iter(lines)

    def noting(first: str, written: list[str]) -> Iterator[str]:
        for line in chain([first], remaining):
            written.append(line)
            yield line

    for number, line in enumerate(remaining, first_row):
        if '"' in line:
            written: list[str] = []
            yield number, next(csv.reader(noting(line, written), strict=True, **dialect)), written


def _are_rows(lines: Sequence[str], separator: str, widths: set[int]) -> bool:
    """Whether most of these lines would be rows of these widths if quotation marks meant nothing."""
    rows = [line.rstrip("\r\n").split(separator) for line in lines if line.strip()]
    whole = [row for row in rows if len(row) in widths - {1}]
    if 2 * len(whole) <= len(rows):
        return False
    # Prose has commas and semicolons of its own, so there the rows must also agree in an id or a date.
    shapes = ({re.sub(r"\d+", "\0", cell) for cell in column} for column in zip(*whole, strict=False))
    return separator == "\t" or any(len(shape) == 1 and "\0" in shape.pop() for shape in shapes)

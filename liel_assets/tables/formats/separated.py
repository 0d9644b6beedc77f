"""CSV and TSV."""

import csv
from collections.abc import Iterator
from itertools import islice
from typing import Any

from liel_assets.tables.errors import TableError
from liel_assets.tables.formats.lines import TextLines
from liel_assets.tables.formats.quoting import has_quoted_cells
from liel_assets.tables.formats.reader import TableReader
from liel_assets.tables.header import HEADER_WITHIN_ROWS, find_header
from liel_assets.tables.row_batch import RowBatch
from liel_assets.text.decoding import MAX_DOCUMENT_BYTES

_SEPARATORS = ",;\t|"
_NO_SEPARATOR = "\x1f"
_LONGEST_HEADER = 100_000
_CODE_FENCE = "```"


class SeparatedReader(TableReader):
    """The header shows the separator."""

    def _read_header(self) -> None:
        csv.field_size_limit(max(csv.field_size_limit(), MAX_DOCUMENT_BYTES))
        lines = TextLines(self.path)
        top = [line[:_LONGEST_HEADER] for line in islice(lines, HEADER_WITHIN_ROWS)]
        splits = {separator: list(csv.reader(top, delimiter=separator)) for separator in _SEPARATORS}
        separator, row, header = find_header(splits, self._required, self._wanted)
        if "\0" in "".join(header):
            raise lines.not_utf8()
        self._choose(header, row)
        self._dialect: dict[str, Any] = {"delimiter": separator}
        if len(header) < 2:
            self._dialect["delimiter"] = _NO_SEPARATOR  # no separator made the writer quote its commas
        elif all(cell.startswith(" ") for cell in splits[separator][row - 1][1:]):
            self._dialect["skipinitialspace"] = True

    def _batches(self, characters: int, with_empty: bool) -> Iterator[RowBatch]:
        lines, width = TextLines(self.path), len(self.header)
        is_quoted = width < 2 or has_quoted_cells(
            self._below_header(lines), self._dialect, width, self.path, self._header_row + 1
        )
        quoting = csv.QUOTE_MINIMAL if is_quoted else csv.QUOTE_NONE
        lines = TextLines(self.path)
        for batch in self._grouped(self._rows(lines, quoting, with_empty), self._places(), characters):
            self.share_read = lines.share_read
            yield batch

    def _below_header(self, lines: TextLines) -> Iterator[str]:
        remaining = iter(lines)
        for _ in islice(csv.reader(remaining, **self._dialect), self._header_row):
            pass
        return remaining

    def _rows(self, lines: TextLines, quoting: Any, with_empty: bool) -> Iterator[tuple[int, int, list[str]]]:
        number, width, places = self._header_row, len(self.header), self._places()
        blank: list[int] = []
        try:
            for row in csv.reader(self._below_header(lines), strict=True, quoting=quoting, **self._dialect):
                number += 1
                content = "".join(row)
                if content.strip() in ("", _CODE_FENCE):
                    is_blank_line = len(row) < 2 and '"' not in lines.last
                    if is_blank_line and self._is_whole and width == 1 and content.strip() != _CODE_FENCE:
                        blank.append(number)  # an empty cell, if a row follows
                    if is_blank_line or not with_empty:
                        continue
                elif len(row) < width:
                    self._note_short(number, [name for name in self._required if places[name] >= len(row)])
                elif len(row) > width and "".join(row[width:]).strip():
                    raise TableError(
                        self.path,
                        number,
                        f"it has {len(row)} cells, but the header has {width}. "
                        f"Put quotation marks around a cell that holds {self._dialect['delimiter']!r}.",
                    )
                if blank:
                    yield from ((each, 0, [""]) for each in blank)
                    blank = []
                yield number, len(content), row if len(row) >= width else row + [""] * (width - len(row))
        except csv.Error as error:
            raise TableError(
                self.path,
                number + 1,
                f"a cell cannot be read ({error}). A cell that starts with a quotation mark must end with one, "
                "and those inside it are doubled.",
            ) from None

"""JSON Lines as a table: an object a line."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from liel_assets.errors import DocumentError
from liel_assets.tables.errors import TableError
from liel_assets.tables.formats.lines import TextLines
from liel_assets.tables.formats.reader import TableReader
from liel_assets.tables.header import HEADER_WITHIN_ROWS, choose_columns, folded
from liel_assets.tables.row_batch import RowBatch
from liel_assets.text.decoding import ONE_A_LINE, parse_json


class JsonLinesReader(TableReader):
    """A line may leave out any field, so the first few stand in for a header."""

    def _read_header(self) -> None:
        top = islice(self._objects(TextLines(self.path)), None if self._is_whole else HEADER_WITHIN_ROWS)
        self._choose(list({folded(key): key for _, fields in top for key in fields}.values()))

    def _batches(self, characters: int, with_empty: bool) -> Iterator[RowBatch]:
        lines, places = TextLines(self.path), {name: place for place, name in enumerate(self._wanted)}
        for batch in self._grouped(self._rows(lines), places, characters):
            self.share_read = lines.share_read
            yield batch

    def _rows(self, lines: TextLines) -> Iterator[tuple[int, int, list[Any]]]:
        known_keys = None
        for number, fields in self._objects(lines):
            if fields.keys() != known_keys:
                known_keys = fields.keys()
                spellings = choose_columns(list(fields), (), self._wanted, self.path, number)
                lacking = [name for name in self._required if name not in spellings]
                keys = list(map(spellings.get, self._wanted))
            self._note_short(number, lacking)
            yield number, len(lines.last), list(map(fields.get, keys))

    def _objects(self, lines: TextLines) -> Iterator[tuple[int, dict[Any, Any]]]:
        for number, line in enumerate(lines, 1):
            if not line.strip("\ufeff \t\r\n"):
                continue
            try:
                fields = parse_json(line.encode(), ONE_A_LINE)
            except DocumentError as error:
                raise TableError(self.path, number, str(error)) from None
            if not isinstance(fields, dict):
                raise TableError(self.path, number, f"this is not an object.{ONE_A_LINE}")
            yield number, fields

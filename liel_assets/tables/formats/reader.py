"""What the readers of all formats share."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from liel_assets.store.changes import stamp, unchanged
from liel_assets.tables.header import choose_columns, distinct_names
from liel_assets.tables.row_batch import RowBatch

BATCH_ROWS = 8192
_BATCH_CHARACTERS = 4_000_000
_log = logging.getLogger("liel")


class TableReader:
    """A table whose header has been found. Iterating reads it in batches, leaving out rows of empty cells.

    `header` lists all its columns in order. `names` maps each `required` one, and each `optional` one that is
    there, to its spelling in the file, and only those are read. `size` is in bytes. `short_rows` counts the rows
    that lacked a required column. Raises `TableError`, or `FileChangedError` in place of the end.
    """

    reports_short_rows = True
    _is_whole = False

    def __init__(self, path: Path, required: Sequence[str], optional: Sequence[str] = ()) -> None:
        self.path, self._required, self._wanted = path, required, list(dict.fromkeys([*required, *optional]))
        self.share_read, self.short_rows = 0.0, 0
        with unchanged(path):
            self._stamp, self.size = stamp(path), path.stat().st_size
            self._read_header()

    def __iter__(self) -> Iterator[RowBatch]:
        return self.batches(_BATCH_CHARACTERS, with_empty=False)

    def batches(self, characters: int, *, with_empty: bool = True) -> Iterator[RowBatch]:
        """The rows that pandas would read, in batches of about this size or less."""
        self.short_rows = 0
        with unchanged(self.path):
            if stamp(self.path) != self._stamp:
                self._read_header()
            yield from self._batches(characters, with_empty)
        if self.short_rows and self.reports_short_rows:
            message = "%s: %s row(s) lack a column that is needed, which is read as empty. The first is row %d (%r)."
            _log.warning(message, self.path, f"{self.short_rows:,}", *self._first_short)

    def read_whole(self) -> None:
        """From now on read every column, each under a name of its own in `header`, and every row."""
        self._is_whole = True
        with unchanged(self.path):
            self._read_header()

    def no_rows(self) -> RowBatch:
        return RowBatch(self.path, [], {name: [] for name in self._wanted})

    def _read_header(self) -> None:
        """Find the header, and give it to `_choose`."""
        raise NotImplementedError

    def _batches(self, characters: int, with_empty: bool) -> Iterator[RowBatch]:
        raise NotImplementedError

    def _choose(self, header: list[str], row: int = 0) -> None:
        if self._is_whole:
            header = distinct_names(header)
            self._wanted = list(dict.fromkeys([*self._wanted, *header]))
        self.header, self._header_row = header, row
        self.names = choose_columns(header, self._required, self._wanted, self.path, row)

    def _places(self) -> dict[str, int]:
        return {name: self.header.index(spelling) for name, spelling in self.names.items()}

    def _note_short(self, row: int, lacking: Sequence[str]) -> None:
        if lacking and not self.short_rows:
            self._first_short = row, lacking[0]
        self.short_rows += bool(lacking)

    def _grouped(
        self, rows: Iterable[tuple[int, int, Sequence[Any]]], places: dict[str, int], characters: int
    ) -> Iterator[RowBatch]:
        """Batches of rows that come with their number and their length. `places` says where each column is."""
        remaining = iter(rows)
        while True:
            numbers, batch, size = [], [], 0
            for number, length, cells in remaining:
                numbers.append(number)
                batch.append(cells)
                size += length
                if size >= characters or len(batch) == BATCH_ROWS:
                    break
            if not batch:
                return
            columns = {name: [cells[place] for cells in batch] for name, place in places.items()}
            yield RowBatch(self.path, numbers, columns)

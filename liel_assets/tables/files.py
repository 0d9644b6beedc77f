"""Linking a column of table files, a batch of rows at a time."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

import numpy as np

from liel_assets.errors import DocumentError
from liel_assets.results import LinkedDocument
from liel_assets.tables.formats.reader import TableReader
from liel_assets.tables.link_rows import FILE, POSITION, LinkRows, cell_documents, output_names
from liel_assets.tables.reading import TableError, open_table
from liel_assets.tables.row_batch import RowBatch

_BATCH_CHARACTERS = 250_000


@dataclass(frozen=True)
class TextRows:
    """Rows to link, of which the first is at position `first` in its table.

    `kept` maps the columns to return to their spellings in the file. Without an id, rows go by position.
    """

    rows: RowBatch
    first: int
    column: str
    id_column: str | None
    kept: Mapping[str, str]
    file: str | None

    @property
    def size(self) -> int:
        return sum(len(text) for text in self.rows.values(self.column) if isinstance(text, str))

    def link(
        self, link_many: Callable[..., Iterator[LinkedDocument]], options: Mapping[str, Any]
    ) -> Iterator[LinkedDocument]:
        try:
            documents = list(cell_documents(self.rows.values(self.column), self.rows.values("lang")))
        except DocumentError as error:
            raise TableError(self.rows.path, None, str(error)) from None
        return link_many(documents, **options)

    def ids(self) -> list[Any]:
        if self.id_column:
            return self.rows.values(self.id_column)
        return list(range(self.first, self.first + len(self.rows)))

    def beside(self, links: LinkRows) -> dict[str, Any]:
        """The columns of the output: one row for each link."""
        columns: dict[str, Any] = {} if self.file is None else {FILE: [self.file] * len(links.positions)}
        if not self.id_column:
            columns[POSITION] = np.array(links.positions, np.int64) + self.first
        outputs = output_names(self.kept.values(), [*columns, *links.columns])
        columns |= {outputs[each]: self.rows.taken(name, links.positions) for name, each in self.kept.items()}
        return columns | links.columns


Rows = TypeVar("Rows")


class Tables(Generic[Rows]):
    """Open tables, read in turn. `size` is in bytes."""

    def __init__(self, tables: Sequence[TableReader]) -> None:
        self._tables = tables
        self.size, self.bytes_read = sum(table.size for table in tables), 0

    @property
    def short_rows(self) -> int:
        return sum(table.short_rows for table in self._tables)

    def __iter__(self) -> Iterator[Rows]:
        """At least one batch for each table, so that an empty one still shows its columns."""
        for table in self._tables:
            start, size, first = self.bytes_read, table.size, 0
            for rows in table.batches(_BATCH_CHARACTERS):
                self.bytes_read = start + int(size * table.share_read)
                yield self._batch(table, rows, first)
                first += len(rows)
            if not first:
                yield self._batch(table, table.no_rows(), 0)
            self.bytes_read = start + size

    def _batch(self, table: TableReader, rows: RowBatch, first: int) -> Rows:
        """`first` is the position of the first of the rows in their table."""
        raise NotImplementedError


class TextTables(Tables[TextRows]):
    """Tables with the same columns. All are opened at once, so that a missing column stops the run early.

    `files` maps each to what the output's `file` column calls it, or to None for no such column.
    """

    def __init__(
        self, files: Mapping[Path, str | None], column: str, id_column: str | None, keep: Sequence[str]
    ) -> None:
        self._files, self._column = files, column
        names = open_table(next(iter(files)), [column, *filter(None, [id_column]), *keep], ["id"]).names
        self._id_column = id_column or ("id" if "id" in names else None)
        # By spelling, since two requests in different letter case may mean one column.
        asked = {names[name]: name for name in filter(None, [self._id_column, *keep])}
        self._kept = {name: spelling for spelling, name in asked.items()}
        required = [column, *filter(None, [self._id_column]), *keep]
        super().__init__([open_table(path, required, ["lang"]) for path in files])

    def _batch(self, table: TableReader, rows: RowBatch, first: int) -> TextRows:
        return TextRows(rows, first, self._column, self._id_column, self._kept, self._files[table.path])

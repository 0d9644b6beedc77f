"""Matching a column of names: one row out for each row in, with all its columns."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Protocol

from liel_assets.errors import DocumentError
from liel_assets.results import LinkedDocument
from liel_assets.tables.field_types import FieldTypes
from liel_assets.tables.files import Tables
from liel_assets.tables.formats.reader import TableReader
from liel_assets.tables.link_rows import FILE, LinkRows, field_columns, free_names
from liel_assets.tables.reading import TableError, open_table
from liel_assets.tables.row_batch import RowBatch, as_text

_COLUMNS = ("title", "entity_id", "source", "url", "qid", "type", "score")
_ASKED_BY = {"titles_in": "title_in", "top": "candidates", "explain": "explanation"}
_CELL_SIZE = 50  # a cell costs about as much as this many characters of a text


class Matcher(Protocol):
    """What matching needs of a `Linker`."""

    fields: Any

    def match_cells(
        self, names: Iterable[str], context: Iterable[str], langs: Sequence[str | None], **options: Any
    ) -> list[LinkedDocument]: ...


def match_columns(options: Mapping[str, Any], fields: FieldTypes, with_kb: bool) -> list[str]:
    """Those that follow the input's."""
    asked = [column for name, column in _ASKED_BY.items() if options.get(name)]
    return [*_COLUMNS, *asked, *field_columns(fields).values(), *["kb"] * with_kb]


def input_names(header: Sequence[str], added: Iterable[str]) -> dict[str, str]:
    """An input's column keeps its name, with `input_` before it where one of those `added` has it."""
    return free_names(header, added, "input_")


def matched_rows(
    linker: Matcher,
    names: Sequence[Any],
    context: Sequence[Sequence[Any]],
    langs: Sequence[Any],
    options: Mapping[str, Any],
    with_kb: bool,
) -> LinkRows:
    """`context` has the cells of each of its columns."""
    if wrong := next((each for each in names if isinstance(each, list | dict | bytes)), None):
        raise DocumentError(f"The column to match must hold text, not {type(wrong).__name__}.")
    around = map(_context, zip(*context, strict=True)) if context else [""] * len(names)
    tags = [each if isinstance(each, str) else None for each in langs]
    rows = LinkRows.of(
        linker.match_cells(map(as_text, names), around, tags, **options), options, linker.fields
    )
    columns = match_columns(options, linker.fields, with_kb)
    return replace(rows, columns={name: rows.columns[name] for name in columns})


def _context(cells: Iterable[Any]) -> str:
    texts = (_context(cell) if isinstance(cell, list) else as_text(cell).strip() for cell in cells)
    return ", ".join(filter(None, texts))


@dataclass(frozen=True)
class CellRows:
    """Rows with all the columns of `header`. `file` is what the output's column of that name says, if it has one."""

    rows: RowBatch
    header: Sequence[str]
    column: str
    context: Sequence[str]
    file: str | None
    with_kb: bool

    @property
    def size(self) -> int:
        return _CELL_SIZE * len(set(map(str, self.rows.values(self.column))))

    def answered(self, linker: Matcher, options: Mapping[str, Any]) -> tuple[dict[str, Any], LinkRows]:
        """The columns of the output, and the matches among them."""
        names, langs, *context = map(self.rows.values, (self.column, "lang", *self.context))
        try:
            matches = matched_rows(linker, names, context, langs, options, self.with_kb)
        except DocumentError as error:
            raise TableError(self.rows.path, None, str(error)) from None
        file = {} if self.file is None else {FILE: [self.file] * len(self.rows)}
        outputs = input_names(self.header, [*file, *matches.columns])
        kept = {output: self.rows.columns[name] for name, output in outputs.items()}
        return file | kept | matches.columns, matches


class CellTable(Tables[CellRows]):
    """A table with a `column` of names. The output says which knowledge base answered `with_kb`."""

    def __init__(
        self, path: Path, column: str, context: Sequence[str], with_kb: bool, file: str | None = None
    ) -> None:
        table = open_table(path, [column, *context], ["lang"])
        table.read_whole()
        super().__init__([table])
        self._layout = column, context, file, with_kb

    def _batch(self, table: TableReader, rows: RowBatch, first: int) -> CellRows:
        return CellRows(rows, table.header, *self._layout)

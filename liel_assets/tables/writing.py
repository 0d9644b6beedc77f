"""Where links go: a pipe or a file that appears whole, as JSON Lines, CSV, TSV or Parquet."""

import csv
import io
import json
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from liel_assets.errors import LielError, needing_full_install
from liel_assets.store.overwriting import refuse_overwriting
from liel_assets.tables.field_types import FieldTypes
from liel_assets.tables.link_rows import arrow_types
from liel_assets.tables.row_batch import FORMULA_STARTS, as_list
from liel_assets.tables.wire import dump_json, json_value

JSON_LINES, PARQUET = ".jsonl", ".parquet"
_SEPARATORS = {".csv": ",", ".tsv": "\t"}
_NUMBER = re.compile(r"-[0-9]+(\.[0-9]+)?")

Columns = Mapping[str, Any]


def output_format(output: Path | None, inputs: Sequence[str | Path]) -> str:
    """The suffix that stands for the output's format. Refuses an output that could do harm."""
    if output is None:
        return JSON_LINES
    suffix = output.suffix.lower().replace(".ndjson", JSON_LINES)
    if suffix not in (JSON_LINES, PARQUET, *_SEPARATORS):
        raise LielError(f"{output}: the name of --output must end in .csv, .tsv, .parquet or .jsonl.")
    if not output.parent.is_dir():
        raise LielError(f"{output}: there is no folder {output.parent}.")
    refuse_overwriting(output, inputs)
    return suffix


@contextmanager
def row_writer(
    stream: BinaryIO, suffix: str, fields: FieldTypes | None = None, of_links: Collection[str] | None = None
) -> Iterator[Callable[[Columns], None]]:
    """A function that writes a batch of rows, given as lists or arrays.

    `of_links` says which columns are a link's, where the others may have any name.
    """
    if suffix != PARQUET:
        yield (
            _JsonRows(stream).write if suffix == JSON_LINES else _SheetRows(stream, _SEPARATORS[suffix]).write
        )
        return
    with needing_full_install("Writing Parquet"):
        from liel_assets.tables.parquet_writing import ParquetRows  # slow to import

    with ParquetRows(stream, arrow_types(fields or {}, of_links)) as writer:
        yield writer.write


class _JsonRows:
    def __init__(self, stream: BinaryIO) -> None:
        self._stream = stream

    def write(self, columns: Columns) -> None:
        rows = zip(*(map(json_value, as_list(values)) for values in columns.values()), strict=True)
        self._stream.write(b"".join(dump_json(dict(zip(columns, row, strict=True))) + b"\n" for row in rows))
        self._stream.flush()


class _SheetRows:
    def __init__(self, stream: BinaryIO, separator: str) -> None:
        self._stream, self._separator, self._has_header = stream, separator, False

    def write(self, columns: Columns) -> None:
        text = io.StringIO()
        writer = csv.writer(text, delimiter=self._separator)
        if not self._has_header:
            text.write("\ufeff")  # without it Excel does not read UTF-8
            writer.writerow(map(_cell, columns))
            self._has_header = True
        writer.writerows(zip(*(map(_cell, as_list(values)) for values in columns.values()), strict=True))
        self._stream.write(text.getvalue().encode(errors="replace"))


def _cell(value: Any) -> Any:
    """An apostrophe keeps a spreadsheet from running a text as a formula. Reading takes one away."""
    value = json_value(value)
    if isinstance(value, str):
        is_formula = value.lstrip(" \n'").startswith(FORMULA_STARTS) and not _NUMBER.fullmatch(value)
        return f"'{value}" if is_formula else value
    return json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict) else value

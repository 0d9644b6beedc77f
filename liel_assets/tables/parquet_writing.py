"""Writing batches of columns as one Parquet file."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, BinaryIO, Self

import pyarrow as pa
import pyarrow.parquet as pq

from liel_assets.errors import LielError

_GROUP_ROWS = 65_536
_GROUP_BYTES = 32_000_000


class ParquetRows:
    """Columns are lists or arrays. One without an entry in `types` takes the type of its first values."""

    def __init__(self, file: BinaryIO | Path, types: Mapping[str, pa.DataType]) -> None:
        self._file, self._types = file, types
        self._waiting: list[pa.Table] = []
        self._rows = self._bytes = 0
        self._writer: pq.ParquetWriter | None = None

    def write(self, columns: Mapping[str, Any]) -> None:
        table = pa.table({name: self._array(name, values) for name, values in columns.items()})
        if len(table) or not (self._waiting or self._writer):
            self._waiting.append(table)
            self._rows, self._bytes = self._rows + len(table), self._bytes + table.nbytes
        if self._rows >= _GROUP_ROWS or self._bytes >= _GROUP_BYTES:
            self._flush()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        try:
            if self._waiting and not failure:
                self._flush()
        finally:
            if self._writer:
                self._writer.close()

    def _array(self, name: str, values: Any) -> pa.Array:
        try:
            return pa.array(values, self._types.get(name)) if isinstance(values, list) else values
        except (pa.ArrowException, OverflowError, UnicodeError) as error:
            raise LielError(f"The column {name!r} cannot be written as Parquet: {error}") from None

    def _flush(self) -> None:
        try:
            table = pa.concat_tables(self._waiting, promote_options="permissive")
            if self._writer is None:
                fields = [
                    each.with_type(pa.string()) if each.type == pa.null() else each for each in table.schema
                ]
                self._writer = pq.ParquetWriter(self._file, pa.schema(fields), compression="zstd")
            self._writer.write_table(table.cast(self._writer.schema))
        except pa.ArrowException as error:
            raise LielError(f"A kept column must have one type in all rows and files: {error}") from None
        self._waiting, self._rows, self._bytes = [], 0, 0

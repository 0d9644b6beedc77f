"""A Parquet file, or a folder of parts as Spark, DuckDB and Polars write them."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from liel_assets.store.changes import files_under
from liel_assets.tables.arrow_values import without_views
from liel_assets.tables.errors import TableError
from liel_assets.tables.formats.reader import BATCH_ROWS, TableReader
from liel_assets.tables.header import choose_columns
from liel_assets.tables.row_batch import RowBatch

# Hive and Athena give their parts no suffix.
_PART_SUFFIXES = (".parquet", ".parq", ".pq", "")

Partition = dict[str, pa.Scalar]
"""The columns that a part's folders give it, such as `year=2026`."""


class ParquetReader(TableReader):
    """Rows count on through the parts, in the order of their paths."""

    def _read_header(self) -> None:
        self._parts = _parts(self.path) if self.path.is_dir() else {self.path: {}}
        self.size = sum(part.stat().st_size for part in self._parts)
        part, partition = next(iter(self._parts.items()))
        with _open(part) as file:
            self._empty = _columns(pa.RecordBatch.from_pylist([], file.schema_arrow), partition)
        self._choose(list(self._empty))

    def no_rows(self) -> RowBatch:
        return RowBatch(self.path, [], {name: self._empty[each] for name, each in self.names.items()})

    def _batches(self, characters: int, with_empty: bool) -> Iterator[RowBatch]:
        numbers = range(1, 1)
        self.share_read = 0.0
        for part, partition in self._parts.items():
            with _open(part) as file:
                stored, total = file.schema_arrow.names, file.metadata.num_rows
                header = stored + [name for name in partition if name not in stored]
                names = choose_columns(header, self._required, self._wanted, part)
                size = sum(
                    file.metadata.row_group(each).total_byte_size for each in range(file.num_row_groups)
                )
                rows = min(max(total * characters // (size or 1), 1), BATCH_ROWS)
                share = part.stat().st_size / self.size
                wanted = [name for name in stored if name in names.values()]
                for batch in file.iter_batches(rows, columns=wanted, use_threads=False):
                    numbers = range(numbers.stop, numbers.stop + len(batch))
                    self.share_read += share * len(batch) / total
                    columns = _columns(batch, partition)
                    yield _checked(
                        RowBatch(self.path, numbers, {name: columns[each] for name, each in names.items()})
                    )


@contextmanager
def _open(path: Path) -> Iterator[pq.ParquetFile]:
    try:
        with pq.ParquetFile(path, buffer_size=2**20, pre_buffer=False) as file:
            yield file
    except (pa.ArrowException, OSError) as error:
        raise TableError(path, None, f"this is not a whole Parquet file: {error}") from None


def _parts(folder: Path) -> dict[Path, Partition]:
    import pyarrow.dataset as ds  # slow to import

    paths = sorted(
        path.as_posix()
        for path in files_under(folder)
        if path.suffix.lower() in _PART_SUFFIXES
        and not any(name.startswith("_") for name in path.relative_to(folder).parts)
    )
    if not paths:
        raise TableError(folder, None, "this folder holds no Parquet files. Name the files that you mean.")
    try:
        dataset = ds.dataset(
            paths, format="parquet", partitioning="hive", partition_base_dir=folder.as_posix()
        )
    except (pa.ArrowException, OSError) as error:
        raise TableError(folder, None, f"this is not a folder of whole Parquet files: {error}") from None
    return {
        Path(part.path): {
            name: pa.scalar(value, dataset.schema.field(name).type)
            for name, value in ds.get_partition_keys(part.partition_expression).items()
        }
        for part in dataset.get_fragments()
    }


def _columns(batch: pa.RecordBatch, partition: Partition) -> dict[str, pa.Array]:
    columns = {
        name: column.cast(without_views(column.type)) if "_view" in str(column.type) else column
        for name, column in zip(batch.schema.names, batch.columns, strict=True)
    }
    return columns | {
        name: pa.repeat(value, len(batch)) for name, value in partition.items() if name not in columns
    }


def _checked(rows: RowBatch) -> RowBatch:
    """Arrow reads text without looking whether it is UTF-8."""
    for name, column in rows.columns.items():
        if "string" in str(column.type) and not _is_valid(column):
            place = next((at for at in range(len(rows)) if not _is_valid(column.take([at]))), 0)
            raise rows.error(place, f"`{name}` holds text that is not UTF-8. Write the table again as UTF-8.")
    return rows


def _is_valid(column: pa.Array) -> bool:
    try:
        column.validate(full=True)
    except pa.ArrowInvalid:
        return False
    return True

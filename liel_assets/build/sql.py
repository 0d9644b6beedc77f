"""A step's DuckDB connection, which spills to disk rather than pass the memory limit."""

import glob
import re
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb
import polars as pl
import pyarrow as pa

from liel_assets.build.task import Task
from liel_assets.compute.arrays import offsets_of
from liel_assets.store.rows import Columns
from liel_assets.text.characters import decode, encode, fold_script
from liel_assets.text.texts import Texts

BATCH_ROWS = 2**17
_DUCKDB_SHARE_OF_MEMORY = 0.45  # the rest is for Python, NumPy and the buffers that DuckDB does not count


class Sql:
    """Queries over the Parquet files of a step's inputs. Each `<name>.parquet` of an input is a view."""

    def __init__(self, connection: duckdb.DuckDBPyConnection, out: Path, spill: Path, memory: int) -> None:
        """`spill` is a folder that is deleted with the connection, and `memory` DuckDB's limit in bytes."""
        self.connection, self._out, self.spill, self.memory = connection, out, spill, memory
        self._unused_views: dict[str, tuple[Sequence[Path], bool]] = {}

    def view(self, name: str, files: Sequence[Path], sharded: bool = False) -> None:
        """Name a set of files. If `sharded`, the column `shard` says which of them a row came from."""
        self._unused_views[name] = files, sharded

    def _with_views(self, query: str) -> str:
        """Making a view opens its files, so it waits for a query that names it."""
        for name in self._unused_views.keys() & re.findall(r"\w+", query):
            files, sharded = self._unused_views.pop(name)
            self.set(**{f"{name}_files": [glob.escape(str(file)) for file in files]})
            shard = ", file_index::INT AS shard" if sharded else ""
            self.connection.execute(
                f"CREATE VIEW {name} AS SELECT *{shard} "
                f"FROM read_parquet(getvariable('{name}_files'), hive_partitioning = false)"
            )
        return query

    def attach(self, database: Path, options: str) -> None:
        """Make a DuckDB file the schema `kb`. ATTACH takes no parameter."""
        path = str(database).replace("'", "''")
        self.run(f"ATTACH '{path}' AS kb ({options})")

    def set(self, **variables: Any) -> None:
        """Give values to `getvariable`."""
        for name, value in variables.items():
            self.connection.execute(f"SET VARIABLE {name} = ?", [value])

    def run(self, statements: str) -> None:
        self.connection.execute(self._with_views(statements))

    def one(self, query: str) -> tuple[Any, ...]:
        return self.connection.execute(self._with_views(query)).fetchall()[0]

    def frame(self, query: str, parameters: Sequence[Any] = ()) -> pl.DataFrame:
        return self.connection.sql(self._with_views(query), params=parameters or None).pl()

    def frames(self, query: str, rows: int = BATCH_ROWS) -> Iterator[pl.DataFrame]:
        """Stream a result. No other query may run until it ends."""
        return map(pl.DataFrame, self.connection.sql(self._with_views(query)).to_arrow_reader(rows))

    def batches(self, query: str) -> Iterator[Columns]:
        """Stream a numeric result as NumPy columns."""
        for frame in self.frames(query, 4 * BATCH_ROWS):
            yield {column.name: column.to_numpy() for column in frame}

    def write(self, name: str, query: str) -> int:
        """Write a result as the step's `<name>.parquet`, which becomes a view. Returns its row count."""
        path = self._out / f"{name}.parquet"
        rows = self.copy(query, path)
        self.view(name, [path])
        return rows

    def copy(self, query: str, path: Path, *options: str) -> int:
        """Write a result as Parquet. Returns its row count."""
        self.set(destination=str(path))
        # Most columns have too many values for a dictionary, and finding that out early saves a fifth.
        every_option = ", ".join(
            ["FORMAT parquet", "COMPRESSION lz4", "DICTIONARY_SIZE_LIMIT 1024", *options]
        )
        return int(self.one(f"COPY ({query}) TO (getvariable('destination')) ({every_option})")[0])

    def load(self, name: str, schema: str, batches: Iterable[Columns]) -> None:
        """Make a temporary table from batches, which may be streaming from this connection."""
        with self.connection.cursor() as cursor:
            cursor.execute(f"CREATE TABLE {name} ({schema})")
            for batch in batches:
                cursor.register(
                    "batch", pl.DataFrame(batch).__arrow_c_stream__()
                )  # PyArrow would import pandas
                cursor.execute(f"INSERT INTO {name} BY NAME FROM batch")


@contextmanager
def connect(task: Task) -> Iterator[Sql]:
    """A connection with a view of each input's tables."""
    spill, memory = task.out / "spill", int(task.settings.memory * _DUCKDB_SHARE_OF_MEMORY)
    config: dict[str, Any] = {
        "threads": task.settings.workers,
        "memory_limit": f"{memory}B",
        "temp_directory": str(spill),
        "autoinstall_known_extensions": False,
        "async_threads": 0,  # they suit remote files, and make reading local ones a twentieth dearer
    }
    try:
        with duckdb.connect(config=config) as connection:
            connection.execute("SET enable_progress_bar = false")
            sql = Sql(connection, task.out, spill, memory)
            for folder in task.inputs.values():
                for file in folder.glob("*.parquet"):
                    sql.view(file.stem, [file])
            yield sql
    finally:
        shutil.rmtree(spill, ignore_errors=True)


def define_fold_script(sql: Sql, active: bool) -> None:
    """Give queries `fold_script(text)`, which changes nothing unless `active`."""
    if active:
        sql.connection.create_function("fold_script", _fold_column, ["VARCHAR"], "VARCHAR", type="arrow")  # type: ignore[call-overload]
    else:
        sql.run("CREATE MACRO fold_script(text) AS text")


def texts_of(strings: pl.Series) -> Texts:
    """`Texts.of` for a column, without making a Python string for each row."""
    offsets = offsets_of(strings.str.len_chars().to_numpy() + 1)
    return Texts(encode(strings.str.join("\n").item() + "\n" if len(strings) else ""), offsets)


def _fold_column(strings: pa.Array) -> pa.Array:
    return pa.array(decode(fold_script(texts_of(pl.Series(strings)).codes)).split("\n")[:-1])

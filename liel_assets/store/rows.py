"""The index's storage: rows of unequal length in memory-mapped `.npy` files, written as a stream."""

import math
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NamedTuple, Self

import numpy as np

from liel_assets.compute.arrays import (
    Array,
    Bools,
    Ints,
    find,
    offsets_of,
    owners_and_ranges,
    rank_in_run,
    row_bounds,
    run_starts,
)
from liel_assets.compute.lazy import lazy
from liel_assets.compute.packed import Coded, HashTable, Sparse, SparseTable, find_hashes
from liel_assets.store.mapping import mapped

Columns = dict[str, Array]
MAX_NARROW_ITEMS = 2**30  # half of what 32 bits hold, so that a sum of two offsets fits too


def load(path: Path) -> Array:
    """Map an `.npy` file, read-only. Every array that linking reads is opened here."""
    with path.open("rb") as file:
        np.lib.format.read_magic(file)
        shape, is_fortran, dtype = np.lib.format.read_array_header_1_0(file)
        values = np.frombuffer(mapped(file), dtype, math.prod(shape), file.tell())
    return values.reshape(shape, order="F" if is_fortran else "C")


def load_column(folder: Path, name: str) -> Any:
    """An array as the build's parts write it, or what `packing.py` has made of it."""

    def part(suffix: str) -> Path:
        return folder / f"{name}.{suffix}.npy"

    if not (plain := folder / f"{name}.npy").exists():
        if part("values").exists():
            return Coded(load(folder / f"{name.partition('.')[0]}.codes.npy"), load(part("values")))
        if part("listed").exists():
            return Sparse(*map(load, map(part, SparseTable._fields)))
        if part("rests").exists():
            return HashTable(*map(load, map(part, HashTable._fields)))
    return load(plain)


def save_array(path: Path, values: Array) -> None:
    """`np.save`, which when given a real file writes it in C, and on a full disk can cut it short without an error."""
    with path.open("wb") as file:
        np.save(SimpleNamespace(write=file.write), values)


class Ragged(NamedTuple):
    """One column of a table, for a kernel. Row `r` is `items[offsets[r]:offsets[r + 1]]`."""

    offsets: Ints
    items: Array


class Rows:
    """A table whose row `r` is `column[offsets[r]:offsets[r + 1]]`. Rows past the last are empty.

    A keyed table also has `keys`, sorted, one for each row. A column may be packed.
    """

    def __init__(self, offsets: Ints, **columns: Any) -> None:
        self.offsets = offsets
        self._columns = columns

    @classmethod
    def open(cls, folder: Path, name: str, *columns: str) -> Self:
        return cls(**{column: load_column(folder, f"{name}.{column}") for column in ("offsets", *columns)})

    def __getitem__(self, column: str) -> Any:
        return self._columns[column]

    def arrays(self, *columns: str) -> list[Any]:
        """The offsets and these columns, for a kernel."""
        return [self.offsets, *map(self._columns.__getitem__, columns)]

    def ragged(self, column: str) -> Ragged:
        return Ragged(self.offsets, self._columns[column])

    def lengths(self, rows: Ints) -> Ints:
        return row_bounds(self.offsets, rows)[1]

    def take(self, rows: Ints, limit: int | Ints | None = None) -> tuple[Ints, Ints]:
        """For the first `limit` items of each row: which of `rows` it came from, and its place in the columns."""
        return owners_and_ranges(*row_bounds(self.offsets, rows, limit))

    def find(self, keys: Array) -> tuple[Ints, Bools]:
        """The row of each key, and whether it is there at all."""
        own = self._columns["keys"]
        return find_hashes(own, keys) if isinstance(own, HashTable) else find(own, keys)

    def rows_of(self, keys: Array) -> Ints:
        """The row of each key; an empty one where the key is unknown."""
        rows, found = self.find(keys)
        return np.where(found, rows, len(self.offsets))

    def string(self, row: int) -> str:
        """A row of a table of UTF-8 bytes."""
        offsets, content = self._as_memory
        return str(content[offsets[row] : offsets[row + 1]], "utf-8") if row + 1 < len(offsets) else ""

    @lazy
    def _as_memory(self) -> tuple[memoryview, memoryview]:
        """Several times as fast as arrays, for one item at a time."""
        return self.offsets.data, self["bytes"].data


class ArrayWriter:
    """Appends to an `.npy` file, so that an array larger than memory can be written."""

    def __init__(self, path: Path, dtype: type | np.dtype, width: int | None = None) -> None:
        self._file = path.open("wb")
        self._dtype, self._tail = np.dtype(dtype), () if width is None else (width,)
        self.length = 0
        self._write_header()

    def append(self, values: Array) -> None:
        self._file.write(np.ascontiguousarray(values, self._dtype).data)
        self.length += len(values)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        with self._file:
            # NumPy pads its header so that the first axis can grow in place.
            self._file.seek(0)
            self._write_header()

    def _write_header(self) -> None:
        header = {"descr": self._dtype.str, "fortran_order": False, "shape": (self.length, *self._tail)}
        np.lib.format.write_array_header_1_0(self._file, header)


class RowsWriter(ExitStack):
    """Writes a `Rows` table from items that arrive in order of row. Offsets are 32-bit where that is enough."""

    def __init__(self, folder: Path, name: str, **dtypes: type) -> None:
        super().__init__()
        self.push(lambda error, *_: None if error else self._narrow(folder / f"{name}.offsets.npy"))
        self._writers = {
            column: self.enter_context(ArrayWriter(folder / f"{name}.{column}.npy", dtype))
            for column, dtype in {"offsets": np.int64, **dtypes}.items()
        }
        self._offsets = self._writers.pop("offsets")
        self.items = 0
        self.callback(lambda: self._offsets.append(np.array([self.items])))

    @property
    def rows(self) -> int:
        return self._offsets.length

    def append(self, rows: Ints, /, **columns: Array) -> None:
        """Add items with their rows. The last row of one call may go on in the next."""
        if len(rows):
            self._offsets.append(
                self.items + rows.searchsorted(np.arange(self.rows, rows[-1] + 1, dtype=rows.dtype))
            )
            self._append_items(len(rows), columns)

    def append_rows(self, lengths: Ints, /, **columns: Array) -> None:
        """Add the next whole rows."""
        offsets = offsets_of(lengths)
        self._offsets.append(self.items + offsets[:-1])
        self._append_items(int(offsets[-1]), columns)

    def _append_items(self, count: int, columns: Columns) -> None:
        for column, writer in self._writers.items():
            writer.append(columns[column])
        self.items += count

    def _narrow(self, offsets: Path) -> None:
        if self.items <= MAX_NARROW_ITEMS:
            save_array(offsets, load(offsets).astype(np.int32))


def capped(batches: Iterable[Columns], group: str, limit: int) -> Iterator[Columns]:
    """The first `limit` items of each group, from batches that are sorted by it."""
    last, seen = None, 0
    for batch in batches:
        groups = batch[group]
        if len(groups):
            rank = rank_in_run(groups)
            if groups[0] == last:
                rank[groups == last] += seen
            last, seen = groups[-1], rank[-1] + 1
            kept = np.flatnonzero(rank < limit)
            yield {column: values.take(kept) for column, values in batch.items()}


def write_keyed(folder: Path, name: str, batches: Iterable[Columns], limit: int, **dtypes: type) -> int:
    """Write batches sorted by their `key` column, keeping `limit` items for a key. Returns how many were kept."""
    with (
        RowsWriter(folder, name, **dtypes) as table,
        ArrayWriter(folder / f"{name}.keys.npy", np.uint64) as keys,
    ):
        last = None
        for batch in capped(batches, "key", limit):
            if len(key := batch.pop("key")):
                starts = run_starts(key)[int(key[0] == last) :]
                opens_row = np.zeros(len(key), np.int64)
                opens_row[starts] = 1
                table.append(keys.length - 1 + np.cumsum(opens_row), **batch)
                keys.append(key[starts])
                last = key[-1]
    return table.items

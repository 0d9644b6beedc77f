"""Opening the user's tables, whichever format they are in."""

import os
from collections.abc import Sequence
from pathlib import Path

from liel_assets.errors import needing_full_install
from liel_assets.tables.errors import MissingColumnError, TableError
from liel_assets.tables.formats.json_lines import JsonLinesReader
from liel_assets.tables.formats.lines import unpacked
from liel_assets.tables.formats.reader import TableReader
from liel_assets.tables.formats.separated import SeparatedReader

__all__ = ["MissingColumnError", "TableError", "is_json_lines", "is_table", "open_table"]

_TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".parquet", ".pq", ".xlsx", ".xlsm", ".xls", ".ods")
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
# Zstandard, xz, bzip2 and 7-Zip.
_PACKED = (b"\x28\xb5\x2f\xfd", b"\xfd7zXZ", b"BZh9", b"7z\xbc\xaf")


def is_table(file: str) -> bool:
    """Whether a file's name says that it is a table. A folder is one of Parquet parts."""
    return _suffix(file) in _TABLE_SUFFIXES or Path(file).is_dir()


def is_json_lines(file: str) -> bool:
    return _suffix(file) in (".jsonl", ".ndjson")


def open_table(
    path: str | os.PathLike[str], required: Sequence[str], optional: Sequence[str] = ()
) -> TableReader:
    """Open a table to read these columns. Their names match in any letter case."""
    path = Path(path)
    return _reader_of(path)(path, required, optional)


def _reader_of(path: Path) -> type[TableReader]:
    head, suffix = b"" if path.is_dir() else _head(path), _suffix(path)
    if path.is_dir() or head.startswith(b"PAR1") or suffix == ".parquet":
        with needing_full_install(f"{path} is Parquet, and reading that"):
            from liel_assets.tables.formats.parquet import ParquetReader  # slow to import

        return ParquetReader
    if head.startswith(_WORKBOOKS):
        with needing_full_install(f"{path} is a workbook, and reading that"):
            from liel_assets.tables.formats.workbook import WorkbookReader

        return WorkbookReader
    if head.startswith(_PACKED):
        raise TableError(path, None, "this is compressed, and not by gzip. Unpack it first.")
    if suffix in (".jsonl", ".ndjson", ".json") or head.lstrip(b"\xef\xbb\xbf \r\n").startswith(b'{"'):
        return JsonLinesReader
    return SeparatedReader


def _head(path: Path) -> bytes:
    if not path.is_file():
        raise TableError(path, None, "this is not a file." if path.exists() else "there is no such file.")
    with path.open("rb") as file, unpacked(file, path) as data:
        return data.read(256)


def _suffix(file: Path | str) -> str:
    return Path(str(file).lower().removesuffix(".gz")).suffix

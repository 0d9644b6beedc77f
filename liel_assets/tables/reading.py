"""The user's tables: CSV, TSV, Parquet and JSON Lines as people and spreadsheets save them, read in batches."""

import csv
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, TextIO

from liel_assets.errors import DocumentError, LielError, needing_full_install
from liel_assets.text.decoding import MAX_DOCUMENT_BYTES, ONE_A_LINE, parse_json

BATCH_ROWS = 8192
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
"""A spreadsheet runs a cell that starts with one of these, unless an apostrophe comes first."""

_BATCH_CHARACTERS = 4_000_000
_HEADER_WITHIN_ROWS = 50
_SEPARATORS = ",;\t|"
_NO_SEPARATOR = "\x1f"
_WORKBOOK = "is an Excel workbook or another archive. Save the sheet as CSV UTF-8, and give that file."
_REFUSED = {
    b"PK\x03\x04": _WORKBOOK,
    b"\xd0\xcf\x11\xe0": _WORKBOOK,
    b"\x1f\x8b": "is compressed. Unpack it first.",
}
_DEFUSED = tuple(f"'{start}" for start in FORMULA_STARTS)
_UNDECODED = re.compile("[\x00\udc80-\udcff]")


class TableError(LielError):
    """A table cannot be used. Rows count as in a spreadsheet, from 1 at the top of the file."""

    def __init__(self, path: Path | str, row: int | None, cause: str) -> None:
        super().__init__(path, row, cause)

    def __str__(self) -> str:
        path, row, cause = self.args
        return f"{path}, row {row}: {cause}" if row else f"{path}: {cause}"


class MissingColumnError(TableError):
    """The message lists the columns that the table has."""


@dataclass(frozen=True, slots=True)
class Rows:
    """Consecutive rows. `columns` holds lists, or Arrow arrays from Parquet, under the names asked for."""

    path: Path
    numbers: Sequence[int]
    columns: Mapping[str, Any]

    def __len__(self) -> int:
        return len(self.numbers)

    def values(self, name: str) -> list[Any]:
        """A column's cells as they are stored. Those of an absent column are None."""
        column = self.columns.get(name)
        if column is None:
            return [None] * len(self)
        return column if isinstance(column, list) else column.to_pylist()

    def taken(self, name: str, places: Sequence[int]) -> Any:
        """The cells at these places, with the type that the column has in the file."""
        column = self.columns[name]
        if isinstance(column, list):
            return [column[place] for place in places]
        if str(column.type) in ("string_view", "binary_view"):  # Arrow cannot take from these
            column = column.cast(f"large_{str(column.type).removesuffix('_view')}")
        return column.take(places) if places else column[:0]

    def texts(self, name: str) -> list[str]:
        """A column's cells as trimmed text, empty where there is none. `007` stays `007`, and 7.0 is `7`."""
        return [self._text(value, name, place) for place, value in enumerate(self.values(name))]

    def lists(self, name: str) -> list[list[str]]:
        """A column whose cells are lists, or texts joined by `|`, without the empty items."""
        cells = (
            [self._text(item, name, place) for item in value]
            if isinstance(value, list)
            else self._text(value, name, place).split("|")
            for place, value in enumerate(self.values(name))
        )
        return [[item for each in cell if (item := each.strip())] for cell in cells]

    def error(self, place: int, cause: str) -> TableError:
        """The error to raise about the row at this place in the batch."""
        return TableError(self.path, self.numbers[place], cause)

    def _text(self, value: Any, name: str, place: int) -> str:
        if isinstance(value, str):
            return (value[1:] if value.startswith(_DEFUSED) else value).strip()
        if value is None or value != value:  # pandas writes NaN for an empty cell
            return ""
        if isinstance(value, list | dict | bytes):
            raise self.error(place, f"`{name}` must be a text or a number, not {type(value).__name__}.")
        return str(int(value) if isinstance(value, float) and value.is_integer() else value)


class Table:
    """A table whose header has been found. Iterating reads it in batches of `Rows`, leaving out empty rows.

    `names` maps each `required` column, and each `optional` one that is there, to its spelling in the file.
    Other columns are not read. Raises `TableError`.
    """

    def __init__(self, path: Path, required: Sequence[str], optional: Sequence[str] = ()) -> None:
        self.path, self._required, self._wanted = path, required, [*required, *optional]
        self.names: dict[str, str] = {}
        self.share_read = 0.0

    def __iter__(self) -> Iterator[Rows]:
        return self.batches(_BATCH_CHARACTERS)

    def batches(self, characters: int) -> Iterator[Rows]:
        """The rows, in batches of about this size or less."""
        raise NotImplementedError

    def no_rows(self) -> Rows:
        return Rows(self.path, [], {name: [] for name in self._wanted})

    def _choose(self, header: Sequence[str], row: int | None = None) -> None:
        self.names = choose_columns(header, self._required, self._wanted, self.path, row)

    @contextmanager
    def _open_text(self) -> Iterator[TextIO]:
        try:
            with self.path.open(encoding="utf-8-sig", newline="") as file:
                yield file
        except UnicodeDecodeError:
            raise _not_utf8(self.path) from None

    def _grouped(
        self, file: TextIO, rows: Iterable[tuple[int, Any]], characters: int
    ) -> Iterator[tuple[Any, Any]]:
        """The numbers and the contents of some rows at a time, fewer where they are long."""
        size = os.fstat(file.fileno()).st_size or 1
        remaining = iter(rows)
        while True:
            batch: list[tuple[int, Any]] = []
            limit = file.buffer.tell() + characters
            while len(batch) < BATCH_ROWS and file.buffer.tell() < limit:
                if not (more := list(islice(remaining, 32))):
                    break
                batch += more
            if not batch:
                return
            self.share_read = file.buffer.tell() / size
            yield [number for number, _ in batch], [row for _, row in batch]


def open_table(path: str | os.PathLike[str], required: Sequence[str], optional: Sequence[str] = ()) -> Table:
    """Open a table of any of the formats, to read these columns. Their names match in any letter case."""
    path = Path(path)
    if not path.is_file():
        raise TableError(path, None, "this is not a file." if path.exists() else "there is no such file.")
    with path.open("rb") as file:
        head = file.read(256)
    for signature, cause in _REFUSED.items():
        if head.startswith(signature):
            raise TableError(path, None, f"this {cause}")
    suffix = path.suffix.lower()
    if head.startswith(b"PAR1") or suffix == ".parquet":
        return _Parquet(path, required, optional)
    if suffix in (".jsonl", ".ndjson", ".json") or head.lstrip(b"\xef\xbb\xbf \r\n").startswith(b'{"'):
        return _JsonLines(path, required, optional)
    return _Separated(path, required, optional)


def choose_columns(
    header: Sequence[str],
    required: Sequence[str],
    optional: Sequence[str],
    source: Path | str,
    row: int | None = None,
) -> dict[str, str]:
    """Each of these names that the header has, with its spelling there. The exact spelling wins."""
    names = {}
    for name in (*required, *optional):
        alike = [each for each in header if _folded(each) == _folded(name)]
        matches = [each for each in alike if each == name] or alike
        if len(matches) > 1:
            raise TableError(source, row, f"{len(matches)} columns are named {name!r}. Rename all but one.")
        if matches:
            names[name] = matches[0]
        elif name in required:
            listed = ", ".join(repr(each[:40]) for each in header[:40] if each)
            found = f"Its columns are {listed}." if listed else "It is empty."
            raise MissingColumnError(source, row, f"there is no column {name!r}. {found}")
    return names


def _folded(name: str) -> str:
    return "_".join(name.casefold().split())


def _not_utf8(path: Path) -> TableError:
    with path.open(encoding="utf-8", errors="surrogateescape") as file:
        line = next((number for number, text in enumerate(file, 1) if _UNDECODED.search(text)), 1)
    return TableError(path, None, f"line {line} is not UTF-8. Save the file as UTF-8 (in Excel, CSV UTF-8).")


class _Separated(Table):
    """CSV and TSV. The header is the first row with the required columns, and it shows the separator."""

    def __init__(self, path: Path, required: Sequence[str], optional: Sequence[str]) -> None:
        super().__init__(path, required, optional)
        csv.field_size_limit(max(csv.field_size_limit(), MAX_DOCUMENT_BYTES))
        tops = {separator: self._top_rows(separator) for separator in _SEPARATORS}
        _, separator, place = max(
            (
                (self._likelihood(rows, place), separator, place)
                for separator, rows in tops.items()
                for place in range(len(rows))
            ),
            key=lambda choice: choice[0],
            default=((), ",", -1),
        )
        cells = tops[separator][place] if place >= 0 else []
        if "\0" in "".join(cells):
            raise _not_utf8(path)
        self._header, self._header_row = [cell.strip() for cell in cells], place + 1
        self._dialect: dict[str, Any] = {
            # With one column, no separator made the writer quote its commas.
            "delimiter": separator if len(cells) > 1 else _NO_SEPARATOR,
            "skipinitialspace": len(cells) > 1 and all(cell.startswith(" ") for cell in cells[1:]),
        }
        self._choose(self._header, self._header_row)
        if separator == "\t" and len(cells) > 1 and not self._quotes_pair_up():
            self._dialect["quoting"] = csv.QUOTE_NONE

    def _top_rows(self, separator: str) -> list[list[str]]:
        with self._open_text() as file:
            lines = [file.readline(100_000) for _ in range(_HEADER_WITHIN_ROWS)]
        return list(csv.reader(filter(None, lines), delimiter=separator))

    def _likelihood(self, rows: list[list[str]], place: int) -> tuple[int, ...]:
        """How much a row looks like the header. Failing all else, it is the first of the fullest."""
        *above, filled = [sum(1 for cell in row if cell.strip()) for row in rows[: place + 1]]
        known = len({_folded(cell) for cell in rows[place]} & {_folded(name) for name in self._wanted})
        # One familiar word under a row that is as full is a value, not a column's name.
        if known == 1 and max(above, default=0) >= max(filled, 2):
            known = 0
        return (known, -place, filled) if known else (0, min(filled, 2), -place, filled)

    def _quotes_pair_up(self) -> bool:
        """Spreadsheets quote the cells of a TSV file, while most programs write quotation marks as they are."""
        with self._open_text() as file:
            try:
                return all(
                    len(row) <= len(self._header) or not any(row[len(self._header) :])
                    for row in csv.reader(file, strict=True, **self._dialect)
                )
            except csv.Error:
                return False

    def batches(self, characters: int) -> Iterator[Rows]:
        places = {name: self._header.index(spelling) for name, spelling in self.names.items()}
        with self._open_text() as file:
            for numbers, rows in self._grouped(file, self._numbered_rows(file), characters):
                yield Rows(
                    self.path, numbers, {name: [row[at] for row in rows] for name, at in places.items()}
                )

    def _numbered_rows(self, file: TextIO) -> Iterator[tuple[int, list[str]]]:
        for _ in islice(csv.reader(file, **self._dialect), self._header_row):
            pass
        number, width = self._header_row, len(self._header)
        try:
            for row in csv.reader(file, strict=True, **self._dialect):
                number += 1
                if "".join(row).strip() in ("", "```"):
                    continue
                if len(row) != width:
                    if "".join(row[width:]).strip():
                        raise TableError(
                            self.path,
                            number,
                            f"it has {len(row)} cells, but the header has {width}. "
                            f"Put quotation marks around a cell that holds {self._dialect['delimiter']!r}.",
                        )
                    row += [""] * (width - len(row))
                yield number, row
        except csv.Error as error:
            raise TableError(
                self.path,
                number + 1,
                f"a cell cannot be read ({error}). A cell that starts with a quotation mark must end with one, "
                "and those inside it are doubled.",
            ) from None


class _JsonLines(Table):
    """An object a line. A line may leave out any field, so the first few stand in for a header."""

    def __init__(self, path: Path, required: Sequence[str], optional: Sequence[str]) -> None:
        super().__init__(path, required, optional)
        with self._open_text() as file:
            top = islice(self._numbered_objects(file), _HEADER_WITHIN_ROWS)
            self._choose(list({_folded(key): key for _, fields in top for key in fields}.values()))

    def batches(self, characters: int) -> Iterator[Rows]:
        spellings: dict[tuple[str, ...], dict[str, str]] = {}
        with self._open_text() as file:
            for numbers, objects in self._grouped(file, self._numbered_objects(file), characters):
                columns: dict[str, list[Any]] = {name: [] for name in self._wanted}
                for number, fields in zip(numbers, objects, strict=True):
                    if (keys := tuple(fields)) not in spellings:
                        spellings[keys] = choose_columns(keys, (), self._wanted, self.path, number)
                    for name, column in columns.items():
                        column.append(fields.get(spellings[keys].get(name)))
                spellings.clear()
                yield Rows(self.path, numbers, columns)

    def _numbered_objects(self, file: TextIO) -> Iterator[tuple[int, dict[str, Any]]]:
        for number, line in enumerate(iter(lambda: file.readline(MAX_DOCUMENT_BYTES + 1), ""), 1):
            if len(line) > MAX_DOCUMENT_BYTES:
                raise TableError(
                    self.path, number, f"it is over the limit of {MAX_DOCUMENT_BYTES // 10**6} MB."
                )
            if not line.strip("\ufeff \t\r\n"):
                continue
            try:
                fields = parse_json(line.encode(), ONE_A_LINE)
            except DocumentError as error:
                raise TableError(self.path, number, str(error)) from None
            if not isinstance(fields, dict):
                raise TableError(self.path, number, f"this is not an object.{ONE_A_LINE}")
            yield number, fields


class _Parquet(Table):
    def __init__(self, path: Path, required: Sequence[str], optional: Sequence[str]) -> None:
        super().__init__(path, required, optional)
        with self._open() as file:
            self._choose(file.schema_arrow.names)

    @contextmanager
    def _open(self) -> Iterator[Any]:
        # Slow to import, and the other formats do without it.
        with needing_full_install(f"{self.path} is Parquet, and reading that"):
            import pyarrow as pa
            import pyarrow.parquet as pq

        try:
            with pq.ParquetFile(self.path, buffer_size=2**20, pre_buffer=False) as file:
                yield file
        except (pa.ArrowException, OSError) as error:
            raise TableError(self.path, None, f"this is not a whole Parquet file: {error}") from None

    def no_rows(self) -> Rows:
        with self._open() as file:
            empty = file.schema_arrow.empty_table()
        return Rows(self.path, [], {name: empty[each].combine_chunks() for name, each in self.names.items()})

    def batches(self, characters: int) -> Iterator[Rows]:
        with self._open() as file:
            first, total = 1, file.metadata.num_rows
            size = sum(file.metadata.row_group(group).total_byte_size for group in range(file.num_row_groups))
            rows = min(max(total * characters // (size or 1), 1), BATCH_ROWS)
            for batch in file.iter_batches(rows, columns=list(set(self.names.values())), use_threads=False):
                numbers = range(first, first + len(batch))
                first, self.share_read = numbers.stop, (numbers.stop - 1) / total
                yield Rows(self.path, numbers, {name: batch[each] for name, each in self.names.items()})

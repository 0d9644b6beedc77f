"""Files and pipes, read as batches of unparsed documents."""

import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from io import BufferedReader
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, cast

from liel_assets.errors import DocumentError
from liel_assets.store.changes import unchanged
from liel_assets.tables.formats.lines import unpacked
from liel_assets.text.decoding import MAX_DOCUMENT_BYTES, ONE_A_LINE, decode, parse_json

STANDARD_INPUT = "-"
BATCH_BYTES = 128_000


@dataclass(frozen=True, slots=True)
class Record:
    """One JSON line, or a whole file of plain text where `line` is None."""

    file: str
    line: int | None
    data: bytes

    @property
    def place(self) -> str:
        """Where the record is, for messages."""
        file = "standard input" if self.file == STANDARD_INPUT else self.file
        return file if self.line is None else f"{file}, line {self.line}"

    def parse(self) -> Any:
        """The record in the JSON shape of a document, still unchecked. Raises `DocumentError`."""
        if len(self.data) > MAX_DOCUMENT_BYTES:
            raise DocumentError(
                f"The document is larger than the limit of {MAX_DOCUMENT_BYTES // 10**6} MB. "
                "Split it into several files, or several lines for --jsonl."
            )
        if self.line is not None:
            return parse_json(self.data, ONE_A_LINE)
        return {"id": None if self.file == STANDARD_INPUT else self.file, "text": decode(self.data)}


@contextmanager
def seekable(file: str) -> Iterator[Path]:
    """The file, or a temporary copy of a pipe: a table is read more than once."""
    if file != STANDARD_INPUT and (Path(file).is_file() or Path(file).is_dir()):
        yield Path(file)
        return
    with TemporaryDirectory() as folder:
        copy = Path(folder, "standard input" if file == STANDARD_INPUT else Path(file).name)
        with _open(file) as source, copy.open("wb") as target:
            shutil.copyfileobj(source, target)
        yield copy


def text_batches(files: Sequence[str]) -> Iterator[list[Record]]:
    """Each file as one record."""
    batch: list[Record] = []
    size = 0
    for file in files:
        with _open(file) as stream:
            batch.append(Record(file, None, stream.read(MAX_DOCUMENT_BYTES + 1)))
        size += len(batch[-1].data)
        if size >= BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def line_batches(files: Sequence[str]) -> Iterator[list[Record]]:
    """Each line that is not blank as one record. A batch is what has arrived, so no line waits for more."""
    for file in files:
        first = 1
        with _open(file) as stream:
            for lines in _arrived_lines(stream):
                numbered = enumerate(lines, first)
                first += len(lines)
                if batch := [Record(file, number, line) for number, line in numbered if not _is_blank(line)]:
                    yield batch


def _is_blank(line: bytes) -> bool:
    return not line.removeprefix("\ufeff".encode()).strip()


def _arrived_lines(stream: BufferedReader) -> Iterator[list[bytes]]:
    unfinished = bytearray()
    while chunk := stream.read1(BATCH_BYTES):
        head, *others = chunk.split(b"\n")
        # Of an oversized line, keep only enough to refuse it.
        if len(unfinished) <= MAX_DOCUMENT_BYTES:
            unfinished += head
        if others:
            yield [bytes(unfinished), *others[:-1]]
            unfinished = bytearray(others[-1])
    yield [bytes(unfinished)]


@contextmanager
def _open(file: str) -> Iterator[BufferedReader]:
    if file == STANDARD_INPUT:
        with unchanged("/dev/stdin"):  # the shell may have put a file there
            yield cast(BufferedReader, sys.stdin.buffer)
    else:
        with unchanged(file), Path(file).open("rb") as stream, unpacked(stream, file) as data:
            yield data

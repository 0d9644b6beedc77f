"""The lines of a table that is text, compressed or not."""

import gzip
import io
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from liel_assets.tables.errors import TableError
from liel_assets.text.decoding import MAX_DOCUMENT_BYTES

_GZIP = b"\x1f\x8b"
_UNDECODED = re.compile("[\x00\udc80-\udcff]")


@contextmanager
def unpacked(file: io.BufferedReader, path: Path | str) -> Iterator[Any]:
    """The file itself, or what gzip packed into it."""
    try:
        yield gzip.GzipFile(fileobj=file) if file.peek(2).startswith(_GZIP) else file
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise TableError(path, None, f"this is not a whole gzip file: {error}.") from None


class TextLines:
    """Iterating reads a file from its start. `last` is the latest line, with its line end."""

    def __init__(self, path: Path) -> None:
        self._path, self.last, self.share_read = path, "", 0.0

    def __iter__(self) -> Iterator[str]:
        try:
            yield from self._decoded("strict")
        except UnicodeDecodeError:
            raise self.not_utf8() from None

    def not_utf8(self) -> TableError:
        lines = enumerate(self._decoded("surrogateescape"), 1)
        line = next((number for number, text in lines if _UNDECODED.search(text)), 1)
        return TableError(
            self._path, None, f"line {line} is not UTF-8. Save the file as UTF-8 (in Excel, CSV UTF-8)."
        )

    def _decoded(self, errors: str) -> Iterator[str]:
        size = self._path.stat().st_size or 1
        with (
            self._path.open("rb") as file,
            unpacked(file, self._path) as data,
            io.TextIOWrapper(data, "utf-8-sig", errors, newline="") as text,
        ):
            for number, line in enumerate(iter(partial(text.readline, MAX_DOCUMENT_BYTES + 1), ""), 1):
                if len(line) > MAX_DOCUMENT_BYTES:
                    limit = MAX_DOCUMENT_BYTES // 10**6
                    raise TableError(self._path, None, f"line {number} is over the limit of {limit} MB.")
                if not number % 32:  # asking costs a system call
                    self.share_read = file.tell() / size
                self.last = line
                yield line
        self.share_read = 1.0

"""Read the mysqldump files in which Wikimedia publishes MediaWiki's tables."""

from collections.abc import Iterator
from pathlib import Path

from liel_assets.errors import LielError
from liel_assets.store.changes import unchanged
from liel_assets.wiki.dump_files import UNREADABLE, open_unpacked

BLOCK_BYTES = 8 * 2**20
_EDGE_BYTES = 2**14
"""More than the statements that come before the rows, or after them."""


def read_blocks(source: Path, table: str) -> Iterator[bytes]:
    """The file in blocks of whole lines: no row spans lines, whether a line holds one row or an INSERT."""
    advice = "Download it again, or remove it to build without it."
    try:
        with unchanged(source), open_unpacked(source) as file:
            head = tail = file.read(_EDGE_BYTES) + file.readline()
            if f"`{table}`".encode() not in head:
                raise LielError(f"{source} is not an SQL dump of the {table} table. {advice}")
            yield head
            while block := file.read(BLOCK_BYTES) + file.readline():
                tail = tail[-_EDGE_BYTES:] + block[-_EDGE_BYTES:]
                yield block
    except UNREADABLE as error:
        raise LielError(f"Cannot read {source}: {error}. {advice}") from error
    if not _is_whole(head, tail):
        raise LielError(f"{source} is cut off before the end of its rows. {advice}")


def _is_whole(head: bytes, tail: bytes) -> bool:
    """Whether the last statement ends, and the rows are closed if mysqldump opened them."""
    statements = [line for line in map(bytes.strip, tail.splitlines()) if line and not line.startswith(b"--")]
    closed = b"` DISABLE KEYS" not in head or b"` ENABLE KEYS" in tail
    return closed and bool(statements) and statements[-1].endswith(b";")

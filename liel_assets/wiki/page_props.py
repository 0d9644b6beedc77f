"""Read Wikidata ids, disambiguation flags and hidden categories from MediaWiki's `page_props` table."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import polars as pl
import pyarrow.parquet as pq

from liel_assets.errors import LielError
from liel_assets.progress import Facts
from liel_assets.wiki.dump_files import UNREADABLE, open_unpacked

NAMES = ("wikibase_item", "disambiguation", "hiddencat")
BLOCK_BYTES = 8 * 2**20

_SCHEMA = pl.Schema({"page_id": pl.Int64, "name": pl.String, "value": pl.String})
# Every quote inside a value is escaped, so text that looks like a row cannot match and no SQL parser is
# needed. The values of these names are ids or empty, so they need no unescaping.
_ROW = rf"\([0-9]{{1,18}},'(?:{'|'.join(NAMES)})','(?:[^'\\]|\\.)*'"
_EDGE_BYTES = 2**14
"""More than the statements that come before the rows, or after them."""


def write_page_props(source: Path | None, out: Path) -> Facts:
    """Write the useful rows of the SQL dump `source` to `out/page_props.parquet`, in bounded memory."""
    counts: Counter[str] = Counter()
    with pq.ParquetWriter(out / "page_props.parquet", _SCHEMA.to_frame().to_arrow().schema) as writer:
        for block in _read_blocks(source) if source else ():
            rows = _useful_rows(block)
            counts.update(dict(rows["name"].value_counts().iter_rows()))
            writer.write_table(rows.to_arrow())
    return {"rows": counts.total(), **{name: counts[name] for name in NAMES}}


def _useful_rows(block: bytes) -> pl.DataFrame:
    # Other properties hold binary values, and Latin-1 decodes any bytes.
    rows = pl.Series("row", [block.decode("latin-1")]).str.extract_all(_ROW)[0]
    fields = rows.str.strip_prefix("(").str.splitn(",'", 3).struct.rename_fields(_SCHEMA.names())
    return fields.struct.unnest().with_columns(
        pl.col("page_id").cast(pl.Int64), pl.col("name", "value").str.strip_suffix("'")
    )


def _read_blocks(source: Path) -> Iterator[bytes]:
    """The file in blocks of whole lines: no row spans lines, whether a line holds one row or an INSERT."""
    advice = "Download it again, or remove it to build without it."
    try:
        with open_unpacked(source) as file:
            head = tail = file.read(_EDGE_BYTES) + file.readline()
            if b"`page_props`" not in head:
                raise LielError(f"{source} is not an SQL dump of the page_props table. {advice}")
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

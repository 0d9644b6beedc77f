"""Read the titles of a wiki's pages in other languages from MediaWiki's `langlinks` table."""

from collections.abc import Iterator
from pathlib import Path

import polars as pl
import pyarrow.parquet as pq

from liel_assets.compute.progress import Facts
from liel_assets.wiki.sql_dumps import read_blocks

_SCHEMA = pl.Schema({"id": pl.Int64, "lang": pl.String, "title": pl.String})
_ROW = r"\([0-9]{1,18},'[a-z-]{2,35}','(?:[^'\\]|\\.)*'\)"


def write_langlinks(source: Path, out: Path) -> Facts:
    """Write the rows of the SQL dump `source` to `out/langlinks.parquet`, in bounded memory. `id` is the page's."""
    count = 0
    with pq.ParquetWriter(out / "langlinks.parquet", _SCHEMA.to_frame().to_arrow().schema) as writer:
        for rows in _read_rows(source):
            writer.write_table(rows.to_arrow())
            count += len(rows)
    return {"langlinks": count}


def _read_rows(source: Path) -> Iterator[pl.DataFrame]:
    for block in read_blocks(source, "langlinks"):
        rows = pl.Series("row", [block.decode(errors="replace")]).str.extract_all(_ROW)[0]
        fields = rows.str.strip_prefix("(").str.splitn(",'", 3).struct.rename_fields(_SCHEMA.names())
        yield fields.struct.unnest().with_columns(
            pl.col("id").cast(pl.Int64),
            pl.col("lang").str.strip_suffix("'"),
            pl.col("title").str.strip_suffix("')").str.replace_all(r"\\(.)", "$1"),
        )

"""Read the titles of a wiki's pages in other languages from MediaWiki's `langlinks` table."""

from collections.abc import Iterator
from pathlib import Path

import polars as pl

from liel_assets.wiki.sql_dumps import read_blocks

SCHEMA = pl.Schema({"id": pl.Int64, "lang": pl.String, "title": pl.String})
_ROW = r"\([0-9]{1,18},'[a-z-]{2,35}','(?:[^'\\]|\\.)*'\)"


def read_langlinks(source: Path) -> Iterator[pl.DataFrame]:
    """The rows of the SQL dump, a block at a time. `id` is the page's."""
    for block in read_blocks(source, "langlinks"):
        rows = pl.Series("row", [block.decode(errors="replace")]).str.extract_all(_ROW)[0]
        fields = rows.str.strip_prefix("(").str.splitn(",'", 3).struct.rename_fields(SCHEMA.names())
        yield fields.struct.unnest().with_columns(
            pl.col("id").cast(pl.Int64),
            pl.col("lang").str.strip_suffix("'"),
            pl.col("title").str.strip_suffix("')").str.replace_all(r"\\(.)", "$1"),
        )

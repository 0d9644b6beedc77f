"""Read Wikidata ids, disambiguation flags and hidden categories from MediaWiki's `page_props` table."""

from collections import Counter
from pathlib import Path

import polars as pl
import pyarrow.parquet as pq

from liel_assets.compute.progress import Facts
from liel_assets.wiki.sql_dumps import read_blocks

NAMES = ("wikibase_item", "disambiguation", "hiddencat")

_SCHEMA = pl.Schema({"page_id": pl.Int64, "name": pl.String, "value": pl.String})
# Every quote inside a value is escaped, so text that looks like a row cannot match and no SQL parser is
# needed. The values of these names are ids or empty, so they need no unescaping.
_ROW = rf"\([0-9]{{1,18}},'(?:{'|'.join(NAMES)})','(?:[^'\\]|\\.)*'"


def write_page_props(source: Path | None, out: Path) -> Facts:
    """Write the useful rows of the SQL dump `source` to `out/page_props.parquet`, in bounded memory."""
    counts: Counter[str] = Counter()
    with pq.ParquetWriter(out / "page_props.parquet", _SCHEMA.to_frame().to_arrow().schema) as writer:
        for block in read_blocks(source, "page_props") if source else ():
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

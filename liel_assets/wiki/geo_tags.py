"""Read where pages are from `geo_tags`, the table of MediaWiki's GeoData extension."""

import re
from itertools import chain
from pathlib import Path

import polars as pl
import pyarrow.parquet as pq

from liel_assets.compute.progress import Facts
from liel_assets.errors import LielError
from liel_assets.wiki.sql_dumps import read_blocks

_SCHEMA = pl.Schema({"id": pl.Int64, "latitude": pl.Float64, "longitude": pl.Float64})
_NEEDED = {"gt_page_id", "gt_globe", "gt_primary", "gt_lat", "gt_lon"}
_COLUMN = re.compile(rb"[(,]\s*`(gt_\w+)` +[a-zA-Z]")
_VALUE = r"(?:(?:_binary ?)?'(?:[^'\\]|\\.)*'|[\w.+-]+)"


def write_geo_tags(source: Path, out: Path) -> Facts:
    """Write the points that pages give for themselves, on Earth, to `out/geo_tags.parquet`. `id` is the page's."""
    blocks = read_blocks(source, "geo_tags")
    head, count = next(blocks), 0
    # Their order differs between wikis.
    columns = [name.decode() for name in _COLUMN.findall(head)]
    if not _NEEDED.issubset(columns):
        raise LielError(
            f"{source} does not declare the column {min(_NEEDED.difference(columns))}. "
            "Download it again, or remove it to build without it."
        )
    with pq.ParquetWriter(out / "geo_tags.parquet", _SCHEMA.to_frame().to_arrow().schema) as writer:
        for block in chain([head], blocks):
            points = _primary_points(block, columns)
            writer.write_table(points.to_arrow())
            count += len(points)
    if not count:  # a wiki whose templates do not use the extension
        (out / "geo_tags.parquet").unlink()
    return {"geo_tags": count}


def _primary_points(block: bytes, columns: list[str]) -> pl.DataFrame:
    values = ",".join(f"(?P<{name}>{_VALUE})" if name in _NEEDED else _VALUE for name in columns)
    row = rf"\({values}\)"
    rows = (
        pl.Series([block.decode("latin-1")]).str.extract_all(row)[0].str.extract_groups(row).struct.unnest()
    )
    points = rows.filter(
        pl.col("gt_globe").str.to_lowercase().str.ends_with("'earth'"), gt_primary="1"
    ).select(id="gt_page_id", latitude="gt_lat", longitude="gt_lon")
    return points.cast(_SCHEMA, strict=False).drop_nulls()

"""The first rows of an asset's output, as users know them: with ids and titles instead of row numbers."""

from pathlib import Path

import duckdb
import polars as pl

ROWS = 5
_ENTITY_COLUMNS = ("entity", "source", "target")
_SHOWN = {
    "pages": ("id", "title", "is_redirect"),
    "entities": ("id", "title", "has_page", "is_disambiguation", "qid", "held_out"),
    "redirects": ("title", "entity"),
    "anchors": ("text", "entity", "count"),
    "links": ("source", "target", "count"),
    "priors": ("surface", "entity", "probability"),
    "occurrences": ("source", "text", "target", "start", "end"),
}
"""The columns of the tables that also have internal ones."""
_LINK_COLUMNS = ("text", "title", "source", "entity_id", "type")
_ENTRY_COLUMNS = ("id", "name", "type", "description")
_TABLES = """
SELECT table_name AS table, estimated_size AS rows, column_count AS columns FROM duckdb_tables() ORDER BY ALL
"""


def first_rows(folder: Path) -> pl.DataFrame | None:
    """None if the output has no table. For the database, the list of its tables."""
    if (database := folder / "kb.duckdb").exists():
        with duckdb.connect(database, read_only=True) as connection:
            return connection.sql(_TABLES).pl()
    if folder.parent.name == "collections":
        return _first_links(folder)
    if folder.name in ("catalogue", "corrections"):
        return _first_own_rows(folder)
    files = [*folder.glob(f"{folder.name}.parquet"), *sorted(folder.glob("parts/*/*/pages.parquet"))]
    if not files:
        return None
    head = pl.read_parquet(files[0], n_rows=100 * ROWS, glob=False)
    head = head.select(_SHOWN.get(folder.name, head.columns))
    numbered = [name for name in _ENTITY_COLUMNS if head.schema.get(name, pl.String).is_integer()]
    head = head.drop_nulls(numbered).head(ROWS) if numbered else head.head(ROWS)
    if not numbered:
        return head
    wanted = [row for name in numbered for row in head[name]]
    entities = pl.scan_parquet(folder.with_name("entities") / "entities.parquet", glob=False)
    named = entities.filter(pl.col("row").is_in(wanted)).select("row", "id", "title").collect()

    def columns(name: str) -> list[pl.Expr]:
        if name not in numbered:
            return [pl.col(name)]
        ids, titles = (pl.col(name).replace_strict(named["row"], named[each]) for each in ("id", "title"))
        return [ids.alias(f"{name}_id"), titles.alias(name)]

    return head.select(column for name in head.columns for column in columns(name))


def _first_links(folder: Path) -> pl.DataFrame | None:
    """Of a collection. The second column is the one that tells a table's rows apart."""
    heads = (pl.read_parquet(file, n_rows=ROWS, glob=False) for file in sorted(folder.glob("*.parquet")))
    if (head := next((head for head in heads if len(head)), None)) is None:
        return None
    measure = pl.col("score" if "score" in head.columns else "salience")
    # The rows of a matched column have no `text`, unless the input does.
    shown = dict.fromkeys([*head.columns[:2], *(name for name in _LINK_COLUMNS if name in head.columns)])
    return head.select(*shown, measure.cast(pl.Float64).round(3))


def _first_own_rows(folder: Path) -> pl.DataFrame:
    """From what is stored, so that no column shows which the user has kept out of it."""
    from liel_assets.catalogue.index import Catalogue
    from liel_assets.catalogue.rules import load_corrections

    if folder.name == "corrections":
        return pl.DataFrame([each.cells() for each in load_corrections(folder)[:ROWS]])
    catalogue = Catalogue.open(folder)
    entries = map(catalogue.entry, range(min(ROWS, len(catalogue))))
    return pl.DataFrame([{name: getattr(entry, name) for name in _ENTRY_COLUMNS} for entry in entries])

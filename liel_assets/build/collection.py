"""Linking a collection's files into Parquet, and saying what the links hold."""

import glob
import pickle
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from liel_assets.build.sql import Sql, connect
from liel_assets.build.task import Task
from liel_assets.compute.parallel import Processes, ordered_map
from liel_assets.compute.progress import Facts, Progress
from liel_assets.linking.linker import Linker, unpickled
from liel_assets.tables.files import TextRows, TextTables
from liel_assets.tables.link_rows import LinkRows, arrow_types
from liel_assets.tables.match_rows import CellRows, CellTable, match_columns
from liel_assets.tables.parquet_writing import ParquetRows

SHOWN_ROWS = 20

Grid = list[list[Any]]
"""A row of headings, and rows of values."""

_LINKS = """
CREATE VIEW links AS SELECT kb, {text} AS text, title, entity_id, source, type, {mentions} AS weight
FROM read_parquet(getvariable('files'), hive_partitioning = false, union_by_name = true)
"""
_NAME = "coalesce(*COLUMNS(lambda each: replace(lower(each), ' ', '_') = getvariable('matched')))::VARCHAR"
_COUNTS = """
SELECT coalesce(sum(weight) FILTER (title IS NOT NULL), 0), coalesce(sum(weight) FILTER (title IS NULL), 0) FROM links
"""
_ENTITIES = f"""
SELECT title AS entity, source, kb, any_value(type) AS type, sum(weight)::BIGINT AS mentions
FROM links WHERE title IS NOT NULL
GROUP BY title, source, kb, entity_id ORDER BY mentions DESC, title LIMIT {SHOWN_ROWS}
"""
_UNKNOWN = f"""
SELECT text AS name, mode(type) AS type, sum(weight)::BIGINT AS mentions FROM links
WHERE title IS NULL AND trim(text) <> ''
GROUP BY text ORDER BY mentions DESC, text LIMIT {SHOWN_ROWS}
"""
_ANSWERS = """
SELECT #2::VARCHAR AS id, start, "end", text, min(coalesce(title, '(unknown)')) AS answer
FROM read_parquet(getvariable('{}'), hive_partitioning = false) GROUP BY ALL
"""
# The second column tells a file's rows apart.
_ADD_CHANGES = f"""
INSERT INTO changes
SELECT text, coalesce(before.answer, '(not found)'), coalesce(now.answer, '(not found)'), count(*)
FROM ({_ANSWERS.format("before")}) AS before FULL JOIN ({_ANSWERS.format("now")}) AS now USING (id, start, "end", text)
WHERE before.answer IS DISTINCT FROM now.answer GROUP BY ALL
"""
_CHANGES = f"""
SELECT name, before, now, sum(mentions)::BIGINT AS mentions FROM changes
GROUP BY ALL ORDER BY mentions DESC, name LIMIT {SHOWN_ROWS}
"""


def link_table(
    tables: TextTables | CellTable,
    linker: Linker,
    options: Mapping[str, Any],
    out: Path,
    progress: Progress,
    processes: Processes | None = None,
    workers: int = 1,
) -> Facts:
    """Write the links of the tables to `out`, in this process or in up to `workers` of the `processes`."""
    work: Callable[[Any], tuple[dict[str, Any], int, int]] = partial(_link, linker, options)
    if processes:
        work = partial(processes.call, _link_in_worker, pickle.dumps(linker), options)
    counts = {"rows": 0, "texts": 0, "texts_in_no_language": 0}
    of_links = match_columns(options, linker.fields, with_kb=True) if isinstance(tables, CellTable) else None
    with ParquetRows(out, arrow_types(linker.fields, of_links)) as writer:
        for columns, texts, foreign in ordered_map(work, tables, workers):
            writer.write(columns)
            counts["rows"] += len(columns["kb"])
            counts["texts"] += texts
            counts["texts_in_no_language"] += foreign
            progress(f"{counts['texts']:,} texts linked")
    return {**counts, "short_rows": tables.short_rows}


def _link(
    linker: Linker, options: Mapping[str, Any], batch: TextRows | CellRows
) -> tuple[dict[str, Any], int, int]:
    if isinstance(batch, CellRows):
        columns, links = batch.answered(linker, options)
    else:
        links = LinkRows.of(batch.link(linker.link_many, options), options, linker.fields)
        columns = batch.beside(links)
    return columns, len(batch.rows), links.foreign


def _link_in_worker(
    linker: bytes, options: Mapping[str, Any], batch: TextRows | CellRows
) -> tuple[dict[str, Any], int, int]:
    return _link(unpickled(linker), options, batch)


def summarise(
    task: Task, files: Sequence[Path], about: bool, matched: str | None = None
) -> tuple[Facts, dict[str, Grid]]:
    """The counts of links, and the commonest entities and unknown names.

    With `about`, a row is many links. With the name of a `matched` column, it is a cell of that.
    """
    with connect(task) as sql:
        sql.set(
            files=[glob.escape(str(file)) for file in files],
            matched=(matched or "").lower().replace(" ", "_"),
        )
        sql.run(_LINKS.format(mentions="mentions" if about else 1, text=_NAME if matched else "text"))
        linked, unknown = sql.one(_COUNTS)
        grids = {"commonest_entities": _grid(sql, _ENTITIES), "commonest_unknown_names": _grid(sql, _UNKNOWN)}
    if matched:
        return {"matched_rows": linked, "unmatched_rows": unknown}, grids
    return {"linked_mentions": linked, "unknown_mentions": unknown}, grids


def compare(task: Task, pairs: Sequence[tuple[Path, Path]]) -> tuple[int, Grid]:
    """How many mentions have another answer in the second file of each pair, and the commonest such changes."""
    with connect(task) as sql:
        sql.run("CREATE TABLE changes (name VARCHAR, before VARCHAR, now VARCHAR, mentions BIGINT)")
        for before, now in pairs:
            sql.set(before=glob.escape(str(before)), now=glob.escape(str(now)))
            sql.run(_ADD_CHANGES)
        return sql.one("SELECT coalesce(sum(mentions), 0)::BIGINT FROM changes")[0], _grid(sql, _CHANGES)


def _grid(sql: Sql, query: str) -> Grid:
    frame = sql.frame(query)
    return [frame.columns, *map(list, frame.rows())]

"""What the index says of each entity: its title, description, ids and coordinates, and the words of its names."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from liel_assets.build.dictionary import MACROS, NAMES_AT_ONCE
from liel_assets.build.shards import view_shards
from liel_assets.build.sql import Sql, connect, texts_of
from liel_assets.build.task import Task
from liel_assets.compute.arrays import Ints
from liel_assets.compute.parallel import ordered_map
from liel_assets.compute.progress import Facts
from liel_assets.store import marks
from liel_assets.store.coordinates import write_coordinates
from liel_assets.store.rows import ArrayWriter, Columns, Rows, RowsWriter, save_array, write_keyed
from liel_assets.store.title_keys import title_keys, titled_in
from liel_assets.text.names import unit_hashes, word_stems

_ENTITIES = """
SELECT title, bare(title) AS bare_title,
    least(coalesce(links, 0), 2 ** 31 - 1)::INT AS links, coalesce(pages, 0)::INT AS pages,
    has_page::INT * getvariable('has_page')
    + is_disambiguation::INT * getvariable('is_disambiguation')
    + (NOT has_page AND links IS NULL AND row NOT IN (SELECT entity FROM redirects))::INT * getvariable('only_held_out')
    + (unqualified(title) <> title)::INT * getvariable('has_qualifier') AS flags
FROM entities LEFT JOIN popularity ON row = entity ORDER BY row
"""

_DESCRIPTIONS = "SELECT description FROM entities JOIN parsed_pages USING (shard, page) ORDER BY row"
_IDS = """
SELECT id::BIGINT AS id, coalesce(try_cast(qid[2:] AS UINTEGER), 0) AS qid FROM entities
WHERE row <= (SELECT count(page) FROM entities) ORDER BY row
"""
_TITLES = "SELECT title, row AS entity FROM entities UNION ALL SELECT title, entity FROM redirects"
_BY_QID = "SELECT try_cast(qid[2:] AS UBIGINT) AS key, row AS entity FROM entities WHERE key IS NOT NULL ORDER BY ALL"
_BY_PAGE = "SELECT id::UBIGINT AS key, row AS entity FROM entities WHERE has_page ORDER BY ALL"
_COORDINATES = "SELECT row, latitude, longitude FROM entities WHERE latitude IS NOT NULL ORDER BY row"
_WORDS = {
    "category_words": "SELECT entity, category AS name FROM categories ORDER BY ALL",
    "redirect_words": """
        SELECT entity, title AS name FROM redirects
        WHERE NOT to_section AND entity < (SELECT count(page) FROM entities) ORDER BY ALL
    """,
}


def build_records(task: Task) -> Facts:
    with connect(task) as sql:
        view_shards(sql, task.inputs["pages"])
        sql.run(MACROS)
        flags = ("HAS_PAGE", "IS_DISAMBIGUATION", "ONLY_HELD_OUT", "HAS_QUALIFIER")
        sql.set(**{flag.lower(): getattr(marks, flag) for flag in flags})
        rows = _write_entities(sql, task)
        with RowsWriter(task.out, "descriptions", bytes=np.uint8) as table:
            for frame in sql.frames(_DESCRIPTIONS):
                append_strings(table, frame["description"])
        for name, query in _WORDS.items():
            _write_words(task.out, name, sql.frames(query, NAMES_AT_ONCE))
        unknown = partial(
            _titles_not_in, Rows.open(task.inputs["names"], "names", "keys", "entity", "form", "source")
        )
        keyed = ordered_map(unknown, sql.frames(_TITLES, NAMES_AT_ONCE), task.settings.workers)
        write_title_keys(sql, task.out, keyed)
        for column in sql.frame(_IDS):
            save_array(task.out / f"entities.{column.name}.npy", column.to_numpy())
        for name, query in (("by_qid", _BY_QID), ("by_page", _BY_PAGE)):
            write_keyed(task.out, name, sql.batches(query), 1, entity=np.int32)
        points = sql.frame(_COORDINATES)
        write_coordinates(task.out, points["row"].to_numpy(), points.drop("row").to_numpy())
    return {"rows": rows}


def _write_entities(sql: Sql, task: Task) -> int:
    dtypes = {"links": np.int32, "pages": np.int32, "flags": np.uint8}
    with (
        RowsWriter(task.out, "titles", bytes=np.uint8) as titles,
        RowsWriter(task.out, "title_words", token=np.uint32, stem=np.uint16) as words,
        RowsWriter(task.out, "title_units", unit=np.uint16) as units,
    ):
        columns = {
            name: titles.enter_context(ArrayWriter(task.out / f"entities.{name}.npy", dtype))
            for name, dtype in dtypes.items()
        }
        for frame, word_counts, unit_counts, items in ordered_map(
            _split_titles, sql.frames(_ENTITIES, NAMES_AT_ONCE), task.settings.workers
        ):
            for name, writer in columns.items():
                writer.append(frame[name].to_numpy())
            append_strings(titles, frame["title"])
            words.append_rows(word_counts, **items)
            units.append_rows(unit_counts, **items)
        return titles.rows


def _split_titles(frame: pl.DataFrame) -> tuple[pl.DataFrame, Ints, Ints, Columns]:
    whole, bare = texts_of(frame["title"]), texts_of(frame["bare_title"])
    items: Columns = {"token": whole.tokens, "stem": word_stems(whole), "unit": unit_hashes(bare)}
    return frame, np.diff(whole.words.offsets), np.diff(bare.units.offsets), items


def append_strings(table: RowsWriter, strings: pl.Series) -> None:
    table.append_rows(
        strings.str.len_bytes().to_numpy(), bytes=np.frombuffer(strings.str.join().item().encode(), np.uint8)
    )


def _write_words(folder: Path, name: str, frames: Iterable[pl.DataFrame]) -> None:
    with RowsWriter(folder, name, token=np.uint32, stem=np.uint16) as table:
        for frame in frames:
            texts = texts_of(frame["name"])
            table.append(
                frame["entity"].to_numpy()[texts.words.text], token=texts.tokens, stem=word_stems(texts)
            )


def _titles_not_in(names: Rows, frame: pl.DataFrame) -> Columns:
    """Such as those of disambiguation pages, and of redirects to sections."""
    frame = frame.filter(titled_in(names, texts_of(frame["title"])) != frame["entity"].to_numpy())
    titles = texts_of(frame["title"])
    return {"key": title_keys(titles.forms(), titles.spellings()), "entity": frame["entity"].to_numpy()}


def write_title_keys(sql: Sql, folder: Path, keyed: Iterable[Columns]) -> None:
    """From the `key` and `entity` of titles, in any order."""
    sql.load("keyed_titles", "key UBIGINT, entity INT", keyed)
    with (
        ArrayWriter(folder / "by_title.keys.npy", np.uint64) as keys,
        ArrayWriter(folder / "by_title.entity.npy", np.int32) as entities,
    ):
        for batch in sql.batches("FROM keyed_titles ORDER BY ALL"):
            keys.append(batch["key"])
            entities.append(batch["entity"])

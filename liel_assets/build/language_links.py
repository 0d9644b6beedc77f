"""Each article's title in other languages: the table, and its part of the index."""

from dataclasses import replace

import polars as pl

from liel_assets.build.entities import build_entities
from liel_assets.build.shards import view_shards
from liel_assets.build.sql import connect
from liel_assets.build.task import Task
from liel_assets.compute.arrays import Ints
from liel_assets.compute.progress import Facts
from liel_assets.store.language_links import write_language_links

_OF_SIDE_FILE = "SELECT row, lang, langlinks.title FROM langlinks JOIN entities USING (id) WHERE has_page"
# As in MediaWiki, a page's first link to a language counts.
_IN_TEXT = """
SELECT row, lang, arg_min(links.title, position) AS title
FROM parsed_language_links AS links JOIN entities USING (shard, page) GROUP BY ALL
"""
# A link to a section leads to an article about something else.
_LANGUAGE_LINKS = """
SELECT row AS entity, lang, replace(title, '_', ' ') AS title FROM found
WHERE title <> '' AND NOT contains(title, '#') ORDER BY lang, entity
"""


def build_entities_and_their_titles(task: Task) -> Facts:
    facts = build_entities(task)
    links = build_language_links(replace(task, inputs={**task.inputs, "entities": task.out}))
    return facts | {"language_links": links["rows"]}


def build_language_links(task: Task) -> Facts:
    """The side file, if there is one, includes the links that old dumps have in the text."""
    has_side_file = (task.inputs["page_props"] / "langlinks.parquet").exists()
    with connect(task) as sql:
        view_shards(sql, task.inputs["pages"])
        sql.run(f"CREATE VIEW found AS {_OF_SIDE_FILE if has_side_file else _IN_TEXT}")
        count = sql.write("language_links", _LANGUAGE_LINKS)
        languages = sql.frame("SELECT lang, count(*) AS links FROM language_links GROUP BY ALL ORDER BY lang")
        batches = sql.frames("SELECT entity, title FROM language_links")
        write_language_links(task.out, dict(languages.iter_rows()), map(_as_arrays, batches))
    return {"rows": count}


def _as_arrays(links: pl.DataFrame) -> tuple[Ints, Ints, bytes]:
    return (
        links["entity"].to_numpy(),
        links["title"].str.len_bytes().to_numpy(),
        links["title"].str.join().item().encode(),
    )

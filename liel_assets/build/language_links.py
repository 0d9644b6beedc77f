"""Each article's title in other languages: the table, and its part of the index."""

from pathlib import Path

import numpy as np
import pyarrow.parquet as pq

from liel_assets.arrays import offsets_of
from liel_assets.build.records import append_strings
from liel_assets.build.shards import view_shards
from liel_assets.build.sql import connect
from liel_assets.build.task import Task
from liel_assets.progress import Facts
from liel_assets.store.rows import ArrayWriter, RowsWriter
from liel_assets.wiki.langlinks import SCHEMA, read_langlinks

_OF_SIDE_FILE = "SELECT row, lang, listed.title FROM listed JOIN entities USING (id) WHERE has_page"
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


def build_language_links(task: Task, side_file: Path | None = None) -> Facts:
    """The side file, if there is one, includes the links that old dumps have in the text."""
    listed = task.out / "listed.tmp"
    with connect(task) as sql:
        if side_file:
            with pq.ParquetWriter(listed, SCHEMA.to_frame().to_arrow().schema) as writer:
                for rows in read_langlinks(side_file):
                    writer.write_table(rows.to_arrow())
            sql.view("listed", [listed])
        else:
            view_shards(sql, task.inputs["pages"])
        sql.run(f"CREATE VIEW found AS {_OF_SIDE_FILE if side_file else _IN_TEXT}")
        count = sql.write("language_links", _LANGUAGE_LINKS)
        listed.unlink(missing_ok=True)

        languages = sql.frame("SELECT lang, count(*) AS links FROM language_links GROUP BY ALL ORDER BY lang")
        np.save(task.out / "language_links.languages.npy", np.array(languages["lang"].to_list(), np.str_))
        np.save(task.out / "language_links.starts.npy", offsets_of(languages["links"].to_numpy()))
        with (
            RowsWriter(task.out, "language_links", bytes=np.uint8) as titles,
            ArrayWriter(task.out / "language_links.entity.npy", np.int32) as entities,
        ):
            for frame in sql.frames("SELECT entity, title FROM language_links"):
                entities.append(frame["entity"].to_numpy())
                append_strings(titles, frame["title"])
    return {
        "rows": count,
        "languages": len(languages),
        "source": side_file.name if side_file else "the pages' text",
    }

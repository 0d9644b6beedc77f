"""Types for a release that was built without them, from what it stores."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from liel_assets.build.dictionary import MACROS
from liel_assets.build.sql import BATCH_ROWS, Sql, connect
from liel_assets.build.task import Task
from liel_assets.build.types.mentions import KnownMentions
from liel_assets.build.types.seed_files import read_seeds
from liel_assets.build.types.step import learn_types
from liel_assets.compute.progress import Facts
from liel_assets.linking.types.features import neighbours
from liel_assets.store.rows import Columns, Rows, load
from liel_assets.text.texts import Texts

# The tables that `learn_types` reads, from a release's `kb.duckdb` and the rows of its index.
_STORED_TABLES = """
CREATE VIEW entities AS SELECT *, NULL AS shard, NULL AS page FROM kb.entities JOIN indexed USING (id);
CREATE VIEW categories AS SELECT row AS entity, category FROM kb.categories JOIN indexed ON entity_id = id;
CREATE VIEW redirects AS SELECT title, row AS entity FROM kb.redirects JOIN indexed ON entity_id = id;
CREATE VIEW priors AS
SELECT surface, row AS entity, ceil(probability * coalesce(total, 1))::BIGINT AS count
FROM kb.priors JOIN indexed ON entity_id = id
LEFT JOIN (SELECT text AS surface, sum(count) AS total FROM kb.anchors GROUP BY text) USING (surface)
"""
_STORED_SUBJECTS = """
CREATE TABLE subjects AS
SELECT row, title, bare(title) AS name, qid, is_disambiguation, description,
    []::VARCHAR[] AS templates, false AS has_coordinates
FROM entities
"""


def build_types_of_release(
    task: Task,
    database: Path,
    index: Path,
    own_seeds: Path | None = None,
    pages: Sequence[dict[str, Any]] = (),
) -> Facts:
    """`build_types` without templates, and with no prose but `pages`, documents whose mentions have titles."""
    seeds = read_seeds(task.lang, own_seeds)
    with connect(task) as sql:
        sql.attach(database, "READ_ONLY")
        sql.load("indexed", "row INT, id BIGINT, description VARCHAR", _rows(index))
        sql.run(";".join([_STORED_TABLES, MACROS + _STORED_SUBJECTS]))
        return learn_types(sql, task, seeds, _mentions(sql, pages))


def _rows(index: Path) -> Iterator[Columns]:
    ids, descriptions = load(index / "entities.id.npy"), Rows.open(index, "descriptions", "bytes")
    articles = len(descriptions.offsets) - 1
    for rows in np.array_split(np.arange(len(ids), dtype=np.int32), len(ids) // BATCH_ROWS + 1):
        texts = [descriptions.string(row) if row < articles else None for row in rows.tolist()]
        yield {"row": rows, "id": ids[rows], "description": np.array(texts, object)}


def _mentions(sql: Sql, pages: Sequence[dict[str, Any]]) -> KnownMentions:
    titles = list({mention["title"] for page in pages for mention in page["mentions"]} - {None})
    query = "SELECT title, row FROM subjects WHERE title IN (SELECT unnest(?::VARCHAR[]))"
    rows, pieces = dict(sql.frame(query, [titles]).iter_rows()), []
    for page in pages:
        text = Texts.of([page["text"]])
        known = [
            (rows[each["title"]], each["start"], each["end"])
            for each in page["mentions"]
            if each["title"] in rows
        ]
        entity, starts, ends = np.array(known, np.int64).reshape(-1, 3).T
        first, end = text.words.ends.searchsorted(starts, side="right"), text.words.starts.searchsorted(ends)
        entity, first, end = (column[end > first] for column in (entity, first, end))
        pieces.append((entity, text.tokens[end - 1], neighbours(text.tokens, first, end)))
    return KnownMentions.join(pieces)

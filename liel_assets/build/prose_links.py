"""The counted links that stand in prose, sorted by page once for every step that reads the words around them."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from liel_assets.build.sql import connect
from liel_assets.build.tables import build_occurrences
from liel_assets.build.task import Task
from liel_assets.compute.arrays import Bools, Ints, rows_at
from liel_assets.compute.progress import Facts
from liel_assets.store.rows import Rows, RowsWriter, load, save_array

IS_NAME = r"NOT regexp_matches(text, '^\p{Ll}|^\PL*$')"
_FOLDER = "prose"  # arrays at the top of a step's folder would become part of the index
_COLUMNS = {"target": np.int32, "first": np.int32, "end": np.int32, "is_name": np.bool_, "draw": np.int32}
_LINKS = f"""
SELECT source, coalesce(target, -1) AS target, first_word AS first, end_word AS "end", {IS_NAME} AS is_name,
    ((source::BIGINT * 1000003 + position) % 2147483647 * 48271 % 2147483647)::INT AS draw
FROM occurrences WHERE counted AND end_word > first_word ORDER BY source, position
"""


class Links(NamedTuple):
    """Links in reading order, each the tokens `first:end` of one of a shard's pages. A red one's `target` is -1."""

    page: Ints
    target: Ints
    first: Ints
    end: Ints
    is_name: Bools
    draw: Ints


class ProseLinks:
    """`totals` has the number of links to each entity."""

    def __init__(self, occurrences: Path) -> None:
        self._table = Rows.open(occurrences / _FOLDER, "links", *_COLUMNS)
        self.totals = load(occurrences / _FOLDER / "totals.npy")

    def of(self, rows: Ints, starts: Ints) -> Links:
        """Those of the pages with these rows, whose words start at these tokens."""
        page, places = self._table.take(rows)
        links = Links(page, *(self._table[column].take(places) for column in _COLUMNS))
        return links._replace(first=links.first + starts.take(page), end=links.end + starts.take(page))

    def sample(self, rows: Ints, starts: Ints, limit: int) -> Links:
        """The same without red links, and thinned so that the whole wiki gives about `limit` for an entity."""
        links = self.of(rows, starts)
        return rows_at(links, np.flatnonzero(self.is_drawn(links, limit)))

    def is_drawn(self, links: Links, limit: int) -> Bools:
        """Which of the links are in that sample."""
        return (links.draw % np.maximum(self.totals.take(links.target), 1) < limit) & (links.target >= 0)


def build_occurrences_and_prose_links(task: Task) -> Facts:
    facts = build_occurrences(task)
    build_prose_links(replace(task, inputs={"entities": task.inputs["entities"], "occurrences": task.out}))
    return facts


def build_prose_links(task: Task) -> Facts:
    (folder := task.out / _FOLDER).mkdir()
    with connect(task) as sql, RowsWriter(folder, "links", **_COLUMNS) as table:
        totals = np.zeros(sql.one("SELECT count(*) FROM entities")[0] + 1, np.int32)
        for batch in sql.batches(_LINKS):
            table.append(batch["source"], **batch)
            np.add.at(totals, batch["target"], np.int32(1))
    save_array(folder / "totals.npy", totals[:-1])
    return {"rows": table.items}

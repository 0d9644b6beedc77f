"""The link graph, without links from held-out pages."""

import numpy as np

from liel_assets.build.sql import connect
from liel_assets.build.task import Task
from liel_assets.compute.progress import Facts
from liel_assets.store.rows import RowsWriter, capped

MAX_NEIGHBOURS = 1000

# Every row lists its neighbours in one pseudo-random order, so the first k of two rows are comparable samples.
_EDGES = """
CREATE MACRO shuffled(row) AS (row::BIGINT * 2654435761 % 4294967296)::UINTEGER;
CREATE VIEW edges AS
SELECT source, target, least(count, 255)::UTINYINT AS count FROM links WHERE counted AND source <> target;
"""
_INLINKS = "SELECT target AS row, source AS entity FROM edges ORDER BY target, shuffled(source)"
_OUTLINKS = "SELECT source AS row, target AS entity, count FROM edges ORDER BY source, shuffled(target)"


def build_graph(task: Task) -> Facts:
    with connect(task) as sql:
        sql.run(_EDGES)
        for name, query, columns in (("inlinks", _INLINKS, {}), ("outlinks", _OUTLINKS, {"count": np.uint8})):
            with RowsWriter(task.out, name, entity=np.int32, **columns) as table:
                for batch in capped(sql.batches(query), "row", MAX_NEIGHBOURS):
                    table.append(batch["row"], **batch)
    return {"rows": table.items}

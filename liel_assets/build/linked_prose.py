"""A small sample of prose with its links, for the parts of the index that learn from characters."""

from liel_assets.build.shards import view_shards
from liel_assets.build.sql import connect
from liel_assets.build.task import Task
from liel_assets.compute.progress import Facts

MAX_CHARACTERS = 3_000_000

_SAMPLE = """
WITH pages AS (
    SELECT row AS source, left(prose, 10000) AS prose, entities.draw FROM entities JOIN parsed_pages USING (shard, page)
    WHERE prose IS NOT NULL AND held_out IS NULL ORDER BY entities.draw LIMIT 5000
),
sample AS (FROM pages QUALIFY sum(length(prose)) OVER (ORDER BY draw, source) < getvariable('max_characters'))
SELECT any_value(prose) AS prose,
    list(start ORDER BY position) AS starts, list("end" ORDER BY position) AS ends,
    list(target ORDER BY position) AS targets
FROM sample JOIN occurrences USING (source) WHERE start >= 0 AND "end" <= length(prose)
GROUP BY source ORDER BY any_value(draw), source
"""


def build_linked_prose(task: Task) -> Facts:
    with connect(task) as sql:
        view_shards(sql, task.inputs["pages"])
        sql.set(max_characters=MAX_CHARACTERS)
        return {"rows": sql.write("linked_prose", _SAMPLE)}

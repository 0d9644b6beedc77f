"""Pointwise mutual information between the categories of consecutive links (Sil and Florian, 2.4.2)."""

import numpy as np

from liel_assets.build.sql import connect
from liel_assets.build.task import Task
from liel_assets.compute.progress import Facts
from liel_assets.store.rows import RowsWriter, capped

CATEGORIES_OF_AN_ENTITY = 8
PARTNERS_OF_A_CATEGORY = 64  # in the index; the table keeps all
COMMON_SHARE, COMMON_MEMBERS = 0.02, 50  # a category above both, such as "Living people", says nothing

_MEMBERS = """
CREATE TABLE telling AS
SELECT category, count(*) AS size, (row_number() OVER (ORDER BY category) - 1)::INT AS number
FROM categories GROUP BY category
HAVING count(*) <= greatest(
    getvariable('common_members'), getvariable('common_share') * (SELECT count(page) FROM entities)
);

-- An entity's largest categories are those likeliest to reach the minimum support.
CREATE TABLE members AS
SELECT entity, number FROM categories JOIN telling USING (category)
QUALIFY row_number() OVER (PARTITION BY entity ORDER BY size DESC, number) <= getvariable('per_entity');
"""

# The paper's ratio shrinks as the corpus grows, so it is scaled by the number of pairs.
_PMI = """
CREATE TABLE pmi AS
WITH sample AS (SELECT row FROM entities WHERE has_page AND held_out IS NULL ORDER BY draw LIMIT getvariable('pages')),
sequence AS (SELECT source, position, target FROM occurrences SEMI JOIN sample ON source = row WHERE start >= 0),
neighbours AS (
    SELECT target AS first, lead(target) OVER (PARTITION BY source ORDER BY position) AS second FROM sequence
),
pairs AS (
    SELECT first, second, count(*) AS n FROM neighbours
    WHERE first IN (SELECT entity FROM members) AND second IN (SELECT entity FROM members) GROUP BY ALL
),
lefts AS (SELECT number AS l, sum(n) AS n FROM pairs JOIN members ON first = entity GROUP BY ALL),
rights AS (SELECT number AS r, sum(n) AS n FROM pairs JOIN members ON second = entity GROUP BY ALL),
together AS (
    SELECT a.number AS l, b.number AS r, sum(n) AS n
    FROM pairs JOIN members AS a ON first = a.entity JOIN members AS b ON second = b.entity
    GROUP BY ALL HAVING sum(n) >= getvariable('min_support')
)
SELECT l, r, together.n * (SELECT sum(n) FROM pairs) / (lefts.n * rights.n) AS pmi
FROM together JOIN lefts USING (l) JOIN rights USING (r)
"""

_NAMED = """
SELECT a.category AS left_category, b.category AS right_category, pmi
FROM pmi JOIN telling AS a ON l = a.number JOIN telling AS b ON r = b.number
"""


def build_category_pmi(task: Task) -> Facts:
    with connect(task) as sql:
        sql.set(
            common_share=COMMON_SHARE,
            common_members=COMMON_MEMBERS,
            per_entity=CATEGORIES_OF_AN_ENTITY,
            pages=task.settings.pmi_pages,
            min_support=task.settings.pmi_min_support,
        )
        sql.run(_MEMBERS)
        sql.run(_PMI)
        with RowsWriter(task.out, "categories", category=np.int32) as table:
            for batch in sql.batches("FROM members ORDER BY entity, number"):
                table.append(batch["entity"], category=batch["number"])
        with RowsWriter(task.out, "pmi", category=np.int32, pmi=np.float32) as table:
            for batch in capped(sql.batches("FROM pmi ORDER BY l, pmi DESC, r"), "l", PARTNERS_OF_A_CATEGORY):
                table.append(batch["l"], category=batch["r"], pmi=batch["pmi"])
        return {"rows": sql.write("category_pmi", _NAMED)}

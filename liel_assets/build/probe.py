"""A quick measure of whether a wiki's links mean what they say. It needs no held-out pages and no weights."""

from liel_assets.build.sql import Sql
from liel_assets.compute.progress import Facts

# Each link is left out in turn, and counts as right if most other links with its text lead to its target.
_ACCURACY = """
WITH texts AS (SELECT sum(count) AS total, max(count) AS top FROM priors GROUP BY surface HAVING total > 1)
SELECT coalesce(sum(total), 0)::BIGINT, coalesce(sum(top) FILTER (2 * (top - 1) > total - 1) / sum(total), 0) FROM texts
"""

# Targets that were all swapped in the same way would still agree with each other, but not with their texts.
_TITLE_SHARE = """
SELECT coalesce(sum(count) FILTER (lower(surface) = lower(title)) / sum(count), 0)
FROM priors JOIN entities ON entity = row WHERE count > 1
"""


def probe(sql: Sql) -> Facts:
    """Of the tables `priors` and `entities`."""
    (links, accuracy), (title_share,) = sql.one(_ACCURACY), sql.one(_TITLE_SHARE)
    return {"probed_links": links, "probe_accuracy": float(accuracy), "title_share": float(title_share)}

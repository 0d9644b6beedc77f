"""Words such as "Spanish", which editors link to a place although they name none."""

import numpy as np
import polars as pl

from liel_assets.build.sql import Sql, texts_of
from liel_assets.build.types.seed_files import Seeds
from liel_assets.text.hashing import Keys

# A text of one or two words that is in lower case or ends as demonyms do, and whose last word the place's title
# lacks. It must lead there more often than to anything that it is the name of.
_DEMONYMS = """
WITH adjectives AS MATERIALIZED (
    SELECT lower(surface) AS word, sum(count) AS links
    FROM priors SEMI JOIN (FROM types WHERE type = 'place') USING (entity) JOIN subjects ON entity = row
    WHERE regexp_full_match(surface, getvariable('demonym'))
        AND NOT contains(lower(title), lower(split_part(surface, ' ', -1)))
    GROUP BY word HAVING links > 1
),
named AS (
    SELECT lower(surface) AS word, sum(count) AS links
    FROM (FROM priors WHERE lower(surface) IN (SELECT word FROM adjectives))
    JOIN types USING (entity) JOIN subjects ON entity = row
    WHERE type <> 'other' AND contains(' ' || lower(name) || ' ', ' ' || lower(surface) || ' ') GROUP BY word
)
SELECT word FROM adjectives LEFT JOIN named USING (word) WHERE adjectives.links > coalesce(named.links, 0)
"""


def find_demonyms(sql: Sql, seeds: Seeds) -> Keys:
    """Their keys, sorted, with their plurals where demonyms are capitalised."""
    endings = pl.Series(seeds.lists["demonyms"], dtype=pl.String).str.escape_regex()
    sql.set(demonym="|".join([r"\p{Ll}{4,}", *(rf"(\pL+ )?\pL+{ending}" for ending in endings)]))
    words = sql.frame(_DEMONYMS)["word"]
    plurals = [words + ending for ending in seeds.lists["endings"][:1] if len(endings)]
    return np.unique(texts_of(pl.concat([words, *plurals])).keys())

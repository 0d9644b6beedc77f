"""Words such as "Spanish", which editors link to a place although they name none."""

import numpy as np
import polars as pl

from liel_assets.build.sql import Sql, texts_of
from liel_assets.build.types.seed_files import Seeds
from liel_assets.text.hashing import Keys

_HAS_WORDS = """
CREATE MACRO has_words(text, words) AS
    contains(' ' || replace(lower(text), ',', '') || ' ', ' ' || lower(words) || ' ');
"""

# A text in lower case or with a demonym's ending, that leads to a place whose title lacks its last word, or to a
# title such as "Spanish people". It must do so more often than it leads to anything that it is the name of.
_DEMONYMS = """
WITH shaped AS MATERIALIZED (
    FROM priors WHERE length(surface) >= 4 AND surface NOT LIKE '% % %' AND (
        ' ' NOT IN surface AND surface = lower(surface) AND surface <> upper(surface)
        OR regexp_matches(surface, ?)
    )
),
adjectives AS MATERIALIZED (
    SELECT lower(surface) AS word, sum(count) AS links FROM shaped
    JOIN types USING (entity) JOIN subjects ON entity = row
    WHERE type = 'place' AND NOT has_words(name, split_part(surface, ' ', -1))
        OR type = 'other' AND starts_with(title, surface) AND regexp_full_match(title[length(surface) + 1:], ' [a-z]+')
    GROUP BY word HAVING links > 1
),
spelt_alike AS MATERIALIZED (FROM priors WHERE lower(surface) IN (SELECT word FROM adjectives)),
named AS (
    SELECT lower(surface) AS word, sum(count) AS links FROM spelt_alike
    JOIN types USING (entity) JOIN subjects ON entity = row
    WHERE type IS DISTINCT FROM 'other' AND if(has_words(name, surface), NOT regexp_matches(name, ' [a-z]+$'), false)
    GROUP BY word
)
SELECT word FROM adjectives LEFT JOIN named USING (word) WHERE adjectives.links > coalesce(named.links, 0)
"""


def find_demonyms(sql: Sql, seeds: Seeds) -> Keys:
    """Their keys, sorted, with their plurals where demonyms are capitalised."""
    endings = seeds.lists["demonyms"]
    sql.run(_HAS_WORDS)
    words = sql.frame(_DEMONYMS, [f"({'|'.join(map(pl.escape_regex, endings)) or '^'})$"])["word"]
    plurals = [words + ending for ending in seeds.lists["endings"][:1] if endings]
    return np.unique(texts_of(pl.concat([words, *plurals])).keys())

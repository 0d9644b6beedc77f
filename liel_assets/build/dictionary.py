"""The dictionary from names to entities, and the index of the names' parts."""

from functools import partial

import numpy as np
import polars as pl

from liel_assets.build.entities import TITLE_MACROS
from liel_assets.build.shards import view_shards
from liel_assets.build.sql import connect, texts_of
from liel_assets.build.task import Task
from liel_assets.compute.arrays import Bools, joined, run_starts
from liel_assets.compute.parallel import ordered_map
from liel_assets.compute.progress import Facts
from liel_assets.store import marks
from liel_assets.store.packing import pack_index
from liel_assets.store.rows import Columns, write_keyed
from liel_assets.text import names as parts
from liel_assets.text.hashing import span_keys
from liel_assets.text.names import NameKeys, Part
from liel_assets.text.texts import Texts

ENTRIES_OF_A_NAME = 256
ENTITIES_OF_A_PART = 128
NAMES_AT_ONCE = 2**15  # so that their characters stay in the processor's cache
MIN_LINKS_TO_ABBREVIATE = 2  # initials and stems match so much that they are kept for known entities only

MACROS = f"""{TITLE_MACROS}
CREATE VIEW answers AS SELECT row AS entity, title, shard, page, held_out FROM entities WHERE NOT is_disambiguation;
CREATE VIEW ambiguous AS SELECT row AS entity, title FROM entities WHERE is_disambiguation;
"""

_NAMES = """
WITH items AS (
    SELECT source, target, listed FROM occurrences SEMI JOIN ambiguous ON source = entity
    WHERE target IS NOT NULL AND target NOT IN (SELECT entity FROM ambiguous)
    QUALIFY listed OR NOT bool_or(listed) OVER (PARTITION BY source)
),
ambiguous_names AS (
    SELECT entity, unqualified(title) AS name FROM ambiguous
    UNION SELECT entity, unqualified(title) FROM redirects SEMI JOIN ambiguous USING (entity)
    UNION SELECT entity, text FROM anchors SEMI JOIN ambiguous USING (entity) WHERE counted > 0
)
SELECT surface AS name, entity, count, 0 AS source FROM priors
UNION ALL SELECT text, getvariable('no_entity'), counted, 0 FROM anchors
    WHERE counted > 0 AND (entity IS NULL OR entity IN (SELECT entity FROM ambiguous))
UNION ALL SELECT text, getvariable('no_entity'), counted_for_sections, 0 FROM anchors WHERE counted_for_sections > 0
UNION ALL SELECT title, entity, 0, getvariable('title') FROM answers
UNION ALL SELECT bare(title), entity, 0, getvariable('bare_title') FROM answers WHERE bare(title) <> title
UNION ALL SELECT title, if(to_section, getvariable('no_entity'), entity), 0, getvariable('redirect')
    FROM redirects ANTI JOIN ambiguous USING (entity)
UNION ALL SELECT name, target, 0, getvariable('listed') FROM items JOIN ambiguous_names ON source = entity
UNION ALL SELECT unnest(bold_names), entity, 0, getvariable('bold')
    FROM answers JOIN parsed_pages USING (shard, page) WHERE held_out IS NULL
"""

_SORTED_NAMES = """
SELECT key, entity, form, least(sum(count), 2 ** 31 - 1)::INT AS count, bit_or(source) AS source
FROM keyed LEFT JOIN popularity USING (entity)
GROUP BY key, entity, form, links ORDER BY key, count DESC, links DESC NULLS LAST, entity, form
"""

_WHOLE_NAMES = """
SELECT bare(title) AS name, entity, least(coalesce(pages, 0), 2 ** 31 - 1)::INT AS pages, is_title,
    entity >= (SELECT count(page) FROM entities) AND coalesce(pages, 0) < 2 AS is_obscure
FROM (
    SELECT title, entity, true AS is_title FROM answers
    UNION ALL SELECT title, entity, false FROM redirects ANTI JOIN ambiguous USING (entity) WHERE NOT to_section
) LEFT JOIN popularity USING (entity)
"""


def build_names(task: Task) -> Facts:
    """For each key, the entities that a name with that key was linked to or stands for."""
    with connect(task) as sql:
        view_shards(sql, task.inputs["pages"])
        flags = ("TITLE", "BARE_TITLE", "REDIRECT", "LISTED", "BOLD", "NO_ENTITY")
        sql.set(**{flag.lower(): getattr(marks, flag) for flag in flags})
        sql.run(MACROS)
        schema = "key UBIGINT, form USMALLINT, entity INT, count BIGINT, source UTINYINT"
        sql.load(
            "keyed",
            schema,
            ordered_map(_keyed_names, sql.frames(_NAMES, NAMES_AT_ONCE), task.settings.workers),
        )
        columns = {"entity": np.int32, "form": np.uint16, "count": np.int32, "source": np.uint8}
        rows = write_keyed(task.out, "names", sql.batches(_SORTED_NAMES), ENTRIES_OF_A_NAME, **columns)
    pack_index(task.out, only=["names.keys"])  # the parts that follow look many names up
    return {"rows": rows}


def build_name_parts(task: Task) -> Facts:
    """For each part of a title or redirect, the most linked entities that have it."""
    with connect(task) as sql:
        sql.run(MACROS)
        keyed = ordered_map(_keyed_parts, sql.frames(_WHOLE_NAMES, NAMES_AT_ONCE), task.settings.workers)
        sql.load("keyed", "key UBIGINT, entity INT, pages INT", keyed)
        batches = map(
            _distinct, sql.batches("SELECT key, entity FROM keyed ORDER BY key, pages DESC, entity")
        )
        return {"rows": write_keyed(task.out, "parts", batches, ENTITIES_OF_A_PART, entity=np.int32)}


def _distinct(batch: Columns) -> Columns:
    firsts = run_starts(*batch.values())
    return {name: column.take(firsts) for name, column in batch.items()}


def _keyed_names(frame: pl.DataFrame) -> Columns:
    keys, forms = texts_of(frame["name"]).dictionary_keys()
    return {"key": keys, "form": forms, **{column.name: column.to_numpy() for column in frame.drop("name")}}


def _keyed_parts(frame: pl.DataFrame) -> Columns:
    known = frame.filter(frame["pages"].to_numpy() >= MIN_LINKS_TO_ABBREVIATE)
    pieces = []
    spans = partial(_spans, is_obscure=frame["is_obscure"].to_numpy())
    for names, keys_of in ((frame, spans), (known, _abbreviations), (known.filter("is_title"), _acronyms)):
        name, keys = keys_of(texts_of(names["name"]))
        pieces.append((keys, names["entity"].to_numpy()[name], names["pages"].to_numpy()[name]))
    return dict(zip(("key", "entity", "pages"), map(np.concatenate, zip(*pieces, strict=True)), strict=True))


def _spans(names: Texts, is_obscure: Bools) -> NameKeys:
    """An entity is obscure if it has no page and one link. Of its words only the first and the last are parts."""
    units, ideographic = names.units, names.is_ideographic
    # An ideograph is a smaller unit than a word, so more of them make a part.
    name, before, size = parts.unit_spans(names, np.where(ideographic, 5, 3 - 2 * is_obscure))
    at_edge = (before == 0) | (before + size == units.counts.take(name))
    kept = np.flatnonzero(
        np.where(
            ideographic.take(name),
            (size > 1) & (at_edge | (size <= 3)),
            at_edge | ((size == 1) & ~is_obscure.take(name)),
        )
    )
    name, before, size, at_edge = (each.take(kept) for each in (name, before, size, at_edge))
    first = units.offsets.take(name) + before
    keys = span_keys(names.entries, units.starts.take(first), units.ends.take(first + size - 1))
    return NameKeys(name, np.where(at_edge, parts.salted(keys, Part.EDGE), parts.salted(keys, Part.MIDDLE)))


def _acronyms(titles: Texts) -> NameKeys:
    """Not of redirects: among the many of a well-known entity, some have any two initials."""
    name, keys = parts.acronyms(titles)
    return NameKeys(name, parts.salted(keys, Part.INITIALS))


def _abbreviations(names: Texts) -> NameKeys:
    initials = parts.ideograph_pairs(names, names.words)
    stems = joined([parts.stems(names, dropped) for dropped in (1, 2)])
    keys = [parts.salted(initials.keys, Part.INITIALS), parts.salted(stems.keys, Part.STEM)]
    return NameKeys(np.concatenate([initials.name, stems.name]), np.concatenate(keys))

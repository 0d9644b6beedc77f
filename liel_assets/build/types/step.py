"""The `types` step: a type for each entity, and the tagger's weights."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import polars as pl

from liel_assets.build.dictionary import MACROS
from liel_assets.build.prose_links import ProseLinks
from liel_assets.build.sql import Sql, connect, define_fold_script
from liel_assets.build.task import Task
from liel_assets.build.types.demonyms import find_demonyms
from liel_assets.build.types.evidence import Evidence, gather
from liel_assets.build.types.lexicon import Lexicon
from liel_assets.build.types.mentions import NO_PAIRS, KnownMentions, LinkPairs, sample_mentions
from liel_assets.build.types.names import features_of, fit_names
from liel_assets.build.types.seed_files import Seeds, read_seeds
from liel_assets.build.types.spreading import SURE_TO_TEACH, Views, with_neighbours
from liel_assets.build.words import shard_texts
from liel_assets.compute.arrays import Bools, Ints
from liel_assets.compute.progress import Facts
from liel_assets.store.types import (
    ORGANIZATION,
    OTHER,
    TOLD,
    TYPE_NAMES,
    TYPES,
    UNKNOWN,
    Types,
    likeliest,
    stored_weights,
    type_codes,
)
from liel_assets.text.titles import capitalise, tidy
from liel_assets.wiki.site import has_script_variants

# The classifiers learn from so many, taken evenly from those with a page or a mention.
ENTITIES_AT_ONCE = 2**20
MAX_NAMES = 2**21
# Without seeds, structure tells people and places, but not what the rest are. So these two tie, which is null.
_REST = np.array([ORGANIZATION, OTHER])

# Most texts sort before "a", which is quicker to tell.
_OPENS_IN_LOWER_CASE = """
CREATE MACRO opens_in_lower_case(text) AS if(text < 'a', false, left(text, 1) <> upper(left(text, 1)))
"""

_SUBJECTS = """
CREATE TABLE subjects AS
SELECT row, entities.title, bare(entities.title) AS name, qid, entities.is_disambiguation, description,
    templates, has_coordinates
FROM entities LEFT JOIN parsed_pages USING (shard, page)
"""

_IN_BLOCK = "CREATE OR REPLACE MACRO in_block(entity) AS entity IN (FROM block)"
_BLOCK = """
SELECT row, name, title, qid, row IN (FROM classes) AS is_class, description, templates, has_coordinates
FROM subjects WHERE in_block(row)
"""
_CATEGORIES = """
SELECT entity AS row, category AS categories FROM categories WHERE in_block(entity) ORDER BY row, hash(category)
"""

# A title that editors write in lower case is a common noun. Other link texts count only for want of the title, and
# only if that has one capital, since adjectives lead to names too. "eBay" and "al-Qaeda" are names.
_LOWER_SHARES = r"""
WITH own AS NOT MATERIALIZED (
    SELECT surface, entity, count,
        if(opens_in_lower_case(surface), NOT regexp_matches(surface, '^\S*\p{Lu}'), false) AS is_lower
    FROM priors
),
nouns AS MATERIALIZED (
    SELECT row, name, title FROM subjects WHERE row IN (SELECT entity FROM own WHERE is_lower AND in_block(entity))
),
texts AS (
    SELECT row, count, count * is_lower::INT AS lower_case,
        surface[2:] = name[2:] AS is_title, name[2:] = lower(name[2:]) AND ', ' NOT IN title AS is_plain
    FROM own JOIN nouns ON entity = row
)
SELECT row, coalesce(sum(lower_case) FILTER (is_title) / sum(count) FILTER (is_title),
                     sum(lower_case) FILTER (is_plain) / sum(count))::FLOAT AS share
FROM texts GROUP BY row
"""

# Without case, a common noun shows by ending far more titles and categories than it starts, as 银行 (bank) does.
_CLASSES = r"""
CREATE TABLE classes AS
WITH phrases AS (
    SELECT DISTINCT name FROM (SELECT name FROM subjects UNION ALL SELECT category FROM categories)
    WHERE strlen(name) >= 3 * length(name) AND regexp_full_match(name, '\p{Han}+')
),
folded AS (SELECT fold_script(name) AS name FROM phrases),
edges AS (
    SELECT unnest([left(name, size), right(name, size)]) AS word, unnest([false, true]) AS is_end
    FROM folded, (VALUES (2), (3), (4)) AS sizes (size) WHERE length(name) > size + 1
),
nouns AS (SELECT word FROM edges GROUP BY word HAVING count_if(is_end) >= 3 + 1.5 * count_if(NOT is_end))
SELECT row FROM (FROM subjects WHERE length(title) <= 4) WHERE fold_script(title) IN (FROM nouns)
"""

_NAMES = """
SELECT surface AS name, entity, count FROM priors
WHERE NOT opens_in_lower_case(surface) AND length(surface) < 80
UNION ALL SELECT name, row, 1 FROM subjects
WHERE description IS NOT NULL AND NOT is_disambiguation AND row NOT IN (SELECT entity FROM priors)
ORDER BY count DESC, hash(name), entity, name LIMIT getvariable('names')
"""

_TITLED = """
SELECT title, row FROM (SELECT title, row FROM subjects UNION ALL SELECT title, entity FROM redirects)
WHERE title IN (SELECT unnest(getvariable('titles')::VARCHAR[]))
"""


def build_types(task: Task, own_seeds: Path | None = None) -> Facts:
    """Write the index's `types.*.npy`, and the table `types` of each `entity` and its `type`."""
    seeds = read_seeds(task.lang, own_seeds)
    with connect(task) as sql:
        shards = shard_texts(sql, task.inputs["pages"])
        sql.run(MACROS + _SUBJECTS)
        prose = ProseLinks(task.inputs["occurrences"])
        mentions, pairs = sample_mentions(sql, shards, prose, task.settings.workers)
        return learn_types(sql, task, seeds, mentions, pairs)


def learn_types(
    sql: Sql, task: Task, seeds: Seeds, mentions: KnownMentions, pairs: LinkPairs = NO_PAIRS
) -> Facts:
    """From the tables `subjects`, `categories`, `priors` and `redirects`."""
    sql.set(names=MAX_NAMES, titles=[capitalise(tidy(title)) for title in seeds.titles] + list(seeds.titles))
    define_fold_script(sql, active=has_script_variants(task.lang))
    sql.run(_OPENS_IN_LOWER_CASE)
    titled = dict(sql.frame(_TITLED).iter_rows())
    rows = {title: titled.get(title, titled.get(capitalise(tidy(title)))) for title in seeds.titles}
    told = {row: seeds.titles[title] for title, row in rows.items() if row is not None}

    link_texts, threads = sql.frame(_NAMES), task.settings.workers
    (size,) = sql.one("SELECT count(*) FROM subjects")
    probabilities, is_voted = np.empty((size, len(TYPES)), np.float32), np.empty(size, np.bool_)
    with ThreadPoolExecutor(1) as pool:
        for block, (entities, known) in enumerate(
            _evidence(sql, size, Lexicon(seeds), mentions, told, threads)
        ):
            if block == 0:
                features = pool.submit(features_of, link_texts["name"])  # fitting keeps only one core busy
                views, found = Views.learn(known, threads)
            else:
                found = views.probabilities(known, threads)
            probabilities[entities] = found
            is_voted[entities] = known.votes[np.arange(len(found)), found.argmax(axis=1)] > 1
        probabilities = with_neighbours(probabilities, pairs, threads)
    probabilities[sql.frame("SELECT row FROM subjects WHERE is_disambiguation")["row"]] = 1 / len(TYPES)
    labels, has_other = likeliest(probabilities, SURE_TO_TEACH), OTHER in seeds.words.values()
    if not has_other:
        unvoted = np.ix_(np.flatnonzero(~is_voted), _REST)
        probabilities[unvoted] = probabilities[unvoted].mean(axis=1, keepdims=True)
    stored = (probabilities * (TOLD - 1)).round().astype(np.uint8)
    stored[list(told)] = TOLD * np.eye(len(TYPES), dtype=np.uint8)[list(told.values())]
    kinds = type_codes(stored)
    with ThreadPoolExecutor(1) as pool:
        fitting = pool.submit(fit_names, link_texts, features.result(), labels)
        table = pl.DataFrame({"type": pl.Series(TYPE_NAMES).gather(kinds)}).with_row_index("entity")
        table.cast({"entity": pl.Int32}).write_parquet(task.out / "types.parquet", compression="lz4")
        sql.view("types", [task.out / "types.parquet"])
        demonyms, names = find_demonyms(sql, seeds), fitting.result()
    if not has_other:
        for weights in (names, views.contexts):
            weights[:, _REST] = weights[:, [OTHER]]
    Types(stored, stored_weights(names), stored_weights(views.contexts), demonyms).save(task.out)
    return _facts(task.lang, seeds, np.bincount(kinds, minlength=UNKNOWN + 1).tolist(), rows)


def _evidence(
    sql: Sql, size: int, lexicon: Lexicon, mentions: KnownMentions, told: dict[int, int], threads: int
) -> Iterator[tuple[Ints, Evidence]]:
    """The rows of each block, and what is known of them."""
    sql.run(_CLASSES)
    is_seen = np.zeros(size, np.bool_)
    is_seen[sql.frame("SELECT row FROM subjects WHERE description IS NOT NULL")["row"]] = True
    is_seen[mentions.entity] = True
    for rows in _blocks(is_seen):
        sql.run("DROP TABLE IF EXISTS block")
        sql.load("block", "row INT", [{"row": rows.astype(np.int32)}])
        sql.run(_IN_BLOCK)
        place = np.full(size, -1)
        place[rows] = np.arange(len(rows))
        known = {int(place[row]): kind for row, kind in told.items() if place[row] >= 0}
        inside = mentions._replace(entity=place.take(mentions.entity))
        yield rows, gather(_read_block(sql), inside, lexicon, known, threads)


def _blocks(is_seen: Bools) -> list[Ints]:
    """The rows to type at a time. Bare titles would crowd out of the first block the evidence that it teaches from."""
    if len(is_seen) <= ENTITIES_AT_ONCE:
        return [np.arange(len(is_seen))]
    blocks: list[Ints] = []
    for rows in (np.flatnonzero(is_seen), np.flatnonzero(~is_seen)):
        count = -(-len(rows) // ENTITIES_AT_ONCE)
        blocks += [rows[first::count] for first in range(count)]
    return blocks


def _read_block(sql: Sql) -> pl.DataFrame:
    """Put together here, since DuckDB cannot spill the lists that it gathers."""
    categories = sql.frame(_CATEGORIES).group_by("row", maintain_order=True).agg("categories")
    block = sql.frame(_BLOCK).sort("row")
    for more in (categories, sql.frame(_LOWER_SHARES)):
        block = block.join(more, on="row", how="left", maintain_order="left")
    return block.with_columns(lower_share=pl.max_horizontal("share", pl.col("is_class").cast(pl.Float32)))


def _facts(lang: str, seeds: Seeds, counts: list[int], rows: dict[str, int | None]) -> Facts:
    share = 1 - counts[UNKNOWN] / sum(counts)
    facts: Facts = {"rows": sum(counts), **dict(zip(TYPES, counts, strict=False)), "typed_share": share}
    notes = []
    if not seeds.has_words:
        found = ", ".join(f"{count:,} {name}" for name, count in zip(TYPES, counts, strict=False))
        notes.append(
            f"{lang} has no seed words, so structure alone typed {share:.0%} of its entities ({found}). "
            f"Add some in seeds/{lang}.toml."
        )
    if missing := [title for title, row in rows.items() if row is None]:
        notes.append(f"No entity has the seed title {missing[0]!r} ({len(missing)} such in all).")
    return facts | ({"note": " ".join(notes)} if notes else {})

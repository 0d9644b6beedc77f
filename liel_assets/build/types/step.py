"""The `types` step: a type for each entity, and the tagger's weights."""

from pathlib import Path

import numpy as np
import polars as pl

from liel_assets.arrays import Floats
from liel_assets.build.dictionary import MACROS
from liel_assets.build.sql import Sql, connect
from liel_assets.build.task import Task
from liel_assets.build.types.evidence import Evidence, gather
from liel_assets.build.types.lexicon import Lexicon
from liel_assets.build.types.mentions import Mentions, sample_mentions
from liel_assets.build.types.names import fit_names
from liel_assets.build.types.seed_files import Seeds, read_seeds
from liel_assets.build.types.spreading import Views
from liel_assets.build.words import shard_texts
from liel_assets.progress import Facts
from liel_assets.store.rows import Rows, load
from liel_assets.store.types import TOLD, TYPE_NAMES, TYPES, UNKNOWN, Types
from liel_assets.text.titles import capitalise, tidy

ENTITIES_AT_ONCE = 2**20  # the classifiers learn from so many, taken evenly from all
MAX_NAMES = 2**21

_SUBJECTS = """
CREATE TABLE subjects AS
SELECT row, entities.title, bare(entities.title) AS name, entities.is_disambiguation, description, templates
FROM entities LEFT JOIN parsed_pages USING (shard, page)
"""

# The same tables, from a release's `kb.duckdb` and the rows of its index.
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
SELECT row, title, bare(title) AS name, is_disambiguation, description, []::VARCHAR[] AS templates FROM entities
"""

_BLOCK = """
WITH block AS (FROM subjects WHERE row % getvariable('blocks') = getvariable('block')),
cases AS (
    SELECT entity AS row, sum(count) FILTER (left(surface, 1) <> upper(left(surface, 1))) / sum(count) AS share
    FROM priors WHERE entity % getvariable('blocks') = getvariable('block') GROUP BY entity
),
listed AS (
    SELECT entity AS row, list(category ORDER BY hash(category)) AS categories
    FROM categories WHERE entity % getvariable('blocks') = getvariable('block') GROUP BY entity
)
SELECT name, title, coalesce(share, 0)::FLOAT AS lower_share, description, categories, templates
FROM block LEFT JOIN cases USING (row) LEFT JOIN listed USING (row) ORDER BY row
"""

_NAMES = """
SELECT surface AS name, entity, count, subjects.name AS title FROM priors JOIN subjects ON entity = row
WHERE left(surface, 1) = upper(left(surface, 1)) AND length(surface) < 80
UNION ALL SELECT name, row, 1, name FROM subjects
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
        return _learn(sql, task, seeds, sample_mentions(sql, shards))


def build_types_of_release(task: Task, database: Path, index: Path, own_seeds: Path | None = None) -> Facts:
    """`build_types` from what any release has stored, which lacks templates and the words next to links."""
    ids, descriptions = load(index / "entities.id.npy"), Rows.open(index, "descriptions", "bytes")
    seeds = read_seeds(task.lang, own_seeds)
    with connect(task) as sql:
        sql.attach(database, "READ_ONLY")
        blocks = np.array_split(np.arange(len(ids), dtype=np.int32), len(ids) // 2**17 + 1)
        pages = len(descriptions.offsets) - 1
        sql.load(
            "indexed",
            "row INT, id BIGINT, description VARCHAR",
            (
                {
                    "row": rows,
                    "id": ids[rows],
                    "description": np.array(
                        [descriptions.string(row) if row < pages else None for row in rows], object
                    ),
                }
                for rows in blocks
            ),
        )
        sql.run(";".join([_STORED_TABLES, MACROS + _STORED_SUBJECTS]))
        return _learn(sql, task, seeds, Mentions.join([]))


def _learn(sql: Sql, task: Task, seeds: Seeds, mentions: Mentions) -> Facts:
    sql.set(names=MAX_NAMES, titles=[capitalise(tidy(title)) for title in seeds.titles] + list(seeds.titles))
    titled = dict(sql.frame(_TITLED).iter_rows())
    rows = {title: titled.get(title, titled.get(capitalise(tidy(title)))) for title in seeds.titles}
    told = {row: seeds.titles[title] for title, row in rows.items() if row is not None}

    probabilities, contexts = _type_entities(sql, Lexicon(seeds), mentions, told, task.settings.threads)
    probabilities[sql.frame("SELECT row FROM subjects WHERE is_disambiguation")["row"]] = 1 / len(TYPES)
    names = fit_names(sql.frame(_NAMES), probabilities, seeds, task.settings.threads)
    types = Types((probabilities * (TOLD - 1)).round().astype(np.uint8), names, contexts)
    types.entities[list(told)] = TOLD * np.eye(len(TYPES), dtype=np.uint8)[list(told.values())]
    types.save(task.out)
    kinds = types.of(np.arange(len(probabilities)))
    table = pl.DataFrame({"type": pl.Series(TYPE_NAMES).gather(kinds)}).with_row_index("entity")
    table.cast({"entity": pl.Int32}).write_parquet(task.out / "types.parquet", compression="lz4")
    return _facts(task.lang, seeds, np.bincount(kinds, minlength=UNKNOWN + 1).tolist(), rows)


def _type_entities(sql: Sql, lexicon: Lexicon, mentions: Mentions, told: dict[int, int], threads: int) -> tuple[Floats, Floats]:
    """Each entity's probabilities, and the weights for contexts. `told` has the types that the user set."""
    (size,) = sql.one("SELECT count(*) FROM subjects")
    blocks = -(-size // ENTITIES_AT_ONCE)

    def evidence(block: int) -> Evidence:
        sql.set(blocks=blocks, block=block)
        own = mentions.where(mentions.entity % blocks == block)
        inside = Mentions(own.entity.astype(np.int64) // blocks, own.around)
        known = {row // blocks: kind for row, kind in told.items() if row % blocks == block}
        return gather(sql.frame(_BLOCK), inside, lexicon, known, threads)

    probabilities = np.empty((size, len(TYPES)), np.float32)
    views, probabilities[::blocks] = Views.learn(evidence(0))
    for block in range(1, blocks):
        probabilities[block::blocks] = views.probabilities(evidence(block))
    return probabilities, views.contexts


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

"""Bags of words for entities: from their own pages, and from around the links to them."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from liel_assets.arrays import (
    Array,
    Bools,
    Ints,
    chunk_bounds,
    offsets_of,
    pack,
    ranges,
    run_lengths,
    run_starts,
    unpack,
)
from liel_assets.kb.rows import RowsWriter
from liel_assets.kb.sql import connect
from liel_assets.kb.vocabulary import Vocabulary
from liel_assets.kb.words import ShardText, shard_texts
from liel_assets.parallel import ordered_map
from liel_assets.steps import Facts, Task

PAGE_TERMS = 200
TOP_TERMS = 20
OPENING_WORDS = 1000
CONTEXT_WORDS = 25  # on each side of a link
_WORDS_IN_BUCKET = 2**23  # of link contexts, which wait on disk until every shard has been read
_MEMORY_FOR_A_THREAD = 400 * 2**20

_SAMPLED_LINKS = """
CREATE TABLE sampled AS
WITH in_prose AS (SELECT source, target, position, first_word, end_word FROM occurrences
                  WHERE counted AND start >= 0 AND target IS NOT NULL),
totals AS (SELECT target, count(*) AS total FROM in_prose GROUP BY target)
SELECT source, target, first_word, end_word FROM in_prose JOIN totals USING (target)
WHERE (source::BIGINT * 1000003 + position) % 2147483647 * 48271 % 2147483647 % total < getvariable('context_links')
ORDER BY source
"""


class _Bags(NamedTuple):
    """Word counts, sorted by entity and word."""

    entity: Ints
    word: Ints
    count: Ints

    def where(self, kept: Bools) -> "_Bags":
        places = np.flatnonzero(kept)
        return _Bags(*(column.take(places) for column in self))


class _BagWriter(RowsWriter):
    """A table of words and counts, and beside it each bag's length before pruning and its tf-idf norm."""

    def __init__(self, folder: Path, name: str, entities: int) -> None:
        super().__init__(folder, name, word=np.int32, count=np.uint16)
        self._sizes = np.zeros((entities, 2), np.float32)
        self.callback(np.save, folder / f"{name}.sizes.npy", self._sizes)

    def add(self, bags: _Bags, sizes: Array) -> None:
        self.append(bags.entity, word=bags.word, count=np.minimum(bags.count, 2**16 - 1))
        self._sizes[bags.entity[run_starts(bags.entity)]] = sizes


def build_page_terms(task: Task) -> Facts:
    """Each page's weightiest words, its most frequent ones, and its opening in order."""
    vocabulary = Vocabulary.open(task.inputs["words"])
    with connect(task) as sql:
        shards = shard_texts(sql, task.inputs["pages"])
        (articles,) = sql.one("SELECT count(page) FROM entities")

    def summarise(shard: ShardText) -> tuple[tuple[_Bags, Array], tuple[_Bags, Array], Ints, Ints]:
        words, before = _content_words(shard, vocabulary)
        bags = _count(_keys(shard.rows, words, before[shard.starts], before[shard.starts + shard.lengths]))
        lengths = np.minimum(shard.lengths, OPENING_WORDS)
        opening = vocabulary.ids(shard.tokens.take(ranges(shard.starts, lengths)))
        return (
            _prune(bags, vocabulary, PAGE_TERMS),
            _prune(bags, vocabulary, TOP_TERMS, by_count=True),
            lengths,
            opening,
        )

    with (
        _BagWriter(task.out, "page_terms", articles) as terms,
        _BagWriter(task.out, "top_terms", articles) as top_terms,
        RowsWriter(task.out, "openings", word=np.int32) as openings,
    ):
        for weightiest, commonest, lengths, opening in ordered_map(summarise, shards, _threads(task)):
            terms.add(*weightiest)
            top_terms.add(*commonest)
            openings.append_rows(lengths, word=opening)
            task.progress(f"{openings.rows:,} of {articles:,} pages")
    return {"rows": terms.items}


def build_link_contexts(task: Task) -> Facts:
    """The words around a sample of the links to each entity."""
    vocabulary = Vocabulary.open(task.inputs["words"])
    with connect(task) as sql:
        shards = shard_texts(sql, task.inputs["pages"])
        sql.set(context_links=task.settings.context_links)
        sql.run(_SAMPLED_LINKS)
        links = np.zeros(sql.one("SELECT count(*) FROM entities")[0], np.int64)
        for batch in sql.batches("SELECT target FROM sampled"):
            np.add.at(links, batch["target"], 1)
        bounds = [first for first, _ in chunk_bounds(links * 2 * CONTEXT_WORDS, _WORDS_IN_BUCKET)]
        buckets = [task.out / f"bucket{first}" for first in bounds]

        def with_links(shard: ShardText) -> tuple[ShardText, dict[str, Array]]:
            query = "FROM sampled WHERE source BETWEEN ? AND ? ORDER BY target"
            return shard, sql.connection.sql(query, params=shard.rows[[0, -1]].tolist()).fetchnumpy()  # type: ignore[return-value]

        work = ordered_map(
            lambda each: _windows(*each, vocabulary, bounds), map(with_links, shards), _threads(task)
        )
        for number, pieces in enumerate(work, 1):
            for bucket, keys in zip(buckets, pieces, strict=True):
                with bucket.open("ab") as file:
                    file.write(keys.data)
            task.progress(f"{number} shards read")

    def summarise(bucket: Path) -> tuple[_Bags, Array]:
        keys = np.fromfile(bucket, np.int64)
        bucket.unlink()
        return _prune(_count(keys), vocabulary, task.settings.context_terms)

    with _BagWriter(task.out, "link_contexts", len(links)) as contexts:
        for number, summary in enumerate(ordered_map(summarise, buckets, _threads(task)), 1):
            contexts.add(*summary)
            task.progress(f"{number} of {len(buckets)} groups of entities")
    return {"rows": contexts.items, "links_sampled": int(links.sum())}


def _threads(task: Task) -> int:
    return max(1, min(task.settings.threads, task.settings.memory_limit // 2 // _MEMORY_FOR_A_THREAD))


def _content_words(shard: ShardText, vocabulary: Vocabulary) -> tuple[Ints, Ints]:
    """The shard without its stop words, and how many of the rest come before each token."""
    words = vocabulary.ids(shard.tokens)
    is_content = vocabulary.weights.take(words) > 0
    before = np.zeros(len(words) + 1, np.int32)
    before[1:] = is_content
    return words.compress(is_content), np.cumsum(before, out=before)


def _keys(entities: Ints, words: Ints, starts: Ints, ends: Ints) -> Ints:
    keys = pack(entities, np.int64(0)).repeat(ends - starts)  # type: ignore[arg-type]
    keys |= words.take(ranges(starts, ends - starts))
    return keys


def _windows(
    shard: ShardText, links: dict[str, Array], vocabulary: Vocabulary, bounds: list[int]
) -> list[Ints]:
    """The (entity, word) pairs around a shard's links, which are sorted by target, cut into buckets."""
    words, before = _content_words(shard, vocabulary)
    page = links["source"] - shard.rows[0]
    first, end = links["first_word"], links["end_word"]
    edges = np.stack(
        [
            np.maximum(first - CONTEXT_WORDS, 0),
            first,
            end,
            np.minimum(end + CONTEXT_WORDS, shard.lengths[page]),
        ],
        1,
    )
    starts, ends = before[edges + shard.starts[page, None]].reshape(-1, 2).T
    keys = _keys(links["target"].repeat(2), words, starts, ends)
    return np.split(keys, offsets_of(ends - starts)[2 * links["target"].searchsorted(bounds[1:])])


def _count(keys: Ints) -> _Bags:
    keys.sort()
    starts = run_starts(keys)
    return _Bags(*unpack(keys.take(starts)), run_lengths(starts, len(keys)))


def _prune(bags: _Bags, vocabulary: Vocabulary, limit: int, by_count: bool = False) -> tuple[_Bags, Array]:
    """The best `limit` words of each bag, and the bags' sizes."""
    starts = run_starts(bags.entity)
    if not len(starts):
        return bags, np.zeros((0, 2))
    lengths, totals = run_lengths(starts, len(bags.entity)), np.add.reduceat(bags.count, starts)
    values = vocabulary.tf_idf(bags.word, bags.count)
    # One sort ranks every overlong bag: the key is its number, then a falling score, then the word.
    long = np.flatnonzero(lengths > limit)
    places = ranges(starts[long], lengths[long])
    scores = bags.count.take(places) if by_count else (values.take(places) * 256).astype(np.int64)
    keys = (np.arange(len(long)) << 40).repeat(lengths[long])
    keys |= (2**16 - 1 - np.minimum(scores, 2**16 - 1)) << 24 | bags.word.take(places)
    last_kept = np.sort(keys)[offsets_of(lengths[long])[:-1] + limit - 1]
    kept = np.ones(len(values), np.bool_)
    kept[places] = keys <= last_kept.repeat(lengths[long])
    norms = np.sqrt(np.add.reduceat(values * values * kept, starts))
    return bags.where(kept), np.stack([totals, norms], axis=1)

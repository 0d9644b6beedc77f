"""Bags of words for entities: from their own pages, and from around the links to them."""

from pathlib import Path

import numpy as np

from liel_assets.arrays import Array, Ints, chunk_bounds, offsets_of, ranges
from liel_assets.build.counting import Counted, content_words, count_words
from liel_assets.build.sql import connect
from liel_assets.build.task import Task
from liel_assets.build.words import ShardText, shard_texts
from liel_assets.parallel import ordered_map
from liel_assets.progress import Facts
from liel_assets.store.rows import Columns, RowsWriter, save_array
from liel_assets.store.vocabulary import Vocabulary

PAGE_TERMS = 200
TOP_TERMS = 20
OPENING_WORDS = 250
CONTEXT_WORDS = 25  # on each side of a link
LINKS_TO_FILL_A_BAG = 8  # most entities have a link or two, whose words would be most of the index
FEW_LINKS = 100_000  # a wiki with no more is small anyway, so one link fills a bag
_WORDS_IN_BUCKET = 2**23  # of link contexts, which wait on disk until every shard has been read
_MEMORY_FOR_A_THREAD = 600 * 2**20

_SAMPLED_LINKS = """
CREATE TABLE sampled AS
WITH in_prose AS (FROM occurrences WHERE counted AND start >= 0 AND target IS NOT NULL),
totals AS (SELECT target, count(*) AS total FROM in_prose GROUP BY target)
SELECT source, target, first_word, end_word FROM in_prose JOIN totals USING (target)
WHERE (source::BIGINT * 1000003 + position) % 2147483647 * 48271 % 2147483647 % total < getvariable('context_links')
ORDER BY source
"""
_LINKS_OF_SHARD = "FROM sampled WHERE source BETWEEN ? AND ? ORDER BY target, source, first_word, end_word"


class _BagWriter(RowsWriter):
    """A table of words and counts, and beside it the `sizes` of `Counted` for each row."""

    def __init__(self, folder: Path, name: str, entities: int, count: type = np.uint16) -> None:
        super().__init__(folder, name, word=np.int32, count=count)
        self._highest = np.iinfo(count).max
        self._sizes = np.zeros((entities, 3), np.float32)
        self.callback(save_array, folder / f"{name}.sizes.npy", self._sizes)

    def add(self, bags: Counted) -> None:
        lengths = np.bincount(bags.entities - self.rows, bags.lengths).astype(np.int64)
        self.append_rows(lengths, word=bags.words, count=np.minimum(bags.counts, self._highest))
        self._sizes[bags.entities] = bags.sizes


def build_page_terms(task: Task) -> Facts:
    """Each page's weightiest words, its most frequent ones, and its opening in order."""
    vocabulary = Vocabulary.read(task.inputs["words"])
    with connect(task) as sql:
        shards = shard_texts(sql, task.inputs["pages"])
        (articles,) = sql.one("SELECT count(page) FROM entities")

    def summarise(shard: ShardText) -> tuple[Counted, Counted, Ints, Ints]:
        words, before = content_words(vocabulary.ids(shard.tokens), vocabulary.weights)
        pages = (
            words,
            shard.rows,
            before[shard.starts],
            before[shard.starts + shard.lengths],
            vocabulary.weights,
        )
        lengths = np.minimum(shard.lengths, OPENING_WORDS)
        opening = vocabulary.ids(shard.tokens.take(ranges(shard.starts, lengths)))
        return (
            count_words(*pages, PAGE_TERMS),
            count_words(*pages, TOP_TERMS, by_count=True),
            lengths,
            opening,
        )

    with (
        _BagWriter(task.out, "page_terms", articles) as terms,
        _BagWriter(task.out, "top_terms", articles) as top_terms,
        RowsWriter(task.out, "openings", word=np.int32) as openings,
    ):
        for weightiest, commonest, lengths, opening in ordered_map(summarise, shards, _threads(task)):
            terms.add(weightiest)
            top_terms.add(commonest)
            openings.append_rows(lengths, word=opening)
            task.progress(f"{openings.rows:,} of {articles:,} pages")
    return {"rows": terms.items}


def build_link_contexts(task: Task) -> Facts:
    """The words around a sample of the links to each entity."""
    vocabulary = Vocabulary.read(task.inputs["words"])
    with connect(task) as sql:
        shards = shard_texts(sql, task.inputs["pages"])
        sql.set(context_links=task.settings.context_links)
        sql.run(_SAMPLED_LINKS)
        links = np.zeros(sql.one("SELECT count(*) FROM entities")[0], np.int64)
        for batch in sql.batches("SELECT target FROM sampled"):
            np.add.at(links, batch["target"], 1)
        bounds = [first for first, _ in chunk_bounds(links * 2 * CONTEXT_WORDS, _WORDS_IN_BUCKET)]
        buckets = [(task.out / f"{first}.links", task.out / f"{first}.words") for first in bounds]

        def with_links(shard: ShardText) -> tuple[ShardText, Columns]:
            frame = sql.frame(_LINKS_OF_SHARD, shard.rows[[0, -1]].tolist())
            return shard, {column.name: column.to_numpy() for column in frame}

        work = ordered_map(
            lambda each: _windows(*each, vocabulary, bounds), map(with_links, shards), _threads(task)
        )
        for number, pieces in enumerate(work, 1):
            for bucket, piece in zip(buckets, pieces, strict=True):
                for path, values in zip(bucket, piece, strict=True):
                    with path.open("ab") as file:
                        file.write(values.ravel().data)
            task.progress(f"{number} shards read")

    links_to_fill = LINKS_TO_FILL_A_BAG if links.sum() > FEW_LINKS else 1

    def summarise(bucket: tuple[Path, Path]) -> Counted:
        headers, words = (np.fromfile(path, np.int32) for path in bucket)
        for path in bucket:
            path.unlink()
        entity, offsets = headers[::2], offsets_of(headers[1::2])
        order = entity.argsort(kind="stable")
        return count_words(
            words,
            entity[order],
            offsets[order],
            offsets[order + 1],
            vocabulary.weights,
            task.settings.context_terms,
            stretches_to_fill=links_to_fill,
        )

    # Next to no word stands twice beside every link.
    count = np.uint8 if task.settings.context_links < 2**7 else np.uint16
    with _BagWriter(task.out, "link_contexts", len(links), count) as contexts:
        for number, bags in enumerate(ordered_map(summarise, buckets, _threads(task)), 1):
            contexts.add(bags)
            task.progress(f"{number} of {len(buckets)} groups of entities")
    return {"rows": contexts.items, "links_sampled": int(links.sum())}


def _threads(task: Task) -> int:
    return task.settings.threads_within_memory(_MEMORY_FOR_A_THREAD)


def _windows(
    shard: ShardText, links: Columns, vocabulary: Vocabulary, bounds: list[int]
) -> list[tuple[Array, Ints]]:
    """For each bucket: its links as (target, number of words), and the words around them. Links come by target."""
    words, before = content_words(vocabulary.ids(shard.tokens), vocabulary.weights)
    page, first, end = links["source"] - shard.rows[0], links["first_word"], links["end_word"]
    edges = np.c_[
        np.maximum(first - CONTEXT_WORDS, 0), first, end, np.minimum(end + CONTEXT_WORDS, shard.lengths[page])
    ]
    starts, ends = before[edges + shard.starts[page, None]].reshape(-1, 2).T
    lengths = ends - starts
    headers = np.c_[links["target"], lengths[::2] + lengths[1::2]].astype(np.int32)
    cuts = links["target"].searchsorted(bounds[1:])
    stretches = zip(np.split(starts, 2 * cuts), np.split(lengths, 2 * cuts), strict=True)
    return list(zip(np.split(headers, cuts), (words.take(ranges(*each)) for each in stretches), strict=True))

"""Bags of words for entities: from their own pages, and from around the links to them."""

from pathlib import Path

import numpy as np

from liel_assets.build.counting import BagWords, Counted, count_words
from liel_assets.build.prose_links import Links, ProseLinks
from liel_assets.build.sql import connect
from liel_assets.build.task import Task
from liel_assets.build.words import ShardText, shard_texts
from liel_assets.compute.arrays import Ints, chunk_bounds, offsets_of, pack, ranges
from liel_assets.compute.parallel import ordered_map
from liel_assets.compute.progress import Facts
from liel_assets.store.rows import RowsWriter, save_array
from liel_assets.store.vocabulary import Vocabulary
from liel_assets.wiki.stretches import take_stretches

PAGE_TERMS = 200
TOP_TERMS = 20
OPENING_WORDS = 250
CONTEXT_WORDS = 25  # on each side of a link
LINKS_TO_FILL_A_BAG = 8  # most entities have a link or two, whose words would be most of the index
FEW_LINKS = 100_000  # a wiki with no more is small anyway, so one link fills a bag
_WORDS_IN_BUCKET = 2**23  # of link contexts, which wait on disk until every shard has been read
_MEMORY_FOR_A_THREAD = 300 * 2**20


class _BagWriter(RowsWriter):
    """A table of words and counts, and beside it the norm of each row."""

    def __init__(self, folder: Path, name: str, entities: int, count: type = np.uint8) -> None:
        super().__init__(folder, name, word=np.uint16, count=count)
        self._highest = np.iinfo(count).max
        self._norms = np.zeros(entities, np.float32)
        self.callback(save_array, folder / f"{name}.norms.npy", self._norms)

    def add(self, bags: Counted) -> None:
        lengths = np.bincount(bags.entities - self.rows, bags.lengths).astype(np.int64)
        self.append_rows(lengths, word=bags.words, count=np.minimum(bags.counts, self._highest))
        self._norms[bags.entities] = bags.norms


def build_page_terms(task: Task) -> Facts:
    """Each page's weightiest words, its most frequent ones, and its opening in order."""
    vocabulary = Vocabulary.open(task.inputs["words"])
    bag_words = BagWords(vocabulary)
    with connect(task) as sql:
        shards = shard_texts(sql, task.inputs["pages"])
        (articles,) = sql.one("SELECT count(page) FROM entities")

    def summarise(shard: ShardText) -> tuple[Counted, Counted, Ints, Ints]:
        words, before = bag_words.of(shard.tokens)
        pages = (
            words,
            shard.rows,
            before[shard.starts],
            before[shard.starts + shard.lengths],
            bag_words.weights,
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
        RowsWriter(task.out, "openings", word=np.uint16) as openings,
    ):
        for weightiest, commonest, lengths, opening in ordered_map(summarise, shards, _threads(task)):
            terms.add(weightiest)
            top_terms.add(commonest)
            openings.append_rows(lengths, word=opening)
            task.progress(f"{openings.rows:,} of {articles:,} pages")
    return {"rows": terms.items}


def build_link_contexts(task: Task) -> Facts:
    """The words around a sample of the links to each entity."""
    bag_words, prose = BagWords(Vocabulary.open(task.inputs["words"])), ProseLinks(task.inputs["occurrences"])
    with connect(task) as sql:
        shards = shard_texts(sql, task.inputs["pages"])
    links = np.minimum(prose.totals, task.settings.context_links).astype(np.int64)
    bounds = np.array([first for first, _ in chunk_bounds(links * 2 * CONTEXT_WORDS, _WORDS_IN_BUCKET)])
    buckets = [(task.out / f"{first}.links", task.out / f"{first}.words") for first in bounds]

    def windows(shard: ShardText) -> list[tuple[Ints, Ints]]:
        sample = prose.sample(shard.rows, shard.starts, task.settings.context_links)
        return _windows(shard, sample, bag_words, bounds)

    for number, pieces in enumerate(ordered_map(windows, shards, _threads(task)), 1):
        for bucket, piece in zip(buckets, pieces, strict=True):
            for path, values in zip(bucket, piece, strict=True):
                with path.open("ab") as file:
                    file.write(values.ravel().data)
        task.progress(f"{number} shards read")

    links_to_fill = LINKS_TO_FILL_A_BAG if links.sum() > FEW_LINKS else 1

    def summarise(bucket: tuple[Path, Path]) -> Counted:
        headers, words = np.fromfile(bucket[0], np.int32), np.fromfile(bucket[1], np.uint16)
        for path in bucket:
            path.unlink()
        entity, offsets = headers[::2], offsets_of(headers[1::2])
        order = np.sort(pack(entity, np.arange(len(entity)))) & 0xFFFFFFFF  # quicker than a stable argsort
        return count_words(
            words,
            entity[order],
            offsets[order],
            offsets[order + 1],
            bag_words.weights,
            task.settings.context_terms,
            stretches_to_fill=links_to_fill,
        )

    # Next to no word stands twice beside every link.
    count = np.uint8 if task.settings.context_links < 2**7 else np.uint16
    totals = np.zeros((len(links), 2), np.float32)
    with _BagWriter(task.out, "link_contexts", len(links), count) as contexts:
        for number, bags in enumerate(ordered_map(summarise, buckets, _threads(task)), 1):
            contexts.add(bags)
            totals[bags.entities] = bags.totals
            task.progress(f"{number} of {len(buckets)} groups of entities")
    save_array(task.out / "context_totals.npy", totals)
    return {"rows": contexts.items, "links_sampled": int(links.sum())}


def _threads(task: Task) -> int:
    return task.settings.threads_within_memory(_MEMORY_FOR_A_THREAD)


def _windows(shard: ShardText, links: Links, bag_words: BagWords, bounds: Ints) -> list[tuple[Ints, Ints]]:
    """For each bucket: its links as (target, number of words), and the words around them."""
    words, before = bag_words.of(shard.tokens)
    bucket = (bounds.searchsorted(links.target, side="right") - 1).astype(np.uint16)
    order = bucket.argsort(kind="stable")
    page, target, first, end = (column.take(order) for column in links[:4])
    left = np.maximum(first - CONTEXT_WORDS, shard.starts.take(page))
    right = np.minimum(end + CONTEXT_WORDS, (shard.starts + shard.lengths).take(page))
    starts, ends = (
        np.stack([before.take(at) for at in pair], axis=1) for pair in ((left, end), (first, right))
    )
    lengths = ends[:, 0] - starts[:, 0] + ends[:, 1] - starts[:, 1]
    cuts = offsets_of(np.bincount(bucket, minlength=len(bounds)))[1:-1]
    around = np.split(take_stretches(words, starts.ravel(), ends.ravel()), offsets_of(lengths)[cuts])
    return list(zip(np.split(np.c_[target, lengths], cuts), around, strict=True))

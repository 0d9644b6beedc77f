"""How often each word occurs and in which case. Stop words and word weights follow from that."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from liel_assets.build.shards import shard_folders, view_shards
from liel_assets.build.sql import Sql, connect
from liel_assets.build.task import Task
from liel_assets.compute.arrays import Ints, wide
from liel_assets.compute.compiling import kernel
from liel_assets.compute.progress import Facts
from liel_assets.store.everyday import write_everyday_words
from liel_assets.store.rows import load
from liel_assets.store.vocabulary import CASE_OF_FLAGS, CASES, STOP_WORDS_SHARE, Vocabulary
from liel_assets.text.characters import Codes

MIN_BITS, MAX_BITS = 18, 24
UNKNOWN_WORDS = (
    2**16
)  # ids that the words which the wiki lacks share, so that they still tell each other apart

_ARTICLES = """
SELECT shard, row, first_word, words, held_out IS NULL AS counted
FROM entities JOIN parsed_pages USING (shard, page) ORDER BY row
"""


class ShardText(NamedTuple):
    """A shard's tokens, and for each of its articles the entity row and the span of tokens."""

    tokens: Codes
    rows: Ints
    starts: Ints
    lengths: Ints
    counted: Ints

    def counted_spans(self) -> tuple[Ints, Ints]:
        """Where each page starts and ends. Held-out ones are empty."""
        return wide(self.starts), wide(self.starts + self.lengths * self.counted)


def shard_texts(sql: Sql, pages: Path) -> Iterator[ShardText]:
    """The text of every article, in order of row. The connection is free again once this returns."""
    view_shards(sql, pages)
    folders = shard_folders(pages)
    return (
        ShardText(load(folders[shard] / "tokens.npy"), *(column.to_numpy() for column in articles))
        for (shard,), articles in sql.frame(_ARTICLES)
        .partition_by("shard", as_dict=True, include_key=False)
        .items()
    )


def build_words(task: Task) -> Facts:
    with connect(task) as sql:
        shards = shard_texts(sql, task.inputs["pages"])
        total, pages = sql.one(
            "SELECT sum(words), count_if(words > 0) FROM entities JOIN parsed_pages USING (shard, page)"
        )
    bits = min(max(int(total).bit_length() - 5, MIN_BITS), MAX_BITS)
    counts = np.zeros((2**bits, CASES), np.uint32)
    for shard in shards:
        _count_cases(counts, 32 - bits, shard.tokens, *shard.counted_spans(), CASE_OF_FLAGS)
    frequencies = np.asarray(sum(counts[:, case].astype(np.int64) for case in range(CASES)))
    _numbered(counts, frequencies, pages).save(task.out)
    write_everyday_words(task.out, task.lang)
    return {"rows": int(np.count_nonzero(frequencies)), "words": int(total)}


@kernel()
def _count_cases(counts: Ints, shift: int, tokens: Codes, starts: Ints, ends: Ints, cases: Ints) -> None:
    """Add each token of the pages `starts:ends` to `counts[token >> shift, case]`."""
    for page in range(len(starts)):
        for token in tokens[starts[page] : ends[page]]:
            counts[token >> shift, cases[token & 7]] += 1


def _numbered(counts: Ints, frequencies: Ints, pages: int) -> Vocabulary:
    """From tables with a row for each hash, most of them empty."""
    known = np.flatnonzero(frequencies)
    known = known[np.argsort(-frequencies[known], kind="stable")]
    numbers = len(known) + np.arange(len(counts), dtype=np.int32) % UNKNOWN_WORDS
    numbers[known] = np.arange(len(known))
    weights = _weights(np.pad(frequencies[known], (0, UNKNOWN_WORDS)), pages)
    return Vocabulary(
        numbers, np.pad(counts[known], ((0, UNKNOWN_WORDS), (0, 0))), weights, int(frequencies.sum())
    )


def _weights(frequencies: Ints, pages: int) -> np.ndarray:
    """The inverse of falling frequencies, capped so that a rare word weighs the same in any wiki. Stop words get 0."""
    total = max(int(frequencies.sum()), 1)
    weights = np.log(np.clip(total / 200 / (frequencies + 1), 1.3, 5000)).astype(np.float32)
    if frequencies[0]:
        cut = frequencies[np.cumsum(frequencies).searchsorted(STOP_WORDS_SHARE * total)]
        # In a tiny wiki its subjects are among the commonest words, but they are not on every page.
        weights[frequencies > max(cut, pages)] = 0
    return weights

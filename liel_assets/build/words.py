"""How often each word occurs and in which case. Stop words and word weights follow from that."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from liel_assets.arrays import Ints, ranges
from liel_assets.build.shards import shard_folders, view_shards
from liel_assets.build.sql import Sql, connect
from liel_assets.build.task import Task
from liel_assets.parallel import ordered_map
from liel_assets.progress import Facts
from liel_assets.store.rows import load
from liel_assets.store.vocabulary import CASES, STOP_WORDS_SHARE, Vocabulary, case_of
from liel_assets.text.characters import Codes
from liel_assets.text.texts import word_ids

MIN_BITS, MAX_BITS = 18, 24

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
        total, pages = sql.one("SELECT sum(words), count_if(words > 0) FROM parsed_pages")
    bits = min(max(int(total).bit_length() - 5, MIN_BITS), MAX_BITS)
    counts = np.zeros(2**bits * CASES, np.uint32)

    def cells_of(shard: ShardText) -> tuple[Ints, Ints]:
        cells = word_ids(shard.tokens, bits) * CASES + case_of(shard.tokens)
        return cells, cells[ranges(shard.starts, shard.lengths * ~shard.counted)]

    for cells, held_out in ordered_map(cells_of, shards, min(2, task.settings.threads)):
        np.add.at(counts, cells, np.uint32(1))
        np.subtract.at(counts, held_out, np.uint32(1))
    by_case = counts.reshape(-1, CASES)
    frequencies = sum(by_case[:, case].astype(np.int64) for case in range(CASES))
    Vocabulary(by_case, _weights(np.asarray(frequencies), pages), int(np.sum(frequencies))).save(task.out)
    return {"rows": int(np.count_nonzero(frequencies)), "words": int(total)}


def _weights(frequencies: Ints, pages: int) -> np.ndarray:
    """Inverse frequency, capped so that a rare word weighs the same in a wiki of any size. Stop words get 0."""
    total = max(int(frequencies.sum()), 1)
    weights = np.log(np.clip(total / 200 / (frequencies + 1), 1.3, 5000)).astype(np.float32)
    falling = np.sort(frequencies[frequencies > 0])[::-1]
    if len(falling):
        cut = falling[np.cumsum(falling).searchsorted(STOP_WORDS_SHARE * total)]
        # In a tiny wiki its subjects are among the commonest words, but they are not on every page.
        weights[frequencies > max(cut, pages)] = 0
    return weights

"""How often each name of the dictionary occurs in running text, linked or not, in a sample of pages."""

import numpy as np
import polars as pl

from liel_assets.build.shards import view_shards
from liel_assets.build.sql import connect, texts_of
from liel_assets.build.task import Task
from liel_assets.compute.arrays import Ints
from liel_assets.compute.parallel import ordered_map
from liel_assets.compute.progress import Facts
from liel_assets.linking.mentions.spotting import runs, spot
from liel_assets.store.rows import Rows, save_array

MAX_SAMPLE_WORDS = 30_000_000

_SAMPLE = """
SELECT prose, words FROM entities JOIN parsed_pages USING (shard, page)
WHERE prose IS NOT NULL AND held_out IS NULL AND entities.draw < getvariable('below')
"""
_SIZES = """
SELECT coalesce(sum(words) FILTER (held_out IS NULL), 0), coalesce(max(entities.draw) FILTER (held_out IS NOT NULL), 0)
FROM entities JOIN parsed_pages USING (shard, page)
"""


def build_phrases(task: Task) -> Facts:
    """Write each name's count in the sample, and the scale from the sample to the whole wiki."""
    names = Rows.open(task.inputs["names"], "names", "keys")
    counts = np.zeros(len(names.offsets) - 1, np.uint32)

    def spotted(frame: pl.DataFrame) -> tuple[Ints, int]:
        texts = texts_of(frame["prose"])
        every_run = runs(texts.clauses, np.arange(len(texts.clauses)))
        return spot(texts, names, *every_run).row, int(frame["words"].sum())

    with connect(task) as sql:
        view_shards(sql, task.inputs["pages"])
        total, held_out_below = sql.one(_SIZES)
        sql.set(below=held_out_below + MAX_SAMPLE_WORDS / max(total, 1))
        sampled = 0
        for rows, words in ordered_map(spotted, sql.frames(_SAMPLE, 32), task.settings.workers):
            np.add.at(counts, rows, np.uint32(1))
            sampled += words
    scale = total / max(sampled, 1)
    save_array(task.out / "phrases.counts.npy", np.minimum(counts, 2**16 - 1).astype(np.uint16))
    save_array(task.out / "phrases.scale.npy", np.array([scale]))
    return {"rows": int(np.count_nonzero(counts)), "words_sampled": sampled}

"""The arrays of a format 1 index, as format 2 reads them. Nothing is pruned, so most are the same files."""

from pathlib import Path

import numpy as np

from liel_assets.build.records import write_title_keys
from liel_assets.build.sql import connect
from liel_assets.build.task import Task
from liel_assets.store.folders import link_file
from liel_assets.store.rows import Rows, load, save_array
from liel_assets.store.title_keys import title_keys

# How many low bits each of these hashes has lost.
_SHORTENED = {"names.form": 16, "title_words.stem": 15, "category_words.stem": 15, "title_units.unit": 15}


def carry_arrays_over(task: Task, old: Path) -> None:
    for name, bits in _SHORTENED.items():
        hashes = (load(old / f"{name}.npy") >> bits).astype(np.uint16)
        save_array(task.out / f"{name}.npy", hashes | 1 if name == "title_units.unit" else hashes)
    # A word's id was its hash, and each entity had a vector of its own.
    for name, rows in (("words.numbers", "words.weights"), ("topics.rows", "topics.entities")):
        save_array(task.out / f"{name}.npy", np.arange(len(load(old / f"{rows}.npy")), dtype=np.int32))
    titles = Rows.open(old, "by_title", "keys", "entity", "exact")
    keys = title_keys(titles["keys"].repeat(np.diff(titles.offsets)), titles["exact"])
    with connect(task) as sql:
        write_title_keys(sql, task.out, [{"key": keys, "entity": titles["entity"]}])
    for path in old.glob("*.npy"):
        if not (task.out / path.name).exists() and not path.name.startswith("by_title."):
            link_file(path, task.out / path.name)

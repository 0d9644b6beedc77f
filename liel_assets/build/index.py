"""The index: the arrays that the linker reads, made part by part from the tables."""

import json
from collections.abc import Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
from threadpoolctl import threadpool_limits

from liel_assets.build import (
    dictionary,
    graph,
    linked_prose,
    phrases,
    records,
    terms,
    topics,
    usage,
    variants,
    words,
)
from liel_assets.build.name_tagger import write_name_tagger
from liel_assets.build.shards import SITE_FILE
from liel_assets.build.task import Settings, Task
from liel_assets.compute.progress import Facts
from liel_assets.store import marks
from liel_assets.store.folders import link_file, remove_folder
from liel_assets.store.index import INDEX_FORMAT
from liel_assets.store.packing import pack_index
from liel_assets.store.rows import load

PARTS = {
    "words": words.build_words,
    "names": dictionary.build_names,
    "page_terms": terms.build_page_terms,
    "graph": graph.build_graph,
    "link_contexts": terms.build_link_contexts,
    "linked_prose": linked_prose.build_linked_prose,
    "name_parts": dictionary.build_name_parts,
    "variants": variants.build_variants,
    "topics": topics.build_topics,
    "records": records.build_records,
    "phrases": phrases.build_phrases,
    "usage": usage.build_usage,
}
"""In order. Each part finds the index's inputs in `task.inputs`, and the earlier parts that it `_NEEDS`."""

_NEEDS = {
    "page_terms": ["words"],
    "link_contexts": ["words"],
    "variants": ["words", "names", "linked_prose"],
    "topics": ["words", "page_terms", "graph"],
    "records": ["names"],
    "phrases": ["names"],
    "usage": ["words"],
}
_MEMORY_FOR_A_TABLE_BYTE = 8
_LEAST_MEMORY_FOR_A_PART = 1500 * 2**20
_MAX_LANES = 6  # the other parts wait for these


def build_index(task: Task) -> Facts:
    """The index holds every array that an input or a part has at the top of its folder."""
    folders = {**task.inputs, **{name: task.out / "parts" / name for name in PARTS}}
    with threadpool_limits(1, "blas"):  # its idle threads spin, on cores that another part needs
        _make_parts(task, folders)
    for folder in folders.values():
        for file in folder.glob("*.npy"):
            link_file(file, task.out / file.name)
    links, flags = load(task.out / "entities.links.npy"), load(task.out / "entities.flags.npy")
    about = {
        "format": INDEX_FORMAT,
        **json.loads((task.inputs["pages"] / SITE_FILE).read_bytes()),
        "links": int(links.sum(dtype=np.int64)),
        "articles": int(np.count_nonzero(flags & marks.HAS_PAGE)),
    }
    (task.out / "index.json").write_text(json.dumps(about))
    pack_index(task.out)
    prose = pl.read_parquet(folders["linked_prose"] / "linked_prose.parquet", glob=False)
    write_name_tagger(task.out, prose, task.settings.workers)
    remove_folder(task.out / "parts")
    return {"rows": len(links), "megabytes": sum(file.stat().st_size for file in task.out.iterdir()) >> 20}


def _make_parts(task: Task, folders: Mapping[str, Path]) -> None:
    """Each part leaves cores idle at times, so several are made at once."""
    made: dict[str, Future[None]] = {}

    def make(name: str, settings: Settings) -> None:
        needed = _NEEDS.get(name, [])
        for earlier in filter(None, map(made.get, needed)):
            earlier.result()
        task.progress(f"making {name}")
        folders[name].mkdir(parents=True)
        inputs = {**task.inputs, **{part: folders[part] for part in needed}}
        PARTS[name](replace(task, out=folders[name], inputs=inputs, settings=settings))

    lanes = _lanes(task)
    if lanes == 1:
        for name in PARTS:
            make(name, task.settings)
        return
    shared = replace(task.settings, memory_limit=task.settings.memory // lanes)
    pool = ThreadPoolExecutor(lanes)
    try:
        for name in PARTS:
            made[name] = pool.submit(make, name, shared)
        for part in made.values():
            part.result()
    finally:
        pool.shutdown(cancel_futures=True)


def _lanes(task: Task) -> int:
    """How many parts to make at once: as many as have plenty of memory each."""
    tables = sum(file.stat().st_size for each in task.inputs.values() for file in each.glob("*.parquet"))
    needed = max(tables * _MEMORY_FOR_A_TABLE_BYTE, _LEAST_MEMORY_FOR_A_PART)
    return min(task.settings.threads_within_memory(needed), _MAX_LANES)

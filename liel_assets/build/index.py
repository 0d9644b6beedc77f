"""The index: the arrays that the linker reads, made part by part from the tables."""

import json
from dataclasses import replace

import numpy as np
import polars as pl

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
from liel_assets.build.task import Task
from liel_assets.progress import Facts
from liel_assets.store import marks
from liel_assets.store.folders import link_file, remove_folder
from liel_assets.store.index import INDEX_FORMAT
from liel_assets.store.rows import load

PARTS = {
    "words": words.build_words,
    "page_terms": terms.build_page_terms,
    "link_contexts": terms.build_link_contexts,
    "graph": graph.build_graph,
    "topics": topics.build_topics,
    "names": dictionary.build_names,
    "name_parts": dictionary.build_name_parts,
    "phrases": phrases.build_phrases,
    "usage": usage.build_usage,
    "linked_prose": linked_prose.build_linked_prose,
    "variants": variants.build_variants,
    "records": records.build_records,
}
"""In order. Each part finds the index's inputs and the parts before it in `task.inputs`."""


def build_index(task: Task) -> Facts:
    """The index holds every array that an input or a part has at the top of its folder."""
    folders = dict(task.inputs)
    for name, build in PARTS.items():
        task.progress(f"making {name}")
        (out := task.out / "parts" / name).mkdir(parents=True)
        build(replace(task, out=out, inputs=folders))
        folders[name] = out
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
    write_name_tagger(task.out, pl.read_parquet(folders["linked_prose"] / "linked_prose.parquet", glob=False))
    remove_folder(task.out / "parts")
    return {"rows": len(links), "megabytes": sum(file.stat().st_size for file in task.out.iterdir()) >> 20}

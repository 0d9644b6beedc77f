"""The last step of a knowledge base: the other steps' arrays, gathered into one index."""

import json

import numpy as np

from liel_assets.build.task import Task
from liel_assets.progress import Facts
from liel_assets.store import marks
from liel_assets.store.folders import link_file
from liel_assets.store.index import INDEX_FORMAT
from liel_assets.store.rows import load


def build_index(task: Task) -> Facts:
    for folder in task.inputs.values():
        for file in folder.glob("*.npy"):
            link_file(file, task.out / file.name)
    links, flags = load(task.out / "entities.links.npy"), load(task.out / "entities.flags.npy")
    about = {
        "format": INDEX_FORMAT,
        "lang": task.lang,
        "links": int(links.sum(dtype=np.int64)),
        "articles": int(np.count_nonzero(flags & marks.HAS_PAGE)),
    }
    (task.out / "index.json").write_text(json.dumps(about))
    return {"rows": len(links), "megabytes": sum(file.stat().st_size for file in task.out.iterdir()) >> 20}

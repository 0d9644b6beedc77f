"""The section of scale.py that links the hardest names of a generated wiki."""

import json
import subprocess
import sys
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import duckdb
import numpy as np
import psutil
from commands import cold_start
from generate_dump import MANY_CANDIDATES
from markdown_table import Table, note
from one_core import one_core, seconds_of_a_pass
from synthetic.words import draw_words, phrases
from watched_build import disk_bytes, memory_of

from liel_assets import Linker
from liel_assets.linking.linker import MODELS
from liel_assets.store.release import current_release

DOCUMENTS = 50
MENTIONS_IN_DOCUMENT = 20
WORDS_BETWEEN = 20
HUBS = 50
PROCESSES = 4
MB = 1e6

Documents = list[dict[str, Any]]

_NAMES = {
    "any link text": "SELECT text FROM anchors ORDER BY hash(text, entity_id) LIMIT 10000",
    f"names with {MANY_CANDIDATES}+ candidates": (
        f"SELECT surface FROM priors GROUP BY surface HAVING count(*) >= {MANY_CANDIDATES} ORDER BY surface"
    ),
    f"the {HUBS} largest hubs": (
        "SELECT arg_max(text, (count, text)) FROM anchors GROUP BY entity_id "
        f"ORDER BY sum(count) DESC, entity_id LIMIT {HUBS}"
    ),
}

_WORKER = """
import json, sys
from liel_assets import Linker
linker = Linker.open("en", sys.argv[1])
print(sum(map(len, linker.link_many(json.load(open(sys.argv[2]))))), flush=True)
sys.stdin.read()
"""


def measure_linking(home: Path) -> None:
    with duckdb.connect(current_release(home, "en").database, read_only=True) as sql:
        names = {kind: [name for (name,) in sql.sql(query).fetchall()] for kind, query in _NAMES.items()}
    for kind in names:
        if not names[kind]:
            note(f"This knowledge base is too small to have {kind}.")
    workloads = {kind: _documents(found) for kind, found in names.items() if found}
    _speed(home, workloads)
    everything = [document for documents in workloads.values() for document in documents]
    cold_start(home, " and ".join(found[0] for found in names.values() if found) + " are here.")
    _sharing(home, everything)


def _documents(names: Sequence[str]) -> Documents:
    """Every mention is one of `names`, among words of the generated language."""
    rng, documents = np.random.default_rng(0), []
    for topic in range(DOCUMENTS):
        ranks = draw_words(rng, np.full(MENTIONS_IN_DOCUMENT * WORDS_BETWEEN, topic))
        text, spans = "", []
        for words in phrases(ranks, np.full(MENTIONS_IN_DOCUMENT, WORDS_BETWEEN)):
            name = names[rng.integers(len(names))]
            text += f"{words.capitalize()} {name}. "
            spans.append((len(text) - 2 - len(name), len(text) - 2))
        documents.append({"text": text, "spans": spans})
    return documents


def _speed(home: Path, workloads: dict[str, Documents]) -> None:
    linkers = {model: Linker.open("en", home, model) for model in MODELS}
    joint = linkers["joint"]
    table = Table(
        f"Mentions a second on one core, among {joint.size['entities']:,} entities",
        *(
            "Every mention is one of",
            "Candidates ranked by joint, mean",
            "Inlinks of its best, mean",
            *MODELS,
        ),
    )
    with one_core():
        for kind, documents in workloads.items():
            links = [link for linked in joint.link_many(documents[:10], top=2**30) for link in linked]
            best = (joint.entity(link.candidates[0].title) for link in links if link.candidates)
            seconds = [seconds_of_a_pass(linker.link_many, documents) for linker in linkers.values()]
            table.add(
                kind,
                float(np.mean([len(link.candidates) for link in links])),
                float(np.mean([entity.inlinks for entity in best if entity])),
                *(DOCUMENTS * MENTIONS_IN_DOCUMENT / each for each in seconds),
            )


def _sharing(home: Path, documents: Documents) -> None:
    """Start one process after another. Proportional size divides each page among the processes that map it."""
    index = current_release(home, "en").index.resolve()
    table = Table(
        f"Processes that have linked the same documents from one index of {disk_bytes(index) / MB:,.0f} MB",
        *(
            "Processes",
            "Index resident in each, MB",
            "Index in all, proportional MB",
            "Anonymous in each, MB",
        ),
    )
    with TemporaryDirectory() as folder, ExitStack() as running:
        (file := Path(folder, "documents.json")).write_text(json.dumps(documents))
        pids: list[int] = []
        while len(pids) < PROCESSES:
            command = [sys.executable, "-c", _WORKER, str(home), str(file)]
            worker = running.enter_context(
                subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
            )
            if not (worker.stdout and worker.stdout.readline()):
                raise subprocess.CalledProcessError(worker.wait(), command)
            pids.append(worker.pid)
            maps = [each for pid in pids for each in psutil.Process(pid).memory_maps()]
            maps = [each for each in maps if Path(each.path).is_relative_to(index)]
            table.add(
                len(pids),
                sum(each.rss for each in maps) / len(pids) / MB,
                sum(each.pss for each in maps) / MB,
                sum(memory_of(pid)["RssAnon"] for pid in pids) / len(pids) / MB,
            )

"""The held-out pages as gold documents: their prose, with the links that editors made in it."""

import json
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from liel_assets.build.shards import view_shards
from liel_assets.build.sql import connect
from liel_assets.build.task import Task
from liel_assets.compute.progress import Facts
from liel_assets.store import marks
from liel_assets.store.index import Index

SPLITS = ("train", "dev", "test")

_PAGES = """
WITH pages AS (SELECT * FROM entities WHERE held_out IS NOT NULL),
links AS (
    SELECT source AS row, list({start: start, "end": "end", target: target} ORDER BY position) AS links
    FROM occurrences WHERE NOT counted AND start >= 0 GROUP BY source
)
SELECT held_out, pages.id, pages.title, prose, lead_length, links
FROM pages JOIN links USING (row) JOIN parsed_pages USING (shard, page) ORDER BY pages.draw, row
"""


def read_held_out(folder: Path, split: str) -> list[dict[str, Any]]:
    """The documents of one split, in a fixed pseudo-random order. Each has its `page` id and its `lead`'s length."""
    with (folder / f"{split}.jsonl").open("rb") as lines:
        return [json.loads(line) for line in lines]


def build_held_out(task: Task) -> Facts:
    index = Index(task.inputs["index"])
    counts = dict.fromkeys(SPLITS, 0)
    with connect(task) as sql, ExitStack() as stack:
        view_shards(sql, task.inputs["pages"])
        files = {
            split: stack.enter_context((task.out / f"{split}.jsonl").open("w", encoding="utf-8"))
            for split in SPLITS
        }
        for frame in sql.frames(_PAGES, 256):
            for split, page, title, text, lead, links in frame.iter_rows():
                mentions = [mention for link in links if (mention := _mention(index, text, **link))]
                document = {"id": title, "page": page, "text": text, "lead": lead, "mentions": mentions}
                files[split].write(json.dumps(document, ensure_ascii=False) + "\n")
                counts[split] += 1
    facts: Facts = {"rows": sum(counts.values())} | {
        f"{split}_pages": count for split, count in counts.items()
    }
    if not facts["rows"]:
        facts["note"] = "This wiki is too small to hold pages out."
    return facts


def _mention(index: Index, text: str, start: int, end: int, target: int | None) -> dict[str, Any] | None:
    """An entity that only held-out pages link to is hidden from them, so a link to it is NIL like a red one."""
    start += text[start] == " "
    flags = 0 if target is None else index.flags[target]
    if flags & marks.IS_DISAMBIGUATION or start >= end:
        return None
    if target is None or flags & marks.ONLY_HELD_OUT:
        name = text[start:end] if target is None else index.titles.string(target)
        return {"start": start, "end": end, "title": None, "cluster": name}
    return {"start": start, "end": end, "title": index.titles.string(target), "entity": target}

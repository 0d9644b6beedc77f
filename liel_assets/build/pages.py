"""The one pass over the dump: XML to shards of pages, links, categories and tokens."""

import json
from collections.abc import Sequence
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np
import polars as pl

from liel_assets.build.page_batches import PageBatch, parse_batch
from liel_assets.build.parsers import needs_processes
from liel_assets.build.shards import SITE_FILE, TABLES
from liel_assets.build.task import Settings, Task
from liel_assets.compute.parallel import Processes, ordered_map
from liel_assets.compute.progress import Facts, Progress
from liel_assets.errors import LielError
from liel_assets.store.rows import ArrayWriter
from liel_assets.wiki.export import open_export
from liel_assets.wiki.siteinfo import read_site

CHUNKS_IN_SHARD = 16
PHRASE_SAMPLE_SHARE = 0.05  # prose is kept for this share of pages besides the held-out ones
MAX_MALFORMED_SHARE = 0.2
_FEW_PAGES = 10  # too few to show that a whole file is bad
_NOTES = {
    "skipped_pages": "Skipped {:,} malformed page(s).",
    "empty_pages": "{:,} article(s) have empty text in the dump, so only their titles and links to them are known.",
}


def parse_part(
    name: str,
    part: Path,
    siteinfo: Path | None,
    out: Path,
    settings: Settings,
    progress: Progress,
    processes: Processes | None = None,
) -> Facts:
    """Parse one file of a dump into shards in `out`. Sharing `processes` between parts saves starting them again."""
    threads = settings.parsers
    counts = dict.fromkeys(("rows", "articles", "words", "seen", "skipped_pages", "empty_pages"), 0)
    with Processes(threads) as own, open_export(part, 1 + threads // 4) as export:
        site = read_site(export.header, name, part, siteinfo, settings.language)
        is_large = needs_processes(part, settings)
        parse = partial((processes or own).call, parse_batch) if is_large else parse_batch
        kept_share = settings.held_out_share + PHRASE_SAMPLE_SHARE
        batches = ordered_map(lambda chunk: parse(chunk, site, kept_share), export.chunks(), threads)
        shards = enumerate(iter(lambda: list(islice(batches, CHUNKS_IN_SHARD)), []))
        # Writing on a thread of its own keeps the parsers fed meanwhile.
        for shard in ordered_map(lambda each: _write_shard(out / f"{each[0]:06}", each[1]), shards, 1):
            for batch in shard:
                counts["rows"] += len(batch.pages)
                counts["articles"] += len(batch.pages) - int(batch.pages["is_redirect"].sum())
                counts["words"] += len(batch.tokens)
                counts["seen"] += batch.seen
                counts["skipped_pages"] += batch.malformed
                counts["empty_pages"] += batch.empty
            progress(f"{part.name}: {counts['seen']:,} pages read")
    seen = counts.pop("seen")
    if counts["skipped_pages"] > max(_FEW_PAGES, MAX_MALFORMED_SHARE * seen):
        raise LielError(
            f"{part} is corrupt: {counts['skipped_pages']:,} of its {seen:,} pages are malformed."
        )
    (out / "counts.json").write_text(json.dumps(counts))
    (out / SITE_FILE).write_text(
        json.dumps({"name": name, "lang": site.lang, "article_url": site.article_url})
    )
    return dict(counts)


def collect_pages(task: Task, parts: Sequence[Path]) -> Facts:
    """Add up the parsed parts in `task.out`, refusing a dump without articles."""
    counts = [json.loads(file.read_text()) for file in task.out.glob("parts/*/counts.json")]
    totals = {name: sum(each[name] for each in counts) for name in counts[0]}
    is_of_stubs = totals["articles"] == totals["empty_pages"] > _FEW_PAGES
    if is_of_stubs or not totals["articles"]:
        raise LielError(
            f"{parts[0] if len(parts) == 1 else parts[0].parent} holds no articles "
            f"({totals['rows'] - totals['articles']} redirects, {totals['empty_pages']} pages without text, "
            f"{totals['skipped_pages']} malformed pages). Give a pages-articles dump."
        )
    sites = sorted({file.read_text() for file in task.out.glob(f"parts/*/{SITE_FILE}")})
    if len(sites) > 1:
        raise LielError(f"The parts in {parts[0].parent} are from different wikis. Keep those of one.")
    (task.out / SITE_FILE).write_text(sites[0])
    facts: Facts = {**totals, "language": json.loads(sites[0])["lang"]}
    if notes := [note.format(totals[name]) for name, note in _NOTES.items() if totals[name]]:
        facts["note"] = " ".join(notes)
    return facts


def _write_shard(folder: Path, batches: list[PageBatch]) -> list[PageBatch]:
    folder.mkdir()
    tables: dict[str, list[pl.DataFrame]] = {name: [] for name in TABLES}
    pages = 0
    with ArrayWriter(folder / "tokens.npy", np.uint32) as tokens:
        for batch in batches:
            batch = batch._replace(pages=batch.pages.with_columns(pl.col("first_word") + tokens.length))
            for name in TABLES:
                tables[name].append(getattr(batch, name).with_columns(pl.col("^page$") + pages))
            tokens.append(batch.tokens)
            pages += len(batch.pages)
    for name in TABLES:
        pl.concat(tables[name]).write_parquet(folder / f"{name}.parquet", compression="lz4", statistics=False)
    return batches

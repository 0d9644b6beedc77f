"""The one pass over the dump: XML to shards of pages, links, categories and tokens."""

import json
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from liel_assets.errors import LielError
from liel_assets.kb.rows import ArrayWriter
from liel_assets.kb.shards import TABLES
from liel_assets.parallel import ordered_map
from liel_assets.steps import Facts, Progress, Settings, Task
from liel_assets.text.characters import Codes, decode
from liel_assets.text.texts import Texts
from liel_assets.wiki.export import Page, open_export, parse_chunk
from liel_assets.wiki.site import CATEGORY_NAMESPACE, Site
from liel_assets.wiki.siteinfo import read_site
from liel_assets.wiki.titles import Target, parse_target
from liel_assets.wiki.wikitext.parser import Parsed, WikitextParser

CHUNKS_IN_SHARD = 32
PHRASE_SAMPLE_SHARE = 0.05  # prose is kept for this share of pages besides the held-out ones
DESCRIPTION_CHARACTERS = 240
MAX_MALFORMED_SHARE = 0.2
_MEMORY_FOR_A_THREAD = 200 * 2**20


class _Batch(NamedTuple):
    pages: pl.DataFrame
    links: pl.DataFrame
    categories: pl.DataFrame
    category_pages: pl.DataFrame
    tokens: Codes
    seen: int
    malformed: int


def parse_part(
    lang: str, part: Path, siteinfo: Path | None, out: Path, settings: Settings, progress: Progress
) -> Facts:
    """Parse one file of a dump into shards in `out`."""
    threads = settings.threads_within_memory(_MEMORY_FOR_A_THREAD)
    counts = dict.fromkeys(("rows", "articles", "words", "seen", "skipped_pages"), 0)
    with open_export(part, threads=1 + threads // 4) as export:
        site = read_site(export.header, lang, part, siteinfo)
        parser = WikitextParser(site)
        kept_share = settings.held_out_share + PHRASE_SAMPLE_SHARE
        batches = ordered_map(lambda chunk: _parse(chunk, site, parser, kept_share), export.chunks(), threads)
        for number, shard in enumerate(iter(lambda: list(islice(batches, CHUNKS_IN_SHARD)), [])):
            _write_shard(out / f"{number:06}", shard)
            for batch in shard:
                counts["rows"] += len(batch.pages)
                counts["articles"] += len(batch.pages) - int(batch.pages["is_redirect"].sum())
                counts["words"] += len(batch.tokens)
                counts["seen"] += batch.seen
                counts["skipped_pages"] += batch.malformed
            progress(f"{part.name}: {counts['seen']:,} pages read")
    seen = counts.pop("seen")
    if counts["skipped_pages"] > max(10, MAX_MALFORMED_SHARE * seen):
        raise LielError(
            f"{part} is corrupt: {counts['skipped_pages']:,} of its {seen:,} pages are malformed."
        )
    (out / "counts.json").write_text(json.dumps(counts))
    return dict(counts)


def collect_pages(task: Task, parts: Sequence[Path]) -> Facts:
    """Add up the parsed parts in `task.out`, refusing a dump without articles."""
    counts = [json.loads(file.read_text()) for file in task.out.glob("parts/*/counts.json")]
    totals: Facts = {name: sum(each[name] for each in counts) for name in counts[0]}
    if not totals["articles"]:
        raise LielError(
            f"{parts[0] if len(parts) == 1 else parts[0].parent} holds no articles "
            f"({totals['rows']} redirects, {totals['skipped_pages']} malformed pages). Give a pages-articles dump."
        )
    if totals["skipped_pages"]:
        totals["note"] = f"Skipped {totals['skipped_pages']} malformed page(s)."
    return totals


def _parse(chunk: bytes, site: Site, parser: WikitextParser, kept_share: float) -> _Batch:
    found = parse_chunk(chunk)
    pages = [page for page in found if page and _is_content(page, site)]
    parsed = parser.parse([page.text if page.redirect is None else "" for page in pages])
    prose, words = parsed.prose, parsed.prose.words
    title_hashes = Texts.of([page.title for page in pages]).forms()
    draws = (title_hashes >> np.uint64(11)) / 2**53
    spans = list(zip(prose.starts.tolist(), prose.ends.tolist(), draws.tolist(), strict=True))
    table = pl.DataFrame(
        {
            "page": np.arange(len(pages)),
            "id": [page.id for page in pages],
            "title": [" ".join(page.title.replace("_", " ").split()) for page in pages],
            "is_redirect": [page.redirect is not None for page in pages],
            "redirect": [_redirect_target(page, site) for page in pages],
            "is_disambiguation": parsed.is_disambiguation,
            "draw": draws,
            "first_word": words.offsets[:-1],
            "words": np.diff(words.offsets),
            "opening": [
                decode(prose.codes[start : min(end, start + DESCRIPTION_CHARACTERS)])
                for start, end, _ in spans
            ],
            "prose": [
                decode(prose.codes[start:end]) if draw < kept_share else None for start, end, draw in spans
            ],
        },
        schema=_PAGES,
    )
    bold_names = parsed.bold_names.group_by("page", maintain_order=True).agg(
        bold_names=pl.col("name").head(5)
    )
    table = table.join(bold_names, on="page", how="left", maintain_order="left")
    # Wikimedia flags a hidden category by the id of its page.
    category_pages = pl.DataFrame(
        [
            (page.id, page.title.partition(":")[2])
            for page in found
            if page and page.namespace == CATEGORY_NAMESPACE
        ],
        schema={"id": pl.Int64, "category": pl.String},
        orient="row",
    )
    return _Batch(
        table, _links(parsed), parsed.categories, category_pages, prose.tokens, len(found), found.count(None)
    )


_PAGES = pl.Schema(
    {
        "page": pl.Int32,
        "id": pl.Int64,
        "title": pl.String,
        "is_redirect": pl.Boolean,
        "redirect": pl.String,
        "is_disambiguation": pl.Boolean,
        "draw": pl.Float64,  # the title's hash as a fraction, by which pages are sampled
        "first_word": pl.Int32,
        "words": pl.Int32,
        "opening": pl.String,
        "prose": pl.String,
    }
)


def _links(parsed: Parsed) -> pl.DataFrame:
    """Links with their place in the page: in order, in characters and in words."""
    links, words = parsed.links, parsed.prose.words
    page, start, end = (links[column].to_numpy() for column in ("page", "start", "end"))
    in_prose = (start >= 0) & (end > start)
    places = {
        "start": start - parsed.prose.starts[page],
        "end": end - parsed.prose.starts[page],
        "first_word": words.ends.searchsorted(start, side="right") - words.offsets[page],
        "end_word": words.starts.searchsorted(end) - words.offsets[page],
    }
    columns = {name: np.where(in_prose, values, -1).astype(np.int32) for name, values in places.items()}
    return links.with_columns(
        **columns, position=(np.arange(len(page)) - page.searchsorted(page)).astype(np.int32)
    )


def _is_content(page: Page, site: Site) -> bool:
    if page.namespace is None:  # older exports leave it to the title
        return parse_target(page.title, site)[0] == Target.ARTICLE
    return page.namespace == 0 or page.namespace in site.content_namespaces


def _redirect_target(page: Page, site: Site) -> str | None:
    kind, title = parse_target(page.redirect, site) if page.redirect else (None, None)
    return title if kind == Target.ARTICLE else None


def _write_shard(folder: Path, batches: list[_Batch]) -> None:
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

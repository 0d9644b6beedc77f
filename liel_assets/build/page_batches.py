"""One chunk of a dump's XML as tables of pages, links and categories, and an array of tokens."""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from liel_assets.text.characters import Codes, decode
from liel_assets.text.texts import Texts
from liel_assets.wiki.export import Page, parse_chunk
from liel_assets.wiki.site import CATEGORY_NAMESPACE, Site
from liel_assets.wiki.titles import LinkKind, parse_target, section_in
from liel_assets.wiki.wikitext.coordinates import read_coordinates
from liel_assets.wiki.wikitext.parser import Parsed, WikitextParser
from liel_assets.wiki.wikitext.templates import has_coordinates

_PAGES: dict[str, Any] = {
    "page": pl.Int32,
    "id": pl.Int64,
    "time": pl.Int64,
    "revision": pl.Int64,
    "title": pl.String,
    "is_redirect": pl.Boolean,
    "redirect": pl.String,
    "to_section": pl.Boolean,
    "is_disambiguation": pl.Boolean,
    "draw": pl.Float64,  # the title's hash as a fraction, by which pages are sampled
    "first_word": pl.Int32,
    "words": pl.Int32,
    "description": pl.String,
    "bold_names": pl.List(pl.String),
    "has_coordinates": pl.Boolean,
    "latitude": pl.Float64,
    "longitude": pl.Float64,
    "prose": pl.String,
    "lead_length": pl.Int32,
}

_parser_for = lru_cache(1)(WikitextParser)


class PageBatch(NamedTuple):
    pages: pl.DataFrame
    links: pl.DataFrame
    categories: pl.DataFrame
    category_pages: pl.DataFrame
    language_links: pl.DataFrame
    tokens: Codes
    seen: int
    malformed: int
    empty: int


def parse_batch(chunk: bytes, site: Site, kept_share: float) -> PageBatch:
    """Prose is kept for the pages whose `draw` is below `kept_share`."""
    found = parse_chunk(chunk)
    pages = [page for page in found if page and _is_content(page, site)]
    parsed = _parser_for(site).parse([page.text if page.redirect is None else "" for page in pages])
    prose, words = parsed.prose, parsed.prose.words
    title_hashes = Texts.of([page.title for page in pages]).forms()
    draws = (title_hashes >> np.uint64(11)) / 2**53
    spans = list(zip(prose.starts.tolist(), prose.ends.tolist(), draws.tolist(), strict=True))
    points = [read_coordinates(page.text, site.lang) for page in pages]
    table = pl.DataFrame(
        {
            "page": np.arange(len(pages)),
            "id": [page.id for page in pages],
            "time": [page.revision.time for page in pages],
            "revision": [page.revision.id for page in pages],
            "title": [" ".join(page.title.replace("_", " ").split()) for page in pages],
            "is_redirect": [page.redirect is not None for page in pages],
            "redirect": [_redirect_target(page, site) for page in pages],
            "to_section": [bool(section_in(page.redirect or "")) for page in pages],
            "is_disambiguation": parsed.is_disambiguation,
            "draw": draws,
            "first_word": words.offsets[:-1],
            "words": np.diff(words.offsets),
            "description": [
                lead.describe(page.title) for page, lead in zip(pages, parsed.leads, strict=True)
            ],
            "bold_names": [lead.names for lead in parsed.leads],
            "has_coordinates": [has_coordinates(page.text) for page in pages],
            "latitude": [point and point[0] for point in points],
            "longitude": [point and point[1] for point in points],
            "prose": [
                decode(prose.codes[start:end]) if draw < kept_share else None for start, end, draw in spans
            ],
            "lead_length": parsed.lead_lengths,
        },
        schema=_PAGES,
    )
    templates = parsed.templates.group_by("page").agg(templates="template")
    table = table.join(templates, on="page", how="left", maintain_order="left")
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
    return PageBatch(
        table,
        _links(parsed),
        parsed.categories,
        category_pages,
        parsed.language_links,
        prose.tokens,
        len(found),
        found.count(None),
        sum(page.redirect is None and not page.text for page in pages),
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
        return parse_target(page.title, site)[0] == LinkKind.ARTICLE
    return page.namespace == 0 or page.namespace in site.content_namespaces


def _redirect_target(page: Page, site: Site) -> str | None:
    kind, title = parse_target(page.redirect, site) if page.redirect else (None, None)
    return title if kind == LinkKind.ARTICLE else None

"""One chunk of a dump's XML as tables of pages, links and categories, and an array of tokens."""

from functools import lru_cache
from operator import attrgetter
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
    "id": pl.Int64,
    "title": pl.String,
    "redirect": pl.String,
    "time": pl.Int64,
    "revision": pl.Int64,
}
_ARTICLES: dict[str, Any] = {  # null for a redirect
    "page": pl.Int32,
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
    articles = [page for page in pages if page.redirect is None]
    parser = _parser_for(site)
    parsed, table = parser.parse([page.text for page in articles]), _pages(pages, parser)
    numbers = table.filter(~pl.col("is_redirect"))["page"]

    def numbered(of_articles: pl.DataFrame) -> pl.DataFrame:
        return of_articles.with_columns(numbers.gather(of_articles["page"]))

    details = numbered(_articles(articles, parsed, site, kept_share))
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
        table.join(details, on="page", how="left", maintain_order="left"),
        numbered(_links(parsed)),
        numbered(parsed.categories),
        category_pages,
        numbered(parsed.language_links),
        parsed.prose.tokens,
        len(found),
        found.count(None),
        sum(not page.text for page in articles),
    )


def _pages(pages: list[Page], parser: WikitextParser) -> pl.DataFrame:
    """What articles and redirects both have. Most pages are redirects, so it is done a column at a time."""
    table = pl.DataFrame({name: [*map(attrgetter(name), pages)] for name in _PAGES}, schema=_PAGES)
    written = table["redirect"].fill_null("")
    kinds, titles = parser.targets(written)
    may_have_section = written.str.contains("#", literal=True).arg_true().to_numpy()
    to_section = np.zeros(len(pages), np.bool_)
    to_section[may_have_section] = [bool(section_in(each)) for each in written.gather(may_have_section)]
    return table.with_columns(
        page=pl.int_range(pl.len(), dtype=pl.Int32),
        title=pl.col("title").str.replace_all(r"[\s_]{2,}|[^\S ]|_", " ").str.strip_chars(),
        is_redirect=pl.col("redirect").is_not_null(),
        redirect=pl.when(pl.Series(kinds == LinkKind.ARTICLE)).then(titles),
        to_section=to_section,
    )


def _articles(pages: list[Page], parsed: Parsed, site: Site, kept_share: float) -> pl.DataFrame:
    prose, words = parsed.prose, parsed.prose.words
    title_hashes = Texts.of([page.title for page in pages]).forms()
    draws = (title_hashes >> np.uint64(11)) / 2**53
    spans = list(zip(prose.starts.tolist(), prose.ends.tolist(), draws.tolist(), strict=True))
    points = [read_coordinates(page.text, site.lang) for page in pages]
    table = pl.DataFrame(
        {
            "page": np.arange(len(pages)),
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
        schema=_ARTICLES,
    )
    templates = parsed.templates.group_by("page").agg(templates="template")
    return table.join(templates, on="page", how="left", maintain_order="left")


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

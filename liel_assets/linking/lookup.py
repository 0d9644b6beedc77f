"""Entities by title, page id and Wikidata id."""

import re

import numpy as np

from liel_assets.kb import sources
from liel_assets.kb.index import Index
from liel_assets.kb.rows import Rows
from liel_assets.linking.results import Entity
from liel_assets.text.texts import Texts
from liel_assets.wiki.site import article_url
from liel_assets.wiki.titles import capitalise, tidy


def row_of_title(index: Index, title: str) -> int | None:
    """Follows redirects. The exact title wins over one in the other Chinese script."""
    spellings = Texts.of([title, tidy(title), capitalise(tidy(title).partition("#")[0])])
    spelling, places = index.by_title.take(index.by_title.rows_of(spellings.forms()))
    is_exact = index.by_title["exact"][places] == spellings.spellings()[spelling]
    return int(index.by_title["entity"][places[is_exact.argmax()]]) if len(places) else None


def row_of_qid(index: Index, qid: str) -> int | None:
    return _row_of_number(index.by_qid, int(qid[1:])) if re.fullmatch(r"[Qq][0-9]{1,12}", qid) else None


def row_of_page(index: Index, page_id: int) -> int | None:
    return _row_of_number(index.by_page, page_id)


def _row_of_number(table: Rows, number: int) -> int | None:
    _, places = table.take(table.rows_of(np.array([number], np.uint64)))
    return int(table["entity"][places[0]]) if len(places) else None


def qid_of(index: Index, row: int) -> str | None:
    return f"Q{number}" if (number := index.qids[row]) else None


def entity_at(index: Index, row: int) -> Entity:
    title, flags = index.titles.string(row), int(index.flags[row])
    return Entity(
        id=int(index.ids[row]),
        title=title,
        url=article_url(index.lang, title),
        qid=qid_of(index, row),
        description=index.descriptions.string(row),
        has_page=bool(flags & sources.HAS_PAGE),
        is_disambiguation=bool(flags & sources.IS_DISAMBIGUATION),
        inlinks=int(index.link_counts[row]),
    )

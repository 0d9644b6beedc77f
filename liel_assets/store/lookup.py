"""Entities by title, page id and Wikidata id."""

import re
from collections.abc import Sequence

import numpy as np

from liel_assets.compute.arrays import Ints
from liel_assets.results import Entity
from liel_assets.store import marks
from liel_assets.store.index import Index
from liel_assets.store.rows import Rows
from liel_assets.store.types import TYPE_NAMES
from liel_assets.text.texts import Texts
from liel_assets.text.titles import article_url, capitalise, tidy

_TITLES_AT_ONCE = 4096


def rows_of_titles(index: Index, titles: Sequence[str]) -> list[int | None]:
    """Follows redirects. The exact title wins over one in the other Chinese script."""
    if len(titles) > _TITLES_AT_ONCE:
        batches = (titles[at : at + _TITLES_AT_ONCE] for at in range(0, len(titles), _TITLES_AT_ONCE))
        return [row for batch in batches for row in rows_of_titles(index, batch)]
    ways = [
        (title, tidied := tidy(title), capitalise(tidied.partition("#")[0], index.lang)) for title in titles
    ]
    entity, fit = index.by_title.find(Texts.of([each for way in ways for each in way]))
    best = np.arange(0, len(fit), 3) + fit.reshape(-1, 3).argmax(axis=1)
    return [row if row >= 0 else None for row in entity[best].tolist()]


def row_of_title(index: Index, title: str) -> int | None:
    return rows_of_titles(index, [title])[0]


def row_of_qid(index: Index, qid: str) -> int | None:
    return _row_of_number(index.by_qid, int(qid[1:])) if re.fullmatch(r"[Qq][0-9]{1,12}", qid) else None


def row_of_page(index: Index, page_id: int) -> int | None:
    return _row_of_number(index.by_page, page_id)


def _row_of_number(table: Rows, number: int) -> int | None:
    _, places = table.take(table.rows_of(np.array([number], np.uint64)))
    return int(table["entity"][places[0]]) if len(places) else None


def titles_in(index: Index, lang: str, rows: Ints) -> list[str | None]:
    """The title in that language's Wikipedia of the entity in each row. A negative row has none."""
    if lang == index.name:
        return [index.titles.string(row) if row >= 0 else None for row in rows.tolist()]
    return index.language_links.titles(lang, rows)


def as_qid(number: int) -> str | None:
    return f"Q{number}" if number else None


def entity_at(index: Index, row: int) -> Entity:
    title, flags, rows = index.titles.string(row), int(index.flags[row]), np.array([row])
    return Entity(
        id=int(index.ids_of(rows)[0]),
        title=title,
        url=article_url(index.article_url, title),
        qid=as_qid(index.qids_of(rows)[0]),
        description=index.descriptions.string(row),
        has_page=bool(flags & marks.HAS_PAGE),
        is_disambiguation=bool(flags & marks.IS_DISAMBIGUATION),
        inlinks=int(index.link_counts[row]),
        type=TYPE_NAMES[index.types.of(rows)[0]],
    )

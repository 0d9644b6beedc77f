"""Giving links the titles of their articles in another language."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from liel_assets.results import WIKI, Link
from liel_assets.store.index import Index


def with_titles_in(index: Index, lang: str, documents: Sequence[list[Link]]) -> list[list[Link]]:
    """The links of each document, with `title_in` where a wiki's entity has an article in that language."""
    ids = list(
        {link.entity_id: link.title for links in documents for link in links if link.source == WIKI}.items()
    )
    titles = dict(ids)
    if lang != index.lang:
        # Only an entity with a page has language links, and its id is that page's.
        asked, places = index.by_page.take(
            index.by_page.rows_of(np.array([int(id or 0) for id, _ in ids], np.uint64))
        )
        found = index.language_links.titles(lang, index.by_page["entity"][places])
        titles = {ids[at][0]: title for at, title in zip(asked.tolist(), found, strict=True)}
    return [
        [
            replace(link, title_in=title)
            if link.source == WIKI and (title := titles.get(link.entity_id))
            else link
            for link in links
        ]
        for links in documents
    ]

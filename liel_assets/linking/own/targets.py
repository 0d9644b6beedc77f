"""The entities that a link can lead to, in the wiki and in catalogues, by the names that users call them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from liel_assets.catalogue.index import Catalogue
from liel_assets.results import OWN, WIKI, Entity, Link
from liel_assets.store import lookup
from liel_assets.store.index import Index


class Target(NamedTuple):
    """The fields of a `Link` that depend on its entity alone. All are None for NIL."""

    title: str | None = None
    url: str | None = None
    qid: str | None = None
    entity_id: str | None = None
    source: str | None = None
    type: str | None = None

    @classmethod
    def of(cls, entity: Entity | None) -> "Target":
        if entity is None:
            return cls()
        return cls(entity.title, entity.url or None, entity.qid, str(entity.id), entity.source, entity.type)

    def link(self, start: int, end: int, text: str, score: float, **fields: Any) -> Link:
        return Link(start, end, text[start:end], score=score, **self._asdict(), **fields)

    def instead_of(self, link: Link, **fields: Any) -> Link:
        """A type that came from the text, and not from another entity, stays if this one has none."""
        kind = self.type or (None if self.title and link.title else link.type)
        return replace(link, cluster=None, **self._replace(type=kind)._asdict(), **fields)


def entity_of(catalogue: Catalogue, row: int, wiki: Index | None) -> Entity | None:
    """An entry's entity: the user's own, the wiki's if labels added the entry, or None for NIL."""
    entry = catalogue.entry(row)
    twin_row = lookup.row_of_title(wiki, entry.same_as) if wiki is not None and entry.same_as else None
    twin = None if wiki is None or twin_row is None else lookup.entity_at(wiki, twin_row)
    if not entry.id:
        return twin
    own = twin or Entity(entry.id, entry.name, "", None, "", False, False, 0)
    return replace(
        own,
        id=entry.id,
        title=entry.name,
        url=entry.url or own.url,
        description=entry.description or own.description,
        source=OWN,
        type=entry.type or own.type,
    )


def paired_with_wiki(catalogue: Catalogue, wiki: Index) -> tuple[Catalogue, list[str]]:
    """The catalogue, knowing which of the wiki's entities each `same_as` is; and the titles that the wiki lacks."""
    entries = np.flatnonzero(catalogue["entity.is_in_wiki"])
    titles = [catalogue.entry(row).same_as for row in entries.tolist()]
    rows = np.array([-1 if row is None else row for row in rows_of_titles(wiki, titles)], np.int64)
    ids, first = np.unique(wiki.ids_of(rows[rows >= 0]), return_index=True)
    twins = {"twins.wiki_id": ids.astype(np.int64), "twins.entity": entries[rows >= 0].take(first)}
    return Catalogue(catalogue.arrays | twins, catalogue.about), [
        titles[at] for at in np.flatnonzero(rows < 0)
    ]


def rows_of_titles(wiki: Index, titles: Sequence[str]) -> list[int | None]:
    batches = (titles[start : start + 4096] for start in range(0, len(titles), 4096))
    return [row for batch in batches for row in lookup.rows_of_titles(wiki, batch)]


class Directory:
    """Looks entities up. A later catalogue wins over an earlier one, and any over the wiki."""

    def __init__(self, wiki: Index | None, catalogues: Sequence[Catalogue]) -> None:
        self.wiki, self.catalogues = wiki, catalogues[::-1]

    def find(self, names: Sequence[str]) -> list[Entity | None]:
        """Each name as an own id; else as a title or a Wikidata id; else as the name of just one own entry."""
        if not names:
            return []
        found = zip(names, self.by_id(names), self.by_title(names), strict=True)
        return [
            (own or titled or self.by_qid(name) or self.by_name(name)) if name else None
            for name, own, titled in found
        ]

    def by_id(self, ids: Sequence[str]) -> list[Entity | None]:
        found: list[Entity | None] = [None] * len(ids)
        for catalogue in self.catalogues:
            for at, row in enumerate(catalogue.rows_of_ids(ids)):
                if row is not None and found[at] is None:
                    found[at] = entity_of(catalogue, row, self.wiki)
        return found

    def by_title(self, titles: Sequence[str]) -> list[Entity | None]:
        """Redirects are followed, and so is `same_as`."""
        rows = [None] * len(titles) if self.wiki is None else rows_of_titles(self.wiki, titles)
        return list(map(self._at, rows))

    def by_qid(self, qid: str) -> Entity | None:
        return None if self.wiki is None else self._at(lookup.row_of_qid(self.wiki, qid))

    def by_name(self, name: str) -> Entity | None:
        named = [(catalogue, row) for catalogue in self.catalogues for row in catalogue.rows_named(name)]
        return entity_of(*named[0], self.wiki) if len(named) == 1 else None

    def _at(self, row: int | None) -> Entity | None:
        if self.wiki is None or row is None:
            return None
        for catalogue in self.catalogues:
            if (twin := int(catalogue.twins_of(self.wiki.ids_of(np.array([row])))[0])) >= 0:
                entity = entity_of(catalogue, twin, self.wiki)
                if entity and entity.source != WIKI:
                    return entity
        return lookup.entity_at(self.wiki, row)

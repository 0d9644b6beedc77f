"""Every entity that a link can lead to, under one number: those of the wiki, and those of each catalogue."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np

from liel_assets.catalogue.fields import DESCRIPTION
from liel_assets.catalogue.index import Catalogue
from liel_assets.compute.arrays import Bools, Ints
from liel_assets.linking.models.ranking import NIL
from liel_assets.results import OWN, WIKI, Entity, FieldValue, MergedEntry
from liel_assets.store import lookup
from liel_assets.store.index import Index
from liel_assets.store.types import UNKNOWN, likeliest
from liel_assets.tables.field_types import AXES, field_type
from liel_assets.tables.header import folded
from liel_assets.text.texts import Texts
from liel_assets.text.titles import article_url

UNKNOWN_ENTITY = -2  # surely something that no source has, where NIL only leaves that open
NO_MENTION = -3
_ROWS = 2**32  # the numbers kept for each source. The wiki's are its rows.
_ENTRIES_CACHED = 2**15


class Directory:
    """A later catalogue wins over an earlier one, and an entry over the article that it is the same as.

    `fields` has the type of each fact to return: those that are `asked` for, or else those that the catalogues keep.
    """

    def __init__(
        self, wiki: Index | None, catalogues: Sequence[Catalogue], asked: Sequence[str] = ()
    ) -> None:
        self.wiki, self.catalogues = wiki, catalogues
        kept = [pair for each in catalogues for pair in each.field_types.items()]
        self.fields = {
            name: field_type(name, (kind for its, kind in kept if folded(its) == folded(name)))
            for name in asked or dict(kept)
        }
        self._entry = lru_cache(_ENTRIES_CACHED)(self._read_entry)

    def numbers_of(self, catalogue: Catalogue, rows: Ints) -> Ints:
        return rows + _ROWS * (1 + self.catalogues.index(catalogue))

    def articles_of(self, entities: Ints) -> Ints:
        """The wiki's row of each entity, or NIL."""
        articles = np.where((entities >= 0) & (entities < _ROWS), entities, NIL)
        for number, catalogue in enumerate(self.catalogues, 1):
            is_its = entities // _ROWS == number
            articles[is_its] = catalogue["entity.article"].take(entities[is_its] % _ROWS)
        return articles

    def types_of(self, entities: Ints) -> Ints:
        """Each entity's type as a place in `TYPE_NAMES`: that of its entry, or else its article's likeliest."""
        articles, kinds = self.articles_of(entities), np.full(len(entities), UNKNOWN)
        if self.wiki is not None:
            kinds[articles != NIL] = likeliest(self.wiki.types.probabilities(articles[articles != NIL]), 0.5)
        for number, catalogue in enumerate(self.catalogues, 1):
            its = np.flatnonzero(entities // _ROWS == number)
            told = catalogue["entity.kind"].take(entities.take(its) % _ROWS)
            kinds[its] = np.where(told == UNKNOWN, kinds.take(its), told)
        return kinds

    def are_own(self, entities: Ints) -> Bools:
        return entities >= _ROWS

    def standing_for(self, entities: Ints) -> Ints:
        """The entity that links give for each: the user's entry for an article, and no entry that labels added."""
        entities, articles = entities.copy(), self.articles_of(entities)
        for number, catalogue in enumerate(self.catalogues, 1):
            its = np.flatnonzero(entities // _ROWS == number)
            added = its[~catalogue["entity.is_own"].take(entities.take(its) % _ROWS)]
            entities[added] = np.where(articles.take(added) == NIL, UNKNOWN_ENTITY, articles.take(added))
        for catalogue in reversed(self.catalogues):
            rows = catalogue.entries_of(np.where(entities < _ROWS, entities, NIL))
            entities = np.where(rows == NIL, entities, self.numbers_of(catalogue, rows))
        return entities

    def link_fields(self, entities: Ints, titles_in: str | None = None) -> list[dict[str, Any]]:
        """For each entity, the fields of a `Link` that depend on it alone."""
        described: list[dict[str, Any]] = []
        wiki, ids, qids = self.wiki, [], []
        if wiki is not None:
            ids, qids = wiki.ids_of(entities).tolist(), wiki.qids_of(entities).tolist()
        for at, number in enumerate(entities.tolist()):
            if number < 0:
                described.append({"title": None, "url": None, "qid": None})
            elif wiki is not None and number < _ROWS:
                title = wiki.titles.string(number)
                url, qid = article_url(wiki.article_url, title) or None, lookup.as_qid(qids[at])
                described.append(
                    {"title": title, "url": url, "qid": qid, "entity_id": str(ids[at]), "source": WIKI}
                )
            else:
                entry = self._entry(number)
                fields = {"title": entry.title, "url": entry.url or None, "qid": entry.qid}
                described.append(fields | {"entity_id": entry.id, "source": OWN})
                if entry.type:
                    described[-1]["type"] = entry.type
        if wiki is not None and titles_in:
            titles = lookup.titles_in(wiki, titles_in, self.articles_of(entities))
            for fields, its_title in zip(described, titles, strict=True):
                fields["title_in"] = its_title
        return described

    def facts_of(self, entities: Ints) -> list[dict[str, FieldValue]]:
        """The `fields` of each entity. What an entry leaves empty comes from the article that it is the same as."""
        keys, articles = {name: folded(name) for name in self.fields}, self.articles_of(entities)
        points = self.wiki.coordinates.of(articles).tolist() if self.wiki else [()] * len(entities)
        facts = []
        for number, article, point in zip(entities.tolist(), articles.tolist(), points, strict=True):
            known: dict[str, FieldValue] = {
                axis: degrees for axis, degrees in zip(AXES, point, strict=False) if not math.isnan(degrees)
            }
            if number >= _ROWS:
                own = self.catalogues[number // _ROWS - 1].fields(number % _ROWS)
                known[DESCRIPTION] = self._entry(number).description or None
                known |= {key: value for key, value in own.items() if value is not None}
            elif self.wiki and article != NIL and DESCRIPTION in keys.values():
                known[DESCRIPTION] = self.wiki.descriptions.string(article) or None
            facts.append({name: known.get(key) for name, key in keys.items()})
        return facts

    def entity(self, number: int | None) -> Entity | None:
        if number is None or number < 0:
            return None
        entity = lookup.entity_at(self.wiki, number) if self.wiki and number < _ROWS else self._entry(number)
        return replace(entity, fields=self.facts_of(np.array([number]))[0]) if self.fields else entity

    def _read_entry(self, number: int) -> Entity:
        """What the entry leaves empty comes from the article that it is the same as."""
        catalogue, row = self.catalogues[number // _ROWS - 1], number % _ROWS
        entry = catalogue.entry(row)
        article = self.entity(int(catalogue["entity.article"][row])) if self.wiki else None
        article = article or Entity(entry.id, entry.name, "", None, "", False, False, 0)
        return replace(
            article,
            id=entry.id,
            title=entry.name,
            url=entry.url or article.url,
            description=entry.description or article.description,
            source=OWN,
            type=entry.type or article.type,
        )

    def find(self, names: Sequence[str]) -> list[int | None]:
        """Each name as an own id; else as a title or a Wikidata id; else as the name of just one own entry."""
        found = []
        for name, own, titled in zip(names, self.by_id(names), self.by_title(names), strict=True):
            ways = (
                (own, titled)
                if own is not None or titled is not None
                else (self.by_qid(name), self.by_name(name))
            )
            found.append(next((each for each in ways if name and each is not None), None))
        return found

    def by_id(self, ids: Sequence[str]) -> list[int | None]:
        found: list[int | None] = [None] * len(ids)
        for number, catalogue in enumerate(self.catalogues, 1):
            for at, row in enumerate(catalogue.rows_of_ids(ids) if ids else ()):
                found[at] = found[at] if row is None else number * _ROWS + row
        return found

    def by_title(self, titles: Sequence[str]) -> list[int | None]:
        """Redirects are followed."""
        if self.wiki is None or not titles:
            return [None] * len(titles)
        return self._of_articles(lookup.rows_of_titles(self.wiki, titles))

    def by_qid(self, qid: str) -> int | None:
        return None if self.wiki is None else self._of_articles([lookup.row_of_qid(self.wiki, qid)])[0]

    def by_name(self, name: str) -> int | None:
        numbered = enumerate(self.catalogues, 1)
        named = [number * _ROWS + row for number, each in numbered for row in each.rows_named(name)]
        return named[0] if len(named) == 1 else None

    def merged(self) -> Iterator[MergedEntry]:
        for catalogue in self.catalogues:
            columns = (catalogue[f"merged.{name}"].tolist() for name in ("entity", "article", "score"))
            for row, article, score in zip(*columns, strict=True):
                if self.wiki is not None and catalogue["entity.is_own"][row]:
                    entry = catalogue.entry(row)
                    yield MergedEntry(entry.id, entry.name, self.wiki.titles.string(article), round(score, 4))

    def knows(self, names: Sequence[str]) -> Bools:
        """Whether the wiki's dictionary or a catalogue has each name."""
        keys = Texts.of(names).keys()
        is_known = np.zeros(len(keys), np.bool_) if self.wiki is None else self.wiki.names.find(keys)[1]
        for catalogue in self.catalogues:
            is_known[catalogue.names_spelt(names, 1)[0]] = True
        return is_known

    def _of_articles(self, rows: Sequence[int | None]) -> list[int | None]:
        entities = self.standing_for(np.array([NIL if row is None else row for row in rows], np.int64))
        return [None if number == NIL else number for number in entities.tolist()]

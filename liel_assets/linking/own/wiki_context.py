"""Whether a text clearly means the wiki's entity, and not the entry that has the same name."""

from collections.abc import Sequence

import numpy as np

from liel_assets.catalogue.entries import Entry
from liel_assets.compute.arrays import Floats, Ints, sums
from liel_assets.linking.batches.bags import Bags
from liel_assets.linking.models.network import saturated
from liel_assets.linking.own.context import Context
from liel_assets.linking.own.targets import rows_of_titles
from liel_assets.results import Link
from liel_assets.store.index import Index
from liel_assets.text.texts import Texts

# Nine in ten names that are put into unrelated news get less support than this from its words.
CLEAR_SUPPORT = 0.1
RELATED_SUPPORT = 0.1  # from each entity nearby whose page links to this one's, or is linked from it
_NEIGHBOURS = np.array([-3, -2, -1, 1, 2, 3])
_WORDS, _LINKS = 200, 1000  # read for an entity


class WikiContext:
    """`links` and `passage` describe all mentions of a batch, of which the `contested` ones have a link."""

    def __init__(self, wiki: Index, links: Sequence[Link | None], passage: Ints, contested: Ints) -> None:
        self._wiki = wiki
        near = np.clip(contested[:, None] + _NEIGHBOURS, 0, len(links) - 1)
        needed = {at: link for at in np.union1d(contested, near).tolist() if (link := links[at])}
        rows = np.full(len(links), -1)
        rows[list(needed)] = rows_of_titles(wiki, [link.title or "" for link in needed.values()])
        self._rows = rows.take(contested)
        self._near = np.where(passage.take(near) == passage.take(contested)[:, None], rows.take(near), -1)
        self._names = [needed[at].text for at in contested.tolist()]

    def doubts(self, entries: Sequence[Entry], context: Context, starts: Ints, ends: Ints) -> Floats:
        """From 0 to 1 for each contested mention. An entry that is described as the wiki's entity is, has none."""
        profiles = self._profiles()
        support = context.wiki_support(profiles, starts, ends) + RELATED_SUPPORT * self._related()
        described = self._words_of([entry.description for entry in entries])
        weights = self._wiki.vocabulary.weights.take(described.items)
        shared = weights * (profiles.weight_of(described.bag, described.items) > 0)
        alike = sums(described.bag, shared, len(entries)) / (
            sums(described.bag, weights, len(entries)) + 1e-9
        )
        return saturated(support**2, CLEAR_SUPPORT**2) * np.clip(2 - 3 * alike, 0, 1)

    def _profiles(self) -> Bags:
        """The words of each entity's page and of the links to it, as a unit vector, without the mention's."""
        parts = []
        for table in (self._wiki.page_terms, self._wiki.link_contexts):
            bag, places = table.take(self._rows, _WORDS)
            words = table["word"].take(places)
            parts.append((bag, words, self._wiki.vocabulary.tf_idf(words, table["count"].take(places))))
        profiles = Bags(len(self._rows), *map(np.concatenate, zip(*parts, strict=True)))
        profiles.weights[self._words_of(self._names).weight_of(profiles.bag, profiles.items) > 0] = 0
        profiles.weights /= profiles.norms(profiles.weights).take(profiles.bag)
        return profiles

    def _related(self) -> Floats:
        """How many of the entities nearby are joined to each by a link."""
        mention, slot = np.nonzero((self._near >= 0) & (self._near != self._rows[:, None]))
        near = Bags(len(self._rows), mention, self._near[mention, slot])
        is_related = np.zeros(len(near.items))
        for table in (self._wiki.outlinks, self._wiki.inlinks):
            is_related[near.overlap(np.arange(near.size), table, "entity", self._rows, _LINKS).in_bag] = 1
        return sums(near.bag, is_related, near.size)

    def _words_of(self, strings: Sequence[str]) -> Bags:
        texts = Texts.of(strings)
        return Bags(len(strings), texts.words.text, self._wiki.vocabulary.ids(texts.tokens))

"""What the words around a mention say: for a catalogue's entry, and for the wiki's entity of the same name."""

from collections.abc import Sequence

import numpy as np

from liel_assets.catalogue.terms import Terms
from liel_assets.compute.arrays import Bools, Floats, Ints, pack, sums, unpack
from liel_assets.compute.lazy import lazy
from liel_assets.linking.batches.bags import Bags
from liel_assets.store.index import Index
from liel_assets.store.rows import Rows
from liel_assets.text.texts import Texts

HALF_DISTANCE = 20  # words from the mention, at which a word counts half
_FAMILIAR_SHARE, _FAMILIAR_COUNT = 3e-7, 3


class Occurrences:
    """Where each item stands among the words of some texts."""

    def __init__(self, items: Ints, offsets: Ints) -> None:
        self._keys = np.sort(pack(items, np.arange(len(items))))
        self._offsets = offsets

    def nearness(self, items: Ints, first: Ints, stop: Ints) -> Floats:
        """From 0 to 1: how near each item comes to the words `first:stop`, in their text and outside them."""
        nearest = np.zeros(len(items))
        if not len(self._keys):
            return nearest
        text = self._offsets.searchsorted(first, "right")
        opening, closing = self._offsets.take(text - 1), self._offsets.take(text, mode="clip")
        for edge, side in ((first, -1), (stop, 0)):
            item, word = unpack(
                self._keys.take(self._keys.searchsorted(pack(items, edge)) + side, mode="clip")
            )
            is_near = (
                (item == items) & (word >= opening) & (word < closing) & ((word < first) | (word >= stop))
            )
            np.maximum(nearest, is_near * HALF_DISTANCE / (HALF_DISTANCE + np.abs(word - edge)), out=nearest)
        return nearest


class Context:
    """The texts of a batch. Mentions are given by their positions in the joined texts."""

    def __init__(self, texts: Sequence[str], wiki: Index | None) -> None:
        self._texts, self.wiki = texts, wiki

    @lazy
    def terms(self) -> Terms:
        return Terms.of(self._texts)

    @lazy
    def _own_words(self) -> Occurrences:
        return Occurrences(self.terms.context_keys, self.terms.offsets)

    @lazy
    def _wiki_words(self) -> Occurrences:
        assert self.wiki is not None
        texts = self.terms.texts
        return Occurrences(self.wiki.vocabulary.ids(texts.tokens), texts.words.offsets)

    def wiki_words(self, texts: Texts, positions: Ints) -> Ints:
        """The wiki's id of the word at each position."""
        assert self.wiki is not None
        return self.wiki.vocabulary.ids(
            texts.tokens.take(texts.words.starts.searchsorted(positions, "right") - 1)
        )

    def is_familiar(self, texts: Texts, positions: Ints) -> Bools:
        """Whether the wiki's prose uses the word at each position: "Thomas", but not "Norvale"."""
        if self.wiki is None:
            return np.zeros(len(positions), np.bool_)
        counts = self.wiki.vocabulary.frequencies(self.wiki_words(texts, positions))
        return counts >= max(_FAMILIAR_COUNT, _FAMILIAR_SHARE * self.wiki.vocabulary.total)

    def support(self, prose: Rows, entities: Ints, starts: Ints, ends: Ints) -> Floats:
        """The weight of the words of each entity's `prose` that stand near its mention."""
        pair, places = prose.take(entities)
        if not len(pair):
            return np.zeros(len(entities))
        first, stop = (self.terms.starts.searchsorted(each).take(pair) for each in (starts, ends))
        nearness = self._own_words.nearness(prose["word"].take(places), first, stop)
        return sums(pair, nearness * prose["weight"].take(places), len(entities))

    def wiki_support(self, profiles: Bags, starts: Ints, ends: Ints) -> Floats:
        """`support` for the wiki's entities, one for each of `profiles`."""
        words = self.terms.texts.words.starts
        first, stop = (words.searchsorted(each).take(profiles.bag) for each in (starts, ends))
        nearness = self._wiki_words.nearness(profiles.items, first, stop)
        return sums(profiles.bag, nearness * profiles.weights, profiles.size)

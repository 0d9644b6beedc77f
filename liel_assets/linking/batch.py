"""Sections and their mentions as arrays, which is how every model sees them."""

from collections.abc import Sequence

import numpy as np

from liel_assets.arrays import Floats, Ints, owners, ranges
from liel_assets.lazy import lazy
from liel_assets.linking.bags import Bags
from liel_assets.linking.sections import NOT_HELD_OUT, Section
from liel_assets.linking.types.features import context_features, name_features, neighbours, scores
from liel_assets.store.index import Index
from liel_assets.text.texts import Texts

NO_NAME = -1


class WordBags(Bags):
    """Bags of words without stop words. `values` are tf-idf, scaled so that each bag has length 1."""

    def __init__(self, index: Index, size: int, bag: Ints, words: Ints) -> None:
        content = index.vocabulary.weights.take(words) > 0
        super().__init__(size, bag[content], words[content])
        values = index.vocabulary.tf_idf(self.items, self.weights)
        self.values: Floats = values / self.norms(values)[self.bag]


class Batch:
    """For each mention: its `section`, its `name` and `antecedent` in `names`, and its words in `words`.

    A name stands once in `names`, however often it is mentioned, so it is looked up once.
    """

    def __init__(self, index: Index, sections: Sequence[Section]) -> None:
        self.index = index
        self.texts = Texts.of([section.text for section in sections])
        self.held_out = np.array([section.held_out for section in sections])
        self.section = owners(np.array([len(section.spans) for section in sections]))
        spans = np.array([span for section in sections for span in section.spans], np.int64).reshape(-1, 2)
        self.starts, self.ends = (spans + self.texts.starts[self.section, None]).T

        numbers: dict[tuple[str, bool], int] = {}
        names, longer = [], []
        for section in sections:
            masked = section.held_out != NOT_HELD_OUT
            for (start, end), antecedent in zip(section.spans, section.antecedents, strict=True):
                names.append(numbers.setdefault((section.text[start:end], masked), len(numbers)))
                longer.append(
                    numbers.setdefault((antecedent, masked), len(numbers)) if antecedent else NO_NAME
                )
        self.name, self.antecedent = np.array(names, np.int64), np.array(longer, np.int64)
        self.names = Texts.of([" ".join(name.split()) for name, _ in numbers])
        self.name_is_held_out = np.array([masked for _, masked in numbers], np.bool_)

    def __len__(self) -> int:
        return len(self.section)

    @lazy
    def words(self) -> Ints:
        return self.index.vocabulary.ids(self.texts.tokens)

    @lazy
    def first_word(self) -> Ints:
        return self.texts.words.ends.searchsorted(self.starts, side="right")

    @lazy
    def end_word(self) -> Ints:
        return np.maximum(self.texts.words.starts.searchsorted(self.ends), self.first_word)

    @lazy
    def section_bags(self) -> WordBags:
        return WordBags(self.index, len(self.texts), self.texts.words.text, self.words)

    @lazy
    def type_scores(self) -> tuple[Floats, Floats]:
        """The log-odds of each type, for each name by its own words, and for each mention by its neighbours."""
        types, around = self.index.types, neighbours(self.texts.tokens, self.first_word, self.end_word)
        # In the wiki a name without neighbours is mostly a work in a list. In a table or a query it may be anything.
        by_context = scores(types.contexts, context_features(around)) * around.any(axis=1, keepdims=True)
        return scores(types.names, name_features(self.names)), by_context

    def window_bags(self, width: int, bag: Ints | None = None, mentions: Ints | None = None) -> WordBags:
        """The `width` words on each side of each mention, without its own. Several may share a `bag`."""
        mentions = np.arange(len(self)) if mentions is None else mentions
        bag = mentions if bag is None else bag
        first, end, section = self.first_word[mentions], self.end_word[mentions], self.section[mentions]
        limits = self.texts.words.offsets
        before, after = (
            np.minimum(width, first - limits[section]),
            np.minimum(width, limits[section + 1] - end),
        )
        lengths = np.concatenate([before, after])
        words = self.words.take(ranges(np.concatenate([first - before, end]), lengths))
        return WordBags(
            self.index, int(bag.max(initial=-1)) + 1, np.concatenate([bag, bag]).repeat(lengths), words
        )

    def own_page_masked(self, entities: Ints, sections: Ints) -> Ints:
        """Rows for tables of page text: a held-out page's own row becomes an empty one while it is scored."""
        return np.where(entities == self.held_out[sections], len(self.index), entities)

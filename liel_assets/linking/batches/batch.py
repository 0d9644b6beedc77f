"""Sections and their mentions as arrays, which is how every model sees them."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from liel_assets.compute.arrays import Floats, Ints
from liel_assets.compute.compiling import kernel
from liel_assets.compute.lazy import lazy
from liel_assets.linking.batches.sections import NOT_HELD_OUT, Section
from liel_assets.linking.batches.word_bags import WordBags
from liel_assets.linking.mentions.qualifiers import with_qualifiers
from liel_assets.linking.types.features import context_features, name_features, neighbours, scores
from liel_assets.store.index import Index
from liel_assets.store.rows import Ragged
from liel_assets.text.texts import Texts

NO_NAME = -1


class _Centres(NamedTuple):
    """For each window: the bag that it fills, and the words `first:end` of a section that it lies around."""

    bag: Ints
    section: Ints
    first: Ints
    end: Ints


class Batch:
    """For each mention: its `section`, its `name` and `antecedent` in `names`, and its words in `words`.

    A name stands once in `names`, however often it is mentioned, so it is looked up once.
    """

    def __init__(
        self, index: Index, sections: Sequence[Section], joined: Callable[[list[str]], Texts] = Texts.of
    ) -> None:
        self.index, sections = index, with_qualifiers(index, sections)
        self.texts = joined([section.text for section in sections])
        self.held_out = np.array([section.held_out for section in sections])
        numbers: dict[tuple[str, bool], int] = {}
        mentions: list[int] = []
        for number, (section, shift) in enumerate(zip(sections, self.texts.starts.tolist(), strict=True)):
            masked = section.held_out != NOT_HELD_OUT
            for (start, end), antecedent in zip(section.spans, section.antecedents, strict=True):
                name = numbers.setdefault((section.text[start:end], masked), len(numbers))
                longer = numbers.setdefault((antecedent, masked), len(numbers)) if antecedent else NO_NAME
                mentions += number, name, longer, start + shift, end + shift
        self.mentions = np.array(mentions, np.int64).reshape(-1, 5).T.copy()
        self.section, self.name, self.antecedent, self.starts, self.ends = self.mentions
        self.names = Texts.of([" ".join(name.split()) for name, _ in numbers])
        self.name_has_comma = np.array([", " in name for name, _ in numbers], np.bool_)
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
        each, starts = np.arange(len(self.texts)), self.texts.words.offsets[:-1]
        return self._bags(_Centres(each, each, starts, starts), len(self.words), most=1)

    @lazy
    def type_scores(self) -> tuple[Floats, Floats]:
        """The log-odds of each type, for each name by its own words, and for each mention by its neighbours."""
        types, around = self.index.types, neighbours(self.texts.tokens, self.first_word, self.end_word)
        # In the wiki a name without neighbours is mostly a work in a list. In a table or a query it may be anything.
        by_context = scores(types.contexts, context_features(around))
        by_context[around[:, 1] | around[:, 2] == 0] = 0
        return scores(types.names, name_features(self.names)), by_context

    def window_bags(self, width: int, bag: Ints | None = None, most: int = 1) -> WordBags:
        """The `width` words on each side of each mention, without its own.

        Several mentions may share a `bag`, of which the first `most` are read. No number of a bag is skipped.
        """
        bag = np.arange(len(self)) if bag is None else bag
        return self._bags(_Centres(bag, self.section, self.first_word, self.end_word), width, most)

    def _bags(self, centres: _Centres, width: int, most: int) -> WordBags:
        sections = Ragged(self.texts.words.offsets, self.words)
        return WordBags(self.index, *_windows(centres, width, most, sections, self._rarity))

    @lazy
    def _rarity(self) -> Floats:
        return self.index.vocabulary.weights.take(self.words)

    def own_page_masked(self, entities: Ints, sections: Ints) -> Ints:
        """Rows for tables of page text: a held-out page's own row becomes an empty one while it is scored."""
        return np.where(entities == self.held_out[sections], len(self.index), entities)


@kernel()
def _windows(
    centres: _Centres, width: int, most: int, sections: Ragged, rarity: Floats
) -> tuple[int, Ints, Ints]:
    """The number of bags, and the bag and the id of each word in the windows that is no stop word."""
    bags, section, first, end = centres
    offsets, words = sections
    room, read, size, filled = 0, np.zeros(len(bags)), 0, 0
    for at in range(len(bags)):
        room += min(2 * width, offsets[section[at] + 1] - offsets[section[at]])
    bag_of, found = np.empty(room + 1, np.int64), np.empty(room + 1, np.int64)
    for at in range(len(bags)):
        size += read[bags[at]] == 0
        read[bags[at]] += 1
        if read[bags[at]] <= most:
            low, high = offsets[section[at]], offsets[section[at] + 1]
            for word in range(max(first[at] - width, low), min(end[at] + width, high)):
                bag_of[filled], found[filled] = bags[at], words[word]
                filled += ((word < first[at]) | (word >= end[at])) & (rarity[word] > 0)
    return size, bag_of[:filled], found[:filled]

"""Sections and their mentions as arrays, which is how every model sees them."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from liel_assets.compute.arrays import Floats, Ints
from liel_assets.compute.compiling import helper, kernel
from liel_assets.compute.lazy import lazy
from liel_assets.linking.batches.sections import NOT_HELD_OUT, Section
from liel_assets.linking.batches.windows import Windows, section_words, window_words
from liel_assets.linking.batches.word_bags import WordBags
from liel_assets.linking.mentions.qualifiers import with_qualifiers
from liel_assets.linking.types.features import (
    Features,
    context_features,
    name_features,
    neighbours_of,
    summed_weights,
)
from liel_assets.store.index import Index
from liel_assets.store.index_tables import IndexTables
from liel_assets.text.characters import Codes
from liel_assets.text.texts import Texts

NO_NAME = -1


class Batch:
    """For each mention: its `section`, its `name` and `antecedent` in `names`, and its place in `texts`.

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
        # Shape (5, mentions), for kernels: the three numbers, and then the start and the end.
        self.mentions = np.array(mentions, np.int64).reshape(-1, 5).T.copy()
        self.section, self.name, self.antecedent = self.mentions[0], self.mentions[1], self.mentions[2]
        self.names = Texts.of([" ".join(name.split()) for name, _ in numbers])
        self.name_has_comma = np.array([", " in name for name, _ in numbers], np.bool_)
        self.name_is_held_out = np.array([masked for _, masked in numbers], np.bool_)

    def __len__(self) -> int:
        return len(self.section)

    @lazy
    def _words(self) -> Ints:
        starts, ends, _ = self.texts.words
        return _words_of(self.mentions, starts, ends)

    @property
    def first_word(self) -> Ints:
        return self._words[0]

    @property
    def end_word(self) -> Ints:
        return self._words[1]

    @lazy
    def type_scores(self) -> tuple[Floats, Floats]:
        """The log-odds of each type, for each name by its own words, and for each mention by its neighbours."""
        return _type_scores(self.index.tables, name_features(self.names), self.texts.tokens, self._words)

    @lazy
    def section_bags(self) -> WordBags:
        return WordBags(
            self.index, *section_words(self.index.tables, self.texts.tokens, self.texts.words.offsets)
        )

    def window_bags(self, width: int) -> WordBags:
        """The `width` words on each side of each mention, without its own."""
        return WordBags(
            self.index, *window_words(self.index.tables, self.windows(np.arange(len(self))), width, 1)
        )

    def windows(self, bag: Ints) -> Windows:
        """Several mentions may share a `bag`. No number of a bag is skipped."""
        return Windows(self.texts.tokens, self.texts.words.offsets, self.section, self._words, bag)

    def own_page_masked(self, entities: Ints, sections: Ints) -> Ints:
        return own_page_masked(entities, self.held_out[sections], len(self.index))


@helper
def own_page_masked(entity: Any, held_out: Any, empty_row: int) -> Any:
    """The row for tables of page text: a held-out page's own row becomes an empty one while it is scored."""
    return entity + (entity == held_out) * (empty_row - entity)


@kernel()
def _words_of(mentions: Ints, starts: Ints, ends: Ints) -> Ints:
    """Shape (2, mentions): the first word of each, and the word after its last."""
    words, first = np.empty((2, mentions.shape[1]), np.int64), 0
    for at in range(mentions.shape[1]):
        while first > 0 and ends[first - 1] > mentions[3, at]:
            first -= 1
        while first < len(ends) and ends[first] <= mentions[3, at]:
            first += 1
        end = first
        while end < len(starts) and starts[end] < mentions[4, at]:
            end += 1
        words[0, at], words[1, at] = first, end
    return words


@kernel()
def _type_scores(index: IndexTables, of_names: Features, tokens: Codes, words: Ints) -> tuple[Floats, Floats]:
    around = neighbours_of(tokens, words[0], words[1])
    by_context = summed_weights(index.types.contexts, context_features(around))
    # In the wiki a name without neighbours is mostly a work in a list. In a table or a query it may be anything.
    for at in range(len(around)):
        for kind in range(4 * (around[at, 1] | around[at, 2] == 0)):
            by_context[at, kind] = 0
    return summed_weights(index.types.names, of_names), by_context

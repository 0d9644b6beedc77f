"""How each word of some texts is written, and how the wiki writes it."""

from functools import cache

import numpy as np

from liel_assets.arrays import Bools, Floats, Ints, find, range_sums
from liel_assets.lazy import lazy
from liel_assets.linking.candidates.padding import SUFFIX_WEIGHT, is_capitalised_abbreviation, suffix_weights
from liel_assets.store import usage
from liel_assets.store.index import Index
from liel_assets.store.vocabulary import LOWER_CASE
from liel_assets.text import characters as chars
from liel_assets.text import gaps
from liel_assets.text.cldr import calendar
from liel_assets.text.texts import ALL_CAPS, CAPITALISED, OPENS_SENTENCE, Texts

_LONGEST_ABBREVIATION = 5
_NO_WORD = np.array([False])


class Words:
    """Arrays with one value for each word. Training hides the case of some texts, to learn scripts without it."""

    def __init__(self, index: Index, texts: Texts, use_case: bool = True) -> None:
        self.index, self.texts = index, texts
        self.starts, self.ends, _ = texts.words
        self.text = texts.words.text
        self.ids = index.vocabulary.ids(texts.tokens)
        self.has_case = texts.has(chars.UPPER | chars.LOWER, self.starts) & use_case
        self.all_caps = (texts.tokens & ALL_CAPS != 0) & use_case
        self.starts_upper = (texts.tokens & CAPITALISED != 0) & use_case
        self.usually_capitalised = index.vocabulary.capitalised_shares(self.ids) * self.has_case
        self.rarity = index.vocabulary.weights.take(self.ids)
        self.is_stop = self.rarity == 0

    def __len__(self) -> int:
        return len(self.ids)

    @lazy
    def capitalised(self) -> Bools:
        """Also "iPhone"."""
        return self.starts_upper | (
            self.has_case & self.texts.has(chars.UPPER, self.starts + (self.letters > 1))
        )

    @lazy
    def count_capitals(self) -> Ints:
        return range_sums(self.texts.entries & chars.UPPER != 0, self.starts, self.ends)

    @lazy
    def letters(self) -> Ints:
        return self.ends - self.starts

    @lazy
    def is_number(self) -> Bools:
        return self.texts.has(chars.DIGIT, self.starts)

    @lazy
    def is_symbol(self) -> Bools:
        return self.texts.has(chars.ALONE, self.starts)

    @lazy
    def caseless(self) -> Bools:
        return ~(self.has_case | self.is_number | self.is_symbol)

    @lazy
    def frequency(self) -> Floats:
        return self.index.vocabulary.frequencies(self.ids)

    @lazy
    def place_rates(self) -> Floats:
        """Shape (words, PLACES): how often the word stands in each place of `usage`, for one that is so written."""
        written = self.frequency - self.index.vocabulary.counts[:, LOWER_CASE][self.ids] * self.capitalised
        places = self.index.usage.counts(self.ids)
        rates = places / (self.frequency + 3)[:, None]
        rates[:, : usage.BEFORE] = places[:, : usage.BEFORE] / (written + 3)[:, None]
        return np.minimum(rates, 1)

    @lazy
    def in_names(self) -> Floats:
        """How often the word is part of a linked name."""
        return np.minimum(self.place_rates[:, : usage.BEFORE] @ np.ones(usage.BEFORE), 1)

    @lazy
    def is_abbreviation(self) -> Bools:
        """An initial, or a short word that the wiki nearly always ends with a full stop."""
        stopped = self.index.usage.stopped(self.ids) > 0.55 * self.frequency + 3
        stopped |= (
            self.starts_upper
            & ~self.all_caps
            & is_capitalised_abbreviation(self.index, self.ids, self.letters)
        )
        return (self.starts_upper & (self.letters == 1)) | (stopped & (self.letters <= _LONGEST_ABBREVIATION))

    @lazy
    def is_suffix(self) -> Bools:
        """Whether each word would add next to nothing at the end of a name, as "Ltd" would."""
        return self.capitalised & (suffix_weights(self.index, self.ids, self.letters) < SUFFIX_WEIGHT)

    @lazy
    def gaps(self) -> Ints:
        return gaps.gaps_before(self.texts)

    @lazy
    def after_abbreviation(self) -> Bools:
        """Whether the full stop before each word is an abbreviation's, and seems not to end the sentence too."""
        is_common = self.starts_upper & (self.usually_capitalised < 0.2) & (self.letters > 1)
        return (self.gaps[:-1] == gaps.FULL_STOP) & previous(self.is_abbreviation) & ~is_common

    @lazy
    def opens(self) -> Bools:
        """Whether each word opens a sentence, a line or a table's cell."""
        return ((self.texts.tokens & OPENS_SENTENCE != 0) & ~self.after_abbreviation) | (
            self.gaps[:-1] == gaps.WALL
        )

    @lazy
    def joined(self) -> Bools:
        """Whether each word may be of one name with the word before, and then False."""
        return np.append((self.gaps[:-1] <= gaps.APOSTROPHE) | self.after_abbreviation, False)

    @lazy
    def is_name(self) -> Bools:
        """Capitalised, and not only for opening a sentence."""
        return self.capitalised & (~self.opens | (self.usually_capitalised > 0.15))

    @lazy
    def _calendar(self) -> tuple[Bools, Bools]:
        weekday, month, short = (
            find(known, self.texts.tokens >> 3)[1] for known in _calendar_tokens(self.index.lang)
        )
        near = self.gaps[1:] <= gaps.FULL_STOP
        by_number = previous(self.is_number & near) | (following(self.is_number) & near)
        is_date = weekday | ((month | short) & by_number)
        return is_date, is_date | month

    @property
    def is_date(self) -> Bools:
        """A weekday, or a month with a number beside it."""
        return self._calendar[0]

    @property
    def may_be_date(self) -> Bools:
        """Also any other month, which could be a surname."""
        return self._calendar[1]

    def count(self, flags: Bools, first: Ints, last: Ints) -> Ints:
        """How many words from `first` to `last` have a flag."""
        return range_sums(flags, first, last + 1)


class Reader:
    """Makes `Words`, and keeps the last: most texts go to the detector as they went to have their case restored."""

    def __init__(self, index: Index) -> None:
        self.index = index
        self._last: tuple[list[str], Words] | None = None

    def words(self, texts: list[str]) -> Words:
        if self._last is None or self._last[0] != texts:
            self._last = texts, Words(self.index, Texts.of(texts))
        return self._last[1]


@cache
def _calendar_tokens(lang: str) -> list[Ints]:
    """The tokens of each kind of name in the calendar, for names of one word."""
    kinds = [Texts.of(names) for names in calendar(lang)]
    return [np.unique(each.tokens[np.diff(each.words.offsets)[each.words.text] == 1] >> 3) for each in kinds]


def previous(values: Bools) -> Bools:
    """Each word's neighbour's flag; False for the first."""
    return np.concatenate([_NO_WORD, values])[:-1]


def following(values: Bools) -> Bools:
    return np.concatenate([values, _NO_WORD])[1:]

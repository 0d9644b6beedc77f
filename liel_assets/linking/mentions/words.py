"""How each word of some texts is written, and how the wiki writes it."""

import math
from functools import cache

import numpy as np

from liel_assets.compute.arrays import Array, Bools, Floats, Ints, find, range_sums
from liel_assets.compute.compiling import kernel
from liel_assets.compute.lazy import column, lazy
from liel_assets.linking.candidates.padding import SUFFIX_WEIGHT, is_capitalised_abbreviation, suffix_weights
from liel_assets.linking.models.network import blank_table
from liel_assets.store import usage
from liel_assets.store.index import Index
from liel_assets.store.vocabulary import CAPITAL, CAPITALS, LOWER_CASE, OPENING_CAPITAL, capitalised_share
from liel_assets.text import characters as chars
from liel_assets.text import gaps
from liel_assets.text.characters import Codes
from liel_assets.text.cldr import calendar
from liel_assets.text.everyday import RAREST_SHARE
from liel_assets.text.texts import ALL_CAPS, CAPITALISED, NO_FLAGS, OPENS_SENTENCE, Segments, Texts

_LONGEST_ABBREVIATION = 5
_NO_WORD = np.array([False])
_FLAGS = (
    "has_case all_caps starts_upper capitalised is_number is_symbol caseless "
    "is_stop is_abbreviation after_abbreviation opens is_joined"
)
_OF_EVERYDAY_USE = ("everyday", "colloquial", "capitalised_by_all")
_WORD = np.dtype(
    [(name, np.float64) for name in ("frequency", "usually_capitalised", *_OF_EVERYDAY_USE)]
    + [(name, np.int64) for name in ("letters", "count_capitals")]
    + [(name, np.bool_) for name in _FLAGS.split()],
    align=True,
)


class Words:
    """Arrays with one value for each word. Training hides the case of some texts, to learn scripts without it.

    `capitalised` also holds for "iPhone". A word `opens` a sentence, a line or a table's cell. It `is_abbreviation`
    as an initial, or as a short word that the wiki nearly always ends with a full stop, and `after_abbreviation`
    where that full stop seems not to end the sentence too.

    From 0 to 1, `everyday` is how common the word is in everyday text, and `colloquial` how much commoner than in the
    wiki. `usually_capitalised` is the wiki's share of capitals, and `capitalised_by_all` an estimate for everyday text.
    """

    letters, frequency, is_stop = column(), column(), column()
    has_case, all_caps, starts_upper, capitalised = column(), column(), column(), column()
    is_number, is_symbol, caseless = column(), column(), column()
    usually_capitalised, count_capitals = column(), column()
    is_abbreviation, after_abbreviation, opens = column(), column(), column()
    everyday, colloquial, capitalised_by_all = column(), column(), column()

    def __init__(self, index: Index, texts: Texts, use_case: bool = True) -> None:
        self.index, self.texts, vocabulary = index, texts, index.vocabulary
        self.starts, self.ends, _ = texts.words
        self.ids = vocabulary.ids(texts.tokens)
        self.rarity, self.counts = vocabulary.weights.take(self.ids), vocabulary.counts.take(self.ids, axis=0)
        self.gaps = gaps.gaps_before(texts)
        self.table = blank_table(len(self.ids), _WORD)
        _describe_case(self.table, texts.entries, texts.words, texts.tokens, use_case)
        stopped = index.usage.stopped(self.ids)
        _describe_use(
            self.table, texts.tokens, self.gaps, self.counts, self.rarity, stopped, vocabulary.unknown_share
        )
        listed = find(index.everyday.tokens, texts.tokens & NO_FLAGS)
        _describe_everyday_use(self.table, self.counts, *listed, index.everyday.shares, vocabulary.total)

    def __len__(self) -> int:
        return len(self.ids)

    @lazy
    def text(self) -> Ints:
        return self.texts.words.text

    @lazy
    def place_rates(self) -> Floats:
        """Shape (words, PLACES): how often the word stands in each place of `usage`, for one that is so written."""
        return _place_rates(self.table, self.counts, self.index.usage.counts(self.ids))

    @lazy
    def in_names(self) -> Floats:
        """How often the word is part of a linked name."""
        return np.minimum(self.place_rates[:, : usage.BEFORE] @ np.ones(usage.BEFORE), 1)

    @lazy
    def is_suffix(self) -> Bools:
        """Whether each word would add next to nothing at the end of a name, as "Ltd" would."""
        return self.capitalised & (suffix_weights(self.index, self.ids, self.letters) < SUFFIX_WEIGHT)

    @lazy
    def joined(self) -> Bools:
        """Whether each word may be of one name with the word before, and then False."""
        return np.concatenate([self.table["is_joined"], _NO_WORD])

    @lazy
    def is_name(self) -> Bools:
        """Capitalised, and not only for opening a sentence."""
        return self.capitalised & (~self.opens | (self.usually_capitalised > 0.15))

    @lazy
    def _calendar(self) -> tuple[Bools, Bools]:
        tokens = self.texts.tokens >> 3
        weekday, month, short = (find(known, tokens)[1] for known in _calendar_tokens(self.index.lang))
        if not np.count_nonzero(month | short):
            return weekday, weekday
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


@kernel()
def _describe_case(table: Array, entries: Codes, words: Segments, tokens: Codes, use_case: bool) -> None:
    """Fill in each word's length and capitals, as the text has them."""
    starts, ends, _ = words
    for at in range(len(table)):
        word, start, token = table[at], starts[at], tokens[at]
        word.letters = ends[at] - start
        for letter in range(start, ends[at]):
            word.count_capitals += entries[letter] & chars.UPPER != 0
        word.has_case = use_case & (entries[start] & (chars.UPPER | chars.LOWER) != 0)
        word.all_caps = use_case & (token & ALL_CAPS != 0)
        word.starts_upper = use_case & (token & CAPITALISED != 0)
        word.is_number, word.is_symbol = entries[start] & chars.DIGIT != 0, entries[start] & chars.ALONE != 0
        word.caseless = not (word.has_case or word.is_number or word.is_symbol)
        second = entries[start + (word.letters > 1)]
        word.capitalised = word.starts_upper | (word.has_case & (second & chars.UPPER != 0))


@kernel()
def _describe_use(
    table: Array,
    tokens: Codes,
    gaps_before: Ints,
    counts: Array,
    rarity: Floats,
    stopped: Floats,
    unknown_share: float,
) -> None:
    """Fill in how the wiki uses each word, by its `counts` (words, CASES), and so where sentences open."""
    follows_abbreviation = False
    for at in range(len(table)):
        word, token, gap, uses = table[at], tokens[at], gaps_before[at], counts[at]
        is_long = word.letters > 1
        word.is_stop = rarity[at] == 0
        word.frequency = uses[LOWER_CASE] + uses[CAPITAL] + uses[CAPITALS] + uses[OPENING_CAPITAL]
        word.usually_capitalised = capitalised_share(uses, unknown_share) * word.has_case

        is_common = word.starts_upper & (word.usually_capitalised < 0.2) & is_long
        word.after_abbreviation = (gap == gaps.FULL_STOP) & follows_abbreviation & ~is_common
        word.opens = ((token & OPENS_SENTENCE != 0) & ~word.after_abbreviation) | (gap == gaps.WALL)
        word.is_joined = (gap <= gaps.APOSTROPHE) | word.after_abbreviation
        is_stopped = (
            word.starts_upper & ~word.all_caps & is_capitalised_abbreviation(uses, stopped[at], word.letters)
        )
        is_stopped |= (stopped[at] > 0.55 * word.frequency + 3) & (word.letters <= _LONGEST_ABBREVIATION)
        word.is_abbreviation = follows_abbreviation = is_stopped | (word.starts_upper & ~is_long)


@kernel(boundscheck=True)
def _describe_everyday_use(
    table: Array, counts: Array, places: Ints, is_listed: Bools, shares: Floats, total: int
) -> None:
    """Fill in how everyday text differs from the wiki's, which has `total` words. `shares` is by a word's place."""
    for at in range(len(table)):
        word, excess = table[at], 1.0
        if is_listed[at] & word.has_case:  # without case, nothing would tell a common name from a common word
            share = np.float64(shares[places[at]])
            excess = max((share * total + 3) / (word.frequency + 3), 1.0)
            word.everyday = min(0.2 + math.log10(share / RAREST_SHARE) / 4, 1.0)
            word.colloquial = min(math.log10(excess) / 2, 1.0)
        # The uses that the wiki lacks are mostly those in lower case: "yes" is more often a band there.
        lower_case = counts[at, LOWER_CASE]
        known = counts[at, CAPITAL] + counts[at, CAPITALS] + lower_case + 1
        word.capitalised_by_all = word.usually_capitalised * known / (known + lower_case * (excess - 1))


@kernel()
def _place_rates(table: Array, counts: Array, places: Floats) -> Floats:
    """`places` counts each word in each. Within names, a capitalised word is measured by its uses with a capital."""
    rates = np.empty(places.shape, np.float64)
    for at in range(len(table)):
        word = table[at]
        written = word.frequency - counts[at, LOWER_CASE] * word.capitalised
        for place in range(places.shape[1]):
            uses = written if place < usage.BEFORE else word.frequency
            rates[at, place] = min(places[at, place] / (uses + 3), 1.0)
    return rates


class Reader:
    """Makes `Words`, and keeps the last: most texts go on as they went to have their case restored."""

    def __init__(self, index: Index) -> None:
        self.index = index
        self._last: tuple[list[str], Words] | None = None

    def words(self, texts: list[str]) -> Words:
        if self._last is None or self._last[0] != texts:
            self._last = texts, Words(self.index, Texts.of(texts))
        return self._last[1]

    def texts(self, texts: list[str]) -> Texts:
        return self._last[1].texts if self._last and self._last[0] == texts else Texts.of(texts)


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

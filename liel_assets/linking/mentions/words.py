"""How each word of some texts is written, and how the wiki writes it."""

import math
from functools import cache
from typing import Any

import numpy as np

from liel_assets.compute.arrays import Array, Bools, Floats, Ints, find
from liel_assets.compute.compiling import helper, kernel
from liel_assets.compute.lazy import column, lazy
from liel_assets.compute.prefetching import prefetch_ahead
from liel_assets.linking.candidates.padding import SUFFIX_WEIGHT, as_suffix, is_capitalised_abbreviation
from liel_assets.linking.models.network import blank_table
from liel_assets.store import usage
from liel_assets.store.index import Index
from liel_assets.store.index_tables import IndexTables
from liel_assets.store.vocabulary import (
    CAPITAL,
    CAPITALS,
    LOWER_CASE,
    OPENING_CAPITAL,
    capitalised_share,
    case_counts,
    word_id,
)
from liel_assets.text import characters as chars
from liel_assets.text import gaps
from liel_assets.text.characters import Codes
from liel_assets.text.cldr import calendar
from liel_assets.text.everyday import RAREST_SHARE
from liel_assets.text.texts import ALL_CAPS, CAPITALISED, NO_FLAGS, OPENS_SENTENCE, Texts

_LONGEST_ABBREVIATION = 5
_WEEKDAY, _MONTH, _SHORT_MONTH = 1, 2, 4
_NO_WORD = np.array([False])
_FLAGS = (
    "has_case all_caps starts_upper capitalised is_number is_symbol caseless is_code is_unspaced "
    "is_stop is_abbreviation after_abbreviation opens is_joined is_name is_suffix"
)
_OF_EVERYDAY_USE = ("everyday", "colloquial", "capitalised_by_all")
_WORD = np.dtype(
    [(name, np.float64) for name in ("frequency", "usually_capitalised", *_OF_EVERYDAY_USE)]
    + [(name, np.int64) for name in ("letters", "count_capitals", "text")]
    + [(name, np.uint32) for name in ("uses_in_capitals", "uses_in_lower_case")]
    + [("id", np.int32), ("rarity", np.float32)]
    + [(name, np.bool_) for name in _FLAGS.split()],
    align=True,
)


class Words:
    """Arrays with one value for each word. Training hides the case of some texts, to learn scripts without it.

    `capitalised` also holds for "iPhone". A word `opens` a sentence, a line or a table's cell. It `is_abbreviation`
    as an initial, or as a short word that the wiki nearly always ends with a full stop, and `after_abbreviation`
    where that full stop seems not to end the sentence too. It `is_name` if capitalised, and not only for opening a
    sentence. It `is_suffix` if it would add next to nothing at the end of a name, as "Ltd" would. One that `is_code`
    has digits and capitals, as "3M" does.

    From 0 to 1, `everyday` is how common the word is in everyday text, and `colloquial` how much commoner than in the
    wiki. `usually_capitalised` is the wiki's share of capitals, and `capitalised_by_all` an estimate for everyday text.
    """

    letters, frequency, is_stop = column(), column(), column()
    has_case, all_caps, starts_upper, capitalised = column(), column(), column(), column()
    is_number, is_symbol, caseless = column(), column(), column()
    usually_capitalised, count_capitals = column(), column()
    is_abbreviation, after_abbreviation, opens = column(), column(), column()
    everyday, colloquial, capitalised_by_all = column(), column(), column()
    is_name, is_suffix, uses_in_capitals, text = column(), column(), column(), column()

    def __init__(self, index: Index, texts: Texts, use_case: bool = True) -> None:
        self.index, self.texts, self.gaps = index, texts, gaps.gaps_before(texts)
        self.starts, self.ends, offsets = texts.words
        self.table, tokens = blank_table(len(self.starts), _WORD), texts.tokens
        _describe_case(self.table, texts.entries, self.starts, self.ends, offsets, tokens, use_case)
        _describe_use(self.table, index.tables, tokens, self.gaps, *index.everyday, index.vocabulary.total)

    def __len__(self) -> int:
        return len(self.table)

    @lazy
    def ids(self) -> Ints:
        return self.table["id"].copy()

    @lazy
    def place_rates(self) -> Floats:
        """Shape (words, PLACES): each `place_rate`."""
        return _place_rates(self.table, self.index.tables)

    @lazy
    def in_names(self) -> Floats:
        """How often the word is part of a linked name."""
        return np.minimum(self.place_rates[:, : usage.BEFORE] @ np.ones(usage.BEFORE), 1)

    @lazy
    def joined(self) -> Bools:
        """Whether each word may be of one name with the word before, and then False."""
        return np.concatenate([self.table["is_joined"], _NO_WORD])

    @lazy
    def _calendar(self) -> tuple[Bools, Bools]:
        return _dates(self.table, self.gaps, self.texts.tokens, *_calendar_tokens(self.index.lang))

    @property
    def is_date(self) -> Bools:
        """A weekday, or a month with a number beside it."""
        return self._calendar[0]

    @property
    def may_be_date(self) -> Bools:
        """Also any other month, which could be a surname."""
        return self._calendar[1]


@kernel()
def _describe_case(
    table: Array, entries: Codes, starts: Ints, ends: Ints, offsets: Ints, tokens: Codes, use_case: bool
) -> None:
    """Fill in each word's length and capitals, as the text has them."""
    text = 0
    for at in range(len(table)):
        word, start, token = table[at], starts[at], tokens[at]
        while at >= offsets[text + 1]:
            text += 1
        word.text, word.is_unspaced = text, entries[start] & chars.UNSPACED != 0
        word.letters = ends[at] - start
        for letter in range(start, ends[at]):
            word.count_capitals += entries[letter] & chars.UPPER != 0
        word.has_case = use_case & (entries[start] & (chars.UPPER | chars.LOWER) != 0)
        word.all_caps = use_case & (token & ALL_CAPS != 0)
        word.starts_upper = use_case & (token & CAPITALISED != 0)
        word.is_number, word.is_symbol = entries[start] & chars.DIGIT != 0, entries[start] & chars.ALONE != 0
        word.caseless = not (word.has_case or word.is_number or word.is_symbol)
        word.is_code = word.is_number & (entries[ends[at] - 1] & chars.UPPER != 0)
        second = entries[start + (word.letters > 1)]
        word.capitalised = word.starts_upper | (word.has_case & (second & chars.UPPER != 0))


@kernel(boundscheck=True)
def _describe_use(
    table: Array,
    index: IndexTables,
    tokens: Codes,
    gaps_before: Ints,
    everyday: Codes,
    shares: Floats,
    total: int,
) -> None:
    """Fill in how the wiki uses each word, and so where sentences open, and how everyday text differs."""
    vocabulary, used, follows_abbreviation = index.vocabulary, index.usage, False
    ids, plain = np.empty(len(table), np.int64), np.empty(len(table), np.uint32)
    for at in range(len(table)):
        ids[at], plain[at] = word_id(vocabulary, tokens[at]), tokens[at] & NO_FLAGS
    places, is_listed = find(everyday, plain)
    for at in range(len(table)):
        prefetch_ahead(vocabulary.counts.codes, ids, at)
        prefetch_ahead(vocabulary.weights, ids, at)
        prefetch_ahead(used.places.codes, ids, at)
        word, token, gap, uses = table[at], tokens[at], gaps_before[at], case_counts(vocabulary, ids[at])
        word.id, word.rarity, is_long = ids[at], vocabulary.weights[ids[at]], word.letters > 1
        word.is_stop = word.rarity == 0
        word.uses_in_capitals, word.uses_in_lower_case = uses[CAPITALS], uses[LOWER_CASE]
        word.frequency = uses[LOWER_CASE] + uses[CAPITAL] + uses[CAPITALS] + uses[OPENING_CAPITAL]
        word.usually_capitalised = capitalised_share(uses, index.unknown_share) * word.has_case

        is_common = word.starts_upper & (word.usually_capitalised < 0.2) & is_long
        word.after_abbreviation = (gap == gaps.FULL_STOP) & follows_abbreviation & ~is_common
        word.opens = ((token & OPENS_SENTENCE != 0) & ~word.after_abbreviation) | (gap == gaps.WALL)
        word.is_joined = (gap <= gaps.APOSTROPHE) | word.after_abbreviation
        word.is_name = word.capitalised & (~word.opens | (word.usually_capitalised > 0.15))
        stopped = usage.count_in(used, ids[at], usage.STOPPED)
        is_short_form = is_capitalised_abbreviation(uses, stopped, word.letters)
        is_stopped = word.starts_upper & ~word.all_caps & is_short_form
        is_stopped |= (stopped > 0.55 * word.frequency + 3) & (word.letters <= _LONGEST_ABBREVIATION)
        word.is_abbreviation = follows_abbreviation = is_stopped | (word.starts_upper & ~is_long)
        if word.capitalised:
            word.is_suffix = is_short_form | (as_suffix(usage.spare_at(used, ids[at], 1)) < SUFFIX_WEIGHT)
        # Without case, nothing would tell a common name from a common word.
        share = np.float64(shares[places[at]]) if is_listed[at] & word.has_case else 0.0
        _describe_everyday_use(word, uses[CAPITAL] + uses[CAPITALS], share, total)


@helper
def _describe_everyday_use(word: Any, capitalised: Any, share: float, total: int) -> None:
    """The word has this `share` of everyday text, or 0. It is `capitalised` so often among the wiki's `total` words."""
    excess = 1.0
    if share > 0:
        excess = max((share * total + 3) / (word.frequency + 3), 1.0)
        word.everyday = min(0.2 + math.log10(share / RAREST_SHARE) / 4, 1.0)
        word.colloquial = min(math.log10(excess) / 2, 1.0) if excess > 1 else 0.0
    # The uses that the wiki lacks are mostly those in lower case: "yes" is more often a band there.
    known = capitalised + word.uses_in_lower_case + 1
    word.capitalised_by_all = (
        word.usually_capitalised * known / (known + word.uses_in_lower_case * (excess - 1))
    )


@helper
def place_rate(used: usage.Usage, word: Any, place: Any) -> Any:
    """How often a word stands in a place of `usage`. Within names, a capitalised one counts its uses with a capital."""
    uses = word.frequency - word.uses_in_lower_case * (word.capitalised & (place < usage.BEFORE))
    return min(usage.count_in(used, word.id, place) / (uses + 3), 1.0)


@kernel()
def _place_rates(table: Array, index: IndexTables) -> Floats:
    rates, used = np.empty((len(table), usage.PLACES)), index.usage
    for at in range(len(table)):
        for place in range(usage.PLACES):
            rates[at, place] = place_rate(used, table[at], place)
    return rates


@kernel()
def _dates(words: Array, gaps_before: Ints, tokens: Codes, names: Codes, kinds: Ints) -> tuple[Bools, Bools]:
    """`is_date` and `may_be_date`, from the `_calendar_tokens`."""
    is_date, may_be_date = np.empty(len(words), np.bool_), np.empty(len(words), np.bool_)
    plain = np.empty(len(words), np.uint32)
    for at in range(len(words)):
        plain[at] = tokens[at] & NO_FLAGS
    places, is_listed = find(names, plain)
    for at in range(len(words)):
        kind = kinds[places[at]] if is_listed[at] else 0
        # A text's edges are walls, so a near neighbour exists.
        by_number = gaps_before[at] <= gaps.FULL_STOP and words[at - 1].is_number
        by_number |= gaps_before[at + 1] <= gaps.FULL_STOP and words[at + 1].is_number
        is_date[at] = (kind & _WEEKDAY != 0) | ((kind & (_MONTH | _SHORT_MONTH) != 0) & by_number)
        may_be_date[at] = is_date[at] | (kind & _MONTH != 0)
    return is_date, may_be_date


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
def _calendar_tokens(lang: str) -> tuple[Codes, Ints]:
    """The sorted tokens of the calendar's names of one word, and the kinds of name that each is, as flags."""
    kinds: dict[int, int] = {}
    for kind, names in zip((_WEEKDAY, _MONTH, _SHORT_MONTH), map(Texts.of, calendar(lang)), strict=True):
        for token in (names.tokens[names.words.counts[names.words.text] == 1] & NO_FLAGS).tolist():
            kinds[token] = kinds.get(token, 0) | kind
    tokens = np.array(sorted(kinds), np.uint32)
    tokens.flags.writeable = False  # as the index's are, so that one compiled `find` serves both
    return tokens, np.array([kinds[token] for token in tokens.tolist()], np.int64)


def following(values: Bools) -> Bools:
    """Each word's neighbour's flag; False for the last."""
    return np.concatenate([values, _NO_WORD])[1:]

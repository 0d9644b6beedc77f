"""The words of names and texts as a catalogue compares them: without case, accents or plural endings."""

import unicodedata
from collections.abc import Sequence
from functools import cache
from typing import Self

import numpy as np

from liel_assets.compute.arrays import Array, Bools, Ints, distinct, find, offsets_of, owners, ranges
from liel_assets.compute.lazy import lazy
from liel_assets.text import characters as chars
from liel_assets.text.characters import Codes
from liel_assets.text.hashing import Keys, SpanHasher
from liel_assets.text.texts import OPENS_SENTENCE, Texts

_ROMAN_NUMERALS = ("i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
_GREEK = range(ord("α"), ord("ω") + 1)
_WITHIN_NUMBERS = np.sort(chars.encode(".,:/-"))
_CONTEXT_LETTERS = 5


class Terms:
    """The words of some texts. An ideograph counts as a word, and so does the letter in "TNFα".

    Word `i` is `starts[i]:ends[i]` of the joined texts, and its stem is `sizes[i]` letters from `firsts[i]`.
    Methods that take `first` and `stop` describe the runs of words `first:stop`, none of which is empty.
    """

    def __init__(self, texts: Texts) -> None:
        self.texts = texts
        starts, ends, _ = texts.words
        if len(breaks := _inner_breaks(texts)):
            starts, ends = distinct(np.append(starts, breaks)), distinct(np.append(ends, breaks))
        has_letters = texts.letters_before.take(ends) > texts.letters_before.take(starts)
        self.starts, self.ends = starts[has_letters], ends[has_letters]
        self.offsets = self.starts.searchsorted(texts.offsets)
        self.owner = owners(np.diff(self.offsets))
        self.firsts = texts.letters_before.take(self.starts)
        self.sizes = _stem_sizes(texts.letters, self.firsts, texts.letters_before.take(self.ends))

    @classmethod
    def of(cls, texts: Sequence[str]) -> Self:
        return cls(Texts.of(texts))

    def __len__(self) -> int:
        return len(self.starts)

    @lazy
    def stems(self) -> Keys:
        return self.texts.letter_keys(self.firsts, self.firsts + self.sizes)

    @lazy
    def keys(self) -> Keys:
        """The key of each stem, where "II" has that of "2" and "α" that of "alpha"."""
        symbols, meanings = _spelt_symbols()
        places, is_symbol = find(symbols, self.stems)
        return np.where(is_symbol, meanings.take(places), self.stems)

    @lazy
    def context_keys(self) -> Ints:
        """A looser hash for comparing prose, which "brewery" shares with "brewed"."""
        keys = self.texts.letter_keys(self.firsts, self.firsts + np.minimum(self.sizes, _CONTEXT_LETTERS))
        return (keys >> np.uint64(33)).astype(np.int32)

    @lazy
    def segment(self) -> Ints:
        """Which of `texts.words` each word is, or is a part of."""
        return self.texts.words.starts.searchsorted(self.starts, "right") - 1

    @lazy
    def can_start(self) -> Bools:
        """A name neither starts nor ends within a Chinese word."""
        return self.starts == self.texts.words.starts.take(self.segment)

    @lazy
    def can_end(self) -> Bools:
        return self.ends == self.texts.words.ends.take(self.segment)

    @lazy
    def is_first(self) -> Bools:
        return self.offsets.take(self.owner) == np.arange(len(self))

    @lazy
    def opens_sentence(self) -> Bools:
        return self.can_start & ((self.texts.tokens.take(self.segment) & OPENS_SENTENCE) != 0)

    @lazy
    def follows_closely(self) -> Bools:
        """Whether only a space or a hyphen parts each word from the one before it."""
        before = self.texts.codes.take(self.starts - 1)
        return ((before == ord(" ")) | (before == ord("-"))) & (self.starts - shifted(self.ends, -9) == 1)

    @lazy
    def is_capitalised(self) -> Bools:
        return self.texts.has(chars.UPPER, self.starts)

    @lazy
    def is_lower(self) -> Bools:
        return self.texts.has(chars.LOWER, self.starts) & (self.characters(self.capitals_before) == 0)

    @lazy
    def is_upper(self) -> Bools:
        """Of two capitals or more, and no other letter."""
        return (self.characters(self.capitals_before) > 1) & (self.characters(self.lower_case_before) == 0)

    @lazy
    def is_ideograph(self) -> Bools:
        return self.texts.has(chars.IDEOGRAPH, self.starts)

    @lazy
    def has_digit(self) -> Bools:
        return self.characters(offsets_of((self.texts.entries & chars.DIGIT) != 0)) > 0

    @lazy
    def is_code(self) -> Bools:
        """Whether it has both digits and letters, as a model number has."""
        return self.has_digit & (self.characters(self.capitals_before + self.lower_case_before) > 0)

    @lazy
    def is_symbol(self) -> Bools:
        """Whether it is a Roman numeral or a Greek letter, or what one stands for."""
        return find(np.sort(_spelt_symbols()[1]), self.keys)[1]

    @lazy
    def is_number(self) -> Bools:
        """Whether it has a digit or is a Roman numeral."""
        return self.characters(self._digits[0]) > 0

    @lazy
    def is_initial(self) -> Bools:
        """A capital by itself between two longer capitalised words, as in "Denise M. Harlow"."""
        is_long = self.is_capitalised & (self.sizes > 1)
        is_inner = shifted(is_long) & self.follows_closely & ahead(is_long & ~self.is_first)
        is_numeral = (self.keys != self.stems) & (self.texts.codes.take(self.ends) != ord("."))
        return self.is_capitalised & (self.sizes == 1) & is_inner & ~is_numeral

    def is_content(self, function_words: Keys) -> Bools:
        """All but what may come and go inside a name: these words, "&", a possessive's "s" and an initial."""
        codes = self.texts.codes
        is_possessive = (codes.take(self.starts - 1) == ord("'")) & (self.sizes == 1)
        is_slight = is_possessive | (codes.take(self.starts) == ord("&")) | self.is_initial
        return ~(is_slight | find(function_words, self.keys)[1])

    def letters(self, first: Ints, stop: Ints) -> Keys:
        """The key of the letters and digits, as the wiki's dictionary has it."""
        return self.texts.keys(self.starts.take(first), self.ends.take(stop - 1))

    def numbers(self, first: Ints, stop: Ints) -> Keys:
        """A key of the numbers, in their order and with the punctuation between them; 0 where there are none."""
        before, hasher = self._digits
        return hasher(before.take(self.starts.take(first)), before.take(self.ends.take(stop - 1)))

    def initials(self, first: Ints, stop: Ints) -> Ints:
        """A sum of the letters of the middle initials; 0 where there are none."""
        before = offsets_of(self.is_initial * self.texts.letters.take(self.firsts))
        return before.take(np.maximum(stop - 1, first + 1)) - before.take(first + 1)

    def characters(self, before: Ints, first: Ints | None = None, stop: Ints | None = None) -> Ints:
        """How many of the characters that `before` counts each run has, or else each word."""
        if first is None or stop is None:
            return before.take(self.ends) - before.take(self.starts)
        return before.take(self.ends.take(stop - 1)) - before.take(self.starts.take(first))

    @lazy
    def capitals_before(self) -> Ints:
        """For each position, the capital letters before it."""
        return offsets_of((self.texts.entries & chars.UPPER) != 0)

    @lazy
    def lower_case_before(self) -> Ints:
        return offsets_of((self.texts.entries & chars.LOWER) != 0)

    @lazy
    def stops_before(self) -> Ints:
        """For each position, the brackets, quotes and ends of sentences before it."""
        codes = self.texts.codes
        is_stop = (self.texts.entries & chars.BARRIER) != 0
        # The full stop of "St. John" and of "Acme.com" ends no sentence.
        ends = self.ends[self.ends - self.starts > 3]
        is_mark = (codes.take(ends) == ord(".")) | (codes.take(ends) == ord(":"))
        is_stop[ends] |= is_mark & (codes.take(ends + 1, mode="clip") == ord(" "))
        return offsets_of(is_stop)

    @lazy
    def commas_before(self) -> Ints:
        return offsets_of(self.texts.codes == ord(","))

    @lazy
    def _digits(self) -> tuple[Ints, SpanHasher]:
        """For each position the digits before it, and hashes of those with what joins each to its neighbours."""
        codes, is_digit = self.texts.codes, (self.texts.entries & chars.DIGIT) != 0
        at = np.flatnonzero(is_digit)
        symbols = np.zeros(len(codes), np.uint32)
        symbols[at] = self.texts.entries.take(at) & chars.FOLDED
        for step, shift in ((-1, 18), (1, 25)):
            beside = codes.take(at + step)
            is_joined = find(_WITHIN_NUMBERS, beside)[1] & is_digit.take(at + 2 * step, mode="wrap")
            symbols[at] += (
                np.where(is_digit.take(at + step), 1, beside * is_joined).astype(np.uint32) << shift
            )
        roman, digits = _roman_numerals()
        places, is_roman = find(roman, self.stems)
        is_roman &= ~self.is_initial & (codes.take(self.starts - 1) != ord("."))  # nor the V of "B.V."
        symbols[self.starts[is_roman]] = digits.take(places[is_roman])
        return offsets_of(symbols != 0), SpanHasher(symbols[symbols != 0])

    def spelling(self, words: Ints) -> tuple[Codes, Ints]:
        """The letters of these words' stems, joined, and how many each has."""
        sizes = self.sizes.take(words)
        return self.texts.letters.take(ranges(self.firsts.take(words), sizes)), sizes


def bags(keys: Keys, is_content: Bools, first: Ints, stop: Ints) -> Keys:
    """A key that ignores the order of words. A word at an edge always counts: "La Paz" is not "Paz"."""
    before, last = running_sum(keys * is_content), np.maximum(stop - 1, first + 1)
    return (
        keys.take(first)
        + (before.take(last) - before.take(first + 1))
        + keys.take(stop - 1) * (stop - first > 1)
    )


def word_runs(terms: Terms, lengths: Ints | int) -> tuple[Ints, Ints]:
    """Every run `first:stop` within a line, of up to `lengths` words from each word on."""
    line = np.flatnonzero(terms.texts.codes == ord("\n")).searchsorted(terms.starts)
    counts = np.minimum(line.searchsorted(line, "right") - np.arange(len(terms)), lengths)
    first = owners(counts)
    return first, first + ranges(1, counts)


def shifted(values: Array, edge: int = 0) -> Array:
    """Each word's value for the word before it."""
    moved = np.empty_like(values)
    moved[:1], moved[1:] = edge, values[:-1]
    return moved


def ahead(values: Array) -> Array:
    """Each word's value for the word after it."""
    return np.concatenate([values, np.zeros(1, values.dtype)])[1:]


def running_sum(keys: Keys) -> Keys:
    """The sum of the keys before each place, modulo 2**64."""
    return np.concatenate([np.zeros(1, np.uint64), keys.cumsum(dtype=np.uint64)])


def _inner_breaks(texts: Texts) -> Ints:
    """The places within words that part an ideograph, or a lone Greek letter, from its neighbour."""
    folded = texts.entries & chars.FOLDED
    if folded.max(initial=0) < _GREEK.start:
        return np.zeros(0, np.int64)
    is_greek, is_word = (folded >= _GREEK.start) & (folded < _GREEK.stop), (texts.entries & chars.WORD) != 0
    is_alone = ((texts.entries & chars.IDEOGRAPH) != 0) | (is_greek & ~shifted(is_greek) & ~ahead(is_greek))
    return np.flatnonzero((is_alone | shifted(is_alone)) & is_word & shifted(is_word))


def _stem_sizes(letters: Codes, firsts: Ints, ends: Ints) -> Ints:
    """Without a final s, then e, then i or y, a singular meets its plural in most languages that have one."""
    sizes = ends - firsts
    for endings, shortest in (("s", 3), ("e", 4), ("iy", 4)):
        last = letters.take(firsts + sizes - 1)
        is_ending = (last == ord(endings[0])) | (last == ord(endings[-1]))
        if endings == "s":
            is_ending &= letters.take(firsts + sizes - 2, mode="clip") != last
        sizes -= is_ending & (sizes > shortest)
    return sizes


@cache
def _roman_numerals() -> tuple[Keys, Codes]:
    """Their sorted keys, and each one's digit."""
    keys = Terms.of(_ROMAN_NUMERALS).stems
    return np.sort(keys), chars.encode("123456789")[keys.argsort()]


@cache
def _spelt_symbols() -> tuple[Keys, Keys]:
    """The sorted keys of Roman numerals and Greek letters, and the keys of what they stand for."""
    names = {chr(code): unicodedata.name(chr(code)).split()[-1].replace("LAMDA", "LAMBDA") for code in _GREEK}
    meanings = dict(zip(_ROMAN_NUMERALS, "123456789", strict=True)) | names
    symbols, spelt = Terms.of([*meanings, *meanings.values()]).stems.reshape(2, -1)
    return np.sort(symbols), spelt[symbols.argsort()]

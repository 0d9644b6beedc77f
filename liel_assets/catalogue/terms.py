"""The words of names and texts as a catalogue compares them: without case, accents or plural endings."""

from collections.abc import Sequence
from functools import cache
from typing import Self

import numpy as np

from liel_assets.compute.arrays import Bools, Ints, find, offsets_of, owners, ranges, value_at
from liel_assets.compute.lazy import lazy
from liel_assets.text import characters as chars
from liel_assets.text.characters import Codes
from liel_assets.text.hashing import Keys
from liel_assets.text.texts import Texts

# Fillers may come and go inside a name. A language that is not listed here only matches a little more strictly.
CONTENT, ARTICLE, LINKING, CONJUNCTION, LEGAL_FORM = range(5)
_FILLERS = {
    ARTICLE: "the",
    LINKING: "s of in de del du des la le der von di da",
    CONJUNCTION: "and & und et",
    LEGAL_FORM: "inc incorporated corp corporation co ltd limited llc llp plc gmbh ag sa sl srl spa bv nv pty",
}
_ROMAN_NUMERALS = "i ii iii iv v vi vii viii ix"
_CONTEXT_LETTERS = 5


class Terms:
    """The words of some texts. An ideograph counts as a word, so that no segmenter decides where a name ends.

    Word `i` is `starts[i]:ends[i]` of the joined texts, and its stem is `sizes[i]` letters from `firsts[i]`.
    """

    def __init__(self, texts: Texts) -> None:
        self.texts = texts
        starts, ends, _ = texts.words
        if (texts.entries & chars.IDEOGRAPH).any():
            starts, ends = np.union1d(starts, texts.units.starts), np.union1d(ends, texts.units.ends)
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
        """The key of each stem, where "II" has that of "2"."""
        roman, arabic = _numerals()
        places, is_roman = find(roman, self.stems)
        return np.where(is_roman, arabic.take(places), self.stems)

    @lazy
    def kinds(self) -> Ints:
        """Which kind of filler each word is, if any."""
        return value_at(*_fillers(), self.stems)

    @lazy
    def is_content(self) -> Bools:
        """For texts that are names. A first word is no filler unless it is an article: "La Paz" is not "Paz"."""
        is_first = self.offsets.take(self.owner) == np.arange(len(self))
        return (self.kinds == CONTENT) | (is_first & (self.kinds != ARTICLE))

    @lazy
    def bags(self) -> Keys:
        """For texts that are names, a key that ignores the order of words and the fillers."""
        return np.diff(running_sum(self.keys * self.is_content).take(self.offsets))

    @lazy
    def context_keys(self) -> Ints:
        """A looser hash for comparing prose, which "brewery" shares with "brewed"."""
        keys = self.texts.letter_keys(self.firsts, self.firsts + np.minimum(self.sizes, _CONTEXT_LETTERS))
        return (keys >> np.uint64(33)).astype(np.int32)

    @lazy
    def follows_closely(self) -> Bools:
        """Whether only a space or a hyphen parts each word from the one before it."""
        is_joined = np.isin(self.texts.codes.take(self.starts - 1), (ord(" "), ord("-")))
        return is_joined & (self.starts - np.roll(self.ends, 1) == 1)

    @lazy
    def is_capitalised(self) -> Bools:
        return self.texts.has(chars.UPPER, self.starts)

    @lazy
    def is_ideograph(self) -> Bools:
        return self.texts.has(chars.IDEOGRAPH, self.starts)

    @lazy
    def has_digit(self) -> Bools:
        digits = offsets_of((self.texts.letters - np.uint32(ord("0"))) < 10)
        return digits.take(self.firsts + self.sizes) > digits.take(self.firsts)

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
        is_stop[ends] |= np.isin(codes.take(ends), (ord("."), ord(":"))) & (
            codes.take(ends + 1, mode="clip") == ord(" ")
        )
        return offsets_of(is_stop)

    @lazy
    def commas_before(self) -> Ints:
        return offsets_of(self.texts.codes == ord(","))

    def spelling(self, words: Ints) -> tuple[Codes, Ints]:
        """The letters of these words' stems, joined, and how many each has."""
        sizes = self.sizes.take(words)
        return self.texts.letters.take(ranges(self.firsts.take(words), sizes)), sizes


def running_sum(keys: Keys) -> Keys:
    """The sum of the keys before each place, modulo 2**64."""
    return np.concatenate([np.zeros(1, np.uint64), keys.cumsum(dtype=np.uint64)])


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
def _fillers() -> tuple[Keys, Ints]:
    terms = Terms.of(list(_FILLERS.values()))
    order = terms.stems.argsort()
    return terms.stems[order], np.array(list(_FILLERS), np.int8)[terms.owner[order]]


@cache
def _numerals() -> tuple[Keys, Keys]:
    roman, arabic = Terms.of([_ROMAN_NUMERALS, " ".join("123456789")]).stems.reshape(2, -1)
    return np.sort(roman), arabic[roman.argsort()]

"""The keys under which the index says what else a word may be, given how it starts or ends."""

from enum import IntEnum

import numpy as np

from liel_assets.arrays import Ints
from liel_assets.text.hashing import Keys, scramble
from liel_assets.text.texts import Texts

MAX_AFFIX = 4
_MIN_STEM = 3
_FIRST_SYLLABIC = 0x2E80  # from here on a letter is a syllable, and two make a stem


class Edge(IntEnum):
    """The part of a word that a rule replaces."""

    END = 0
    START = 1
    WHOLE = 2


def affix_keys(affixes: Keys, edge: Edge | Ints) -> Keys:
    """The key of a rule, from the raw hash of the letters that it replaces."""
    return scramble(affixes) + np.asarray(edge, np.uint64)


def wildcard_keys(lengths: Ints, edge: Edge | Ints) -> Keys:
    """The key of a rule that replaces any letters of this length."""
    return affix_keys(~lengths.astype(np.uint64), edge)


def longest_affixes(texts: Texts, words: Ints) -> Ints:
    """How many letters each of these words can lose at one edge and still leave a stem."""
    starts, ends = (column.take(words) for column in texts.word_letters)
    if not len(texts.letters):
        return np.zeros(len(words), np.int64)
    is_syllabic = texts.letters.take(starts, mode="clip") >= _FIRST_SYLLABIC
    return np.minimum(np.maximum(ends - starts - _MIN_STEM + is_syllabic, 0), MAX_AFFIX)


def split_word(texts: Texts, words: Ints, lengths: Ints | int, edge: Edge | Ints) -> tuple[Keys, Keys]:
    """The raw hashes of each word's affix of this length, and of the rest of the word."""
    starts, ends = (column.take(words) for column in texts.word_letters)
    at_end = np.asarray(edge) == Edge.END
    cuts = np.where(at_end, np.maximum(ends - lengths, starts), np.minimum(starts + lengths, ends))
    left, right = texts.letter_keys.raw(starts, cuts), texts.letter_keys.raw(cuts, ends)
    return np.where(at_end, right, left), np.where(at_end, left, right)

"""The keys under which the index says what else a word may be, given how it starts or ends."""

from enum import IntEnum
from typing import Any

import numpy as np

from liel_assets.compute.arrays import Ints
from liel_assets.compute.compiling import helper
from liel_assets.text.hashing import Keys, scrambled
from liel_assets.text.texts import Texts

MAX_AFFIX = 4
_MIN_STEM = 3
_FIRST_SYLLABIC = 0x2E80  # from here on a letter is a syllable, and two make a stem


class Edge(IntEnum):
    """The part of a word that a rule replaces."""

    END = 0
    START = 1
    WHOLE = 2


@helper
def affix_keys(affixes: Any, edge: int) -> Any:
    """The key of a rule, from the raw hash of the letters that it replaces."""
    return scrambled(affixes) + np.uint64(edge)


@helper
def wildcard_keys(lengths: Any, edge: int) -> Any:
    """The key of a rule that replaces any letters of this length."""
    return affix_keys(~np.uint64(lengths), edge)


@helper
def longest_affix(letters: Any, first_letter: Any) -> Any:
    """How many letters a word can lose at one edge and still leave a stem."""
    return np.minimum(np.maximum(letters - _MIN_STEM + (first_letter >= _FIRST_SYLLABIC), 0), MAX_AFFIX)


def longest_affixes(texts: Texts, words: Ints) -> Ints:
    starts, ends = (column.take(words) for column in texts.word_letters)
    if not len(texts.letters):
        return np.zeros(len(words), np.int64)
    return longest_affix(ends - starts, texts.letters.take(starts, mode="clip"))


def split_word(texts: Texts, words: Ints, lengths: Ints | int, edge: Edge) -> tuple[Keys, Keys]:
    """The raw hashes of each word's affix of this length, and of the rest of the word."""
    starts, ends = (column.take(words) for column in texts.word_letters)
    cuts = np.maximum(ends - lengths, starts) if edge == Edge.END else np.minimum(starts + lengths, ends)
    left, right = texts.letter_keys.raw(starts, cuts), texts.letter_keys.raw(cuts, ends)
    return (right, left) if edge == Edge.END else (left, right)

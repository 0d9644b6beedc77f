"""Statistics of words, in tables indexed by a word's hash."""

from pathlib import Path
from typing import Self

import numpy as np

from liel_assets.arrays import Array, Floats, Ints
from liel_assets.store.rows import load, save_array
from liel_assets.text.characters import Codes
from liel_assets.text.texts import word_ids

# How a word was written. A capital that only opens a sentence says nothing of the word.
LOWER_CASE, CAPITAL, CAPITALS, OPENING_CAPITAL = range(CASES := 4)
_CASE_OF_FLAGS = np.array(
    [LOWER_CASE, CAPITAL, 0, CAPITALS, LOWER_CASE, OPENING_CAPITAL, 0, CAPITALS], np.int32
)
STOP_WORDS_SHARE = 0.38  # the commonest words, which make up this share of all text, are stop words
_WORDS_TO_KNOW_A_LANGUAGE = 200_000


def case_of(tokens: Codes) -> Ints:
    return _CASE_OF_FLAGS[tokens & 7]


class Vocabulary:
    """`counts[word, case]` and `weights[word]`, which is 0 for stop words. `total` is the number of words read."""

    def __init__(self, counts: Array, weights: Floats, total: int) -> None:
        self.counts, self.weights, self.total = counts, weights, total
        self.bits = len(weights).bit_length() - 1
        # An unknown word is a name, unless the wiki is tiny.
        self.knows_language = total > _WORDS_TO_KNOW_A_LANGUAGE
        self._unknown_share = 0.2 + 0.5 * total / (total + _WORDS_TO_KNOW_A_LANGUAGE)

    @classmethod
    def open(cls, folder: Path) -> Self:
        counts, weights, total = (
            load(folder / f"words.{name}.npy") for name in ("counts", "weights", "total")
        )
        return cls(counts, weights, int(total[0]))

    @classmethod
    def read(cls, folder: Path) -> Self:
        """`open` for a pass over the whole wiki: random reads are quicker from memory than from a mapped file."""
        opened = cls.open(folder)
        return cls(opened.counts, np.array(opened.weights), opened.total)

    def save(self, folder: Path) -> None:
        for name, values in (
            ("counts", self.counts),
            ("weights", self.weights),
            ("total", np.array([self.total])),
        ):
            save_array(folder / f"words.{name}.npy", values)

    def ids(self, tokens: Codes) -> Ints:
        return word_ids(tokens, self.bits)

    def frequencies(self, words: Ints) -> Floats:
        return self.counts.take(words, axis=0) @ np.ones(CASES)

    def capitalised_shares(self, words: Ints) -> Floats:
        """How often each word has a capital within a sentence."""
        counts = self.counts.take(words, axis=0)
        capitals = counts[:, CAPITAL] + counts[:, CAPITALS]
        return (capitals + self._unknown_share) / (capitals + counts[:, LOWER_CASE] + 1)

    def tf_idf(self, words: Ints, counts: Array) -> Floats:
        """The weight of a word in a bag that holds it `counts` times."""
        return (1 + np.log(counts, dtype=np.float32)) * self.weights.take(words)

"""Statistics of words, in tables indexed by a word's id."""

from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from liel_assets.compute.arrays import Array, Floats, Ints
from liel_assets.compute.compiling import helper
from liel_assets.compute.packed import CodedTable, decoded
from liel_assets.store.rows import load_column, save_array
from liel_assets.text.characters import Codes

# How a word was written. A capital that only opens a sentence says nothing of the word.
LOWER_CASE, CAPITAL, CAPITALS, OPENING_CAPITAL = range(CASES := 4)
CASE_OF_FLAGS = np.array(
    [LOWER_CASE, CAPITAL, 0, CAPITALS, LOWER_CASE, OPENING_CAPITAL, 0, CAPITALS], np.int32
)
STOP_WORDS_SHARE = 0.38  # the commonest words, which make up this share of all text, are stop words
COMMON_WORDS = 2**16 - 1  # the commonest, whose ids take two bytes
_WORDS_TO_KNOW_A_LANGUAGE = 200_000


@helper
def capitalised_share(counts: Array, unknown_share: float) -> Any:
    """How often a word with these counts by case has a capital within a sentence."""
    capitals = counts[CAPITAL] + counts[CAPITALS]
    return (capitals + unknown_share) / (capitals + counts[LOWER_CASE] + 1)


@helper
def tf_idf(count: Any, weight: Any) -> Any:
    """The value of a word with this weight, in a bag that holds it `count` times."""
    return (np.float32(1) + np.log(np.float32(count))) * weight


class WordTables(NamedTuple):
    """A `Vocabulary` for a kernel."""

    numbers: Ints
    bits: int
    counts: CodedTable
    weights: Floats


@helper
def word_id(vocabulary: WordTables, token: Any) -> Any:
    """`Vocabulary.ids` for one token."""
    return np.int64(vocabulary.numbers[token >> 32 - vocabulary.bits])


@helper
def case_counts(vocabulary: WordTables, word: Any) -> Any:
    """One row of `Vocabulary.counts`."""
    return decoded(vocabulary.counts, word)


class Vocabulary:
    """`counts[word, case]` and `weights[word]`, which is 0 for stop words. `total` is the number of words read.

    `numbers` has the id for the high `bits` of a token. The commonest words come first, and unknown ones last.
    """

    def __init__(self, numbers: Ints, counts: Any, weights: Floats, total: int) -> None:
        self.numbers, self.counts, self.weights, self.total = numbers, counts, weights, total
        self.bits = len(numbers).bit_length() - 1
        # Kernels that run before the index is packed read no counts.
        self.tables = WordTables(numbers, self.bits, getattr(counts, "table", counts), weights)
        # An unknown word is a name, unless the wiki is tiny.
        self.knows_language = total > _WORDS_TO_KNOW_A_LANGUAGE
        self.unknown_share = 0.2 + 0.5 * total / (total + _WORDS_TO_KNOW_A_LANGUAGE)

    @classmethod
    def open(cls, folder: Path) -> Self:
        numbers, counts, weights, total = (
            load_column(folder, f"words.{name}") for name in ("numbers", "counts", "weights", "total")
        )
        return cls(numbers, counts, weights, int(total[0]))

    def save(self, folder: Path) -> None:
        for name, values in (
            ("numbers", self.numbers),
            ("counts", self.counts),
            ("weights", self.weights),
            ("total", np.array([self.total])),
        ):
            save_array(folder / f"words.{name}.npy", values)

    def __len__(self) -> int:
        return len(self.weights)

    def ids(self, tokens: Codes) -> Ints:
        return self.numbers.take(tokens >> 32 - self.bits)

    def frequencies(self, words: Ints) -> Floats:
        return self.counts.take(words, axis=0) @ np.ones(CASES)

    def capitalised_shares(self, words: Ints) -> Floats:
        return capitalised_share(self.counts.take(words, axis=0).T, self.unknown_share)

    def tf_idf(self, words: Ints, counts: Array) -> Floats:
        return tf_idf(counts, self.weights.take(words))

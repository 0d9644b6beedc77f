"""An endless vocabulary. A word is known by its rank, and is spelt only when it is used."""

from itertools import product

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
from numpy.random import Generator
from numpy.typing import NDArray

Ints = NDArray[np.int64]

# Zipf's law holds for a core of words. The rest follow a steeper law, under which the vocabulary grows as the
# text's length to the power 1 / (1 + TAIL_EXPONENT): to about 12 million words in 5 billion.
CORE_WORDS = 10_000
TAIL_SHARE = 0.1
TAIL_EXPONENT = 0.6
THEME_SHARE = 0.25
WORDS_OF_A_THEME = 400

_FUNCTION_WORDS = "the of and in to a was is for on as by with he that at from his it an were are which also"
_ONSETS = ("b", "br", "c", "ch", "d", "f", "g", "h", "l", "m", "n", "p", "r", "s", "st", "t", "tr", "v", "w")
_RHYMES = ("a", "al", "an", "ar", "e", "en", "er", "es", "i", "in", "is", "o", "on", "or", "ou", "um")
_SYLLABLES = pl.Series(["", *map("".join, product(_ONSETS, _RHYMES))])
_SPELT_IN_ADVANCE = 2**17


def zipf(rng: Generator, count: int, ranks: int, exponent: float = 1.0, shift: float = 1.0) -> Ints:
    """Draw ranks below `ranks` with a probability that falls as `(rank + shift) ** -exponent`."""
    draws, growth = rng.random(count), (ranks + shift) / shift
    if exponent == 1:
        scaled = np.exp(draws * np.log(growth))
    else:
        scaled = (1 + draws * (growth ** (1 - exponent) - 1)) ** (1 / (1 - exponent))
    return np.minimum(shift * (scaled - 1), ranks - 1).astype(np.int64)


def spell(ranks: Ints) -> pl.Series:
    """Write each rank in syllables for digits, so that rarer words are longer."""
    base, left = len(_SYLLABLES) - 1, ranks + 1
    words = pl.repeat("", len(ranks), eager=True)
    while left.any():
        words += _SYLLABLES.gather(np.where(left > 0, (left - 1) % base + 1, 0))
        left = np.maximum(left - 1, 0) // base
    return words


def capitalised(texts: pl.Series) -> pl.Series:
    return texts.str.head(1).str.to_uppercase() + texts.str.slice(1)


def joined(texts: pl.Series | pa.Array, counts: Ints, separator: str = "") -> pl.Series:
    """Join the first `counts[0]` texts, then the next `counts[1]`, and so on."""
    values = texts.to_arrow() if isinstance(texts, pl.Series) else texts
    lists = pa.LargeListArray.from_arrays(np.r_[0, counts.cumsum()], values)
    return pl.Series(pc.binary_join(lists, pa.scalar(separator, values.type)))


_COMMON = pl.Series(_FUNCTION_WORDS.split()).append(spell(np.arange(24, _SPELT_IN_ADVANCE))).to_arrow()


def draw_words(rng: Generator, themes: Ints) -> Ints:
    """One word for each of `themes`: mostly general words, and some that the theme favours."""
    ranks, draws = zipf(rng, len(themes), CORE_WORDS), rng.random(len(themes), dtype=np.float32)
    rare, themed = np.flatnonzero(draws < TAIL_SHARE), np.flatnonzero(draws > 1 - THEME_SHARE)
    ranks[rare] = np.minimum(CORE_WORDS * (1 + rng.pareto(TAIL_EXPONENT, len(rare))), 2**40)
    choice = themes[themed] * WORDS_OF_A_THEME + zipf(rng, len(themed), WORDS_OF_A_THEME, shift=3)
    ranks[themed] = 300 + (choice * 2654435761 % 2**32) ** 1.5 / 2**48 * 3 * CORE_WORDS
    return ranks


def phrases(ranks: Ints, lengths: Ints, separator: str = " ") -> pl.Series:
    """Spell the words and cut them into phrases of these lengths."""
    rare = np.flatnonzero(ranks >= len(_COMMON))
    places = ranks.copy()
    places[rare] = len(_COMMON) + np.arange(len(rare))
    return joined(pa.concat_arrays([_COMMON, spell(ranks[rare]).to_arrow()]).take(places), lengths, separator)

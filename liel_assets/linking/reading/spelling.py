"""How a language looks on the page, learnt from a sample of its prose."""

import numpy as np
from numpy.typing import NDArray

from liel_assets.compute.arrays import Ints
from liel_assets.text import characters as chars
from liel_assets.text.texts import Texts

# After Latin: Greek, Cyrillic, Armenian, Hebrew, Arabic, then blocks of 128, kana, ideographs and Hangul.
_SCRIPT_STARTS = np.array(
    [0x370, 0x400, 0x530, 0x590, 0x600, *range(0x700, 0x1E00, 0x80), 0x3040, 0x3100, 0xAC00]
)
_MORE_LATIN = range(0x1E00, 0x1F00)
_ALPHABETS_END = 0x3040
_TRIGRAM_BITS = 20


class Spelling:
    """`is_prose` says which words of the `sample` are ordinary ones, not names or numbers."""

    def __init__(self, sample: Texts, is_prose: NDArray[np.bool_]) -> None:
        uses = np.bincount(_scripts(sample)[is_prose], minlength=len(_SCRIPT_STARTS) + 1)
        self._is_foreign_script = uses < uses.max() / 4
        self._counts = np.bincount(_trigrams(sample), minlength=2**_TRIGRAM_BITS).clip(0, 2).astype(np.uint8)

    def in_foreign_script(self, texts: Texts) -> NDArray[np.bool_]:
        """For each word."""
        return self._is_foreign_script[_scripts(texts)]

    def looks_odd(self, texts: Texts, seen: int = 0) -> NDArray[np.bool_]:
        """For each word, whether it has three letters in a row that the sample has at most `seen` times."""
        starts, ends, _ = texts.words
        odd_before = np.append(0, (self._counts[_trigrams(texts)] <= seen).cumsum())
        return (odd_before[ends] > odd_before[starts]) & (texts.codes[starts] < _ALPHABETS_END)


def _scripts(texts: Texts) -> Ints:
    first = texts.codes[texts.words.starts]
    is_latin = (first >= _MORE_LATIN.start) & (first < _MORE_LATIN.stop)
    return _SCRIPT_STARTS.searchsorted(first, side="right") * ~is_latin


def _trigrams(texts: Texts) -> Ints:
    """A hash of each character with its neighbours. Small letters keep their accents, which tell languages apart."""
    letters = np.where(texts.entries & chars.LOWER, texts.codes, texts.entries & chars.FOLDED).astype(
        np.uint32
    )
    mixed = (np.roll(letters, 1) * np.uint32(1_000_003) + letters) * np.uint32(1_000_003) + np.roll(
        letters, -1
    )
    return ((mixed * np.uint32(2_654_435_761)) >> np.uint32(32 - _TRIGRAM_BITS)).astype(np.int64)

"""Words that are spelt nearly alike: keys that bring them together, and how alike they are."""

from typing import NamedTuple

import numpy as np

from liel_assets.compute.arrays import Bools, Floats, Ints, offsets_of, owners, ranges, wide
from liel_assets.compute.compiling import kernel
from liel_assets.text.characters import Codes
from liel_assets.text.hashing import Keys, SpanHasher, scrambled

SHORTEST, LONGEST = 3, 28  # stems outside these lengths match only exactly
TYPO_SIMILARITY = 0.9
CUT_SIMILARITY = 0.8  # of a word to a longer one that it starts: "Univ" to "University"

_BASE = 0x9E3779B97F4A7C15
_POWERS = np.array([pow(_BASE, power, 2**64) for power in range(LONGEST)], np.uint64)
_INVERSE = np.uint64(pow(_BASE, -1, 2**64))


class Spellings(NamedTuple):
    """Word `i` is `sizes[i]` of the `letters` from `firsts[i]`."""

    letters: Codes
    firsts: Ints
    sizes: Ints

    def take(self, words: Ints) -> "Spellings":
        return Spellings(self.letters, self.firsts.take(words), self.sizes.take(words))


def can_vary(sizes: Ints, has_digit: Bools) -> Bools:
    """A word with a digit is a code, in which every character counts."""
    return (sizes >= SHORTEST) & (sizes <= LONGEST) & ~has_digit


def typo_keys(words: Spellings) -> tuple[Ints, Keys]:
    """Each word's keys, whole and without each letter in turn. Words one slip apart share one (SymSpell)."""
    each = np.arange(len(words.sizes))
    keys = _typo_keys(words.letters, wide(words.firsts), wide(words.sizes))
    return np.concatenate([each, owners(words.sizes)]), keys


@kernel(boundscheck=True)
def _typo_keys(letters: Codes, firsts: Ints, sizes: Ints) -> Keys:
    """Those of the whole words, and then each word's others."""
    keys, at = np.empty(len(sizes) + sizes.sum(), np.uint64), len(sizes)
    for word in range(len(sizes)):
        whole = before = np.uint64(0)
        for place in range(sizes[word]):
            whole += letters[firsts[word] + place] * _POWERS[place]
        keys[word] = scrambled(whole)
        for place in range(sizes[word]):
            through = before + letters[firsts[word] + place] * _POWERS[place]
            keys[at] = scrambled(before + (whole - through) * _INVERSE)
            before, at = through, at + 1
    return keys


def edge_keys(words: Spellings) -> tuple[Ints, Keys]:
    """Keys of each word's first and last letters, which its derivations and compounds share."""
    offsets = offsets_of(words.sizes)
    hasher = SpanHasher(words.letters.take(ranges(words.firsts, words.sizes)))
    found = []
    for salt, (size, at_end) in enumerate(((3, False), (4, False), (7, False), (7, True)), 1):
        word = np.flatnonzero(words.sizes >= size)
        starts = offsets.take(word + 1) - size if at_end else offsets.take(word)
        found.append((word, hasher(starts, starts + size) + np.uint64(salt)))
    return np.concatenate([word for word, _ in found]), np.concatenate([keys for _, keys in found])


def similarity(left: Spellings, right: Spellings) -> tuple[Floats, Bools]:
    """For pairs of different words, how alike they are from 0 to 1, and whether one is a typo of the other."""
    shorter, longer = np.minimum(left.sizes, right.sizes), np.maximum(left.sizes, right.sizes)
    head = _shared_run(left.letters, left.firsts, right.letters, right.firsts, 1, shorter)
    lasts = (left.firsts + left.sizes - 1, right.firsts + right.sizes - 1)
    tail = _shared_run(left.letters, lasts[0], right.letters, lasts[1], -1, shorter - head)
    rest = longer - head - tail

    def letter(words: Spellings, step: int) -> Codes:
        return words.letters.take(words.firsts + head + step, mode="clip")

    is_swap = (rest == 2) & (letter(left, 0) == letter(right, 1)) & (letter(left, 1) == letter(right, 0))
    # Short words that differ in a letter are different names: Mario and Maria.
    is_typo = np.where(
        shorter == longer, is_swap | ((rest == 1) & (longer >= 6)), (rest == 1) & (longer >= 5)
    )
    shared = 2 * (head + tail) / (left.sizes + right.sizes)
    related = np.where((shared >= 0.6) & (head + tail >= 4), 0.85 * shared, 0)
    related = np.maximum(related, CUT_SIMILARITY * ((head == left.sizes) & (right.sizes > left.sizes + 1)))
    return np.where(is_typo, TYPO_SIMILARITY, related), is_typo


@kernel(boundscheck=True)
def _shared_run(left: Codes, at_left: Ints, right: Codes, at_right: Ints, step: int, limit: Ints) -> Ints:
    """How many letters are equal from these places on, going by `step`, up to `limit`."""
    runs = np.empty(len(limit), np.int64)
    for pair in range(len(limit)):
        run = 0
        while run < limit[pair] and left[at_left[pair] + step * run] == right[at_right[pair] + step * run]:
            run += 1
        runs[pair] = run
    return runs

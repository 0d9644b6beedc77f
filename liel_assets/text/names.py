"""The keys under which a name can be found other than whole: its parts, initials and stems."""

from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from liel_assets.compute.arrays import Ints, joined, offsets_of, owners, ranges
from liel_assets.compute.compiling import helper, kernel
from liel_assets.text import characters as chars
from liel_assets.text.hashing import Keys, SpanHasher, pair_key, shortened, span_key, span_keys
from liel_assets.text.texts import Segments, Texts

MAX_UNITS = 16  # later ones are ignored, which bounds the keys of a name
MIN_STEM = 4


class Part(IntEnum):
    """How a key relates to its name. Each kind is looked up separately."""

    EDGE = 0  # the start or end of it: "Nardelli", 乔丹
    MIDDLE = 1
    INITIALS = 2  # "NYSE"; in ideographs, two characters in order: 英超
    STEM = 3  # all but the last letter or two, to meet "Chinese" half way from "China"


class NameKeys(NamedTuple):
    """Keys, each with the name it comes from."""

    name: Ints
    keys: Keys


@helper
def salted(keys: Any, part: int) -> Any:
    """The key under which one kind of part is stored."""
    return keys + np.uint64(part)


@helper
def longest_span(units: Any, before: Any, longest: Any) -> Any:
    """How many units a part of a name can have, if so many are left out `before` it."""
    return np.minimum(units - np.maximum(before, 1), longest)


def unit_spans(names: Texts, longest: Ints) -> tuple[Ints, Ints, Ints]:
    """Every run of units short of the whole name, up to the `longest` for that name.

    Returns each one's name, the units left out before it, and its size.
    """
    counts = names.units.counts
    used = np.minimum(counts, MAX_UNITS)
    name, before = owners(used), ranges(0, used)
    sizes = longest_span(counts.take(name), before, longest.take(name))
    return name.repeat(sizes), before.repeat(sizes), ranges(1, sizes)


@helper
def leaves_stem(letters: Any, dropped: Any) -> Any:
    """Whether enough of a word is left without its last letters."""
    return letters - dropped >= MIN_STEM - (dropped == 1)


def stems(names: Texts, *dropped: int) -> NameKeys:
    """Each name without its last letters, for each number `dropped`, where enough of its last word is left."""
    units, fewer = names.units, np.array(dropped)[:, None]
    name = units.counts.nonzero()[0]
    last_letters = (units.ends - units.starts)[units.offsets[name + 1] - 1]
    way, chosen = leaves_stem(last_letters, fewer).nonzero()
    name = name[chosen]
    start, end = names.letters_before[names.starts[name]], names.letters_before[names.ends[name]]
    return NameKeys(name, names.letter_keys(start, np.maximum(start, end - fewer[way, 0])))


def acronyms(names: Texts) -> NameKeys:
    """The initials of each name's capitalised words, and of all its words."""
    words = names.words
    text, initials = words.text, names.entries[words.starts] & chars.FOLDED
    found = []
    for chosen in (names.has(chars.UPPER, words.starts), np.ones(len(text), np.bool_)):
        counts = np.bincount(text[chosen], minlength=len(names))
        offsets, name = offsets_of(counts), np.flatnonzero((counts >= 2) & (counts <= 7))
        found.append(
            NameKeys(name, SpanHasher(initials[chosen].astype(np.uint32))(offsets[name], offsets[name + 1]))
        )
    return joined(found)


def ideograph_pairs(names: Texts, first: Segments) -> NameKeys:
    """Each ideograph that starts one of `first`, paired with each later ideograph of its name but the next."""
    chosen = names.has(chars.IDEOGRAPH, first.starts)
    left, name = first.starts[chosen], first.text[chosen]
    counts = np.maximum(np.minimum(names.ends[name], names.starts[name] + MAX_UNITS) - left - 2, 0)
    right = ranges(left + 2, counts)
    kept = names.has(chars.IDEOGRAPH, right)
    keys = pair_key(names.entries[left.repeat(counts)[kept]], names.entries[right[kept]])
    return NameKeys(name.repeat(counts)[kept], keys)


def word_stems(texts: Texts) -> Ints:
    return _word_stems(texts.entries, texts.words.starts, texts.words.ends)


@kernel()
def _word_stems(entries: chars.Codes, starts: Ints, ends: Ints) -> Ints:
    stems = np.empty(len(starts), np.uint16)
    for word in range(len(starts)):
        stems[word] = word_stem(entries, starts[word], ends[word])
    return stems


@helper
def word_stem(entries: chars.Codes, start: Any, end: Any) -> Any:
    """A hash of a word's first letters, shared by "England" and "English"."""
    return shortened(span_key(entries, start, min(end, start + MIN_STEM)))


def unit_hashes(texts: Texts) -> Ints:
    return unit_hash(span_keys(texts.entries, texts.units.starts, texts.units.ends))


@helper
def unit_hash(key: Any) -> Any:
    """What titles store of a unit's key. It is never 0."""
    return shortened(key) | 1

"""Count the words of stretches of text into pruned bags. Numba kernels, since sorting them is slower."""

from typing import NamedTuple

import numpy as np
from numba import njit

from liel_assets.arrays import Array, Bools, Floats, Ints, offsets_of, run_starts
from liel_assets.compiling import kernel

_SCORE_STEPS = 1024
_DAMPED = 1 + np.log(np.arange(2**16, dtype=np.float32).clip(1))  # as in `Vocabulary.tf_idf`


class Counted(NamedTuple):
    """A bag for each of `entities`, holding `lengths` words with their counts.

    `sizes` has, for each bag: how many words were read, the tf-idf norm of those kept, and the share kept.
    """

    entities: Ints
    lengths: Ints
    words: Ints
    counts: Ints
    sizes: Floats


def content_words(words: Ints, weights: Floats) -> tuple[Ints, Ints]:
    """The words that have a weight, moved to the front in place, and how many of them come before each word."""
    before = np.empty(len(words) + 1, np.int32)
    _keep(words, weights > 0, before)
    return words[: before[-1]], before


@kernel()
def _keep(words: Ints, is_kept: Bools, before: Ints) -> None:
    kept = 0
    for at, word in enumerate(words):
        before[at], words[kept] = kept, word
        kept += is_kept[word]
    before[-1] = kept


def count_words(
    words: Ints,
    entity: Ints,
    starts: Ints,
    ends: Ints,
    weights: Floats,
    limit: int,
    by_count: bool = False,
    stretches_to_fill: int = 1,
) -> Counted:
    """Count `words[starts[i]:ends[i]]` towards `entity[i]`, which is sorted.

    A bag keeps its `limit` best words by tf-idf, or `by_count`. Among equals the first to occur wins.
    One of fewer than `stretches_to_fill` stretches keeps fewer words, in proportion, and counts as having read
    so much less text: taking those words for pruned would spare it what `bayes` charges for an unseen word.
    """
    firsts = np.append(run_starts(entity), len(entity))
    offsets = offsets_of(ends - starts)
    read = np.diff(offsets[firsts])
    longest = int(read.max(initial=0))
    lengths, sizes = np.zeros(len(read), np.int64), np.zeros((len(read), 3), np.float32)
    word, count = np.empty(offsets[-1], np.int32), np.empty(offsets[-1], np.int32)
    scratch = (
        np.empty(4 * longest + 2, np.int32),
        np.empty(longest, np.float32),
        np.zeros(_SCORE_STEPS, np.int32),
    )
    stretches = starts.astype(np.int64), ends.astype(np.int64), firsts, read
    rooms = -(-limit * np.minimum(np.diff(firsts), stretches_to_fill) // stretches_to_fill)
    kept = _count(words, stretches, weights, limit, rooms, by_count, scratch, word, count, lengths, sizes)
    return Counted(entity[firsts[:-1]], lengths, word[:kept], count[:kept], sizes)


@kernel(error_model="numpy")
def _count(
    words: Ints,
    stretches: tuple[Ints, Ints, Ints, Ints],
    weights: Floats,
    limit: int,
    rooms: Ints,
    by_count: bool,
    scratch: tuple[Ints, Floats, Ints],
    word: Ints,
    count: Ints,
    lengths: Ints,
    sizes: Array,
) -> int:
    starts, ends, firsts, read = stretches
    table, values, histogram = scratch
    kept = 0
    for bag in range(len(lengths)):
        # A hash table no larger than the bag needs stays in the processor's cache. It holds places, or -1.
        mask = 1
        while mask < 2 * read[bag]:
            mask = 2 * mask + 1
        for slot in range(mask + 1):
            table[slot] = -1
        first = stop = kept
        for stretch in range(firsts[bag], firsts[bag + 1]):
            for at in range(starts[stretch], ends[stretch]):
                slot = words[at] & mask
                while table[slot] >= 0 and word[table[slot]] != words[at]:
                    slot = slot + 1 & mask
                if table[slot] < 0:
                    table[slot], word[stop], count[stop] = stop, words[at], 0
                    stop += 1
                count[table[slot]] += 1
        for at in range(first, stop):
            values[at - first] = weights[word[at]] * _DAMPED[min(count[at], len(_DAMPED) - 1)]

        # The `limit` best words are covered. Of those the best are kept, and stand for them all.
        highest = 0
        for at in range(first, stop):
            score = _score(values[at - first], count[at], by_count)
            histogram[score] += 1
            highest = max(highest, score)
        lowest_covered, spare_covered = _cut(histogram, highest, limit)
        lowest, spare = _cut(histogram, highest, rooms[bag])
        for score in range(highest + 1):
            histogram[score] = 0

        squares, covered, held = 0.0, 0, 0
        for at in range(first, stop):
            score = _score(values[at - first], count[at], by_count)
            covered += count[at] * (
                (score > lowest_covered) | ((score == lowest_covered) & (spare_covered > 0))
            )
            spare_covered -= score == lowest_covered
            keep = (score > lowest) | ((score == lowest) & (spare > 0))
            spare -= score == lowest
            squares += keep * values[at - first] ** 2
            held += keep * count[at]
            word[kept], count[kept] = word[at], count[at]
            kept += keep
        lengths[bag] = kept - first
        sizes[bag, 0] = read[bag] * held / max(covered, 1)
        sizes[bag, 1], sizes[bag, 2] = np.sqrt(squares), covered / max(read[bag], 1)
    return kept


@njit(inline="always")
def _cut(histogram: Ints, highest: int, room: int) -> tuple[int, int]:
    """The lowest score that finds room, and how many words that have it there is room for."""
    score = highest
    while score >= 0 and histogram[score] < room:
        room -= histogram[score]
        score -= 1
    return score, room


@njit(inline="always")
def _score(value: float, count: int, by_count: bool) -> int:
    return min(count if by_count else int(32 * value), _SCORE_STEPS - 1)

"""Count the words of stretches of text into pruned bags. As a Numba kernel this is ten times faster than sorting."""

from typing import NamedTuple

import numpy as np
from numba import njit

from liel_assets.arrays import Array, Floats, Ints, run_starts

_SCORE_STEPS = 1024


class Counted(NamedTuple):
    """A bag for each of `entities`, holding `lengths` words with their counts.

    `sizes` has, for each bag: how many words were read, the tf-idf norm of those kept, and the share kept.
    """

    entities: Ints
    lengths: Ints
    words: Ints
    counts: Ints
    sizes: Floats


def count_words(
    words: Ints, entity: Ints, starts: Ints, ends: Ints, weights: Floats, limit: int, by_count: bool = False
) -> Counted:
    """Count `words[starts[i]:ends[i]]` towards `entity[i]`, which is sorted.

    A bag keeps its `limit` best words by tf-idf, or `by_count`. Among equals the first to occur wins.
    """
    firsts = np.append(run_starts(entity), len(entity))
    room = int((ends - starts).sum())
    lengths, sizes = np.zeros(len(firsts) - 1, np.int64), np.zeros((len(firsts) - 1, 3), np.float32)
    word, count, score = (np.empty(room, np.int32) for _ in range(3))
    place_of, histogram = np.zeros(len(weights), np.int32), np.zeros(_SCORE_STEPS, np.int32)
    starts, ends = starts.astype(np.int64), ends.astype(np.int64)
    kept = _count(
        words,
        starts,
        ends,
        firsts,
        weights,
        limit,
        by_count,
        place_of,
        histogram,
        score,
        word,
        count,
        lengths,
        sizes,
    )
    return Counted(entity[firsts[:-1]], lengths, word[:kept], np.minimum(count[:kept], 2**16 - 1), sizes)


@njit(cache=True, nogil=True, error_model="numpy")
def _count(
    words: Ints,
    starts: Ints,
    ends: Ints,
    firsts: Ints,
    weights: Floats,
    limit: int,
    by_count: bool,
    place_of: Ints,
    histogram: Ints,
    score: Ints,
    word: Ints,
    count: Ints,
    lengths: Ints,
    sizes: Array,
) -> int:
    kept = 0
    for bag in range(len(lengths)):
        first = stop = kept
        read = 0
        for stretch in range(firsts[bag], firsts[bag + 1]):
            read += ends[stretch] - starts[stretch]
            for at in range(starts[stretch], ends[stretch]):
                if place_of[words[at]] == 0:
                    word[stop], count[stop] = words[at], 0
                    stop += 1
                    place_of[words[at]] = stop
                count[place_of[words[at]] - 1] += 1

        # Find the lowest score that is kept, and how many words that have it there is room for.
        lowest, spare, is_long = -1, limit, stop - first > limit
        if is_long:
            for at in range(first, stop):
                value = count[at] if by_count else 32 * _damped(count[at]) * weights[word[at]]
                score[at - first] = min(int(value), _SCORE_STEPS - 1)
                histogram[score[at - first]] += 1
            for step in range(_SCORE_STEPS - 1, -1, -1):
                if lowest < 0 and histogram[step] >= spare:
                    lowest = step
                elif lowest < 0:
                    spare -= histogram[step]
                histogram[step] = 0

        squares, covered = 0.0, 0
        for at in range(first, stop):
            place_of[word[at]] = 0
            if is_long and score[at - first] <= lowest:
                if score[at - first] < lowest or spare == 0:
                    continue
                spare -= 1
            squares += (_damped(count[at]) * weights[word[at]]) ** 2
            covered += count[at]
            word[kept], count[kept] = word[at], count[at]
            kept += 1
        lengths[bag] = kept - first
        sizes[bag, 0], sizes[bag, 1], sizes[bag, 2] = read, np.sqrt(squares), covered / max(read, 1)
    return kept


@njit(inline="always")
def _damped(count: int) -> float:
    return 1.0 if count == 1 else 1 + np.log(count)

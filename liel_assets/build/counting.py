"""Count the words of stretches of text into pruned bags. Numba kernels, since sorting them is slower."""

from typing import NamedTuple

import numpy as np

from liel_assets.compute.arrays import Floats, Ints, offsets_of, run_starts, wide
from liel_assets.compute.compiling import helper, kernel
from liel_assets.store.vocabulary import COMMON_WORDS, Vocabulary, tf_idf
from liel_assets.text.characters import Codes

_SCORE_STEPS = 1024
_DAMPED = tf_idf(np.arange(2**16).clip(1), np.float32(1))  # by count, to spare a logarithm for each word


class Counted(NamedTuple):
    """A bag for each of `entities`, holding `lengths` words with their counts.

    `norms` has the tf-idf norm of each bag, and `totals` how many words were read for it and the share kept.
    """

    entities: Ints
    lengths: Ints
    words: Ints
    counts: Ints
    norms: Floats
    totals: Floats


class _Stretches(NamedTuple):
    """Bag `b` is read from the stretches `firsts[b]:firsts[b + 1]`, which have `read[b]` words in all."""

    starts: Ints
    ends: Ints
    firsts: Ints
    read: Ints


class _Pruning(NamedTuple):
    """A bag's `limit` best words are covered. Of those the `rooms[bag]` best are kept, and stand for them all."""

    limit: int
    rooms: Ints
    by_count: bool


class _Scratch(NamedTuple):
    """For one bag at a time: each word's count, the distinct words with their scores, and each score's count."""

    times: Ints
    seen: Ints
    scores: Ints
    histogram: Ints


class BagWords:
    """The words that bags hold: the `COMMON_WORDS`, less stop words. Their ids take two bytes."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.weights = vocabulary.weights[:COMMON_WORDS].copy()
        ids = np.where(self.weights > 0, np.arange(len(self.weights)), COMMON_WORDS)
        self._ids = np.append(ids, COMMON_WORDS).astype(np.uint16).take(vocabulary.numbers, mode="clip")
        self._shift = 32 - vocabulary.bits

    def of(self, tokens: Codes) -> tuple[Ints, Ints]:
        """Those among the tokens, and how many of them come before each token."""
        words, before = np.empty(len(tokens), np.uint16), np.empty(len(tokens) + 1, np.int32)
        _keep(tokens, self._ids, self._shift, COMMON_WORDS, words, before)
        return words[: before[-1]], before


@kernel()
def _keep(tokens: Codes, ids: Ints, shift: int, left_out: int, words: Ints, before: Ints) -> None:
    """Fill `words` with the ids that are not `left_out`, and `before` (tokens + 1) with how many precede each."""
    kept = 0
    for at in range(len(tokens)):
        word = ids[tokens[at] >> shift]
        before[at], words[kept] = kept, word
        kept += word != left_out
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
    read = np.diff(offsets_of(ends - starts)[firsts])
    rooms = -(-limit * np.minimum(np.diff(firsts), stretches_to_fill) // stretches_to_fill)
    lengths = np.zeros(len(read), np.int64)
    norms, totals = np.zeros(len(read), np.float32), np.zeros((len(read), 2), np.float32)
    most = int(np.minimum(rooms, read).sum()) + limit + 1
    word, count = np.empty(most, np.uint16), np.empty(most, np.int32)
    bags = Counted(wide(entity[firsts[:-1]]), lengths, word, count, norms, totals)
    times, seen, scores = np.zeros(
        (3, len(weights) + 1), np.uint32
    )  # unsigned places spare Numba a check of each
    scratch = _Scratch(times, seen, scores, np.zeros(_SCORE_STEPS, np.int32))
    stretches = _Stretches(wide(starts), wide(ends), firsts, read)
    kept = _fill_bags(bags, words, stretches, weights, _Pruning(limit, rooms, by_count), scratch)
    return bags._replace(words=word[:kept], counts=count[:kept])


@kernel(_nrt=False)
def _fill_bags(
    bags: Counted, words: Ints, stretches: _Stretches, weights: Floats, pruning: _Pruning, scratch: _Scratch
) -> int:
    """Fill in `bags`, and return how many words they keep in all."""
    _, lengths, word, count, norms, totals = bags
    limit, rooms, by_count = pruning
    times, seen, scores, histogram = scratch
    read, kept = stretches.read, 0
    for bag in range(len(lengths)):
        distinct = _tally(words, stretches, bag, times, seen)
        highest = _score(scratch, distinct, weights, by_count)
        first, covered = kept, read[bag]
        if distinct > limit:
            kept = _keep_best(scratch, distinct, highest, limit, word, count, first)
            covered = _total(count, first, kept)
        if distinct <= limit or rooms[bag] < limit:
            kept = _keep_best(scratch, distinct, highest, rooms[bag], word, count, first)
        squares = 0.0
        for at in range(first, kept):
            squares += _tf_idf(weights, times, word[np.uint64(at)]) ** 2
        for at in range(distinct):
            times[seen[at]] = histogram[scores[at]] = 0
        held = _total(count, first, kept)
        lengths[bag] = kept - first
        norms[bag] = np.sqrt(squares)
        totals[bag, 0] = read[bag] * held / max(covered, 1)
        totals[bag, 1] = covered / max(read[bag], 1)
    return kept


@helper
def _tally(words: Ints, stretches: _Stretches, bag: int, times: Ints, seen: Ints) -> int:
    """Count a bag's words into `times`, list the distinct ones in `seen`, and return how many those are."""
    starts, ends, firsts, _ = stretches
    distinct = 0
    for stretch in range(firsts[bag], firsts[bag + 1]):
        for at in range(starts[stretch], ends[stretch]):
            seen[np.uint64(distinct)] = each = words[np.uint64(at)]
            distinct += times[each] == 0
            times[each] += 1
    return distinct


@helper
def _score(scratch: _Scratch, distinct: int, weights: Floats, by_count: bool) -> int:
    """Score the words that `_tally` listed, and return the highest score."""
    times, seen, scores, histogram = scratch
    highest = 0
    for at in range(distinct):
        score = times[seen[at]] if by_count else int(32 * _tf_idf(weights, times, seen[at]))
        scores[at] = min(score, _SCORE_STEPS - 1)
        histogram[scores[at]] += 1
        highest = max(highest, scores[at])
    return highest


@helper
def _keep_best(
    scratch: _Scratch, distinct: int, highest: int, room: int, word: Ints, count: Ints, kept: int
) -> int:
    """Write the best words that there is `room` for from the place `kept`, and return where they end."""
    times, seen, scores, histogram = scratch
    lowest, spare = _cut(histogram, highest, room) if distinct > room else (-1, 0)
    for at in range(distinct):
        each, score = seen[at], scores[at]
        word[np.uint64(kept)], count[np.uint64(kept)] = each, times[each]
        kept += (score > lowest) | ((score == lowest) & (spare > 0))
        spare -= score == lowest
    return kept


@helper
def _total(count: Ints, first: int, stop: int) -> int:
    total = 0
    for at in range(first, stop):
        total += count[np.uint64(at)]
    return total


@helper
def _cut(histogram: Ints, highest: int, room: int) -> tuple[int, int]:
    """The lowest score that finds room, and how many words that have it there is room for."""
    score = highest
    while histogram[score] < room:
        room -= histogram[score]
        score -= 1
    return score, room


@helper
def _tf_idf(weights: Floats, times: Ints, word: int) -> float:
    """Of a word that its bag holds `times[word]` times."""
    return weights[word] * _DAMPED[min(times[word], len(_DAMPED) - 1)]

"""The dictionary's name behind an inflected, affixed or respelt one."""

import math
from typing import NamedTuple

import numpy as np

from liel_assets.compute.arrays import Array, Floats, Ints, wide
from liel_assets.compute.compiling import helper, kernel
from liel_assets.compute.packed import decoded, find_hashes
from liel_assets.linking.candidates.base_words import base_words_of
from liel_assets.store.index import Index
from liel_assets.store.index_tables import IndexTables
from liel_assets.text.hashing import Keys, scrambled
from liel_assets.text.texts import Texts

MAX_WORDS = 4
MIN_PROBABILITY = 0.001  # of all the changes to a name together


class Bases(NamedTuple):
    """Runs of words that vary a name: which `run`, the name's `row`, and the letters that lie outside the name."""

    run: Ints
    row: Ints
    probability: Floats
    letters_before: Ints
    letters_after: Ints


def base_names(index: Index, texts: Texts, first: Ints, size: Ints) -> Bases:
    """The likeliest name in the dictionary, if any, that each run of words is a variant of."""
    words, places, size = _words_of_runs(len(texts.words.starts), wide(first), wide(size))
    return Bases(*_likeliest(index.tables, *base_words_of(index, texts, words), places, size))


@kernel(boundscheck=True)
def _words_of_runs(total: int, first: Ints, size: Ints) -> tuple[Ints, Ints, Ints]:
    """The distinct words of the runs, and each run's first place among them and its size, which is 0 if too long."""
    places, sizes = np.empty(len(first), np.int64), np.empty(len(first), np.int64)
    is_used, count = np.zeros(total + 1, np.bool_), 0
    for run in range(len(first)):
        sizes[run] = size[run] * (size[run] <= MAX_WORDS)
        for word in range(first[run], first[run] + sizes[run]):
            is_used[word] = True
    words, place_of = np.empty(total + 1, np.int64), np.empty(total + 1, np.int64)
    for word in range(total + 1):
        words[count], place_of[word] = word, count
        count += is_used[word]
    for run in range(len(first)):
        places[run] = place_of[first[run]]
    return words[:count], places, sizes


@kernel(boundscheck=True)
def _likeliest(
    index: IndexTables, offsets: Ints, bases: Array, first: Ints, size: Ints
) -> tuple[Ints, Ints, Floats, Ints, Ints]:
    """The columns of `Bases`: of each run's `_combinations` that are names, the best by its links."""
    runs, keys, probability, before, after = _combinations(offsets, bases, first, size)
    rows, is_name = find_hashes(index.name_keys, keys)
    dictionary, last, best = index.dictionary, -1, np.float32(0)
    for at in range(len(runs)):
        if is_name[at]:
            score = np.float32(
                probability[at] * math.sqrt(decoded(dictionary.links, dictionary.offsets[rows[at]]) + 1)
            )
            is_new = last < 0 or runs[last] != runs[at]
            if is_new or score > best:
                last, best = last + is_new, score
                runs[last], rows[last], probability[last] = runs[at], rows[at], probability[at]
                before[last], after[last] = before[at], after[at]
    return runs[: last + 1], rows[: last + 1], probability[: last + 1], before[: last + 1], after[: last + 1]


@helper
def _combinations(
    offsets: Ints, bases: Array, first: Ints, size: Ints
) -> tuple[Ints, Keys, Floats, Ints, Ints]:
    """Every likely way to choose a base word for each word of a run, other than the run as it stands.

    Returns the run, the key and the probability of each, and its letters before and after the name.
    """
    most, count = 0, 0
    for run in range(len(first)):
        most += _ways(offsets, first[run], size[run])
    runs, before, after = np.empty(most, np.int64), np.empty(most, np.int64), np.empty(most, np.int64)
    keys, probability = np.empty(most, np.uint64), np.empty(most, np.float64)
    for run in range(len(first)):
        for way in range(_ways(offsets, first[run], size[run])):
            runs[count], raw, probability[count], rest = run, np.uint64(0), 1, way
            # A way is a number with a digit for each word, which is read from the last.
            last = first[run] + size[run] - 1
            for word in range(last, first[run] - 1, -1):
                choices = offsets[word + 1] - offsets[word]
                base, rest = bases[offsets[word] + rest % choices], rest // choices
                raw, before[count] = base.raw + raw * base.shift, base.before
                probability[count] *= base.probability
                if word == last:
                    after[count] = base.after
            keys[count] = scrambled(raw)
            count += probability[count] < 1 and (size[run] == 1 or probability[count] >= MIN_PROBABILITY)
    return runs[:count], keys[:count], probability[:count], before[:count], after[:count]


@helper
def _ways(offsets: Ints, first: int, size: int) -> int:
    """How many combinations of base words a run has."""
    ways = 1
    for word in range(first, first + size):
        ways *= offsets[word + 1] - offsets[word]
    return ways

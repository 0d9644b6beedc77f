"""The dictionary's name behind an inflected, affixed or respelt one."""

from typing import NamedTuple

import numpy as np

from liel_assets.compute.arrays import Array, Floats, Ints, best_of_each, distinct, ranges, wide
from liel_assets.compute.compiling import helper, kernel
from liel_assets.linking.candidates.base_words import base_words_of
from liel_assets.store.index import Index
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
    size = size * (size <= MAX_WORDS)
    words = distinct(ranges(first, size))
    offsets, bases = base_words_of(index, texts, words)
    run, keys, probability, before, after = _combinations(
        offsets, bases, words.searchsorted(first), wide(size)
    )
    rows, is_name = index.names.find(keys)
    found = is_name.nonzero()[0]
    links = index.names["count"].take(index.names.offsets.take(rows[found]))
    best = found[best_of_each(run[found], probability[found] * np.sqrt(links + 1))]
    return Bases(run[best], rows[best], probability[best], before[best], after[best])


@kernel()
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

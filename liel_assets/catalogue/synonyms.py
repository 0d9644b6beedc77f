"""What a catalogue's own aliases say about its words.

Where two names of an entity differ in one word ("colon cancer", "colon tumor"), those words can stand for each
other. Where one name is another without a word ("Alzheimer disease", "Alzheimer"), that word is optional.
"""

from typing import NamedTuple

import numpy as np

from liel_assets.compute.arrays import (
    Floats,
    Ints,
    best_first,
    distinct,
    find,
    pack,
    ranges,
    rank_in_run,
    run_lengths,
    run_starts,
    unpack,
)
from liel_assets.compute.grouping import first_places
from liel_assets.text.hashing import Keys, scramble

SYNONYMS_KEPT = 6  # for each term
_RIVALS = 8  # of the words that fill one gap, which bounds the pairs


class Synonyms(NamedTuple):
    """Sorted by `term`, the closest first."""

    term: Ints
    other: Ints
    similarity: Floats


def learn_variation(
    entity: Ints, bags: Keys, name: Ints, term: Ints, keys: Keys, spread: Ints
) -> tuple[Synonyms, Floats]:
    """The synonyms, and for each term the share of its entities that also go without it.

    `entity` and `bags` describe names, `name` and `term` their words, and `keys` and `spread` the terms.
    """
    wholes = scramble(entity) + bags
    gaps = wholes.take(name) - keys.take(term)
    order = gaps.argsort()
    gaps, term, owner = gaps.take(order), term.take(order), entity.take(name.take(order))

    is_optional = find(np.sort(wholes), gaps)[1]
    optional = distinct(pack(term[is_optional], owner[is_optional])) >> 32
    return _synonyms(gaps, term, owner, spread), np.bincount(optional, minlength=len(keys)) / (spread + 2)


def _synonyms(gaps: Keys, term: Ints, owner: Ints, spread: Ints) -> Synonyms:
    starts = run_starts(gaps)
    sizes = np.minimum(run_lengths(starts, len(gaps)), _RIVALS)
    starts, sizes = starts[sizes > 1], sizes[sizes > 1]
    left = ranges(starts, sizes).repeat(sizes.repeat(sizes))
    right = ranges(starts.repeat(sizes), sizes.repeat(sizes))
    left, right = left[left != right], right[left != right]
    pairs = pack(term.take(left), term.take(right))
    once_an_entity = first_places(scramble(pairs) + owner.take(left).astype(np.uint64))
    pairs, entities = np.unique(pairs.take(once_an_entity), return_counts=True)
    (term, other), entities = unpack(pairs[entities > 1]), entities[entities > 1]
    share = entities / np.minimum(spread.take(term), spread.take(other))
    similarity = 0.95 * entities / (entities + 1) * share**0.25
    order = best_first(term, similarity)
    order = order[(rank_in_run(term.take(order)) < SYNONYMS_KEPT) & (similarity.take(order) > 0.4)]
    return Synonyms(term[order], other[order].astype(np.int32), similarity[order].astype(np.float32))

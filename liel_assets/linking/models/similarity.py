"""Cosines between the index's bags of words and a batch's."""

import numpy as np

from liel_assets.compute.arrays import NO_LIMIT, Array, Floats, Ints, wide
from liel_assets.compute.compiling import kernel
from liel_assets.compute.packed import sparse_values
from liel_assets.linking.batches.bags import FREE, BagTable, overlap_of, place_in
from liel_assets.linking.batches.word_bags import WordBags, WordVectors
from liel_assets.store.index import Index
from liel_assets.store.index_tables import Profiles
from liel_assets.store.rows import Rows
from liel_assets.store.vocabulary import tf_idf


def cosines(
    index: Index, table: Rows, rows: Ints, whole: tuple[WordBags, Ints], part: tuple[WordBags, Ints]
) -> Floats:
    """For both `(bags, bag)`, the tf-idf cosine of `table[rows[i]]` and `bags[bag[i]]`."""
    (bags, bag), (inner, inner_bag) = whole, part
    shared = bags.overlap(bag, table, "word", rows)
    of_rows = table["count"].take(shared.place), table["norms"], wide(rows)
    return _cosines(
        shared.row,
        shared.in_bag,
        *of_rows,
        index.vocabulary.weights,
        bags.vectors,
        inner.vectors,
        wide(inner_bag),
    )


@kernel()
def cosines_of(
    table: Profiles,
    rows: Ints,
    weights: Floats,
    whole: WordVectors,
    bag: Ints,
    inner: WordVectors,
    inner_bag: Ints,
) -> Floats:
    """`cosines`, for a kernel."""
    bags = BagTable(whole.offsets, whole.items, whole.slots)
    asked, places, in_bag = overlap_of(bags, bag, table.words, rows, np.int64(NO_LIMIT))
    return _cosines(
        asked,
        in_bag,
        sparse_values(table.counts, places),
        table.norms,
        rows,
        weights,
        whole,
        inner,
        inner_bag,
    )


@kernel(boundscheck=True)
def _cosines(
    asked: Ints,
    in_bag: Ints,
    counts: Array,
    norms: Floats,
    rows: Ints,
    weights: Floats,
    whole: WordVectors,
    inner: WordVectors,
    inner_bag: Ints,
) -> Floats:
    """Shape (2, rows). The first three arrays are by word that a row shares with the `whole`.

    The `inner` bag is a part of that, so only those words are looked for again.
    """
    found, lengths = np.zeros((2, len(rows))), np.empty(len(rows))
    for row in range(len(rows) * (len(norms) > 0)):
        lengths[row] = norms[min(rows[row], len(norms) - 1)] + 1e-9
    for at in range(len(asked)):
        row, word = asked[at], whole.items[in_bag[at]]
        value = tf_idf(np.float64(counts[at]), weights[word]) / lengths[row]
        found[0, row] += value * whole.values[in_bag[at]]
        place = place_in(inner, inner_bag[row], word)
        if place != FREE:
            found[1, row] += value * inner.values[place]
    return found

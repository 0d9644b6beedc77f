"""Cosines between the index's bags of words and a batch's."""

import numpy as np

from liel_assets.compute.arrays import Array, Floats, Ints
from liel_assets.compute.compiling import kernel
from liel_assets.linking.batches.bags import FREE, Overlap, place_in
from liel_assets.linking.batches.word_bags import WordBags, WordVectors
from liel_assets.store.index import Index
from liel_assets.store.rows import Rows
from liel_assets.store.vocabulary import tf_idf


def cosines(
    index: Index, table: Rows, rows: Ints, whole: tuple[WordBags, Ints], part: tuple[WordBags, Ints]
) -> Floats:
    """For both `(bags, bag)`, the tf-idf cosine of `table[rows[i]]` and `bags[bag[i]]`.

    The second bag is a part of the first, so only the words that were found there are looked for again.
    """
    (bags, bag), (inner_bags, inner_bag) = whole, part
    shared = bags.overlap(bag, table, "word", rows)
    counts, norms = table["count"].take(shared.place), table["norms"].take(rows, mode="clip")
    return _cosines(
        shared, counts, norms, index.vocabulary.weights, bags.vectors, inner_bags.vectors, inner_bag
    )


@kernel()
def _cosines(
    shared: Overlap,
    counts: Array,
    norms: Floats,
    weights: Floats,
    whole: WordVectors,
    inner: WordVectors,
    inner_bag: Ints,
) -> Floats:
    """Shape (2, rows). Each word `shared` with `whole` has `counts[i]` in its row, whose length is `norms[row]`."""
    rows, _, in_bag = shared
    words, values = whole.table.items, whole.values
    inner_table, inner_values = inner
    found = np.zeros((2, len(norms)))
    for at in range(len(rows)):
        row, word = rows[at], words[in_bag[at]]
        value = tf_idf(np.float64(counts[at]), weights[word]) / (norms[row] + 1e-9)
        found[0, row] += value * values[in_bag[at]]
        place = place_in(inner_table, inner_bag[row], word)
        if place != FREE:
            found[1, row] += value * inner_values[place]
    return found

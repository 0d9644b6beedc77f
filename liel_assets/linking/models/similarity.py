"""Cosines between the index's bags of words and a batch's."""

import numpy as np

from liel_assets.compute.arrays import Array, Floats, Ints
from liel_assets.compute.compiling import kernel
from liel_assets.linking.batches.bags import FREE, place_in
from liel_assets.linking.batches.word_bags import WordBags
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
    row, place, in_bag = bags.overlap(bag, table, "word", rows)
    shared = row, table["count"].take(place), in_bag, bags.items, bags.values, index.vocabulary.weights
    sizes = table["sizes"].take(rows, axis=0, mode="clip")
    return _cosines(sizes, *shared, inner_bag, *inner_bags.table, inner_bags.values)


@kernel()
def _cosines(
    sizes: Floats,
    rows: Ints,
    counts: Array,
    in_bag: Ints,
    words: Ints,
    values: Floats,
    weights: Floats,
    inner_bag: Ints,
    offsets: Ints,
    items: Ints,
    slots: Ints,
    inner_values: Floats,
) -> Floats:
    found = np.zeros((2, len(sizes)))
    for at in range(len(rows)):
        row, word = rows[at], words[in_bag[at]]
        value = tf_idf(np.float64(counts[at]), weights[word]) / (sizes[row, 1] + 1e-9)
        found[0, row] += value * values[in_bag[at]]
        inner = place_in(offsets, items, slots, inner_bag[row], word)
        if inner != FREE:
            found[1, row] += value * inner_values[inner]
    return found

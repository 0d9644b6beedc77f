"""Bags of a text's words, weighted by tf-idf, and their topics."""

import math
from typing import NamedTuple

import numpy as np

from liel_assets.compute.arrays import Array, Floats, Ints, weighted_sums
from liel_assets.compute.compiling import kernel
from liel_assets.compute.lazy import lazy
from liel_assets.linking.batches.bags import Bags, BagTable
from liel_assets.store.index import Index
from liel_assets.store.vocabulary import tf_idf


class WordVectors(NamedTuple):
    """`WordBags` for a kernel, with a value for each of `table.items`."""

    table: BagTable
    values: Floats


class WordBags(Bags):
    """Bags of words, which must not be stop words."""

    def __init__(self, index: Index, size: int, bag: Ints, words: Ints) -> None:
        super().__init__(size, bag, words)
        self._index = index

    @lazy
    def values(self) -> Floats:
        """tf-idf, scaled so that each bag has length 1."""
        return _normalised_tf_idf(
            self.size, self.bag, self.places, self._index.vocabulary.weights.take(self.items)
        )

    @property
    def vectors(self) -> WordVectors:
        return WordVectors(self.table, self.values)

    def topic_cosines(self, bag: Ints, topics: Ints) -> Floats:
        """Of each entity's `topics[i]` with the words of `bag[i]`."""
        vectors = self._index.word_topics.take(self.items)
        return topic_cosines(
            weighted_sums(self.size, self.bag, self.values, vectors.astype(np.float32, copy=False)),
            bag,
            topics,
        )


@kernel()
def _normalised_tf_idf(size: int, bag: Ints, places: Ints, weights: Floats) -> Floats:
    """For each distinct word, given its `bag` and idf `weights`. `places` has the word of each occurrence."""
    values, squares = np.zeros(len(bag)), np.zeros(size)
    for place in places:
        values[place] += 1
    for at in range(len(bag)):
        values[at] = tf_idf(values[at], weights[at])
        squares[bag[at]] += values[at] * values[at]
    for at in range(len(bag)):
        values[at] /= math.sqrt(squares[bag[at]]) + 1e-9
    return values


@kernel(fastmath=True)
def topic_cosines(directions: Floats, direction: Ints, topics: Array) -> Floats:
    """Of each entity's `topics[i]`, which has length 127, with `directions[direction[i]]`."""
    cosines, length = np.empty(len(topics), np.float64), 0.0
    if directions.shape[1] != topics.shape[1]:
        raise IndexError("The topics of words and of entities differ in size.")
    for at in range(len(topics)):
        row, product, square = direction[at], np.float32(0), np.float32(0)
        if at == 0 or row != direction[at - 1]:
            for axis in range(topics.shape[1]):
                square += directions[row, axis] * directions[row, axis]
            length = 127 * (math.sqrt(square) + 1e-6)
        for axis in range(topics.shape[1]):
            product += np.float32(topics[at, axis]) * directions[row, axis]
        cosines[at] = product / length
    return cosines

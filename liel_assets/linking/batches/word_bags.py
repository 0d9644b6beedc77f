"""Bags of a text's words, weighted by tf-idf, and their topics."""

import math
from typing import NamedTuple

import numpy as np

from liel_assets.compute.arrays import Floats, Ints, wide
from liel_assets.compute.compiling import kernel
from liel_assets.compute.lazy import lazy
from liel_assets.compute.packed import codes_of
from liel_assets.compute.prefetching import prefetch_ahead
from liel_assets.linking.batches.bags import Bags, filled_bags
from liel_assets.store.index import Index
from liel_assets.store.index_tables import IndexTables
from liel_assets.store.vocabulary import tf_idf


class WordVectors(NamedTuple):
    """`WordBags` for a kernel: a `BagTable`, with the bag and the value of each item."""

    offsets: Ints
    items: Ints
    slots: Ints
    bag: Ints
    values: Floats


class WordBags(Bags):
    """Bags of words, which must not be stop words."""

    def __init__(self, index: Index, size: int, bag: Ints, words: Ints) -> None:
        super().__init__(size, bag, words)
        self._index = index

    @lazy
    def values(self) -> Floats:
        """tf-idf, scaled so that each bag has length 1."""
        return normalised_tf_idf(self.size, self.bag, self.items, self.places, self._index.vocabulary.weights)

    @property
    def vectors(self) -> WordVectors:
        return WordVectors(*self.table, self.bag, self.values)

    def topic_cosines(self, bag: Ints, entities: Ints) -> Floats:
        """Of the topics of `entities[i]` with those of the words in `bag[i]`."""
        index = self._index.tables
        return topic_cosines(index, topics_of(index, self.vectors), wide(bag), wide(entities))


@kernel(boundscheck=True)
def normalised_tf_idf(size: int, bag: Ints, words: Ints, places: Ints, weights: Floats) -> Floats:
    """For each of the distinct `words` in their `bag`. `places` has that of each occurrence."""
    values, squares = np.zeros(len(bag)), np.zeros(size)
    for place in places:
        values[place] += 1
    for at in range(len(bag)):
        values[at] = tf_idf(values[at], weights[words[at]])
        squares[bag[at]] += values[at] * values[at]
    for at in range(len(bag)):
        values[at] /= math.sqrt(squares[bag[at]]) + 1e-9
    return values


@kernel()
def vectors_of(index: IndexTables, size: int, bags: Ints, words: Ints) -> WordVectors:
    """`WordBags.vectors`, for a kernel."""
    offsets, slots, bag, items, places = filled_bags(size, bags, words)
    return WordVectors(
        offsets, items, slots, bag, normalised_tf_idf(size, bag, items, places, index.vocabulary.weights)
    )


@kernel()
def topics_of(index: IndexTables, vectors: WordVectors) -> Floats:
    """Shape (bags, topics): the weighted sum of the topics of each bag's words."""
    topics, rows = index.word_topics.values, codes_of(index.word_topics, vectors.items)
    totals = np.zeros((len(vectors.offsets) - 1, topics.shape[1]), np.float32)
    for at in range(len(rows)):
        prefetch_ahead(topics, rows, at)
        prefetch_ahead(topics[:, -1], rows, at)
        bag, row, weight = vectors.bag[at], rows[at], np.float32(vectors.values[at])
        for axis in range(topics.shape[1]):
            totals[bag, axis] += weight * np.float32(topics[row, axis])
    return totals


@kernel(fastmath=True)
def topic_cosines(index: IndexTables, directions: Floats, direction: Ints, entities: Ints) -> Floats:
    """Of the topics of `entities[i]`, which have length 127, with `directions[direction[i]]`."""
    topics, rows = index.entity_topics.values, codes_of(index.entity_topics, entities)
    cosines, length = np.empty(len(rows), np.float64), 0.0
    if directions.shape[1] != topics.shape[1]:
        raise IndexError("The topics of words and of entities differ in size.")
    for at in range(len(rows)):
        prefetch_ahead(topics, rows, at)
        prefetch_ahead(topics[:, -1], rows, at)
        own, other, product, square = rows[at], direction[at], np.float32(0), np.float32(0)
        if at == 0 or other != direction[at - 1]:
            for axis in range(topics.shape[1]):
                square += directions[other, axis] * directions[other, axis]
            length = 127 * (math.sqrt(square) + 1e-6)
        for axis in range(topics.shape[1]):
            product += np.float32(topics[own, axis]) * directions[other, axis]
        cosines[at] = product / length
    return cosines

"""`joint` answers once for each name in a section, on the view that a name keeps its sense within a text."""

import numpy as np

from liel_assets.arrays import Array, Floats, Ints, numbered, rank_in_run, wide
from liel_assets.compiling import kernel
from liel_assets.lazy import lazy
from liel_assets.linking.batch import Batch, WordBags
from liel_assets.linking.types.features import softmax
from liel_assets.store.index import Index

NEARBY_WORDS, ADJACENT_WORDS = 12, 2
MENTIONS_READ = 3  # the surroundings of a name's first few mentions stand for all


class Queries:
    """The distinct (section, name, antecedent) of a batch. `of_mention` gives each mention's query."""

    def __init__(self, batch: Batch) -> None:
        self.batch, self.index = batch, batch.index
        size = len(batch.names) + 1
        keys = (batch.section * size + batch.name) * size + batch.antecedent + 1
        # In reading order, sums over a section's queries come out the same whatever else is in the batch.
        self.first, self.of_mention = numbered(keys)
        self.section, self.name, self.antecedent = (
            column[self.first] for column in (batch.section, batch.name, batch.antecedent)
        )

    def __len__(self) -> int:
        return len(self.first)

    @lazy
    def nearby(self) -> WordBags:
        return self._windows(NEARBY_WORDS)

    @lazy
    def adjacent(self) -> WordBags:
        return self._windows(ADJACENT_WORDS)

    @lazy
    def section_topics(self) -> Floats:
        return _topics(self.index, self.batch.section_bags)[self.section]

    @lazy
    def nearby_topics(self) -> Floats:
        return _topics(self.index, self.nearby)

    @lazy
    def type_probabilities(self) -> tuple[Floats, Floats]:
        """Shape (queries, 4), by the name alone and by the words beside its mentions."""
        by_name, by_context = self.batch.type_scores
        pooled = np.zeros((len(self), 4), np.float32)
        np.add.at(pooled, self.of_mention, by_context)
        return softmax(by_name[self.name]), softmax(pooled / np.sqrt(np.bincount(self.of_mention))[:, None])

    @lazy
    def _mentions_read(self) -> Ints:
        mentions = self.of_mention.argsort(kind="stable")
        return mentions[rank_in_run(self.of_mention[mentions]) < MENTIONS_READ]

    def _windows(self, width: int) -> WordBags:
        return self.batch.window_bags(width, self.of_mention[self._mentions_read], self._mentions_read)


def weighted_sums(size: int, group: Ints, weights: Floats, vectors: Array, rows: Ints) -> Floats:
    """For each group, the sum of `weights[i] * vectors[rows[i]]`."""
    totals = np.zeros((size, vectors.shape[1]), np.float32)
    _add_weighted(totals, wide(group), weights.astype(np.float32), vectors, wide(rows))
    return totals


@kernel()
def _add_weighted(totals: Floats, group: Ints, weights: Floats, vectors: Array, rows: Ints) -> None:
    for at in range(len(group)):
        if not (0 <= group[at] < len(totals) and 0 <= rows[at] < len(vectors)):
            raise IndexError("There is no such group or vector.")
        total, weight, vector = totals[group[at]], weights[at], vectors[rows[at]]
        for axis in range(len(total)):
            total[axis] += weight * np.float32(vector[axis])


def normalised(vectors: Floats) -> Floats:
    return vectors / (np.sqrt(np.einsum("ij,ij->i", vectors, vectors)) + np.float32(1e-6))[:, None]


def topic_cosines(index: Index, entities: Ints, owner: Ints, directions: Floats) -> Floats:
    """The cosine of each entity's topic with its owner's unit vector in `directions`."""
    return dot_products(index.entity_topics.take(entities, axis=0), directions, wide(owner)) / 127


@kernel(fastmath=True)
def dot_products(vectors: Array, others: Floats, other: Ints) -> Floats:
    """Of each vector with `others[other[i]]`."""
    products = np.empty(len(vectors), np.float32)
    for at in range(len(vectors)):
        if not 0 <= other[at] < len(others) or others.shape[1] != vectors.shape[1]:
            raise IndexError("A vector has no other of its length.")
        product = np.float32(0)
        for axis in range(vectors.shape[1]):
            product += np.float32(vectors[at, axis]) * others[other[at], axis]
        products[at] = product
    return products


def _topics(index: Index, bags: WordBags) -> Floats:
    return normalised(
        weighted_sums(
            bags.size, bags.bag, bags.values, index.word_topics, index.topic_columns.take(bags.items)
        )
    )

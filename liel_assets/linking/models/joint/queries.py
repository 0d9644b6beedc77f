"""`joint` answers once for each name in a section, on the view that a name keeps its sense within a text."""

import numpy as np
from scipy import sparse

from liel_assets.arrays import Floats, Ints, offsets_of, rank_in_run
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
        _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
        # In reading order, sums over a section's queries come out the same whatever else is in the batch.
        order = first.argsort()
        self.first, self.of_mention = first[order], order.argsort()[inverse]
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

    def _windows(self, width: int) -> WordBags:
        mentions = self.of_mention.argsort(kind="stable")
        mentions = mentions[rank_in_run(self.of_mention[mentions]) < MENTIONS_READ]
        return self.batch.window_bags(width, self.of_mention[mentions], mentions)


def weighted_sums(size: int, group: Ints, weights: Floats, vectors: Floats, rows: Ints) -> Floats:
    """For each group, the sum of `weights[i] * vectors[rows[i]]`. Groups are sorted."""
    offsets = offsets_of(np.bincount(group, minlength=size))
    return sparse.csr_array((weights.astype(vectors.dtype), rows, offsets), (size, len(vectors))) @ vectors


def normalised(vectors: Floats) -> Floats:
    return vectors / (np.sqrt(np.einsum("ij,ij->i", vectors, vectors)) + np.float32(1e-6))[:, None]


def topic_cosines(index: Index, entities: Ints, owner: Ints, *directions: Floats) -> list[Floats]:
    """The cosine of each entity's topic with its owner's unit vector in each of `directions`."""
    found = [np.empty(len(entities), np.float32) for _ in directions]
    for first in range(0, len(entities), 1024):  # small pieces stay in the processor's cache
        piece = slice(first, first + 1024)
        topics = index.entity_topics.take(entities[piece], axis=0).astype(np.float32)
        for cosines, vectors in zip(found, directions, strict=True):
            np.einsum("ij,ij->i", topics, vectors.take(owner[piece], axis=0), out=cosines[piece])
    return [cosines / 127 for cosines in found]


def _topics(index: Index, bags: WordBags) -> Floats:
    return normalised(
        weighted_sums(
            bags.size, bags.bag, bags.values, index.word_topics, index.topic_columns.take(bags.items)
        )
    )

"""`joint` answers once for each name in a section, on the view that a name keeps its sense within a text."""

import numpy as np

from liel_assets.compute.arrays import Floats, Ints, numbered, weighted_sums
from liel_assets.compute.lazy import lazy
from liel_assets.linking.batches.batch import Batch
from liel_assets.linking.batches.word_bags import WordBags
from liel_assets.linking.types.features import softmax

NEARBY_WORDS, ADJACENT_WORDS = 12, 2
MENTIONS_READ = 3  # the surroundings of a name's first few mentions stand for all


class Queries:
    """The distinct (section, name, antecedent) of a batch. `of_mention` gives each mention's query."""

    def __init__(self, batch: Batch) -> None:
        self.batch, self.index = batch, batch.index
        # In reading order, sums over a section's queries come out the same whatever else is in the batch.
        self.of_mention = numbered(zip(*batch.mentions[:3].tolist(), strict=True))
        self._mentions = np.bincount(self.of_mention)
        columns = np.empty((3, len(self._mentions)), np.int64)
        columns[:, self.of_mention] = batch.mentions[:3]
        self.section, self.name, self.antecedent = columns

    def __len__(self) -> int:
        return len(self.section)

    @lazy
    def first(self) -> Ints:
        """Each query's first mention."""
        return np.unique(self.of_mention, return_index=True)[1]

    @lazy
    def nearby(self) -> WordBags:
        return self.batch.window_bags(NEARBY_WORDS, self.of_mention, MENTIONS_READ)

    @lazy
    def adjacent(self) -> WordBags:
        return self.batch.window_bags(ADJACENT_WORDS, self.of_mention, MENTIONS_READ)

    @lazy
    def type_probabilities(self) -> Floats:
        """Shape (2, queries, 4): by the name alone, and by the words beside its mentions."""
        by_name, by_context = self.batch.type_scores
        pooled = weighted_sums(
            len(self), self.of_mention, self._mentions.take(self.of_mention) ** -0.5, by_context
        )
        return softmax(np.concatenate([by_name.take(self.name, axis=0), pooled])).reshape(2, -1, 4)

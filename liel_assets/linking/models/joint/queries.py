"""`joint` answers once for each name in a section, on the view that a name keeps its sense within a text."""

import numpy as np

from liel_assets.compute.arrays import Floats, Ints
from liel_assets.compute.compiling import helper, kernel
from liel_assets.compute.lazy import lazy
from liel_assets.linking.batches.batch import Batch
from liel_assets.linking.batches.windows import section_words
from liel_assets.linking.batches.word_bags import WordVectors, vectors_of
from liel_assets.linking.types.features import softmax
from liel_assets.store.index_tables import IndexTables
from liel_assets.text.characters import Codes


class Queries:
    """The distinct (section, name, antecedent) of a batch. `of_mention` gives each mention's query.

    `type_probabilities` has the shape (2, queries, 4): by the name alone, and by the words beside its mentions.
    """

    def __init__(self, batch: Batch) -> None:
        self.batch, self.index = batch, batch.index
        self.of_mention, columns, self.type_probabilities = _queries(batch.mentions, *batch.type_scores)
        self.section, self.name, self.antecedent = columns[0], columns[1], columns[2]

    def __len__(self) -> int:
        return len(self.section)

    @lazy
    def first(self) -> Ints:
        """Each query's first mention."""
        return np.unique(self.of_mention, return_index=True)[1]

    @lazy
    def section_vectors(self) -> WordVectors:
        texts = self.batch.texts
        return _section_vectors(self.index.tables, texts.tokens, texts.words.offsets)


@kernel()
def _queries(mentions: Ints, by_name: Floats, by_context: Floats) -> tuple[Ints, Ints, Floats]:
    """Each mention's query, the queries' three columns, and their type probabilities.

    In reading order, sums over a section's queries come out the same whatever else is in the batch.
    """
    of_mention, first = _numbered(mentions[0], mentions[1], mentions[2], len(by_name))
    size, counts = len(first), np.zeros(len(first))
    columns, logits = np.empty((3, size), np.int64), np.zeros((2 * size, 4), np.float32)
    for at in range(len(of_mention)):
        counts[of_mention[at]] += 1
    for at in range(len(of_mention)):
        query = of_mention[at]
        for column in range(3):
            columns[column, query] = mentions[column, at]
        for kind in range(4):
            logits[query, kind] = by_name[mentions[1, at], kind]
            logits[size + query, kind] += np.float32(counts[query] ** -0.5) * by_context[at, kind]
    return of_mention, columns, softmax(logits).reshape(2, size, 4)


@helper
def _numbered(section: Ints, name: Ints, antecedent: Ints, names: int) -> tuple[Ints, Ints]:
    """Each mention's query, and each query's first mention. The queries of a name are chained, latest first."""
    of_mention, first = np.empty(len(name), np.int64), np.empty(len(name), np.int64)
    latest, earlier, size = np.empty(names, np.int64), np.empty(len(name), np.int64), 0
    for each in range(names):
        latest[each] = -1
    for at in range(len(name)):
        query = latest[name[at]]
        if query >= 0 and section[first[query]] != section[at]:
            latest[name[at]] = query = -1
        while query >= 0 and antecedent[first[query]] != antecedent[at]:
            query = earlier[query]
        if query < 0:
            query, size = size, size + 1
            first[query], earlier[query], latest[name[at]] = at, latest[name[at]], query
        of_mention[at] = query
    return of_mention, first[:size]


@kernel()
def _section_vectors(index: IndexTables, tokens: Codes, offsets: Ints) -> WordVectors:
    return vectors_of(index, *section_words(index, tokens, offsets))

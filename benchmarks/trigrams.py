"""The usual baseline for a catalogue: the nearest name by tf-idf over character trigrams, as in scispaCy."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy import sparse

from liel_assets.catalogue.entries import Entry

QUERIES_AT_ONCE = 256


class TrigramLinker:
    def __init__(self, entries: Sequence[Entry]) -> None:
        pairs = [(entry.id, name) for entry in entries for name in (entry.name, *entry.aliases)]
        self._ids = [id for id, _ in pairs]
        self._columns: dict[str, int] = {}
        for _, name in pairs:
            for trigram in _trigrams(name):
                self._columns.setdefault(trigram, len(self._columns))
        counts = self._counts([name for _, name in pairs])
        self._idf = np.log((len(pairs) + 1) / (np.bincount(counts.indices) + 1)).astype(np.float32) + 1
        vectors = counts * self._idf
        self._names = (vectors / (np.sqrt((vectors * vectors).sum(axis=1))[:, None] + 1e-9)).T.tocsr()

    def best_ids(self, names: Sequence[str]) -> Iterator[str]:
        for start in range(0, len(names), QUERIES_AT_ONCE):
            queries = (self._counts(names[start : start + QUERIES_AT_ONCE]) * self._idf).tocsr()
            yield from (self._ids[row] for row in (queries @ self._names).toarray().argmax(axis=1))

    def _counts(self, names: Sequence[str]) -> sparse.csr_array:
        cells = [
            (row, self._columns[trigram])
            for row, name in enumerate(names)
            for trigram in _trigrams(name)
            if trigram in self._columns
        ]
        rows, columns = np.array(cells, np.int32).reshape(-1, 2).T
        shape = len(names), len(self._columns)
        return sparse.csr_array((np.ones(len(cells), np.float32), (rows, columns)), shape)


def _trigrams(name: str) -> list[str]:
    return [f" {word} "[at : at + 3] for word in name.lower().split() for at in range(len(word))]

"""What the dictionary says of a phrase: above all how often it is a link when it occurs (its keyphraseness)."""

from typing import NamedTuple

import numpy as np

from liel_assets.compute.arrays import Bools, Floats, Ints, row_range
from liel_assets.compute.compiling import kernel
from liel_assets.compute.packed import SparseTable, decoded, sparse_value
from liel_assets.linking.mentions.spotting import Phrases
from liel_assets.linking.mentions.words import Words
from liel_assets.store import marks
from liel_assets.store.index import Dictionary, Index

_ENTRIES_READ = 12
_ANY_FORM = np.zeros(0, np.uint16)


class Keyphrases(NamedTuple):
    """For each phrase. `entity` is its most linked one, or `NO_ENTITY`."""

    links: Floats
    link_probability: Floats
    is_title: Bools
    entity: Ints


class Written(NamedTuple):
    """The dictionary's entries that have exactly a span's case and punctuation."""

    links: Floats
    is_title: Bools

    @property
    def is_known(self) -> Bools:
        return (self.links > 0) | self.is_title


def keyphrases(words: Words, phrases: Phrases) -> Keyphrases:
    """A single word's occurrences are counted in the whole wiki, and a phrase's estimated from a sample."""
    index = words.index
    links, is_title = _totals(phrases.row, _ANY_FORM, index.dictionary)
    probability, entity = _link_probabilities(
        phrases,
        links,
        is_title,
        words.frequency,
        index.phrase_counts.table,
        index.phrase_scale,
        index.dictionary,
    )
    return Keyphrases(links, probability, is_title, entity)


def as_written(index: Index, rows: Ints, forms: Ints) -> Written:
    return Written(*_totals(rows, forms, index.dictionary))


def in_any_form(index: Index, rows: Ints) -> Written:
    return as_written(index, rows, _ANY_FORM)


@kernel(boundscheck=True)
def _totals(rows: Ints, wanted: Ints, dictionary: Dictionary) -> tuple[Floats, Bools]:
    """Each row's links, and whether it is a title, by the entries of its `wanted` form if there are such."""
    offsets, _, counts, sources, forms = dictionary
    links, is_title = np.zeros(len(rows)), np.zeros(len(rows), np.bool_)
    for at in range(len(rows)):
        start, stop = row_range(offsets, rows[at], np.int64(_ENTRIES_READ))
        for place in range(start, stop):
            if not len(wanted) or forms[place] == wanted[at]:
                links[at] += decoded(counts, place)
                is_title[at] |= decoded(sources, place) & marks.OWN_NAME != 0
    return links, is_title


@kernel(boundscheck=True)
def _link_probabilities(
    phrases: Phrases,
    links: Floats,
    is_title: Bools,
    frequencies: Floats,
    in_sample: SparseTable,
    scale: float,
    dictionary: Dictionary,
) -> tuple[Floats, Ints]:
    """Each phrase's keyphraseness and most linked entity. `frequencies` is by word, and `in_sample` by row."""
    first, size, rows = phrases
    offsets, entities = dictionary.offsets, dictionary.entity
    probability, entity = np.zeros(len(rows)), np.empty(len(rows), np.int64)
    for at in range(len(rows)):
        entity[at] = entities[offsets[rows[at]]] if rows[at] < len(offsets) - 1 else marks.NO_ENTITY
        occurrences = np.inf if size[at] == 1 else (sparse_value(in_sample, rows[at]) + 0.05) * scale
        for word in range(first[at], first[at] + size[at]):
            occurrences = frequencies[word] if frequencies[word] < occurrences else occurrences
        probability[at] = (links[at] + 0.2 * is_title[at]) / (max(occurrences, links[at]) + 1)
    return probability, entity

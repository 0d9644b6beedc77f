"""What the dictionary says of a phrase: above all how often it is a link when it occurs (its keyphraseness)."""

from typing import Any, NamedTuple

import numpy as np

from liel_assets.compute.arrays import Array, Bools, Floats, Ints, row_range, wide
from liel_assets.compute.compiling import checked_helper, kernel
from liel_assets.compute.packed import decoded, sparse_value
from liel_assets.linking.mentions.spotting import Phrases
from liel_assets.linking.mentions.words import Words
from liel_assets.store import marks
from liel_assets.store.index import Index
from liel_assets.store.index_tables import Dictionary, IndexTables

_ENTRIES_READ = 12
_ANY_FORM = -1
_NO_FORMS = np.zeros(0, np.uint16)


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
    return Keyphrases(*_keyphrases(words.index.tables, words.table, *map(wide, phrases)))


def as_written(index: Index, rows: Ints, forms: Ints) -> Written:
    return Written(*_totals(index.tables, wide(rows), forms))


def in_any_form(index: Index, rows: Ints) -> Written:
    return as_written(index, rows, _NO_FORMS)


@checked_helper
def written_so(dictionary: Dictionary, row: Any, form: Any) -> tuple[float, bool]:
    """One row of `Written`."""
    start, stop = row_range(dictionary.offsets, row, np.int64(_ENTRIES_READ))
    links, is_title = 0.0, False
    for place in range(start, stop):
        if (dictionary.form[place] == form) | (form == _ANY_FORM):
            links += decoded(dictionary.links, place)
            is_title |= decoded(dictionary.source, place) & marks.OWN_NAME != 0
    return links, is_title


@kernel(boundscheck=True)
def _totals(index: IndexTables, rows: Ints, forms: Ints) -> tuple[Floats, Bools]:
    dictionary, links, is_title = index.dictionary, np.empty(len(rows)), np.empty(len(rows), np.bool_)
    for at in range(len(rows)):
        links[at], is_title[at] = written_so(
            dictionary, rows[at], np.int64(forms[at]) if len(forms) else _ANY_FORM
        )
    return links, is_title


@kernel(boundscheck=True)
def _keyphrases(
    index: IndexTables, words: Array, first: Ints, size: Ints, rows: Ints
) -> tuple[Floats, Floats, Bools, Ints]:
    dictionary, in_sample = index.dictionary, index.phrase_counts
    offsets, entities = dictionary.offsets, dictionary.entity
    links, is_title = np.empty(len(rows)), np.empty(len(rows), np.bool_)
    probability, entity = np.empty(len(rows)), np.empty(len(rows), np.int64)
    for at in range(len(rows)):
        entity[at] = entities[offsets[rows[at]]] if rows[at] < len(offsets) - 1 else marks.NO_ENTITY
    for at in range(len(rows)):
        links[at], is_title[at] = written_so(dictionary, rows[at], np.int64(_ANY_FORM))
        occurrences = (
            np.inf if size[at] == 1 else (sparse_value(in_sample, rows[at]) + 0.05) * index.phrase_scale
        )
        for word in range(first[at], first[at] + size[at]):
            occurrences = min(words[word].frequency, occurrences)
        probability[at] = (links[at] + 0.2 * is_title[at]) / (max(occurrences, links[at]) + 1)
    return links, probability, is_title, entity

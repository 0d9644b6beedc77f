"""What the dictionary says of a phrase: above all how often it is a link when it occurs (its keyphraseness)."""

from typing import NamedTuple

import numpy as np

from liel_assets.arrays import Bools, Floats, Ints, maxima, owners, ranges, sums
from liel_assets.linking.mentions.spotting import Spots
from liel_assets.linking.mentions.words import Words
from liel_assets.store import marks
from liel_assets.store.index import Index
from liel_assets.text.characters import Codes

_ENTRIES_READ = 12


class Keyphrases(NamedTuple):
    """For each spot. `entity` is its most linked one, or `NO_ENTITY`."""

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


def keyphrases(words: Words, spots: Spots) -> Keyphrases:
    """A single word's occurrences are counted in the whole wiki, and a phrase's estimated from a sample."""
    index, size = words.index, len(spots.row)
    owner, places = index.names.take(spots.row, _ENTRIES_READ)
    links, is_title = _totals(index, owner, places, size)
    entity = np.full(size, marks.NO_ENTITY)
    entity[owner[::-1]] = index.names["entity"].take(places[::-1])

    frequencies = words.frequency[ranges(spots.first, spots.size)]
    rarest = -maxima(owners(spots.size), -frequencies, size, -np.inf)
    in_sample = np.zeros(size)
    known = spots.row < len(index.phrase_counts)
    in_sample[known] = index.phrase_counts[spots.row[known]]
    estimate = np.minimum(rarest, (in_sample + 0.05) * index.phrase_scale)
    occurrences = np.where(spots.size == 1, rarest, estimate)
    return Keyphrases(
        links, (links + 0.2 * is_title) / (np.maximum(occurrences, links) + 1), is_title, entity
    )


def as_written(index: Index, rows: Ints, forms: Codes) -> Written:
    owner, places = index.names.take(rows, _ENTRIES_READ)
    same = index.names["form"].take(places) == forms[owner]
    return _totals(index, owner[same], places[same], len(rows))


def _totals(index: Index, owner: Ints, places: Ints, size: int) -> Written:
    is_own_name = index.names["source"].take(places) & marks.OWN_NAME != 0
    return Written(sums(owner, index.names["count"].take(places), size), maxima(owner, is_own_name, size))

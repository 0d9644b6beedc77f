"""How often a phrase is a link when it occurs (its keyphraseness)."""

from typing import NamedTuple

import numpy as np

from liel_assets.arrays import Bools, Floats, Ints, maxima, owners, ranges, sums
from liel_assets.linking.mentions.spotting import Spots
from liel_assets.store import marks
from liel_assets.store.index import Index
from liel_assets.text.texts import Texts

_ENTRIES_READ = 8


class Keyphrases(NamedTuple):
    """For each spot. `entity` is its most linked one, or `NO_ENTITY`."""

    links: Floats
    link_probability: Floats
    is_title: Bools
    entity: Ints

    def take(self, places: Ints) -> "Keyphrases":
        return Keyphrases(
            self.links[places], self.link_probability[places], self.is_title[places], self.entity[places]
        )


def keyphrases(index: Index, texts: Texts, spots: Spots) -> Keyphrases:
    """A single word's occurrences are counted in the whole wiki, and a phrase's estimated from a sample."""
    size = len(spots.row)
    owner, places = index.names.take(spots.row, _ENTRIES_READ)
    links = sums(owner, index.names["count"].take(places), size)
    is_title = maxima(owner, index.names["source"].take(places) & (marks.TITLE | marks.REDIRECT) != 0, size)
    entity = np.full(size, marks.NO_ENTITY)
    entity[owner[::-1]] = index.names["entity"].take(places[::-1])

    frequencies = index.vocabulary.frequencies(index.vocabulary.ids(texts.tokens))
    rarest = -maxima(owners(spots.size), -frequencies[ranges(spots.first, spots.size)], size, -np.inf)
    in_sample = np.zeros(size)
    known = spots.row < len(index.phrase_counts)
    in_sample[known] = index.phrase_counts[spots.row[known]]
    estimate = np.minimum(rarest, (in_sample + 0.05) * index.phrase_scale)
    occurrences = np.where(spots.size == 1, rarest, estimate)
    return Keyphrases(
        links, (links + 0.2 * is_title) / (np.maximum(occurrences, links) + 1), is_title, entity
    )

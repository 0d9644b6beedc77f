"""What the words around a mention, and the text's other names, say for an entry."""

import numpy as np

from liel_assets.catalogue.terms import Terms
from liel_assets.compute.arrays import Floats, Ints, maxima, pack, sums, unpack
from liel_assets.compute.lazy import lazy
from liel_assets.linking.models.network import Features, saturated
from liel_assets.linking.sources.catalogue.matching import Runs
from liel_assets.store.rows import Rows

HALF_DISTANCE = 20  # words from the mention, at which a word counts half
_FAR = 10**6


class Context:
    """Where each word stands in some texts. `prose` is a table of each entry's words with their weights."""

    def __init__(self, terms: Terms) -> None:
        self._terms = terms

    def support(self, prose: Rows, entity: Ints, runs: Runs) -> Floats:
        """The weight of the words of each entity's prose, by how near they come to its run."""
        return self.supports(prose, entity, runs)[0]

    def supports(self, prose: Rows, entity: Ints, runs: Runs) -> tuple[Floats, Floats, Floats]:
        """That; the share of the prose's weight that the text has; and the weight of a word right after the run.

        That counts most after a comma or a bracket, as in "Paris, Texas".
        """
        pair, places = prose.take(entity)
        if not len(pair) or not len(self._terms):
            return np.zeros(len(entity)), np.zeros(len(entity)), np.zeros(len(entity))
        weight = prose["weight"].take(places)
        before, after = self._distances(
            prose["word"].take(places), runs.first.take(pair), runs.stop.take(pair)
        )
        codes, ends = self._terms.texts.codes, self._terms.ends.take(runs.stop - 1)
        is_apposed = codes.take(ends) == ord(",")
        is_apposed |= codes.take(ends + 1, mode="clip") == ord("(")
        nearest = np.minimum(before, after)
        return (
            sums(pair, weight * (nearest < _FAR) * HALF_DISTANCE / (HALF_DISTANCE + nearest), len(entity)),
            sums(pair, weight * (nearest < _FAR), len(entity)) / (sums(pair, weight, len(entity)) + 0.1),
            maxima(pair, weight * np.where(is_apposed.take(pair), after == 0, (after <= 1) / 3), len(entity)),
        )

    @lazy
    def _places(self) -> Ints:
        return np.sort(pack(self._terms.context_keys, np.arange(len(self._terms))))

    def _distances(self, words: Ints, first: Ints, stop: Ints) -> list[Ints]:
        """From each run to the nearest use of its word in the same text: before the run, and after it."""
        owner = self._terms.owner
        distances = []
        for edge, side in ((first, -1), (stop, 0)):
            item, place = unpack(
                self._places.take(self._places.searchsorted(pack(words, edge)) + side, mode="clip")
            )
            is_on_side = place < first if side else place >= stop
            is_there = (item == words) & is_on_side & (owner.take(place) == owner.take(first, mode="clip"))
            distances.append(np.where(is_there, np.abs(place - edge), _FAR))
        return distances


def votes(descriptions: Rows, entity: Ints, text: Ints, name: Ints, likelihood: Floats) -> Features:
    """Namesakes support each other through what their descriptions share, as towns do through their state.

    For pairs of a mention and an entity. A `name` is numbered within all texts, and its likelihoods add up to 1.
    """
    pair, places = descriptions.take(entity)
    word, weight, given = (
        descriptions["word"].take(places),
        descriptions["weight"].take(places),
        likelihood.take(pair),
    )

    def totals(groups: Ints, items: Ints, values: Floats) -> Floats:
        group = np.unique(pack(groups, items), return_inverse=True)[1]
        return sums(group, values, len(group)).take(group)

    others = np.maximum(totals(text.take(pair), word, given) - totals(name.take(pair), word, given), 0)
    return {
        "coherence: other names share its description": sums(
            pair, weight * saturated(others, 0.5), len(entity)
        )
        / (sums(pair, weight, len(entity)) + 0.1),
        "coherence: the best word that they share": maxima(
            pair, weight * saturated(others, 0.3), len(entity)
        ),
        "coherence: named otherwise in the text": np.clip(
            totals(text, entity, likelihood) - totals(name, entity, likelihood), 0, 1
        ),
    }

"""The networks that judge any catalogue. They are trained on the wiki, and a user's labels adjust two of them."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, Self

import numpy as np

from liel_assets.compute.arrays import Floats
from liel_assets.linking.models.network import Features, Network, group_of
from liel_assets.linking.weights import read_weights

Adjustment = Mapping[str, float]
"""What labels add to a network's score for each unit of a feature, of `BIAS`, and of that `SCORE` itself."""
BIAS, SCORE = "labels: bias", "labels: trust in the weights"
LABELLED_PRIOR = "labels: prior among its namesakes"
"""The logarithm of a count's ratio to the highest. By Bayes' rule it adds to a score as it is."""
SCORE_UNIT = 4  # makes a score about as large as a feature
# An explanation has the same kinds of evidence for an entry as for an article, where "words" are those around it.
_KINDS = dict.fromkeys(("words", "letters", "numbers", "first pass"), "name")
_KINDS |= dict.fromkeys(("case", "span", "neighbours", "repeats"), "mention")


@dataclass(frozen=True)
class CatalogueModel:
    """`spans` says whether a spot is a mention. `first` shortlists a mention's entries, and `second` chooses among
    them and none, as `cells` does for a cell. `sameness` says which of the wiki's entities an entry is.
    """

    spans: Network
    first: Network
    second: Network
    second_beside_wiki: Network
    first_for_cells: Network
    cells: Network
    sameness: Network

    def second_for(self, has_wiki: bool) -> Network:
        return self.second_beside_wiki if has_wiki else self.second

    @classmethod
    def load(cls, models: Path | None) -> Self:
        return cls.from_json(read_weights(models, "catalogue")["weights"])

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        return cls(*(Network.from_json(stored[each.name]) for each in fields(cls)))

    def to_json(self) -> dict[str, Any]:
        return {each.name: getattr(self, each.name).to_json() for each in fields(self)}


def _unadjusted(network: Network, features: Features) -> Floats:
    return network(features) + features.get(LABELLED_PRIOR, 0)


def adjustable(network: Network, features: Features) -> Features:
    """The columns that an `Adjustment` weighs."""
    scores = _unadjusted(network, features)
    return features | {SCORE: scores / SCORE_UNIT, BIAS: np.ones(len(scores))}


def adjusted_scores(network: Network, features: Features, adjustment: Adjustment) -> Floats:
    if not adjustment:
        return _unadjusted(network, features)
    columns = adjustable(network, features)
    return SCORE_UNIT * columns[SCORE] + sum(
        weight * columns[name] for name, weight in adjustment.items() if name in columns
    )


def evidence_of(network: Network, features: Features, adjustment: Adjustment) -> dict[str, Floats]:
    """Each score, split by the kinds of evidence."""
    adjusted = [
        (group_of(name), adjustment[name] * features[name]) for name in adjustment if name in features
    ]
    kinds: dict[str, Floats] = {}
    for group, values in (*network.attribute(features).items(), *adjusted):
        kind = _KINDS.get(group, group)
        kinds[kind] = kinds.get(kind, 0) + values
    kinds.pop("catalogue", None)  # what holds for all of its entries is part of the base rate
    return kinds | {"base rate": adjusted_scores(network, features, adjustment) - sum(kinds.values())}

"""Two passes: a cheap network shortlists candidates, then a fuller one chooses among them and NIL."""

from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from liel_assets.arrays import Floats, Ints, log_softmax, maxima, top_of_each
from liel_assets.linking.batch import Batch
from liel_assets.linking.models.joint.context_features import context_features
from liel_assets.linking.models.joint.name_features import Options, all_options
from liel_assets.linking.models.joint.queries import Queries
from liel_assets.linking.models.network import Network
from liel_assets.linking.models.ranking import Ranking, WithNil
from liel_assets.store.types import PERSON

SHORTLIST = 20
SHORTLIST_MARGIN = 9.0  # in log-odds: a candidate this far behind the best is dropped whatever its rank


class Calibration(NamedTuple):
    """Fitted on each language's own pages. Scores become `scale * score + shift`, against 0 for NIL.

    When no candidate is right, the entity is really missing from the knowledge base `nil_share` of the time.
    NIL is the answer when the best entity scores below `-nil_margin`, times its query's `margin_shares`.
    """

    scale: float = 1.0
    shift: float = 0.0
    nil_share: float = 1.0
    nil_margin: float = 0.0


def margin_shares(queries: Queries) -> Floats:
    """How much of the NIL margin each query gets. Many people share a name, so a person's gets little."""
    by_name, by_context = queries.type_probabilities
    both = by_name * by_context
    return 1 - both[:, PERSON] / both.sum(axis=1)


def probabilities(owner: Ints, scores: Floats, size: int) -> Floats:
    """Each candidate's probability, where NIL scores 0."""
    options = WithNil(owner, owner, size)
    return np.exp(log_softmax(options.owner, options.column(scores, 0), size))[options.candidates]


def shortlist(queries: Queries, options: Options, first: Network) -> Options:
    """The options worth a closer look, with all their features."""
    scores = first(options.features)
    behind = maxima(options.owner, scores, len(queries), -np.inf)[options.owner] - scores
    close = (behind < SHORTLIST_MARGIN).nonzero()[0]
    kept = close[top_of_each(options.owner[close], scores[close], SHORTLIST)]
    options = options.take(kept)
    first_pass = probabilities(options.owner, scores[kept], len(queries))
    return options._replace(features=context_features(queries, options, first_pass))


@dataclass(frozen=True)
class Joint:
    first: Network
    second: Network
    calibration: Calibration

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        first, second = Network.from_json(stored["first"]), Network.from_json(stored["second"])
        return cls(first, second, Calibration(**stored["calibration"]))

    def to_json(self) -> dict[str, Any]:
        return {
            "first": self.first.to_json(),
            "second": self.second.to_json(),
            "calibration": self.calibration._asdict(),
        }

    def rank(self, batch: Batch) -> Ranking:
        queries = Queries(batch)
        owner, entity, features = shortlist(queries, all_options(queries), self.first)
        scale, shift, nil_share, nil_margin = self.calibration
        scores = scale * self.second(features) + shift
        options = WithNil(owner, entity, len(queries))
        probability = np.exp(log_softmax(options.owner, options.column(scores, 0), len(queries)))
        probability[options.nils] *= nil_share

        def evidence() -> dict[str, Floats]:
            groups = {group: scale * values for group, values in self.second.attribute(features).items()}
            groups["base rate"] = scores - sum(groups.values())
            return {group: options.column(values, 0) for group, values in groups.items()}

        preference = options.column(scores, -nil_margin * margin_shares(queries))
        return Ranking(queries.of_mention, options.owner, options.entity, probability, preference, evidence)

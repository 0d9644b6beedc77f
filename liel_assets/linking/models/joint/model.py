"""Two passes: a cheap network shortlists candidates, then a fuller one chooses among them and NIL."""

from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from liel_assets.compute.arrays import Floats, Ints
from liel_assets.compute.compiling import kernel
from liel_assets.linking.batches.batch import Batch
from liel_assets.linking.models.joint.context_features import with_context
from liel_assets.linking.models.joint.name_features import all_options
from liel_assets.linking.models.joint.options import Options
from liel_assets.linking.models.joint.queries import Queries
from liel_assets.linking.models.network import Network
from liel_assets.linking.models.ranking import TIE, Ranking, WithNil, probabilities
from liel_assets.store.types import PERSON

SHORTLIST = 20
SHORTLIST_MARGIN = 7.0  # in log-odds: a candidate this far behind the best is dropped whatever its rank
_EVERY_TYPE = np.ones(4, np.float32)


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
    both = np.multiply(*queries.type_probabilities)
    return 1 - both[:, PERSON] / both.dot(_EVERY_TYPE)


def shortlist(queries: Queries, options: Options, first: Network) -> Options:
    """The options worth a closer look, with all their features."""
    scores = first.of_table(options.table)
    kept = _best_few(options.owner, scores, SHORTLIST, SHORTLIST_MARGIN)
    options = options.take(kept)
    return with_context(queries, options, probabilities(options.owner, scores.take(kept), len(queries))[0])


@kernel()
def _best_few(owner: Ints, scores: Floats, limit: int, margin: float) -> Ints:
    """The places of each query's shortlist, best first."""
    kept, size, first, stop = np.empty(len(owner), np.int64), 0, 0, 0
    while stop < len(owner):
        first, top, opening = stop, scores[stop], size
        while stop < len(owner) and owner[stop] == owner[first]:
            top, stop = max(top, scores[stop]), stop + 1
        for at in range(first, stop):
            if top - scores[at] < margin:
                place = size
                while place > opening and scores[kept[place - 1]] < scores[at] - TIE:
                    kept[place], place = kept[place - 1], place - 1
                kept[place], size = at, size + (size - opening < limit)
    return kept[:size]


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
        listed = shortlist(queries, all_options(queries), self.first)
        scale, shift, nil_share, nil_margin = self.calibration
        scores = scale * self.second.of_table(listed.table) + shift
        options = WithNil(listed.owner, listed.entity, len(queries))
        of_candidates, of_nil = probabilities(listed.owner, scores, len(queries))
        probability = options.column(of_candidates, nil_share * of_nil)

        def evidence() -> dict[str, Floats]:
            groups = {
                group: scale * values for group, values in self.second.attribute(listed.features).items()
            }
            groups["base rate"] = scores - sum(groups.values())
            return {group: options.column(values, 0) for group, values in groups.items()}

        preference = options.column(scores, -nil_margin * margin_shares(queries))
        return Ranking(queries.of_mention, options.owner, options.entity, probability, preference, evidence)

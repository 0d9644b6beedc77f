"""Two passes: a cheap network shortlists candidates, then a fuller one chooses among them and NIL."""

from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from liel_assets.compute.arrays import Floats, Ints, gathered
from liel_assets.compute.compiling import helper, kernel
from liel_assets.linking.batches.batch import Batch
from liel_assets.linking.models.joint.context_features import with_context
from liel_assets.linking.models.joint.name_features import all_options
from liel_assets.linking.models.joint.options import Options
from liel_assets.linking.models.joint.queries import Queries
from liel_assets.linking.models.network import Network
from liel_assets.linking.models.ranking import TIE, Ranking, WithNil, probabilities, with_nil
from liel_assets.store.types import PERSON

SHORTLIST = 20
SHORTLIST_MARGIN = 7.0  # in log-odds: a candidate this far behind the best is dropped whatever its rank


class Calibration(NamedTuple):
    """Fitted on each language's own pages. Scores become `scale * score + shift`, against 0 for NIL.

    When no candidate is right, the entity is really missing from the knowledge base `nil_share` of the time.
    NIL is the answer when the best entity scores below `-nil_margin`, times its query's `margin_share`.
    """

    scale: float = 1.0
    shift: float = 0.0
    nil_share: float = 1.0
    nil_margin: float = 0.0


@helper
def margin_share(by_name: Floats, by_context: Floats) -> Any:
    """How much of the NIL margin a query with these types gets. Many people share a name, so a person's gets little."""
    person, total = by_name[PERSON] * by_context[PERSON], np.float32(0)
    for kind in range(4):
        total = total + by_name[kind] * by_context[kind]
    return np.float32(1) - person / total


def shortlist(queries: Queries, options: Options, first: Network) -> Options:
    """The options worth a closer look, with all their features."""
    kept, votes = _best_few(
        options.owner, first.of_table(options.table), SHORTLIST, SHORTLIST_MARGIN, len(queries)
    )
    return with_context(queries, options.take(kept), votes)


@kernel()
def _best_few(owner: Ints, scores: Floats, limit: int, margin: float, queries: int) -> tuple[Ints, Floats]:
    """The places of each query's shortlist, best first, and their probabilities."""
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
    kept_scores = np.empty(size)
    for at in range(size):
        kept_scores[at] = scores[kept[at]]
    return kept[:size], probabilities(gathered(owner, kept[:size]), kept_scores, queries)[0]


@kernel()
def _ranked(
    owner: Ints, entity: Ints, scores: Floats, types: Floats, nil_share: float, nil_margin: float
) -> tuple[Ints, Ints, Floats, Floats]:
    """Of the options with NIL: their owner, entity, probability and preference."""
    candidates, nils, owners, entities = with_nil(owner, entity, types.shape[1])
    of_candidates, of_nil = probabilities(owner, scores, len(nils))
    probability, preference = np.empty(len(owners)), np.empty(len(owners))
    for at in range(len(candidates)):
        probability[candidates[at]], preference[candidates[at]] = of_candidates[at], scores[at]
    for query in range(len(nils)):
        probability[nils[query]] = nil_share * of_nil[query]
        preference[nils[query]] = np.float32(-nil_margin) * margin_share(types[0, query], types[1, query])
    return owners, entities, probability, preference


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
        ranked = _ranked(
            listed.owner, listed.entity, scores, queries.type_probabilities, nil_share, nil_margin
        )

        def evidence() -> dict[str, Floats]:
            groups = {
                group: scale * values for group, values in self.second.attribute(listed.features).items()
            }
            groups["base rate"] = scores - sum(groups.values())
            options = WithNil(listed.owner, listed.entity, len(queries))
            return {group: options.column(values, 0) for group, values in groups.items()}

        return Ranking(queries.of_mention, *ranked, evidence)

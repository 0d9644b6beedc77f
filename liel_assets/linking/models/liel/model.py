"""LIEL's candidates, components and decoding (sections 2.2 and 2.3)."""

from typing import NamedTuple

import numpy as np

from liel_assets.compute.arrays import Bools, Floats, Ints, maxima, offsets_of, rank_in_run, run_starts
from liel_assets.linking.batches.batch import Batch
from liel_assets.linking.candidates.merging import Candidates, find_candidates
from liel_assets.linking.candidates.routes import SUB_WORD, Route
from liel_assets.linking.models.liel.lattice import Chains, Lattice
from liel_assets.linking.models.liel.mention_features import boolean_features, is_unknown, mention_features
from liel_assets.linking.models.liel.pair_features import Pairs, Side, pair_features
from liel_assets.linking.models.network import require_features
from liel_assets.linking.models.prior import prior_scores
from liel_assets.linking.models.ranking import Ranking, WithNil

MAX_CANDIDATES = 40
NEAR_WORDS = 4


class Described(NamedTuple):
    """A batch as LIEL sees it. `names` are those of the features, in the order of the weights."""

    chains: Chains
    entity: Ints
    names: list[str]


def feature_group(name: str) -> str:
    """The paper's heading for a feature."""
    if name.startswith("cosine"):
        return "text"
    if " frequency in " in name:
        return "link properties"
    return (
        "title"
        if name
        in (
            "NIL frequency",
            "NIL for unknown text",
            "exact match",
            "match all",
            "match acronym",
            "link prior",
        )
        else "coherence"
    )


def fast_search(batch: Batch) -> Candidates:
    """The most linked entities for each mention's text, or where it is unknown, those that share words with it."""
    found = find_candidates(
        batch.index, batch.names, batch.name_is_held_out, Route.DICTIONARY | Route.INITIALS | SUB_WORD
    )
    listed = found.by(Route.DICTIONARY)
    is_known = maxima(found.owner, listed, len(batch.names))
    found = found.take(listed | (found.by(SUB_WORD) & ~is_known[found.owner]))
    scores = (
        prior_scores(batch.index, found)
        + found.by(Route.EDGE) * ~found.by(Route.DICTIONARY)
        + found.borrowed_prior * ~found.by(Route.DICTIONARY)
    )
    return found.best(scores, MAX_CANDIDATES).for_each(batch.name)


def connected(batch: Batch) -> Bools:
    """Whether each mention is in the component of the one before: fewer than four words lie between them."""
    near = batch.first_word[1:] - np.maximum.accumulate(batch.end_word)[:-1] < NEAR_WORDS
    return np.append(False, near & (batch.section[1:] == batch.section[:-1]))


def describe(batch: Batch) -> Described:
    found, follows = fast_search(batch), connected(batch)
    options = WithNil(found.owner, found.entity, len(batch))
    local = {name: options.column(values, 0) for name, values in mention_features(batch, found).items()}
    local["NIL frequency"] = options.column(np.zeros(len(found)), 1)
    local["NIL for unknown text"] = options.column(np.zeros(len(found)), is_unknown(found, len(batch)))

    # Joint m lies between mentions m - 1 and m. NIL has no pair features.
    is_left, is_right = np.append(follows[1:], False)[found.owner], follows[found.owner]
    left, right = (
        Side(found.owner[is_left] + 1, found.entity[is_left]),
        Side(found.owner[is_right], found.entity[is_right]),
    )
    pairs = Pairs(left, right, len(batch))
    between = pair_features(batch.index, pairs)
    sizes = np.bincount(options.owner)
    first_pair = offsets_of((np.append(sizes[1:] * follows[1:], 0))[options.owner])
    places = (
        first_pair[options.candidates[is_left]][pairs.left_candidate]
        + rank_in_run(right.joint)[pairs.right_candidate]
    )
    pair_matrix = np.zeros((first_pair[-1], len(between)))
    pair_matrix[places] = np.column_stack(list(between.values()))

    booleans = options.column(boolean_features(found), 0)
    chains = Chains(follows, options.owner, np.column_stack(list(local.values())), booleans, pair_matrix)
    return Described(chains, options.entity, [*local, "match all", "match acronym", *between])


class Liel:
    """Answers with the best tuple of each component. Probabilities are marginals of equation 3."""

    def __init__(self, weights: dict[str, float]) -> None:
        self._weights = weights

    def rank(self, batch: Batch) -> Ranking:
        chains, entity, names = describe(batch)
        require_features(self._weights, names)
        weights = np.array([self._weights.get(name, 0.0) for name in names])
        lattice = Lattice(chains)
        total = lattice.option_scores(weights, np.logaddexp)
        best = lattice.option_scores(weights, np.maximum)
        log_z = np.logaddexp.reduceat(total, run_starts(chains.mention))

        def evidence() -> dict[str, Floats]:
            groups: dict[str, Floats] = {}
            for name, values, weight in zip(names, chains.features.T, weights, strict=False):
                groups[feature_group(name)] = groups.get(feature_group(name), 0) + values * float(weight)
            return groups | {"component": best - sum(groups.values())}

        return Ranking(
            np.arange(len(batch)),
            chains.mention,
            entity,
            np.exp(total - log_z[chains.mention]),
            best,
            evidence,
        )

"""Which option answers a cell. A column holds things of one kind, so `types` and `only` are evidence too."""

from dataclasses import replace

import numpy as np

from liel_assets.compute.arrays import Ints, sums
from liel_assets.linking.models.ranking import NIL
from liel_assets.linking.sources.directory import Directory
from liel_assets.linking.sources.source import SourceRanking
from liel_assets.options import LinkOptions
from liel_assets.results import TYPES
from liel_assets.store.types import UNKNOWN

STRAY_SHARE = 0.05  # of a column's cells are not of the kind that the user says


def as_matches(
    ranking: SourceRanking, directory: Directory, only: Ints | None, options: LinkOptions
) -> SourceRanking:
    """Each cell is a query. The likeliest wanted entity wins, if it beats NIL and reaches the threshold.

    So among countries "Georgia" is the country, while "Michael Jordan" is still not Jordan.
    """
    kinds, is_own = directory.types_of(ranking.entity), directory.are_own(ranking.entity)
    # A name alone says too little to give a type to an entry that the user left without one.
    kinds = np.where((kinds == UNKNOWN) & ~is_own, ranking.types.take(ranking.owner), kinds)
    is_wanted = np.ones(len(kinds), np.bool_) if only is None else np.isin(ranking.entity, only)
    if options.types:
        is_wanted &= np.isin(kinds, list(map(TYPES.index, options.types))) | (is_own & (kinds == UNKNOWN))
    is_wanted |= ranking.entity < 0
    size, is_nil = len(ranking.query), ranking.entity == NIL
    unwanted = sums(ranking.owner, ranking.probability * ~is_wanted, size).take(ranking.owner)
    probability, support = (
        np.minimum(
            (each * is_wanted + is_nil * unwanted * STRAY_SHARE) / (1 - unwanted * (1 - STRAY_SHARE)), 1
        )
        for each in (ranking.probability, ranking.support)
    )
    preference = np.where(is_nil, np.maximum(probability, options.threshold), support + probability / 1000)
    kept = np.flatnonzero(is_wanted)
    matches = SourceRanking(
        query=ranking.query,
        owner=ranking.owner.take(kept),
        entity=ranking.entity.take(kept),
        probability=probability.take(kept),
        preference=preference.take(kept),
        evidence=lambda: {kind: values.take(kept) for kind, values in ranking.evidence().items()},
        support=support.take(kept),
        types=ranking.types,
    )
    return replace(matches, types=kinds.take(kept).take(matches.best))

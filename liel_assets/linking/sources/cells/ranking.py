"""One ranking for each cell, from the model's rankings of its parts."""

from collections.abc import Sequence

import numpy as np

from liel_assets.compute.arrays import (
    Floats,
    Ints,
    best_of_each,
    offsets_of,
    owners,
    pack,
    ranges,
    rank_in_run,
    sums,
    unpack,
)
from liel_assets.linking.models.ranking import NIL, WithNil
from liel_assets.linking.sources.cells.parts import CellSection
from liel_assets.linking.sources.source import SourceRanking
from liel_assets.store.index import Index
from liel_assets.store.types import ORGANIZATION


def ranking_of_cells(index: Index, cells: Sequence[CellSection], ranking: SourceRanking) -> SourceRanking:
    """`ranking` is that of all the mentions in the cells' sections.

    A cell's parts go from the particular to the general. So its answer is the first one's, or else an organization
    that a later part names. A later place only says where the thing is, and is no answer. A part of ordinary
    words, such as a department, has its turn last.
    """
    size, counts = len(cells), np.array([len(each.parts) for each in cells])
    firsts = offsets_of(np.array([len(each.section.spans) for each in cells]))[:-1]
    parts = [part for each in cells for part in each.parts]
    cell, is_first = owners(counts), rank_in_run(owners(counts)) == 0
    is_ordinary = np.array([each.is_ordinary for each in parts])
    mentions = ranges(firsts, counts)
    part, place = ranking.options_of(mentions)
    is_entity = ranking.entity.take(place) != NIL
    part, place = part[is_entity], place[is_entity]
    entity = ranking.entity.take(place)

    probability = ranking.probability.take(place) * np.array([each.is_meant for each in parts]).take(part)
    is_organization = index.types.probabilities(entity)[:, ORGANIZATION]
    may_follow = (ranking.types.take(mentions) == ORGANIZATION) & ~is_ordinary
    is_company = np.array([each.is_company for each in parts])
    probability *= np.where((is_first & ~is_company).take(part), 1, is_organization)
    probability *= (is_first | is_company | may_follow).take(part)
    turns = np.lexsort((is_ordinary, cell))
    left = _left_by_earlier(cell, sums(part, probability, len(parts)).take(turns))
    probability *= left.take(turns.argsort().take(part))

    pairs, pair = np.unique(pack(cell.take(part), entity), return_inverse=True)
    options = WithNil(*unpack(pairs), size)
    of_entities = sums(pair, probability, len(pairs))
    both = options.column(of_entities, np.maximum(1 - sums(unpack(pairs)[0], of_entities, size), 0))

    def evidence() -> dict[str, Floats]:
        """That of the part which speaks most for each entity."""
        order = pair.argsort(kind="stable")
        places = place.take(order.take(best_of_each(pair.take(order), probability.take(order))))
        return {kind: options.column(values.take(places), 0) for kind, values in ranking.evidence().items()}

    return SourceRanking(
        np.arange(size), options.owner, options.entity, both, both, evidence, both, ranking.types.take(firsts)
    )


def _left_by_earlier(cell: Ints, answered: Floats) -> Floats:
    """For each part, the probability that none before it in its cell is the answer."""
    unanswered = np.log1p(-np.minimum(answered, 1 - 1e-9))
    before = unanswered.cumsum() - unanswered
    return np.exp(before - before.take(cell.searchsorted(cell)))

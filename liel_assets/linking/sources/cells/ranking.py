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
from liel_assets.linking.batches.batch import NO_NAME, Batch
from liel_assets.linking.models.ranking import NIL, WithNil
from liel_assets.linking.sources.cells.parts import CellSection
from liel_assets.linking.sources.cells.typos import most_linked
from liel_assets.linking.sources.source import SourceRanking
from liel_assets.store.types import ORGANIZATION

# Fame counts once so many of the wiki's articles link to an entity.
_FAMOUS_SHARE, _FAMOUS_PAGES = 0.001, 10
_FAME_POWER = 0.75
_LIFT_OF_A_REGION = 5
_LIFT_OF_A_LOOKALIKE = 0.5  # a table has more names that the wiki lacks than an article has


def ranking_of_cells(cells: Sequence[CellSection], batch: Batch, ranking: SourceRanking) -> SourceRanking:
    """`batch` and `ranking` have all the mentions in the cells' sections.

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

    is_known = np.array([each.is_known for each in parts])
    lift = np.where(
        is_known.take(part), _lift_in_a_table(batch, mentions.take(part), entity), _LIFT_OF_A_LOOKALIKE
    )
    probability = ranking.probability.take(place)
    total = 1 + sums(part, probability * (lift - 1), len(parts))
    probability = probability * lift * (np.array([each.is_meant for each in parts]) / total).take(part)
    is_organization = batch.index.types.probabilities(entity)[:, ORGANIZATION]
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


def _lift_in_a_table(batch: Batch, mentions: Ints, entity: Ints) -> Floats:
    """How much likelier each option is for a cell than for a link in an article.

    An article's "US" may lead to a record chart. A table has no such story, and means the famous thing, unless the
    name stands for another with its region, as in "Portland, ME".
    """
    index, longer = batch.index, batch.antecedent.take(mentions)
    named = most_linked(index, index.names.rows_of(batch.names.keys())).take(longer)
    fame = (
        1 + index.linking_pages.take(entity) / (_FAMOUS_SHARE * index.articles + _FAMOUS_PAGES)
    ) ** _FAME_POWER
    return np.where(longer == NO_NAME, fame, np.where(entity == named, _LIFT_OF_A_REGION, 1))


def _left_by_earlier(cell: Ints, answered: Floats) -> Floats:
    """For each part, the probability that none before it in its cell is the answer."""
    unanswered = np.log1p(-np.minimum(answered, 1 - 1e-9))
    before = unanswered.cumsum() - unanswered
    return np.exp(before - before.take(cell.searchsorted(cell)))

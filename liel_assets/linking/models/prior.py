"""The baseline: the entity most often linked from the mention's text."""

import numpy as np

from liel_assets.compute.arrays import Floats
from liel_assets.linking.batches.batch import Batch
from liel_assets.linking.candidates.merging import Candidates, find_candidates
from liel_assets.linking.models.ranking import Ranking, ranking_without_nil
from liel_assets.store import marks
from liel_assets.store.index import Index

_OWN_NAME = marks.TITLE | marks.REDIRECT


def link_counts(found: Candidates) -> Floats:
    """Links from the text as written. Other spellings and titles count for part of one."""
    own_name = 0.3 * (found.exact_source & _OWN_NAME != 0) + 0.03 * (found.source & _OWN_NAME != 0)
    return found.exact_links + 0.5 * found.links / (found.total + 1) + own_name


def prior_scores(index: Index, found: Candidates) -> Floats:
    """`link_counts`, with ties broken by popularity."""
    return link_counts(found) + 0.01 + 0.001 * np.log1p(index.link_counts.take(found.entity))


class Prior:
    def rank(self, batch: Batch) -> Ranking:
        found = find_candidates(batch.index, batch.names, batch.name_is_held_out).for_each(batch.name)
        evidence = {"link prior": np.log(prior_scores(batch.index, found))}
        return ranking_without_nil(batch, found.owner, found.entity, evidence)

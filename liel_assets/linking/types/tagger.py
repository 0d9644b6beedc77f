"""A mention's type, from its own words, its neighbours and the entities that it may name."""

import numpy as np

from liel_assets.arrays import Floats, Ints, find, numbered, pack, run_starts
from liel_assets.linking.batch import NO_NAME, Batch
from liel_assets.linking.models.ranking import NIL, Ranking
from liel_assets.linking.types.features import softmax
from liel_assets.store.types import OTHER, PERSON, TOLD, likeliest

SURE_OF_MENTION = 0.5
_DECISIVE = 100
# A name that the wiki lacks is most often a person's.
_OF_UNKNOWN_NAME = np.array([0.4, 0.2, 0.2, 0.2]) * TOLD
# The sources overlap, so their log-odds are weighed rather than just added.
NAME_WEIGHT, CONTEXT_WEIGHT, ENTITY_WEIGHT = 0.7, 1.0, 1.4
ANTECEDENT_SHARE = 0.5  # of a short name's say, which goes to the longer name that it stands for
ENTITY_FLOOR = 0.03  # leaves room for a mention of another type than its entity, as when the link is wrong


def mention_logits(batch: Batch) -> Floats:
    """`[mentions, 4]`: what the text alone says, as log-odds in the order of `TYPES`."""
    by_name, around = batch.type_scores
    longer = np.where(batch.antecedent == NO_NAME, batch.name, batch.antecedent)
    own = (1 - ANTECEDENT_SHARE) * by_name[batch.name] + ANTECEDENT_SHARE * by_name[longer]
    # Within a text a name seldom changes its type, so its other mentions have a say.
    _, group = numbered(pack(batch.section, longer))
    counts = np.bincount(group)
    pooled = np.zeros((len(counts), 4), np.float32)
    np.add.at(pooled, group, around)
    others = (pooled[group] - around) / counts[group, None]
    return NAME_WEIGHT * own + CONTEXT_WEIGHT * (around + others)


def mention_types(batch: Batch, ranking: Ranking) -> Ints:
    """Each mention's type, as a place in `TYPE_NAMES`."""
    stored = batch.index.types.entities.take(ranking.entity, axis=0)
    stored[ranking.entity == NIL] = _OF_UNKNOWN_NAME
    # The first four columns become the expected probabilities, and the rest the chance of a type that the user set.
    of_options = np.concatenate([stored / TOLD, stored == TOLD], axis=1) * ranking.probability[:, None]
    expected = np.add.reduceat(of_options, run_starts(ranking.owner))[ranking.query]
    by_entity = ENTITY_WEIGHT * np.log(expected[:, :4] + ENTITY_FLOOR) + _DECISIVE * (expected[:, 4:] > 0.5)
    is_demonym = find(batch.index.types.demonyms, batch.names.keys())[1][batch.name]
    by_entity[:, OTHER] += 2 * _DECISIVE * (is_demonym & (expected[:, PERSON] < 0.5))
    return likeliest(softmax(mention_logits(batch) + by_entity), SURE_OF_MENTION)

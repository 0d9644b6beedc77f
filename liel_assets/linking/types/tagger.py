"""A mention's type, from its own words, its neighbours and the entities that it may name."""

import math

import numpy as np

from liel_assets.compute.arrays import Bools, Floats, Ints, find, numbered
from liel_assets.compute.compiling import kernel
from liel_assets.linking.batches.batch import NO_NAME, Batch
from liel_assets.linking.models.ranking import NIL, Ranking
from liel_assets.linking.types.features import softmax
from liel_assets.store.types import OTHER, PERSON, TOLD, likeliest

SURE_OF_MENTION = 0.5
SURE_TO_DECIDE = 0.8  # a type this likely by a mention's entities is its type, whatever the text says
_DECISIVE = 100
# A name that the wiki lacks is most often a person's.
_OF_UNKNOWN_NAME = (0.4, 0.2, 0.2, 0.2)
# The sources overlap, so their log-odds are weighed rather than just added.
NAME_WEIGHT, CONTEXT_WEIGHT, ENTITY_WEIGHT = 0.7, 1.0, 1.4
ANTECEDENT_SHARE = 0.5  # of a short name's say, which goes to the longer name that it stands for
ENTITY_FLOOR = 0.003  # small, since the other options and NIL already allow for a wrong link


def mention_logits(batch: Batch) -> Floats:
    """`[mentions, 4]`: what the text alone says, as log-odds in the order of `TYPES`."""
    # Within a text a name seldom changes its type, so its other mentions have a say.
    section, name, antecedent = batch.mentions[:3].tolist()
    longer = (own if its == NO_NAME else its for own, its in zip(name, antecedent, strict=True))
    return _logits(
        *batch.type_scores, batch.name, batch.antecedent, numbered(zip(section, longer, strict=True))
    )


@kernel()
def _logits(by_name: Floats, around: Floats, name: Ints, antecedent: Ints, group: Ints) -> Floats:
    """`[mentions, 4]`, from `by_name` `[names, 4]` and the words `around` each mention and the others of its group."""
    pooled, sizes = np.zeros((len(name), 4)), np.zeros(len(name))
    logits = np.empty((len(name), 4), np.float32)
    for at in range(len(name)):
        sizes[group[at]] += 1
        for kind in range(4):
            pooled[group[at], kind] += around[at, kind]
    for at in range(len(name)):
        longer = name[at] if antecedent[at] == NO_NAME else antecedent[at]
        for kind in range(4):
            own = (1 - ANTECEDENT_SHARE) * by_name[name[at], kind] + ANTECEDENT_SHARE * by_name[longer, kind]
            others = (pooled[group[at], kind] - around[at, kind]) / sizes[group[at]]
            logits[at, kind] = NAME_WEIGHT * own + CONTEXT_WEIGHT * (around[at, kind] + others)
    return logits


def mention_types(batch: Batch, ranking: Ranking) -> Ints:
    """Each mention's type, as a place in `TYPE_NAMES`."""
    types, logits = batch.index.types, mention_logits(batch)
    options = ranking.owner, ranking.entity, types.entities.take(ranking.entity, axis=0), ranking.probability
    _add_entities(logits, ranking.query, batch.name, find(types.demonyms, batch.names.keys())[1], *options)
    return likeliest(softmax(logits), SURE_OF_MENTION)


@kernel()
def _add_entities(
    logits: Floats,
    query: Ints,
    name: Ints,
    is_demonym: Bools,
    owner: Ints,
    entity: Ints,
    stored: Ints,
    probability: Floats,
) -> None:
    """Add to each mention's `logits` the types of its query's options, which are `stored` `[options, 4]`.

    A type that is sure, or that the user set, decides, unless the name is a demonym.
    """
    expected, told_by_user = np.zeros((len(query), 4)), np.zeros((len(query), 4))
    for at in range(len(owner)):
        for kind in range(4):
            share = _OF_UNKNOWN_NAME[kind] if entity[at] == NIL else stored[at, kind] / TOLD
            expected[owner[at], kind] += share * probability[at]
            told_by_user[owner[at], kind] += (share == 1) * probability[at]
    for at in range(len(query)):
        for kind in range(4):
            logits[at, kind] += ENTITY_WEIGHT * math.log(expected[query[at], kind] + ENTITY_FLOOR)
            is_sure = (expected[query[at], kind] > SURE_TO_DECIDE) | (told_by_user[query[at], kind] > 0.5)
            logits[at, kind] += _DECISIVE * is_sure
        logits[at, OTHER] += 2 * _DECISIVE * (is_demonym[name[at]] & (expected[query[at], PERSON] < 0.5))

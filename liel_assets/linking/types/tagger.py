"""A mention's type, from its own words, its neighbours and the entities that it may name."""

import math

import numpy as np

from liel_assets.compute.arrays import Bools, Floats, Ints, find, require_rows
from liel_assets.compute.compiling import helper, kernel
from liel_assets.linking.batches.batch import NO_NAME, Batch
from liel_assets.linking.models.ranking import NIL, Ranking
from liel_assets.linking.types.features import softmax
from liel_assets.store.index_tables import IndexTables
from liel_assets.store.types import OTHER, PERSON, TOLD, UNKNOWN
from liel_assets.text.characters import Codes
from liel_assets.text.hashing import span_keys

SURE_OF_MENTION = 0.5  # no less, so that such a type is the likeliest
SURE_TO_DECIDE = 0.8  # a type this likely by a mention's entities is its type, whatever the text says
_DECISIVE = 100
# A name that the wiki lacks is most often a person's.
_OF_UNKNOWN_NAME = (0.4, 0.2, 0.2, 0.2)
# The sources overlap, so their log-odds are weighed rather than just added.
NAME_WEIGHT, CONTEXT_WEIGHT, ENTITY_WEIGHT = 0.7, 1.0, 1.4
ANTECEDENT_SHARE = 0.5  # of a short name's say, which goes to the longer name that it stands for
ENTITY_FLOOR = 0.003  # small, since the other options and NIL already allow for a wrong link


def mention_types(batch: Batch, ranking: Ranking) -> Ints:
    """Each mention's type, as a place in `TYPE_NAMES`."""
    (by_name, around), entries, offsets = batch.type_scores, batch.names.entries, batch.names.offsets
    options = ranking.query, ranking.owner, ranking.entity, ranking.probability
    return _types(batch.index.tables, batch.mentions, by_name, around, entries, offsets, *options)


@kernel()
def _types(
    index: IndexTables,
    mentions: Ints,
    by_name: Floats,
    around: Floats,
    entries: Codes,
    offsets: Ints,
    query: Ints,
    owner: Ints,
    entity: Ints,
    probability: Floats,
) -> Ints:
    logits, name = _logits(by_name, around, mentions[0], mentions[1], mentions[2]), mentions[1]
    is_demonym = find(index.types.demonyms, span_keys(entries, offsets[:-1], offsets[1:]))[1]
    require_rows(len(index.types.entities), entity)
    _add_entities(logits, query, name, is_demonym, owner, entity, index.types.entities, probability)
    shares, types = softmax(logits), np.empty(len(name), np.int64)
    for at in range(len(name)):
        types[at] = UNKNOWN
        for kind in range(3, -1, -1):
            if shares[at, kind] >= SURE_OF_MENTION:
                types[at] = kind
    return types


@helper
def _logits(by_name: Floats, around: Floats, section: Ints, name: Ints, antecedent: Ints) -> Floats:
    """`[mentions, 4]`: what the text alone says, as log-odds. `by_name` is `[names, 4]`.

    Within a text a name seldom changes its type, so the words `around` its other mentions have a say.
    """
    pooled, sizes = np.zeros((len(name), 4)), np.zeros(len(name))
    logits = np.empty((len(name), 4), np.float32)
    group, opened_at = np.empty(len(name), np.int64), np.zeros(len(by_name), np.int64)
    for at in range(len(name)):
        longer = name[at] if antecedent[at] == NO_NAME else antecedent[at]
        if not opened_at[longer] or section[opened_at[longer] - 1] != section[at]:
            opened_at[longer] = at + 1
        group[at] = opened_at[longer] - 1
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


@helper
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
    """Add to each mention's `logits` the types of its query's options, which are `stored` `[entities, 4]`.

    A type that is sure, or that the user set, decides, unless the name is a demonym.
    """
    expected, told_by_user = np.zeros((len(query), 4)), np.zeros((len(query), 4))
    for at in range(len(owner)):
        for kind in range(4):
            share = _OF_UNKNOWN_NAME[kind] if entity[at] == NIL else stored[entity[at], kind] / TOLD
            expected[owner[at], kind] += share * probability[at]
            told_by_user[owner[at], kind] += (share == 1) * probability[at]
    for at in range(len(query)):
        for kind in range(4):
            logits[at, kind] += ENTITY_WEIGHT * math.log(expected[query[at], kind] + ENTITY_FLOOR)
            is_sure = (expected[query[at], kind] > SURE_TO_DECIDE) | (told_by_user[query[at], kind] > 0.5)
            logits[at, kind] += _DECISIVE * is_sure
        logits[at, OTHER] += 2 * _DECISIVE * (is_demonym[name[at]] & (expected[query[at], PERSON] < 0.5))

"""How each option fits the likely entities of its section's other queries."""

import math
from typing import NamedTuple

import numpy as np

from liel_assets.compute.arrays import Array, Bools, Floats, Ints, require_rows, row_range
from liel_assets.compute.compiling import checked_helper, helper, kernel
from liel_assets.compute.packed import codes_of
from liel_assets.linking.batches.bags import BagTable, filled_bags, overlap_of
from liel_assets.linking.batches.word_bags import topic_cosines
from liel_assets.linking.models.network import named, saturated
from liel_assets.store.index_tables import IndexTables
from liel_assets.store.rows import Ragged
from liel_assets.store.types import probability_of

MIN_VOTE = 0.08  # a candidate this likely after the first pass speaks for its mention
INLINKS_COMPARED = 150
COHERENCE_FEATURES = (
    *named("coherence", "same type", "linked with another", "other mentions", "others go by titles"),
    "coreference: named by another mention",
)
# An entity gets votes for being a voter, and for linking to one: whole, and scaled by the voter's inlinks.
_ENTITY_TALLY = np.dtype([(name, np.float64) for name in ("named", "linking", "scaled")])


class _Votes(NamedTuple):
    """What each option votes with and for. `types` has a row for each, and `topics` its row in `entity_topics`.

    `places` has the tally of each option's entity, and at `inlinks_at[i]:inlinks_at[i + 1]` those of its inlinks.
    """

    weight: Floats
    scale: Floats
    is_title: Bools
    section: Ints
    types: Floats
    topics: Ints
    entity_topics: Ints
    places: Ints
    inlinks_at: Ints


class _Tallies(NamedTuple):
    """The votes for each entity of a section, and each section's in all, for titles, by type and by topic."""

    entities: Array
    total: Floats
    by_title: Floats
    types: Floats
    topics: Floats


@kernel()
def add_coherence(
    owner: Ints, entity: Ints, table: Array, index: IndexTables, section: Ints, first_pass: Floats
) -> None:
    """The arrays are by option."""
    if not len(table):
        return
    sections, stored, topics = section[-1] + 1, index.types.entities, index.entity_topics.values
    weight, scale, inlinks_at, bags, items = _voters(first_pass, section, entity, index.inlinks)
    offsets, slots, _, voted_for, places = filled_bags(sections, bags, items)
    shared = overlap_of(
        BagTable(offsets, voted_for, slots), section, index.inlinks, entity, np.int64(INLINKS_COMPARED)
    )
    require_rows(len(stored), entity)
    is_title, types = np.empty(len(table), np.bool_), np.empty((len(table), 4), np.float32)
    for at in range(len(table)):
        is_title[at] = table[at]["name: share of title in name"] * table[at]["name: whole name in title"] == 1
        for kind in range(4):
            types[at, kind] = probability_of(stored[entity[at], kind])
    votes = _Votes(
        weight,
        scale,
        is_title,
        section,
        types,
        codes_of(index.entity_topics, entity),
        topics,
        places,
        inlinks_at,
    )
    tallies = _Tallies(
        np.zeros(len(voted_for), _ENTITY_TALLY),
        np.zeros(sections),
        np.zeros(sections),
        np.zeros((sections, 4)),
        np.zeros((sections, topics.shape[1])),
    )
    rest = np.empty((owner[-1] + 1, topics.shape[1]), np.float32)
    _by_votes(table, rest, owner, shared, votes, tallies)
    cosines = topic_cosines(index, rest, owner, entity)
    for at in range(len(table)):
        table[at]["coherence: topic, against the best"] *= cosines[at]


@checked_helper
def _voters(
    first_pass: Floats, section: Ints, entity: Ints, links: Ragged
) -> tuple[Floats, Floats, Ints, Ints, Ints]:
    """Each option's vote, its scale, and where its inlinks start in a list of sections and entities, and that list.

    The list has the entity of each option, and then the pages that link to each voter.
    """
    offsets, inlinks = links
    votes, scales, before = np.zeros(len(entity)), np.zeros(len(entity)), np.empty(len(entity) + 1, np.int64)
    before[0], limit = len(entity), np.int64(INLINKS_COMPARED)
    for at in range(len(entity)):
        start, stop = row_range(offsets, entity[at], limit)
        votes[at], scales[at] = first_pass[at] * (first_pass[at] > MIN_VOTE), 1 / math.sqrt(stop - start + 1)
        before[at + 1] = before[at] + (stop - start) * (votes[at] > 0)
    bags, items = np.empty(before[-1], np.int64), np.empty(before[-1], np.int64)
    for at in range(len(entity)):
        bags[at], items[at] = section[at], entity[at]
        for place in range(before[at], before[at + 1]):
            bags[place], items[place] = section[at], inlinks[offsets[entity[at]] + place - before[at]]
    return votes, scales, before, bags, items


@helper
def _cast(votes: _Votes, tallies: _Tallies, first: int | np.int64, stop: int | np.int64, sign: float) -> None:
    """Add the votes of these options to the tallies, or take them back."""
    weights, scales, is_title, section, types, topic_row, topics, places, inlinks_at = votes
    by_entity, total, by_title, by_type, by_topic = tallies
    for option in range(first, stop):
        weight = sign * weights[option]
        if weight != 0:
            by_entity[places[option]].named += weight
            for at in range(inlinks_at[option], inlinks_at[option + 1]):
                by_entity[places[at]].linking += weight
                by_entity[places[at]].scaled += weight * scales[option]
            total[section[option]] += weight
            by_title[section[option]] += weight * is_title[option]
            for kind in range(types.shape[1]):
                by_type[section[option], kind] += weight * types[option, kind]
            for topic in range(topics.shape[1]):
                by_topic[section[option], topic] += weight * topics[topic_row[option], topic]


@helper
def _by_votes(
    table: Array,
    rest: Floats,
    owner: Ints,
    inlinks: tuple[Ints, Ints, Ints],
    votes: _Votes,
    tallies: _Tallies,
) -> None:
    """Each query reads the tallies without its own votes. `inlinks` has the tallies of pages that link to options.

    `rest` (queries, topics) gets the topics of the others, and the feature for those only whether there are others.
    """
    linked, _, linker = inlinks
    _, scales, _, section, types, _, topics, places, _ = votes
    by_entity, total, by_title, by_type, by_topic = tallies
    first, stop, link = np.int64(0), np.int64(0), 0
    _cast(votes, tallies, first, len(table), 1.0)
    while stop < len(table):
        first = stop
        while stop < len(table) and owner[stop] == owner[first]:
            stop += 1
        _cast(votes, tallies, first, stop, -1.0)
        for topic in range(topics.shape[1]):
            rest[owner[first], topic] = by_topic[section[first], topic]
        for at in range(first, stop):
            row, others = table[at], max(total[section[at]], 0.0)
            titles = max(by_title[section[at]], 0.0)
            shared, direct, same_type = 0.0, by_entity[places[at]].linking, 0.0
            while link < len(linked) and linked[link] == at:
                shared += by_entity[linker[link]].scaled
                direct += by_entity[linker[link]].named
                link += 1
            for kind in range(types.shape[1]):
                same_type += types[at, kind] * by_type[section[at], kind]
            row["coherence: same type"] = same_type / (others + 1)
            row["coherence: linked with another"] = saturated(direct, 0.5)
            row["coherence: other mentions"] = saturated(others, 4.0)
            row["coherence: others go by titles"] = saturated(titles, 5 + 10 * max(others - titles, 0.0))
            row["coherence: shared inlinks, against the best"] = math.log(
                shared * scales[at] / (others + 1) + 0.002
            )
            row["coherence: topic, against the best"] = others > MIN_VOTE / 2
            named_by = by_entity[places[at]].named
            row["coreference: named by another mention"] = named_by if named_by < 1 else 1
        _cast(votes, tallies, first, stop, 1.0)

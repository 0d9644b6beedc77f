"""How each option fits the likely entities of its section's other queries."""

import math
from typing import NamedTuple

import numpy as np

from liel_assets.compute.arrays import Array, Floats, Ints, row_range
from liel_assets.compute.compiling import helper, kernel
from liel_assets.linking.batches.bags import Bags
from liel_assets.linking.batches.word_bags import topic_cosines
from liel_assets.linking.models.joint.options import Options
from liel_assets.linking.models.joint.queries import Queries
from liel_assets.linking.models.network import named, saturated

MIN_VOTE = 0.08  # a candidate this likely after the first pass speaks for its mention
INLINKS_COMPARED = 150
COHERENCE_FEATURES = (
    *named("coherence", "same type", "linked with another", "other mentions"),
    "coreference: named by another mention",
)
# An entity gets votes for being a voter, and for linking to one: whole, and scaled by the voter's inlinks.
_NAMED, _LINKING, _SCALED = range(_TALLIES := 3)
# A section gets votes for each of the four types, for any, and for each topic.
_ANY_TYPE, _TOPICS = 4, 5


class _Poll(NamedTuple):
    """The tallies, and what each option would add to them. `places` gives the ballot's list as rows of `by_entity`."""

    by_entity: Floats
    by_section: Floats
    places: Ints
    cast_before: Ints
    votes: Floats
    scales: Floats
    types: Floats
    topics: Ints
    section: Ints


def add_coherence(
    queries: Queries, options: Options, section: Ints, topics: Ints, first_pass: Floats
) -> None:
    (owner, entity, table), index, sections = options, queries.index, len(queries.batch.texts)
    votes, scales, cast_before, bags, items = _ballots(
        first_pass, section, entity, *index.inlinks.arrays("entity")
    )
    ballot, types = Bags(sections, bags, items), index.types.probabilities(entity)
    shared = ballot.overlap(section, index.inlinks, "entity", entity, INLINKS_COMPARED)
    tallies = np.zeros((len(ballot.items), _TALLIES)), np.zeros((sections, _TOPICS + topics.shape[1]))
    poll = _Poll(*tallies, ballot.places, cast_before, votes, scales, types, topics, section)
    rest = np.empty((len(queries), topics.shape[1]), np.float32)
    _count(table, rest, owner, shared.row, shared.in_bag, poll)
    table["coherence: topic, against the best"] *= topic_cosines(rest, owner, topics)


@kernel(boundscheck=True)
def _ballots(
    first_pass: Floats, section: Ints, entity: Ints, offsets: Ints, inlinks: Ints
) -> tuple[Floats, Floats, Ints, Ints, Ints]:
    """Each option's vote, its scale, and where its inlinks start in a list of sections and entities, and that list.

    The list has the entity of each option, and then the pages that link to each voter.
    """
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
def _cast(poll: _Poll, first: int | np.int64, stop: int | np.int64, sign: float) -> None:
    """Add the votes of these options to the tallies, or take them back."""
    by_entity, by_section, places, cast_before, votes, scales, types, topics, section = poll
    for option in range(first, stop):
        weight = sign * votes[option]
        if weight != 0:
            by_entity[places[option], _NAMED] += weight
            for at in range(cast_before[option], cast_before[option + 1]):
                by_entity[places[at], _LINKING] += weight
                by_entity[places[at], _SCALED] += weight * scales[option]
            by_section[section[option], _ANY_TYPE] += weight
            for kind in range(_ANY_TYPE):
                by_section[section[option], kind] += weight * types[option, kind]
            for topic in range(topics.shape[1]):
                by_section[section[option], _TOPICS + topic] += weight * topics[option, topic]


@kernel()
def _count(table: Array, rest: Floats, owner: Ints, linked: Ints, linker: Ints, poll: _Poll) -> None:
    """Each query reads the tallies without its own votes. The page at row `linker[i]` links to option `linked[i]`.

    `rest` gets the topics of the others, and the feature for those only whether there are others.
    """
    by_entity, by_section, places, _, _, scales, types, topics, section = poll
    first, stop, link = np.int64(0), np.int64(0), 0
    _cast(poll, first, len(table), 1.0)
    while stop < len(table):
        first = stop
        while stop < len(table) and owner[stop] == owner[first]:
            stop += 1
        _cast(poll, first, stop, -1.0)
        for topic in range(topics.shape[1]):
            rest[owner[first], topic] = by_section[section[first], _TOPICS + topic]
        for at in range(first, stop):
            row, others = table[at], max(by_section[section[at], _ANY_TYPE], 0.0)
            shared, direct, same_type = 0.0, by_entity[places[at], _LINKING], 0.0
            while link < len(linked) and linked[link] == at:
                shared += by_entity[linker[link], _SCALED]
                direct += by_entity[linker[link], _NAMED]
                link += 1
            for kind in range(_ANY_TYPE):
                same_type += types[at, kind] * by_section[section[at], kind]
            row["coherence: same type"] = same_type / (others + 1)
            row["coherence: linked with another"] = saturated(direct, 0.5)
            row["coherence: other mentions"] = saturated(others, 4.0)
            row["coherence: shared inlinks, against the best"] = math.log(
                shared * scales[at] / (others + 1) + 0.002
            )
            row["coherence: topic, against the best"] = others > MIN_VOTE / 2
            named_by = by_entity[places[at], _NAMED]
            row["coreference: named by another mention"] = named_by if named_by < 1 else 1
        _cast(poll, first, stop, 1.0)

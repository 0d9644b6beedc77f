"""Personalised PageRank on the undirected link graph, approximated near its seeds with bounded work."""

from typing import NamedTuple

import numpy as np

from liel_assets.arrays import Floats, Ints, best_first, rank_in_run, sums
from liel_assets.linking.bags import Bags
from liel_assets.store.index import Index

DAMPING = 0.85


class Effort(NamedTuple):
    """A walk takes `steps` from its heaviest `beam` nodes, each along up to `fan_out` inlinks and as many outlinks."""

    steps: int = 2
    beam: int = 12
    fan_out: int = 100


def walk(index: Index, seeds: Bags, effort: Effort) -> Bags:
    """For each bag of seeds, the PageRank that paths of up to `effort.steps` links give each node."""
    frontier, visits = seeds, [(seeds.bag, seeds.items, seeds.weights)]
    for _ in range(effort.steps):
        heaviest = best_first(frontier.bag, frontier.weights)[rank_in_run(frontier.bag) < effort.beam]
        nodes = frontier.items[heaviest]
        node, neighbours = _neighbours(index, nodes, effort.fan_out)
        shares = DAMPING * frontier.weights[heaviest] / np.maximum(degrees(index, nodes), 1)
        frontier = Bags(seeds.size, frontier.bag[heaviest][node], neighbours, shares[node])
        visits.append((frontier.bag, frontier.items, frontier.weights))
    bag, nodes, mass = map(np.concatenate, zip(*visits, strict=True))
    return Bags(seeds.size, bag, nodes, (1 - DAMPING) * mass)


def page_rank_at(
    index: Index, seeds: Bags, visits: Bags, bag: Ints, entities: Ints, effort: Effort
) -> Floats:
    """One step of power iteration from `visits`, taken only where it is wanted: at `entities[i]` for `bag[i]`."""
    entity, neighbours = _neighbours(index, entities, effort.fan_out)
    shared = visits.among(bag, entity, entity, neighbours)
    inflow = visits.weights[shared.in_bag] / np.maximum(degrees(index, visits.items[shared.in_bag]), 1)
    return (1 - DAMPING) * seeds.weight_of(bag, entities) + DAMPING * sums(shared.row, inflow, len(entities))


def degrees(index: Index, entities: Ints) -> Ints:
    return index.inlinks.lengths(entities) + index.outlinks.lengths(entities)


def _neighbours(index: Index, entities: Ints, limit: int) -> tuple[Ints, Ints]:
    (into, inlinks), (out_of, outlinks) = (
        index.inlinks.take(entities, limit),
        index.outlinks.take(entities, limit),
    )
    return np.r_[into, out_of], np.r_[
        index.inlinks["entity"].take(inlinks), index.outlinks["entity"].take(outlinks)
    ]

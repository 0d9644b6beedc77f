"""Personalised PageRank on the undirected link graph, approximated near its seeds with bounded work."""

from typing import NamedTuple

import numpy as np

from liel_assets.compute.arrays import Floats, Ints, best_first, rank_in_run, sums
from liel_assets.linking.batches.bags import Bags
from liel_assets.store.index import Index

DAMPING = 0.85


class Effort(NamedTuple):
    """A walk takes `steps` from its heaviest `beam` nodes, each along up to `fan_out` inlinks and as many outlinks."""

    steps: int = 1
    beam: int = 12
    fan_out: int = 100


class Neighbours(NamedTuple):
    """A sample of the links of some nodes: which `node` each is of, its other end, and how many it `stands_for`."""

    node: Ints
    entity: Ints
    stands_for: Floats


def walk(index: Index, seeds: Bags, effort: Effort) -> Bags:
    """For each bag of seeds, the PageRank that paths of up to `effort.steps` links give each node."""
    frontier, visits = seeds, [(seeds.bag, seeds.items, seeds.weights)]
    for _ in range(effort.steps):
        heaviest = best_first(frontier.bag, frontier.weights)[rank_in_run(frontier.bag) < effort.beam]
        nodes = frontier.items[heaviest]
        # Every row is sampled in the same order, so scaling here as well as in the last step would count twice.
        node, entity, _ = neighbours(index, nodes, effort.fan_out)
        shares = DAMPING * frontier.weights[heaviest] / np.maximum(degrees(index, nodes), 1)
        frontier = Bags(seeds.size, frontier.bag[heaviest][node], entity, shares[node])
        visits.append((frontier.bag, frontier.items, frontier.weights))
    bag, nodes, mass = map(np.concatenate, zip(*visits, strict=True))
    return Bags(seeds.size, bag, nodes, (1 - DAMPING) * mass)


def page_rank_at(
    index: Index, seeds: Bags, visits: Bags, bag: Ints, entities: Ints, around: Neighbours
) -> Floats:
    """One step of power iteration from `visits`, taken only where it is wanted: at `entities[i]` for `bag[i]`."""
    shared = visits.among(bag, around.node, np.arange(len(around.node)), around.entity)
    shares = visits.weights[shared.in_bag] / np.maximum(degrees(index, visits.items[shared.in_bag]), 1)
    inflow = sums(shared.row, shares * around.stands_for[shared.place], len(entities))
    return (1 - DAMPING) * seeds.weight_of(bag, entities) + DAMPING * inflow


def page_rank_of_long_paths(index: Index, entities: Ints, effort: Effort) -> Floats:
    """Paths longer than the walk's have forgotten where they began, so they visit nodes in proportion to degree."""
    share = (degrees(index, entities) + 1) / (2 * len(index.outlinks["entity"]) + len(index))
    return DAMPING ** (effort.steps + 2) * share


def degrees(index: Index, entities: Ints) -> Ints:
    return _in_degrees(index, entities) + index.outlinks.lengths(entities)


def neighbours(index: Index, entities: Ints, limit: int) -> Neighbours:
    """Rows are stored in random order, so their first links are a fair sample."""
    sides = []
    for links, degree in (
        (index.inlinks, _in_degrees(index, entities)),
        (index.outlinks, index.outlinks.lengths(entities)),
    ):
        node, places = links.take(entities, limit)
        stands_for = degree / np.clip(links.lengths(entities), 1, limit)
        sides.append((node, links["entity"].take(places), stands_for.take(node)))
    return Neighbours(*map(np.concatenate, zip(*sides, strict=True)))


def _in_degrees(index: Index, entities: Ints) -> Ints:
    """The index lists only some of a hub's inlinks. It counts them all, and perhaps one from the hub's own page."""
    return np.maximum(index.inlinks.lengths(entities), index.linking_pages.take(entities) - 1)

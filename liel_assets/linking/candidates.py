"""The entities that a name may stand for. Every route is a bounded number of binary searches."""

from dataclasses import dataclass
from enum import IntFlag

import numpy as np

from liel_assets.arrays import (
    Array,
    Bools,
    Floats,
    Ints,
    best_first,
    find,
    offsets_of,
    pack,
    rank_in_run,
    run_starts,
    sums,
    unpack,
)
from liel_assets.kb import sources
from liel_assets.kb.index import Index
from liel_assets.kb.rows import Rows
from liel_assets.text import characters as chars
from liel_assets.text import names as parts
from liel_assets.text.names import Keyed, Part
from liel_assets.text.texts import Texts

WELL_KNOWN_LINKS = 3  # a name linked this often is not also looked up in pieces


class Route(IntFlag):
    """How a candidate was found."""

    DICTIONARY = 1
    EDGE = 2  # the name starts or ends one of the entity's
    MIDDLE = 4
    INITIALS = 8
    STEM = 16  # the two differ in their last few letters
    PIECE = 32  # a piece of the name is in the dictionary, as with "Philips NV"
    SHARED_PIECE = 64  # a piece of the name is part of one of the entity's


SUB_WORD = Route.EDGE | Route.MIDDLE | Route.PIECE | Route.SHARED_PIECE
ALL_ROUTES = Route(127)


@dataclass
class Candidates:
    """Pairs of an `owner` (a name, or a mention) and an `entity`, sorted by owner.

    `links` counts links to the entity with the name's key, and `total` those to anything, missing pages too.
    `source` holds flags of `sources`. The `exact_` columns count only the name's own case and punctuation.
    `borrowed_prior` is the best prior among the stems and pieces that led here, scaled by their share of the name.
    """

    owner: Ints
    entity: Ints
    links: Floats
    exact_links: Floats
    total: Floats
    exact_total: Floats
    source: Ints
    exact_source: Ints
    route: Ints
    borrowed_prior: Floats

    def __len__(self) -> int:
        return len(self.owner)

    def take(self, places: Ints | Bools) -> "Candidates":
        return Candidates(*(column[places] for column in vars(self).values()))

    def by(self, route: Route) -> Bools:
        return (self.route & int(route)) != 0

    def places_for(self, names: Ints, size: int) -> tuple[Ints, Ints]:
        """For each of `names` in turn, its position in `names` and the places of its candidates."""
        return Rows(offsets_of(np.bincount(self.owner, minlength=size))).take(names)

    def for_each(self, names: Ints, size: int) -> "Candidates":
        """The candidates of `names[i]`, now owned by `i`."""
        owner, places = self.places_for(names, size)
        spread = self.take(places)
        spread.owner = owner
        return spread

    def with_pairs(self, pairs: Ints) -> "Candidates":
        """These and the sorted, packed (owner, entity) `pairs`. The new ones have no route and no links."""
        own = pack(self.owner, self.entity)
        new = pairs[~find(own, pairs)[1]]
        if not len(new):
            return self
        places = own.searchsorted(new)
        values = dict(zip(("owner", "entity"), unpack(new), strict=True))
        return Candidates(
            *(np.insert(column, places, values.get(name, 0)) for name, column in vars(self).items())
        )

    def best(self, scores: Array, limit: int) -> "Candidates":
        """The `limit` best of each owner, best first."""
        return self.take(best_first(self.owner, scores)[rank_in_run(self.owner) < limit])


def find_candidates(
    index: Index, names: Texts, held_out: Bools, routes: Route = Route.DICTIONARY
) -> Candidates:
    """The candidates of each name by these routes. Names from `held_out` pages miss what only such pages link."""
    keys, forms = names.dictionary_keys()
    name, places = index.names.take(index.names.rows_of(keys))
    links, source = index.names["count"].take(places).astype(np.float64), index.names["source"].take(places)
    exact = index.names["form"].take(places) == forms[name]
    total, exact_total = sums(name, links, len(names)), sums(name, links * exact, len(names))

    found = [
        (name, index.names["entity"].take(places), np.full(len(name), Route.DICTIONARY), np.zeros(len(name)))
    ]
    if routes != Route.DICTIONARY:
        found += _other_routes(index, names, routes, obscure=total < WELL_KNOWN_LINKS)
    owner, entity, route, borrowed = map(np.concatenate, zip(*found, strict=True))
    flags = index.flags.take(entity)
    visible = (entity != sources.NO_ENTITY) & ~(held_out[owner] & (flags & sources.ONLY_HELD_OUT != 0))

    # Merge the routes that reached the same entity. The dictionary's entries come first in `found`.
    kept = visible.nonzero()[0]
    pairs = pack(owner[kept], entity[kept])
    order = pairs.argsort()
    pairs, kept = pairs[order], kept[order]
    starts = run_starts(pairs)

    def merged(operation: np.ufunc, values: Array) -> Array:
        padded = np.zeros(len(owner), values.dtype)
        padded[: len(values)] = values
        return operation.reduceat(padded[kept], starts) if len(starts) else padded[:0]

    merged_owner, merged_entity = unpack(pairs[starts])
    return Candidates(
        owner=merged_owner,
        entity=merged_entity,
        links=merged(np.add, links),
        exact_links=merged(np.add, links * exact),
        total=total[merged_owner],
        exact_total=exact_total[merged_owner],
        source=merged(np.bitwise_or, source),
        exact_source=merged(np.bitwise_or, source * exact),
        route=merged(np.bitwise_or, route),
        borrowed_prior=merged(np.maximum, borrowed),
    )


Found = tuple[Ints, Ints, Ints, Floats]


def _other_routes(index: Index, names: Texts, routes: Route, obscure: Bools) -> list[Found]:
    whole = Keyed(np.arange(len(names)), names.keys())
    ideographic, units = parts.is_ideographic(names), np.diff(names.units.offsets)
    is_proper = ~names.has(chars.LOWER, names.starts)
    in_capitals = sums(names.words.text, names.has(chars.LOWER, names.words.ends - 1), len(names)) == 0
    breadth = np.where(is_proper, 128, 12)

    (name, keys), before, after = parts.unit_spans(names, longest=5)
    share = 1 - (before + after) / units[name]
    useful = obscure[name] & ((before == 0) | (after == 0) | ~ideographic[name])
    useful &= ~ideographic[name] | (units[name] - before - after > 1)
    pieces, share = Keyed(name[useful], keys[useful]), share[useful]
    stems = parts.join([parts.stems(names, dropped) for dropped in (1, 2, 3)])

    # Three or four ideographs are found by two of them, and told apart later by the rest.
    long = np.flatnonzero(ideographic & (units > 2) & (units <= 5) & obscure)
    first, last = names.starts[long], names.ends[long] - 1
    pairs = Keyed(
        np.tile(long, 3), parts.pair_keys(names, np.r_[first, first, first + 1], np.r_[last, first + 1, last])
    )

    in_parts = [
        (Route.EDGE, Part.EDGE, whole, breadth),
        (Route.MIDDLE, Part.MIDDLE, whole, breadth // 4),
        (Route.INITIALS, Part.INITIALS, whole, 48 * in_capitals),
        (Route.STEM, Part.STEM, parts.join([whole, stems]), np.full(len(names), 4)),
        (Route.SHARED_PIECE, Part.EDGE, pieces, np.full(len(names), 16)),
        (Route.SHARED_PIECE, Part.INITIALS, pairs, np.full(len(names), 24)),
    ]
    in_dictionary = [(Route.STEM, stems, np.ones(len(stems.name))), (Route.PIECE, pieces, share)]
    return [_from_parts(index, *lookup) for lookup in in_parts if lookup[0] in routes] + [
        _from_dictionary(index, *lookup) for lookup in in_dictionary if lookup[0] in routes
    ]


def _from_parts(index: Index, route: Route, part: Part, keyed: Keyed, limits: Ints) -> Found:
    key, places = index.parts.take(index.parts.rows_of(parts.salted(keyed.keys, part)), limits[keyed.name])
    return keyed.name[key], index.parts["entity"].take(places), np.full(len(key), route), np.zeros(len(key))


def _from_dictionary(index: Index, route: Route, keyed: Keyed, share: Floats) -> Found:
    key, places = index.names.take(index.names.rows_of(keyed.keys), 5)
    links = index.names["count"].take(places) + 0.3
    prior = links / (sums(key, links, len(share))[key] + 1)
    return keyed.name[key], index.names["entity"].take(places), np.full(len(key), route), prior * share[key]

"""Ways to reach an entity from a name that the dictionary lacks or under-serves, each a few binary searches."""

from enum import IntFlag

import numpy as np

from liel_assets.arrays import (
    Bools,
    Floats,
    Ints,
    sums,
)
from liel_assets.linking.candidates.padding import unit_weights
from liel_assets.store.index import Index
from liel_assets.text import characters as chars
from liel_assets.text import names as parts
from liel_assets.text.names import Keyed, Part
from liel_assets.text.texts import Texts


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


Found = tuple[Ints, Ints, Route, Floats]
"""Columns of name and entity, their route, and a column of borrowed priors."""


def other_routes(index: Index, names: Texts, routes: Route, obscure: Bools) -> list[Found]:
    """What these routes find, besides the dictionary. Only `obscure` names are looked up in pieces."""
    whole, stems = Keyed(np.arange(len(names)), names.keys()), parts.stems(names, 1, 2, 3)
    is_proper = ~names.has(chars.LOWER, names.starts)
    in_capitals = sums(names.words.text, names.has(chars.LOWER, names.words.ends - 1), len(names)) == 0
    breadth = np.where(is_proper, 128, 12)
    in_parts: list[tuple[Route, Part, Keyed, Ints | int]] = [
        (Route.EDGE, Part.EDGE, whole, breadth),
        (Route.MIDDLE, Part.MIDDLE, whole, breadth // 4),
        (Route.INITIALS, Part.INITIALS, whole, 48 * in_capitals),
        (Route.STEM, Part.STEM, parts.join([whole, stems]), 4),
    ]
    in_dictionary: list[tuple[Route, Keyed, Floats]] = [(Route.STEM, stems, np.ones(len(stems.name)))]
    if len(divisible := (obscure & (names.units.counts > 1)).nonzero()[0]):
        ideographic = parts.is_ideographic(names)
        pieces, share = _pieces(index, names, obscure, ideographic)
        in_parts.append((Route.SHARED_PIECE, Part.EDGE, pieces, 16))
        in_dictionary.append((Route.PIECE, pieces, share))
        if len(divisible := divisible[ideographic[divisible]]):
            in_parts.append((Route.SHARED_PIECE, Part.INITIALS, _ideograph_pairs(names, divisible), 24))
    return [_from_parts(index, *lookup) for lookup in in_parts if lookup[0] in routes] + [
        _from_dictionary(index, *lookup) for lookup in in_dictionary if lookup[0] in routes
    ]


def _pieces(index: Index, names: Texts, obscure: Bools, ideographic: Bools) -> tuple[Keyed, Floats]:
    """Runs of units of the obscure names, each with the square of its share of the name's weight."""
    (name, keys), before, after = parts.unit_spans(names, longest=5)
    weight_before = np.append(0, unit_weights(index, names).cumsum())
    first_unit, end_unit = names.units.offsets[name], names.units.offsets[name + 1]
    share = weight_before[end_unit - after] - weight_before[first_unit + before]
    share = (share / (weight_before[end_unit] - weight_before[first_unit])).round(6) ** 2
    useful = obscure[name] & ((before == 0) | (after == 0) | ~ideographic[name])
    useful &= ~ideographic[name] | (end_unit - first_unit - before - after > 1)
    return Keyed(name[useful], keys[useful]), share[useful]


def _ideograph_pairs(names: Texts, chosen: Ints) -> Keyed:
    """Three or four ideographs are found by two of them, and told apart later by the rest."""
    units = names.units.counts[chosen]
    long = chosen[(units > 2) & (units <= 5)]
    first, last = names.starts[long], names.ends[long] - 1
    left, right = np.concatenate([first, first, first + 1]), np.concatenate([last, first + 1, last])
    return Keyed(np.tile(long, 3), parts.pair_keys(names, left, right))


def _from_parts(index: Index, route: Route, part: Part, keyed: Keyed, limits: Ints | int) -> Found:
    """`limits` has a number for each key, or is one for all."""
    key, places = index.parts.take(index.parts.rows_of(parts.salted(keyed.keys, part)), limits)
    return keyed.name[key], index.parts["entity"].take(places), route, np.zeros(len(key))


def _from_dictionary(index: Index, route: Route, keyed: Keyed, share: Floats) -> Found:
    key, places = index.names.take(index.names.rows_of(keyed.keys), 5)
    links = index.names["count"].take(places) + 0.3
    prior = links / (sums(key, links, len(share))[key] + 1)
    return keyed.name[key], index.names["entity"].take(places), route, prior * share[key]

"""Ways to reach an entity from a name that the dictionary lacks or under-serves, each a few binary searches.

The two routes by pieces go together.
"""

from enum import IntFlag
from typing import NamedTuple

import numpy as np

from liel_assets.compute.arrays import (
    Bools,
    Floats,
    Ints,
    joined,
    row_range,
    rows_at,
)
from liel_assets.compute.compiling import helper, kernel
from liel_assets.compute.packed import decoded
from liel_assets.linking.candidates.padding import unit_weights
from liel_assets.store.index import Dictionary, Index
from liel_assets.text import characters as chars
from liel_assets.text import names as parts
from liel_assets.text.characters import Codes
from liel_assets.text.hashing import Keys, span_key
from liel_assets.text.names import NameKeys, Part, leaves_stem, salted
from liel_assets.text.texts import Segments, Texts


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

WELL_KNOWN_LINKS = 3  # a name linked this often is not also looked up in pieces
# Kernels take plain numbers.
_ROUTE_OF_PART = tuple(map(int, (Route.EDGE, Route.MIDDLE, Route.INITIALS, Route.STEM)))
_DICTIONARY, _PIECES, _STEM = int(Route.DICTIONARY), int(Route.PIECE | Route.SHARED_PIECE), int(Part.STEM)
_STEMS = 3  # a name is also tried without one, two or this many of its last letters
_ENTRIES_BORROWED, _ALL_ENTRIES = 5, 1024
IN_PARTS = -1.0


class Lookups(NamedTuple):
    """Keys to search for, by name, with each name's own first. Up to `limit` entities are taken from a key's row.

    `share` is how much of a dictionary entry's prior they borrow, or else `IN_PARTS`.
    """

    name: Ints
    keys: Keys
    route: Ints
    limit: Ints
    share: Floats


def lookups_for(index: Index, names: Texts, rows: Ints, routes: Route, weights: Floats | None) -> Lookups:
    """The lookups on these routes, for names that have these rows in the dictionary."""
    plan, size = _whole_and_stems(
        int(routes),
        names.entries,
        names.offsets,
        names.letters,
        names.letters_before,
        names.words,
        names.units,
    )
    plan = Lookups._make([each[:size] for each in plan])
    if not int(routes) & _PIECES:
        return plan
    divisible = _divisible(names.units.offsets, rows, index.dictionary)
    if not np.count_nonzero(divisible):
        return plan
    pieces, share = _pieces(names, unit_weights(index, names) if weights is None else weights, divisible)
    more = [
        _lookups(pieces, Route.SHARED_PIECE, 16, IN_PARTS, Part.EDGE),
        _lookups(pieces, Route.PIECE, _ENTRIES_BORROWED, share),
    ]
    if len(ideographic := (divisible & names.is_ideographic).nonzero()[0]):
        more.append(
            _lookups(_ideograph_pairs(names, ideographic), Route.SHARED_PIECE, 24, IN_PARTS, Part.INITIALS)
        )
    every = joined([plan, *more])
    return rows_at(every, every.name.argsort(kind="stable"))


@kernel(boundscheck=True)
def _whole_and_stems(
    routes: int,
    entries: Codes,
    offsets: Ints,
    letters: Codes,
    letters_before: Ints,
    words: Segments,
    units: Segments,
) -> tuple[Lookups, int]:
    """The lookups for whole names and their stems, with room to spare, and how many they are."""
    room, size = (5 + 2 * _STEMS) * (len(offsets) - 1), 0
    names, route, limit = np.empty(room, np.int64), np.empty(room, np.int64), np.empty(room, np.int64)
    keys, share = np.zeros(room, np.uint64), np.zeros(room)
    for name in range(len(offsets) - 1):
        names[size], route[size], limit[size] = (
            name,
            _DICTIONARY,
            _ALL_ENTRIES,
        )  # its row is known, so it needs no key
        size += 1
        breadth = 12 if entries[offsets[name]] & chars.LOWER else 128
        limits = breadth, breadth // 4, 48 * _is_in_capitals(entries, words, name), 4
        last = units.offsets[name + 1] - 1
        last_letters = units.ends[last] - units.starts[last] if last >= units.offsets[name] else 0
        first_letter, end_letter = np.int64(letters_before[offsets[name]]), letters_before[offsets[name + 1]]
        for way in range(4 + _STEMS):  # the whole name as each kind of part, and then its stems
            dropped = (way - _STEM) * (way > _STEM)
            part = way - dropped
            if (routes & _ROUTE_OF_PART[part] != 0) & ((dropped == 0) | leaves_stem(last_letters, dropped)):
                key = span_key(letters, first_letter, end_letter - dropped)
                names[size], route[size], limit[size] = name, _ROUTE_OF_PART[part], limits[part]
                keys[size], share[size] = salted(key, part), IN_PARTS
                size += 1
                if dropped:
                    names[size], route[size], limit[size] = name, _ROUTE_OF_PART[part], _ENTRIES_BORROWED
                    keys[size], share[size] = key, 1
                    size += 1
    return Lookups(names, keys, route, limit, share), size


@helper
def _is_in_capitals(entries: Codes, words: Segments, name: int) -> bool:
    """Whether no word of the name ends in lower case."""
    in_capitals = True
    for word in range(words.offsets[name], words.offsets[name + 1]):
        in_capitals &= entries[words.ends[word] - 1] & chars.LOWER == 0
    return in_capitals


@kernel(boundscheck=True)
def _divisible(unit_offsets: Ints, rows: Ints, dictionary: Dictionary) -> Bools:
    """Whether each name has several units, and so few links in its row that it is worth trying in pieces."""
    divisible = np.empty(len(rows), np.bool_)
    for name in range(len(rows)):
        start, stop = row_range(dictionary.offsets, rows[name], np.int64(_ALL_ENTRIES))
        total = 0
        for place in range(start, stop):
            total += decoded(dictionary.links, place)
        divisible[name] = (total < WELL_KNOWN_LINKS) & (unit_offsets[name + 1] - unit_offsets[name] > 1)
    return divisible


def _lookups(
    keyed: NameKeys, route: Route, limit: int, share: Floats | float, part: Part | None = None
) -> Lookups:
    routes, limits = np.array([[route], [limit]], np.int64).repeat(len(keyed.name), axis=1)
    keys = keyed.keys if part is None else salted(keyed.keys, part)
    return Lookups(keyed.name, keys, routes, limits, np.zeros(len(keys)) + share)


def _pieces(names: Texts, weights: Floats, obscure: Bools) -> tuple[NameKeys, Floats]:
    """Runs of units of the obscure names, each with the square of its share of the name's weight."""
    (name, keys), before, after = parts.unit_spans(names, longest=5)
    weight_before = np.append(0, weights.cumsum())
    first_unit, end_unit = names.units.offsets[name], names.units.offsets[name + 1]
    share = weight_before[end_unit - after] - weight_before[first_unit + before]
    share = (share / (weight_before[end_unit] - weight_before[first_unit])).round(6) ** 2
    is_long_edge = (before * after == 0) & (end_unit - first_unit - before - after > 1)
    useful = obscure[name] & (is_long_edge | ~names.is_ideographic[name])
    return NameKeys(name[useful], keys[useful]), share[useful]


def _ideograph_pairs(names: Texts, chosen: Ints) -> NameKeys:
    """Three or four ideographs are found by two of them, and told apart later by the rest."""
    units = names.units.counts[chosen]
    long = chosen[(units > 2) & (units <= 5)]
    first, last = names.starts[long], names.ends[long] - 1
    left, right = np.concatenate([first, first, first + 1]), np.concatenate([last, first + 1, last])
    return NameKeys(np.tile(long, 3), parts.pair_keys(names, left, right))

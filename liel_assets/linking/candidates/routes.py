"""Ways to reach an entity from a name that the dictionary lacks or under-serves, each a few binary searches.

The two routes by pieces go together.
"""

from enum import IntFlag
from typing import Any

import numpy as np

from liel_assets.compute.arrays import (
    Array,
    Floats,
    Ints,
    row_range,
)
from liel_assets.compute.compiling import helper, kernel
from liel_assets.compute.packed import decoded
from liel_assets.linking.candidates.padding import unit_weights
from liel_assets.store.index import Index
from liel_assets.store.index_tables import Dictionary, IndexTables
from liel_assets.text import characters as chars
from liel_assets.text.characters import Codes
from liel_assets.text.hashing import pair_key, span_key
from liel_assets.text.names import MAX_UNITS, Part, leaves_stem, longest_span, salted
from liel_assets.text.texts import Segments, Texts, is_ideographic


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
_DICTIONARY, _PIECE, _SHARED_PIECE = map(int, (Route.DICTIONARY, Route.PIECE, Route.SHARED_PIECE))
_EDGE, _INITIALS, _STEM = map(int, (Part.EDGE, Part.INITIALS, Part.STEM))
_STEMS = 3  # a name is also tried without one, two or this many of its last letters
_ENTRIES_BORROWED, _ALL_ENTRIES = 5, 1024
_PIECE_UNITS = 5
IN_PARTS = -1.0
# A key to search for. Up to `limit` entities are taken from its row. `share` is how much of a dictionary
# entry's prior they borrow, or else `IN_PARTS`.
_LOOKUP = np.dtype(
    [("name", np.int64), ("key", np.uint64), ("route", np.int64), ("limit", np.int64), ("share", np.float64)]
)


def lookups_for(index: Index, names: Texts, rows: Ints, routes: Route, weights: Floats | None) -> Array:
    """The lookups on these routes, by name and each name's own first, for names with these rows in the dictionary."""
    weights = unit_weights(index, names) if weights is None else weights
    return _lookups(
        index.tables, int(routes), rows, names.entries, names.offsets, names.words, names.units, weights
    )


@kernel(boundscheck=True)
def _lookups(
    index: IndexTables,
    routes: int,
    rows: Ints,
    entries: Codes,
    offsets: Ints,
    words: Segments,
    units: Segments,
    weights: Floats,
) -> Array:
    dictionary = index.dictionary
    lookups, size = (
        np.empty((8 + 2 * _STEMS) * len(rows) + 2 * _PIECE_UNITS * len(weights), _LOOKUP),
        np.int64(0),
    )
    for name in range(len(rows)):
        first, start, end = size, offsets[name], offsets[name + 1] - 1
        first_unit, end_unit = units.offsets[name], units.offsets[name + 1]
        size = _add(lookups, size, np.uint64(0), _DICTIONARY, _ALL_ENTRIES, 0.0)  # its row is known already
        breadth = 12 if entries[start] & chars.LOWER else 128
        limits = breadth, breadth // 4, 48 * _is_in_capitals(entries, words, name), 4
        last_letters = units.ends[end_unit - 1] - units.starts[end_unit - 1] if end_unit > first_unit else 0
        size = _add_whole_and_stems(lookups, size, routes, limits, entries, start, end, last_letters)
        if (
            routes & (_PIECE | _SHARED_PIECE)
            and end_unit - first_unit > 1
            and _is_obscure(dictionary, rows[name])
        ):
            in_ideographs = is_ideographic(entries, start, end)
            size = _add_pieces(lookups, size, entries, units, weights, name, in_ideographs)
            # Three or four ideographs are found by two of them, and told apart later by the rest.
            for pair in range(3 * (in_ideographs and 2 < end_unit - first_unit <= 5)):
                key = pair_key(entries[start + (pair == 2)], entries[start + 1 if pair == 1 else end - 1])
                size = _add(lookups, size, salted(key, _INITIALS), _SHARED_PIECE, 24, IN_PARTS)
        for at in range(first, size):
            lookups[at].name = name
    return lookups[:size]


@helper
def _add(lookups: Array, size: Any, key: Any, route: int, limit: int, share: float) -> Any:
    """Returns the new `size`."""
    each = lookups[size]
    each.key, each.route, each.limit, each.share = key, route, limit, share
    return size + 1


@helper
def _add_whole_and_stems(
    lookups: Array,
    size: Any,
    routes: int,
    limits: Any,
    entries: Codes,
    start: int,
    end: int,
    last_letters: int,
) -> Any:
    """The name as each kind of part, with that kind's limit, and then without its last letters."""
    for way in range(4 + _STEMS):
        dropped = (way - _STEM) * (way > _STEM)
        part = way - dropped
        while dropped and end > start and entries[end - 1] & chars.FOLDED == 0:
            end -= 1
        end -= dropped > 0
        if (routes & _ROUTE_OF_PART[part] != 0) & ((dropped == 0) | leaves_stem(last_letters, dropped)):
            key = span_key(entries, start, end)
            size = _add(lookups, size, salted(key, part), _ROUTE_OF_PART[part], limits[part], IN_PARTS)
            if dropped:
                size = _add(lookups, size, key, _ROUTE_OF_PART[part], _ENTRIES_BORROWED, 1.0)
    return size


@helper
def _is_in_capitals(entries: Codes, words: Segments, name: int) -> bool:
    """Whether no word of the name ends in lower case."""
    in_capitals = True
    for word in range(words.offsets[name], words.offsets[name + 1]):
        in_capitals &= entries[words.ends[word] - 1] & chars.LOWER == 0
    return in_capitals


@helper
def _is_obscure(dictionary: Dictionary, row: int) -> bool:
    """Whether a name has so few links that it is worth trying in pieces."""
    start, stop = row_range(dictionary.offsets, row, np.int64(_ALL_ENTRIES))
    total = 0
    for place in range(start, stop):
        total += decoded(dictionary.links, place)
    return total < WELL_KNOWN_LINKS


@helper
def _add_pieces(
    lookups: Array,
    size: Any,
    entries: Codes,
    units: Segments,
    weights: Floats,
    name: int,
    in_ideographs: bool,
) -> Any:
    """Each run of the name's units as a part of other names, and then as a name.

    As a name it counts by the square of its share of the weight.
    """
    opening, count, whole = units.offsets[name], units.offsets[name + 1] - units.offsets[name], 0.0
    for unit in range(opening, opening + count):
        whole += weights[unit]
    for as_name in range(2):
        for before in range(min(count, MAX_UNITS)):
            first, weight = opening + before, 0.0
            for last in range(first, first + longest_span(count, before, _PIECE_UNITS)):
                weight += weights[last]
                is_long_edge = (last > first) & ((before == 0) | (last + 1 == opening + count))
                if in_ideographs and not is_long_edge:
                    continue
                key = span_key(entries, units.starts[first], units.ends[last])
                if as_name:
                    share = np.rint(weight / whole * 1e6) / 1e6
                    size = _add(lookups, size, key, _PIECE, _ENTRIES_BORROWED, share * share)
                else:
                    size = _add(lookups, size, salted(key, _EDGE), _SHARED_PIECE, 16, IN_PARTS)
    return size

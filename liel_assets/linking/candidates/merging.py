"""The entities that a name may stand for, merged from every route that reaches them."""

import numpy as np

from liel_assets.compute.arrays import (
    Array,
    Bools,
    Floats,
    Ints,
    best_first,
    find,
    owners_and_ranges,
    rank_in_run,
    row_range,
)
from liel_assets.compute.compiling import kernel
from liel_assets.compute.lazy import column
from liel_assets.linking.candidates.routes import IN_PARTS, Route, lookups_for
from liel_assets.linking.candidates.variants import base_names
from liel_assets.store import marks
from liel_assets.store.index import Index
from liel_assets.text import characters as chars
from liel_assets.text.hashing import Keys
from liel_assets.text.texts import Texts

_DICTIONARY = int(Route.DICTIONARY)
_SLOTS = 4096  # more than the limits of a name's lookups can add up to
CANDIDATE = np.dtype(
    [(name, np.int64) for name in ("owner", "entity")]
    + [
        (name, np.float64)
        for name in ("links", "exact_links", "total", "exact_total", "borrowed_prior", "spelling")
    ]
    + [(name, np.int16) for name in ("source", "exact_source", "route")],
    align=True,
)


class Candidates:
    """Pairs of an `owner` (a name, or a mention) and an `entity`, sorted by owner.

    `links` counts links to the entity with the name's key, and `total` those to anything, missing pages too.
    `source` holds flags of `marks`. The `exact_` columns count only the name's own case and punctuation.
    `borrowed_prior` is the best prior among the stems and pieces that led here, scaled by their share of the name.
    `spelling` is 1 for a name that the dictionary has as written, less for a variant of one, and else 0.
    """

    owner, entity, route = column(), column(), column()
    links, total, source = column(), column(), column()
    exact_links, exact_total, exact_source = column(), column(), column()
    borrowed_prior, spelling = column(), column()

    def __init__(self, table: Array) -> None:
        self.table = table

    def __len__(self) -> int:
        return len(self.table)

    def take(self, places: Ints | Bools) -> "Candidates":
        return Candidates(self.table.take(places.nonzero()[0] if places.dtype == np.bool_ else places))

    def by(self, route: Route) -> Bools:
        return (self.route & int(route)) != 0

    def places_for(self, names: Ints) -> tuple[Ints, Ints]:
        """For each of `names` in turn, its position in `names` and the places of its candidates."""
        starts = self.owner.searchsorted(names)
        return owners_and_ranges(starts, self.owner.searchsorted(names, side="right") - starts)

    def for_each(self, names: Ints) -> "Candidates":
        """The candidates of `names[i]`, now owned by `i`."""
        owner, places = self.places_for(names)
        table = self.table.take(places)
        table["owner"] = owner
        return Candidates(table)

    def best(self, scores: Array, limit: int) -> "Candidates":
        """The `limit` best of each owner, best first."""
        return self.take(best_first(self.owner, scores)[rank_in_run(self.owner) < limit])


def find_candidates(
    index: Index,
    names: Texts,
    held_out: Bools,
    routes: Route = Route.DICTIONARY,
    weights: Floats | None = None,
) -> Candidates:
    """The candidates of each name by these routes. Names from `held_out` pages miss what only such pages link.

    A caller that has the names' `unit_weights` may give them.
    """
    keys, forms = names.dictionary_keys()
    rows, variation = _dictionary_rows(index, names, keys)
    lookups, table, parts = lookups_for(index, names, rows, routes, weights), index.names, index.parts
    dictionary: list[Array] = [
        *find(table["keys"], lookups.keys),
        *table.arrays("entity", "count", "source", "form"),
    ]
    in_parts: list[Array] = [*find(parts["keys"], lookups.keys), *parts.arrays("entity")]
    wanted = lookups.name, lookups.route, lookups.limit, lookups.share
    return Candidates(_merged(*wanted, rows, forms, variation, held_out, index.flags, *dictionary, *in_parts))


@kernel(boundscheck=True)
def _merged(
    names: Ints,
    routes: Ints,
    limits: Ints,
    shares: Floats,
    own_rows: Ints,
    own_forms: Ints,
    variation: Floats,
    held_out: Bools,
    flags: Ints,
    rows: Ints,
    is_found: Bools,
    offsets: Ints,
    entities: Ints,
    links: Ints,
    sources: Ints,
    forms: Ints,
    part_rows: Ints,
    is_part: Bools,
    part_offsets: Ints,
    part_entities: Ints,
) -> Array:
    """What the lookups find, with the routes that reach the same entity joined."""
    starts, stops, room = np.empty(len(names), np.int64), np.empty(len(names), np.int64), 0
    for at in range(len(names)):
        if shares[at] == IN_PARTS:
            starts[at], stops[at] = row_range(part_offsets, part_rows[at], limits[at] * is_part[at])
        elif routes[at] == _DICTIONARY:
            starts[at], stops[at] = row_range(offsets, own_rows[names[at]], limits[at])
        else:
            starts[at], stops[at] = row_range(offsets, rows[at], limits[at] * is_found[at])
        room += max(stops[at] - starts[at], 0)
    # A hash table of the name's candidates so far, by their number counted from 1. Earlier names' slots are free.
    table, slots = np.zeros(room, CANDIDATE), np.zeros(_SLOTS, np.int64)
    size, first, total, exact_total, is_respelt = 0, 0, 0, 0, False
    for at in range(len(names)):
        name, is_own, in_row = names[at], routes[at] == _DICTIONARY, 0
        if is_own:
            first, exact_total, is_respelt = size, 0, True
        for place in range(starts[at], starts[at] if shares[at] == IN_PARTS else stops[at]):
            is_as_written = is_own & (forms[place] == own_forms[name])
            in_row, exact_total = in_row + links[place], exact_total + links[place] * is_as_written
            is_respelt &= ~is_as_written
        total = in_row if is_own else total
        for place in range(starts[at], stops[at]):
            entity = part_entities[place] if shares[at] == IN_PARTS else entities[place]
            if entity == marks.NO_ENTITY or (held_out[name] and flags[entity] & marks.ONLY_HELD_OUT):
                continue
            slot = entity * 2654435761 >> 12 & _SLOTS - 1
            while slots[slot] > first and table[slots[slot] - 1].entity != entity:
                slot = slot + 1 & _SLOTS - 1
            if slots[slot] <= first:
                slots[slot] = size = size + 1
            # A spelling that the wiki never uses says nothing against any entity, so it stands for all of them.
            each = table[slots[slot] - 1]
            each.owner, each.entity, each.route, each.total = name, entity, each.route | routes[at], total
            each.exact_total = total if is_respelt else exact_total
            each.spelling = variation[name] * (0.95 if is_respelt else 1.0)
            if is_own:
                is_exact = is_respelt | (forms[place] == own_forms[name])
                each.links += links[place]
                each.exact_links += links[place] * is_exact
                each.source |= sources[place]
                each.exact_source |= sources[place] * is_exact
            elif shares[at] != IN_PARTS:
                prior = (links[place] + 0.3) / (in_row + 0.3 * (stops[at] - starts[at]) + 1)
                each.borrowed_prior = max(each.borrowed_prior, prior * shares[at])
    return table[:size]


def _dictionary_rows(index: Index, names: Texts, keys: Keys) -> tuple[Ints, Floats]:
    """Each name's row, or else that of the name that it is a variant of, and how likely that change is."""
    rows, is_known = find(index.names["keys"], keys)
    variation = is_known.astype(np.float64)
    if np.count_nonzero(is_known) == len(keys):
        return rows, variation
    rows[~is_known] = len(index.names.offsets)
    if len(unknown := (~(is_known | names.has(chars.UNSPACED, names.starts))).nonzero()[0]):
        offsets = names.words.offsets
        bases = base_names(index, names, offsets[unknown], offsets[unknown + 1] - offsets[unknown])
        rows[unknown[bases.run]], variation[unknown[bases.run]] = bases.row, bases.probability
    return rows, variation

"""The entities that a name may stand for, merged from every route that reaches them."""

from typing import Any

import numpy as np

from liel_assets.compute.arrays import (
    Array,
    Bools,
    Floats,
    Ints,
    best_first,
    owners_and_ranges,
    rank_in_run,
    row_range,
)
from liel_assets.compute.compiling import helper, kernel
from liel_assets.compute.lazy import column
from liel_assets.compute.packed import CodedTable, decoded, find_hashes, row_of_hash
from liel_assets.compute.prefetching import prefetch
from liel_assets.linking.candidates.routes import IN_PARTS, Route, lookups_for
from liel_assets.linking.candidates.variants import base_names
from liel_assets.store import marks
from liel_assets.store.index import Index
from liel_assets.store.index_tables import IndexTables
from liel_assets.text import characters as chars
from liel_assets.text.characters import Codes
from liel_assets.text.hashing import Keys
from liel_assets.text.texts import Texts

_DICTIONARY = int(Route.DICTIONARY)
_SLOTS = 4096  # more than the limits of a name's lookups can add up to
_LOOKUPS_AHEAD = 8
CANDIDATE = np.dtype(
    [(name, np.int64) for name in ("owner", "entity")]
    + [
        (name, np.float64)
        for name in ("links", "exact_links", "total", "exact_total", "borrowed_prior", "exactness")
    ]
    + [(name, np.int16) for name in ("source", "exact_source", "route")],
    align=True,
)


class Candidates:
    """Pairs of an `owner` (a name, or a mention) and an `entity`, sorted by owner.

    `links` counts links to the entity with the name's key, and `total` those to anything, missing pages too.
    `source` holds flags of `marks`. The `exact_` columns count only the name's own case and punctuation.
    `borrowed_prior` is the best prior among the stems and pieces that led here, scaled by their share of the name.
    `exactness` is 1 for a name that the dictionary has as written, less for a variant of one, and else 0.
    """

    owner, entity, route = column(), column(), column()
    links, total, source = column(), column(), column()
    exact_links, exact_total, exact_source = column(), column(), column()
    borrowed_prior, exactness = column(), column()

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
    lookups = lookups_for(index, names, rows, routes, weights)
    return Candidates(_merged(index.tables, lookups, rows, forms, variation, held_out))


@helper
def _entry_ranges(index: IndexTables, lookups: Array, own_rows: Ints) -> tuple[Ints, Ints]:
    """Where each lookup's entries start and stop in its table."""
    in_names, in_parts = np.empty(len(lookups), np.uint64), np.empty(len(lookups), np.uint64)
    for at in range(len(lookups)):
        # Searches for one and the same key cost next to nothing.
        in_parts[at] = lookups[at].key if lookups[at].share == IN_PARTS else np.uint64(0)
        in_names[at] = lookups[at].key - in_parts[at]
    (name_rows, is_name), (part_rows, is_part) = (
        find_hashes(index.name_keys, in_names),
        find_hashes(index.part_keys, in_parts),
    )
    name_offsets, part_offsets = index.dictionary.offsets, index.parts.offsets
    starts, stops = np.empty(len(lookups), np.int64), np.empty(len(lookups), np.int64)
    for at in range(len(lookups)):
        each = lookups[at]
        if each.share == IN_PARTS:
            starts[at], stops[at] = row_range(part_offsets, part_rows[at], each.limit * is_part[at])
        elif each.route == _DICTIONARY:
            starts[at], stops[at] = row_range(name_offsets, own_rows[each.name], each.limit)
        else:
            starts[at], stops[at] = row_range(name_offsets, name_rows[at], each.limit * is_name[at])
    return starts, stops


@kernel(boundscheck=True)
def _merged(
    index: IndexTables, lookups: Array, rows: Ints, own_forms: Ints, variation: Floats, held_out: Bools
) -> Array:
    """A `CANDIDATE` for each name and entity that the lookups reach. The last four arrays are by name."""
    _, entities, links, sources, forms = index.dictionary
    part_entities, flags = index.parts.items, index.flags
    starts, stops = _entry_ranges(index, lookups, rows)
    room = 0
    for at in range(len(starts)):
        room += max(stops[at] - starts[at], 0)
    table, slots = np.zeros(room, CANDIDATE), np.zeros(_SLOTS, np.int32)
    size = first = total = exact_total = 0
    exactness, is_respelt = 0.0, False
    for at in range(len(starts)):
        name, route, share = lookups[at].name, lookups[at].route, lookups[at].share
        start, stop, coming = starts[at], stops[at], min(at + _LOOKUPS_AHEAD, len(starts) - 1)
        prefetch(part_entities if lookups[coming].share == IN_PARTS else entities, starts[coming])
        form, is_held_out = own_forms[name], held_out[name]
        if share != IN_PARTS and start < stop and not 0 <= start < stop <= len(forms):
            raise IndexError("A name's entries lie outside the dictionary.")
        in_row, as_written, has_form = _link_totals(
            links, forms, start, start if share == IN_PARTS else stop, form
        )
        if route == _DICTIONARY:  # a name's first lookup
            first, total = size, in_row
            # A form that the wiki never uses says nothing against any entity, so it stands for all of them.
            is_respelt = not has_form
            exact_total = total if is_respelt else as_written
            exactness = variation[name] * (0.95 if is_respelt else 1.0)
        for place in range(start, stop):
            entity = part_entities[place] if share == IN_PARTS else entities[place]
            if entity == marks.NO_ENTITY or (is_held_out and flags[entity] & marks.ONLY_HELD_OUT):
                continue
            slot = _slot(slots, table, first, entity)
            if slots[slot] <= first:
                size += 1
                slots[slot] = size
            each = table[slots[slot] - 1]
            each.owner, each.entity = name, entity
            each.total, each.exact_total, each.exactness = total, exact_total, exactness
            each.route |= route
            if route == _DICTIONARY:
                is_exact = is_respelt | (forms[place] == form)
                _add_entry(each, decoded(links, place), decoded(sources, place), is_exact)
            elif share != IN_PARTS:
                prior = (decoded(links, place) + 0.3) / (in_row + 0.3 * (stop - start) + 1)
                each.borrowed_prior = max(each.borrowed_prior, prior * share)
    return table[:size]


@helper
def _link_totals(links: CodedTable, forms: Ints, start: int, stop: int, form: int) -> tuple[int, int, bool]:
    """The links of the entries `start:stop`, those of the entries with this form, and whether any has it."""
    total, as_written, has_form = 0, 0, False
    for place in range(start, stop):
        count = decoded(links, place)
        total += count
        as_written += count * (forms[place] == form)
        has_form |= forms[place] == form
    return total, as_written, has_form


@helper
def _slot(slots: Ints, table: Array, first: int, entity: int) -> int:
    """The entity's slot in a hash table of candidates, counted from 1. Those up to `first` are earlier names'."""
    slot = entity * 2654435761 >> 12 & _SLOTS - 1
    while slots[slot] > first and table[slots[slot] - 1].entity != entity:
        slot = slot + 1 & _SLOTS - 1
    return slot


@helper
def _add_entry(candidate: Any, links: int, source: int, is_exact: bool) -> None:
    """Count one of the name's own entries for its candidate."""
    candidate.links += links
    candidate.exact_links += links * is_exact
    candidate.source |= source
    candidate.exact_source |= source * is_exact


def _dictionary_rows(index: Index, names: Texts, keys: Keys) -> tuple[Ints, Floats]:
    """Each name's row, or else that of the name that it is a variant of, and how likely that change is."""
    rows, variation, unknown = _rows_as_written(index.tables, keys, names.entries, names.offsets)
    if len(unknown):
        bases = base_names(index, names, names.words.offsets.take(unknown), names.words.counts.take(unknown))
        varied = unknown.take(bases.run)
        rows[varied], variation[varied] = bases.row, bases.probability
    return rows, variation


@kernel()
def _rows_as_written(
    index: IndexTables, keys: Keys, entries: Codes, offsets: Ints
) -> tuple[Ints, Floats, Ints]:
    """Each name's row and whether it has one, and the names without one that may be variants."""
    name_keys, no_row = index.name_keys, len(index.dictionary.offsets)
    rows, is_known = np.empty(len(keys), np.int64), np.empty(len(keys))
    unknown, count = np.empty(len(keys), np.int64), 0
    for name in range(len(keys)):
        row = row_of_hash(name_keys, keys[name])
        rows[name], is_known[name], unknown[count] = row if row >= 0 else no_row, row >= 0, name
        count += row < 0 and not entries[offsets[name]] & chars.UNSPACED
    return rows, is_known, unknown[:count]

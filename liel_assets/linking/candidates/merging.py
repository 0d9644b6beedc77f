"""The entities that a name may stand for, merged from every route that reaches them."""

from dataclasses import dataclass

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
from liel_assets.linking.candidates.routes import Found, Route, other_routes
from liel_assets.linking.candidates.variants import base_names
from liel_assets.store import marks
from liel_assets.store.index import Index
from liel_assets.store.rows import Rows
from liel_assets.text import characters as chars
from liel_assets.text.hashing import Keys
from liel_assets.text.texts import Texts

WELL_KNOWN_LINKS = 3  # a name linked this often is not also looked up in pieces


@dataclass
class Candidates:
    """Pairs of an `owner` (a name, or a mention) and an `entity`, sorted by owner.

    `links` counts links to the entity with the name's key, and `total` those to anything, missing pages too.
    `source` holds flags of `marks`. The `exact_` columns count only the name's own case and punctuation.
    `borrowed_prior` is the best prior among the stems and pieces that led here, scaled by their share of the name.
    `spelling` is 1 for a name that the dictionary has as written, less for a variant of one, and else 0.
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
    spelling: Floats

    def __len__(self) -> int:
        return len(self.owner)

    def take(self, places: Ints | Bools) -> "Candidates":
        return Candidates(*[column[places] for column in vars(self).values()])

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
        if not len(pairs):
            return self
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
    rows, variation = _dictionary_rows(index, names, keys)
    name, places = index.names.take(rows)
    links, source = index.names["count"].take(places).astype(np.float64), index.names["source"].take(places)
    exact = index.names["form"].take(places) == forms[name]
    # A spelling that the wiki never uses says nothing against any entity, so it stands for all of them.
    is_respelt = sums(name, exact, len(names)) == 0
    exact |= is_respelt[name]
    total, exact_total = sums(name, links, len(names)), sums(name, links * exact, len(names))

    found: list[Found] = [(name, index.names["entity"].take(places), Route.DICTIONARY, np.zeros(len(name)))]
    if routes != Route.DICTIONARY:
        found += other_routes(index, names, routes, obscure=total < WELL_KNOWN_LINKS)
    owners, entities, taken, priors = zip(*found, strict=True)
    owner, entity, borrowed = map(np.concatenate, (owners, entities, priors))
    route = np.array([int(each) for each in taken]).repeat([len(each) for each in owners])
    flags = index.flags.take(entity)
    visible = (entity != marks.NO_ENTITY) & ~(held_out[owner] & (flags & marks.ONLY_HELD_OUT != 0))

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
        spelling=(variation * np.where(is_respelt, 0.95, 1))[merged_owner],
    )


def _dictionary_rows(index: Index, names: Texts, keys: Keys) -> tuple[Ints, Floats]:
    """Each name's row, or else that of the name that it is a variant of, and how likely that change is."""
    rows = index.names.rows_of(keys)
    variation = (rows < len(index.names.offsets)) * 1.0
    unknown = np.flatnonzero((variation == 0) & ~names.has(chars.UNSPACED, names.starts))
    if len(unknown):
        offsets = names.words.offsets
        bases = base_names(index, names, offsets[unknown], offsets[unknown + 1] - offsets[unknown])
        rows[unknown[bases.run]], variation[unknown[bases.run]] = bases.row, bases.probability
    return rows, variation

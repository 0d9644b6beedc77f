"""Every candidate of every query, with the evidence that is cheap enough to compute for all of them.

Counts saturate, and popularity is relative, so that a feature means the same in a wiki of any size.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from liel_assets.arrays import Floats, Ints, maxima, pack, sums, value_at
from liel_assets.linking.bags import Bags
from liel_assets.linking.batch import NO_NAME
from liel_assets.linking.candidates.merging import Candidates, find_candidates
from liel_assets.linking.candidates.padding import unit_weights
from liel_assets.linking.candidates.routes import ALL_ROUTES, Route
from liel_assets.linking.models.joint.queries import Queries, dot_products, topic_cosines
from liel_assets.linking.models.network import Features, saturated
from liel_assets.store import marks
from liel_assets.store.index import Index
from liel_assets.store.types import OTHER, PERSON, PLACE
from liel_assets.text import characters as chars
from liel_assets.text.names import is_ideographic, unit_hashes
from liel_assets.text.texts import Texts

_ALIAS = marks.BARE_TITLE | marks.LISTED
_ROUTES = {f"name: found by {route.name}".lower(): route for route in Route}


class Options(NamedTuple):
    """Candidates sorted by the query that owns them."""

    owner: Ints
    entity: Ints
    features: Features

    def take(self, places: Ints) -> "Options":
        features = {name: values.take(places) for name, values in self.features.items()}
        return Options(self.owner[places], self.entity[places], features)


def all_options(queries: Queries, titles_only: bool = False) -> Options:
    """With `titles_only`, training sees a wiki whose editors always link by title, as those of small ones do."""
    batch, index = queries.batch, queries.index
    found = find_candidates(index, batch.names, batch.name_is_held_out, ALL_ROUTES)
    found = _linked_by_title(found, len(batch.names)) if titles_only else found
    link_texts_vary = 0 if titles_only else min(max(4 * (1 - index.share_linked_by_title) - 0.3, 0), 1)
    found, coreference = _with_antecedents(queries, found)
    name, owner, entity = queries.name[found.owner], found.owner, found.entity
    topic = topic_cosines(index, entity, owner, queries.section_topics)
    features = (
        _dictionary(found, len(queries))
        | _routes(found)
        | _title_overlap(index, batch.names, name, found)
        | _popularity(index, found, len(queries))
        | _types(queries, owner, entity)
        | {feature: values[name] for feature, values in _shape(batch.names).items()}
        | {
            "coreference: has antecedent": (queries.antecedent != NO_NAME)[owner],
            "coreference: antecedent's prior": coreference,
            "coreference: antecedent is known": maxima(owner, coreference, len(queries))[owner],
            "mention: link texts vary": np.full(len(owner), link_texts_vary),
            "topic: document": topic,
            "topic: length of document": saturated(
                np.bincount(batch.section_bags.bag, minlength=len(batch.texts)), 30
            )[queries.section[owner]],
        }
    )
    return Options(owner, entity, features)


def _linked_by_title(found: Candidates, size: int) -> Candidates:
    is_title = found.source & marks.OWN_NAME != 0
    links, exact_links = found.links * is_title, found.exact_links * is_title
    total, exact_total = (sums(found.owner, each, size)[found.owner] for each in (links, exact_links))
    route = np.where(found.source == 0, found.route & ~int(Route.DICTIONARY), found.route)
    found = replace(
        found, links=links, exact_links=exact_links, total=total, exact_total=exact_total, route=route
    )
    return found.take(route != 0)


def _types(queries: Queries, owner: Ints, entity: Ints) -> Features:
    """What kind of thing each entity is, and whether the name and the words beside it suit that."""
    of_entity = queries.index.types.probabilities(entity)
    by_name, by_context = (
        dot_products(of_entity, each.astype(np.float32), owner) for each in queries.type_probabilities
    )
    return {
        "type: suits the name": np.log(by_name + 0.03),
        "type: suits the context": np.log(by_context + 0.03),
        "type: person": of_entity[:, PERSON],
        "type: place": of_entity[:, PLACE],
        "type: other": of_entity[:, OTHER],
    }


def _prior(links: Floats, total: Floats, source: Ints) -> Floats:
    return (links + 0.5 * (source & marks.OWN_NAME != 0)) / (total + 1)


def _with_antecedents(queries: Queries, found: Candidates) -> tuple[Candidates, Floats]:
    """Each query's candidates, joined by the likely entities of its antecedent, and the prior given that."""
    size = len(queries.batch.names)
    prior = _prior(found.links, found.total, found.source)
    likely = found.take(prior > 0.1)
    owner, places = likely.places_for(np.where(queries.antecedent == NO_NAME, size, queries.antecedent), size)
    inherited, priors = pack(owner, likely.entity[places]), prior[prior > 0.1][places]
    own = found.for_each(queries.name, size)
    own = own.with_pairs(inherited)
    return own, value_at(inherited, priors, pack(own.owner, own.entity))


def _dictionary(found: Candidates, size: int) -> Features:
    prior = _prior(found.links, found.total, found.source)
    return {
        "name: prior": prior,
        "name: log prior": np.log(prior + 0.003),
        "name: prior as written": _prior(found.exact_links, found.exact_total, found.exact_source),
        "name: links with this name": saturated(found.links, 2),
        "name: links as written": saturated(found.exact_links, 1),
        "name: is title or redirect": found.source & marks.OWN_NAME != 0,
        "name: is title or redirect as written": found.exact_source & marks.OWN_NAME != 0,
        "name: is alias": found.source & _ALIAS != 0,
        "mention: times linked": saturated(maxima(found.owner, found.total, size), 3)[found.owner],
        "mention: spelt otherwise": (found.spelling > 0) & (found.spelling < 1),
        "mention: inflected": (found.spelling > 0) & (found.spelling < 0.9),
        "mention: best prior": maxima(found.owner, prior, size)[found.owner],
    }


def _routes(found: Candidates) -> Features:
    routes = {feature: found.by(route) for feature, route in _ROUTES.items()}
    return routes | {"name: borrowed prior": found.borrowed_prior}


def _title_overlap(index: Index, names: Texts, name: Ints, found: Candidates) -> Features:
    """How the name's words, or ideographs, line up with those of the title."""
    titles, size = index.title_units, len(found)
    weights = unit_weights(index, names)
    units = Bags(len(names), names.units.text, unit_hashes(names), weights)
    shared = units.overlap(name, titles, "unit", found.entity)
    count, length = np.bincount(shared.row, minlength=size), titles.lengths(found.entity)
    position = shared.place - titles.offsets[found.entity[shared.row]]
    of_name = np.minimum(count / np.maximum(names.units.counts, 1)[name], 1)
    # A redirect, a bold name or an inflected title is as good as the title.
    is_title = found.source & (marks.OWN_NAME | marks.BARE_TITLE) != 0
    count, of_name = np.where(is_title, length, count), np.maximum(of_name, is_title)
    of_name = np.maximum(of_name, found.by(Route.INITIALS))
    unmatched = sums(names.units.text, weights, len(names))[name] - sums(
        shared.row, units.weights[shared.in_bag], size
    )
    # Two ideographs make about a word.
    spare = (length - count) / (1 + is_ideographic(names))[name]
    return {
        "name: share of name in title": of_name,
        "name: whole name in title": of_name == 1,
        "name: weight of name not in title": saturated(np.maximum(unmatched, 0) * ~is_title, 0.5),
        "name: share of title in name": count / np.maximum(length, 1),
        "name: rest of title": saturated(spare, 2),
        "name: starts title": np.bincount(shared.row[position == 0], minlength=size) | is_title,
        "name: ends title": np.bincount(shared.row[position == length[shared.row] - 1], minlength=size)
        | is_title,
        "name: title has qualifier": index.flags.take(found.entity) & marks.HAS_QUALIFIER != 0,
    }


def _popularity(index: Index, found: Candidates, size: int) -> Features:
    pages = index.linking_pages.take(found.entity) + 0.5
    return {
        "popularity: share among candidates": np.log(
            pages / sums(found.owner, pages, size)[found.owner] + 0.001
        ),
        "popularity: share of all pages": np.log(pages / index.articles + 0.001),
        "popularity: pages linking": saturated(pages, 3),
        "name: share of entity's links": found.links / (index.link_counts.take(found.entity) + 1.0),
    }


def _shape(names: Texts) -> Features:
    words = names.units.counts / (1 + is_ideographic(names))
    return {
        "mention: lower case": names.has(chars.LOWER, names.starts),
        "mention: one word": words <= 1.5,
        "mention: words": saturated(words, 2),
    }

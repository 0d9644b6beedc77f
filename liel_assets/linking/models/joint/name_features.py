"""Every candidate of every query, with the evidence that is cheap enough to compute for all of them.

Counts saturate, and popularity is relative, so that a feature means the same in a wiki of any size.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from liel_assets.compute.arrays import (
    NO_LIMIT,
    Array,
    Bools,
    Floats,
    Ints,
    row_bounds,
    row_range,
    sums,
)
from liel_assets.compute.compiling import helper, kernel
from liel_assets.compute.prefetching import prefetch
from liel_assets.linking.batches.batch import NO_NAME
from liel_assets.linking.candidates.merging import CANDIDATE, Candidates, find_candidates
from liel_assets.linking.candidates.padding import unit_weights
from liel_assets.linking.candidates.routes import ALL_ROUTES, Route
from liel_assets.linking.models.joint.mention_features import MENTION_FEATURES, add_mention_features
from liel_assets.linking.models.joint.options import Options
from liel_assets.linking.models.joint.queries import Queries
from liel_assets.linking.models.network import blank_table, columns_of, named, record_of, saturated, values_of
from liel_assets.store import marks
from liel_assets.store.types import OTHER, PERSON, PLACE
from liel_assets.text import characters as chars
from liel_assets.text.names import unit_hashes

_ROUTES = tuple(f"name: found by {route.name}".lower() for route in Route)
NAME_FEATURES = (
    *_ROUTES,
    *named("name", "prior", "log prior", "prior as written", "links with this name", "links as written"),
    *named("name", "is title or redirect", "is title or redirect as written", "is alias", "borrowed prior"),
    *named("name", "share of name in title", "whole name in title", "weight of name not in title"),
    *named("name", "share of title in name", "rest of title", "starts title", "ends title"),
    *named("name", "title has qualifier", "share of entity's links", "never used by editors"),
    *named("mention", "times linked", "spelt otherwise", "inflected", "best prior"),
    *named("mention", "lower case", "one word", "words", "link texts vary"),
    *named("mention", "candidates", "like a person", "like a place", "like a thing"),
    *MENTION_FEATURES,
    *named("popularity", "share among candidates", "share of all pages", "pages linking"),
    *named("type", "suits the name", "suits the context", "person", "place", "other"),
    *named("coreference", "has antecedent", "antecedent's prior", "antecedent is known", "qualified"),
    *named("topic", "length of document", "document"),
)
_RECORD = record_of(*NAME_FEATURES)
_ALIAS = marks.BARE_TITLE | marks.LISTED
_FAMOUS = 0.03  # of all pages; in a small wiki most entities have more, which must not count
OPTIONS_AHEAD = 8
_INHERITED = -1  # the place of a candidate that only the antecedent has
_NOT_FOUND = np.zeros(1, CANDIDATE)


class _Found(NamedTuple):
    """For each option, the place of its record in `candidates`, or `_INHERITED` for the empty one in `missing`."""

    candidates: Array
    missing: Array
    places: Ints


class _Popularity(NamedTuple):
    """For each option, the pages that link to its entity and their links. The wiki has this many `articles`."""

    pages: Ints
    links: Ints
    articles: int


class _Titles(NamedTuple):
    """For each option, where the hashes of its title's units lie in `units`, and its entity's flags."""

    units: Ints
    starts: Ints
    lengths: Ints
    flags: Ints


class _NameUnits(NamedTuple):
    """Name `i` has `offsets[i]:offsets[i + 1]` of `units` and `weights`. The flags are by name."""

    units: Ints
    weights: Floats
    offsets: Ints
    is_ideographic: Bools
    is_lower: Bools


def all_options(queries: Queries, titles_only: bool = False) -> Options:
    """With `titles_only`, training sees a wiki whose editors always link by title, as those of small ones do."""
    batch, index, names = queries.batch, queries.index, queries.batch.names
    weights = unit_weights(index, names)
    found = find_candidates(index, names, batch.name_is_held_out, ALL_ROUTES, weights)
    found = _linked_by_title(found, len(names)) if titles_only else found
    offsets = found.table["owner"].searchsorted(np.arange(len(names) + 1))
    owner, entity, places, coreference = _with_antecedents(
        found.table, offsets, queries.name, queries.antecedent
    )
    options = Options(owner, entity, blank_table(len(owner), _RECORD))
    table, candidates = options.table, _Found(found.table, _NOT_FOUND, places)

    popularity = _Popularity(index.linking_pages.take(entity), index.link_counts.take(entity), index.articles)
    route_columns = columns_of(_RECORD, _ROUTES)
    _by_dictionary(table, values_of(table), route_columns, owner, candidates, coreference, popularity)

    starts, lengths = row_bounds(index.title_units.offsets, entity)
    titles = _Titles(index.title_units["unit"], starts, lengths, index.flags.take(entity))
    is_lower = names.has(chars.LOWER, names.starts)
    units = _NameUnits(unit_hashes(names), weights, names.units.offsets, names.is_ideographic, is_lower)
    name = queries.name.take(owner)
    _by_title(table, name, candidates, titles, units)
    add_mention_features(table, index, names, name, popularity.links)

    table["coreference: qualified"] = coreference * batch.name_has_comma.take(queries.antecedent).take(owner)

    bags, section = batch.section_bags, queries.section.take(owner)
    link_texts_vary = 0.0 if titles_only else min(max(4 * (1 - index.share_linked_by_title) - 0.3, 0.0), 1.0)
    _by_text(
        table,
        owner,
        queries.antecedent,
        lengths=np.bincount(bags.bag, minlength=bags.size).take(section),
        link_texts_vary=link_texts_vary,
        topic=bags.topic_cosines(section, index.topics_of(entity)),
        of_entity=index.types.probabilities(entity),
        of_query=queries.type_probabilities,
    )
    return options


def _linked_by_title(found: Candidates, size: int) -> Candidates:
    table, is_title = found.table.copy(), found.source & marks.OWN_NAME != 0
    for links, total in (("links", "total"), ("exact_links", "exact_total")):
        table[links] *= is_title
        table[total] = sums(found.owner, table[links], size)[found.owner]
    table["route"][found.source == 0] &= ~int(Route.DICTIONARY)
    return Candidates(table).take(table["route"] != 0)


@helper
def _prior(links: Any, total: Any, source: Any) -> Any:
    """P(entity | name), where being a title or a redirect counts for half a link."""
    return (links + 0.5 * (source & marks.OWN_NAME != 0)) / (total + 1)


@kernel()
def _with_antecedents(
    found: Array, offsets: Ints, names: Ints, antecedents: Ints
) -> tuple[Ints, Ints, Ints, Floats]:
    """Each query's candidates, joined by the likely entities of its antecedent.

    Returns the query and entity of each, its place in `found`, and its prior given the antecedent.
    """
    room, size, limit = 0, 0, np.int64(NO_LIMIT)
    for query in range(len(names)):
        start, stop = row_range(offsets, antecedents[query], limit)
        room += offsets[names[query] + 1] - offsets[names[query]] + stop - start
    owner, entity, places = np.empty(room, np.int64), np.empty(room, np.int64), np.empty(room, np.int64)
    inherited = np.zeros(room)
    for query in range(len(names)):
        first, (start, stop) = size, row_range(offsets, antecedents[query], limit)
        for place in range(offsets[names[query]], offsets[names[query] + 1]):
            owner[size], entity[size], places[size], size = query, found[place].entity, place, size + 1
        for place in range(start, stop):
            each, at = found[place], first
            prior = _prior(each.links, each.total, each.source)
            if prior > 0.1:
                while at < size and entity[at] != each.entity:
                    at += 1
                if at == size:
                    owner[at], entity[at], places[at], size = query, each.entity, _INHERITED, size + 1
                inherited[at] = prior
    return owner[:size], entity[:size], places[:size], inherited[:size]


@kernel()
def _by_dictionary(
    table: Array,
    values: Floats,
    route_columns: Ints,
    owner: Ints,
    found: _Found,
    coreference: Floats,
    popularity: _Popularity,
) -> None:
    """How often the name links to each option and to its query's others, and how often anything does."""
    linking_pages, link_counts, articles = popularity
    candidates, missing, places = found
    first = 0
    while first < len(table):
        stop, total, best_prior, best_inherited, all_pages = first, 0.0, 0.0, 0.0, 0.0
        while stop < len(table) and owner[stop] == owner[first]:
            each = missing[0] if places[stop] == _INHERITED else candidates[places[stop]]
            total = max(total, each.total)
            best_prior = max(best_prior, _prior(each.links, each.total, each.source))
            best_inherited = max(best_inherited, coreference[stop])
            all_pages += linking_pages[stop] + 0.5
            stop += 1
        for at in range(first, stop):
            row, each = table[at], missing[0] if places[at] == _INHERITED else candidates[places[at]]
            prior, pages = _prior(each.links, each.total, each.source), linking_pages[at] + 0.5
            for route in range(len(route_columns)):
                values[at, route_columns[route]] = each.route >> route & 1
            row["name: prior"] = prior
            row["name: log prior"] = math.log(np.float32(prior + 0.003))
            row["name: prior as written"] = _prior(each.exact_links, each.exact_total, each.exact_source)
            row["name: links with this name"] = saturated(each.links, 2.0)
            row["name: links as written"] = saturated(each.exact_links, 1.0)
            row["name: is title or redirect"] = each.source & marks.OWN_NAME != 0
            row["name: is title or redirect as written"] = each.exact_source & marks.OWN_NAME != 0
            row["name: is alias"] = each.source & _ALIAS != 0
            row["name: borrowed prior"] = each.borrowed_prior
            row["name: share of entity's links"] = each.links / (link_counts[at] + 1)
            is_unused = (each.links == 0) & (each.source & (marks.OWN_NAME | marks.BARE_TITLE) == 0)
            row["name: never used by editors"] = saturated(link_counts[at] * is_unused, 30.0)
            row["mention: candidates"] = saturated(stop - first, 20.0)
            row["mention: times linked"] = saturated(total, 3.0)
            row["mention: spelt otherwise"] = (each.exactness > 0) & (each.exactness < 1)
            row["mention: inflected"] = (each.exactness > 0) & (each.exactness < 0.9)
            row["mention: best prior"] = best_prior
            row["popularity: share among candidates"] = math.log(np.float32(pages / all_pages + 0.001))
            row["popularity: share of all pages"] = math.log(
                np.float32(min(pages / articles, _FAMOUS) + 0.001)
            )
            row["popularity: pages linking"] = saturated(pages, 3.0)
            row["coreference: antecedent's prior"] = coreference[at]
            row["coreference: antecedent is known"] = best_inherited
        first = stop


@kernel()
def _by_title(table: Array, names: Ints, found: _Found, titles: _Titles, name_units: _NameUnits) -> None:
    """How the words, or ideographs, of each option's name line up with those of its title."""
    title_units, title_starts, title_lengths, flags = titles
    units, weights, offsets, is_ideographic, is_lower = name_units
    candidates, missing, places = found
    for at in range(len(table)):
        row, name, start, length = table[at], names[at], title_starts[at], title_lengths[at]
        prefetch(title_units, title_starts[min(at + OPTIONS_AHEAD, len(table) - 1)])
        if not 0 <= start <= start + length <= len(title_units):
            raise IndexError("A title lies outside its table.")
        first, stop, starts, ends = offsets[name], offsets[name + 1], False, False
        shared, matched, unmatched = 0, 0, 0.0  # of the title's units, and of the name's
        for place in range(start, start + length):
            ends = _has_unit(units, first, stop, title_units[place])
            shared, starts = shared + ends, starts | (ends & (place == start))
        for unit in range(first, stop):
            is_matched = _has_unit(title_units, start, start + length, units[unit])
            matched, unmatched = matched + is_matched, unmatched + weights[unit] * (not is_matched)
        # A redirect, a bold name or an inflected title is as good as the title.
        each = missing[0] if places[at] == _INHERITED else candidates[places[at]]
        is_title = each.source & (marks.OWN_NAME | marks.BARE_TITLE) != 0
        is_whole = (
            is_title | (row["name: found by initials"] > 0) | ((matched == stop - first) & (matched > 0))
        )
        row["name: share of name in title"] = 1 if is_whole else matched / (stop - first + (stop == first))
        row["name: whole name in title"] = is_whole
        row["name: weight of name not in title"] = saturated(unmatched * ~is_title, 0.5)
        shared, units_in_word = length if is_title else shared, 1 + is_ideographic[name]
        row["name: share of title in name"] = shared / (length + (length == 0))
        row["name: rest of title"] = saturated((length - shared) / units_in_word, 2.0)
        row["name: starts title"], row["name: ends title"] = starts | is_title, ends | is_title
        row["name: title has qualifier"] = flags[at] & marks.HAS_QUALIFIER != 0
        row["mention: lower case"] = is_lower[name]
        row["mention: one word"] = stop - first <= 1.5 * units_in_word
        row["mention: words"] = saturated((stop - first) / units_in_word, 2.0)


@helper
def _has_unit(units: Ints, first: int, stop: int, unit: int) -> bool:
    found = False
    for at in range(first, stop):
        found |= units[at] == unit
    return found


@kernel()
def _by_text(
    table: Array,
    owner: Ints,
    antecedents: Ints,
    lengths: Ints,
    link_texts_vary: float,
    topic: Floats,
    of_entity: Floats,
    of_query: Floats,
) -> None:
    """What the text is like, and whether the name and the words beside it suit the entity's type.

    `antecedents` is by query, `of_query` has the shape (2, queries, types), and the other arrays are by option.
    """
    for at in range(len(table)):
        row, query, suits_name, suits_context = table[at], owner[at], np.float32(0.03), np.float32(0.03)
        row["mention: link texts vary"], row["topic: document"] = link_texts_vary, topic[at]
        row["name: never used by editors"] *= link_texts_vary
        row["coreference: has antecedent"] = antecedents[query] != NO_NAME
        row["topic: length of document"] = saturated(np.float64(lengths[at]), 30.0)
        for kind in range(4):
            suits_name += of_entity[at, kind] * of_query[0, query, kind]
            suits_context += of_entity[at, kind] * of_query[1, query, kind]
        row["type: suits the name"] = math.log(suits_name)
        row["type: suits the context"] = math.log(suits_context)
        row["type: person"], row["type: place"] = of_entity[at, PERSON], of_entity[at, PLACE]
        row["type: other"] = of_entity[at, OTHER]
        row["mention: like a person"] = (of_query[0, query, PERSON] + of_query[1, query, PERSON]) / 2
        row["mention: like a place"] = (of_query[0, query, PLACE] + of_query[1, query, PLACE]) / 2
        row["mention: like a thing"] = (of_query[0, query, OTHER] + of_query[1, query, OTHER]) / 2

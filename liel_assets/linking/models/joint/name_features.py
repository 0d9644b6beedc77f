"""Every candidate of every query, with the evidence that is cheap enough to compute for all of them.

Counts saturate, and popularity is relative, so that a feature means the same in a wiki of any size.
"""

import math
from typing import Any

import numpy as np

from liel_assets.compute.arrays import (
    NO_LIMIT,
    Array,
    Bools,
    Floats,
    Ints,
    gathered,
    has_item,
    require_rows,
    row_range,
    sums,
)
from liel_assets.compute.compiling import helper, kernel
from liel_assets.compute.packed import decoded
from liel_assets.compute.prefetching import prefetch_ahead, prefetch_items_ahead
from liel_assets.linking.batches.batch import NO_NAME
from liel_assets.linking.batches.word_bags import WordVectors, topic_cosines, topics_of
from liel_assets.linking.candidates.merging import CANDIDATE, Candidates, find_candidates
from liel_assets.linking.candidates.padding import unit_weights
from liel_assets.linking.candidates.routes import ALL_ROUTES, Route
from liel_assets.linking.models.joint.mention_features import MENTION_FEATURES, add_mention_features
from liel_assets.linking.models.joint.options import Options
from liel_assets.linking.models.joint.queries import Queries
from liel_assets.linking.models.network import blank_table, columns_of, named, record_of, saturated, values_of
from liel_assets.store import marks
from liel_assets.store.index_tables import IndexTables
from liel_assets.store.types import OTHER, PERSON, PLACE, probability_of
from liel_assets.text import characters as chars
from liel_assets.text.characters import Codes
from liel_assets.text.hashing import span_key
from liel_assets.text.names import unit_hash
from liel_assets.text.texts import is_ideographic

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


def all_options(queries: Queries, titles_only: bool = False) -> Options:
    """With `titles_only`, training sees a wiki whose editors always link by title, as those of small ones do."""
    batch, index, names = queries.batch, queries.index, queries.batch.names
    weights = unit_weights(index, names)
    found = find_candidates(index, names, batch.name_is_held_out, ALL_ROUTES, weights)
    found = _linked_by_title(found, len(names)) if titles_only else found
    owner, entity, candidates, inherited = _with_antecedents(
        found.table, len(names), queries.name, queries.antecedent
    )
    table, tables = blank_table(len(owner), _RECORD), index.tables
    options, route_columns = Options(owner, entity, table), columns_of(_RECORD, _ROUTES)
    _by_dictionary(*options, tables, values_of(table), route_columns, candidates, inherited)
    _by_title(*options, tables, queries.name, candidates, names.entries, names.offsets, *names.units, weights)
    add_mention_features(options, queries)
    link_texts_vary = 0.0 if titles_only else min(max(4 * (1 - index.share_linked_by_title) - 0.3, 0.0), 1.0)
    of_queries = queries.section, queries.antecedent, queries.type_probabilities
    _by_text(*options, tables, *of_queries, batch.name_has_comma, queries.section_vectors, link_texts_vary)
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
    found: Array, size: int, names: Ints, antecedents: Ints
) -> tuple[Ints, Ints, Array, Floats]:
    """Each query's candidates among those `found` for `size` names, joined by the likely entities of its antecedent.

    Returns the query and entity of each, its record, and its prior given the antecedent. The record is empty if
    only the antecedent has the entity.
    """
    offsets, room, filled, limit = np.zeros(size + 1, np.int64), 0, 0, np.int64(NO_LIMIT)
    for place in range(len(found)):
        offsets[found[place].owner + 1] += 1
    for name in range(size):
        offsets[name + 1] += offsets[name]
    for query in range(len(names)):
        start, stop = row_range(offsets, antecedents[query], limit)
        room += offsets[names[query] + 1] - offsets[names[query]] + stop - start
    owner, entity = np.empty(room, np.int64), np.empty(room, np.int64)
    records, inherited = np.zeros(room, CANDIDATE), np.zeros(room)
    for query in range(len(names)):
        first, (start, stop) = filled, row_range(offsets, antecedents[query], limit)
        for place in range(offsets[names[query]], offsets[names[query] + 1]):
            owner[filled], entity[filled], records[filled] = query, found[place].entity, found[place]
            filled += 1
        for place in range(start, stop):
            each, at = found[place], first
            prior = _prior(each.links, each.total, each.source)
            if prior > 0.1:
                while at < filled and entity[at] != each.entity:
                    at += 1
                if at == filled:
                    owner[at], entity[at], filled = query, each.entity, filled + 1
                inherited[at] = prior
    return owner[:filled], entity[:filled], records[:filled], inherited[:filled]


@kernel()
def _by_dictionary(
    owner: Ints,
    entity: Ints,
    table: Array,
    index: IndexTables,
    values: Floats,
    route_columns: Ints,
    candidates: Array,
    coreference: Floats,
) -> None:
    """How often the name links to each option and to its query's others, and how often anything does."""
    linking_pages, link_counts, articles = index.linking_pages, index.link_counts, index.articles
    first = 0
    while first < len(table):
        stop, total, best_prior, best_inherited, all_pages = first, 0.0, 0.0, 0.0, 0.0
        while stop < len(table) and owner[stop] == owner[first]:
            prefetch_ahead(linking_pages.codes, entity, stop)
            each = candidates[stop]
            total = max(total, each.total)
            best_prior = max(best_prior, _prior(each.links, each.total, each.source))
            best_inherited = max(best_inherited, coreference[stop])
            all_pages += decoded(linking_pages, entity[stop]) + 0.5
            stop += 1
        for at in range(first, stop):
            row, each, links = table[at], candidates[at], decoded(link_counts, entity[at])
            prior, pages = (
                _prior(each.links, each.total, each.source),
                decoded(linking_pages, entity[at]) + 0.5,
            )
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
            row["name: share of entity's links"] = each.links / (links + 1)
            is_unused = (each.links == 0) & (each.source & (marks.OWN_NAME | marks.BARE_TITLE) == 0)
            row["name: never used by editors"] = saturated(links * is_unused, 30.0)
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
def _by_title(
    owner: Ints,
    entity: Ints,
    table: Array,
    index: IndexTables,
    names: Ints,
    candidates: Array,
    entries: Codes,
    name_offsets: Ints,
    unit_starts: Ints,
    unit_ends: Ints,
    offsets: Ints,
    weights: Floats,
) -> None:
    """How the units of each option's name line up with those of its title. `names` is by query."""
    (title_offsets, title_units), flags, units = (
        index.title_units,
        index.flags,
        np.empty(len(weights), np.int64),
    )
    require_rows(len(flags), entity)
    for unit in range(len(units)):
        units[unit] = unit_hash(span_key(entries, unit_starts[unit], unit_ends[unit]))
    for at in range(len(table)):
        prefetch_items_ahead(title_offsets, title_units, entity, at)
        prefetch_ahead(flags, entity, at)
        row, name = table[at], names[owner[at]]
        start, end = row_range(title_offsets, entity[at], np.int64(NO_LIMIT))
        if not 0 <= start <= end <= len(title_units):
            raise IndexError("A title lies outside its table.")
        first, stop, starts, ends = offsets[name], offsets[name + 1], False, False
        shared, matched, unmatched = 0, 0, 0.0  # of the title's units, and of the name's
        for place in range(start, end):
            ends = has_item(units, first, stop, np.int64(title_units[place]))
            shared, starts = shared + ends, starts | (ends & (place == start))
        for unit in range(first, stop):
            is_matched = has_item(title_units, start, end, units[unit])
            matched, unmatched = matched + is_matched, unmatched + weights[unit] * (not is_matched)
        # A redirect, a bold name or an inflected title is as good as the title.
        is_title = candidates[at].source & (marks.OWN_NAME | marks.BARE_TITLE) != 0
        is_whole = (
            is_title | (row["name: found by initials"] > 0) | ((matched == stop - first) & (matched > 0))
        )
        row["name: share of name in title"] = 1 if is_whole else matched / (stop - first + (stop == first))
        row["name: whole name in title"] = is_whole
        row["name: weight of name not in title"] = saturated(unmatched * ~is_title, 0.5)
        opening, length = name_offsets[name], end - start
        units_in_word = 1 + is_ideographic(entries, opening, name_offsets[name + 1] - 1)
        shared = length if is_title else shared
        row["name: share of title in name"] = shared / (length + (length == 0))
        row["name: rest of title"] = saturated((length - shared) / units_in_word, 2.0)
        row["name: starts title"], row["name: ends title"] = starts | is_title, ends | is_title
        row["name: title has qualifier"] = flags[entity[at]] & marks.HAS_QUALIFIER != 0
        row["mention: lower case"] = entries[opening] & chars.LOWER != 0
        row["mention: one word"] = stop - first <= 1.5 * units_in_word
        row["mention: words"] = saturated((stop - first) / units_in_word, 2.0)


@kernel()
def _by_text(
    owner: Ints,
    entity: Ints,
    table: Array,
    index: IndexTables,
    sections: Ints,
    antecedents: Ints,
    of_query: Floats,
    has_comma: Bools,
    words: WordVectors,
    link_texts_vary: float,
) -> None:
    """What the text is like, and whether the name and the words beside it suit the entity's type.

    `sections` and `antecedents` are by query, `of_query` has the shape (2, queries, types), and `has_comma` is by name.
    """
    section, lengths, types = gathered(sections, owner), np.zeros(len(words.offsets)), index.types.entities
    topic = topic_cosines(index, topics_of(index, words), section, entity)
    require_rows(len(types), entity)
    for at in range(len(words.bag)):
        lengths[words.bag[at]] += 1
    for at in range(len(table)):
        prefetch_ahead(types, entity, at)
        row, query, suits_name, suits_context = table[at], owner[at], np.float32(0.03), np.float32(0.03)
        row["mention: link texts vary"], row["topic: document"] = link_texts_vary, topic[at]
        row["name: never used by editors"] *= link_texts_vary
        row["coreference: has antecedent"] = antecedents[query] != NO_NAME
        row["coreference: qualified"] = row["coreference: antecedent's prior"] * has_comma[antecedents[query]]
        row["topic: length of document"] = saturated(lengths[section[at]], 30.0)
        own = entity[at]
        for kind in range(4):
            suits_name += probability_of(types[own, kind]) * of_query[0, query, kind]
            suits_context += probability_of(types[own, kind]) * of_query[1, query, kind]
        row["type: suits the name"] = math.log(suits_name)
        row["type: suits the context"] = math.log(suits_context)
        row["type: person"] = probability_of(types[own, PERSON])
        row["type: place"] = probability_of(types[own, PLACE])
        row["type: other"] = probability_of(types[own, OTHER])
        row["mention: like a person"] = (of_query[0, query, PERSON] + of_query[1, query, PERSON]) / 2
        row["mention: like a place"] = (of_query[0, query, PLACE] + of_query[1, query, PLACE]) / 2
        row["mention: like a thing"] = (of_query[0, query, OTHER] + of_query[1, query, OTHER]) / 2

"""The entries that a name may stand for, each with the evidence of its best name."""

from typing import NamedTuple

import numpy as np

from liel_assets.catalogue.index import CORE, LABELLED, START
from liel_assets.catalogue.short_names import short_names
from liel_assets.catalogue.terms import word_runs
from liel_assets.compute.arrays import (
    Array,
    Bools,
    Floats,
    Ints,
    best_of_each,
    joined,
    maxima,
    pack,
    range_sums,
    rank_in_run,
    rows_at,
)
from liel_assets.linking.models.network import Features
from liel_assets.linking.sources.catalogue.comparing import compare, word_weights
from liel_assets.linking.sources.catalogue.matching import Runs, name_features, same_words, variant_features
from liel_assets.linking.sources.catalogue.similar import MAX_WORDS, similar_names, terms_for
from liel_assets.linking.sources.catalogue.wording import Wording

NAMESAKES = 500  # names with a query's very words, the most popular first
SIMILAR, SIMILAR_TO_A_CELL = 32, 48
_INNER_NAMESAKES, _INNER_WORDS = 6, 12

# What of a query has a name's words: all of it, its core, some run of its words, or only a few of them.
_WHOLE, _CORE, _INNER, _SIMILAR = range(4)
# Which of one entity's names speaks for it. The networks decide between entities.
_MERITS = {
    "letters: share of the mention": 1.5,
    "letters: share of the name": 1,
    "words: weight in common": 1,
    "name: same letters": 0.2,
    "name: main name": 0.02,
    "name: start": -0.5,
    "case: a short name lost its capitals": -0.1,
    "labels: name is only theirs": -0.02,
}


class NameMatches(NamedTuple):
    """Pairs of a query and an entity, sorted by both."""

    query: Ints
    entity: Ints
    features: Features


class _Pairs(NamedTuple):
    """The words `first:stop` of a query, and a name that they found by some `route`."""

    first: Ints
    stop: Ints
    name: Ints
    route: Ints


def match_names(queries: Wording, is_open: Bools, are_cells: bool) -> NameMatches:
    """Entries with a name of the same words. A query that `is_open` and has none also gets similar ones."""
    catalogue, terms = queries.catalogue, queries.terms
    cores = short_names(terms, queries.is_content, with_starts=np.zeros(len(is_open), np.bool_))
    named, is_named = _named(queries, Runs(cores.first, cores.stop))
    is_sought = is_open & ~is_named & (np.diff(terms.offsets) > 0)
    word_terms = terms_for(queries, is_sought)
    weights = word_weights(queries, word_terms)
    limit = SIMILAR_TO_A_CELL if are_cells else SIMILAR
    query, name = similar_names(queries, np.flatnonzero(is_sought), word_terms, weights, limit)
    similar = _Pairs(
        terms.offsets.take(query), terms.offsets.take(query + 1), name, np.full(len(name), _SIMILAR)
    )
    first, stop, name, route = joined([named, _inner(queries, is_sought), similar])

    query, is_same, is_company = terms.owner.take(first), route <= _CORE, np.zeros(len(is_open), np.bool_)
    is_company[terms.owner.take(cores.first[cores.is_company])] = True
    written = variant_features(queries, Runs(first, stop), name)
    features = {
        **compare(queries, word_terms, weights, query, name),
        **{feature: column * (is_same | feature.startswith("case")) for feature, column in written.items()},
        **name_features(catalogue, name),
        "name: same words": is_same,
        "name: the mention's core": route == _CORE,
        "name: stands inside the mention": route == _INNER,
        "name: the mention has a legal form": is_company.take(query),
    }
    asked = terms.numbers(terms.offsets.take(query), terms.offsets.take(query + 1))
    listed = catalogue["name.numbers"].take(name)
    features["numbers: differ"] = differ = (asked != listed) & (asked != 0) & (listed != 0) & ~is_same
    # Numbers are exact. But a cell may hold others beside its name's, such as a postcode or a shop's own code.
    if are_cells:
        has_code = range_sums(terms.is_code, first, stop) + catalogue["name.has_code"].take(name) > 0
        differ = differ & (features["numbers: all else is the same"] > 0) & ~has_code & (route != _INNER)
    kept = np.flatnonzero(~differ)
    columns = {feature: column.take(kept) for feature, column in features.items()}
    return _best_names(query.take(kept), catalogue["name.entity"].take(name.take(kept)), columns)


def _named(queries: Wording, cores: Runs) -> tuple[_Pairs, Bools]:
    """The names that are a query or its core, and whether each query is a whole one. An exact name beats a variant."""
    catalogue, terms = queries.catalogue, queries.terms
    worded = np.flatnonzero(np.diff(terms.offsets))
    runs = joined([Runs(terms.offsets.take(worded), terms.offsets.take(worded + 1)), cores])
    run, name = same_words(queries, runs, NAMESAKES)
    pairs = _Pairs(
        runs.first.take(run), runs.stop.take(run), name, np.where(run < len(worded), _WHOLE, _CORE)
    )
    query, flags = terms.owner.take(pairs.first), catalogue["name.flags"].take(name)
    is_whole = (pairs.route == _WHOLE) & ((flags & START) == 0)
    is_exact = is_whole & (terms.letters(pairs.first, pairs.stop) == catalogue["name.letters"].take(name))
    is_named, has_exact = np.zeros((2, len(terms.texts)), np.bool_)
    is_named[query[is_whole]] = has_exact[query[is_exact & ((flags & (CORE | LABELLED)) == 0)]] = True
    is_taught = catalogue["name.uses"].take(name) > 0
    return rows_at(
        pairs, np.flatnonzero(is_exact | ~has_exact.take(query) | (is_taught & is_whole))
    ), is_named


def _inner(queries: Wording, is_sought: Bools) -> _Pairs:
    """The names that stand whole among a query's other words."""
    terms = queries.terms
    may_start = is_sought.take(terms.owner) & terms.can_start & (rank_in_run(terms.owner) < MAX_WORDS)
    runs = Runs(*word_runs(terms, may_start * _INNER_WORDS))
    run, name = same_words(queries, runs, _INNER_NAMESAKES)
    pairs = _Pairs(runs.first.take(run), runs.stop.take(run), name, np.full(len(name), _INNER))
    is_whole = (queries.catalogue["name.flags"].take(name) & START) == 0
    return rows_at(pairs, np.flatnonzero(is_whole & terms.can_end.take(pairs.stop - 1)))


def _best_names(query: Ints, entity: Ints, features: Features) -> NameMatches:
    """One row for each query and entity. Some evidence is the best that any of the entity's names gives."""
    is_whole = features["name: same words"] & ~features["name: start"]
    merit = 4.0 * (is_whole & ~features["name: the mention's core"])
    merit += sum(weight * features[name] for name, weight in _MERITS.items())
    pairs, pair = np.unique(pack(query, entity), return_inverse=True)
    best = best_of_each(pair, merit)
    columns = {feature: column.take(best) for feature, column in features.items()}

    def by_any_name(column: Array) -> Floats:
        return maxima(pair, column.astype(np.float32), len(pairs))

    columns["name: main name"] |= by_any_name(features["name: main name"] & is_whole) > 0
    columns["name: stands inside the mention"] = by_any_name(features["name: stands inside the mention"])
    columns["words: share of the mention, by any name"] = by_any_name(features["words: share of the mention"])
    columns["words: share of any name"] = by_any_name(features["words: share of the name"])
    return NameMatches(query.take(best), entity.take(best).astype(np.int64), columns)

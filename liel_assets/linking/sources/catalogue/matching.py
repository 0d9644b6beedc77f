"""The names of a catalogue that have the very words of some runs of words, and how the two differ."""

from typing import NamedTuple

import numpy as np

from liel_assets.catalogue.index import (
    CAPITALS,
    COMPANY,
    CORE,
    LABELLED,
    LOWER_CASE,
    MAIN,
    SENTENCE_CASE,
    START,
    Catalogue,
)
from liel_assets.catalogue.terms import bags
from liel_assets.compute.arrays import Ints, distinct, pack, range_sums, unpack
from liel_assets.linking.models.network import Features, saturated
from liel_assets.linking.sources.catalogue.wording import Wording
from liel_assets.store.types import ORGANIZATION, OTHER, PERSON, PLACE


class Runs(NamedTuple):
    """The words `first:stop` of a wording."""

    first: Ints
    stop: Ints


def same_words(wording: Wording, runs: Runs, limit: int) -> tuple[Ints, Ints]:
    """Pairs of a run and a name with its letters, or its terms in any order, and with exactly its numbers."""
    catalogue, terms, (first, stop) = wording.catalogue, wording.terms, runs
    numbers, loose = terms.numbers(first, stop), np.flatnonzero(~terms.is_ideograph.take(stop - 1))
    in_any_order = bags(wording.keys, wording.is_content, first.take(loose), stop.take(loose))
    keys = np.concatenate([terms.letters(first, stop) + numbers, in_any_order + numbers.take(loose)])
    asked, name = catalogue.by_name.look_up(keys, limit)
    run, name = unpack(distinct(pack(np.concatenate([np.arange(len(first)), loose]).take(asked), name)))
    written, listed = terms.initials(first.take(run), stop.take(run)), catalogue["name.initials"].take(name)
    agree = (written == listed) | (written == 0) | (listed == 0)
    return run[agree], name[agree]


def variant_features(wording: Wording, runs: Runs, name: Ints) -> Features:
    """How each run is written, against the name that it is paired with."""
    catalogue, terms, mending, (first, stop) = wording.catalogue, wording.terms, wording.mending, runs
    flags, added = catalogue["name.flags"].take(name), stop - first - catalogue["name.size"].take(name)
    is_exact = terms.letters(first, stop) == catalogue["name.letters"].take(name)
    has_typo = (range_sums(mending.is_typo, first, stop) > 0) & ~is_exact
    is_inflected = (
        (range_sums(mending.is_inflected | terms.is_symbol, first, stop) > 0) & ~has_typo & (added == 0)
    )
    is_reordered = ~is_exact & (
        mending.term.take(first) != catalogue["word.term"].take(catalogue["name.first"].take(name))
    )
    capitals = terms.characters(terms.capitals_before, first, stop)
    lower_case = terms.characters(terms.lower_case_before, first, stop)
    is_lower, is_upper = (capitals == 0) & (lower_case > 0), capitals > lower_case
    is_exact |= is_inflected & ~is_reordered  # English has too few endings to learn what one costs
    has_other_ending = ~(is_exact | has_typo | is_reordered) & (added == 0)
    has_initial, lists_initial = terms.initials(first, stop) != 0, catalogue["name.initials"].take(name) != 0
    return {
        "name: same letters": is_exact,
        "name: words split or joined": is_exact & (added != 0),
        "name: words split in lower case": is_exact & (added > 0) & terms.is_lower.take(stop - 1),
        "name: other order": is_reordered,
        "name: other order, of a name with a comma": is_reordered & (catalogue["name.commas"].take(name) > 0),
        "name: other ending": has_other_ending,
        "name: other ending, with a capital": has_other_ending & (capitals > 0),
        "name: typo": has_typo,
        "name: small words added": np.clip(added - has_initial, 0, 2) * ~is_exact,
        "name: small words dropped": np.clip(-added - lists_initial, 0, 2) * ~is_exact,
        "name: an initial on one side": has_initial != lists_initial,
        "name: an initial dropped in lower case": lists_initial
        & ~has_initial
        & ~is_exact
        & terms.is_lower.take(stop - 1),
        "case: capitals on both sides": is_upper & ((flags & CAPITALS) != 0),
        "case: a short name lost its capitals": ~is_upper
        & ((flags & CAPITALS) != 0)
        & (capitals + lower_case <= 6),
        "case: only the mention is in capitals": is_upper & ((flags & CAPITALS) == 0),
        "case: only the mention is in lower case": is_lower & ((flags & (LOWER_CASE | SENTENCE_CASE)) == 0),
        "case: only the name is in lower case": (capitals > 0) & ((flags & LOWER_CASE) != 0),
    }


def name_features(catalogue: Catalogue, name: Ints) -> Features:
    """What depends on a name alone."""
    flags = catalogue["name.flags"].take(name)
    is_start = (flags & START) != 0
    return {
        "name: main name": (flags & MAIN) != 0,
        "name: core": (flags & (CORE | COMPANY)) == CORE,  # a company's core is its usual name
        "name: start": is_start,
        "name: words that the start lacks": saturated(catalogue["name.lacks"].take(name) * 1.0, 2),
        "name: weightiest word that the start lacks": catalogue["name.lacking_weight"].take(name),
        "name: entries that share the start": is_start * np.log(catalogue["name.sharers"].take(name)),
        "name: has a legal form": (flags & COMPANY) != 0,
        "name: weight": saturated(catalogue["name.mass"].take(name), 1),
        "case: name in capitals": (flags & CAPITALS) != 0,
        "case: name ends in lower case": (flags & (LOWER_CASE | SENTENCE_CASE)) != 0,
        "labels: name": np.log1p(catalogue["name.uses"].take(name)),
        "labels: name is only theirs": (flags & LABELLED) != 0,
    }


def entry_features(catalogue: Catalogue, entity: Ints, has_wiki: bool) -> Features:
    """What depends on an entry, and on the catalogue that it is in."""
    kind, about, every = (
        catalogue["entity.kind"].take(entity),
        catalogue.about,
        np.ones(len(entity), np.float32),
    )
    return {
        "type: person": kind == PERSON,
        "type: organization": kind == ORGANIZATION,
        "type: place": kind == PLACE,
        "type: other": kind == OTHER,
        "type: written as a common noun": catalogue["entity.is_common"].take(entity),
        "prior: popularity": catalogue["entity.standing"].take(entity),
        "prior: lacks the popularity that others have": (catalogue["entity.popularity"].take(entity) == 0)
        & about["has_popularity"],
        "prior: has a description": catalogue.descriptions.lengths(entity) > 0,
        "prior: is an article": catalogue["entity.article"].take(entity) >= 0,
        "labels: entity": np.log1p(catalogue["entity.uses"].take(entity)),
        "labels: entity is only theirs": ~catalogue["entity.is_own"].take(entity),
        # In steps, so that no network can tell one of its training catalogues from another.
        "catalogue: size": every * np.clip(round(np.log10(about["entities"] + 1)), 2, 5) / 2,
        "catalogue: common nouns": every * min(round(10 * about["common_nouns"]), 2) / 2,
        "catalogue: proper names": every * (about["proper_names"] > 0.1),
        "catalogue: plurals": every * (about["plurals"] > 0.04),
        "catalogue: has labels": every * about["is_labelled"],
        "catalogue: beside a wiki": every * has_wiki,
    }

"""The spans of a text that hold a catalogue's names, and the evidence that each is a mention."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from liel_assets.catalogue.index import COMPANY, CORE, LABELLED, MAIN, START
from liel_assets.catalogue.legal_forms import legal_form_lengths
from liel_assets.catalogue.terms import bags, word_runs
from liel_assets.compute.arrays import (
    Bools,
    Floats,
    Ints,
    best_of_each,
    find,
    joined,
    pack,
    rows_at,
    value_at,
)
from liel_assets.linking.models.network import Features, saturated
from liel_assets.linking.sources.catalogue.context import Context
from liel_assets.linking.sources.catalogue.matching import (
    Runs,
    entry_features,
    name_features,
    same_words,
    variant_features,
)
from liel_assets.linking.sources.catalogue.span_features import span_features
from liel_assets.linking.sources.catalogue.wording import NO_TERM, Wording
from liel_assets.linking.spans import Mention
from liel_assets.store.types import ORGANIZATION, UNKNOWN
from liel_assets.text.hashing import Keys

MAX_WORDS = 24
_JOINED_WORDS = 3  # a run of this many may be one of the catalogue's words, written apart
_MODIFIERS = 3
_NAMES_TRIED = 4  # for a span: which entity it is, is decided later


class Spots(NamedTuple):
    """A row for each span, with the likeliest name that it may be. Positions are those of the joined texts.

    `phrase` is the key under which labels count how often such a span is a mention.
    """

    starts: Ints
    ends: Ints
    runs: Runs
    name: Ints
    phrase: Keys
    features: Features


def spot_names(wording: Wording, earlier: Sequence[Mention]) -> Spots:
    """`earlier` are the other sources' proposals, at their positions in the joined texts."""
    catalogue, terms = wording.catalogue, wording.terms
    named, name = _named_runs(wording)
    repeats, antecedent = _short_repeats(wording, named, name)
    runs, name = joined([named, repeats]), np.concatenate([name, name.take(antecedent)])
    is_repeat = np.arange(len(name)) >= len(named.first)
    entity = catalogue["name.entity"].take(name)
    widened = Runs(_with_modifiers(wording, runs.first), _with_legal_form(wording, runs.stop, name))
    starts = terms.starts.take(widened.first) + wording.mending.before.take(widened.first)
    ends = terms.ends.take(widened.stop - 1) - wording.mending.after.take(widened.stop - 1)

    span = span_features(wording, widened)
    phrase = bags(wording.keys, wording.is_content, *runs)
    phrase = np.where(span["case: upper"], ~phrase, phrase)
    seen, labelled = (
        value_at(catalogue["phrases.keys"], catalogue[f"phrases.{count}"], phrase)
        for count in ("seen", "labelled")
    )
    features = {
        **span,
        **{feature: column * ~is_repeat for feature, column in variant_features(wording, runs, name).items()},
        **name_features(catalogue, name),
        **entry_features(catalogue, entity, wording.wiki is not None),
        **_against_earlier(starts, ends, earlier),
        "name: repeats a word of an earlier one": is_repeat,
        "name: repeats it after a capital": is_repeat & span["neighbours: capital before"],
        "name: a legal form follows": widened.stop > runs.stop,
        "context: description": saturated(Context(terms).support(catalogue.descriptions, entity, widened), 1),
        "labels: share of such spans": np.log((labelled + 0.5) / (seen - labelled + 0.5)).clip(-3, 3),
        "labels: never a mention": (labelled == 0) & (seen > 0),
    }
    return Spots(starts, ends, widened, name, phrase, features | _missing_capitals(features))


def _missing_capitals(features: Features) -> Features:
    """Whether a span in lower case lacks a capital that its text would give it."""
    is_lower = features["case: lower"] & ~features["case: the text has no capital"]
    is_proper = features["type: person"] | features["type: organization"] | features["type: place"]
    is_proper |= features["name: has a legal form"]
    return {
        "case: lower, of a proper name": is_lower & is_proper,
        "case: lower, of an acronym": features["case: a short name lost its capitals"]
        & ~features["case: the text has no capital"],
        "case: lower, of a name with a capital": (
            is_lower & ~is_proper & ~features["type: written as a common noun"]
        )
        * (1 - features["catalogue: common nouns"])
        * (1 - features["catalogue: plurals"]),
        "case: lower, among proper names": is_lower
        * features["catalogue: proper names"]
        * ~features["type: other"]
        * (1 - features["catalogue: common nouns"]),
    }


def _named_runs(wording: Wording) -> tuple[Runs, Ints]:
    """Each run that is a name, and the best of the names that it is."""
    catalogue, terms = wording.catalogue, wording.terms
    strangers = np.append(np.flatnonzero((wording.mending.term == NO_TERM) & wording.is_content), len(terms))
    known_ahead = strangers.take(strangers.searchsorted(np.arange(len(terms)))) - np.arange(len(terms))
    longest = min(catalogue.about["longest"] + 2, MAX_WORDS)
    first, stop = word_runs(
        terms, terms.can_start * np.maximum(np.minimum(known_ahead, longest), _JOINED_WORDS)
    )
    runs = rows_at(Runs(first, stop), np.flatnonzero(terms.can_end.take(stop - 1)))
    run, name = same_words(wording, runs, _NAMES_TRIED)
    runs = rows_at(runs, run)
    # A match crosses no sentence's end and no list's comma, unless the name has one.
    fits = terms.characters(terms.stops_before, *runs) <= catalogue["name.stops"].take(name)
    fits &= terms.characters(terms.commas_before, *runs) <= catalogue["name.commas"].take(name)
    flags, is_exact = (
        catalogue["name.flags"].take(name),
        terms.letters(*runs) == catalogue["name.letters"].take(name),
    )
    merit = 64 * fits + 32 * ((flags & START) == 0) + 16 * is_exact + 8 * ((flags & (MAIN | LABELLED)) != 0)
    best = best_of_each(run, merit + catalogue["entity.standing"].take(catalogue["name.entity"].take(name)))
    best = best[fits.take(best)]
    return rows_at(runs, best), name.take(best)


def _short_repeats(wording: Wording, named: Runs, name: Ints) -> tuple[Runs, Ints]:
    """A capitalised word by itself after a name that starts or ends with it, and that name's place in `named`."""
    terms, (first, stop) = wording.terms, named
    is_long = (stop - first > 1) & terms.is_capitalised.take(first) & terms.is_capitalised.take(stop - 1)
    is_whole = (wording.catalogue["name.flags"].take(name) & START) == 0
    longer = np.flatnonzero(is_long & is_whole & (wording.wiki is None)).repeat(
        2
    )  # a wiki finds these itself
    edges = np.where(np.arange(len(longer)) % 2, stop.take(longer) - 1, first.take(longer))
    keys = pack(terms.owner, (terms.keys >> np.uint64(33)).astype(np.int64))
    known, earliest = np.unique(keys.take(edges), return_index=True)
    antecedent = value_at(known, longer.take(earliest), keys, -1)
    is_repeat: Bools = (antecedent >= 0) & terms.is_capitalised & wording.is_content & (terms.sizes > 2)
    is_repeat[first[(stop - first == 1) & is_whole]] = is_repeat[edges] = False
    words = np.flatnonzero(is_repeat)
    words = words[words >= stop.take(antecedent.take(words))]
    return Runs(words, words + 1), antecedent.take(words)


def _with_modifiers(wording: Wording, first: Ints) -> Ints:
    """Each span's first word, once it has taken in those before it that labels make part of a mention."""
    modifiers, terms = wording.catalogue["modifiers.keys"], wording.terms
    for _ in range(_MODIFIERS if len(modifiers) else 0):
        first = first - (find(modifiers, terms.keys.take(first - 1))[1] & terms.follows_closely.take(first))
    return first


def _with_legal_form(wording: Wording, stop: Ints, name: Ints) -> Ints:
    """The span of what may be an organization takes in the legal form that follows it."""
    catalogue, terms = wording.catalogue, wording.terms
    is_company = (catalogue["name.flags"].take(name) & (COMPANY | CORE)) == COMPANY | CORE
    kind = catalogue["entity.kind"].take(catalogue["name.entity"].take(name))
    is_company |= (kind == ORGANIZATION) | (kind == UNKNOWN)
    after = np.minimum(stop, len(terms) - 1)
    gap = terms.starts.take(after) - terms.ends.take(stop - 1)
    is_next = terms.follows_closely.take(after) | (gap == 0)
    is_after_comma = (gap == 2) & (terms.texts.codes.take(terms.ends.take(stop - 1)) == ord(","))
    is_next |= is_after_comma & ~terms.is_upper.take(after)  # "Acme, Inc." has one, and "Acme, UK" has not
    follows = np.flatnonzero(is_company & is_next & (stop < len(terms)) & ~terms.is_lower.take(after))
    if not len(follows):
        return stop
    stop = stop.copy()
    stop[follows] += legal_form_lengths(terms, stop.take(follows))
    return stop


def _against_earlier(starts: Ints, ends: Ints, earlier: Sequence[Mention]) -> Features:
    """The confidence of another source's proposal that is the span, holds it, or cuts into it."""
    # Empty proposals before and after the others give every span a neighbour.
    listed = [
        (-1, -1, 0.0),
        *sorted((each.start, each.end, each.confidence or 0) for each in earlier),
        (2**31, 2**31, 0.0),
    ]
    their_starts, their_ends, confidence = np.array(listed).T
    at = their_starts.searchsorted(starts, "right") - 1
    is_same = (their_starts.take(at) == starts) & (np.abs(their_ends.take(at) - ends) <= 1)
    holds = ~is_same & (their_ends.take(at) > ends) | (
        (their_starts.take(at) < starts) & (their_ends.take(at) >= ends)
    )
    last = their_starts.searchsorted(ends) - 1
    is_cut: Floats = confidence.take(last) * (~is_same & ~holds & (their_ends.take(last) > ends + 1))
    return {
        "wiki: proposes the span": confidence.take(at) * is_same,
        "wiki: proposes a longer span": confidence.take(at) * holds,
        "wiki: proposes a span across its end": is_cut,
    }

"""The spans of a text that hold a catalogue's names, and the evidence that each is a mention."""

from typing import NamedTuple

import numpy as np

from liel_assets.catalogue.index import ACRONYM, COMMON, JOINED, LABELLED, MAIN, PROPER, Catalogue
from liel_assets.catalogue.terms import ARTICLE, CONJUNCTION, CONTENT, LEGAL_FORM, Terms, running_sum
from liel_assets.compute.arrays import (
    Bools,
    Floats,
    Ints,
    find,
    offsets_of,
    owners,
    ranges,
    run_starts,
    value_at,
)
from liel_assets.linking.models.network import Features, saturated
from liel_assets.linking.own.context import Context
from liel_assets.linking.own.matching import spelt_alike
from liel_assets.store.vocabulary import LOWER_CASE
from liel_assets.text.hashing import Keys

MAX_WORDS = 24
_FILLER_SIZE = 0.2  # of a legal form, and of a filler that the name has too
_MODIFIERS = 3
_NAMES_TRIED = 4  # for a span: which entity it is, is decided later
_EVERYDAY_SHARE = 2e-5  # of the wiki's words, for one that a text uses without naming anything
_NAME_SHARE = 0.1  # of such a word's uses within a sentence, which have a capital
_EVERYDAY_LETTERS = 5  # what stands in for that where there is no wiki


class Spots(NamedTuple):
    """A row for each span and each name that it may be. Positions are those of the joined texts.

    `phrase` is the key under which labels count how often such a span is a mention. `size` is what a span
    explains, in words, which decides between those that overlap.
    """

    starts: Ints
    ends: Ints
    size: Floats
    phrase: Keys
    features: Features


def spot_names(catalogue: Catalogue, context: Context) -> Spots:
    terms = context.terms
    keys, is_typo = _mended_keys(catalogue, terms)
    first, stop = word_runs(terms, min(catalogue.about["longest"] + 2, MAX_WORDS))
    is_content = terms.kinds == CONTENT
    sums = running_sum(keys * is_content)
    bags = (sums.take(stop) - sums.take(first + 1)) + keys.take(first)
    # A name may end in its legal form, but it neither ends in "of" nor gains a "the".
    can_end = (is_content & ~terms.is_ideograph) | ((terms.kinds == LEGAL_FORM) & terms.is_capitalised)
    loose = np.flatnonzero(can_end.take(stop - 1) & (terms.kinds != ARTICLE).take(first))
    letters = terms.texts.keys(terms.starts.take(first), terms.ends.take(stop - 1))
    asked, name = catalogue.by_name.look_up(np.concatenate([letters, bags.take(loose)]), _NAMES_TRIED)
    span = np.concatenate([np.arange(len(first)), loose]).take(asked)
    first, stop, bags, letters = first.take(span), stop.take(span), bags.take(span), letters.take(span)
    starts, ends = terms.starts.take(first), terms.ends.take(stop - 1)

    def characters(before: Ints) -> Ints:
        return before.take(ends) - before.take(starts)

    def words(chosen: Bools) -> Ints:
        before = offsets_of(chosen)
        return before.take(stop) - before.take(first)

    flags, entity = catalogue["name.flags"].take(name), catalogue["name.entity"].take(name)
    capitals, lower_case = characters(terms.capitals_before), characters(terms.lower_case_before)
    is_exact, is_lone = letters == catalogue["name.key"].take(name), stop - first == 1
    is_lower, is_upper = (capitals == 0) & (lower_case > 0), capitals > lower_case
    has_typo = (words(is_typo) > 0) & ~is_exact
    is_acronym, is_common, is_proper = ((flags & flag) != 0 for flag in (ACRONYM, COMMON, PROPER))
    owner = terms.owner.take(first)
    has_case = (np.diff(terms.capitals_before.take(terms.texts.offsets)) > 0).take(owner)
    is_everyday = is_lone & ~is_acronym & _is_everyday(context, starts, ends)
    is_opening = is_everyday & ~is_lower & ~is_common & _opens_sentence(terms, first)
    phrase: Keys = np.where(is_upper, ~bags, bags)
    seen, labelled = (
        value_at(catalogue["phrases.keys"], catalogue[f"phrases.{count}"], phrase)
        for count in ("seen", "labelled")
    )
    features = {
        "span: any": np.ones(len(name)),
        "span: several words": ~is_lone,
        "span: one or two letters": (ends - starts <= 2) & ~terms.is_ideograph.take(first),
        "span: one character": ends - starts == 1,
        "span: a number": is_lone & terms.has_digit.take(first) & (capitals + lower_case == 0),
        "span: crosses a sentence or bracket": characters(terms.stops_before)
        > catalogue["name.stops"].take(name),
        "span: crosses a comma": (characters(terms.commas_before) > 0) & is_lower,
        "span: has a comma that the name lacks": characters(terms.commas_before)
        > catalogue["name.commas"].take(name),
        "span: crosses an and": (words(terms.kinds == CONJUNCTION) > 0) & ((flags & JOINED) == 0),
        "span: is a filler": is_lone & ~is_content.take(first) & ~is_upper,
        "name: variant": ~is_exact,
        "name: variant of a short name": ~is_exact
        & (is_acronym | ~is_lone | ~is_common)
        & (ends - starts <= 6),
        "name: words split or joined in lower case": is_lower
        & (bags != catalogue["name.bag"].take(name))
        & (ends - starts <= 7),
        "name: typo": has_typo,
        "name: typo in a short word": has_typo & is_lone & (ends - starts < np.where(is_lower, 10, 7)),
        "name: typo in an everyday word": has_typo & is_everyday,
        "name: acronym among the aliases": is_acronym & ((flags & MAIN) == 0),
        "case: acronym in lower case": is_acronym & ~is_upper & (words(terms.has_digit) == 0),
        "case: proper name in lower case": is_proper & is_lower & has_case & is_lone,
        "case: long name in lower case": ~is_common & is_lower & has_case & ~is_lone,
        "case: everyday word in lower case": is_everyday & is_lower & ~is_common,
        "case: everyday word opens a sentence": is_opening,
        "case: the wiki seldom gives that word a capital": is_opening & _is_seldom_a_name(context, starts),
        "context: description": saturated(context.support(catalogue.descriptions, entity, starts, ends), 1),
        "labels: share of such spans": np.log((labelled + 0.5) / (seen - labelled + 0.5)),
        "labels: never a mention": (labelled == 0) & (seen > 0),
        "labels: name is only theirs": (flags & LABELLED) != 0,
    }
    widened = _with_modifiers(catalogue, terms, first)
    size = (
        first
        - widened
        + words(is_content)
        + _FILLER_SIZE * (words(terms.kinds == LEGAL_FORM) + is_exact * words(~is_content))
    )
    return Spots(terms.starts.take(widened), ends, size, phrase, features)


def _with_modifiers(catalogue: Catalogue, terms: Terms, first: Ints) -> Ints:
    """Each span's first word, once it has taken in those before it that labels make part of a mention."""
    for _ in range(_MODIFIERS if len(catalogue["modifiers.keys"]) else 0):
        _, is_modifier = find(catalogue["modifiers.keys"], terms.keys.take(first - 1))
        first = first - (is_modifier & terms.follows_closely.take(first))
    return first


def word_runs(terms: Terms, longest: int) -> tuple[Ints, Ints]:
    """Every run `first:stop` of up to `longest` words within a line."""
    line = np.flatnonzero(terms.texts.codes == ord("\n")).searchsorted(terms.starts)
    counts = np.minimum(line.searchsorted(line, "right") - np.arange(len(terms)), longest)
    first = owners(counts)
    return first, first + ranges(1, counts)


def _mended_keys(catalogue: Catalogue, terms: Terms) -> tuple[Keys, Bools]:
    """Each word's key, or that of the term of which it is a typo."""
    distinct, example, which = np.unique(terms.keys, return_index=True, return_inverse=True)
    unknown = np.flatnonzero(
        ~find(catalogue["term.key"], distinct)[1] & (terms.kinds.take(example) == CONTENT)
    )
    word, term, _ = spelt_alike(catalogue, terms, example.take(unknown), typos_only=True)
    closest = run_starts(word)
    distinct[unknown.take(word.take(closest))] = catalogue["term.key"].take(term.take(closest))
    keys = distinct.take(which)
    return keys, keys != terms.keys


def _opens_sentence(terms: Terms, words: Ints) -> Bools:
    before = terms.ends.take(words - 1, mode="clip")
    is_first = terms.offsets.take(terms.owner.take(words)) == words
    return is_first | (terms.stops_before.take(terms.starts.take(words)) > terms.stops_before.take(before))


def _is_everyday(context: Context, starts: Ints, ends: Ints) -> Bools:
    if context.wiki is None:
        return ends - starts <= _EVERYDAY_LETTERS
    vocabulary, words = context.wiki.vocabulary, context.wiki_words(context.terms.texts, starts)
    share = vocabulary.counts[words, LOWER_CASE] / max(vocabulary.total, 1)
    # "apple" is as rare as "malaria", but the wiki knows it both as a word and as a name.
    is_both = (share > _EVERYDAY_SHARE / 20) & (vocabulary.capitalised_shares(words) > 3 * _NAME_SHARE)
    return (share > _EVERYDAY_SHARE) | is_both


def _is_seldom_a_name(context: Context, starts: Ints) -> Bools:
    if context.wiki is None:
        return np.zeros(len(starts), np.bool_)
    words = context.wiki_words(context.terms.texts, starts)
    return context.wiki.vocabulary.capitalised_shares(words) < _NAME_SHARE

"""The evidence that a proposed span is a mention, with exactly these edges."""

from typing import NamedTuple

import numpy as np

from liel_assets.compute.arrays import Array, Bools, Floats, Ints, find, owners, ranges
from liel_assets.compute.compiling import helper, kernel
from liel_assets.linking.batches.bags import Bags
from liel_assets.linking.mentions.proposals import Proposals
from liel_assets.linking.mentions.words import Words
from liel_assets.linking.models.network import Features, blank_table, features_of, named, record_of, saturated
from liel_assets.store import usage
from liel_assets.store.types import OTHER, PERSON
from liel_assets.text import gaps
from liel_assets.text.names import word_stems

_SHAPE = record_of(
    *named("shape", "one word", "words", "hyphen inside", "apostrophe inside", "full stop inside"),
    *named("shape", "other punctuation inside", "ends in a legal suffix", "starts with a legal suffix"),
    *named("shape", "legal suffix follows"),
    *named("case", "share capitalised", "opens sentence", "least usual capital", "most usual capital"),
    *named("case", "most usual capital in everyday text"),
    *named("everyday", "rarest word", "most colloquial word"),
    *named("inside", "small word", "least connecting word", "word that precedes names"),
    *named("inside", "word that is a name alone", "word that ends names", "legal suffix"),
    *named("inside", "word that starts names"),
    kind=np.float64,
)
_RIVALS = record_of(
    *named("rivals", "known start", "known end", "known start of several words"),
    *named("rivals", "known end of several words", "known without its suffix", "both halves known"),
    *named("rivals", "starts a known name", "ends a known name", "starts a longer span"),
    *named("rivals", "ends a longer span", "known name before", "known name after"),
    *named("rivals", "first word is in a better name", "last word is in a better name"),
    kind=np.float64,
)


class _Rivals(NamedTuple):
    """The proposed spans, sorted, and how strong a name each is."""

    first: Ints
    last: Ints
    strength: Floats
    is_known: Bools


def span_features(words: Words, is_guessed: Bools, spans: Proposals, concepts: bool) -> Features:
    """With `concepts`, a common noun counts as a mention. A word's capital `is_guessed` if liel restored it."""
    by_word = _last_lettered(words, spans), _capital_shares(words), np.sqrt(words.place_rates)
    features = _dictionary(words, spans) | _shape(words, spans, *by_word) | _edges(words, spans, *by_word)
    features["case: concepts count"] = words.has_case[spans.first] & concepts
    features["case: capital is guessed"] = is_guessed[spans.first]
    return features | _overlapping(words, spans)


def _dictionary(words: Words, spans: Proposals) -> Features:
    """A variant counts as the name that it varies, since the training language may have none to learn from."""
    index, phrases, written = words.index, spans.phrases, spans.written
    stems = word_stems(words.texts)[ranges(spans.first, spans.size)]
    entities = np.where((phrases.entity < 0) | (spans.variation == 0), len(index), phrases.entity)
    shared = Bags(len(entities), owners(spans.size), stems).overlap(
        np.arange(len(entities)), index.title_words, "stem", entities
    )
    in_title = np.bincount(shared.row, minlength=len(entities))
    is_variant = (spans.variation > 0) & (spans.variation < 1)
    in_title = np.where(is_variant, np.maximum(in_title, spans.size * phrases.is_title), in_title)
    as_written = (written.links + written.is_title + 0.3) / (
        np.maximum(phrases.links + phrases.is_title, written.links) + 0.6
    )
    kinds = index.types.probabilities(phrases.entity) * (entities < len(index))[:, None]
    return {
        "links: to a person": kinds[:, PERSON],
        "links: to a thing": kinds[:, OTHER],
        "links: probability": phrases.link_probability,
        "links: log probability": np.log(phrases.link_probability + 0.001) / 3,
        "links: count": saturated(phrases.links, 3),
        "links: in dictionary": spans.variation > 0,
        "links: demonym": find(index.types.demonyms, words.texts.keys(spans.starts, spans.ends))[1],
        "links: share of span in title": np.minimum(in_title / spans.size, 1),
        "links: share of title in span": np.minimum(
            in_title / np.maximum(index.title_units.lengths(entities), 1), 1
        ),
        "links: share as written": np.where(is_variant, 0.6, np.minimum(as_written, 1)),
    }


def _last_lettered(words: Words, spans: Proposals) -> Ints:
    """Each span's last word, before symbols such as those of "C++"."""
    return np.maximum(
        np.maximum.accumulate(np.arange(len(words)) * ~words.is_symbol)[spans.last], spans.first
    )


def _capital_shares(words: Words) -> Floats:
    """A capital within this sentence counts for the word too, which matters where the wiki has seldom seen it."""
    seen_here = (words.capitalised & ~words.opens) * 2 / (words.frequency + 3)
    return words.usually_capitalised + seen_here * (1 - words.usually_capitalised)


def _shape(words: Words, spans: Proposals, last: Ints, shares: Floats, rates: Floats) -> Features:
    """Of the words up to the `last` with letters."""
    first, table = spans.first, blank_table(len(last), _SHAPE)
    _by_words(table, first, last, words.table, words.gaps, shares)
    _by_places(table, first, last, words.table, rates, words.is_suffix)
    has_case = words.has_case[first]
    return features_of(table) | {
        "shape: one letter": spans.ends - spans.starts == 1,
        "case: has case": has_case,
        "case: is name": spans.is_name,
        "everyday: words are listed": has_case & (len(words.index.everyday.tokens) > 0),
    }


@kernel()
def _by_words(table: Array, first: Ints, last: Ints, words: Array, gaps_before: Ints, shares: Floats) -> None:
    """How each span's words are written, and what parts them. `shares` are their `_capital_shares`."""
    for span in range(len(table)):
        row, size, capitals = table[span], last[span] - first[span] + 1, 0
        for at in range(first[span], last[span] + 1):
            word = words[at]
            capitals += word.capitalised
            row["case: least usual capital"] = max(
                row["case: least usual capital"], word.capitalised * (1 - shares[at])
            )
            row["case: most usual capital"] = max(row["case: most usual capital"], shares[at])
            row["case: most usual capital in everyday text"] = max(
                row["case: most usual capital in everyday text"], word.capitalised_by_all
            )
            row["everyday: rarest word"] = max(row["everyday: rarest word"], 1 - word.everyday)
            row["everyday: most colloquial word"] = max(
                row["everyday: most colloquial word"], word.colloquial
            )
        for gap in gaps_before[first[span] + 1 : last[span] + 1]:
            if gap == gaps.HYPHEN:
                row["shape: hyphen inside"] = 1
            elif gap == gaps.APOSTROPHE:
                row["shape: apostrophe inside"] = 1
            elif gap == gaps.FULL_STOP:
                row["shape: full stop inside"] = 1
            elif gap > gaps.APOSTROPHE:
                row["shape: other punctuation inside"] = 1
        row["shape: one word"], row["shape: words"] = size == 1, saturated(size, 2)
        row["case: share capitalised"], row["case: opens sentence"] = (
            capitals / size,
            words[first[span]].opens,
        )


@kernel()
def _by_places(table: Array, first: Ints, last: Ints, words: Array, rates: Floats, is_suffix: Bools) -> None:
    """Whether each span's words stand where they usually do in names, by their `rates` for each place."""
    for span in range(len(table)):
        row, opening, closing = table[span], first[span], last[span]
        for at in range(opening, closing):
            is_small = words[at].has_case and not words[at].capitalised
            row["inside: word that precedes names"] = max(
                row["inside: word that precedes names"], rates[at, usage.BEFORE] * (not is_small)
            )
            row["inside: word that is a name alone"] = max(
                row["inside: word that is a name alone"], rates[at, usage.ALONE]
            )
            row["inside: word that ends names"] = max(
                row["inside: word that ends names"], rates[at, usage.LAST]
            )
            row["inside: word that starts names"] = max(
                row["inside: word that starts names"], rates[at + 1, usage.FIRST]
            )
            if is_suffix[at] and not is_suffix[at + 1]:
                row["inside: legal suffix"] = 1
            if is_small and at > opening:
                row["inside: small word"] = 1
                row["inside: least connecting word"] = max(
                    row["inside: least connecting word"], 1 - rates[at, usage.INSIDE]
                )
        row["shape: ends in a legal suffix"] = is_suffix[closing] and closing > opening
        row["shape: starts with a legal suffix"] = is_suffix[opening]
        if closing + 1 < len(words):
            row["shape: legal suffix follows"] = is_suffix[closing + 1] and words[closing + 1].is_joined


def _edges(words: Words, spans: Proposals, lettered: Ints, shares: Floats, rates: Floats) -> Features:
    """The span's first and last words, and their neighbours outside it."""
    first, last = spans.first, spans.last
    after = np.minimum(last + 1, len(words) - 1)
    gap_after = words.gaps[last + 1]
    joined_before, joined_after = words.joined[first], words.joined[last + 1]
    columns = {
        "capitalised": words.capitalised,
        "like a name": words.is_name,
        "all capitals": words.all_caps,
        "usually capitalised": shares,
        # A small wiki's weights say that every word is common.
        "rarity": np.where(
            words.is_stop, 0, np.maximum(words.rarity / 8.5, 1 - np.log1p(words.frequency) / 8.5)
        ),
        "everyday": words.everyday,
        "colloquial": words.colloquial,
        "capitalised by all": words.capitalised_by_all,
        "unknown": words.frequency == 0,
        "stop word": words.is_stop,
        "short": (words.letters <= 3) & words.has_case,
        "number": words.is_number,
        "abbreviation": words.is_abbreviation,
        "date": words.may_be_date,
        **{f"stands {name}": rates[:, place] for name, place in _PLACES.items()},
    }
    table = np.array(list(columns.values()), np.float32)
    in_lower_case = _written_so_elsewhere(words, words.has_case & ~words.capitalised) & words.capitalised
    spare = words.index.usage.spare(words.ids[np.array([first, last, after])])
    features: Features = {
        "before: joined": joined_before,
        "after: joined": joined_after,
        "before: tied": _is_tie(words.gaps[first]),
        "after: tied": _is_tie(gap_after),
        "after: comma": gap_after == gaps.COMMA,
        "after: ends sentence": words.opens[after] | (after == last),
        "after: apostrophe": gap_after == gaps.APOSTROPHE,
        "first: spare": spare[0, :, 0],
        "first: spare as a suffix": spare[0, :, 1],
        "last: spare": spare[1, :, 1],
        "after: spare": spare[2, :, 1] * joined_after,
        "first: capitalised elsewhere": _written_so_elsewhere(words, words.capitalised & ~words.opens)[first],
        "case: share in lower case elsewhere": words.count(in_lower_case, first, last) / spans.size,
    }
    sides: dict[str, tuple[Ints, Bools | bool]] = {
        "first": (first, True),
        "last": (lettered, True),
        "before": (first - 1, joined_before),
        "after": (after, joined_after),
    }
    for side, (word, present) in sides.items():
        features |= zip(named(side, *columns), table.take(word, axis=1) * present, strict=True)
    return features


_PLACES = {
    "alone": usage.ALONE,
    "first": usage.FIRST,
    "inside": usage.INSIDE,
    "last": usage.LAST,
    "before": usage.BEFORE,
    "after": usage.AFTER,
    "at a full stop": usage.STOPPED,
}


def _is_tie(kinds: Ints) -> Bools:
    return (kinds == gaps.HYPHEN) | (kinds == gaps.TOUCHING)


def _written_so_elsewhere(words: Words, is_so: Bools) -> Bools:
    """Whether each word has another use in its text that is written so."""
    seen = Bags(len(words.texts), words.text[is_so], words.ids[is_so])
    return seen.weight_of(words.text, words.ids) > is_so


def _overlapping(words: Words, spans: Proposals) -> Features:
    """How well known, and how likely, the spans are that share an edge with each span or hold it."""
    phrases, table = spans.phrases, blank_table(len(spans.first), _RIVALS)
    strength = saturated(phrases.links + 0.5 * phrases.is_title, 2) * phrases.link_probability**0.25
    rivals = _Rivals(spans.first, spans.last, np.asarray(strength, np.float64), spans.variation > 0)
    _by_halves(table, rivals, words.is_suffix)
    _by_neighbours(table, rivals, words.joined)
    return features_of(table)


@kernel()
def _by_halves(table: Array, spans: _Rivals, is_suffix: Bools) -> None:
    """Each way to cut a span in two: its words up to `cut`, and those after."""
    first, last, strength, is_known = spans
    for span in range(len(table)):
        row, as_whole, only_suffixes = table[span], strength[span] + 0.3 * is_known[span], True
        for cut in range(last[span] - 1, first[span] - 1, -1):
            left, right = _span_at(spans, span, first[span], cut), _span_at(spans, span, cut + 1, last[span])
            of_left, of_right = strength[left] * (left >= 0), strength[right] * (right >= 0)
            only_suffixes &= is_suffix[cut + 1]
            row["rivals: known start"] = max(row["rivals: known start"], of_left)
            row["rivals: known end"] = max(row["rivals: known end"], of_right)
            row["rivals: known start of several words"] = max(
                row["rivals: known start of several words"], of_left * (cut > first[span])
            )
            row["rivals: known end of several words"] = max(
                row["rivals: known end of several words"], of_right * (cut + 1 < last[span])
            )
            row["rivals: known without its suffix"] = max(
                row["rivals: known without its suffix"], of_left * only_suffixes
            )
            row["rivals: both halves known"] = max(row["rivals: both halves known"], min(of_left, of_right))
            if left >= 0:
                table[left]["rivals: starts a known name"] = max(
                    table[left]["rivals: starts a known name"], as_whole
                )
                table[left]["rivals: starts a longer span"] = 1
            if right >= 0:
                table[right]["rivals: ends a known name"] = max(
                    table[right]["rivals: ends a known name"], as_whole
                )
                table[right]["rivals: ends a longer span"] = 1


@helper
def _span_at(spans: _Rivals, near: int, first: int, last: int) -> int:
    """The place of the span with these edges, which lies `near` another among the sorted ones, or -1."""
    at = near
    while at > 0 and spans.first[at - 1] >= first:
        at -= 1
    while at < len(spans.first) and spans.first[at] <= first:
        if spans.first[at] == first and spans.last[at] == last:
            return at
        at += 1
    return -1


@kernel()
def _by_neighbours(table: Array, spans: _Rivals, joined: Bools) -> None:
    """The best spans that end right before each one, that start right after it, and that hold its edges."""
    first, last, strength, is_known = spans
    ending, starting, holding = np.zeros(len(joined)), np.zeros(len(joined)), np.zeros(len(joined))
    merits = np.empty(len(table))
    for span in range(len(table)):
        opening, stop = first[span], last[span] + 1
        merits[span] = (strength[span] + 0.1 * is_known[span]) * (stop - opening)
        ending[stop], starting[opening] = (
            max(ending[stop], strength[span]),
            max(starting[opening], strength[span]),
        )
        for at in range(opening, stop):
            holding[at] = max(holding[at], merits[span])
    for span in range(len(table)):
        row, opening, stop = table[span], first[span], last[span] + 1
        row["rivals: known name before"] = ending[opening] * joined[opening]
        row["rivals: known name after"] = starting[stop] * joined[stop]
        row["rivals: first word is in a better name"] = saturated(holding[opening] - merits[span], 1)
        row["rivals: last word is in a better name"] = saturated(holding[stop - 1] - merits[span], 1)

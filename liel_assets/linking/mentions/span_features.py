"""The evidence that a proposed span is a mention, with exactly these edges."""

import numpy as np

from liel_assets.compute.arrays import Bools, Floats, Ints, find, maxima, owners, pack, range_maxima, ranges
from liel_assets.linking.batches.bags import Bags
from liel_assets.linking.mentions.proposals import Proposals
from liel_assets.linking.mentions.words import Words, following
from liel_assets.linking.models.network import Features, named, saturated
from liel_assets.store import usage
from liel_assets.store.types import OTHER, PERSON
from liel_assets.text import gaps
from liel_assets.text.names import word_stems


def span_features(words: Words, is_guessed: Bools, spans: Proposals, concepts: bool) -> Features:
    """With `concepts`, a common noun counts as a mention. A word's capital `is_guessed` if liel restored it."""
    features = _dictionary(words, spans) | _shape(words, spans) | _edges(words, spans)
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


def _shape(words: Words, spans: Proposals) -> Features:
    first, last = spans.first, _last_lettered(words, spans)
    size = last - first + 1
    kinds, rates = words.gaps[:-1], np.sqrt(words.place_rates)
    is_suffix = words.is_suffix
    is_small, shares = ~words.capitalised & words.has_case, _capital_shares(words)

    def between(flags: Bools) -> Bools:
        return words.count(flags, first + 1, last) > 0

    return {
        "shape: one word": size == 1,
        "shape: words": saturated(size, 2),
        "shape: one letter": spans.ends - spans.starts == 1,
        "shape: hyphen inside": between(kinds == gaps.HYPHEN),
        "shape: apostrophe inside": between(kinds == gaps.APOSTROPHE),
        "shape: full stop inside": between(kinds == gaps.FULL_STOP),
        "shape: other punctuation inside": between((kinds > gaps.APOSTROPHE) & (kinds != gaps.FULL_STOP)),
        "case: has case": words.has_case[first],
        "case: is name": spans.is_name,
        "case: share capitalised": words.count(words.capitalised, first, last) / size,
        "case: opens sentence": words.opens[first],
        "case: least usual capital": range_maxima(words.capitalised * (1 - shares), first, last + 1),
        "case: most usual capital": range_maxima(shares, first, last + 1),
        "case: most usual capital in everyday text": range_maxima(words.capitalised_by_all, first, last + 1),
        "everyday: words are listed": words.has_case[first] & (len(words.index.everyday.tokens) > 0),
        "everyday: rarest word": range_maxima(1 - words.everyday, first, last + 1),
        "everyday: most colloquial word": range_maxima(words.colloquial, first, last + 1),
        "inside: small word": words.count(is_small, first + 1, last - 1) > 0,
        "inside: least connecting word": range_maxima(
            is_small * (1 - rates[:, usage.INSIDE]), first + 1, last
        ),
        "inside: word that precedes names": range_maxima(rates[:, usage.BEFORE] * ~is_small, first, last),
        "inside: word that is a name alone": range_maxima(rates[:, usage.ALONE], first, last),
        "inside: word that ends names": range_maxima(rates[:, usage.LAST], first, last),
        "inside: legal suffix": range_maxima(is_suffix & ~following(is_suffix), first, last),
        "shape: ends in a legal suffix": is_suffix[last] & (last > first),
        "shape: starts with a legal suffix": is_suffix[first],
        "shape: legal suffix follows": following(is_suffix)[last] & words.joined[last + 1],
        "inside: word that starts names": range_maxima(rates[:, usage.FIRST], first + 1, last + 1),
    }


def _edges(words: Words, spans: Proposals) -> Features:
    """The span's first and last words, and their neighbours outside it."""
    first, last, rates = spans.first, spans.last, np.sqrt(words.place_rates)
    after = np.minimum(last + 1, len(words) - 1)
    joined_before, joined_after = words.joined[first], words.joined[last + 1]
    columns = {
        "capitalised": words.capitalised,
        "like a name": words.is_name,
        "all capitals": words.all_caps,
        "usually capitalised": _capital_shares(words),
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
        "after: tied": _is_tie(words.gaps[last + 1]),
        "after: comma": words.gaps[last + 1] == gaps.COMMA,
        "after: ends sentence": np.append(words.opens, True)[last + 1],
        "after: apostrophe": words.gaps[last + 1] == gaps.APOSTROPHE,
        "first: spare": spare[0, :, 0],
        "first: spare as a suffix": spare[0, :, 1],
        "last: spare": spare[1, :, 1],
        "after: spare": spare[2, :, 1] * joined_after,
        "first: capitalised elsewhere": _written_so_elsewhere(words, words.capitalised & ~words.opens)[first],
        "case: share in lower case elsewhere": words.count(in_lower_case, first, last) / spans.size,
    }
    sides: dict[str, tuple[Ints, Bools | bool]] = {
        "first": (first, True),
        "last": (_last_lettered(words, spans), True),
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
    first, last, keys = spans.first, spans.last, pack(spans.first, spans.last)
    phrases = spans.phrases
    strength = saturated(phrases.links + 0.5 * phrases.is_title, 2) * phrases.link_probability**0.25
    # Each way to cut a span in two: its words up to `cut`, and those after.
    span, cut = np.arange(len(keys)).repeat(last - first), ranges(first, last - first)
    (left, has_left), (right, has_right) = (
        find(keys, pack(first[span], cut)),
        find(keys, pack(cut + 1, last[span])),
    )
    left_strength, right_strength = strength[left] * has_left, strength[right] * has_right

    def best(owner: Ints, values: Floats) -> Floats:
        return maxima(owner, values, len(keys))

    is_known = spans.variation > 0
    covered = ranges(first, spans.size)
    long_cover = maxima(covered, ((strength + 0.1 * is_known) * spans.size).repeat(spans.size), len(words))
    return {
        "rivals: known start": best(span, left_strength),
        "rivals: known end": best(span, right_strength),
        "rivals: known start of several words": best(span, left_strength * (cut > first[span])),
        "rivals: known end of several words": best(span, right_strength * (cut + 1 < last[span])),
        "rivals: known without its suffix": best(
            span, left_strength * (words.count(~words.is_suffix, cut + 1, last[span]) == 0)
        ),
        "rivals: both halves known": best(span, np.minimum(left_strength, right_strength)),
        "rivals: starts a known name": best(left, (strength + 0.3 * is_known)[span] * has_left),
        "rivals: ends a known name": best(right, (strength + 0.3 * is_known)[span] * has_right),
        "rivals: starts a longer span": best(left, has_left * 1.0),
        "rivals: ends a longer span": best(right, has_right * 1.0),
        "rivals: known name before": maxima(last + 1, strength, len(words) + 1)[first] * words.joined[first],
        "rivals: known name after": maxima(first, strength, len(words) + 1)[last + 1]
        * words.joined[last + 1],
        "rivals: first word is in a better name": saturated(
            long_cover[first] - (strength + 0.1 * is_known) * spans.size, 1
        ),
        "rivals: last word is in a better name": saturated(
            long_cover[last] - (strength + 0.1 * is_known) * spans.size, 1
        ),
    }

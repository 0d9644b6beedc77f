"""The evidence that a proposed span is a mention, with exactly these edges."""

import math
from typing import Any, NamedTuple

import numpy as np

from liel_assets.compute.arrays import (
    NO_LIMIT,
    Array,
    Bools,
    Floats,
    Ints,
    find,
    has_item,
    row_range,
)
from liel_assets.compute.compiling import helper, kernel
from liel_assets.linking.batches.bags import filled_bags
from liel_assets.linking.mentions.proposals import LONGEST_KNOWN_NAME, Proposals
from liel_assets.linking.mentions.words import Words
from liel_assets.linking.models.network import (
    blank_table,
    named,
    record_of,
    saturated,
    side_columns,
    values_of,
)
from liel_assets.store import marks, usage
from liel_assets.store.index_tables import IndexTables
from liel_assets.store.types import OTHER, PERSON, probability_of
from liel_assets.text import gaps
from liel_assets.text.characters import Codes
from liel_assets.text.hashing import span_keys
from liel_assets.text.names import word_stem

_SIDES = ("first", "last", "before", "after")
_OF_A_WORD = (
    *(
        "capitalised",
        "like a name",
        "all capitals",
        "usually capitalised",
        "rarity",
        "everyday",
        "colloquial",
    ),
    *("capitalised by all", "unknown", "stop word", "short", "number", "abbreviation", "date"),
)
# In the order of `usage`.
_OF_ITS_PLACES = tuple(
    f"stands {place}" for place in ("alone", "first", "inside", "last", "before", "after", "at a full stop")
)
_RECORD = record_of(
    *named("links", "to a person", "to a thing", "probability", "log probability", "count", "in dictionary"),
    *named("links", "demonym", "share of span in title", "share of title in span", "share as written"),
    *named("shape", "one word", "words", "hyphen inside", "apostrophe inside", "full stop inside"),
    *named("shape", "other punctuation inside", "ends in a legal suffix", "starts with a legal suffix"),
    *named("shape", "legal suffix follows"),
    *named("case", "share capitalised", "opens sentence", "least usual capital", "most usual capital"),
    *named("case", "most usual capital in everyday text"),
    *named("everyday", "rarest word", "most colloquial word"),
    *named("inside", "small word", "least connecting word", "word that precedes names"),
    *named("inside", "word that is a name alone", "word that ends names", "legal suffix"),
    *named("inside", "word that starts names"),
    *("shape: one letter", "case: has case", "case: is name", "everyday: words are listed"),
    *("before: joined", "after: joined", "before: tied", "after: tied"),
    *named("after", "comma", "ends sentence", "apostrophe"),
    *(
        "first: spare",
        "first: spare as a suffix",
        "last: spare",
        "after: spare",
        "first: capitalised elsewhere",
    ),
    "case: share in lower case elsewhere",
    *(name for side in _SIDES for name in named(side, *_OF_A_WORD, *_OF_ITS_PLACES)),
    *named("case", "concepts count", "capital is guessed"),
    *named("rivals", "known start", "known end", "known start of several words"),
    *named("rivals", "known end of several words", "known without its suffix", "both halves known"),
    *named("rivals", "starts a known name", "ends a known name", "starts a longer span"),
    *named("rivals", "ends a longer span", "known name before", "known name after"),
    *named("rivals", "first word is in a better name", "last word is in a better name"),
    kind=np.float64,
)
_SIDE_COLUMNS = side_columns(_RECORD, _SIDES, _OF_A_WORD, _OF_ITS_PLACES)


class _Rivals(NamedTuple):
    """The proposed spans, sorted, and how strong a name each is."""

    first: Ints
    last: Ints
    strength: Floats
    is_known: Bools


def span_features(words: Words, is_guessed: Bools, spans: Proposals, concepts: bool) -> Array:
    """A record for each span. With `concepts`, common nouns count. A capital `is_guessed` if liel restored it."""
    index, first, last, described = words.index.tables, spans.first, spans.last, words.table
    table, rates = blank_table(len(first), _RECORD), words.place_rates
    _by_dictionary(table, index, words.texts.entries, words.starts, words.ends, spans)
    lettered = _last_lettered(described, first, last)
    _by_words(table, first, lettered, described, words.gaps)
    _by_places(table, first, lettered, described, rates)
    _by_edges(
        table,
        index,
        first,
        last,
        described,
        words.gaps,
        is_guessed,
        concepts,
        len(words.index.everyday.tokens) > 0,
    )
    _by_sides(values_of(table), _SIDE_COLUMNS, first, lettered, last, described, rates, words.may_be_date)
    phrases = spans.phrases
    strength = saturated(phrases.links + 0.5 * phrases.is_title, 2) * phrases.link_probability**0.25
    rivals = _Rivals(first, last, strength, spans.variation > 0)
    _by_halves(table, rivals, described)
    _by_neighbours(table, rivals, words.joined)
    return table


@kernel(boundscheck=True)
def _by_dictionary(
    table: Array, index: IndexTables, entries: Codes, word_starts: Ints, word_ends: Ints, spans: Proposals
) -> None:
    """A variant counts as the name that it varies, since the training language may have none to learn from."""
    first, last, starts, ends, is_name, variation, phrases, written = spans
    (offsets, stems), units, types = index.title_stems, index.title_units.offsets, index.types.entities
    is_demonym = find(index.types.demonyms, span_keys(entries, starts, ends))[1]
    own_stems = np.empty(LONGEST_KNOWN_NAME, np.int64)
    for span in range(len(table)):
        row, size = table[span], last[span] - first[span] + 1
        links, is_title = phrases.links[span], phrases.is_title[span]
        entity, in_title = phrases.entity[span] if variation[span] > 0 else marks.NO_ENTITY, 0
        if entity >= 0:
            row["links: to a person"] = probability_of(types[entity, PERSON])
            row["links: to a thing"] = probability_of(types[entity, OTHER])
            for at in range(size):
                own_stems[at] = word_stem(entries, word_starts[first[span] + at], word_ends[first[span] + at])
        start, stop = row_range(offsets, entity, np.int64(NO_LIMIT))
        for place in range(start, stop):
            in_title += has_item(own_stems, np.int64(0), size, np.int64(stems[place]))
        is_variant = 0 < variation[span] < 1
        in_title = max(in_title, size * (is_variant & is_title))
        start, stop = row_range(units, entity, np.int64(NO_LIMIT))
        as_written = (written.links[span] + written.is_title[span] + 0.3) / (
            max(links + is_title, written.links[span]) + 0.6
        )
        row["links: probability"] = phrases.link_probability[span]
        row["links: log probability"] = math.log(phrases.link_probability[span] + 0.001) / 3
        row["links: count"] = saturated(links, 3.0)
        row["links: in dictionary"], row["links: demonym"] = variation[span] > 0, is_demonym[span]
        row["links: share of span in title"] = min(in_title / size, 1.0)
        row["links: share of title in span"] = min(in_title / max(stop - start, 1), 1.0)
        row["links: share as written"] = 0.6 if is_variant else min(as_written, 1.0)
        row["shape: one letter"], row["case: is name"] = ends[span] - starts[span] == 1, is_name[span]


@kernel()
def _last_lettered(words: Array, first: Ints, last: Ints) -> Ints:
    """Each span's last word, before symbols such as those of "C++"."""
    lettered = np.empty(len(last), np.int64)
    for span in range(len(last)):
        lettered[span] = last[span]
        while lettered[span] > first[span] and words[lettered[span]].is_symbol:
            lettered[span] -= 1
    return lettered


@helper
def _capital_share(word: Any) -> Any:
    """A capital within this sentence counts for the word too, which matters where the wiki has seldom seen it."""
    seen_here = (word.capitalised & ~word.opens) * 2 / (word.frequency + 3)
    return word.usually_capitalised + seen_here * (1 - word.usually_capitalised)


@kernel()
def _by_words(table: Array, first: Ints, last: Ints, words: Array, gaps_before: Ints) -> None:
    """How each span's words are written, and what parts them."""
    for span in range(len(table)):
        row, size, capitals = table[span], last[span] - first[span] + 1, 0
        for at in range(first[span], last[span] + 1):
            word, share = words[at], _capital_share(words[at])
            capitals += word.capitalised
            row["case: least usual capital"] = max(
                row["case: least usual capital"], word.capitalised * (1 - share)
            )
            row["case: most usual capital"] = max(row["case: most usual capital"], share)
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
def _by_places(table: Array, first: Ints, last: Ints, words: Array, rates: Floats) -> None:
    """Whether each span's words stand where they usually do in names, by their `rates` for each place."""
    for span in range(len(table)):
        row, opening, closing = table[span], first[span], last[span]
        for at in range(opening, closing):
            is_small = words[at].has_case and not words[at].capitalised
            row["inside: word that precedes names"] = max(
                row["inside: word that precedes names"], math.sqrt(rates[at, usage.BEFORE]) * (not is_small)
            )
            row["inside: word that is a name alone"] = max(
                row["inside: word that is a name alone"], math.sqrt(rates[at, usage.ALONE])
            )
            row["inside: word that ends names"] = max(
                row["inside: word that ends names"], math.sqrt(rates[at, usage.LAST])
            )
            row["inside: word that starts names"] = max(
                row["inside: word that starts names"], math.sqrt(rates[at + 1, usage.FIRST])
            )
            if words[at].is_suffix and not words[at + 1].is_suffix:
                row["inside: legal suffix"] = 1
            if is_small and at > opening:
                row["inside: small word"] = 1
                row["inside: least connecting word"] = max(
                    row["inside: least connecting word"], 1 - math.sqrt(rates[at, usage.INSIDE])
                )
        row["shape: ends in a legal suffix"] = words[closing].is_suffix and closing > opening
        row["shape: starts with a legal suffix"] = words[opening].is_suffix
        if closing + 1 < len(words):
            row["shape: legal suffix follows"] = words[closing + 1].is_suffix and words[closing + 1].is_joined


@kernel()
def _by_edges(
    table: Array,
    index: IndexTables,
    first: Ints,
    last: Ints,
    words: Array,
    gaps_before: Ints,
    is_guessed: Bools,
    concepts: bool,
    are_words_listed: bool,
) -> None:
    """What ties each span to its neighbours, and how its text writes its words elsewhere."""
    used, (places, in_lower_case, with_capital) = index.usage, _uses_in_text(words)
    for span in range(len(table)):
        row, opening, closing = table[span], words[first[span]], words[last[span]]
        is_last, following = last[span] + 1 == len(words), words[min(last[span] + 1, len(words) - 1)]
        before, after = gaps_before[first[span]], gaps_before[last[span] + 1]
        row["before: joined"], row["after: joined"] = opening.is_joined, following.is_joined and not is_last
        row["before: tied"] = (before == gaps.HYPHEN) | (before == gaps.TOUCHING)
        row["after: tied"] = (after == gaps.HYPHEN) | (after == gaps.TOUCHING)
        row["after: comma"], row["after: apostrophe"] = after == gaps.COMMA, after == gaps.APOSTROPHE
        row["after: ends sentence"] = following.opens or is_last
        row["first: spare"] = usage.spare_at(used, opening.id, 0)
        row["first: spare as a suffix"] = usage.spare_at(used, opening.id, 1)
        row["last: spare"] = usage.spare_at(used, closing.id, 1)
        row["after: spare"] = usage.spare_at(used, following.id, 1) * row["after: joined"]
        row["first: capitalised elsewhere"] = with_capital[places[first[span]]] > (
            opening.capitalised & ~opening.opens
        )
        lowered = 0
        for at in range(first[span], last[span] + 1):
            lowered += words[at].capitalised & (in_lower_case[places[at]] > 0)
        row["case: share in lower case elsewhere"] = lowered / (last[span] - first[span] + 1)
        row["case: has case"], row["case: concepts count"] = opening.has_case, opening.has_case & concepts
        row["everyday: words are listed"] = opening.has_case & are_words_listed
        row["case: capital is guessed"] = is_guessed[first[span]]


@helper
def _uses_in_text(words: Array) -> tuple[Ints, Ints, Ints]:
    """Each word's place in two tallies: of its text's uses of it in lower case, and with a capital in a sentence."""
    texts, ids = np.empty(len(words), np.int64), np.empty(len(words), np.int64)
    for at in range(len(words)):
        texts[at], ids[at] = words[at].text, words[at].id
    places = filled_bags(texts[-1] + 1 if len(words) else 0, texts, ids)[4]
    in_lower_case, with_capital = np.zeros(len(words), np.int64), np.zeros(len(words), np.int64)
    for at in range(len(words)):
        in_lower_case[places[at]] += words[at].has_case & ~words[at].capitalised
        with_capital[places[at]] += words[at].capitalised & ~words[at].opens
    return places, in_lower_case, with_capital


@kernel()
def _by_sides(
    values: Floats,
    columns: Array,
    first: Ints,
    lettered: Ints,
    last: Ints,
    words: Array,
    rates: Floats,
    is_date: Bools,
) -> None:
    """Each span's first and last words, and those of its neighbours that are joined to it."""
    for span in range(len(values)):
        before, after = first[span] - 1, last[span] + 1
        sides = first[span], lettered[span], before, after
        is_there = True, True, words[first[span]].is_joined, after < len(words) and words[after].is_joined
        for side in range(len(sides)):
            if not is_there[side]:
                continue
            word, column = words[sides[side]], columns[side]
            # A small wiki's weights say that every word is common.
            rarity = max(word.rarity / np.float32(8.5), 1 - math.log1p(word.frequency) / 8.5)
            values[span, column["capitalised"]] = word.capitalised
            values[span, column["like a name"]] = word.is_name
            values[span, column["all capitals"]] = word.all_caps
            values[span, column["usually capitalised"]] = np.float32(_capital_share(word))
            values[span, column["rarity"]] = np.float32(0 if word.is_stop else rarity)
            values[span, column["everyday"]] = np.float32(word.everyday)
            values[span, column["colloquial"]] = np.float32(word.colloquial)
            values[span, column["capitalised by all"]] = np.float32(word.capitalised_by_all)
            values[span, column["unknown"]] = word.frequency == 0
            values[span, column["stop word"]] = word.is_stop
            values[span, column["short"]] = (word.letters <= 3) & word.has_case
            values[span, column["number"]] = word.is_number
            values[span, column["abbreviation"]] = word.is_abbreviation
            values[span, column["date"]] = is_date[sides[side]]
            for place in range(usage.PLACES):
                values[span, column["places"][place]] = np.float32(math.sqrt(rates[sides[side], place]))


@kernel()
def _by_halves(table: Array, spans: _Rivals, words: Array) -> None:
    """Each way to cut a span in two: its words up to `cut`, and those after."""
    first, last, strength, is_known = spans
    for span in range(len(table)):
        row, as_whole, only_suffixes = table[span], strength[span] + 0.3 * is_known[span], True
        for cut in range(last[span] - 1, first[span] - 1, -1):
            left, right = _span_at(spans, span, first[span], cut), _span_at(spans, span, cut + 1, last[span])
            of_left, of_right = strength[left] * (left >= 0), strength[right] * (right >= 0)
            only_suffixes &= words[cut + 1].is_suffix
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

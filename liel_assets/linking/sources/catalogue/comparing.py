"""How well the words and the letters of a query line up with those of a name."""

from typing import Any, NamedTuple

import numpy as np

from liel_assets.catalogue.index import Catalogue
from liel_assets.catalogue.terms import shifted
from liel_assets.compute.arrays import Array, Bools, Floats, Ints, offsets_of, wide
from liel_assets.compute.compiling import helper, kernel
from liel_assets.linking.models.network import Features, features_of, record_of, saturated
from liel_assets.linking.sources.catalogue.similar import MAX_WORDS, WordTerms
from liel_assets.linking.sources.catalogue.wording import Wording
from liel_assets.text.characters import Codes

_MAX_LETTERS = 320
_SHARED_RUN = 4  # letters in a row, from which they count as shared
_SLOTS = 256
_SLIGHT = 0.3  # of its weight, for a word that may come and go
_MATCHED = 0.5
_COMPARISON = record_of(
    "words: share of the mention",
    "words: share of the name",
    "words: weight in common",
    "words: weight of the mention",
    "words: weightiest that the name lacks",
    "words: weightiest that the mention lacks",
    "words: a capitalised one is unmatched",
    "words: the mention's first",
    "words: the mention's last",
    "words: the name's first",
    "words: the name's last",
    "words: only alike",
    "words: in the same order",
    "words: in one stretch",
    "words: in the same part",
    "words: share of that part",
    "words: parts before it",
    "words: parts after it",
    "letters: share of the mention",
    "letters: share of the name",
    "letters: longest run",
    "numbers: the name lacks one",
    "numbers: the mention lacks one",
    "numbers: longest code in common",
    "numbers: a code is spelt whole",
    "numbers: share of the mention's",
    "numbers: share of the name's",
    "numbers: all else is the same",
)


class _QueryWords(NamedTuple):
    """Query `q` has the words `offsets[q]:offsets[q + 1]`, and word `w` the letters from `letter_offsets[w]`.

    Commas, brackets and dashes cut a query into numbered parts.
    """

    offsets: Ints
    weight: Floats
    is_capitalised: Bools
    is_number: Bools
    part: Ints
    letter_offsets: Ints
    letters: Codes


class _NameWords(NamedTuple):
    """Name `n` has `size[n]` words from `first[n]`. The columns from `weight` on are by term."""

    first: Ints
    size: Ints
    term: Ints
    is_content: Bools
    weight: Floats
    is_number: Bools
    first_letter: Ints
    letter_count: Ints
    letters: Codes


class _Side(NamedTuple):
    """For each word of a query or a name: its weight, and how well the other's words and letters match it."""

    weight: Floats
    is_number: Bools
    matched: Floats
    spelt: Floats


def word_weights(wording: Wording, word_terms: WordTerms) -> Floats:
    """A word weighs what its closest term does, or else by how rare the language has it."""
    weights = 1 - 0.8 * wording.commonness
    has_term = np.flatnonzero(np.diff(word_terms.offsets))
    weights[has_term] = wording.catalogue["term.weight"].take(
        word_terms.term.take(word_terms.offsets.take(has_term))
    )
    return (weights * np.where(wording.is_content, 1, _SLIGHT)).astype(np.float32)


def compare(wording: Wording, word_terms: WordTerms, weights: Floats, query: Ints, name: Ints) -> Features:
    """For pairs of a text of the wording and a name."""
    terms = wording.terms
    letters, sizes = terms.spelling(np.arange(len(terms)))
    marks = terms.stops_before + terms.commas_before
    part = marks.take(terms.starts) + (terms.starts - shifted(terms.ends) > 2).cumsum()
    queries = _QueryWords(
        terms.offsets, weights, terms.is_capitalised, terms.is_number, part, offsets_of(sizes), letters
    )
    table = np.zeros(len(query), _COMPARISON)
    _compare(table, wide(query), wide(name), queries, word_terms, _name_words(wording.catalogue))
    return features_of(table)


def _name_words(catalogue: Catalogue) -> _NameWords:
    by_term = (f"term.{column}" for column in ("weight", "is_number", "first", "size", "letters"))
    return _NameWords(
        *map(catalogue.__getitem__, ("name.first", "name.size", "word.term", "word.is_content", *by_term))
    )


@kernel(boundscheck=True)
def _compare(
    table: Array, query: Ints, name: Ints, queries: _QueryWords, word_terms: WordTerms, names: _NameWords
) -> None:
    """Fill a record of `table` for each pair of `query` and `name`."""
    numbers, places = np.empty((2, MAX_WORDS), np.bool_), np.empty(MAX_WORDS, np.int64)
    values, scratch = np.empty((6, MAX_WORDS), np.float32), np.empty((5, _MAX_LETTERS + 1), np.int64)
    for pair in range(len(query)):
        first, opening = queries.offsets[query[pair]], names.first[name[pair]]
        count, size = (
            min(queries.offsets[query[pair] + 1] - first, MAX_WORDS),
            min(names.size[name[pair]], MAX_WORDS),
        )
        asked = _Side(values[0, :count], numbers[0, :count], values[1, :count], values[2, :count])
        listed = _Side(values[3, :size], numbers[1, :size], values[4, :size], values[5, :size])
        for word in range(count):
            asked.weight[word], asked.is_number[word] = (
                queries.weight[first + word],
                queries.is_number[first + word],
            )
        for word in range(size):
            term = names.term[opening + word]
            listed.weight[word] = names.weight[term] * (1 if names.is_content[opening + word] else _SLIGHT)
            listed.is_number[word] = names.is_number[term]
        _match_words(asked, listed, places, first, names.term[opening : opening + size], word_terms)
        _match_letters(
            table[pair],
            asked,
            listed,
            scratch,
            queries.letter_offsets[first : first + count + 1],
            queries.letters,
            names,
            opening,
        )
        _describe_sides(table[pair], asked, listed, queries.is_capitalised[first : first + count])
        _describe_places(table[pair], asked, listed, places, queries.part[first : first + count])


@helper
def _match_words(
    asked: _Side, listed: _Side, places: Ints, first: int, terms: Ints, word_terms: WordTerms
) -> None:
    """Fill `matched` on both sides, and the `places` in the query of the name's words. The next in line wins a tie."""
    offsets, options, similarity = word_terms
    for word in range(len(asked.matched)):
        asked.matched[word] = 0
    for word in range(len(terms)):
        listed.matched[word], places[word] = 0, -1
        for other in range(len(asked.matched)):
            for at in range(offsets[first + other], offsets[first + other + 1]):
                if options[at] == terms[word]:
                    asked.matched[other] = max(asked.matched[other], similarity[at])
                    is_next = word > 0 and other == places[word - 1] + 1
                    if similarity[at] > listed.matched[word] or (
                        is_next and similarity[at] == listed.matched[word]
                    ):
                        listed.matched[word], places[word] = similarity[at], other
    # Where the query repeats a word, the name's earlier words go with its later ones.
    for word in range(len(terms) - 2, -1, -1):
        other = places[word + 1] - 1
        if (
            other >= 0
            and offsets[first + other] < offsets[first + other + 1]
            and options[offsets[first + other]] == terms[word]
        ):
            places[word] = other


@helper
def _match_letters(
    row: Any,
    asked: _Side,
    listed: _Side,
    scratch: Ints,
    offsets: Ints,
    letters: Codes,
    names: _NameWords,
    opening: int,
) -> None:
    """Fill `spelt` on both sides from the runs of letters that they share, whatever the spaces between words."""
    spelling, is_shared, is_found = scratch[0], scratch[1], scratch[2]
    length, count = 0, min(offsets[-1] - offsets[0], _MAX_LETTERS)
    for word in range(len(listed.spelt)):
        term = names.term[opening + word]
        for at in range(min(names.letter_count[term], _MAX_LETTERS - length)):
            spelling[length], length = names.letters[names.first_letter[term] + at], length + 1
    written = letters[offsets[0] : offsets[0] + count]
    longest, code = _mark_shared_runs(written, spelling[:length], is_found, is_shared, scratch[3], scratch[4])
    row["letters: longest run"], row["numbers: longest code in common"] = longest / max(length, 1), code / 14
    for word in range(len(asked.spelt)):
        start, end = offsets[word] - offsets[0], offsets[word + 1] - offsets[0]
        asked.spelt[word] = max(_mean(is_found, min(start, count), min(end, count)), asked.matched[word])
    start = 0
    for word in range(len(listed.spelt)):
        end = min(start + names.letter_count[names.term[opening + word]], length)
        listed.spelt[word], start = max(_mean(is_shared, start, end), listed.matched[word]), end
        if listed.is_number[word] and listed.spelt[word] == 1:
            whole = min(names.letter_count[names.term[opening + word]], 8) / 8
            row["numbers: a code is spelt whole"] = max(row["numbers: a code is spelt whole"], whole)


@helper
def _mark_shared_runs(
    written: Codes, spelling: Ints, is_found: Ints, is_shared: Ints, latest: Ints, earlier: Ints
) -> tuple[int, int]:
    """Flag the letters of both that are in a shared run. Returns the longest run, and the longest up to a digit.

    The places in `spelling` are chained by a hash of their letters, from its `latest` through each `earlier` one.
    """
    latest[:_SLOTS] = -1
    is_found[: len(written)] = 0
    is_shared[: len(spelling)] = 0
    for other in range(len(spelling) - _SHARED_RUN + 1):
        slot = _slot(spelling, other)
        earlier[other], latest[slot] = latest[slot], other
    longest, code = 0, 0
    for at in range(len(written) - _SHARED_RUN + 1):
        other = latest[_slot(written, at)]
        while other >= 0:
            opens_run = at == 0 or other == 0 or written[at - 1] != spelling[other - 1]
            run, room, since_digit = 0, opens_run * min(len(written) - at, len(spelling) - other), _SHARED_RUN
            while run < room and written[at + run] == spelling[other + run]:
                since_digit = 0 if 48 <= written[at + run] <= 57 else since_digit + 1
                run += 1
                if run >= _SHARED_RUN > since_digit:
                    code = max(code, min(run, 14))
            if run >= _SHARED_RUN:
                longest = max(longest, run)
                for step in range(run):
                    is_found[at + step] = is_shared[other + step] = 1
            other = earlier[other]
    return longest, code


@helper
def _slot(letters: Array, at: int) -> int:
    return (np.int64(letters[at]) * 121 + letters[at + 1] * 11 + letters[at + 2]) & (_SLOTS - 1)


@helper
def _mean(values: Ints, start: int, end: int) -> float:
    total = 0
    for at in range(start, end):
        total += values[at]
    return total / max(end - start, 1)


@helper
def _shares(side: _Side) -> tuple[float, float, float, float, float, float, float]:
    """The side's weight, and the shares of it that words and letters match; the weightiest word and number that are
    unmatched; the share of its numbers' letters that is matched; and the least match of another word.
    """
    total, words, letters, lacking, number, numbers, spelt, least = 1e-6, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0
    for word in range(len(side.weight)):
        weight = side.weight[word]
        total, words, letters = (
            total + weight,
            words + weight * side.matched[word],
            letters + weight * side.spelt[word],
        )
        lacking = max(lacking, weight * (1 - side.spelt[word]))
        if side.is_number[word]:
            number, numbers, spelt = (
                max(number, 1.0 - side.spelt[word]),
                numbers + weight,
                spelt + weight * side.spelt[word],
            )
        else:
            least = min(least, side.matched[word])
    return total, words / total, letters / total, lacking, number, spelt / (numbers + 1e-6), least


@helper
def _describe_sides(row: Any, asked: _Side, listed: _Side, is_capitalised: Bools) -> None:
    total, words, letters, lacking, number, numbers, least = _shares(asked)
    row["words: weight of the mention"], row["words: share of the mention"] = saturated(total, 3), words
    row["letters: share of the mention"], row["words: weightiest that the name lacks"] = letters, lacking
    row["numbers: the name lacks one"], row["numbers: share of the mention's"] = number, numbers
    total, words, letters, lacking, number, numbers, least_of_name = _shares(listed)
    row["words: weight in common"], row["words: share of the name"] = saturated(total * words, 2), words
    row["letters: share of the name"], row["words: weightiest that the mention lacks"] = letters, lacking
    row["numbers: the mention lacks one"], row["numbers: share of the name's"] = number, numbers
    row["numbers: all else is the same"] = min(least, least_of_name) > 0.9
    row["words: the mention's first"], row["words: the mention's last"] = asked.spelt[0], asked.spelt[-1]
    row["words: the name's first"], row["words: the name's last"] = listed.spelt[0], listed.spelt[-1]
    for word in range(len(is_capitalised)):
        if is_capitalised[word] and asked.matched[word] == 0:
            row["words: a capitalised one is unmatched"] = 1
        if asked.matched[word] > 0:
            row["words: only alike"] = max(row["words: only alike"], 1 - asked.matched[word])


@helper
def _describe_places(row: Any, asked: _Side, listed: _Side, places: Ints, parts: Ints) -> None:
    """Where the name's words stand in the query. Its part is that of the weightiest."""
    low, high, previous, count, in_order, anchor, weightiest = len(parts), -1, -1, 0, 0, 0, 0.0
    for word in range(len(listed.matched)):
        if listed.matched[word] >= _MATCHED:
            place = places[word]
            low, high, count, in_order, previous = (
                min(low, place),
                max(high, place),
                count + 1,
                in_order + (place > previous),
                place,
            )
            if listed.weight[word] > weightiest:
                anchor, weightiest = place, listed.weight[word]
    if count == 0:
        return
    row["words: in the same order"], row["words: in one stretch"] = (
        in_order / count,
        min(count / (high - low + 1), 1),
    )
    row["words: in the same part"] = parts[low] == parts[high]
    total, matched = 1e-6, 0.0
    for word in range(len(parts)):
        if parts[word] == parts[anchor]:
            total, matched = total + asked.weight[word], matched + asked.weight[word] * asked.spelt[word]
    row["words: share of that part"] = matched / total
    row["words: parts before it"], row["words: parts after it"] = (
        saturated(parts[anchor] - parts[0], 1),
        saturated(parts[-1] - parts[anchor], 1),
    )

"""The evidence that the wiki would capitalise a word. None of it depends on the text's own case."""

import math

import numpy as np

from liel_assets.compute.arrays import NO_LIMIT, Array, Floats, Ints, row_range, wide
from liel_assets.compute.compiling import kernel
from liel_assets.linking.mentions.keyphrases import keyphrases, written_so
from liel_assets.linking.mentions.spotting import Phrases
from liel_assets.linking.mentions.words import Words
from liel_assets.linking.models.network import (
    blank_table,
    named,
    record_of,
    saturated,
    side_columns,
    values_of,
)
from liel_assets.store import usage
from liel_assets.store.index_tables import IndexTables
from liel_assets.store.vocabulary import word_id
from liel_assets.text import gaps
from liel_assets.text.characters import Codes, with_case
from liel_assets.text.hashing import span_keys
from liel_assets.text.texts import CAPITALISED, stored_form

_LONGEST_PHRASE = 10
_OF_A_WORD = (
    "share",
    "log-odds",
    "frequency",
    "stop word",
    "one letter",
    "number",
    "everyday",
    "colloquial",
    "share in everyday text",
)
_OF_ITS_PLACES = {
    "starts names": usage.FIRST,
    "is inside names": usage.INSIDE,
    "ends names": usage.LAST,
    "precedes names": usage.BEFORE,
    "follows names": usage.AFTER,
}
_PLACES = tuple(_OF_ITS_PLACES.values())
_SIDES = ("word", "before", "after")
_RECORD = record_of(
    *(name for side in _SIDES for name in named(side, *_OF_A_WORD, *_OF_ITS_PLACES)),
    *named("before", "joined", "tied"),
    *named("after", "joined", "full stop"),
    *named("alone", "a name", "linked with a capital"),
    *named("phrase", "a name", "a concept", "starts a name", "ends a name", "words", "rarest word"),
    *named("title", "has the capital", "has the capital at all", "lacks the capital"),
)
_SIDE_COLUMNS = side_columns(_RECORD, _SIDES, _OF_A_WORD, tuple(_OF_ITS_PLACES))


def casing_features(words: Words, chosen: Ints) -> Array:
    """A record for each of the chosen words, which are in order."""
    index, texts, table, chosen = (
        words.index.tables,
        words.texts,
        blank_table(len(chosen), _RECORD),
        wide(chosen),
    )
    _by_words(table, values_of(table), _SIDE_COLUMNS, index, chosen, words.table, words.gaps)
    row_of, first, size, starts, ends = _phrases_around(
        chosen, words.table, words.gaps, words.starts, words.ends
    )
    rows = words.index.names.rows_of(span_keys(texts.entries, starts, ends))
    links, probability, _, entity = keyphrases(words, Phrases(first, size, rows))
    lowered = with_case(texts.in_one_script, False)
    _by_phrases(
        table,
        index,
        row_of,
        words.table,
        lowered,
        first,
        size,
        starts,
        ends,
        rows,
        links,
        probability,
        entity,
    )
    return table


@kernel()
def _by_words(
    table: Array,
    values: Floats,
    columns: Array,
    index: IndexTables,
    chosen: Ints,
    words: Array,
    gaps_before: Ints,
) -> None:
    """How the wiki writes each word, and those of its neighbours that are of one phrase with it."""
    used = index.usage
    for at in range(len(chosen)):
        row, before, after = table[at], gaps_before[chosen[at]], gaps_before[chosen[at] + 1]
        row["before: joined"], row["after: joined"] = before <= gaps.APOSTROPHE, after <= gaps.APOSTROPHE
        row["before: tied"] = (before == gaps.APOSTROPHE) | (before == gaps.HYPHEN)
        row["after: full stop"] = after == gaps.FULL_STOP
        for side in range(3):
            if (side == 0) | ((before if side == 1 else after) <= gaps.APOSTROPHE):
                position = chosen[at] - (side == 1) + (side == 2)
                word, column = words[position], columns[side]
                share = word.usually_capitalised
                values[at, column["share"]] = share
                values[at, column["log-odds"]] = math.log((share + 0.002) / (1.002 - share)) / 4
                values[at, column["frequency"]] = saturated(word.frequency, 5.0)
                values[at, column["stop word"]] = word.is_stop
                values[at, column["one letter"]] = word.letters == 1
                values[at, column["number"]] = word.is_number
                values[at, column["everyday"]] = word.everyday
                values[at, column["colloquial"]] = word.colloquial
                values[at, column["share in everyday text"]] = word.capitalised_by_all
                for each in range(len(_PLACES)):
                    rate = usage.count_in(used, word.id, _PLACES[each]) / (word.frequency + 3)
                    values[at, column["places"][each]] = math.sqrt(rate)


@kernel()
def _phrases_around(
    chosen: Ints, words: Array, gaps_before: Ints, starts: Ints, ends: Ints
) -> tuple[Ints, Ints, Ints, Ints, Ints]:
    """Each word's place among the chosen, or -1, and the runs that start at a chosen word or right before one.

    Each run has its first word, its size, its start and its end.
    """
    row_of, room, count = np.empty(len(words) + 1, np.int64), 0, 0
    for at in range(len(row_of)):
        row_of[at] = -1
    for at in range(len(chosen)):
        row_of[chosen[at]] = at
    for first in range(len(words)):
        room += _LONGEST_PHRASE * ((row_of[first] >= 0) | (row_of[first + 1] >= 0))
    firsts, sizes = np.empty(room, np.int64), np.empty(room, np.int64)
    for first in range(len(words)):
        for size in range(1, 1 + _LONGEST_PHRASE * ((row_of[first] >= 0) | (row_of[first + 1] >= 0))):
            word, after = words[first + size - 1], gaps_before[first + size]
            firsts[count], sizes[count] = first, size
            count += ~word.is_stop | (word.letters == 1) | (size <= 2)
            # An initial's full stop ends no phrase, whatever its case.
            if (after > gaps.LINE) & ~((word.letters == 1) & (after == gaps.FULL_STOP)):
                break
    opens_at, closes_at = np.empty(count, np.int64), np.empty(count, np.int64)
    for run in range(count):
        opens_at[run], closes_at[run] = starts[firsts[run]], ends[firsts[run] + sizes[run] - 1]
    return row_of, firsts[:count], sizes[:count], opens_at, closes_at


@kernel(boundscheck=True)
def _by_phrases(
    table: Array,
    index: IndexTables,
    row_of: Ints,
    words: Array,
    lowered: Codes,
    first: Ints,
    size: Ints,
    starts: Ints,
    ends: Ints,
    rows: Ints,
    links: Floats,
    link_probability: Floats,
    entity: Ints,
) -> None:
    """The most that the dictionary's phrases over a word say: "new york" is seldom linked in lower case.

    The arrays from `first` on are by run of words.
    """
    dictionary, vocabulary, (title_offsets, title_tokens) = (
        index.dictionary,
        index.vocabulary,
        index.title_words,
    )
    for at in range(len(first)):
        if rows[at] >= len(dictionary.offsets):
            continue
        (start, stop), capitals = row_range(title_offsets, entity[at], np.int64(NO_LIMIT)), 0
        for place in range(start, stop):
            capitals += title_tokens[place] & CAPITALISED != 0
        in_lower_case, _ = written_so(
            dictionary, rows[at], np.int64(stored_form(lowered, starts[at], ends[at]))
        )
        capitalised, strength = 1 - in_lower_case / (links[at] + 0.3), math.sqrt(link_probability[at])
        as_name = strength * capitalised * saturated(links[at] + 0.5, 1.0)
        rarest = 0.0
        for word in range(first[at], first[at] + size[at]):
            rarest = max(rarest, 1 - words[word].everyday)
        for word in range(first[at], first[at] + size[at]):
            if row_of[word] < 0:
                continue
            row, in_title, has_capital = table[row_of[word]], False, False
            if size[at] == 1:
                row["alone: a name"] = as_name
                row["alone: linked with a capital"] = capitalised * (links[at] > 0)
                continue
            for place in range(start, stop):
                is_same = word_id(vocabulary, title_tokens[place]) == words[word].id
                in_title |= is_same
                # Every title starts with a capital; only a later one shows that it is a name.
                has_capital |= is_same & (title_tokens[place] & CAPITALISED != 0) & (capitals > 1)
            is_first, is_last = word == first[at], word == first[at] + size[at] - 1
            length = saturated(size[at] - 1.0, 2.0)
            row["phrase: a name"] = max(row["phrase: a name"], as_name)
            row["phrase: a concept"] = max(row["phrase: a concept"], strength * (1 - capitalised))
            row["phrase: starts a name"] = max(row["phrase: starts a name"], as_name * is_first)
            row["phrase: ends a name"] = max(row["phrase: ends a name"], as_name * is_last)
            row["phrase: rarest word"] = max(row["phrase: rarest word"], rarest)
            row["phrase: words"] = max(row["phrase: words"], length * capitalised)
            row["title: has the capital"] = max(row["title: has the capital"], strength * has_capital)
            row["title: has the capital at all"] = has_capital | (row["title: has the capital at all"] > 0)
            row["title: lacks the capital"] = max(
                row["title: lacks the capital"], strength * (in_title & ~has_capital)
            )

"""The evidence that the wiki would capitalise a word. None of it depends on the text's own case."""

import math
from typing import NamedTuple

import numpy as np

from liel_assets.compute.arrays import Array, Bools, Floats, Ints
from liel_assets.compute.compiling import kernel
from liel_assets.linking.mentions.keyphrases import as_written, keyphrases
from liel_assets.linking.mentions.spotting import Phrases, spot
from liel_assets.linking.mentions.words import Words
from liel_assets.linking.models.network import columns_of, named, record_of, saturated, values_of
from liel_assets.store import usage
from liel_assets.text import gaps
from liel_assets.text.characters import Codes, with_case
from liel_assets.text.texts import CAPITALISED, Texts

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
# For each side, the column of each feature that all sides have.
_SIDE_COLUMNS = np.array(
    [
        (*columns_of(_RECORD, named(side, *_OF_A_WORD)), columns_of(_RECORD, named(side, *_OF_ITS_PLACES)))
        for side in _SIDES
    ],
    [*((name, np.int64) for name in _OF_A_WORD), ("places", np.int64, len(_PLACES))],
)


class _Links(NamedTuple):
    """For each phrase: how often it is a link, how often in lower case, and its keyphraseness."""

    total: Floats
    lower_case: Floats
    probability: Floats


class _TitleWords(NamedTuple):
    """For each word in the title of a phrase's most linked entity: which phrase, its token and its id."""

    phrase: Ints
    token: Codes
    word: Ints


def casing_features(words: Words, chosen: Ints) -> Array:
    """A record for each of the chosen words, which are in order."""
    index, texts, table = words.index, words.texts, np.zeros(len(chosen), _RECORD)
    row_of = np.full(len(words) + 1, -1)
    row_of[:-1][chosen] = np.arange(len(chosen))
    places = index.usage.counts(words.ids.take(np.array([chosen, chosen - 1, chosen + 1]), mode="clip"))
    _by_words(
        table, values_of(table), _SIDE_COLUMNS, chosen, words.table, words.is_number, words.gaps, places
    )

    spots = spot(texts, index.names, *_phrases_around(row_of, words.table, words.gaps))
    phrases = keyphrases(words, spots)
    lowered = Texts(with_case(texts.codes, np.zeros(len(texts.codes), np.bool_)), texts.offsets)
    forms = lowered.stored_forms(
        words.starts.take(spots.first), words.ends.take(spots.first + spots.size - 1)
    )
    links = _Links(phrases.links, as_written(index, spots.row, forms).links, phrases.link_probability)
    title, in_titles = index.title_words.take(phrases.entity)
    tokens = index.title_words["token"].take(in_titles)
    _by_phrases(
        table,
        row_of,
        words.ids,
        words.table,
        spots,
        links,
        _TitleWords(title, tokens, index.vocabulary.ids(tokens)),
    )
    return table


@kernel()
def _by_words(
    table: Array,
    values: Floats,
    columns: Array,
    chosen: Ints,
    words: Array,
    is_number: Bools,
    gaps_before: Ints,
    places: Floats,
) -> None:
    """How the wiki writes each word, and those of its neighbours that are of one phrase with it.

    `places` has the shape (sides, chosen, PLACES).
    """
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
                values[at, column["number"]] = is_number[position]
                values[at, column["everyday"]] = word.everyday
                values[at, column["colloquial"]] = word.colloquial
                values[at, column["share in everyday text"]] = word.capitalised_by_all
                for each in range(len(_PLACES)):
                    rate = places[side, at, _PLACES[each]] / (word.frequency + 3)
                    values[at, column["places"][each]] = math.sqrt(rate)


@kernel()
def _phrases_around(row_of: Ints, words: Array, gaps_before: Ints) -> tuple[Ints, Ints]:
    """The first word and the size of each run that starts at a chosen word, or right before one."""
    room, count = 0, 0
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
    return firsts[:count], sizes[:count]


@kernel()
def _by_phrases(
    table: Array,
    row_of: Ints,
    words: Ints,
    uses: Array,
    phrases: Phrases,
    linked: _Links,
    titles: _TitleWords,
) -> None:
    """The most that the dictionary's phrases over a word say: "new york" is seldom linked in lower case."""
    first, size, _ = phrases
    links, lower_case_links, link_probability = linked
    title, title_tokens, title_words = titles
    stop = 0
    for at in range(len(first)):
        start, capitals = stop, 0
        while stop < len(title) and title[stop] == at:
            capitals, stop = capitals + (title_tokens[stop] & CAPITALISED != 0), stop + 1
        capitalised, strength = 1 - lower_case_links[at] / (links[at] + 0.3), math.sqrt(link_probability[at])
        as_name = strength * capitalised * saturated(links[at] + 0.5, 1.0)
        rarest = 0.0
        for word in range(first[at], first[at] + size[at]):
            rarest = max(rarest, 1 - uses[word].everyday)
        for word in range(first[at], first[at] + size[at]):
            if row_of[word] < 0:
                continue
            row, in_title, has_capital = table[row_of[word]], False, False
            if size[at] == 1:
                row["alone: a name"] = as_name
                row["alone: linked with a capital"] = capitalised * (links[at] > 0)
                continue
            for place in range(start, stop):
                in_title |= title_words[place] == words[word]
                # Every title starts with a capital; only a later one shows that it is a name.
                has_capital |= (
                    (title_words[place] == words[word])
                    & (title_tokens[place] & CAPITALISED != 0)
                    & (capitals > 1)
                )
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

"""The spans of a text that may be mentions: the dictionary's names, their variants, and runs of capitals."""

from typing import Any, NamedTuple

import numpy as np

from liel_assets.compute.arrays import Array, Bools, Floats, Ints, rows_at
from liel_assets.compute.compiling import helper, kernel
from liel_assets.linking.candidates.variants import MAX_WORDS, base_names
from liel_assets.linking.mentions.keyphrases import Keyphrases, Written, keyphrases, written_so
from liel_assets.linking.mentions.spotting import MAX_NAME_WORDS, Phrases
from liel_assets.linking.mentions.words import Words
from liel_assets.store import marks, usage
from liel_assets.store.index_tables import IndexTables
from liel_assets.text import gaps
from liel_assets.text.characters import Codes
from liel_assets.text.hashing import span_keys
from liel_assets.text.texts import stored_form

LONGEST_KNOWN_NAME, LONGEST_UNKNOWN_NAME = 24, 9  # in words
_MIN_LINK_PROBABILITY = 0.003  # of a phrase without capitals that is worth scoring
_NAME_PROBABILITY = 0.05  # with no capital to tell, a phrase that is linked less often than this is a concept
_CONNECTOR_RATE = 0.008  # a stop word that is inside names this often may connect two capitals: "of", "and"
_PARTICLE_RATE = 0.12  # and so may any word that is inside names this often: "van", "bin"
_MARKS_BEFORE, _MARKS_AFTER = (tuple(map(ord, each)) for each in (".\"'¡¿(@", ".!?\"')"))
_FULL_STOP, _EXCLAMATION, _QUESTION = map(ord, ".!?")


class Proposals(NamedTuple):
    """Runs of words `first` to `last`, sorted, at `starts:ends` of the joined texts.

    `variation` is the probability of the change that leads to a known name: 1 if none is needed, 0 if there is no
    such name. A proposal that is not `is_name` is a concept.
    """

    first: Ints
    last: Ints
    starts: Ints
    ends: Ints
    is_name: Bools
    variation: Floats
    phrases: Keyphrases
    written: Written

    @property
    def size(self) -> Ints:
        return self.last - self.first + 1


class _LookedUp(NamedTuple):
    """Spans with their `rows` in the dictionary. A span `is_run` of capitals if it may be an unknown name."""

    first: Ints
    last: Ints
    starts: Ints
    ends: Ints
    rows: Ints
    variation: Floats
    is_run: Bools


def propose(words: Words, held_out: Bools, concepts: bool) -> Proposals:
    """Every plausible span. Texts from `held_out` pages miss the names that only such pages link."""
    index, texts, table = words.index.tables, words.texts, words.table
    spans = _looked_up(words, concepts)
    first, last, starts, ends, rows, variation, _ = spans
    phrases = keyphrases(words, Phrases(first, last - first + 1, rows))
    if np.count_nonzero(held_out):
        is_hidden = held_out[words.text[first]] & (phrases.links == 0)
        is_hidden &= words.index.flags.take(phrases.entity) & marks.ONLY_HELD_OUT != 0
        rows[is_hidden] = len(words.index.names.offsets)
        variation[is_hidden] = phrases.link_probability[is_hidden] = phrases.is_title[is_hidden] = 0
    written = Written(*_with_punctuation(index, table, words.gaps, words.ends, texts.in_one_script, spans))
    is_name, wanted = _wanted(
        table, words.gaps, words.is_date, spans, phrases.link_probability, *written, concepts
    )
    return rows_at(Proposals(first, last, starts, ends, is_name, variation, phrases, written), wanted)


def _looked_up(words: Words, concepts: bool) -> _LookedUp:
    """The runs of capitals, and the spans that are a name of the dictionary or may be a variant of one."""
    index, table = words.index, words.table
    capital_runs = _capital_runs(table, words.gaps, words.place_rates, words.is_date)
    first, last, starts, ends, is_run = _runs(
        table, words.gaps, words.starts, words.ends, capital_runs, concepts
    )
    rows = index.names.rows_of(span_keys(words.texts.entries, starts, ends))
    spans = _LookedUp(first, last, starts, ends, rows, np.empty(len(rows)), is_run)
    kept, unknown = _keep_plausible(table, spans, len(index.names.offsets))
    if len(unknown):
        # Unknown spans get the rows of the names that they vary, without the letters that are no part of those.
        opening = first.take(unknown)
        bases = base_names(index, words.texts, opening, last.take(unknown) - opening + 1)
        if len(varied := unknown.take(bases.run)):
            rows[varied], spans.variation[varied] = bases.row, bases.probability
            starts[varied] += bases.letters_before
            ends[varied] -= bases.letters_after
    return _LookedUp._make([column[:kept] for column in spans])


@helper
def _may_open_name(words: Array, gaps_before: Ints, at: int) -> Any:
    """Capitals, numbers, and what a hyphen ties to a capital, as in "al-Qaeda"."""
    is_tied = gaps_before[at + 1] == gaps.HYPHEN and words[at + 1].capitalised
    return words[at].capitalised | words[at].is_number | (is_tied & words[at].has_case)


@helper
def _possible_names(words: Array, gaps_before: Ints, first: int, concepts: bool) -> int:
    """A bit for the size of each run from this word that is worth looking up. Each stays within a line."""
    word, reach, sizes = words[first], 0, 0
    if _may_open_name(words, gaps_before, first) and not word.is_number:
        reach = LONGEST_KNOWN_NAME
    elif word.is_number or word.caseless or (concepts and not word.is_stop):
        # ICU cuts a name that it does not know into single characters.
        reach = MAX_NAME_WORDS * (1 + (word.letters == 1))
    for last in range(first, min(first + reach, len(words))):
        end, size = words[last], last - first + 1
        if size > 1 and gaps_before[last] == gaps.WALL:
            break
        sizes |= (
            (size <= 3) | ~end.is_stop | end.capitalised | end.is_number | end.is_symbol | end.caseless
        ) << size
    return sizes


@kernel()
def _runs(
    words: Array, gaps_before: Ints, word_starts: Ints, word_ends: Ints, capital_runs: Ints, concepts: bool
) -> tuple[Ints, Ints, Ints, Ints, Bools]:
    """The runs of capitals and the possible names, in order: their words, their edges and which are the former."""
    sizes, count = np.empty(len(words), np.int64), 0
    for first in range(len(words)):
        sizes[first] = left = capital_runs[first] | _possible_names(words, gaps_before, first, concepts)
        while left:
            left, count = left & left - 1, count + 1
    firsts, lasts, is_run = np.empty(count, np.int64), np.empty(count, np.int64), np.empty(count, np.bool_)
    starts, ends, count = np.empty(count, np.int64), np.empty(count, np.int64), 0
    for first in range(len(words)):
        size = 1
        while sizes[first] >> size:
            if sizes[first] >> size & 1:
                firsts[count], lasts[count], is_run[count] = (
                    first,
                    first + size - 1,
                    capital_runs[first] >> size & 1,
                )
                starts[count], ends[count], count = word_starts[first], word_ends[first + size - 1], count + 1
            size += 1
    return firsts, lasts, starts, ends, is_run


@kernel()
def _capital_runs(words: Array, gaps_before: Ints, place_rates: Floats, is_date: Bools) -> Ints:
    """For each word, a bit for the size of each stretch from it of capitals and the small words between them."""
    # One more flag, which stays False, is the neighbour of both the first word and the last.
    capital, small = np.zeros(len(words) + 1, np.bool_), np.zeros(len(words) + 1, np.bool_)
    for at in range(len(words)):
        word, rate = words[at], _CONNECTOR_RATE if words[at].is_stop else _PARTICLE_RATE
        connects = (
            place_rates[at, usage.INSIDE] > rate or word.is_symbol or gaps_before[at + 1] == gaps.APOSTROPHE
        )
        is_between = word.is_joined and at + 1 < len(words) and words[at + 1].is_joined
        capital[at] = word.capitalised and not is_date[at]
        small[at] = connects and is_between and not (word.capitalised or word.caseless or word.is_number)
    sizes = np.zeros(len(words), np.int64)
    for first in range(len(words)):
        is_particle = (
            small[first] and place_rates[first, usage.INSIDE] > _PARTICLE_RATE and not words[first].is_stop
        )
        if not (capital[first] or (is_particle and capital[first + 1] and not capital[first - 1])):
            continue
        for last in range(first, min(first + LONGEST_UNKNOWN_NAME, len(words))):
            may_close = capital[last] or (
                words[last].is_number and words[last].is_joined and capital[last - 1]
            )
            goes_on = last == first or (words[last].is_joined and (may_close or small[last]))
            if not goes_on or (small[last - 1] and small[last] and small[last + 1]):
                break
            sizes[first] |= may_close << last - first + 1
    return sizes


@kernel()
def _keep_plausible(words: Array, spans: _LookedUp, no_row: int) -> tuple[int, Ints]:
    """Move to the front the spans that are known, are runs of capitals or may vary a name, and set their `variation`.

    Returns how many they are, and the places of those that may vary a name.
    """
    first, last, starts, ends, rows, variation, is_run = spans
    unknown, kept, count = np.empty(len(rows), np.int64), 0, 0
    for at in range(len(rows)):
        is_known = rows[at] != no_row
        may_vary = not is_known and last[at] - first[at] < MAX_WORDS and _may_vary(words, first[at], last[at])
        if is_known or may_vary or is_run[at]:
            first[kept], last[kept], starts[kept], ends[kept] = first[at], last[at], starts[at], ends[at]
            rows[kept], variation[kept], is_run[kept], unknown[count] = rows[at], is_known, is_run[at], kept
            kept, count = kept + 1, count + may_vary
    return kept, unknown[:count]


@helper
def _may_vary(words: Array, first: int, last: int) -> Any:
    opening, closing = words[first], words[last]
    may_vary = ~(
        opening.is_unspaced | opening.is_number | closing.is_unspaced | closing.is_number | closing.is_stop
    )
    for at in range(first + 1, last + 1):
        may_vary &= words[at].is_joined
    return may_vary & (opening.is_name | opening.caseless)


@kernel()
def _with_punctuation(
    index: IndexTables, words: Array, gaps_before: Ints, word_ends: Ints, codes: Codes, spans: _LookedUp
) -> tuple[Floats, Bools]:
    """Widen spans over a mark that belongs to the name, as in "Yahoo!", ".NET" and "Corp.". Returns `Written`."""
    (_, last, starts, ends, rows, _, _), dictionary = spans, index.dictionary
    links, is_title = np.zeros(len(rows)), np.zeros(len(rows), np.bool_)
    for at in range(len(rows)):
        start, end, following = starts[at], ends[at], words[min(last[at] + 1, len(words) - 1)]
        if not 0 <= start <= end < len(codes):
            raise IndexError("A variant leaves out more letters than it has.")
        links[at], is_title[at] = written_so(dictionary, rows[at], np.int64(stored_form(codes, start, end)))
        uses, after = links[at] + is_title[at], codes[end]
        # A sentence does not go on in lower case after its own "!". The word after a wall may be another text's.
        goes_on = gaps_before[last[at] + 1] != gaps.WALL
        is_no_end = goes_on & following.has_case & ~following.starts_upper
        is_no_end &= (after == _EXCLAMATION) | (after == _QUESTION)
        if after == _FULL_STOP and end == word_ends[last[at]]:
            is_abbreviated = words[last[at]].is_abbreviation & ~is_title[at] & goes_on & ~following.opens
            ends[at] += is_abbreviated or (end - start > 2 and codes[end - 2] == _FULL_STOP)
        is_opened, is_closed = _is_among(codes[start - 1], _MARKS_BEFORE), _is_among(after, _MARKS_AFTER)
        for way in range(3):
            left, right = way != 0, way != 1
            if (is_opened or not left) and (is_closed or not right):
                form = np.int64(stored_form(codes, start - left, end + right))
                wider_links, is_wider_title = written_so(dictionary, rows[at], form)
                if wider_links + is_wider_title > 0.5 * uses or (is_wider_title and is_no_end):
                    starts[at], ends[at] = start - left, end + right
                    links[at], is_title[at] = wider_links, is_wider_title
    return links, is_title


@helper
def _is_among(code: Any, codes: Any) -> bool:
    found = False
    for each in codes:
        found |= code == each
    return found


@kernel()
def _wanted(
    words: Array,
    gaps_before: Ints,
    is_date: Bools,
    spans: _LookedUp,
    link_probability: Floats,
    links_as_written: Floats,
    is_title_as_written: Bools,
    concepts: bool,
) -> tuple[Bools, Ints]:
    """Whether each span is a name, and the places of those that are worth scoring."""
    first, last, _, _, _, variation, is_run = spans
    is_name, is_wanted = np.empty(len(first), np.bool_), np.empty(len(first), np.bool_)
    for span in range(len(first)):
        opening, probability, has_name, is_parted = words[first[span]], link_probability[span], False, False
        for at in range(first[span], last[span] + 1):
            has_name |= words[at].is_name | words[at].is_code
            is_parted |= (
                (at > first[span]) & (gaps_before[at] >= gaps.FULL_STOP) & ~words[at].after_abbreviation
            )
        is_name[span] = has_name & _may_open_name(words, gaps_before, first[span])
        is_name[span] |= (opening.starts_upper | opening.caseless) & (probability > _NAME_PROBABILITY)
        is_wanted[span] = (is_run[span] | (variation[span] > 0)) & is_name[span]
        is_wanted[span] |= concepts & (probability > _MIN_LINK_PROBABILITY)
        # Keys ignore punctuation, so a span crosses a sentence's end or a bracket only where the wiki writes it so.
        is_wanted[span] &= ~is_parted | (links_as_written[span] > 0) | is_title_as_written[span]
        is_wanted[span] &= not _is_date_or_number(words, is_date, first[span], last[span])
    wanted, count = np.empty(len(first), np.int64), 0
    for span in range(len(first)):
        wanted[count] = span
        count += is_wanted[span] and not _is_pair_of_names(
            gaps_before, first, last, is_wanted, links_as_written, span
        )
    return is_name, wanted[:count]


@helper
def _is_date_or_number(words: Array, is_date: Bools, first: int, last: int) -> bool:
    """Whether a span has only figures, symbols and dates. A date may have stop words too."""
    has_date = has_word = has_content = False
    for at in range(first, last + 1):
        is_filler = (words[at].is_number and not words[at].is_code) or is_date[at] or words[at].is_symbol
        has_date |= is_date[at]
        has_word |= not is_filler
        has_content |= not (is_filler or words[at].is_stop)
    return not (has_content if has_date else has_word)


@helper
def _is_pair_of_names(
    gaps_before: Ints, first: Ints, last: Ints, is_wanted: Bools, links: Floats, span: int
) -> bool:
    """Editors link "Ames, Iowa" as one, but it names two places. "D.C." is less known than "Washington, D.C."."""
    comma, tail, is_pair = first[span] + 1, span, False
    while comma <= last[span] and gaps_before[comma] != gaps.COMMA:
        comma += 1
    while comma <= last[span] and tail < len(first) and first[tail] <= comma:
        is_pair |= (
            is_wanted[tail]
            & (first[tail] == comma)
            & (last[tail] == last[span])
            & (links[tail] > links[span])
        )
        tail += 1
    return is_pair

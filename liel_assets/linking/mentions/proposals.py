"""The spans of a text that may be mentions: the dictionary's names, their variants, and runs of capitals."""

from typing import NamedTuple

import numpy as np

from liel_assets.compute.arrays import Array, Bools, Floats, Ints, distinct, find, pack, rows_at, unpack
from liel_assets.compute.compiling import kernel
from liel_assets.linking.candidates.variants import MAX_WORDS, base_names
from liel_assets.linking.mentions.keyphrases import Keyphrases, Written, as_written, keyphrases
from liel_assets.linking.mentions.spotting import MAX_NAME_WORDS, Phrases
from liel_assets.linking.mentions.words import Words, following
from liel_assets.store import marks, usage
from liel_assets.text import characters as chars
from liel_assets.text import gaps

LONGEST_KNOWN_NAME, LONGEST_UNKNOWN_NAME = 24, 9  # in words
_MIN_LINK_PROBABILITY = 0.003  # of a phrase without capitals that is worth scoring
_NAME_PROBABILITY = 0.05  # with no capital to tell, a phrase that is linked less often than this is a concept
_CONNECTOR_RATE = 0.008  # a stop word that is inside names this often may connect two capitals: "of", "and"
_PARTICLE_RATE = 0.12  # and so may any word that is inside names this often: "van", "bin"
_MARKS_BEFORE, _MARKS_AFTER = (np.sort(chars.encode(each)) for each in (".\"'¡¿(@", ".!?\"')"))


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
    index, may_open = words.index, _may_open_name(words)
    spans = _looked_up(words, may_open, concepts)
    first, last = spans.first, spans.last
    phrases = keyphrases(words, Phrases(first, last - first + 1, spans.rows))
    only_held_out = index.flags.take(phrases.entity) & marks.ONLY_HELD_OUT != 0
    known = (spans.variation > 0) & ~(held_out[words.text[first]] & (phrases.links == 0) & only_held_out)
    probability = phrases.link_probability * known
    phrases = phrases._replace(link_probability=probability, is_title=phrases.is_title & known)
    spans.rows[~known] = len(index.names.offsets)
    written = _with_punctuation(words, spans)

    is_code = _is_code(words)
    is_name = may_open[first] & (words.count(words.is_name | is_code, first, last) > 0)
    is_name |= (words.starts_upper | words.caseless)[first] & (probability > _NAME_PROBABILITY)
    is_wanted = (spans.is_run | known) & is_name | concepts & (probability > _MIN_LINK_PROBABILITY)
    is_wanted &= _holds_together(words, first, last, written)
    is_wanted &= ~_is_date_or_number(words.table, words.is_date, is_code, first, last)
    found = Proposals(
        first, last, spans.starts, spans.ends, is_name, spans.variation * known, phrases, written
    )
    return _without_pairs_of_names(words, rows_at(found, is_wanted.nonzero()[0]))


def _looked_up(words: Words, may_open: Bools, concepts: bool) -> _LookedUp:
    """The runs of capitals, and the spans that are a name of the dictionary or a variant of one."""
    names, capital_runs = (
        words.index.names,
        _capital_runs(words.table, words.gaps, words.place_rates, words.is_date),
    )
    packed = distinct(
        np.concatenate([capital_runs, _possible_names(words.table, words.gaps, may_open, concepts)])
    )
    first, size = unpack(packed)
    last = first + size - 1
    starts, ends = words.starts[first], words.ends[last]
    rows = names.rows_of(words.texts.keys(starts, ends))
    spans = _LookedUp(
        first, last, starts, ends, rows, (rows < len(names.offsets)) * 1.0, find(capital_runs, packed)[1]
    )
    _vary(words, spans)
    return rows_at(spans, (spans.is_run | (spans.variation > 0)).nonzero()[0])


def _may_open_name(words: Words) -> Bools:
    """Capitals, numbers, and what a hyphen ties to a capital, as in "al-Qaeda"."""
    tied = following(words.capitalised & (words.gaps[:-1] == gaps.HYPHEN))
    return words.capitalised | words.is_number | (tied & words.has_case)


def _is_code(words: Words) -> Bools:
    """Digits and capitals, as in "3M"."""
    return words.is_number & words.texts.has(chars.UPPER, words.ends - 1)


@kernel()
def _possible_names(words: Array, gaps_before: Ints, may_open: Bools, concepts: bool) -> Ints:
    """Packed (first, size) of the runs that are worth looking up. Each stays within a line."""
    packed, count = np.empty(len(words) * LONGEST_KNOWN_NAME, np.int64), 0
    for first in range(len(words)):
        word = words[first]
        if may_open[first] and not word.is_number:
            reach = LONGEST_KNOWN_NAME
        elif word.is_number or word.caseless or (concepts and not word.is_stop):
            # ICU cuts a name that it does not know into single characters.
            reach = MAX_NAME_WORDS * (1 + (word.letters == 1))
        else:
            continue
        for last in range(first, min(first + reach, len(words))):
            end, size = words[last], last - first + 1
            if size > 1 and gaps_before[last] == gaps.WALL:
                break
            packed[count] = first << 32 | size
            count += (
                (size <= 3) | ~end.is_stop | end.capitalised | end.is_number | end.is_symbol | end.caseless
            )
    return packed[:count]


@kernel()
def _capital_runs(words: Array, gaps_before: Ints, place_rates: Floats, is_date: Bools) -> Ints:
    """Packed (first, size), sorted, of every stretch of a chain of capitals and the small words between them."""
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
    packed, count = np.empty(len(words) * LONGEST_UNKNOWN_NAME, np.int64), 0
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
            packed[count] = first << 32 | last - first + 1
            count += may_close
    return packed[:count]


def _vary(words: Words, spans: _LookedUp) -> None:
    """Give unknown spans the rows of the names that they vary, and trim the letters that are no part of those."""
    first, last, starts, ends, rows, variation, _ = spans
    size = last - first + 1
    spaced = ~words.texts.has(chars.UNSPACED, words.starts) & ~words.is_number
    unknown = (variation == 0) & (size <= MAX_WORDS) & spaced[first] & spaced[last] & ~words.is_stop[last]
    unknown &= (words.is_name | words.caseless)[first] & (words.count(~words.joined, first + 1, last) == 0)
    unknown = unknown.nonzero()[0]
    if len(unknown):
        bases = base_names(words.index, words.texts, first[unknown], size[unknown])
        varied = unknown[bases.run]
        rows[varied], variation[varied] = bases.row, bases.probability
        starts[varied] += bases.letters_before
        ends[varied] -= bases.letters_after


def _with_punctuation(words: Words, spans: _LookedUp) -> Written:
    """Widen spans over a mark that belongs to the name, as in "Yahoo!", ".NET" and "Corp."."""
    texts, index = words.texts, words.index
    _, last, starts, ends, rows, _, _ = spans
    written = as_written(index, rows, texts.stored_forms(starts, ends))
    before, after = texts.codes[starts - 1], texts.codes[ends]
    opened, closed = find(_MARKS_BEFORE, before)[1], find(_MARKS_AFTER, after)[1]
    if not np.count_nonzero(opened | closed):
        return written
    # A sentence does not go on in lower case after its own "!". The word after a wall may be another text's.
    goes_on = words.gaps[last + 1] != gaps.WALL
    is_no_end = goes_on & following(words.has_case & ~words.starts_upper)[last]
    is_no_end &= (after == ord("!")) | (after == ord("?"))
    way, span = np.array([closed, opened, opened & closed]).nonzero()
    new_starts, new_ends = starts[span] - (way != 0), ends[span] + (way != 1)
    wider = as_written(index, rows[span], texts.stored_forms(new_starts, new_ends))
    is_usual = wider.links + wider.is_title > 0.5 * (written.links + written.is_title)[span]
    better = is_usual | (wider.is_title & is_no_end[span])
    abbreviated = (after == ord(".")) & words.is_abbreviation[last] & ~written.is_title
    dotted = (after == ord(".")) & (texts.codes[ends - 2] == ord(".")) & (ends - starts > 2)
    ends += (abbreviated & goes_on & ~following(words.opens)[last] | dotted) & (ends == words.ends[last])
    starts[span[better]], ends[span[better]] = new_starts[better], new_ends[better]
    written.links[span[better]], written.is_title[span[better]] = wider.links[better], wider.is_title[better]
    return written


def _holds_together(words: Words, first: Ints, last: Ints, written: Written) -> Bools:
    """Keys ignore punctuation, so a span crosses a sentence's end or a bracket only where the wiki writes it so."""
    parted = (words.gaps[:-1] >= gaps.FULL_STOP) & ~words.after_abbreviation
    return (words.count(parted, first + 1, last) == 0) | written.is_known


@kernel()
def _is_date_or_number(words: Array, is_date: Bools, is_code: Bools, first: Ints, last: Ints) -> Bools:
    """For each span, whether it has only figures, symbols and dates. A date may have stop words too."""
    found = np.empty(len(first), np.bool_)
    for span in range(len(first)):
        has_date = has_word = has_content = False
        for at in range(first[span], last[span] + 1):
            is_filler = (words[at].is_number and not is_code[at]) or is_date[at] or words[at].is_symbol
            has_date |= is_date[at]
            has_word |= not is_filler
            has_content |= not (is_filler or words[at].is_stop)
        found[span] = not (has_content if has_date else has_word)
    return found


def _without_pairs_of_names(words: Words, found: Proposals) -> Proposals:
    """Editors link "Ames, Iowa" as one, but it names two places. "D.C." is less known than "Washington, D.C."."""
    if not np.count_nonzero(is_comma := words.gaps == gaps.COMMA):
        return found
    commas = np.append(np.flatnonzero(is_comma), len(words))
    comma = commas[commas.searchsorted(found.first + 1)]
    tail, is_proposed = find(pack(found.first, found.last), pack(comma, found.last))
    is_pair = (comma <= found.last) & is_proposed & (found.written.links[tail] > found.written.links)
    return rows_at(found, np.flatnonzero(~is_pair))

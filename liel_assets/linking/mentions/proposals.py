"""The spans of a text that may be mentions: the dictionary's names, their variants, and runs of capitals."""

from typing import NamedTuple

import numpy as np

from liel_assets.compute.arrays import Bools, Floats, Ints, distinct, find, pack, rows_at, unpack
from liel_assets.linking.candidates.variants import MAX_WORDS, base_names
from liel_assets.linking.mentions.keyphrases import Keyphrases, Written, as_written, keyphrases
from liel_assets.linking.mentions.spotting import MAX_NAME_WORDS, Phrases, runs
from liel_assets.linking.mentions.words import Words, following, previous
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
    index, spans = words.index, _looked_up(words, concepts)
    first, last = spans.first, spans.last
    phrases = keyphrases(words, Phrases(first, last - first + 1, spans.rows))
    only_held_out = index.flags.take(phrases.entity) & marks.ONLY_HELD_OUT != 0
    known = (spans.variation > 0) & ~(held_out[words.text[first]] & (phrases.links == 0) & only_held_out)
    probability = phrases.link_probability * known
    phrases = phrases._replace(link_probability=probability, is_title=phrases.is_title & known)
    spans.rows[~known] = len(index.names.offsets)
    written = _with_punctuation(words, spans)

    is_name = _may_open_name(words)[first] & (words.count(words.is_name | _is_code(words), first, last) > 0)
    is_name |= (words.starts_upper | words.caseless)[first] & (probability > _NAME_PROBABILITY)
    is_wanted = (spans.is_run | known) & is_name | concepts & (probability > _MIN_LINK_PROBABILITY)
    is_wanted &= _holds_together(words, first, last, written) & ~_is_date_or_number(words, first, last)
    found = Proposals(
        first, last, spans.starts, spans.ends, is_name, spans.variation * known, phrases, written
    )
    return _without_pairs_of_names(words, rows_at(found, np.flatnonzero(is_wanted)))


def _looked_up(words: Words, concepts: bool) -> _LookedUp:
    """The runs of capitals, and the spans that are a name of the dictionary or a variant of one."""
    names, capital_runs = words.index.names, _capital_runs(words)
    packed = distinct(np.concatenate([capital_runs, _possible_names(words, concepts)]))
    first, size = unpack(packed)
    last = first + size - 1
    starts, ends = words.starts[first], words.ends[last]
    rows = names.rows_of(words.texts.keys(starts, ends))
    spans = _LookedUp(
        first, last, starts, ends, rows, (rows < len(names.offsets)) * 1.0, find(capital_runs, packed)[1]
    )
    _vary(words, spans)
    return rows_at(spans, np.flatnonzero(spans.is_run | (spans.variation > 0)))


def _may_open_name(words: Words) -> Bools:
    """Capitals, numbers, and what a hyphen ties to a capital, as in "al-Qaeda"."""
    tied = following(words.capitalised & (words.gaps[:-1] == gaps.HYPHEN))
    return words.capitalised | words.is_number | (tied & words.has_case)


def _is_code(words: Words) -> Bools:
    """Digits and capitals, as in "3M"."""
    return words.is_number & words.texts.has(chars.UPPER, words.ends - 1)


def _possible_names(words: Words, concepts: bool) -> Ints:
    """Packed (first, size) of the runs that are worth looking up."""
    capital = _may_open_name(words) & ~words.is_number
    first: Ints = np.flatnonzero(capital | words.is_number | words.caseless | (concepts & ~words.is_stop))
    lines = np.cumsum(words.gaps[:-1] == gaps.WALL)
    # ICU cuts a name that it does not know into single characters.
    reach = np.where(capital[first], LONGEST_KNOWN_NAME, MAX_NAME_WORDS * (1 + (words.letters[first] == 1)))
    first, size = runs(lines, first, reach)
    last = first + size - 1
    may_close = ~words.is_stop | words.capitalised | words.is_number | words.is_symbol | words.caseless
    kept = may_close[last] | (size <= 3)
    return pack(first[kept], size[kept])


def _capital_runs(words: Words) -> Ints:
    """Packed (first, size), sorted, of every stretch of a chain of capitals and the small words between them."""
    joined, capital = words.joined, words.capitalised & ~words.is_date
    inside = words.place_rates[:, usage.INSIDE]
    is_small = (inside > np.where(words.is_stop, _CONNECTOR_RATE, _PARTICLE_RATE)) | words.is_symbol
    is_small = (is_small | (words.gaps[1:] == gaps.APOSTROPHE)) & ~words.capitalised & ~words.caseless
    is_small &= joined[:-1] & joined[1:] & ~words.is_number
    number = words.is_number & joined[:-1] & previous(capital)
    particle = (inside > _PARTICLE_RATE) & ~words.is_stop & is_small & following(capital)
    member = capital | number | is_small
    chains = np.cumsum(~(member & previous(member) & joined[:-1]))
    first, size = runs(
        chains, np.flatnonzero(capital | (particle & ~previous(capital))), LONGEST_UNKNOWN_NAME
    )
    last = first + size - 1
    three_small = is_small & previous(is_small) & following(is_small)
    kept = (capital | number)[last] & (words.count(three_small, first, last) == 0)
    return pack(first[kept], size[kept])


def _vary(words: Words, spans: _LookedUp) -> None:
    """Give unknown spans the rows of the names that they vary, and trim the letters that are no part of those."""
    first, last, starts, ends, rows, variation, _ = spans
    size = last - first + 1
    spaced = ~words.texts.has(chars.UNSPACED, words.starts) & ~words.is_number
    unknown = (variation == 0) & (size <= MAX_WORDS) & spaced[first] & spaced[last] & ~words.is_stop[last]
    unknown &= (words.is_name | words.caseless)[first] & (words.count(~words.joined, first + 1, last) == 0)
    unknown = np.flatnonzero(unknown)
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
    if not (opened | closed).any():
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


def _is_date_or_number(words: Words, first: Ints, last: Ints) -> Bools:
    figures = words.is_number & ~_is_code(words)
    has_date = words.count(words.is_date, first, last) > 0
    filler = figures | words.is_date | words.is_symbol
    return (
        np.where(
            has_date, words.count(~filler & ~words.is_stop, first, last), words.count(~filler, first, last)
        )
        == 0
    )


def _without_pairs_of_names(words: Words, found: Proposals) -> Proposals:
    """Editors link "Ames, Iowa" as one, but it names two places. "D.C." is less known than "Washington, D.C."."""
    if not (is_comma := words.gaps == gaps.COMMA).any():
        return found
    commas = np.append(np.flatnonzero(is_comma), len(words))
    comma = commas[commas.searchsorted(found.first + 1)]
    tail, is_proposed = find(pack(found.first, found.last), pack(comma, found.last))
    is_pair = (comma <= found.last) & is_proposed & (found.written.links[tail] > found.written.links)
    return rows_at(found, np.flatnonzero(~is_pair))

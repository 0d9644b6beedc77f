"""Find names in a script without case, known or not, by tagging each character. Each wiki trains its own weights."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from liel_assets.compute.arrays import Array, Floats, Ints, best_of_each, owners, range_maxima, ranges
from liel_assets.linking.mentions.proposals import Proposals
from liel_assets.linking.mentions.words import Words
from liel_assets.linking.types.features import Features, hashed, scores, softmax
from liel_assets.store.types import OTHER, PERSON
from liel_assets.text import characters as chars

OUTSIDE, BEGINS, INSIDE, ENDS = range(4)
LONGEST_NAME = 40  # characters

_LINK_PROBABILITIES = np.array([0.01, 0.03, 0.1, 0.3, 0.6])
_MIXER = np.uint32(0x01000193)


class ScoredSpans(NamedTuple):
    """Spans of the joined texts, which may overlap, and the probability that each is a mention."""

    starts: Ints
    ends: Ints
    confidence: Floats


def tag_names(words: Words, known: Proposals, at_least: float) -> ScoredSpans:
    """A span is as likely as the least likely of its characters' tags."""
    tags = softmax(scores(words.index.name_tagger, character_features(words, known)))
    _join_at_dots(tags, np.flatnonzero(words.texts.codes[1:-1] == ord("·")) + 1)
    floor = max(at_least, 0.01)
    starts, lasts = (np.flatnonzero(tags[:, tag] >= floor) for tag in (BEGINS, ENDS))
    stops = np.append(np.flatnonzero((tags[:, INSIDE] < floor) | (words.texts.codes == ord("\n"))), len(tags))
    reach = np.minimum(stops[stops.searchsorted(starts + 1)], starts + LONGEST_NAME - 1)
    nearest = lasts.searchsorted(starts + 1)
    counts = np.maximum(lasts.searchsorted(reach, side="right") - nearest, 0)
    starts, lasts = starts.repeat(counts), lasts[ranges(nearest, counts)]
    inner = 1 - range_maxima(1 - tags[:, INSIDE], starts + 1, lasts)
    confidence = np.minimum(np.sqrt(tags[starts, BEGINS] * tags[lasts, ENDS]), inner)
    has_edges = words.texts.has(chars.WORD, starts) & words.texts.has(chars.WORD, lasts)
    return ScoredSpans(
        starts[has_edges], lasts[has_edges] + 1, confidence[has_edges].astype(np.float64).round(4)
    )


def _join_at_dots(tags: Floats, dots: Ints) -> None:
    """A raised dot between two names makes them the parts of one, as in 迈克尔·乔丹."""
    ends, begins = tags[dots - 1, ENDS], tags[dots + 1, BEGINS]
    both = np.minimum(ends + tags[dots - 1, INSIDE], begins + tags[dots + 1, INSIDE])
    tags[dots, INSIDE] = np.maximum(tags[dots, INSIDE], both)
    for at, edge, moved in (dots - 1, ENDS, ends * both), (dots + 1, BEGINS, begins * both):
        tags[at, edge] -= moved
        tags[at, INSIDE] += moved


def character_features(words: Words, known: Proposals) -> Features:
    """The characters around each one, its word and that word's neighbours, and the known names that hold it."""
    texts = words.texts
    entries = texts.entries
    plain = np.where(entries & chars.FOLDED, entries & chars.FOLDED, texts.codes)
    plain = np.where(flags := entries & (chars.UPPER | chars.LOWER | chars.DIGIT), flags, plain)
    # Line breaks pad the texts, so that none sees another's characters.
    padded = np.pad(plain, 2, constant_values=ord("\n"))
    left, right = padded[1:-3], padded[3:-1]
    far_left, far_right = (
        np.where(near == ord("\n"), near, far) for near, far in ((left, padded[:-4]), (right, padded[4:]))
    )
    window = [far_left, left, plain, right, far_right]
    pairs = [first * _MIXER + second for first, second in pairwise(window)]

    word_tokens = texts.tokens >> 3
    before = np.where(words.opens, 0, np.roll(word_tokens, 1))
    after = np.where(np.roll(words.opens, -1), 0, np.roll(word_tokens, -1))
    neighbours = np.ones((2, len(plain)), np.uint32)
    neighbours[0, words.starts], neighbours[1, words.ends - 1] = before, after
    kind = (
        np.log1p(words.frequency).astype(np.int64) * 64
        + np.minimum(words.letters, 5) * 8
        + (words.in_names**0.5 * 7).astype(np.int64)
    )
    # Words do not overlap, so one pass says which holds each character, counting from 1.
    numbers = np.arange(1, len(words) + 1)
    word, place = _spread(len(plain), words.starts, words.ends, numbers, numbers)
    own, of_kind = (np.append(0, values).astype(np.uint32)[word] for values in (word_tokens, kind))
    of_words = [own * 4 + place, *neighbours, of_kind * 4 + place]
    return hashed([*window, *pairs, *of_words, *_dictionary_features(words, known)])


def _dictionary_features(words: Words, known: Proposals) -> list[Array]:
    """Of the longest phrase over each character, and of the likeliest name: what kind it is, and where in it."""
    length, phrases = known.ends - known.starts, known.phrases
    share = name_shares(words, known)
    kind = _LINK_PROBABILITIES.searchsorted(phrases.link_probability) * 4 + (share * 3.9).astype(np.int64)
    kind = (kind * 4 + np.minimum(length, 5) // 2 + (length == 3)) * 2 + (phrases.links > 2) + 1
    is_person = words.index.types.of(phrases.entity) == PERSON
    kind = kind * 4 + 2 * is_person + (known.size == length)
    columns = []
    for preference in (length + phrases.link_probability, share * length * phrases.link_probability**0.25):
        values, place = _spread(len(words.texts.codes), known.starts, known.ends, preference, kind)
        columns.append(values * 4 + place)
    # Right after a name, and right before one, another seldom stands.
    edges = (
        np.roll(columns[1], 1) * (np.roll(columns[1], 1) & 2 > 0),
        np.roll(columns[1], -1) * (np.roll(columns[1], -1) & 1),
    )
    return [*columns, columns[0] * _MIXER + columns[1], *edges]


def name_shares(words: Words, known: Proposals) -> Floats:
    """How likely each phrase's most linked entity is a person, an organization or a place."""
    entity = known.phrases.entity
    return (1 - words.index.types.probabilities(entity)[:, OTHER]) * (entity >= 0) * (known.variation > 0)


def _spread(size: int, starts: Ints, ends: Ints, preference: Array, values: Array) -> tuple[Array, Array]:
    """For each position, the value of the preferred span over it, and the position's place in that span."""
    span, position = owners(ends - starts), ranges(starts, ends - starts)
    best = best_of_each(position, preference[span])
    span, position = span[best], position[best]
    spread, place = np.zeros(size, np.uint32), np.zeros(size, np.uint32)
    spread[position] = values[span]
    place[position] = (position == starts[span]) + 2 * (position == ends[span] - 1)
    return spread, place

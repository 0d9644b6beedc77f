"""Choose the mentions of raw text from a catalogue's spots, the text's abbreviations and the wiki's links."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence

import numpy as np

from liel_assets.linking.documents import Span
from liel_assets.linking.own.context import Context
from liel_assets.linking.own.passages import Mention, Passage, shifts_of
from liel_assets.linking.own.spotting import Spots
from liel_assets.linking.own.weights import Weights, log_odds
from liel_assets.text.short_forms import name_words

MIN_CONFIDENCE = 0.5
_SURE = 0.5  # the score from which the wiki's link to a longer name stands
_CLOSING = {"(": ")", "[": "]"}
_SHORTEST_FORM = 3
_TITLE = re.compile("[A-Z][b-df-hj-np-tv-xz]{1,2}")  # without a vowel, as in "Mrs" and "Dr"
_NAME_RUN = re.compile(r"\b[^\W\d_a-z][^\W_]*(?:[ -][^\W\d_a-z][^\W_]*)*")


def add_found_mentions(passages: Sequence[Passage], spots: Spots, weights: Weights, context: Context) -> None:
    """Put the spotted mentions among each passage's, in the place of the links that they overlap."""
    confidence = 0.5 + 0.5 * np.tanh(log_odds(spots.features, weights) / 2)
    kept = np.flatnonzero(confidence >= MIN_CONFIDENCE)
    owner = context.terms.texts.starts.searchsorted(spots.starts.take(kept), "right") - 1
    shifts = -shifts_of(passages).take(owner)
    found: list[dict[Span, float]] = [{} for _ in passages]
    columns = (owner, spots.starts.take(kept) + shifts, spots.ends.take(kept) + shifts, confidence.take(kept))
    for number, start, end, sureness in zip(*(column.tolist() for column in columns), strict=True):
        found[number][start, end] = max(sureness, found[number].get((start, end), 0))
    for passage, spans in zip(passages, found, strict=True):
        if not passage.reading.is_given and (spans or passage.reading.definitions):
            _add_abbreviations(passage, spans)
            if context.wiki is None:
                spans |= dict(_short_forms(passage, spans))
            passage.mentions = _settled(passage, spans)


def _add_abbreviations(passage: Passage, spans: dict[Span, float]) -> None:
    """A definition whose long form ends in a name, or whose abbreviation is one, makes mentions of both."""
    reading = passage.reading
    by_end = {end: sureness for (_, end), sureness in sorted(spans.items(), key=lambda item: item[1])}
    for span, defined in reading.abbreviations_in(passage):
        if span[0] == defined.short_start and (sureness := by_end.get(defined.end, spans.get(span))):
            reading.defined_names[defined.short] = sureness
            if defined.start >= passage.shift:
                spans.setdefault((defined.start, defined.end), sureness)
        if sureness := reading.defined_names.get(defined.short):
            spans[span] = sureness


def _short_forms(passage: Passage, spans: dict[Span, float]) -> Iterator[tuple[Span, float]]:
    """A capitalised word by itself, after a name that starts or ends with it. With a wiki, that finds them."""
    text = passage.reading.text
    ends: dict[str, tuple[int, float]] = {}
    for start, end in sorted(spans, reverse=True):
        words = name_words(text[start:end])
        if len(words) > 1 and all(word[0].isupper() for word in (words[0], words[-1])):
            ends |= dict.fromkeys((words[0], words[-1]), (end, spans[start, end]))
    for run in _NAME_RUN.finditer(passage.text) if ends else ():
        *before, word = run[0].split(" ")
        start, end = passage.shift + run.end() - len(word), passage.shift + run.end()
        is_alone = len(word) >= _SHORTEST_FORM and (not before or _TITLE.fullmatch(before[-1]))
        if is_alone and word in ends and ends[word][0] <= start and (start, end) not in spans:
            yield (start, end), ends[word][1]


def _settled(passage: Passage, spans: dict[Span, float]) -> list[Mention]:
    """The longest spans first, each unless it overlaps one before it or lies inside a name that the wiki knows."""
    rivals, text = passage.mentions, passage.reading.text
    rival_starts, rival_ends = [each.start for each in rivals], [each.end for each in rivals]
    taken, chosen = bytearray(len(passage.text) + 1), []
    for (start, end), sureness in sorted(spans.items(), key=lambda item: (item[0][0] - item[0][1]) * item[1]):
        if taken.find(1, start - passage.shift, end - passage.shift) >= 0:
            continue
        end = _with_closing_bracket(text, start, end)
        overlapped = rivals[bisect_right(rival_ends, start) : bisect_left(rival_starts, end)]
        links = [each.rival for each in overlapped if each.rival]
        same = next((each.rival for each in overlapped if (each.start, each.end) == (start, end)), None)
        if not any(
            each.end - each.start > end - start and link.title and link.score >= _SURE
            for each, link in zip(overlapped, links, strict=True)
        ):
            taken[start - passage.shift : end - passage.shift] = b"\1" * (end - start)
            chosen.append(Mention(start, end, same, sureness, links))
    left = [
        each for each in rivals if taken.find(1, each.start - passage.shift, each.end - passage.shift) < 0
    ]
    return sorted([*chosen, *left], key=lambda mention: mention.start)


def _with_closing_bracket(text: str, start: int, end: int) -> int:
    is_open = any(
        text.startswith(closing, end) and text.count(opening, start, end) > text.count(closing, start, end)
        for opening, closing in _CLOSING.items()
    )
    return end + is_open

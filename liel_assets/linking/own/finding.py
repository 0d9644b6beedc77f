"""Choose the mentions of raw text from a catalogue's spots, the text's abbreviations and the wiki's links."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from liel_assets.documents import Span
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
_WORD = re.compile(r"\w+")
_NAME_RUN = re.compile(r"\b[^\W\d_a-z][^\W_]*(?:[ -][^\W\d_a-z][^\W_]*)*")


class Found(NamedTuple):
    """A span's confidence and its size in words. One that `is_familiar` is a single word that the wiki uses too."""

    confidence: float
    size: float = 1
    is_familiar: bool = False


def add_found_mentions(passages: Sequence[Passage], spots: Spots, weights: Weights, context: Context) -> None:
    """Put the spotted mentions among each passage's, in the place of the links that they overlap."""
    confidence = 0.5 + 0.5 * np.tanh(log_odds(spots.features, weights) / 2)
    kept = np.flatnonzero(confidence >= MIN_CONFIDENCE)
    kept = kept.take(confidence.take(kept).argsort(kind="stable"))  # so that a span's best name comes last
    starts, ends, size = spots.starts.take(kept), spots.ends.take(kept), spots.size.take(kept)
    owner = context.terms.texts.starts.searchsorted(starts, "right") - 1
    shifts = shifts_of(passages).take(owner)
    is_familiar = (size == 1) & context.is_familiar(context.terms.texts, starts)
    found: list[dict[Span, Found]] = [{} for _ in passages]
    columns = (owner, starts - shifts, ends - shifts, confidence.take(kept), size, is_familiar)
    for number, start, end, *about in zip(*(column.tolist() for column in columns), strict=True):
        found[number][start, end] = Found(*about)
    for passage, spans in zip(passages, found, strict=True):
        if not passage.reading.is_given and (spans or passage.reading.definitions):
            _add_abbreviations(passage, spans)
            if context.wiki is None:
                spans |= dict(_short_forms(passage, spans))
            passage.mentions = _settled(passage, spans)


def _add_abbreviations(passage: Passage, spans: dict[Span, Found]) -> None:
    """A definition whose long form ends in a name, or whose abbreviation is one, makes mentions of both."""
    reading = passage.reading
    by_end = {end: each for (_, end), each in sorted(spans.items(), key=lambda item: item[1])}
    for span, defined in reading.abbreviations_in(passage):
        if span[0] == defined.short_start and (named := by_end.get(defined.end, spans.get(span))):
            reading.defined_names[defined.short] = named.confidence
            if defined.start >= passage.shift:
                size = len(_WORD.findall(reading.text, defined.start, defined.end))
                spans.setdefault((defined.start, defined.end), Found(named.confidence, size))
        if confidence := reading.defined_names.get(defined.short):
            spans[span] = Found(confidence, len(_WORD.findall(reading.text, *span)))


def _short_forms(passage: Passage, spans: dict[Span, Found]) -> Iterator[tuple[Span, Found]]:
    """A capitalised word by itself, after a name that starts or ends with it. With a wiki, that finds them."""
    text = passage.reading.text
    ends: dict[str, tuple[int, Found]] = {}
    for start, end in sorted(spans, reverse=True):
        words = name_words(text[start:end])
        if len(words) > 1 and all(word[0].isupper() for word in (words[0], words[-1])):
            ends |= dict.fromkeys((words[0], words[-1]), (end, Found(spans[start, end].confidence)))
    for run in _NAME_RUN.finditer(passage.text) if ends else ():
        *before, word = run[0].split(" ")
        start, end = passage.shift + run.end() - len(word), passage.shift + run.end()
        is_alone = len(word) >= _SHORTEST_FORM and (not before or _TITLE.fullmatch(before[-1]))
        if is_alone and word in ends and ends[word][0] <= start and (start, end) not in spans:
            yield (start, end), ends[word][1]


def _settled(passage: Passage, spans: dict[Span, Found]) -> list[Mention]:
    """The largest spans first, each unless it overlaps one before it or is part of another name."""
    rivals, text, shift = passage.mentions, passage.reading.text, passage.shift
    rival_starts, rival_ends = [each.start for each in rivals], [each.end for each in rivals]
    taken, chosen = bytearray(len(passage.text) + 1), []
    for (start, end), found in sorted(
        spans.items(), key=lambda item: (-item[1].size * item[1].confidence, item[0])
    ):
        if taken.find(1, start - shift, end - shift) >= 0:
            continue
        end = _with_closing_bracket(text, start, end)
        overlapped = rivals[bisect_right(rival_ends, start) : bisect_left(rival_starts, end)]
        # The wiki's span may hold a full stop more, as in "Acme Inc."
        same = next(
            (
                each
                for each in overlapped
                if each.start == start and text[end : each.end] in ("", ".") and each.end >= end
            ),
            None,
        )
        if same or not any(_outweighs(each, end - start, found) for each in overlapped):
            end = same.end if same else end
            taken[start - shift : end - shift] = b"\1" * (end - start)
            displaced = [each.rival for each in overlapped if each.rival]
            chosen.append(Mention(start, end, same.rival if same else None, found.confidence, displaced))
    left = [each for each in rivals if taken.find(1, each.start - shift, each.end - shift) < 0]
    return sorted([*chosen, *left], key=lambda mention: mention.start)


def _outweighs(longer: Mention, length: int, found: Found) -> bool:
    """A known name keeps its parts. So does an unknown one, if the part is a familiar word: "Smith" in "Ada Smith"."""
    is_known = bool(longer.rival and longer.rival.title and longer.rival.score >= _SURE)
    return longer.end - longer.start > length and (is_known or found.is_familiar)


def _with_closing_bracket(text: str, start: int, end: int) -> int:
    is_open = any(
        text.startswith(closing, end) and text.count(opening, start, end) > text.count(closing, start, end)
        for opening, closing in _CLOSING.items()
    )
    return end + is_open

"""The one choice among the spans that sources propose."""

from collections.abc import Iterable, Sequence
from enum import IntEnum
from itertools import pairwise
from typing import Any, NamedTuple

from liel_assets.catalogue.rules import Correction
from liel_assets.documents import Span

_EDGE_PUNCTUATION = " \n\v\t.,:;!?'\"()[]«»*_-。，、：；！？（）「」《》"


def best_apart(starts: Sequence[int], ends: Sequence[int], order: Iterable[int]) -> list[int]:
    """Take the spans in this `order`, each unless it overlaps one already taken. Returns their places.

    >>> best_apart([0, 4, 9], [8, 13, 13], order=[0, 1, 2])
    [0, 2]
    """
    taken, chosen = bytearray(max(ends, default=0)), []
    for place in order:
        start, end = starts[place], ends[place]
        if taken.find(1, start, end) < 0:
            taken[start:end] = b"\1" * (end - start)
            chosen.append(place)
    return chosen


class Standing(IntEnum):
    """Why a span is proposed. Where spans overlap, a higher standing wins whatever their confidence."""

    LIKELY = 0
    LISTED = 1  # it is probably a mention, and the whole name of an entry
    DEFINED = 2  # it is the long form of an abbreviation
    CORRECTED = 3
    PLACED = 4  # a local correction gives its very edges


class Mention(NamedTuple):
    """A span of a reading. `confidence` is the probability that it is a mention, or None if it was given.

    One that `is_name` is returned even if no source knows its entity. A `correction` says which `entity` it is.
    """

    start: int
    end: int
    confidence: float | None = None
    is_name: bool = True
    standing: Standing = Standing.LIKELY
    entity: int | None = None
    correction: Correction | None = None


def strength(confidence: Any, length: Any) -> Any:
    """A part of a name is often a name too, so the whole wins unless it is clearly less likely."""
    return confidence * length**0.3


def choose_spans(text: str, proposals: list[Mention]) -> list[Mention]:
    """The proposals that stand, in reading order. Those of the same words count as one."""
    if all(left.end <= right.start for left, right in pairwise(proposals)):
        return proposals
    by_words: dict[Span, Mention] = {}
    for each in proposals:
        first = by_words.setdefault(words := words_of(text, each), each)
        by_words[words] = (each if each.standing is Standing.PLACED else first)._replace(
            confidence=max(first.confidence or 0, each.confidence or 0),
            is_name=first.is_name or each.is_name,
            standing=max(first.standing, each.standing),
            entity=first.entity if each.entity is None else each.entity,
            correction=each.correction or first.correction,
        )
    distinct = list(by_words.values())
    merits = [(each.standing, strength(each.confidence, each.end - each.start)) for each in distinct]
    order = sorted(range(len(distinct)), key=merits.__getitem__, reverse=True)
    chosen = best_apart([each.start for each in distinct], [each.end for each in distinct], order)
    return sorted(distinct[place] for place in chosen)


def words_of(text: str, mention: Mention) -> Span:
    """A mention's span without the punctuation at its edges, and without a possessive."""
    start, end = mention.start, mention.end
    end -= 2 * text.endswith("'s", start + 1, end)
    while start < end and text[start] in _EDGE_PUNCTUATION:
        start += 1
    while start < end and text[end - 1] in _EDGE_PUNCTUATION:
        end -= 1
    return start, end

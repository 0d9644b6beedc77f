"""Cut documents into sections of bounded size, so that the work for a book is linear in its length."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from operator import itemgetter
from typing import NamedTuple, TypeVar

from liel_assets.documents import Span
from liel_assets.linking.mentions.coreference import antecedents

SECTION_CHARACTERS = 20_000
SECTION_MENTIONS = 1000
MAX_NAME_CHARACTERS = 300
BATCH_CHARACTERS = 120_000
BATCH_MENTIONS = 1000
NOT_HELD_OUT = -1

_BREAKS = (
    re.compile(r".*\n", re.DOTALL),
    re.compile(r".*(\. |[。！？])", re.DOTALL),
    re.compile(r".*\s", re.DOTALL),
)
Item = TypeVar("Item")


class Section(NamedTuple):
    """A stretch of a document, with its mentions in reading order and the longer name that each is short for.

    `held_out` is the entity row of the held-out page that the text comes from.
    """

    text: str
    spans: Sequence[Span] = ()
    antecedents: Sequence[str | None] = ()
    held_out: int = NOT_HELD_OUT


def cuts(text: str) -> Iterator[Span]:
    """Stretches that cover the text, ending with a line, a sentence or a word where they can."""
    start = 0
    while len(text) - start > SECTION_CHARACTERS:
        limit = start + SECTION_CHARACTERS
        found = (pattern.match(text, limit - SECTION_CHARACTERS // 4, limit) for pattern in _BREAKS)
        end = next((match.end() for match in found if match), limit)
        yield start, end
        start = end
    yield start, len(text)


class Chunk(NamedTuple):
    """One of the `cuts` of a document's text."""

    document: int
    start: int
    text: str


def batched_chunks(texts: Sequence[str]) -> Iterator[list[Chunk]]:
    """The texts that are not empty, cut to a bounded size and grouped."""
    return batched(
        (Chunk(number, start, text[start:end]), end - start, 0)
        for number, text in enumerate(texts)
        for start, end in cuts(text)
        if text
    )


def sections_of(text: str, spans: Sequence[Span], held_out: int = NOT_HELD_OUT) -> list[Section]:
    """The sections that hold these spans, which are sorted. Coreference reaches across all of them."""
    spans = [
        (start, end if end - start < MAX_NAME_CHARACTERS else start + MAX_NAME_CHARACTERS)
        for start, end in spans
    ]
    longer = antecedents([text[start:end] for start, end in spans])
    sections, first = [], 0
    for start, end in cuts(text):
        while first < (stop := min(bisect_left(spans, (end,), first), first + SECTION_MENTIONS)):
            inside = (
                [(left - start, right - start) for left, right in spans[first:stop]]
                if start
                else spans[first:stop]
            )
            reach = max(end, start + max(map(itemgetter(1), inside)))
            sections.append(Section(text[start:reach], inside, longer[first:stop], held_out))
            first = stop
    return sections


def batched(items: Iterable[tuple[Item, int, int]]) -> Iterator[list[Item]]:
    """Group `(item, characters, mentions)` into batches large enough to spread NumPy's overhead."""
    batch, characters, mentions = [], 0, 0
    for item, more_characters, more_mentions in items:
        batch.append(item)
        characters, mentions = characters + more_characters + 50, mentions + more_mentions
        if characters >= BATCH_CHARACTERS or mentions >= BATCH_MENTIONS:
            yield batch
            batch, characters, mentions = [], 0, 0
    if batch:
        yield batch


def batched_sections(sections: Iterable[Section]) -> Iterator[list[Section]]:
    return batched((section, len(section.text), len(section.spans)) for section in sections)

"""What every source of links does, and what passes between the sources."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice, repeat
from typing import NamedTuple, Protocol

import numpy as np

from liel_assets.compute.arrays import Floats, Ints, offsets_of
from liel_assets.compute.compiling import kernel
from liel_assets.compute.lazy import lazy
from liel_assets.linking.batches.sections import Section, batched_sections, sections_of
from liel_assets.linking.models.ranking import NIL, TIE, Ranking
from liel_assets.linking.reading.reading import Reading, Readings
from liel_assets.linking.spans import Mention
from liel_assets.options import LinkOptions
from liel_assets.store.rows import Rows
from liel_assets.store.types import UNKNOWN


class Mentions(NamedTuple):
    """The mentions that are ranked together, each with its reading, in the order of their `sections`."""

    each: list[tuple[Reading, Mention]]
    sections: list[Section]
    readings: Readings


def mention_batches(readings: Readings, mentions: Sequence[Sequence[Mention]]) -> Iterator[Mentions]:
    """Each reading's mentions are distinct and in reading order."""
    pairs = list(zip(readings.each, mentions, strict=True))
    waiting = chain.from_iterable(zip(repeat(reading), its) for reading, its in pairs)
    sections = (
        section
        for reading, its in pairs
        for section in sections_of(reading.text, [mention[:2] for mention in its], reading.held_out)
    )
    for batch in batched_sections(sections):
        yield Mentions(list(islice(waiting, sum(len(each.spans) for each in batch))), batch, readings)


@dataclass
class SourceRanking(Ranking):
    """A ranking of the directory's entities, in which NIL leaves a mention to the sources before.

    `support` is an option's probability together with that of its namesakes in a catalogue, and is what the
    threshold applies to. `types` has each mention's type, as the text and the wiki suggest it.
    """

    support: Floats
    types: Ints

    @classmethod
    def certain(cls, entities: Ints) -> "SourceRanking":
        """One option for each mention."""
        each, ones = np.arange(len(entities)), np.ones(len(entities))
        return cls(each, each, entities, ones, ones, dict, ones, np.full(len(entities), UNKNOWN))

    @lazy
    def best(self) -> Ints:
        """The place of each query's answer."""
        return preferred(self.owner, self.preference, len(self.query))

    def options_by_mention(self) -> tuple[Ints, Ints]:
        """A mention and a place for each of its options."""
        return self.options_of(np.arange(len(self.query)))

    def options_of(self, mentions: Ints) -> tuple[Ints, Ints]:
        """For each option of these mentions: which of them it is of, and its place."""
        return Rows(offsets_of(np.bincount(self.owner))).take(self.query.take(mentions))

    @property
    def is_silent(self) -> bool:
        return bool((self.entity == NIL).all())


@kernel(boundscheck=True)
def preferred(owner: Ints, preference: Floats, most_queries: int) -> Ints:
    """`[queries]`: the place of each query's preferred option, from `[options]` sorted by `owner`."""
    best, query = np.empty(most_queries, np.int64), -1
    for at in range(len(owner)):
        if owner[at] != query or preference[at] > preference[best[query]] + TIE:
            query = owner[at]
            best[query] = at
    return best[: query + 1]


class Source(Protocol):
    """The wiki, a catalogue or the corrections. Each may take what the sources before it say as evidence."""

    def propose(
        self, readings: Readings, earlier: Sequence[Sequence[Mention]], options: LinkOptions
    ) -> list[list[Mention]]:
        """For each reading, the spans that may be mentions. Where spans are given, those are the `earlier` ones."""

    def rank(self, mentions: Mentions, earlier: SourceRanking | None) -> SourceRanking:
        """The candidates of each mention."""

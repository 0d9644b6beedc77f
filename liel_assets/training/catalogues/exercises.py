"""Texts with known answers, as the linker shows them to a catalogue's networks."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from liel_assets.catalogue.index import Catalogue
from liel_assets.compute.arrays import Bools, Floats, Ints, offsets_of, pack, ranges
from liel_assets.compute.lazy import lazy
from liel_assets.documents import Document, Span
from liel_assets.linking.batches.sections import Chunk
from liel_assets.linking.models.network import Features
from liel_assets.linking.reading.reading import Reading, Readings
from liel_assets.linking.sources.catalogue.ranking import Chooser, EntryChoices
from liel_assets.linking.sources.catalogue.source import spots_in
from liel_assets.linking.sources.catalogue.spotting import Spots
from liel_assets.linking.sources.catalogue.wording import Wording
from liel_assets.linking.sources.directory import Directory
from liel_assets.linking.sources.source import mention_batches
from liel_assets.linking.sources.wiki import WikiSource, readings_of
from liel_assets.linking.spans import Mention, words_of
from liel_assets.options import LinkOptions
from liel_assets.training.labelled import Label

_INSIDE_WEIGHT = 2


class Marked(NamedTuple):
    """A text with `labels`, which are sorted and lead to a catalogue's rows or to NIL.

    `mentions` are all its mentions, labelled or not, but for those in the stretches that are `unsure`.
    `page` is the id of the held-out page that it comes from.
    """

    text: str
    labels: Sequence[Label]
    mentions: Sequence[Span]
    unsure: Sequence[Span] = ()
    page: int | None = None


class Solved(NamedTuple):
    """The options of some queries, as `choices_of` takes them. `weights` has one for each query."""

    features: Features
    query: Ints
    is_gold: Bools
    weights: Floats

    def take(self, places: Ints) -> "Solved":
        features = {name: column.take(places) for name, column in self.features.items()}
        return Solved(features, self.query.take(places), self.is_gold.take(places), self.weights)


class JudgedSpots(NamedTuple):
    """`mentions` are the `[2, mentions]` starts and ends of the true ones, in the joined texts of the `chunks`.

    A spot inside a longer one that is a mention would lose to it, and so is not `telling`.
    Any other that `is_inside` a longer mention is the false link that users mind most.
    """

    chunks: list[Chunk]
    wording: Wording
    spots: Spots
    mentions: Ints
    is_mention: Bools
    is_telling: Bools
    is_inside: Bools

    def solved(self) -> Solved:
        each = np.arange(len(self.is_mention))
        return Solved(
            self.spots.features, each, self.is_mention, np.where(self.is_inside, _INSIDE_WEIGHT, 1)
        ).take(each[self.is_telling])


class Question(NamedTuple):
    """A batch of mentions, with the `gold` row of each."""

    chooser: Chooser
    gold: Ints

    def solved(self, choices: EntryChoices) -> Solved:
        """A name that recurs in a text is little more evidence than one that does not."""
        names = [(id(reading), reading.name(mention)) for reading, mention in self.chooser.mentions.each]
        counts = Counter(names)
        weights = np.array([counts[name] for name in names]) ** -0.5
        return Solved(
            choices.features, choices.mention, choices.entity == self.gold.take(choices.mention), weights
        )


class Exercises:
    """With `without_case`, spots are sought as in a script that has none."""

    def __init__(self, texts: Sequence[Marked], wiki: WikiSource | None, without_case: bool = False) -> None:
        self.texts, self.wiki, self._without_case = texts, wiki, without_case

    @lazy
    def given(self) -> Readings:
        spans = (tuple(label[:2] for label in each.labels) for each in self.texts)
        return readings_of(
            [Document(each.text, its, None, each.page) for each, its in zip(self.texts, spans, strict=True)],
            self.wiki,
        )

    @lazy
    def _raw(self) -> Readings:
        return readings_of([Document(each.text, None, None, each.page) for each in self.texts], self.wiki)

    @lazy
    def _proposed(self) -> list[list[Mention]]:
        none: list[list[Mention]] = [[] for _ in self.texts]
        return self.wiki.propose(self._raw, none, LinkOptions()) if self.wiki else none

    def spots(self, catalogue: Catalogue) -> Iterator[JudgedSpots]:
        texts = [
            each.text.lower() if self._without_case and each.text.isascii() else each.text
            for each in self._raw.each
        ]
        for chunks, wording, spots in spots_in(catalogue, self._raw, texts, self._proposed):
            mentions, unsure = (self._joined(field, chunks, wording) for field in ("mentions", "unsure"))
            terms = wording.terms
            runs = pack(terms.ends.searchsorted(mentions[0], "right"), terms.starts.searchsorted(mentions[1]))
            is_mention = np.isin(pack(*spots.runs), runs)
            reach = np.zeros(len(terms.texts.codes), np.int64)
            np.maximum.at(reach, spots.starts[is_mention], spots.ends[is_mention])
            is_unsure = np.zeros(len(reach), np.bool_)
            is_unsure[ranges(unsure[0], unsure[1] - unsure[0])] = True
            sure = offsets_of(~is_unsure)
            is_telling = (np.maximum.accumulate(reach).take(spots.starts) < spots.ends) & (
                sure.take(spots.ends) > sure.take(spots.starts)
            )
            np.maximum.at(reach, *mentions)
            is_inside = ~is_mention & (np.maximum.accumulate(reach).take(spots.starts) >= spots.ends)
            yield JudgedSpots(
                chunks, wording, spots, mentions, is_mention, is_mention | is_telling, is_inside
            )

    def _joined(self, field: str, chunks: Sequence[Chunk], wording: Wording) -> Ints:
        """`[2, spans]`: where a field's spans are in the joined chunks."""
        spans = []
        for chunk, shift in zip(chunks, wording.terms.texts.starts.tolist(), strict=True):
            reading = self._raw.each[chunk.document]
            for start, end in (
                _in_view(reading, span) for span in getattr(self.texts[chunk.document], field)
            ):
                if chunk.start <= start < end <= chunk.start + len(chunk.text):
                    spans.append((start - chunk.start + shift, end - chunk.start + shift))
        return np.array(spans, np.int64).reshape(-1, 2).T

    def given_questions(self, catalogue: Catalogue, are_cells: bool = False) -> Iterator[Question]:
        pairs = zip(self.given.each, self.texts, strict=True)
        gold = [
            dict(zip(reading.given or (), (label.entity for label in text.labels), strict=True))
            for reading, text in pairs
        ]
        return self._questions(catalogue, self.given._replace(are_cells=are_cells), gold)

    def found_questions(self, catalogue: Catalogue, spotted: Sequence[JudgedSpots]) -> Iterator[Question]:
        """About the labels that the wiki or the catalogue finds in the raw text."""
        found = [
            {words_of(reading.text, each): each for each in its}
            for reading, its in zip(self._raw.each, self._proposed, strict=True)
        ]
        for chunks, wording, spots, *_ in spotted:
            owners, shifts = (
                wording.terms.owner.take(spots.runs.first).tolist(),
                wording.terms.texts.starts.tolist(),
            )
            for owner, start, end in zip(owners, spots.starts.tolist(), spots.ends.tolist(), strict=True):
                span = start + (shift := chunks[owner].start - shifts[owner]), end + shift
                found[chunks[owner].document].setdefault(span, Mention(*span, 1.0, is_name=False))
        gold = [
            {
                mention: label.entity
                for label in text.labels
                if (mention := its.get(_in_view(reading, label[:2])))
            }
            for reading, text, its in zip(self._raw.each, self.texts, found, strict=True)
        ]
        return self._questions(catalogue, self._raw, gold)

    def _questions(
        self, catalogue: Catalogue, readings: Readings, gold: Sequence[dict[Mention, int]]
    ) -> Iterator[Question]:
        """An abbreviation is answered by its long form, and so is no question of its own."""
        directory = Directory(self.wiki.index if self.wiki else None, [catalogue])
        asked = [
            sorted(its.keys() & reading.answered_by(list(its)), key=lambda mention: mention[:2])
            for reading, its in zip(readings.each, gold, strict=True)
        ]
        rows = (its[mention] for its, mentions in zip(gold, asked, strict=True) for mention in mentions)
        for batch in mention_batches(readings, asked):
            earlier = self.wiki.rank(batch, None) if self.wiki else None
            earlier = earlier and replace(earlier, entity=directory.standing_for(earlier.entity))
            yield Question(
                Chooser(catalogue, directory, batch, earlier),
                np.fromiter(islice(rows, len(batch.each)), np.int64),
            )


def _in_view(reading: Reading, span: Span) -> Span:
    return words_of(reading.text, Mention(*reading.view.from_source(*span)))

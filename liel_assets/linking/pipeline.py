"""The way of a text: one reading, each source's spans, one choice among them, one ranking, and the links."""

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import replace
from operator import itemgetter
from pathlib import Path
from typing import Self

import numpy as np

from liel_assets.catalogue.index import has_catalogue
from liel_assets.catalogue.rules import Correction, load_corrections
from liel_assets.documents import Document, Span
from liel_assets.errors import LielError
from liel_assets.linking.answers.answers import Answer, answers_of
from liel_assets.linking.answers.links import links_of
from liel_assets.linking.answers.matches import as_matches
from liel_assets.linking.answers.merging import merged
from liel_assets.linking.reading.reading import Reading, Readings
from liel_assets.linking.sources.catalogue.model import CatalogueModel
from liel_assets.linking.sources.catalogue.source import CatalogueSource
from liel_assets.linking.sources.corrections import Corrections
from liel_assets.linking.sources.directory import Directory
from liel_assets.linking.sources.overlay import Overlay
from liel_assets.linking.sources.source import Mentions, Source, SourceRanking, mention_batches
from liel_assets.linking.sources.wiki import WikiSource, readings_of
from liel_assets.linking.spans import Mention, choose_spans, words_of
from liel_assets.options import LinkOptions
from liel_assets.results import Link


class Pipeline:
    """`kept` is a release's folder of what the user built into it. The overlay's files come on top of that.

    `lang` is the language of the texts where there is no wiki to say it. Corrections may name the `kb`.
    """

    def __init__(
        self,
        wiki: WikiSource | None,
        models: Path | None,
        kept: Path | None,
        overlay: Overlay,
        lang: str,
        kb: str,
    ) -> None:
        index, self.wiki = wiki.index if wiki else None, wiki
        self._uncorrected: list[Source] = [wiki] if wiki else []
        if overlay.entities or has_catalogue(kept):
            model = CatalogueModel.load(models)
            catalogues = overlay.catalogues(kept, index.lang if index else lang, index, model)
            self.directory = Directory(index, catalogues, overlay.entity_fields)
            self._uncorrected += [
                CatalogueSource(each, self.directory, model) for each in self.directory.catalogues
            ]
        elif wiki:
            self.directory = Directory(index, [], overlay.entity_fields)
        else:
            raise LielError("Without a wiki there is nothing to link to. Give a catalogue with `--entities`.")
        self._kb = kb
        self.corrections = self._corrections(load_corrections(kept), overlay.correction_rows)
        self._only = np.array(overlay.wanted_entities(self.directory), np.int64) if overlay.only else None

    def link(
        self, documents: Sequence[Document], options: LinkOptions, are_cells: bool = False
    ) -> Iterator[list[Link]]:
        readings = readings_of(documents, self.wiki)
        readings = readings._replace(are_cells=True) if are_cells else readings
        mentions = list(map(_chosen, readings.each, self._proposals(readings, options)))
        answered_by = list(map(Reading.answered_by, readings.each, mentions))
        asked = [sorted(set(each), key=itemgetter(0, 1)) for each in answered_by]
        answers = (
            answer for batch in mention_batches(readings, asked) for answer in self._answers(batch, options)
        )
        wanted = replace(options, types=()) if are_cells else options  # every cell has a link
        for reading, its, its_asked, distinct in zip(
            readings.each, mentions, answered_by, asked, strict=True
        ):
            yield links_of(reading, its, its_asked, dict(zip(distinct, answers, strict=False)), wanted)

    def with_corrections(self, rows: Sequence[Correction]) -> Self:
        """The same, with these in place of the overlay's."""
        other = copy(self)
        other.corrections = self._corrections(self.corrections.kept, rows)
        return other

    def corrected_spans(self, document: Document, options: LinkOptions) -> dict[Span, Correction]:
        if not self.corrections:
            return {}
        readings = readings_of([document], self.wiki)
        [reading], [proposals] = readings.each, self._proposals(readings, options)
        return {
            reading.view.to_source(each.start, each.end): each.correction
            for each in _chosen(reading, proposals)
            if each.correction
        }

    @property
    def _sources(self) -> list[Source]:
        return [*self._uncorrected, self.corrections] if self.corrections else self._uncorrected

    def _corrections(self, kept: Sequence[Correction], rows: Sequence[Correction]) -> Corrections:
        holding = [each for each in rows if each.holds_in(self._kb, self.wiki is not None)]
        return Corrections(self.directory, kept, holding)

    def _proposals(self, readings: Readings, options: LinkOptions) -> list[list[Mention]]:
        proposals = [list(each.given or ()) for each in readings.each]
        for source in self._sources:
            for so_far, more in zip(proposals, source.propose(readings, proposals, options), strict=True):
                so_far += more
        return proposals

    def _answers(self, mentions: Mentions, options: LinkOptions) -> list[Answer]:
        ranking = self._ranking(mentions)
        if mentions.readings.are_cells:
            ranking = as_matches(ranking, self.directory, self._only, options)
        return answers_of(ranking, self.directory, self._only, options)

    def _ranking(self, mentions: Mentions) -> SourceRanking:
        ranking = None
        for source in self._sources:
            its = source.rank(mentions, ranking)
            if self.directory.catalogues:
                its = replace(its, entity=self.directory.standing_for(its.entity))
            ranking = its if ranking is None else merged(ranking, its)
        assert ranking is not None
        return ranking


def _chosen(reading: Reading, proposals: list[Mention]) -> list[Mention]:
    """Given spans stay as they are, and only take on what a correction says of them."""
    if reading.given is None:
        defined = reading.defined_names(proposals) if reading.definitions else []
        return choose_spans(reading.text, proposals + defined)
    corrected = {words_of(reading.text, each): each.entity for each in proposals[len(reading.given) :]}
    if not corrected:
        return reading.given
    return [each._replace(entity=corrected.get(words_of(reading.text, each))) for each in reading.given]

"""The wiki as a source. It also knows how its language is written, and so makes the readings."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from liel_assets.compute.arrays import Ints
from liel_assets.compute.lazy import lazy
from liel_assets.documents import Document
from liel_assets.errors import LielError
from liel_assets.linking.batches.batch import Batch
from liel_assets.linking.batches.sections import NOT_HELD_OUT, Section
from liel_assets.linking.mentions.casing import restore_case
from liel_assets.linking.mentions.detection import Detector
from liel_assets.linking.mentions.words import Reader
from liel_assets.linking.models.loading import is_from_a_paper, load_model
from liel_assets.linking.reading.reading import Reading, Readings
from liel_assets.linking.sources.cells.parts import read_cells
from liel_assets.linking.sources.cells.ranking import ranking_of_cells
from liel_assets.linking.sources.cells.typos import alphabet_of
from liel_assets.linking.sources.source import Mentions, SourceRanking
from liel_assets.linking.spans import Mention
from liel_assets.linking.types.tagger import mention_types
from liel_assets.linking.weights import read_weights
from liel_assets.options import LinkOptions
from liel_assets.store import lookup
from liel_assets.store.index import Index
from liel_assets.text.texts import Texts, tokens_of
from liel_assets.text.view import View


class WikiSource:
    def __init__(self, index: Path, models: Path | None, model: str = "joint") -> None:
        self._model = load_model(model, models)
        self.index = Index(index)
        if is_from_a_paper(model) and not self.index.has_paper_tables:
            raise LielError(
                f"This release of {self.index.name} was exported with --joint-only, so it lacks what the model "
                f"'{model}' reads. Use joint or prior, or export it again without that option."
            )
        self._detector = Detector.from_json(read_weights(models, "detector")["weights"])

    def read(self, documents: Sequence[Document]) -> Readings:
        views = [View(each.text, each.spans or (), self._keeps_hyphens) for each in documents]
        reader = Reader(self.index)
        texts = restore_case(reader, self._detector.casing, [view.text or " " for view in views])
        return Readings(
            list(map(Reading, documents, views, texts, map(self._held_out_row, documents))), reader
        )

    def restore_case(self, text: str) -> str:
        return restore_case(Reader(self.index), self._detector.casing, [text])[0]

    def propose(
        self, readings: Readings, earlier: Sequence[Sequence[Mention]], options: LinkOptions
    ) -> list[list[Mention]]:
        assert readings.reader
        unmarked = [each for each in readings.each if each.given is None]
        if not unmarked:
            return [[] for _ in readings.each]
        texts = [Section(each.text, held_out=each.held_out) for each in unmarked]
        written = [each.view.text or " " for each in unmarked]
        found = iter(
            self._detector.find(readings.reader, texts, written, options.concepts, options.threshold)
        )
        spans = (next(found) if each.given is None else {} for each in readings.each)
        return [[Mention(*span, each[span]) for span in sorted(each)] for each in spans]

    def rank(self, mentions: Mentions, earlier: SourceRanking | None) -> SourceRanking:
        if not mentions.readings.are_cells:
            return self._ranked(Batch(self.index, mentions.sections, mentions.readings.texts))
        typed = [(reading.text[: each.end], reading.text[each.end :]) for reading, each in mentions.each]
        cells = read_cells(self.index, self._alphabet, typed)
        batch = Batch(self.index, [each.section for each in cells])
        return ranking_of_cells(cells, batch, self._ranked(batch))

    @lazy
    def _alphabet(self) -> Ints:
        return alphabet_of(self.index)

    def _ranked(self, batch: Batch) -> SourceRanking:
        ranking = self._model.rank(batch)
        return SourceRanking(
            **vars(ranking), support=ranking.probability, types=mention_types(batch, ranking)
        )

    def _keeps_hyphens(self, halves: Sequence[tuple[str, str]]) -> list[bool]:
        """A hyphen stays where both halves are far commoner words than the two together: "Berlin-based"."""
        spellings = Texts.of([each for left, right in halves for each in (left, right, left + right)])
        vocabulary = self.index.vocabulary
        left, right, whole = (
            vocabulary.frequencies(vocabulary.ids(tokens_of(spellings.keys()))).reshape(-1, 3).T
        )
        return list(np.minimum(left, right) > 20 * whole + vocabulary.total / 200_000)

    def _held_out_row(self, document: Document) -> int:
        page = document.held_out_page
        row = None if page is None else lookup.row_of_page(self.index, page)
        return NOT_HELD_OUT if row is None else row


def readings_of(documents: Sequence[Document], wiki: WikiSource | None) -> Readings:
    """Without a wiki, nothing can say which capitals a text should have."""
    if wiki is not None:
        return wiki.read(documents)
    views = [View(each.text, each.spans or ()) for each in documents]
    return Readings(
        [Reading(each, view, view.text or " ") for each, view in zip(documents, views, strict=True)]
    )

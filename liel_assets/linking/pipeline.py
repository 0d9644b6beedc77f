"""The way of a text through a wiki's index: its mentions, their answers, and clusters for the unknown ones."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from liel_assets.linking import lookup
from liel_assets.linking.answers import Answer, answers_of
from liel_assets.linking.batch import Batch
from liel_assets.linking.clustering import cluster_ids
from liel_assets.linking.documents import Document, Span
from liel_assets.linking.mentions.casing import restore_case
from liel_assets.linking.mentions.detection import Detector
from liel_assets.linking.models.loading import load_model
from liel_assets.linking.results import Link
from liel_assets.linking.sections import NOT_HELD_OUT, Section, batched_sections, sections_of
from liel_assets.linking.weights import read_weights
from liel_assets.store.index import Index


@dataclass(frozen=True)
class Options:
    top: int
    explain: bool
    concepts: bool
    threshold: float
    types: frozenset[str] | None = None
    titles_in: str | None = None


class Pipeline:
    def __init__(self, index: Path, models: Path | None, model: str) -> None:
        self._model = load_model(model, models)
        self.index = Index(index)
        self._detector = Detector.from_json(read_weights(models, "detector")["weights"])

    def link(self, documents: Sequence[Document], options: Options) -> Iterator[list[Link]]:
        texts = restore_case(self.index, [document.text for document in documents])
        pages = [self._held_out_row(document) for document in documents]
        unmarked = [
            Section(text, held_out=page)
            for text, page, each in zip(texts, pages, documents, strict=True)
            if each.spans is None
        ]
        detected = iter(self._detector.find(self.index, unmarked, options.concepts))
        confidences = [
            next(detected) if each.spans is None else dict.fromkeys(each.spans, 1.0) for each in documents
        ]
        spans = [sorted(each) for each in confidences]

        sections = (
            section for each in zip(texts, spans, pages, strict=True) for section in sections_of(*each)
        )
        answers = (answer for batch in batched_sections(sections) for answer in self._answer(batch, options))
        for document, text, in_order, confidence in zip(documents, texts, spans, confidences, strict=True):
            answered = {span: next(answers) for span in in_order}
            if document.spans is None:
                answered = {
                    span: answer
                    for span, answer in answered.items()
                    if confidence[span] * answer.score >= options.threshold
                }
            yield self._assemble(document, text, answered)

    def _held_out_row(self, document: Document) -> int:
        row = (
            None if document.held_out_page is None else lookup.row_of_page(self.index, document.held_out_page)
        )
        return NOT_HELD_OUT if row is None else row

    def _answer(self, sections: Sequence[Section], options: Options) -> list[Answer]:
        batch = Batch(self.index, sections)
        return answers_of(batch, self._model.rank(batch), options.top, options.explain)

    def _assemble(self, document: Document, restored: str, answered: dict[Span, Answer]) -> list[Link]:
        unknown = [span for span, answer in answered.items() if answer.title is None]
        clusters = dict(
            zip(unknown, cluster_ids(document, [restored[start:end] for start, end in unknown]), strict=True)
        )
        links = []
        for span in answered if document.spans is None else document.spans:
            text = document.text[span[0] : span[1]]
            links.append(Link(*span, text, cluster=clusters.get(span), **answered[span]._asdict()))
        return links

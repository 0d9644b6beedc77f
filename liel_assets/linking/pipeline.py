"""The way of a text through a wiki's index: its mentions, their answers, and clusters for the unknown ones."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from liel_assets.documents import Document, Span
from liel_assets.linking.answers.choosing import Answer, answers_of
from liel_assets.linking.answers.cluster_ids import cluster_ids
from liel_assets.linking.batches.batch import Batch
from liel_assets.linking.batches.sections import NOT_HELD_OUT, Section, batched_sections, sections_of
from liel_assets.linking.mentions.casing import restore_case
from liel_assets.linking.mentions.detection import Detector
from liel_assets.linking.mentions.words import Reader
from liel_assets.linking.models.loading import load_model
from liel_assets.linking.reading.reading import Reading
from liel_assets.linking.weights import read_weights
from liel_assets.options import LinkOptions
from liel_assets.results import Link
from liel_assets.store import lookup
from liel_assets.store.index import Index
from liel_assets.text.texts import Texts, tokens_of
from liel_assets.text.view import View


class Pipeline:
    def __init__(self, index: Path, models: Path | None, model: str) -> None:
        self._model = load_model(model, models)
        self.index = Index(index)
        self._detector = Detector.from_json(read_weights(models, "detector")["weights"])

    def link(self, documents: Sequence[Document], options: LinkOptions) -> Iterator[list[Link]]:
        views = [View(each.text, each.spans or (), self._keeps_hyphens) for each in documents]
        reader = Reader(self.index)
        texts = restore_case(reader, self._detector.casing, [view.text or " " for view in views])
        pages = [self._held_out_row(document) for document in documents]
        unmarked = [
            Section(text, held_out=page)
            for text, page, each in zip(texts, pages, documents, strict=True)
            if each.spans is None
        ]
        found = iter(self._detector.find(reader, unmarked, options.concepts, options.threshold))
        given = [
            [_in_view(view, span) for span in each.spans or ()]
            for each, view in zip(documents, views, strict=True)
        ]
        readings = [
            Reading(text, dict(next(found)), is_given=False)
            if each.spans is None
            else Reading(text, dict.fromkeys(spans), is_given=True)
            for each, spans, text in zip(documents, given, texts, strict=True)
        ]
        sections = (
            section
            for reading, page in zip(readings, pages, strict=True)
            for section in sections_of(reading.text, reading.asked, page)
        )
        answers = (
            answer for batch in batched_sections(sections) for answer in self._answer(reader, batch, options)
        )
        for document, view, spans, reading in zip(documents, views, given, readings, strict=True):
            if document.spans is None:
                pairs = [(view.to_source(*span), span) for span in reading.answered_by]
            else:
                pairs = list(zip(document.spans, spans, strict=True))
            yield _links(
                document, pairs, reading, dict(zip(reading.asked, answers, strict=False)), options.threshold
            )

    def restore_case(self, texts: Sequence[str]) -> list[str]:
        return restore_case(Reader(self.index), self._detector.casing, texts)

    def _keeps_hyphens(self, halves: Sequence[tuple[str, str]]) -> list[bool]:
        """A hyphen stays where both halves are far commoner words than the two together: "Berlin-based"."""
        spellings = Texts.of([each for left, right in halves for each in (left, right, left + right)])
        vocabulary = self.index.vocabulary
        left, right, whole = (
            vocabulary.frequencies(vocabulary.ids(tokens_of(spellings.keys()))).reshape(-1, 3).T
        )
        return list(np.minimum(left, right) > 20 * whole + vocabulary.total / 200_000)

    def _held_out_row(self, document: Document) -> int:
        row = (
            None if document.held_out_page is None else lookup.row_of_page(self.index, document.held_out_page)
        )
        return NOT_HELD_OUT if row is None else row

    def _answer(self, reader: Reader, sections: Sequence[Section], options: LinkOptions) -> list[Answer]:
        batch = Batch(self.index, sections, reader.texts)
        return answers_of(batch, self._model.rank(batch), options.top, options.explain)


def _in_view(view: View, span: Span) -> Span:
    """A given span that the view has nothing left of is still answered."""
    start, end = view.from_source(*span)
    return start if start < len(view.text) else max(len(view.text) - 1, 0), end


def _links(
    document: Document,
    pairs: list[tuple[Span, Span]],
    reading: Reading,
    answers: dict[Span, Answer],
    threshold: float,
) -> list[Link]:
    """`pairs` has each mention's span in the caller's text and in the view."""
    unknown = [span for span, answer in answers.items() if answer.title is None]
    names = [reading.text[start:end] for start, end in unknown]
    clusters = dict(zip(unknown, cluster_ids(document, names), strict=True))
    links = []
    for (start, end), span in pairs:
        asked, confidence = reading.answered_by[span], reading.mentions[span]
        title, url, qid, score, candidates, why, id, source, kind = answers[asked]
        if confidence is None or confidence * score >= threshold:
            text, cluster = document.text[start:end], clusters.get(asked)
            details = candidates, why, id, source, kind, None, confidence
            links.append(Link(start, end, text, title, url, qid, score, cluster, *details))
    return links

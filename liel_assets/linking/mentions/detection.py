"""Find mentions in raw text: score every proposed span with a network, and settle overlaps."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from liel_assets.arrays import Floats, Ints, sigmoid
from liel_assets.linking.bags import Bags
from liel_assets.linking.documents import Span
from liel_assets.linking.mentions.nouns import without_common_nouns
from liel_assets.linking.mentions.proposals import Proposals, propose
from liel_assets.linking.mentions.span_features import span_features
from liel_assets.linking.mentions.words import Words
from liel_assets.linking.models.network import Network
from liel_assets.linking.sections import NOT_HELD_OUT, Section, batched_pieces
from liel_assets.store.index import Index
from liel_assets.text.cldr import capitalises_nouns
from liel_assets.text.texts import Texts

DEFAULT_THRESHOLD = 0.12


@dataclass(frozen=True)
class Detector:
    """One network finds spans; the other restores capitals where a text's own cannot be trusted."""

    spans: Network
    casing: Network

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        return cls(Network.from_json(stored["spans"]), Network.from_json(stored["casing"]))

    def to_json(self) -> dict[str, Any]:
        return {"spans": self.spans.to_json(), "casing": self.casing.to_json()}

    def find(
        self, index: Index, documents: Sequence[Section], concepts: bool, threshold: float
    ) -> list[dict[Span, float]]:
        """For each document, spans that do not overlap, each with the probability that it is a mention.

        Spans that cannot reach the threshold are left out. Those that pass the default one stay, so that a stricter
        threshold takes no evidence from the others.
        """
        found: list[dict[Span, float]] = [{} for _ in documents]
        for pieces in batched_pieces([document.text for document in documents]):
            words = Words(index, Texts.of([piece.text for piece in pieces]))
            if not len(words):
                continue
            if capitalises_nouns(index.lang):
                words = without_common_nouns(words)
            held_out = np.array([documents[piece.document].held_out != NOT_HELD_OUT for piece in pieces])
            shifts = (np.array([piece.start for piece in pieces]) - words.texts.starts).tolist()
            spans = propose(words, held_out, concepts)
            confidence = sigmoid(self.spans(span_features(words, spans))).round(4)
            likely = np.flatnonzero(confidence >= min(threshold, DEFAULT_THRESHOLD))
            chosen = _without_months(words, spans, np.fromiter(_apart(spans, likely, confidence), np.int64))
            columns = (words.text[spans.first], spans.starts, spans.ends, confidence)
            for piece, start, end, value in zip(
                *(column[chosen].tolist() for column in columns), strict=True
            ):
                found[pieces[piece].document][start + shifts[piece], end + shifts[piece]] = value
        return found


def _apart(spans: Proposals, likely: Ints, confidence: Floats) -> Iterator[int]:
    """Take the best span, drop those that it overlaps, and repeat."""
    # A part of a name is often a name too, so the whole wins unless it is clearly less likely.
    order = likely[np.argsort(-(confidence * np.sqrt(spans.size))[likely], kind="stable")]
    taken = bytearray(int(spans.ends.max(initial=0)))
    for span, start, end in zip(
        order.tolist(), spans.starts[order].tolist(), spans.ends[order].tolist(), strict=True
    ):
        if taken.find(1, start, end) < 0:
            taken[start:end] = b"\1" * (end - start)
            yield span


def _without_months(words: Words, spans: Proposals, chosen: Ints) -> Ints:
    """A month's name by itself is a date, unless the text has a name that ends in it, as "Theresa May" does."""
    last, is_alone = spans.last[chosen], spans.size[chosen] == 1
    is_month = words.may_be_date[last]
    if not is_month.any():
        return chosen
    surnames = last[is_month & ~is_alone]
    known = Bags(len(words.texts), words.text[surnames], words.ids[surnames])
    return chosen[~is_month | (known.weight_of(words.text[last], words.ids[last]) > 0)]

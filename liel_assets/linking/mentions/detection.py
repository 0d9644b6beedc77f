"""Find mentions in raw text: score every proposed span with a network, and settle overlaps."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from liel_assets.compute.arrays import Bools, joined, rows_at, sigmoid
from liel_assets.documents import Span
from liel_assets.linking.batches.bags import Bags
from liel_assets.linking.batches.sections import NOT_HELD_OUT, Section, batched_chunks
from liel_assets.linking.mentions.casing import guessed_capitals
from liel_assets.linking.mentions.nouns import without_common_nouns
from liel_assets.linking.mentions.proposals import propose
from liel_assets.linking.mentions.span_features import span_features
from liel_assets.linking.mentions.tagging import ScoredSpans, tag_names
from liel_assets.linking.mentions.words import Reader, Words
from liel_assets.linking.models.network import Network
from liel_assets.linking.spans import best_apart, strength
from liel_assets.options import DEFAULT_THRESHOLD
from liel_assets.text.cldr import capitalises_nouns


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
        self,
        reader: Reader,
        documents: Sequence[Section],
        written: Sequence[str],
        concepts: bool,
        threshold: float,
    ) -> list[dict[Span, float]]:
        """For each document, spans that do not overlap, each with the probability that it is a mention.

        `written` has their texts before case was restored. Spans that cannot reach the threshold are left out. Those
        that pass the default one stay, so that a stricter threshold takes no evidence from the others.
        """
        found: list[dict[Span, float]] = [{} for _ in documents]
        for chunks in batched_chunks([document.text for document in documents]):
            words = reader.words([chunk.text for chunk in chunks])
            if not len(words):
                continue
            if capitalises_nouns(reader.index.lang):
                words = without_common_nouns(words)
            as_written = [written[each.document][each.start : each.start + len(each.text)] for each in chunks]
            is_guessed = guessed_capitals(words, [chunk.text for chunk in chunks], as_written)
            held_out = np.array([documents[chunk.document].held_out != NOT_HELD_OUT for chunk in chunks])
            shifts = (np.array([chunk.start for chunk in chunks]) - words.texts.starts).tolist()
            spans = self._scored(words, is_guessed, held_out, concepts, min(threshold, DEFAULT_THRESHOLD))
            starts, ends, confidence = _without_months(words, _apart(spans))
            chunk_of = words.texts.offsets.searchsorted(starts, side="right") - 1
            for chunk, start, end, value in zip(
                *(each.tolist() for each in (chunk_of, starts, ends, confidence)), strict=True
            ):
                found[chunks[chunk].document][start + shifts[chunk], end + shifts[chunk]] = value
        return found

    def _scored(
        self, words: Words, is_guessed: Bools, held_out: Bools, concepts: bool, at_least: float
    ) -> ScoredSpans:
        """Where the wiki has a tagger, names without case are its to find."""
        has_tagger = len(words.index.name_tagger) > 0
        spans, found = propose(words, held_out, concepts or has_tagger), []
        if has_tagger:
            found.append(tag_names(words, spans, at_least))
            spans = rows_at(spans, np.flatnonzero(concepts | (spans.is_name & ~words.caseless[spans.first])))
        if len(spans.first):
            scores = self.spans.of_table(span_features(words, is_guessed, spans, concepts))
            found.append(ScoredSpans(spans.starts, spans.ends, sigmoid(scores).round(4)))
        if not found:
            return ScoredSpans(spans.starts, spans.ends, np.zeros(0))
        scored = joined(found)
        return rows_at(scored, np.flatnonzero(scored.confidence >= at_least))


def _apart(spans: ScoredSpans) -> ScoredSpans:
    """The likeliest spans that do not overlap."""
    order = np.argsort(-strength(spans.confidence, spans.ends - spans.starts), kind="stable")
    chosen = best_apart(spans.starts.tolist(), spans.ends.tolist(), order.tolist())
    return rows_at(spans, np.array(chosen, np.int64))


def _without_months(words: Words, spans: ScoredSpans) -> ScoredSpans:
    """A month's name by itself is a date, unless the text has a name that ends in it, as "Theresa May" does."""
    first, last = (
        words.ends.searchsorted(spans.starts, side="right"),
        words.starts.searchsorted(spans.ends) - 1,
    )
    is_month = words.may_be_date[last]
    if not np.count_nonzero(is_month):
        return spans
    surnames = last[is_month & (last > first)]
    known = Bags(len(words.texts), words.text[surnames], words.ids[surnames])
    return rows_at(
        spans, np.flatnonzero(~is_month | (known.weight_of(words.text[last], words.ids[last]) > 0))
    )

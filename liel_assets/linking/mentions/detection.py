"""Find mentions in raw text: score every proposed span with a network, and settle overlaps."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from liel_assets.arrays import offsets_of
from liel_assets.linking.documents import Span
from liel_assets.linking.mentions.proposals import Proposals, propose
from liel_assets.linking.models.network import Network
from liel_assets.linking.sections import Section, batched, cuts
from liel_assets.store.index import Index

DEFAULT_THRESHOLD = 0.1
MIN_CONFIDENCE = 0.08  # spans below this are not linked, whatever the threshold


@dataclass(frozen=True)
class Detector:
    network: Network

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        return cls(Network.from_json(stored))

    def find(self, index: Index, documents: Sequence[Section], concepts: bool) -> list[dict[Span, float]]:
        """For each document, spans that do not overlap, each with the probability that it is a mention."""
        found: list[dict[Span, float]] = [{} for _ in documents]
        pieces = (
            ((number, start, document._replace(text=document.text[start:end])), end - start, 0)
            for number, document in enumerate(documents)
            for start, end in cuts(document.text)
        )
        for batch in batched(pieces):
            numbers, shifts, sections = zip(*batch, strict=True)
            joined_starts = offsets_of(np.array([len(section.text) + 1 for section in sections])).tolist()
            for section, start, end, confidence in self._choose(
                propose(index, sections), joined_starts[-1], concepts
            ):
                shift = shifts[section] - joined_starts[section]
                found[numbers[section]][start + shift, end + shift] = confidence
        return found

    def _choose(self, proposals: Proposals, length: int, concepts: bool) -> list[tuple[int, int, int, float]]:
        """Take the best span, drop those that it overlaps, and repeat."""
        features = proposals.features
        # Without capitals the network leans on rare words, and would miss a well-linked name of common ones.
        observed = (
            0.5 * features["links: probability"] * features["links: count"] * ~features["case: has case"]
        )
        confidence = np.maximum(0.5 + 0.5 * np.tanh(self.network(features) / 2), observed).round(6)
        likely = np.flatnonzero((confidence >= MIN_CONFIDENCE) & (proposals.is_name | concepts))
        # By probability alone, "England" would beat "Bank of England".
        expected_length = confidence * (proposals.ends - proposals.starts)
        order = likely[np.argsort(-expected_length[likely], kind="stable")]
        taken, chosen = bytearray(length), []
        columns = (proposals.section, proposals.starts, proposals.ends, confidence)
        for section, start, end, score in zip(*(column[order].tolist() for column in columns), strict=True):
            if taken.find(1, start, end) < 0:
                taken[start:end] = b"\1" * (end - start)
                chosen.append((section, start, end, score))
        return chosen

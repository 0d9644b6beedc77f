"""A catalogue as a source."""

from collections.abc import Iterator, Sequence

import numpy as np

from liel_assets.catalogue.index import Catalogue
from liel_assets.compute.arrays import Floats, Ints, sigmoid, sums
from liel_assets.compute.compiling import kernel
from liel_assets.linking.batches.sections import Chunk, batched_chunks
from liel_assets.linking.models.ranking import WithNil, probabilities
from liel_assets.linking.reading.reading import Reading, Readings
from liel_assets.linking.sources.catalogue.model import (
    Adjustment,
    CatalogueModel,
    adjusted_scores,
    evidence_of,
)
from liel_assets.linking.sources.catalogue.ranking import Chooser
from liel_assets.linking.sources.catalogue.spotting import Spots, spot_names
from liel_assets.linking.sources.catalogue.wording import Wording
from liel_assets.linking.sources.directory import Directory
from liel_assets.linking.sources.source import Mentions, SourceRanking
from liel_assets.linking.spans import Mention, Standing
from liel_assets.options import DEFAULT_THRESHOLD, LinkOptions
from liel_assets.store.types import UNKNOWN

_OPENING = {")": "(", "]": "["}
_NEGLIGIBLE = 5e-5  # a probability that rounds to 0


class CatalogueSource:
    def __init__(self, catalogue: Catalogue, directory: Directory, model: CatalogueModel) -> None:
        self.catalogue, self.directory, self.model = catalogue, directory, model
        self._adjustments: dict[str, Adjustment] = catalogue.about.get("adjustments", {})

    def propose(
        self, readings: Readings, earlier: Sequence[Sequence[Mention]], options: LinkOptions
    ) -> list[list[Mention]]:
        found: list[list[Mention]] = [[] for _ in earlier]
        texts = [each.text if each.given is None else "" for each in readings.each]
        for chunks, wording, spots in spots_in(self.catalogue, readings, texts, earlier):
            scores = adjusted_scores(self.model.spans, spots.features, self._adjustments.get("spans", {}))
            order = np.lexsort((-spots.ends, spots.starts))
            confidence = _unless_inside(spots.starts, spots.ends, sigmoid(scores), order).round(4)
            is_held = (
                spots.features["wiki: proposes a longer span"]
                + spots.features["wiki: proposes a span across its end"]
                > 0
            )
            is_listed = (confidence > 0.5) & ~is_held & ~spots.features["name: start"]
            chunk = wording.terms.owner.take(spots.runs.first)
            shifts = (np.array([each.start for each in chunks]) - wording.terms.texts.starts).take(chunk)
            kept = np.flatnonzero(confidence >= min(options.threshold, DEFAULT_THRESHOLD))
            columns = chunk, spots.starts + shifts, spots.ends + shifts, confidence, is_listed
            for at, start, end, value, listed in zip(
                *(each.take(kept).tolist() for each in columns), strict=True
            ):
                number, standing = chunks[at].document, Standing.LISTED if listed else Standing.LIKELY
                end = _with_closing_bracket(texts[number], start, end)
                found[number].append(Mention(start, end, value, is_name=False, standing=standing))
        return [
            its + _abbreviations(reading, its) if its and reading.definitions else its
            for reading, its in zip(readings.each, found, strict=True)
        ]

    def rank(self, mentions: Mentions, earlier: SourceRanking | None) -> SourceRanking:
        first, network = self.model.first, self.model.second_for(self.directory.wiki is not None)
        adjustment = self._adjustments.get("second", {})
        if mentions.readings.are_cells:
            first, network, adjustment = self.model.first_for_cells, self.model.cells, {}
        size, choices = (
            len(mentions.each),
            Chooser(self.catalogue, self.directory, mentions, earlier).shortlist(first),
        )
        scores = adjusted_scores(network, choices.features, adjustment)
        likelihood, _ = probabilities(choices.mention, scores, size)
        # Beside a wiki, a mention that no entry has a chance at keeps the wiki's answer as it is.
        kept = np.flatnonzero((likelihood >= _NEGLIGIBLE) | (earlier is None))
        (mention, entity, features), likelihood = choices.take(kept), likelihood.take(kept)
        none, is_namesake = 1 - sums(mention, likelihood, size), features["name: same words"]
        support = np.where(
            is_namesake, sums(mention, likelihood * is_namesake, size).take(mention), likelihood
        )
        options = WithNil(mention, self.directory.numbers_of(self.catalogue, entity), size)
        return SourceRanking(
            query=np.arange(size),
            owner=options.owner,
            entity=options.entity,
            probability=options.column(likelihood, none),
            preference=options.column(support + likelihood / 1000 + scores.take(kept) / 1e7, none),
            evidence=lambda: {
                group: options.column(values, 0)
                for group, values in evidence_of(network, features, adjustment).items()
            },
            support=options.column(support, none),
            types=np.full(size, UNKNOWN),
        )


def spots_in(
    catalogue: Catalogue, readings: Readings, texts: Sequence[str], earlier: Sequence[Sequence[Mention]]
) -> Iterator[tuple[list[Chunk], Wording, Spots]]:
    """For each batch of chunks of the readings' `texts`."""
    wiki = readings.reader.index if readings.reader else None
    for chunks in batched_chunks(texts):
        wording = Wording(catalogue, readings.texts([each.text for each in chunks]), wiki)
        if len(wording.terms):
            proposed = [
                each._replace(start=each.start - chunk.start + shift, end=each.end - chunk.start + shift)
                for chunk, shift in zip(chunks, wording.terms.texts.starts.tolist(), strict=True)
                for each in earlier[chunk.document]
                if each.is_name and chunk.start <= each.start < chunk.start + len(chunk.text)
            ]
            yield chunks, wording, spot_names(wording, proposed)


@kernel(boundscheck=True)
def _unless_inside(starts: Ints, ends: Ints, confidence: Floats, order: Ints) -> Floats:
    """`[spots]`, of which `order` has the longer of two with one start first.

    The network judges a spot given that no longer one around it is a mention.
    """
    alone = confidence.copy()
    for place, outer in enumerate(order):
        for inner in order[place + 1 :]:
            if starts[inner] >= ends[outer]:
                break
            if ends[inner] <= ends[outer] and ends[inner] - starts[inner] < ends[outer] - starts[outer]:
                alone[inner] = min(alone[inner], confidence[inner] * (1 - confidence[outer]))
    return alone


def _with_closing_bracket(text: str, start: int, end: int) -> int:
    closing = text[end : end + 1]
    is_open = closing in _OPENING and text.count(_OPENING[closing], start, end) > text.count(
        closing, start, end
    )
    return end + is_open


def _abbreviations(reading: Reading, spotted: Sequence[Mention]) -> list[Mention]:
    """A definition whose long form ends in a name, or whose abbreviation is one, makes mentions of both."""
    by_end: dict[int, float] = {}
    for each in spotted:
        by_end[each.end] = max(by_end.get(each.end, 0), each.confidence or 0)
    named = {
        each: confidence
        for each in reading.definitions
        if (confidence := by_end.get(each.end) or by_end.get(each.short_start + len(each.short)))
    }
    uses = ((span, named.get(defined)) for span, defined in reading.abbreviations(0, len(reading.text)))
    spans = [*(((each.start, each.end), confidence) for each, confidence in named.items()), *uses]
    return [Mention(*span, confidence, False, Standing.LISTED) for span, confidence in spans if confidence]

"""Lay a catalogue over the links that documents have so far."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise

import numpy as np

from liel_assets.catalogue.index import Catalogue
from liel_assets.compute.arrays import Floats, best_first, offsets_of
from liel_assets.documents import Document
from liel_assets.linking.answers.choosing import DECIMALS
from liel_assets.linking.batches.sections import batched
from liel_assets.linking.models.network import group_of
from liel_assets.linking.models.ranking import probabilities
from liel_assets.linking.own.context import Context
from liel_assets.linking.own.finding import add_found_mentions
from liel_assets.linking.own.passages import Mention, Passage, Reading
from liel_assets.linking.own.ranking import Choices, choices_for
from liel_assets.linking.own.rivalry import twins_of
from liel_assets.linking.own.spotting import spot_names
from liel_assets.linking.own.targets import Target, entity_of
from liel_assets.linking.own.weights import RANKING, SPOTTING, log_odds
from liel_assets.options import LinkOptions
from liel_assets.results import Candidate, Explanation, Link
from liel_assets.store.index import Index

_TARGETS_CACHED = 2**15


def passage_batches(readings: Sequence[Reading]) -> Iterator[list[Passage]]:
    return batched(
        (each, len(each.text), len(each.mentions)) for reading in readings for each in reading.passages()
    )


class CatalogueLayer:
    def __init__(self, catalogue: Catalogue, wiki: Index | None) -> None:
        self.catalogue, self._wiki = catalogue, wiki
        learnt = catalogue.about.get("weights", {})
        self.spotting, self.ranking = (
            SPOTTING | learnt.get("spotting", {}),
            RANKING | learnt.get("ranking", {}),
        )
        self.target = lru_cache(_TARGETS_CACHED)(lambda row: Target.of(entity_of(catalogue, row, wiki)))

    def link(
        self, documents: Sequence[Document], links: Sequence[list[Link]], options: LinkOptions
    ) -> list[list[Link]]:
        readings = list(map(Reading, documents, links))
        for passages in passage_batches(readings):
            context = Context([passage.text for passage in passages], self._wiki)
            if not all(passage.reading.is_given for passage in passages):
                add_found_mentions(passages, spot_names(self.catalogue, context), self.spotting, context)
            if any(passage.mentions for passage in passages):
                self._answer(passages, choices_for(self.catalogue, passages, context), options)
        return [reading.links() for reading in readings]

    def _answer(self, passages: Sequence[Passage], choices: Choices, options: LinkOptions) -> None:
        mentions = [(passage.reading, mention) for passage in passages for mention in passage.mentions]
        if len(self.catalogue["twins.entity"]):
            self._replace_twins([mention for _, mention in mentions])
        scores = log_odds(choices.features, self.ranking)
        likelihood, none = probabilities(choices.mention, scores, len(mentions))
        order = best_first(choices.mention, scores)
        bounds = pairwise(offsets_of(np.bincount(choices.mention, minlength=len(mentions))).tolist())
        entities, likelihoods = choices.entity.take(order).tolist(), likelihood.take(order).tolist()
        evidence = self._evidence(choices, order) if options.explain else {}
        for (reading, mention), (first, stop), of_none in zip(mentions, bounds, none.tolist(), strict=True):
            link = mention.rival
            if first < stop and (likelihoods[first] >= 10**-DECIMALS or options.top):
                shown = min(stop, first + max(options.top, 2))
                ranked = [(self.target(entities[at]), likelihoods[at]) for at in range(first, shown)]
                link = _decided(reading, mention, ranked, of_none, options)
                if link and options.explain and ranked[0][1] > of_none:
                    link = replace(link, explanation=_explained(mention, ranked, of_none, evidence, first))
            reading.answer(mention, link, options.threshold)

    def _replace_twins(self, mentions: Sequence[Mention]) -> None:
        """An entry takes the place of the wiki's entity that it is the same as."""

        def own_candidates(candidates: Sequence[Candidate]) -> Iterator[Candidate]:
            for each, row in zip(candidates, twins_of(self.catalogue, candidates).tolist(), strict=True):
                yield each if row < 0 else _candidate(self.target(row), each.score)

        twins = twins_of(self.catalogue, [mention.rival for mention in mentions]).tolist()
        for mention, row in zip(mentions, twins, strict=True):
            if mention.rival and row >= 0:
                mention.rival = self.target(row).instead_of(mention.rival)
            if mention.rival and mention.rival.candidates:
                mention.rival = replace(
                    mention.rival, candidates=tuple(own_candidates(mention.rival.candidates))
                )

    def _evidence(self, choices: Choices, order: np.ndarray) -> dict[str, Floats]:
        groups: dict[str, Floats] = {}
        for name, column in choices.features.items():
            groups[group_of(name)] = groups.get(group_of(name), 0) + self.ranking[name] * column.take(order)
        return groups


def _decided(
    reading: Reading,
    mention: Mention,
    ranked: list[tuple[Target, float]],
    of_none: float,
    options: LinkOptions,
) -> Link | None:
    """The best entry's link, or the link so far if none of the entries is likelier than that none fits."""
    rival, (best, likelihood) = mention.rival, ranked[0]
    candidates = (
        _merged(ranked, rival.candidates if rival else (), of_none)[: options.top] if options.top else ()
    )
    if rival and (rival.source, rival.entity_id) == (best.source, best.entity_id):
        return replace(
            rival, score=round(likelihood + of_none * rival.score, DECIMALS), candidates=candidates
        )
    if likelihood <= of_none:
        return rival and replace(rival, score=round(of_none * rival.score, DECIMALS), candidates=candidates)
    if rival:
        return best.instead_of(rival, score=round(likelihood, DECIMALS), candidates=candidates)
    start, end = reading.view.to_source(mention.start, mention.end)
    return best.link(start, end, reading.document.text, round(likelihood, DECIMALS), candidates=candidates)


def _merged(
    ranked: list[tuple[Target, float]], others: Sequence[Candidate], share: float
) -> tuple[Candidate, ...]:
    """The entries and the candidates so far, which have `share` of the probability between them."""
    merged = {(each.source, each.entity_id): replace(each, score=each.score * share) for each in others}
    for target, likelihood in ranked:
        if target.title is not None:
            before = merged.get((target.source, target.entity_id))
            merged[target.source, target.entity_id] = _candidate(
                target, likelihood + (before.score if before else 0)
            )
    in_order = sorted(merged.values(), key=lambda each: -each.score)
    return tuple(replace(each, score=round(each.score, DECIMALS)) for each in in_order)


def _candidate(target: Target, score: float) -> Candidate:
    return Candidate(target.title or "", score, target.entity_id, target.source)


def _explained(
    mention: Mention,
    ranked: list[tuple[Target, float]],
    of_none: float,
    evidence: dict[str, Floats],
    first: int,
) -> Explanation:
    if is_entry := len(ranked) > 1 and ranked[1][1] > of_none:
        runner_up, score = ranked[1][0].title, ranked[1][1]
    else:
        runner_up, score = (
            (mention.rival.title, of_none * mention.rival.score) if mention.rival else (None, of_none)
        )
    margins = {
        group: round(float(values[first] - (values[first + 1] if is_entry else 0)), 2)
        for group, values in evidence.items()
    }
    strongest = sorted(margins.items(), key=lambda item: -item[1])
    return Explanation(runner_up, round(score, DECIMALS), {group: each for group, each in strongest if each})

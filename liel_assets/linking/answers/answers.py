"""Turn a ranking into what callers see of each mention."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from liel_assets.compute.arrays import Floats, Ints, rank_in_run
from liel_assets.linking.models.ranking import NIL
from liel_assets.linking.sources.directory import NO_MENTION, Directory
from liel_assets.linking.sources.source import SourceRanking, preferred
from liel_assets.options import LinkOptions
from liel_assets.results import Candidate, Explanation
from liel_assets.store.types import TYPE_NAMES

DECIMALS = 4
_STEPS = 10.0**DECIMALS


@dataclass(slots=True)
class Answer:
    """The `fields` of a `Link` that do not depend on where its mention stands, and the `support` for it.

    One that `is_refused` is returned only if its mention was given. A mention has this `type` unless its entry has one.
    """

    fields: dict[str, Any]
    type: str | None
    support: float
    is_refused: bool


def answers_of(
    ranking: SourceRanking, directory: Directory, only: Ints | None, options: LinkOptions
) -> list[Answer]:
    """One answer for each mention. Entities that `only` lacks are left out, and no mention moves to another."""
    best = ranking.best
    entities = ranking.entity.take(best)
    is_refused = entities == NO_MENTION
    if only is not None:
        is_refused = ~np.isin(entities, only)
        entities = np.where(is_refused, NIL, entities)
    described = directory.link_fields(entities, options.titles_in)
    for fields, score in zip(described, _rounded(ranking.probability.take(best)), strict=True):
        fields["score"] = score
    if directory.fields:
        for fields, facts in zip(described, directory.facts_of(entities), strict=True):
            fields["fields"] = facts
    if options.top:
        for fields, listed in zip(described, _candidates(ranking, directory, only, options.top), strict=True):
            fields["candidates"] = listed
    if options.explain:
        is_as_ranked = (np.maximum(entities, NIL) == np.maximum(ranking.entity.take(best), NIL)).tolist()
        for fields, why, holds in zip(
            described, _explanations(ranking, directory), is_as_ranked, strict=True
        ):
            fields["explanation"] = why if holds else None
    support, refused = _rounded(ranking.support.take(best)), is_refused.tolist()
    return [
        Answer(described[query], TYPE_NAMES[kind], support[query], refused[query])
        for query, kind in zip(ranking.query.tolist(), ranking.types.tolist(), strict=True)
    ]


def _rounded(scores: Floats) -> list[float]:
    """Several times as fast as rounding to a number of digits."""
    return [round(score * _STEPS) / _STEPS for score in scores.tolist()]


def _candidates(
    ranking: SourceRanking, directory: Directory, only: Ints | None, top: int
) -> list[tuple[Candidate, ...]]:
    """The `top` likeliest entities of each query."""
    scores = ranking.probability.round(DECIMALS)
    is_listed = ranking.entity >= 0 if only is None else np.isin(ranking.entity, only)
    order = np.lexsort((-ranking.preference.round(9), -scores, ranking.owner))
    order = order[is_listed.take(order)]
    order = order[rank_in_run(ranking.owner[order]) < top]
    listed: list[list[Candidate]] = [[] for _ in ranking.best]
    columns = (
        ranking.owner[order].tolist(),
        scores[order].tolist(),
        directory.link_fields(ranking.entity[order]),
    )
    for query, score, fields in zip(*columns, strict=True):
        listed[query].append(Candidate(fields["title"], score, fields["entity_id"], fields["source"]))
    return list(map(tuple, listed))


def _explanations(ranking: SourceRanking, directory: Directory) -> Iterator[Explanation]:
    evidence, others = ranking.evidence(), ranking.preference.copy()
    others[ranking.entity == ranking.entity.take(ranking.best).take(ranking.owner)] = -np.inf
    seconds = preferred(ranking.owner, others, len(ranking.best))
    runners_up = directory.link_fields(
        np.where(others.take(seconds) > -np.inf, ranking.entity.take(seconds), NIL)
    )
    for first, second, fields in zip(ranking.best.tolist(), seconds.tolist(), runners_up, strict=True):
        score = round(float(ranking.probability[second]), DECIMALS) * (second != first)
        yield Explanation(fields["title"], score, _margins(evidence, first, second))


def _margins(evidence: dict[str, Floats], first: int, second: int) -> dict[str, float]:
    margins = {kind: round(float(values[first] - values[second]), 2) for kind, values in evidence.items()}
    return {kind: margin for kind, margin in sorted(margins.items(), key=lambda item: -item[1]) if margin}

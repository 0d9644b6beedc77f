"""Turn a model's ranking into what callers see."""

from typing import NamedTuple

import numpy as np

from liel_assets.arrays import Floats, run_starts
from liel_assets.linking.batch import Batch
from liel_assets.linking.lookup import as_qid
from liel_assets.linking.models.ranking import NIL, Ranking
from liel_assets.linking.results import WIKI, Candidate, Explanation
from liel_assets.linking.types.tagger import mention_types
from liel_assets.store.types import TYPE_NAMES
from liel_assets.text.titles import article_url

DECIMALS = 4


class Answer(NamedTuple):
    """The fields of a `Link` that do not depend on where its mention stands."""

    title: str | None
    url: str | None
    qid: str | None
    score: float
    candidates: tuple[Candidate, ...]
    explanation: Explanation | None
    entity_id: str | None = None
    source: str | None = None
    type: str | None = None


def answers_of(batch: Batch, ranking: Ranking, top: int, explain: bool) -> list[Answer]:
    """One answer for each mention."""
    index = batch.index
    order = np.lexsort((-ranking.preference.round(9), ranking.owner))
    starts = run_starts(ranking.owner).tolist()
    entities, scores = ranking.entity[order].tolist(), ranking.probability[order].round(DECIMALS).tolist()
    evidence = {kind: values[order] for kind, values in ranking.evidence().items()} if explain else {}
    titles: dict[int, str] = {}

    def title_at(place: int) -> str:
        row = entities[place]
        return titles.get(row) or titles.setdefault(row, index.titles.string(row))

    def id_at(place: int) -> str:
        return str(index.ids[entities[place]])

    answers = []
    best = ranking.entity[order[starts]]
    ids, qids = index.ids[best].tolist(), index.qids[best].tolist()
    for first, stop, id, qid in zip(starts, [*starts[1:], len(order)], ids, qids, strict=True):
        candidates: tuple[Candidate, ...] = ()
        explanation = None
        if top:
            places = sorted(
                (place for place in range(first, stop) if entities[place] != NIL),
                key=lambda place: -scores[place],
            )
            candidates = tuple(
                Candidate(title_at(place), scores[place], id_at(place), WIKI) for place in places[:top]
            )
        if explain:
            second = min(first + 1, stop - 1)
            runner_up = title_at(second) if entities[second] != NIL else None
            explanation = Explanation(
                runner_up, scores[second] * (second != first), _margins(evidence, first, second)
            )
        if entities[first] == NIL:
            answers.append(Answer(None, None, None, scores[first], candidates, explanation))
        else:
            title = title_at(first)
            url = article_url(index.article_url, title) or None
            answers.append(
                Answer(title, url, as_qid(qid), scores[first], candidates, explanation, str(id), WIKI)
            )
    typed = zip(ranking.query.tolist(), mention_types(batch, ranking).tolist(), strict=True)
    return [Answer._make((*answers[query][:-1], TYPE_NAMES[kind])) for query, kind in typed]


def _margins(evidence: dict[str, Floats], first: int, second: int) -> dict[str, float]:
    margins = {kind: round(float(values[first] - values[second]), 2) for kind, values in evidence.items()}
    return {kind: margin for kind, margin in sorted(margins.items(), key=lambda item: -item[1]) if margin}

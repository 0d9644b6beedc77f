"""Turn a model's ranking into what callers see."""

from collections.abc import Iterator
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np

from liel_assets.compute.arrays import Floats, Ints, rank_in_run
from liel_assets.compute.compiling import kernel
from liel_assets.linking.batches.batch import Batch
from liel_assets.linking.models.ranking import NIL, TIE, Ranking
from liel_assets.linking.types.tagger import mention_types
from liel_assets.results import WIKI, Candidate, Explanation
from liel_assets.store.index import Index
from liel_assets.store.lookup import as_qid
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
    index, best = batch.index, _best(ranking.owner, ranking.preference, len(batch))
    rows, scores = ranking.entity.take(best), ranking.probability.take(best).tolist()
    candidates = _candidates(index, ranking, top) if top else repeat(())
    explanations = _explanations(index, ranking, best) if explain else repeat(None)
    columns = (
        rows.tolist(),
        scores,
        index.ids_of(rows).tolist(),
        index.qids_of(rows).tolist(),
        candidates,
        explanations,
    )
    answers: list[tuple[Any, ...]] = []
    for row, score, id, qid, listed, why in zip(*columns, strict=False):
        if row == NIL:
            answers.append((None, None, None, round(score, DECIMALS), listed, why, None, None))
        else:
            url = article_url(index.article_url, title := index.titles.string(row)) or None
            answers.append((title, url, as_qid(qid), round(score, DECIMALS), listed, why, str(id), WIKI))
    typed = zip(ranking.query.tolist(), mention_types(batch, ranking).tolist(), strict=True)
    return [Answer._make((*answers[query], TYPE_NAMES[kind])) for query, kind in typed]


@kernel(boundscheck=True)
def _best(owner: Ints, preference: Floats, most_queries: int) -> Ints:
    """The place of each query's preferred option."""
    best, query = np.empty(most_queries, np.int64), -1
    for at in range(len(owner)):
        if owner[at] != query or preference[at] > preference[best[query]] + TIE:
            query = owner[at]
            best[query] = at
    return best[: query + 1]


def _candidates(index: Index, ranking: Ranking, top: int) -> list[tuple[Candidate, ...]]:
    """The `top` likeliest entities of each query."""
    scores = ranking.probability.round(DECIMALS)
    order = np.lexsort((-ranking.preference.round(9), -scores, ranking.owner))
    order = order[ranking.entity[order] != NIL]
    order = order[rank_in_run(ranking.owner[order]) < top]
    rows = ranking.entity[order]
    listed: list[list[Candidate]] = [[] for _ in range(ranking.owner[-1] + 1)]
    columns = ranking.owner[order], rows, scores[order], index.ids_of(rows)
    for query, row, score, id in zip(*(column.tolist() for column in columns), strict=True):
        listed[query].append(Candidate(index.titles.string(row), score, str(id), WIKI))
    return list(map(tuple, listed))


def _explanations(index: Index, ranking: Ranking, best: Ints) -> Iterator[Explanation]:
    evidence, others = ranking.evidence(), ranking.preference.copy()
    others[best] = -np.inf
    for first, second in zip(best.tolist(), _best(ranking.owner, others, len(best)).tolist(), strict=True):
        row, score = int(ranking.entity[second]), round(float(ranking.probability[second]), DECIMALS)
        runner_up = None if row == NIL else index.titles.string(row)
        yield Explanation(runner_up, score * (second != first), _margins(evidence, first, second))


def _margins(evidence: dict[str, Floats], first: int, second: int) -> dict[str, float]:
    margins = {kind: round(float(values[first] - values[second]), 2) for kind, values in evidence.items()}
    return {kind: margin for kind, margin in sorted(margins.items(), key=lambda item: -item[1]) if margin}

"""The grid search for the weighted generative model (Barrena, Soroa and Agirre, section 5)."""

from collections.abc import Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from liel_assets.build.task import Task
from liel_assets.compute.arrays import Floats, Ints, run_starts
from liel_assets.compute.progress import Facts
from liel_assets.linking.batches.batch import Batch
from liel_assets.linking.models.bayes import model
from liel_assets.linking.weights import write_weights
from liel_assets.store import marks
from liel_assets.store.index import Index
from liel_assets.text import characters as chars
from liel_assets.training.examples import Examples, mentions_in, origin, too_few
from liel_assets.training.labelled import Labelled, batches, from_document, worth_to_users

SMOOTHING = [step / 10 for step in range(9, 0, -1)]  # the paper's 0.9 comes first, and wins ties
SEARCHED_MENTIONS = 10_000
MIN_AMBIGUOUS_MENTIONS = 3
TERMS = ("P(e)", "P(s|e)", "P(words|e)", "P(graph|e)")


def build_model(task: Task) -> Facts:
    return train(Index(task.inputs["index"]), Examples.load(task.inputs["examples"]), task.out)


def train(index: Index, examples: Examples, out: Path, without: str | None = None) -> Facts:
    """Search on passages. On whole pages the best point favours rare entities, which are what editors link."""
    sample = examples.passages[:: mentions_in(examples.passages) // SEARCHED_MENTIONS + 1]
    return _search(index, sample, out, origin(index, len(examples.pages)), without, by_worth=True)


def search_weights(index: Path, documents: Sequence[Mapping[str, Any]], out: Path) -> Facts:
    """Search on a dataset's gold documents instead of on held-out pages."""
    opened = Index(index)
    texts = [from_document(opened, document) for document in documents]
    return _search(
        opened, texts, out, f"searched on a dataset of {len(texts):,} documents in '{opened.lang}'"
    )


def exponents(without: str | None = None) -> Floats:
    """Every α + β + γ + δ = 1 in steps of 0.1, the most even first."""
    grid = np.array([each for each in product(range(11), repeat=4) if sum(each) == 10])
    grid = grid[grid[:, TERMS.index(without)] == 0] if without else grid
    return grid[np.argsort(grid.var(axis=1), kind="stable")] / 10


def _search(
    index: Index,
    texts: Sequence[Labelled],
    out: Path,
    source: str,
    without: str | None = None,
    by_worth: bool = False,
) -> Facts:
    grid, mentions = exponents(without), 0
    right = np.zeros((len(SMOOTHING), len(SMOOTHING), len(grid)))
    for batch, gold in batches(index, texts):
        mention, margins, worth = _margins(batch, gold)
        if len(mention):
            starts = run_starts(mention)
            right += _wins(
                margins, starts, worth[mention[starts]] if by_worth else np.ones(len(starts)), grid
            )
            mentions += len(starts)
    if mentions < MIN_AMBIGUOUS_MENTIONS:
        return too_few("bayes-weighted")
    theta, lambda_, row = np.unravel_index(right.argmax(), right.shape)
    best = model.Weights(*grid[row].tolist())._replace(theta=SMOOTHING[theta], lambda_=SMOOTHING[lambda_])
    write_weights(out, "bayes-weighted", best._asdict(), source)
    return {"rows": mentions, **best._asdict()}


def _wins(margins: Floats, starts: Ints, worth: Floats, grid: Floats) -> Floats:
    """For each θ, λ and row of `grid`: the worth of the mentions whose gold beats all its rivals, from `starts` on."""
    wins, weights = np.zeros((len(SMOOTHING), len(SMOOTHING), len(grid))), grid.astype(np.float32).T
    with threadpool_limits(1):
        for theta, lambda_ in product(range(len(SMOOTHING)), repeat=2):
            leads = margins[[0, 2 + theta, 2 + len(SMOOTHING) + lambda_, 1]].T @ weights
            wins[theta, lambda_] = worth @ np.logical_and.reduceat(leads > 0, starts)
    return wins


def _margins(batch: Batch, gold: Ints) -> tuple[Ints, Floats, Floats]:
    """For each rival of a gold candidate: its mention, and the gold's lead on each term at each smoothing.

    Then for each mention, its `worth_to_users`.
    """
    found = model.candidates(batch)
    context = model.ContextKnowledge(batch, found)
    terms = np.array(
        [
            model.entity_knowledge(batch.index, found.entity),
            model.graph_knowledge(batch, found),
            *(model.name_knowledge(batch.index, found, theta) for theta in SMOOTHING),
            *(context(lambda_) for lambda_ in SMOOTHING),
        ]
    )
    is_gold, gold_place = found.entity == gold[found.owner], np.full(len(batch), -1)
    gold_place[found.owner[is_gold]] = np.flatnonzero(is_gold)
    rivals = np.flatnonzero(~is_gold & (gold_place[found.owner] >= 0))
    leads = terms[:, gold_place[found.owner[rivals]]] - terms[:, rivals]
    # Of the rivals that lose on every term, one is enough to have the mention counted.
    matters = leads.min(axis=0) <= 0
    matters[run_starts(found.owner[rivals])] = True
    worth, golden = np.zeros(len(batch)), found.take(is_gold)
    is_lower = batch.names.has(chars.LOWER, batch.names.starts)[batch.name[golden.owner]]
    is_shortened = (golden.source & marks.OWN_NAME == 0) & ~is_lower
    worth[golden.owner] = worth_to_users(batch.index, golden.entity, is_shortened)
    return found.owner[rivals[matters]], leads[:, matters].astype(np.float32), worth

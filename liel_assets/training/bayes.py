"""The grid search for the weighted generative model (Barrena, Soroa and Agirre, section 5)."""

from collections.abc import Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from liel_assets.arrays import Floats, Ints, run_starts
from liel_assets.build.task import Task
from liel_assets.linking.models.bayes import model
from liel_assets.linking.weights import write_weights
from liel_assets.progress import Facts
from liel_assets.store.index import Index
from liel_assets.training.examples import Examples, origin, too_few
from liel_assets.training.labelled import Labelled, batches, from_document

SMOOTHING = [step / 10 for step in range(9, 0, -1)]  # the paper's 0.9 comes first, and wins ties
MAX_RIVALS = 25_000
MIN_AMBIGUOUS_MENTIONS = 3
TERMS = ("P(e)", "P(s|e)", "P(words|e)", "P(graph|e)")


def build_model(task: Task) -> Facts:
    return train(Index(task.inputs["index"]), Examples.load(task.inputs["examples"]), task.out)


def train(index: Index, examples: Examples, out: Path, without: str | None = None) -> Facts:
    return _search(index, examples.dev, out, origin(index, len(examples.dev)), without)


def search_weights(index: Path, documents: Sequence[Mapping[str, Any]], out: Path) -> Facts:
    """Search on a dataset's gold documents instead of on development pages."""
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
    index: Index, texts: Sequence[Labelled], out: Path, source: str, without: str | None = None
) -> Facts:
    mention, margins = _margins(index, texts)
    starts = run_starts(mention)
    if len(starts) < MIN_AMBIGUOUS_MENTIONS:
        return too_few("bayes-weighted")
    grid, best = exponents(without), (-1, model.Weights())
    for (t, theta), (u, lambda_) in product(enumerate(SMOOTHING), repeat=2):
        terms = margins[[0, 2 + t, 2 + len(SMOOTHING) + u, 1]]
        right = (np.minimum.reduceat(grid.astype(np.float32) @ terms, starts, axis=1) > 0).sum(axis=1)
        if right.max() > best[0]:
            best = right.max(), model.Weights(*grid[right.argmax()].tolist(), theta=theta, lambda_=lambda_)  # type: ignore[misc]
    write_weights(out, "bayes-weighted", best[1]._asdict(), source)
    return {"rows": len(starts), **best[1]._asdict()}


def _margins(index: Index, texts: Sequence[Labelled]) -> tuple[Ints, Floats]:
    """For each rival of a gold candidate: its mention, and the gold's lead on each term at each smoothing."""
    mentions: list[Ints] = [np.zeros(0, np.int64)]
    margins, seen = [np.zeros((2 + 2 * len(SMOOTHING), 0))], 0
    for batch, gold in batches(index, texts):
        found = model.candidates(batch)
        context = model.ContextKnowledge(batch, found)
        terms = np.array(
            [
                model.entity_knowledge(index, found.entity),
                model.graph_knowledge(batch, found),
                *(model.name_knowledge(index, found, theta) for theta in SMOOTHING),
                *(context(lambda_) for lambda_ in SMOOTHING),
            ]
        )
        is_gold, gold_place = found.entity == gold[found.owner], np.full(len(batch), -1)
        gold_place[found.owner[is_gold]] = np.flatnonzero(is_gold)
        rivals = np.flatnonzero(~is_gold & (gold_place[found.owner] >= 0))
        mentions.append(seen + found.owner[rivals])
        margins.append(terms[:, gold_place[found.owner[rivals]]] - terms[:, rivals])
        seen += len(batch)
        if sum(map(len, mentions)) > MAX_RIVALS:
            break
    return np.concatenate(mentions), np.concatenate(margins, axis=1, dtype=np.float32)

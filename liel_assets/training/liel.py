"""Fit LIEL's weights: L2-regularised conditional likelihood (equation 4) by L-BFGS."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import numpy as np
from scipy.optimize import minimize
from threadpoolctl import threadpool_limits

from liel_assets.build.task import Task
from liel_assets.compute.arrays import Floats, Ints, best_of_each, run_starts
from liel_assets.compute.progress import Facts
from liel_assets.linking.models.liel.lattice import Chains, Lattice
from liel_assets.linking.models.liel.model import Liel, describe, feature_group
from liel_assets.linking.models.ranking import NIL
from liel_assets.linking.weights import write_weights
from liel_assets.store.index import Index
from liel_assets.training.examples import Examples, mentions_in, origin, too_few
from liel_assets.training.labelled import Labelled, batches, right_answers

SIGMAS = (0.1, 0.5, 1.0, 3.0, 10.0)
NIL_DISCOUNTS = (0, 0.5, 1, 1.5, 2, 2.5, 3)
MAX_PAIRS = 3_000_000  # of neighbouring candidates; bounds time and memory where names are very ambiguous
MIN_LINKS = 20


def build_model(task: Task) -> Facts:
    return train(
        Index(task.inputs["index"]), Examples.load(task.inputs["examples"]), task.out, task.settings.sigma
    )


def train(
    index: Index, examples: Examples, out: Path, sigma: float | Literal["auto"], without: str | None = None
) -> Facts:
    if mentions_in(examples.pages) < MIN_LINKS:
        return too_few("liel")
    lattice, gold, names = _training_set(index, examples.pages)
    used = np.array([feature_group(name) != without for name in names])
    sigmas = SIGMAS if sigma == "auto" else (sigma,)
    fitted = {
        each: dict(zip(names, fit(lattice, gold, each, used).round(5).tolist(), strict=True))
        for each in sigmas
    }
    if sigma == "auto":
        # Ties go to the paper's value, or the nearest to it.
        sigma = max(
            SIGMAS,
            key=lambda each: (right_answers(Liel(fitted[each]), index, examples.dev), -abs(each - 0.5)),
        )
    weights = fitted[sigma] if without == "title" else _sparing_of_nil(fitted[sigma], index, examples.dev)
    write_weights(out, "liel", weights, origin(index, len(examples.pages)))
    return {"rows": len(gold), "components": int(lattice.component[-1]) + 1, "sigma": sigma}


def _sparing_of_nil(weights: dict[str, float], index: Index, pages: Sequence[Labelled]) -> dict[str, float]:
    """Make NIL as unlikely for known texts as costs no accuracy on these pages.

    Training takes any answer that is not a candidate for NIL, but most of those are in the knowledge base, and
    for them NIL is as wrong as any entity.
    """
    trials = [
        weights
        | {
            "NIL frequency": round(weights["NIL frequency"] - step, 5),
            "NIL for unknown text": round(weights["NIL for unknown text"] + step, 5),
        }
        for step in NIL_DISCOUNTS
    ]
    right = np.zeros(len(trials), np.int64)
    for batch, gold in batches(index, pages):
        chains, entity, names = describe(batch)
        lattice = Lattice(chains)
        for number, trial in enumerate(trials):
            scores = lattice.option_scores(np.array([trial[name] for name in names]), np.maximum)
            right[number] += np.count_nonzero(entity[best_of_each(chains.mention, scores)] == gold)
    return trials[np.flatnonzero(right >= right[0])[-1] if pages else 0]


def negative_cll(
    weights: Floats, lattice: Lattice, gold_features: Floats, sigma: float
) -> tuple[float, Floats]:
    """Equation 4, negated, and its gradient."""
    log_z, expected = lattice.expectations(weights)
    return (
        float(log_z - weights @ gold_features + sigma * weights @ weights),
        expected - gold_features + 2 * sigma * weights,
    )


def fit(lattice: Lattice, gold: Ints, sigma: float, used: np.ndarray) -> Floats:
    """The weights that maximise equation 4. Those not `used` stay 0."""
    chains, gold_features = lattice.chains, lattice.features_of(gold)
    # Searching in units of each feature's spread takes a third of the iterations, and has the same optimum.
    spreads = [
        np.square(part).sum(axis=0) / max(len(part), 1) for part in (chains.features, chains.pair_features)
    ]
    units = used / np.sqrt(np.r_[spreads[0], 0.1, 0.1, spreads[1]] * len(gold) + 2 * sigma + 1e-9)

    def objective(scaled: Floats) -> tuple[float, Floats]:
        value, gradient = negative_cll(scaled * units, lattice, gold_features, sigma)
        return value, gradient * units

    with threadpool_limits(1):
        options = {"maxiter": 200, "maxcor": 30, "ftol": 1e-7}
        return (
            minimize(objective, np.zeros(len(units)), jac=True, method="L-BFGS-B", options=options).x * units
        )


def _training_set(index: Index, pages: Sequence[Labelled]) -> tuple[Lattice, Ints, list[str]]:
    """The pages' lattice and each mention's gold option. A link to anything but a candidate is NIL."""
    parts, chosen, mentions, options, pairs = [], [], 0, 0, 0
    for batch, gold in batches(index, pages):
        chains, entity, names = describe(batch)
        acceptable = np.flatnonzero((entity == gold[chains.mention]) | (entity == NIL))
        chosen.append(options + acceptable[run_starts(chains.mention[acceptable])])
        parts.append(
            (
                chains.follows,
                chains.mention + mentions,
                chains.features,
                chains.booleans,
                chains.pair_features,
            )
        )
        mentions, options, pairs = (
            mentions + len(batch),
            options + len(entity),
            pairs + len(chains.pair_features),
        )
        if pairs + options > MAX_PAIRS:
            break
    return Lattice(Chains(*map(np.concatenate, zip(*parts, strict=True)))), np.concatenate(chosen), names

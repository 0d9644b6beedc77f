"""Move a linear model's default weights as far as some examples warrant."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from liel_assets.compute.arrays import Bools, Floats, Ints, pack
from liel_assets.linking.models.network import Features
from liel_assets.linking.models.ranking import probabilities
from liel_assets.linking.own.weights import Weights

PULL = 0.3  # of the defaults, against the likelihood of the examples


class Examples(NamedTuple):
    """Options with their features. Those of one `choice` share a weight, and at most one of them `is_gold`."""

    choice: Ints
    features: Floats
    is_gold: Bools
    weights: Floats


def as_matrix(features: Features, weights: Weights) -> Floats:
    """(options, features), in the order of the weights."""
    return np.array([features[name] for name in weights], np.float64).T


def refit(parts: Sequence[Examples], defaults: Weights) -> dict[str, float]:
    """Conditional logistic regression, where "none of them" scores 0, with a Gaussian prior at the defaults."""
    if not parts:
        return dict(defaults)
    numbered = [pack(np.full(len(part.choice), at), part.choice) for at, part in enumerate(parts)]
    _, first, choice = np.unique(np.concatenate(numbered), return_index=True, return_inverse=True)
    features = np.concatenate([part.features for part in parts])
    is_gold = np.concatenate([part.is_gold for part in parts])
    weights = np.concatenate([part.weights for part in parts])
    start = np.array(list(defaults.values()))

    def loss_and_gradient(values: Floats) -> tuple[float, Floats]:
        scores, moved = features @ values, values - start
        likelihood, none = probabilities(choice, scores, len(first))
        # The probability of "none" is the inverse of the normaliser.
        loss = -weights.take(first) @ np.log(none + 1e-300) - (weights * scores)[is_gold].sum()
        return loss + PULL * moved @ moved, (weights * (likelihood - is_gold)) @ features + 2 * PULL * moved

    fitted = minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B").x
    return dict(zip(defaults, fitted.round(4).tolist(), strict=True))

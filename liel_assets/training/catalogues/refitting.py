"""Adjust a network as far as a user's labels warrant."""

from collections.abc import Sequence

import numpy as np

from liel_assets.compute.arrays import Floats, owners
from liel_assets.linking.models.network import Network
from liel_assets.linking.models.ranking import probabilities
from liel_assets.linking.sources.catalogue.model import SCORE, SCORE_UNIT, adjustable
from liel_assets.training.catalogues.exercises import Solved
from liel_assets.training.network import choices_of

PULL = 1.0  # towards no adjustment, against the likelihood of the examples


def fit_adjustment(network: Network, examples: Sequence[Solved]) -> dict[str, float]:
    """Conditional logistic regression on top of the network's score, with a Gaussian prior at no change."""
    parts = [
        each._replace(features=adjustable(network, each.features)) for each in examples if len(each.query)
    ]
    if not parts:
        return {}
    names, features, is_gold, sizes, query_weights = choices_of(parts)
    features, query = features.astype(np.float64), owners(sizes)
    unadjusted, weights = SCORE_UNIT * features[:, names.index(SCORE)], query_weights.take(query)

    def loss_and_gradient(values: Floats) -> tuple[float, Floats]:
        scores = unadjusted + features @ values
        likelihood, none = probabilities(query, scores, len(sizes))
        # The probability of "none" is the inverse of the normaliser.
        loss = -query_weights @ np.log(none + 1e-300) - (weights * scores)[is_gold].sum()
        return loss + PULL * values @ values, (
            weights * (likelihood - is_gold)
        ) @ features + 2 * PULL * values

    from scipy.optimize import minimize  # slow to import, and a --kb-only build fits nothing

    fitted = minimize(loss_and_gradient, np.zeros(len(names)), jac=True, method="L-BFGS-B").x
    return {name: value for name, value in zip(names, fitted.round(4).tolist(), strict=True) if value}

"""Fit `joint`'s probabilities and NIL threshold to a language's own pages."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from liel_assets.compute.arrays import Floats, best_of_each, log_softmax
from liel_assets.linking.models.joint.model import Calibration, Joint
from liel_assets.linking.models.ranking import NIL
from liel_assets.store.index import Index
from liel_assets.training.labelled import Labelled, batches

# Editors link obscure things that the wiki lacks far more often than users mention them, so NIL is asked for as much
# more evidence as costs this share of the answers here.
_ACCURACY_GIVEN_UP = 0.005
_CALIBRATION_PRIOR = 20  # pulls the calibration of a small wiki towards none


def calibrated(model: Joint, index: Index, texts: Sequence[Labelled]) -> Joint:
    """The same networks, with probabilities and a NIL threshold that fit these texts."""
    from scipy.optimize import minimize  # slow to import, and a --kb-only build calibrates nothing

    model = replace(model, calibration=Calibration(nil_margin=1))
    columns, size = [], 0
    for batch, gold in batches(index, texts):
        ranking = model.rank(batch)
        asked = gold[np.unique(ranking.query, return_index=True)[1]]
        columns.append((ranking.owner + size, ranking.entity, ranking.preference, asked))
        size += len(asked)
    owner, entity, scores, gold = map(np.concatenate, zip(*columns, strict=True))
    is_entity = entity != NIL
    is_right = (entity == gold[owner]) & is_entity
    unanswerable = np.bincount(owner, is_right, size) == 0
    is_target = is_right | (~is_entity & unanswerable[owner])

    def loss(parameters: Floats) -> tuple[float, Floats]:
        log_probability = log_softmax(owner, (parameters[0] * scores + parameters[1]) * is_entity, size)
        error, change = (np.exp(log_probability) - is_target) * is_entity, parameters - [1, 0]
        gradient = np.array([error @ scores, error.sum()]) + _CALIBRATION_PRIOR * change
        return _CALIBRATION_PRIOR / 2 * change @ change - log_probability[is_target].sum(), gradient

    # Easy pages must not make the model surer than its training did.
    scale, shift = minimize(
        loss, np.array([1.0, 0.0]), jac=True, method="L-BFGS-B", bounds=[(0.2, 1), (-5, 5)]
    ).x
    nil_share = (np.count_nonzero(gold == NIL) + 1) / (np.count_nonzero(unanswerable) + 2)

    best = best_of_each(owner, np.where(is_entity, scores, -np.inf))
    # With a margin of 1, the score of each NIL is minus its share of the margin.
    margins = np.arange(0, 4.01, 0.25)
    says_nil = ~is_entity[best] | (scale * scores[best] + shift < margins[:, None] * scores[~is_entity])
    right = np.where(says_nil, gold == NIL, is_right[best]).sum(axis=1)
    fitted = (scale, shift, nil_share, margins[right >= right.max() - _ACCURACY_GIVEN_UP * size].max())
    return replace(model, calibration=Calibration(*(round(float(value), 3) for value in fitted)))

import numpy as np
import pytest

from liel_assets.linking.models.network import Network
from liel_assets.linking.sources.catalogue.model import adjusted_scores
from liel_assets.training.catalogues.exercises import Solved
from liel_assets.training.catalogues.refitting import fit_adjustment


def test_many_examples_recover_the_weights_that_made_them_and_leave_unseen_ones_alone():
    random, truth, choices = np.random.default_rng(0), np.array([2.0, -1.0, 0.0]), 5000
    values = random.standard_normal((choices, 3, 3)) * [1, 1, 0]
    scores = np.column_stack([values @ truth, np.zeros(choices)])  # the last option is "none"
    chosen = (scores + random.gumbel(size=scores.shape)).argmax(axis=1)
    is_gold = (chosen[:, None] == np.arange(3)).ravel()
    names = ["a", "b", "unseen"]
    features = dict(zip(names, values.reshape(-1, 3).T, strict=True))
    linear = Network(names, np.zeros(3), np.zeros((3, 1)), np.zeros(1), np.zeros(1), np.array([0.0, 0, 7]), 0)
    adjustment = fit_adjustment(
        linear, [Solved(features, np.arange(choices).repeat(3), is_gold, np.ones(choices))]
    )
    each_alone = dict(zip(names, np.eye(3), strict=True))
    assert adjusted_scores(linear, each_alone, adjustment) == pytest.approx([2, -1, 7], abs=0.1)

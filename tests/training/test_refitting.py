import numpy as np
import pytest

from liel_assets.training.refitting import Examples, refit


def test_many_examples_recover_the_weights_that_made_them_and_leave_unseen_ones_alone():
    random, truth, choices = np.random.default_rng(0), np.array([2.0, -1.0, 0.0]), 5000
    features = random.standard_normal((choices, 3, 3)) * [1, 1, 0]
    scores = np.column_stack([features @ truth, np.zeros(choices)])  # the last option is "none"
    chosen = (scores + random.gumbel(size=scores.shape)).argmax(axis=1)
    is_gold = (chosen[:, None] == np.arange(3)).ravel()
    examples = Examples(np.arange(choices).repeat(3), features.reshape(-1, 3), is_gold, np.ones(3 * choices))
    fitted = refit([examples], {"a": 0.0, "b": 0.0, "unseen": 7.0})
    assert fitted == pytest.approx({"a": 2, "b": -1, "unseen": 7}, abs=0.1)

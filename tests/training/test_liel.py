import numpy as np
import pytest
from scipy.optimize import approx_fprime, minimize
from scipy.special import logsumexp

from liel_assets.linking.models.liel.lattice import Lattice
from liel_assets.training.liel import fit, negative_cll
from tests.linking.models.liel.chains import WEIGHTS, components, random_chains

SIGMA = 0.5


@pytest.fixture(params=range(4))
def case(request):
    """A lattice, a gold option for each mention, and equation 4 negated, by enumeration."""
    random = np.random.default_rng(request.param)
    chains = random_chains(random, mentions=12)
    listed = [(list(each), np.array(list(each.values()))) for each in components(chains)]
    picks = [random.integers(len(tuples)) for tuples, _ in listed]

    def objective(weights):
        scores = [vectors @ weights for _, vectors in listed]
        losses = (logsumexp(each) - each[pick] for each, pick in zip(scores, picks, strict=True))
        return sum(losses) + SIGMA * weights @ weights

    gold = np.concatenate([tuples[pick] for (tuples, _), pick in zip(listed, picks, strict=True)])
    return Lattice(chains), gold, objective


def test_the_objective_is_equation_4_and_its_gradient_is_the_numerical_one(case):
    lattice, gold, objective = case
    weights = np.random.default_rng(0).normal(size=WEIGHTS)
    value, gradient = negative_cll(weights, lattice, lattice.features_of(gold), SIGMA)
    assert value == pytest.approx(objective(weights))
    assert gradient == pytest.approx(approx_fprime(weights, objective), abs=1e-4)


def test_fitting_finds_the_optimum(case):
    lattice, gold, objective = case
    optimum = minimize(objective, np.zeros(WEIGHTS)).x
    assert fit(lattice, gold, SIGMA, np.ones(WEIGHTS, bool)) == pytest.approx(optimum, abs=0.01)


def test_features_left_out_keep_no_weight(case):
    lattice, gold, _ = case
    used = np.arange(WEIGHTS) % 2 == 0
    weights = fit(lattice, gold, SIGMA, used)
    assert weights[used].any()
    assert not weights[~used].any()

import numpy as np
import pytest
from scipy.special import logsumexp, softmax

from liel_assets.linking.models.liel.lattice import Lattice
from tests.linking.models.liel.chains import WEIGHTS, components, random_chains


@pytest.fixture(params=range(25))
def case(request):
    random = np.random.default_rng(request.param)
    return random_chains(random, mentions=1 + request.param % 8), random.normal(size=WEIGHTS) * 2


@pytest.mark.parametrize(("combine", "reduce"), [(np.logaddexp, logsumexp), (np.maximum, max)])
def test_option_scores_match_enumeration(case, combine, reduce):
    chains, weights = case
    tuples = [(chosen, vector @ weights) for each in components(chains) for chosen, vector in each.items()]
    expected = [
        reduce([score for chosen, score in tuples if option in chosen])
        for option in range(len(chains.mention))
    ]
    assert Lattice(chains).option_scores(weights, combine) == pytest.approx(expected)


def test_partition_function_and_expectations_match_enumeration(case):
    chains, weights = case
    matrices = [np.array(list(each.values())) for each in components(chains)]
    log_z, expected = Lattice(chains).expectations(weights)
    assert log_z == pytest.approx(sum(logsumexp(each @ weights) for each in matrices))
    assert expected == pytest.approx(sum(softmax(each @ weights) @ each for each in matrices))


def test_features_of_a_tuple_match_enumeration(case):
    chains, weights = case
    best = [max(each.items(), key=lambda item: item[1] @ weights) for each in components(chains)]
    chosen = np.concatenate([options for options, _ in best])
    assert Lattice(chains).features_of(chosen) == pytest.approx(sum(vector for _, vector in best))

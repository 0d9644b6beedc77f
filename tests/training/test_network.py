import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.special import logsumexp

from liel_assets.training.network import Plan, choices_of, fit_network, loss_and_gradients

SIZES = np.array([3, 1, 2, 4])
IS_GOLD = np.array([0, 1, 0, 0, 1, 0, 0, 0, 0, 0], bool)  # the second and last queries have no answer


def test_the_loss_is_a_softmax_with_none_at_zero_and_its_gradient_is_the_numerical_one():
    random = np.random.default_rng(0)
    parameters = [random.normal(size=shape) for shape in [(3, 4), 4, 4, 3, 1]]
    inputs, edges = random.normal(size=(10, 3)), np.cumsum([12, 4, 4, 3])

    def naive_loss(flat):
        hidden, bias, output, linear, offset = np.split(flat, edges)
        scores = np.maximum(inputs @ hidden.reshape(3, 4) + bias, 0) @ output + inputs @ linear + offset
        queries = np.split(scores, np.cumsum(SIZES)[:-1])
        return (sum(logsumexp([0, *each]) for each in queries) - scores[IS_GOLD].sum()) / len(SIZES)

    flat = np.concatenate(parameters, axis=None)
    loss, gradients = loss_and_gradients(parameters, inputs, SIZES, IS_GOLD)
    assert loss == pytest.approx(naive_loss(flat))
    assert np.concatenate(gradients, axis=None) == pytest.approx(approx_fprime(flat, naive_loss), abs=1e-5)


def exclusive_or(without=None):
    """Lone options that are right when exactly one of two unscaled features is high."""
    a, b = np.random.default_rng(0).integers(2, size=(2, 400))
    features = {"a: value": 10.0 * a + 50, "b: value": 1.0 * b}
    return features, a != b, choices_of([(features, np.arange(400), a != b, np.ones(400))], without)


def test_fitting_learns_what_no_linear_model_can_and_repeats_exactly():
    features, is_gold, choices = exclusive_or()
    network, again = (fit_network(choices, Plan(hidden=8, steps=400, decay=0)) for _ in range(2))
    assert ((network(features) > 0) == is_gold).all()
    assert network.to_json() == again.to_json()


def test_a_group_can_be_left_out():
    assert exclusive_or(without="a")[2].names == ["b: value"]


def test_several_fits_are_averaged_and_differ():
    features, is_gold, choices = exclusive_or()
    one, three = (fit_network(choices, Plan(hidden=8, steps=400, decay=0, fits=fits)) for fits in (1, 3))
    assert ((three(features) > 0) == is_gold).all()
    assert np.abs(three(features)).mean() == pytest.approx(np.abs(one(features)).mean(), rel=0.3)
    assert not np.allclose(three(features), one(features))

import json

import numpy as np
import pytest

from liel_assets.linking.models.network import Network

NAMES = ["name: a", "words: b", "name: c"]
RANDOM = np.random.default_rng(0)
NETWORK = Network(NAMES, *(RANDOM.normal(size=shape) for shape in [3, (3, 5), 5, 5, 3]), offset=0.3)
INPUTS = RANDOM.normal(size=(5000, 3))


def columns(inputs):
    return dict(zip(NAMES, inputs.T, strict=True))


def test_scores_follow_the_formula():
    z = INPUTS - NETWORK.mean
    expected = np.maximum(z @ NETWORK.hidden + NETWORK.bias, 0) @ NETWORK.output + z @ NETWORK.linear + 0.3
    assert NETWORK(columns(INPUTS)) == pytest.approx(expected)


def test_a_stored_network_scores_alike():
    stored = Network.from_json(json.loads(json.dumps(NETWORK.to_json())))
    assert stored(columns(INPUTS)) == pytest.approx(NETWORK(columns(INPUTS)), abs=1e-3)


def test_attributions_add_up_to_the_change_from_the_mean():
    shares = NETWORK.attribute(columns(INPUTS))
    assert list(shares) == ["name", "words"]
    assert sum(shares.values()) == pytest.approx(
        NETWORK(columns(INPUTS)) - NETWORK(columns(NETWORK.mean[None]))
    )


@pytest.mark.parametrize("row", range(3))
def test_attributions_are_gradients_integrated_along_the_path(row):
    change = INPUTS[row] - NETWORK.mean
    path = NETWORK.mean + np.linspace(0, 1, 20_000)[:, None] * change
    slope = (NETWORK(columns(path + np.array([0, 1e-6, 0]))) - NETWORK(columns(path))).mean() / 1e-6
    assert NETWORK.attribute(columns(INPUTS))["words"][row] == pytest.approx(slope * change[1], abs=1e-3)

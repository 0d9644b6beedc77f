import pytest

from liel_assets.linking.weights import TRAINED_MODELS, describe_weights, read_weights, write_weights
from liel_assets.training.selection import choose_weights


def folder_with(root, origin, model, weights):
    (root / origin).mkdir()
    write_weights(root / origin, model, weights, origin)
    return root / origin


def scaled(model, factor):
    """Positive factors rank as the shipped weights do, and negative ones the other way round."""
    weights = read_weights(None, model)["weights"]
    if model == "liel":
        return {name: factor * weight for name, weight in weights.items()}
    network = weights["second" if model == "joint" else "spans"]
    for name in ("output", "linear"):
        network[name] = [factor * weight for weight in network[name]]
    return weights


def chosen(english, root, held_out, **rivals):
    (root / "out").mkdir()
    facts = choose_weights(root / "out", index=english.index, held_out=held_out, **rivals)
    assert describe_weights(root / "out") == {model: facts[model] for model in TRAINED_MODELS}
    return facts


@pytest.mark.parametrize("model", ["liel", "joint", "detector"])
def test_worse_weights_are_turned_down(english, tmp_path, model):
    trained = [folder_with(tmp_path, "bad", model, scaled(model, -1))]
    facts = chosen(english, tmp_path, english.held_out, trained=trained, incumbent=None)
    assert facts[model] == describe_weights(None)[model]


def test_weights_that_are_no_worse_replace_those_in_use(english, tmp_path):
    new, old = (
        folder_with(tmp_path, name, "liel", scaled("liel", x)) for name, x in (("new", 2), ("old", -1))
    )
    assert chosen(english, tmp_path, english.held_out, trained=[new], incumbent=old)["liel"] == "new"


def test_without_held_out_pages_the_weights_in_use_stay(english, tmp_path):
    new, old = (
        folder_with(tmp_path, name, "liel", scaled("liel", x)) for name, x in (("new", 2), ("old", -1))
    )
    assert chosen(english, tmp_path, None, trained=[new], incumbent=old)["liel"] == "old"

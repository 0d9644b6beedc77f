import pytest

from liel_assets.linking.weights import describe_weights, write_weights
from liel_assets.training.searched import settle_searched_weights

SEARCHED, SHIPPED = "searched on a dataset of 9 documents", describe_weights(None)["bayes-weighted"]


@pytest.mark.parametrize(
    ("chosen", "trained", "is_wanted", "result"),
    [
        ("in use", SEARCHED, True, SEARCHED),
        ("in use", None, True, "in use"),
        ("in use", "trained", False, "in use"),
        (SEARCHED, "trained", False, "trained"),
        (SEARCHED, None, False, SHIPPED),
    ],
)
def test_searched_weights_are_used_for_as_long_as_they_are_wanted(
    tmp_path, chosen, trained, is_wanted, result
):
    (folder := tmp_path / "trained").mkdir()
    write_weights(tmp_path, "bayes-weighted", {}, chosen)
    if trained:
        write_weights(folder, "bayes-weighted", {}, trained)
    assert settle_searched_weights(tmp_path, [folder], is_wanted) == {"bayes-weighted": result}
    assert describe_weights(tmp_path)["bayes-weighted"] == result

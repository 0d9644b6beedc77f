import pytest

from liel_assets import Linker
from liel_assets.build.task import Settings
from liel_assets.linking.models.liel.model import feature_group
from liel_assets.linking.weights import learnt_weights
from liel_assets.training import joint
from liel_assets.training.liel import SIGMAS
from liel_assets.training.models import FEATURE_GROUPS, train_model


def test_liel_learns_to_trust_the_link_prior_and_leaves_a_group_out(english, tmp_path):
    facts = train_model("liel", english.index, english.held_out, tmp_path, Settings(sigma="auto"), "text")
    weights = learnt_weights(tmp_path, "liel")
    assert facts["sigma"] in SIGMAS
    assert weights["link prior"] > 0
    assert {feature_group(name) for name in weights if weights[name]} == {*FEATURE_GROUPS["liel"]} - {"text"}


def test_joint_is_not_trained_on_too_little(english, tmp_path):
    assert "Too few" in train_model("joint", english.index, english.held_out, tmp_path)["note"]
    assert not list(tmp_path.iterdir())


def test_joint_trains_into_weights_that_link(english, tmp_path, monkeypatch):
    monkeypatch.setattr(joint, "MIN_LINKS", 1)
    train_model("joint", english.index, english.held_out, tmp_path, without="topic")
    groups = {name.partition(":")[0] for name in learnt_weights(tmp_path, "joint")}
    assert groups == {*FEATURE_GROUPS["joint"]} - {"topic"}
    assert Linker(english.index, tmp_path).link("Abraham Lincoln", [(0, 15)])[0].title == "Abraham Lincoln"


@pytest.mark.parametrize("model", ["liel", "joint"])
def test_the_shipped_weights_have_every_feature_group(model):
    group = feature_group if model == "liel" else lambda name: name.partition(":")[0]
    assert set(map(group, learnt_weights(None, model))) == set(FEATURE_GROUPS[model])

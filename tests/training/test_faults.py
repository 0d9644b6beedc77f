"""Faults that change no answer on a small wiki, and so need tests of their own."""

import numpy as np
import pytest

from liel_assets import LielError, Linker
from liel_assets.evaluation.held_out import held_out_dataset
from liel_assets.linking.mentions.casing_features import casing_features
from liel_assets.linking.mentions.proposals import propose
from liel_assets.linking.mentions.span_features import span_features
from liel_assets.linking.mentions.words import Words
from liel_assets.linking.models.joint.model import shortlist
from liel_assets.linking.models.joint.name_features import all_options
from liel_assets.linking.models.joint.queries import Queries
from liel_assets.linking.models.loading import load_model
from liel_assets.linking.models.network import features_of, group_of
from liel_assets.linking.weights import read_weights, write_weights
from liel_assets.text.texts import Texts
from liel_assets.training import selection
from liel_assets.training.examples import make_examples
from liel_assets.training.labelled import batches


@pytest.fixture(scope="module")
def examples(english, index):
    return make_examples(index, english.held_out)


def test_scores_come_from_pages_that_neither_trained_nor_calibrated(english):
    scored = {document.page for document in held_out_dataset(english.held_out).documents}
    assert scored
    assert scored <= {id for (id,) in english.query("SELECT id FROM entities WHERE held_out = 'test'")}


def test_training_and_calibration_read_their_own_splits(english, index, examples):
    for split, texts in ("train", examples.pages + examples.passages), ("dev", examples.dev):
        allowed = {id for (id,) in english.query(f"SELECT id FROM entities WHERE held_out = '{split}'")}
        assert {int(index.ids_of(text.page)) for text in texts} <= allowed


def test_weights_that_say_nil_too_readily_are_calibrated(english, tmp_path, monkeypatch):
    monkeypatch.setattr(selection, "MIN_CALIBRATION_MENTIONS", 1)
    weights = read_weights(None, "joint")["weights"]
    weights["second"]["offset"] -= 6
    for folder in ("timid", "out"):
        (tmp_path / folder).mkdir()
    write_weights(tmp_path / "timid", "joint", weights, "timid")
    selection.choose_weights(
        tmp_path / "out",
        index=english.index,
        held_out=english.held_out,
        trained=[tmp_path / "timid"],
        incumbent=None,
    )
    before, after = (
        Linker(english.index, tmp_path / folder).link("Henry Ford", [(0, 10)], top=1)[0].candidates[0].score
        for folder in ("timid", "out")
    )
    assert read_weights(tmp_path / "out", "joint")["origin"] == "timid"
    assert after > before + 0.05


def unvaried(features):
    return {name for name, values in features.items() if np.ptp(np.asarray(values, float)) == 0}


def test_every_feature_of_joint_varies(index, examples):
    batch, _ = next(batches(index, examples.passages))
    queries = Queries(batch)
    features = shortlist(queries, all_options(queries), load_model("joint", None).first).features
    assert {*features} == {*load_model("joint", None).second.features}
    of_acronyms = {"name: found by initials", "mention: in capitals", "mention: letters"}
    assert unvaried(features) <= {"mention: link texts vary", "coreference: qualified", *of_acronyms}


def test_every_group_of_the_detectors_features_varies(index, examples):
    words = Words(index, Texts.of([page.text for page in examples.pages]))
    spans = propose(words, np.ones(len(examples.pages), np.bool_), concepts=True)
    of_spans = features_of(span_features(words, words.opens, spans, concepts=True))
    for features in (of_spans, features_of(casing_features(words, np.arange(len(words))))):
        constant = unvaried(features)
        assert {*map(group_of, features)} == {group_of(name) for name in features if name not in constant}
        assert len(constant) < len(features) / 6


@pytest.mark.parametrize("model", ["joint", "liel"])
def test_weights_that_need_an_unknown_feature_say_so(english, tmp_path, model):
    weights = read_weights(None, model)["weights"]
    if model == "joint":
        weights["first"]["features"][0] = "name: renamed"
    else:
        weights["name: renamed"] = weights.pop("link prior")
    write_weights(tmp_path, model, weights, "renamed")
    with pytest.raises(LielError, match=r"need the feature 'name: renamed'.*liel build"):
        Linker(english.index, tmp_path, model).link("Henry Ford", [(0, 10)])

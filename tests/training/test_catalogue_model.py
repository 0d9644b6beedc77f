from random import Random

import pytest

from liel_assets import Linker
from liel_assets.build.task import Task
from liel_assets.linking.sources.catalogue.model import CatalogueModel
from liel_assets.linking.sources.overlay import Overlay
from liel_assets.training.catalogues import model
from liel_assets.training.catalogues.drawing import KINDS, Drawing
from liel_assets.training.catalogues.stock import Stock
from liel_assets.training.examples import make_examples


@pytest.fixture(scope="module")
def examples(english, index):
    return make_examples(index, english.held_out)


def test_a_drawn_passages_labels_stand_on_its_mentions_of_the_entries(index, examples):
    stock = Stock(index, examples.repeats, 100)
    stock.describe({})
    drawings = [Drawing(stock, kinds, 30, Random(seed)) for seed in range(3) for kinds in KINDS]
    named = [
        (passage.text[start:end].casefold(), drawing.entries[row].name.casefold())
        for drawing in drawings
        for passage in drawing.passages(drawing.stretches, others=[0])
        for start, end, row in passage.labels
    ]
    assert sum(text[:3] in name for text, name in named) > 0.7 * len(named) > 20


def test_it_trains_into_weights_that_link(english, examples, tmp_path, monkeypatch):
    sizes = {
        "MIN_LINKS": 1,
        "LARGEST": 200,
        "SAMENESS_DRAWS": 6,
        "FIRST_DRAWS": 6,
        "SECOND_DRAWS": 20,
        "SHORT_DRAWS": 2,
        "SKETCHES": 2,
        "TABLES": 10,
    }
    for name, value in sizes.items():
        monkeypatch.setattr(model, name, value)
    monkeypatch.setattr(
        model, "PLANS", {name: plan._replace(steps=150) for name, plan in model.PLANS.items()}
    )
    examples.save(tmp_path)
    inputs = {"index": english.index, "examples": tmp_path, "priors": english.index.with_name("priors")}
    model.build_model(Task("en", tmp_path, inputs))
    trained, shipped = CatalogueModel.load(tmp_path), CatalogueModel.load(None)
    for name in model.PLANS:
        assert sorted(getattr(trained, name).features) == sorted(getattr(shipped, name).features)
    assert trained.to_json() != shipped.to_json()
    (tmp_path / "own.csv").write_text("name\nFarrow Mills\nQuillfeather Press\n")
    linker = Linker(None, tmp_path, overlay=Overlay(tmp_path / "own.csv"))
    assert [link.title for link in linker.link("She works for Farrow Mills now.")] == ["Farrow Mills"]

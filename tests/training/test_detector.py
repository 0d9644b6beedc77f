from liel_assets import Linker
from liel_assets.build.task import Task
from liel_assets.linking.mentions.detection import Detector
from liel_assets.linking.weights import read_weights
from liel_assets.store.index import Index
from liel_assets.training import detector
from liel_assets.training.examples import make_examples
from liel_assets.training.labelled import Label, Labelled
from liel_assets.training.network import Plan
from liel_assets.training.silver import silver_of
from tests.building import Built
from tests.random_wiki import unmarked


def test_the_detector_trains_into_weights_that_find_names(english, index, tmp_path, monkeypatch):
    monkeypatch.setattr(detector, "MIN_LINKS", 1)
    for plan in ("SPANS", "CASING"):
        monkeypatch.setattr(detector, plan, Plan(hidden=8, steps=300, decay=1e-3))
    make_examples(index, english.held_out).save(tmp_path)
    detector.build_model(Task("en", tmp_path, {"index": english.index, "examples": tmp_path}))
    trained, shipped = (
        Detector.from_json(read_weights(each, "detector")["weights"]) for each in (tmp_path, None)
    )
    assert len(trained.spans.bias) == 8
    for new, old in ((trained.spans, shipped.spans), (trained.casing, shipped.casing)):
        assert sorted(new.features) == sorted(old.features)
    for text in ("The car was made by Henry Ford in Detroit.", "the car was made by henry ford in detroit."):
        assert [link.title for link in Linker(english.index, tmp_path).link(text)] == [
            "Henry Ford",
            "Detroit",
        ]


def test_a_page_is_marked_with_its_names_and_without_their_roles(tmp_path):
    people = [f"Ada {letter}ex" for letter in "BCDFGHJKLM"]
    pages = dict.fromkeys(people, "A person.") | {
        "Court": " ".join(f"so Judge [[{name}]] said." for name in people)
    }
    pages["List"] = "so Zyll said, and so Quorr said."
    index = Index(Built.of(tmp_path, pages, held_out_share=0).index)
    text, spans = unmarked(
        "so [Judge] [Ada Bex] met Judge Zyll Quorr there in [Ames, Iowa] on Monday, by Wex of Yarl."
    )
    silver = silver_of(index, Labelled(text, [Label(*span, -1) for span in spans]))
    assert {text[start:end] for start, end in silver.names} == {
        "Ada Bex",
        "Zyll Quorr",
        "Ames",
        "Iowa",
        "Ames, Iowa",
    }

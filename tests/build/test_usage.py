import numpy as np

from liel_assets.store import usage
from liel_assets.store.index import Index
from liel_assets.text.texts import Texts
from tests.building import Built


def test_each_word_is_counted_in_its_place(tmp_path):
    text = "so Judge [[Ada of York]] met [[Bo]] [[Cy]] near a [[mill]]. Then [[Bo]]. Left"
    index = Index(Built.of(tmp_path, {"Page": text}).index)
    words = ["Judge", "Ada", "of", "York", "met", "Bo", "Cy", "near", "a", "mill", "Then", "Left"]
    counts = np.round(
        [
            usage.count_in(index.usage, word, slice(None))
            for word in index.vocabulary.ids(Texts.of(words).tokens)
        ]
    )
    assert {
        word: dict(zip(*[at := np.flatnonzero(row)], row[at], strict=True))
        for word, row in zip(words, counts, strict=True)
    } == {
        "Judge": {usage.BEFORE: 1},
        "Ada": {usage.FIRST: 1},
        "of": {usage.INSIDE: 1},
        "York": {usage.LAST: 1},
        "met": {usage.AFTER: 1, usage.BEFORE: 1},
        "Bo": {usage.ALONE: 2, usage.STOPPED: 1},
        "Cy": {usage.ALONE: 1},
        "near": {usage.AFTER: 1},
        "a": {},
        "mill": {usage.STOPPED: 1},
        "Then": {usage.BEFORE: 1},
        "Left": {usage.STOPPED: 1},
    }


def test_a_suffix_is_spare_where_names_mean_the_same_without_it(tmp_path):
    names = [f"Firm{letter}" for letter in "abcdefghij"]
    pages = {name: f"[[{name}|{name} Ltd]] lies by the [[{name} River]]." for name in names}
    index = Index(
        Built.of(tmp_path, pages | {f"{name} River": "Water." for name in names}, held_out_share=0).index
    )
    suffix, river = (
        usage.spare_at(index.usage, word, 1)
        for word in index.vocabulary.ids(Texts.of(["Ltd", "River"]).tokens)
    )
    assert suffix > 0.4 > river == 0

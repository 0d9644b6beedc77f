import json
from itertools import permutations

import pytest

from liel_assets import Linker
from liel_assets.build.task import Task
from liel_assets.linking.weights import describe_weights, read_weights
from liel_assets.store.lookup import row_of_title
from liel_assets.training import salience
from liel_assets.training.held_out import read_held_out
from liel_assets.training.selection import choose_weights

NAMES = ["Henry Ford", "Abraham Lincoln", "Detroit", "General Electric"]


def body(often, once):
    return (
        f"{often} was there at the time. " * 8 + f"Nobody had thought of {once} before. " + "So it went. " * 4
    )


@pytest.fixture
def contrary(english, index, tmp_path):
    """Held-out pages whose leads name only what their bodies mention once, and last."""
    like = read_held_out(english.held_out, "train")[0]
    lines = []
    for often, once in [*permutations(NAMES, 2)] * 2:
        link = {"start": 0, "end": len(once), "title": once, "entity": row_of_title(index, once)}
        page = like | {"text": f"{once}\n{body(often, once)}", "lead": len(once) + 1, "mentions": [link]}
        lines.append(json.dumps(page) + "\n")
    (tmp_path / "held_out").mkdir()
    for split in ("train", "dev"):
        (tmp_path / f"held_out/{split}.jsonl").write_text("".join(lines))
    return tmp_path / "held_out"


def test_salience_is_learnt_from_leads_and_chosen_where_it_fits_them_better(english, contrary, tmp_path):
    def first(models):
        return Linker(english.index, models).link(body("Henry Ford", "Detroit"), about=True).about[0].title

    trained, chosen = tmp_path / "trained", tmp_path / "chosen"
    trained.mkdir(), chosen.mkdir()
    salience.build_model(Task("en", trained, {"index": english.index, "held_out": contrary}))
    new, old = (read_weights(each, "salience")["weights"]["features"] for each in (trained, None))
    assert new == old
    choose_weights(chosen, index=english.index, held_out=contrary, trained=[trained], incumbent=None)
    assert (first(None), first(trained), first(chosen)) == ("Henry Ford", "Detroit", "Detroit")


def test_a_wiki_without_headings_trains_nothing_and_keeps_its_weights(english, contrary, tmp_path):
    for file in contrary.iterdir():
        pages = map(json.loads, file.read_text().splitlines())
        file.write_text("".join(json.dumps(page | {"lead": len(page["text"])}) + "\n" for page in pages))
    facts = salience.build_model(Task("en", tmp_path, {"index": english.index, "held_out": contrary}))
    assert facts["rows"] == 0 and describe_weights(tmp_path) == describe_weights(None)

"""`format-1.tar.xz` is a home that commit 87648aa wrote: `liel demo`, then Spanish again with `--kb-only`."""

import json
import os
import shutil
import tarfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import duckdb
import numpy as np
import pytest

from liel_assets import Document, LielError, Linker, sample
from liel_assets.linking.linker import MODELS
from liel_assets.linking.models.network import Network
from liel_assets.linking.weights import describe_weights, read_weights
from liel_assets.migration import format_1
from liel_assets.migration.weights import names_in
from liel_assets.store import usage
from liel_assets.store.folders import take_inventory
from liel_assets.store.index import Index
from liel_assets.store.lookup import rows_of_titles
from liel_assets.store.release import current_release, read_history
from liel_assets.text.names import unit_hashes, word_stems
from liel_assets.text.texts import Texts
from liel_assets.training.held_out import SPLITS, read_held_out
from tests.defs.support import TABLES, liel

BORGES = "Borges nació en Buenos Aires."


@pytest.fixture
def home(tmp_path):
    with tarfile.open(Path(__file__).with_name("format-1.tar.xz")) as archive:
        archive.extractall(tmp_path / "home", filter="data")
    return tmp_path / "home"


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def titles(home, **options):
    return [link.title for link in Linker.open("es", home, **options).link(BORGES)]


def test_a_lone_folder_links_with_every_model_and_stays_as_it_was(home, tmp_path):
    shutil.copytree(home / "kb/es", tmp_path / "lone/kb/es", copy_function=shutil.copy)
    old = tmp_path / "lone/kb/es/release-2"
    before = contents(old)
    for model in MODELS:
        assert titles(tmp_path / "lone", model=model) == ["Jorge Luis Borges", "Buenos Aires"]
    assert contents(old) == before
    with duckdb.connect(current_release(tmp_path / "lone", "es").database, read_only=True) as database:
        assert all(database.table(table).limit(1).fetchall() for table in TABLES)


def test_it_is_as_accurate_as_it_was_and_gains_what_is_new(home):
    release, linker = current_release(home, "en"), Linker.open("en", home)
    pages = [page for split in SPLITS for page in read_held_out(release.held_out, split)]
    right = [
        link.title == mention["title"]
        for page in pages
        for link, mention in zip(
            next(linker.link_many([Document(page["text"], spans_of(page), None, page["page"])])),
            page["mentions"],
            strict=True,
        )
    ]
    assert sum(right) / len(right) >= 101 / 109 - 0.01  # that commit's own score on these pages
    links = linker.link("the president was abraham\r\nlincoln in the war")
    assert ("Abraham Lincoln", "person") in [(link.title, link.type) for link in links]


def spans_of(page):
    return tuple((mention["start"], mention["end"]) for mention in page["mentions"])


def test_it_is_migrated_once_however_many_open_it(home, caplog):
    with ThreadPoolExecutor(3) as pool:
        assert len({tuple(found) for found in pool.map(titles, [home] * 3)}) == 1
    titles(home)
    assert caplog.text.count("Upgrading it once") == 1


def test_a_read_only_home_migrates_into_the_cache(home, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    # Permissions do not bind root, who may be running this.
    monkeypatch.setattr(os, "access", lambda path, mode: not Path(path).is_relative_to(home))
    before = contents(home)
    assert titles(home) == ["Jorge Luis Borges", "Buenos Aires"]
    assert contents(home) == before
    assert current_release(home, "es").index.is_relative_to(tmp_path / "cache/liel")


def test_weights_that_the_user_trained_stay_while_format_2s_would(home):
    old = home / "kb/es/release-2"
    for model in ("joint", "liel"):
        stored = json.loads((old / f"models/{model}.json").read_bytes())
        (old / f"models/{model}.json").write_text(json.dumps(stored | {"origin": "my own"}))
    take_inventory(old)
    assert titles(home) == ["Jorge Luis Borges", "Buenos Aires"]
    origins, shipped = describe_weights(current_release(home, "es").models), read_weights(None, "joint")
    assert origins["liel"] == "my own"
    has_same_features = names_in(joint_of_format_2()) == names_in(shipped["weights"])
    assert origins["joint"] == ("my own" if has_same_features else shipped["origin"])


def joint_of_format_2():
    with tarfile.open(Path(__file__).with_name("format-2.tar.xz")) as archive:
        return json.load(archive.extractfile("home/kb/en/release-1/models/joint.json"))["weights"]


def test_a_users_joint_gains_the_features_of_format_2_and_scores_as_before(home, tmp_path):
    path = home / "kb/es/release-2/models/joint.json"
    path.write_text(json.dumps((old := json.loads(path.read_bytes())) | {"origin": "my own"}))
    format_1._carry_weights_over(path.parent, tmp_path / "new")
    new = json.loads((tmp_path / "new/joint.json").read_bytes())["weights"]
    assert names_in(new) == names_in(joint_of_format_2())
    random = np.random.default_rng(0)
    for name in ("first", "second"):
        features = {feature: random.random(20) for feature in new[name]["features"]}
        scores = [Network.from_json(each[name])(features) for each in (old["weights"], new)]
        np.testing.assert_allclose(*scores)


def test_words_are_counted_at_their_places_in_names(home):
    index = Index(current_release(home, "es").index)  # without prose, so every count is from a link's text
    words = index.vocabulary.ids(Texts.of(["Jorge Luis Borges Buenos Aires"]).tokens)
    counts = np.array(
        [usage.count_in(index.usage, word, [usage.FIRST, usage.INSIDE, usage.LAST]) for word in words]
    )
    assert counts.argmax(axis=1)[[0, 2, 3, 4]].tolist() == [0, 2, 0, 2]
    assert counts[1, 1] > 0


def test_rollback_and_the_next_builds_work(home):
    older = read_history(home, "es").releases[1]
    liel(home, "rollback", "es")
    assert Linker.open("es", home).release == older.id
    assert older.migration.exists()
    (home / "dumps").mkdir()
    dump = sample.write_dump("es", home / "dumps/es.xml")
    for _ in range(2):
        dump.write_text(dump.read_text("utf-8").replace("</mediawiki>", "\n\n</mediawiki>"), "utf-8")
        liel(home, "build", "es", "--kb-only")
        assert titles(home) == ["Jorge Luis Borges", "Buenos Aires"]
    assert not older.path.exists()
    assert not older.migration.exists()


def test_it_can_be_exported_and_imported(home, tmp_path):
    liel(home, "export", "es", tmp_path / "es.liel", "--with-database")
    assert current_release(home, "es").details()["source"].startswith("/srv/liel")
    assert b"/srv/liel" not in (tmp_path / "es.liel").read_bytes()
    liel(tmp_path / "other", "import", tmp_path / "es.liel")
    assert titles(tmp_path / "other") == ["Jorge Luis Borges", "Buenos Aires"]


def test_a_damaged_one_is_not_migrated(home):
    (home / "kb/es/release-2/index/names.count.npy").write_bytes(b"")
    with pytest.raises(LielError, match=r"names\.count\.npy is damaged"):
        titles(home)
    assert not current_release(home, "es").migration.exists()


def test_an_older_index_outside_a_release_says_what_it_is(home):
    with pytest.raises(LielError, match=r"from an older liel.*liel build"):
        Linker(home / "kb/es/release-2/index", None)


def test_shortened_hashes_are_those_of_the_titles(home):
    index = Index(current_release(home, "en").index)
    titles = [index.titles.string(row) for row in range(len(index))]
    texts = Texts.of(titles)
    assert rows_of_titles(index, titles) == list(range(len(index)))
    assert index.title_words["stem"].tolist() == word_stems(texts).tolist()
    assert set(index.title_units["unit"].tolist()) <= set(unit_hashes(texts).tolist())
    assert np.isin(texts.dictionary_keys()[1], index.names["form"]).mean() > 0.9

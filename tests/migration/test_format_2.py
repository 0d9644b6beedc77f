"""Releases that commit c53f3fb wrote, against its own answers. `write_format_2.py` says how they were made."""

import json
import os
import re
import shutil
import tarfile
from pathlib import Path

import pytest

from liel_assets import Document, LielError, Linker, sample
from liel_assets.linking.weights import TRAINED_MODELS, read_weights
from liel_assets.migration.weights import carry_weights_over
from liel_assets.store.folders import take_inventory
from liel_assets.store.publishing import kept_own_folders, publish
from liel_assets.store.release import FORMAT, current_release, read_history
from liel_assets.training.held_out import SPLITS, read_held_out
from tests.defs.support import liel

RECORDED = json.loads(Path(__file__).with_name("format-2.json").read_bytes())
WRITTEN_IN = "/tmp/format-2"


def unpacked(folder):
    with tarfile.open(Path(__file__).with_name("format-2.tar.xz")) as archive:
        archive.extractall(folder, filter="data")
    return folder / "home"


@pytest.fixture
def home(tmp_path):
    return unpacked(tmp_path)


@pytest.fixture(scope="module")
def lone(tmp_path_factory):
    """The releases and nothing else. Tests must not change it."""
    folder = tmp_path_factory.mktemp("format-2")
    shutil.copytree(unpacked(folder / "all") / "kb", folder / "kb")
    shutil.rmtree(folder / "all")
    return folder


def answer(linker, text, spans=None):
    links = linker.link(text, spans)
    return [[link.start, link.end, link.entity_id if link.source == "own" else link.title] for link in links]


def assert_answers_stay(home, kb, *shown):
    linker, examples = Linker.open(kb, home), [each for each in RECORDED[kb] if each["shows"] in shown]
    assert examples
    for each in examples:
        assert answer(linker, each["text"], [span[:2] for span in each["right"]]) == each["given"]
        # Other words may become links.
        found = [link for link in answer(linker, each["text"]) if link[:2] in [s[:2] for s in each["right"]]]
        assert found == each["found"]


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def edit(release, name, change):
    """As if the release had been written so."""
    change(stored := json.loads((release.path / name).read_bytes()))
    (release.path / name).unlink()
    (release.path / name).write_text(json.dumps(stored))
    take_inventory(release.path)


@pytest.mark.parametrize("kb", ["en", "firms"])
@pytest.mark.parametrize("lesson", ["names", "counts", "contexts"])
def test_what_labels_taught_is_still_known(lone, kb, lesson):
    examples = [each for each in RECORDED[kb] if each["shows"] == lesson]
    assert any(each["given_with_the_catalogue_alone"] != each["given"] for each in examples)
    assert_answers_stay(lone, kb, lesson)


@pytest.mark.parametrize("kb", ["en", "firms"])
@pytest.mark.parametrize("part", ["catalogue", "corrections"])
def test_the_users_files_hold(lone, kb, part):
    assert_answers_stay(lone, kb, part)


def test_an_entry_keeps_its_facts(lone):
    entry = Linker.open("firms", lone).own_entity("007")
    assert (entry.title, entry.description) == ("Farrow Mills Ltd", "Flour mill")
    assert (entry.url, entry.type) == ("https://example.org/farrow", "organization")


# The shipped weights replace those of `joint`, and weights that were fitted to labels may be lost.
@pytest.mark.parametrize(("number", "name", "margin"), [(1, "wiki alone", 0.02), (0, "with own files", 0.03)])
def test_it_is_as_accurate_as_it_was(lone, number, name, margin):
    release = read_history(lone, "en").releases[number]
    linker, right = Linker.open("en", lone, release=release.id), []
    for page in (page for split in SPLITS for page in read_held_out(release.held_out, split)):
        spans = tuple((mention["start"], mention["end"]) for mention in page["mentions"])
        links = next(linker.link_many([Document(page["text"], spans, None, page["page"])]))
        right += [link.title == each["title"] for link, each in zip(links, page["mentions"], strict=True)]
    then = RECORDED["held_out"][name]
    assert len(right) == then["mentions"]
    assert sum(right) / len(right) >= then["right"] / then["mentions"] - margin


def test_the_old_folder_stays_as_it_was_and_shares_its_arrays(home):
    release = current_release(home, "en")
    before = contents(release.path)
    Linker.open("en", home)
    assert contents(release.path) == before
    assert release.index.parent == release.own.parent == release.migration
    assert (release.index / "titles.bytes.npy").samefile(release.path / "index/titles.bytes.npy")


def test_a_read_only_home_on_another_disk_migrates_into_the_cache(home, tmp_path, monkeypatch):
    def refuse(path, target):
        raise OSError("Invalid cross-device link")

    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr(os, "access", lambda path, mode: not Path(path).is_relative_to(home))
    monkeypatch.setattr(Path, "hardlink_to", refuse)
    before = contents(home)
    assert_answers_stay(home, "en", "corrections", "names")
    assert contents(home) == before


@pytest.mark.parametrize("model", TRAINED_MODELS)
def test_weights_stay_while_their_features_do(tmp_path, model):
    def migrated(weights):
        (tmp_path / "old").mkdir(exist_ok=True)
        stored = {"format": 2, "origin": "my own", "weights": weights}
        (tmp_path / "old" / f"{model}.json").write_text(json.dumps(stored))
        carry_weights_over(tmp_path / "old", tmp_path)
        return read_weights(tmp_path, model)

    shipped = read_weights(None, model)
    own = json.loads(json.dumps(shipped["weights"]), parse_float=lambda number: float(number) / 2)
    assert migrated(own) == {"origin": "my own", "weights": own}
    networks = [each for each in own.values() if isinstance(each, dict) and "features" in each]
    if networks:
        networks[-1]["features"][0] = "name: no longer computed"
    else:
        own["no longer computed"] = own.pop(next(iter(own)))
    assert migrated(own) == shipped


def test_weights_that_the_release_trained_stay(lone):
    release = current_release(lone, "en")
    stored = json.loads((release.path / "models/bayes-weighted.json").read_bytes())
    assert stored["weights"] != read_weights(None, "bayes-weighted")["weights"]
    assert read_weights(release.models, "bayes-weighted")["weights"] == stored["weights"]


def test_its_export_is_imported(home, tmp_path):
    liel(tmp_path / "other", "import", tmp_path / "en.liel")
    shutil.rmtree(home)
    assert_answers_stay(tmp_path / "other", "en", "names", "counts", "contexts", "catalogue", "corrections")


@pytest.mark.parametrize("kb", ["en", "firms"])
def test_it_is_exported_in_the_current_format_without_its_paths(lone, tmp_path, kb):
    assert WRITTEN_IN in current_release(lone, kb).details()["source"]
    liel(lone, "export", kb, tmp_path / "new.liel", "--with-database")
    assert WRITTEN_IN.encode() not in (tmp_path / "new.liel").read_bytes()
    liel(tmp_path, "import", tmp_path / "new.liel")
    assert_answers_stay(tmp_path, kb, "names", "corrections")
    assert not current_release(tmp_path, kb).migration.exists()


def test_a_new_release_shares_an_old_wiki_in_the_current_format(home):
    old = current_release(home, "en")
    new = publish(home, "en", same_wiki=old, release_id="new")
    assert new.index.parent == new.path and not new.own.exists()
    assert answer(Linker.open("en", home), "Abraham Lincoln spoke.")[0] == [0, 15, "Abraham Lincoln"]


def test_a_damaged_one_is_refused_and_does_not_stop_a_build(home):
    release = current_release(home, "firms")
    (release.path / "own/corrections.json").write_text("")
    with pytest.raises(LielError, match=r"corrections\.json is damaged"):
        Linker.open("firms", home)
    assert not release.migration.exists()
    assert kept_own_folders(home, "firms") == []


def test_a_deleted_release_leaves_no_migration_to_its_successor(home, tmp_path):
    older = read_history(home, "en").releases[1]
    assert older.index.parent == older.migration
    for path in (home / "kb/en").iterdir():
        if path != older.migration:
            shutil.rmtree(path) if path.is_dir() else path.unlink()
    liel(home, "import", tmp_path / "en.liel")
    assert current_release(home, "en").path == older.path
    assert_answers_stay(home, "en", "corrections")


def test_rollback_reaches_the_older_one(home):
    older = read_history(home, "en").releases[1]
    liel(home, "rollback", "en")
    linker = Linker.open("en", home)
    assert linker.release == older.id
    assert answer(linker, "Abraham Lincoln spoke.")[0] == [0, 15, "Abraham Lincoln"]
    assert json.loads(liel(home, "status", "--json", "--verify").stdout)["en"]["damaged"] == []


def test_its_configuration_builds_on_top_of_it_and_the_export_names_no_path(home, tmp_path):
    config = home / "liel.toml"
    config.write_text(config.read_text().replace(WRITTEN_IN, tmp_path.as_posix()))
    sample.write_dump("en", home / "dumps/en.xml")
    # An entity that the old release had is gone. That stops no build, and its note names the file.
    catalogue = tmp_path / "files/own.csv"
    catalogue.write_text(re.sub(r"(?m)^(clinic|north),.*\n", "", catalogue.read_text("utf-8")), "utf-8")
    fixes = tmp_path / "files/en.csv"
    fixes.write_text(fixes.read_text().replace("J.H.,bakery\n", ""))
    old = current_release(home, "en")

    liel(home, "build", "en", "--kb-only")
    details = current_release(home, "en").details()
    assert details["format"] == FORMAT
    assert tmp_path.name in details["source"] and tmp_path.name in details["figures"]["corrections"]["note"]
    assert_answers_stay(home, "en", "names", "contexts", "corrections")

    liel(home, "export", "en", tmp_path / "new.liel", "--with-database")
    exported = (tmp_path / "new.liel").read_bytes()
    assert not [
        each for each in (tmp_path.name, tmp_path.parent.name, WRITTEN_IN) if each.encode() in exported
    ]
    # As docs/shipping.md says: a name labelled NIL is there, and the labelled sentences are not.
    assert b"Zelda Quimby" in exported and b"A parcel from" not in exported

    liel(home, "rollback", "en")
    assert Linker.open("en", home).release == old.id
    assert_answers_stay(home, "en", "counts", "catalogue")

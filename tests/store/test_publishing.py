import json
import os
import shutil

import pytest

from liel_assets.errors import LielError
from liel_assets.store import folders
from liel_assets.store.publishing import publish, roll_back
from liel_assets.store.release import FORMAT, built_languages, current_release, read_history


def publish_text(home, text, **options):
    source = home / "sources" / text
    for name in ("index/names", "models/joint.json", "kb.duckdb"):
        (source / name).parent.mkdir(parents=True, exist_ok=True)
        (source / name).write_text(text)
    inputs = {"index": source / "index", "models": source / "models", "database": source / "kb.duckdb"}
    return publish(home, "es", held_out=None, **inputs, **options)


def published_text(home):
    release = current_release(home, "es")
    files = (release.database, release.index / "names", release.models / "joint.json")
    (text,) = {path.read_text() for path in files}
    return text


def test_a_release_shares_no_file_with_the_build(tmp_path):
    release = publish_text(tmp_path, "one")
    assert release == current_release(tmp_path, "es")
    for path in folders.content_files(tmp_path / "sources"):
        path.write_text("damaged")
    assert published_text(tmp_path) == "one"
    assert built_languages(tmp_path) == ["es"]


def test_a_copied_language_opens_in_another_home(tmp_path):
    publish_text(tmp_path / "here", "one")
    shutil.copytree(tmp_path / "here/kb/es", tmp_path / "there/kb/es", copy_function=shutil.copy)
    shutil.rmtree(tmp_path / "here")
    assert published_text(tmp_path / "there") == "one"
    assert not folders.damaged_files(current_release(tmp_path / "there", "es").path)


def test_old_releases_are_pruned_and_other_files_left(tmp_path):
    first = publish_text(tmp_path, "one")
    (tmp_path / "kb/es/notes").mkdir()
    kept = [publish_text(tmp_path, text) for text in ("two", "three")]
    assert not first.path.exists()
    assert read_history(tmp_path, "es").releases == kept[::-1]
    assert (tmp_path / "kb/es/notes").exists()


def test_the_release_that_readers_were_just_told_of_outlasts_one_publishing(tmp_path):
    releases = [publish_text(tmp_path, text, keep=1) for text in ("one", "two", "three")]
    assert [each.path.exists() for each in releases] == [False, True, True]
    assert read_history(tmp_path, "es").releases == releases[2:]


def test_rolling_back_restores_the_previous_release_once(tmp_path):
    publish_text(tmp_path, "one")
    publish_text(tmp_path, "two", details={"origin": "second dump"})
    roll_back(tmp_path, "es")
    assert published_text(tmp_path) == "one"
    assert read_history(tmp_path, "es").withdrawn == ["second dump"]
    with pytest.raises(LielError, match="no release older"):
        roll_back(tmp_path, "es")


def test_a_damaged_release_is_not_restored(tmp_path):
    publish_text(tmp_path, "one").database.unlink()
    publish_text(tmp_path, "two")
    with pytest.raises(LielError, match="damaged"):
        roll_back(tmp_path, "es")
    assert published_text(tmp_path) == "two"


def test_publishing_the_same_release_again_keeps_the_previous_one(tmp_path):
    for text, release_id in [("one", "a"), ("two", "b"), ("two again", "b")]:
        publish_text(tmp_path, text, release_id=release_id)
    assert [release.id for release in read_history(tmp_path, "es").releases] == ["b", "a"]


@pytest.mark.parametrize("record", ["current.json", "release-1/release.json"])
def test_a_newer_format_is_refused(tmp_path, record):
    publish_text(tmp_path, "one")
    path = tmp_path / "kb/es" / record
    path.write_text(json.dumps(json.loads(path.read_text()) | {"format": FORMAT + 1}))
    with pytest.raises(LielError, match="newer liel"):
        current_release(tmp_path, "es")


@pytest.mark.parametrize(("lang", "advice"), [("fr", "liel build fr"), ("../es", "not a language code")])
def test_an_unbuilt_language_says_what_to_do(tmp_path, lang, advice):
    publish_text(tmp_path, "one")
    with pytest.raises(LielError, match=advice):
        current_release(tmp_path, lang)


def test_damage_is_told_from_a_changed_time(tmp_path):
    for name in ("deleted", "cut", "overwritten", "touched", "untouched"):
        (tmp_path / name).write_text("0123456789")
        os.utime(tmp_path / name, (1, 1))
    folders.take_inventory(tmp_path)
    (tmp_path / "deleted").unlink()
    (tmp_path / "cut").write_text("01234")
    (tmp_path / "overwritten").write_text("0123x56789")
    (tmp_path / "touched").touch()
    assert folders.damaged_files(tmp_path) == ["cut", "deleted", "overwritten"]


def test_mending_a_damaged_record_loses_no_release(tmp_path):
    publish_text(tmp_path, "one")
    (tmp_path / "kb/es/current.json").write_bytes(bytes(40))
    publish_text(tmp_path, "two")
    roll_back(tmp_path, "es")
    assert published_text(tmp_path) == "one"

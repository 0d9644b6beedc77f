import os

import pytest

from liel_assets.defs.recipes import UserFiles, fingerprint_files
from liel_assets.store.changes import LARGEST_HASHED, FileChangedError, fingerprint, lasting_part


def test_a_small_file_is_known_by_its_content(tmp_path):
    one, other = tmp_path / "one", tmp_path / "other"
    one.write_text("abc")
    other.write_text("abc")
    os.utime(other, (1, 1))
    assert fingerprint(one) == fingerprint(other)
    other.write_text("abd")
    assert fingerprint(one) != fingerprint(other)


def test_an_edit_inside_a_large_file_is_seen_though_its_size_and_time_stay(tmp_path):
    path = tmp_path / "large"
    with path.open("wb") as file:
        file.truncate(LARGEST_HASHED + 1)
    os.utime(path, (1, 1))
    before = fingerprint(path)
    assert fingerprint(path) == before
    with path.open("r+b") as file:
        file.seek(LARGEST_HASHED // 2)
        file.write(b"a")
    os.utime(path, (1, 1))
    assert fingerprint(path) != before
    assert lasting_part(fingerprint(path)) == lasting_part(before)


def test_an_edit_between_a_steps_recipe_and_its_reading_is_refused(tmp_path):
    (path := tmp_path / "own.csv").write_text("before")
    files, settings = UserFiles(), {"entities": (path,)}
    files.recorded(settings)
    path.write_text("after")
    with pytest.raises(FileChangedError, match=r"own\.csv"), files.reading(settings):
        path.read_text()


def test_a_dataset_covers_its_folder_and_its_split(tmp_path):
    (tmp_path / "texts").mkdir()
    (tmp_path / "texts/a").write_text("one")
    before = fingerprint_files(tmp_path)
    (tmp_path / "texts/a").write_text("two")
    assert fingerprint_files(tmp_path) != before
    assert fingerprint_files(tmp_path / "texts/a#testa") != fingerprint_files(tmp_path / "texts/a#testb")

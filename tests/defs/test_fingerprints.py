import os

from liel_assets.defs.needs import fingerprint_dataset
from liel_assets.store.changes import LARGEST_HASHED, fingerprint


def test_a_small_file_is_known_by_its_content(tmp_path):
    one, other = tmp_path / "one", tmp_path / "other"
    one.write_text("abc")
    other.write_text("abc")
    os.utime(other, (1, 1))
    assert fingerprint(one) == fingerprint(other)
    other.write_text("abd")
    assert fingerprint(one) != fingerprint(other)


def test_a_large_file_is_known_by_its_time_and_its_ends(tmp_path):
    path = tmp_path / "large"
    seen = set()
    for end, time in [(b"a", 1), (b"b", 1), (b"b", 2), (b"b", 2)]:
        with path.open("wb") as file:
            file.seek(LARGEST_HASHED)
            file.write(end)
        os.utime(path, (time, time))
        seen.add(fingerprint(path))
    assert len(seen) == 3


def test_a_dataset_covers_its_folder_and_its_split(tmp_path):
    (tmp_path / "texts").mkdir()
    (tmp_path / "texts/a").write_text("one")
    before = fingerprint_dataset(tmp_path)
    (tmp_path / "texts/a").write_text("two")
    assert fingerprint_dataset(tmp_path) != before
    assert fingerprint_dataset(tmp_path / "texts/a#testa") != fingerprint_dataset(tmp_path / "texts/a#testb")

import os
from types import SimpleNamespace

import pytest

from liel_assets.errors import LielError
from liel_assets.store.changes import fingerprint, stamp, unchanged


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "rows.csv"
    path.write_text("abc")
    os.utime(path, (1, 1))
    return path


def test_an_edit_in_place_is_seen_where_ctime_is_the_time_of_creation(file, monkeypatch):
    real_stat = os.stat

    def windows_stat(*arguments, **options):
        status = real_stat(*arguments, **options)
        fields = {name: getattr(status, name) for name in dir(status) if name.startswith("st_")}
        return SimpleNamespace(**fields | {"st_ctime": 0.0, "st_ctime_ns": 0})

    monkeypatch.setattr(os, "stat", windows_stat)
    before = stamp(file), fingerprint(file)
    assert (stamp(file), fingerprint(file)) == before
    file.write_text("abd")
    os.utime(file, (2, 2))
    assert stamp(file) != before[0]
    assert fingerprint(file) != before[1]


@pytest.mark.parametrize("version", [stamp, fingerprint])
def test_a_folder_changes_with_its_parts_but_not_with_hidden_files(file, version):
    folder = file.parent
    seen = [version(folder)]
    (folder / ".rows.csv.crc").write_text("0")
    (folder / ".git").mkdir()
    (folder / ".git" / "index").write_text("0")
    assert version(folder) == seen[0]
    file.write_text("abd")
    seen.append(version(folder))
    (folder / "year=2020").mkdir()
    (folder / "year=2020" / "part").write_text("")
    seen.append(version(folder))
    file.unlink()
    assert len({*seen, version(folder)}) == 4
    assert stamp(file) is None


@pytest.mark.parametrize("change", [lambda file: file.write_text("abd"), lambda file: file.unlink()])
def test_a_file_that_changes_while_it_is_read_is_refused(file, change):
    with unchanged(file):
        file.read_text()
    with pytest.raises(LielError, match=r"rows\.csv changed while it was read"), unchanged(file):
        change(file)


def test_a_change_explains_the_error_that_it_caused_and_no_other(file):
    def read(rewritten):
        with unchanged(file):
            if rewritten:
                file.write_text("a")
            raise EOFError

    with pytest.raises(EOFError):
        read(rewritten=False)
    with pytest.raises(LielError, match="changed while"):
        read(rewritten=True)


@pytest.mark.skipif(os.name == "nt", reason="needs a named pipe")
def test_a_pipe_passes(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with unchanged(pipe):
        os.utime(pipe, (1, 1))
    assert stamp(pipe) is not None


@pytest.mark.skipif(os.name == "nt", reason="needs a change time")
def test_an_edit_is_seen_though_it_keeps_the_size_and_sets_the_time_back(file):
    before, written = stamp(file), file.stat().st_ctime_ns
    while file.stat().st_ctime_ns == written:  # file times are coarse
        file.write_text("abd")
        os.utime(file, (1, 1))
    assert stamp(file) != before

import errno
import shutil
import sys
from types import SimpleNamespace

import duckdb
import numpy as np
import pytest

from liel_assets.build.room import describe_full_disk, require_room, xml_bytes
from liel_assets.build.sql import connect
from liel_assets.build.task import Settings, Task
from liel_assets.compute import machine
from liel_assets.store.home import Home
from liel_assets.store.rows import save_array


def leave_free(monkeypatch, size):
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=size))


def test_packed_parts_count_for_their_xml():
    assert xml_bytes([("a.xml", 10), ("b.xml-p1p9.bz2", 100), ("c.XML.GZ", 1000)]) == 10 + 400 + 3000


@pytest.mark.parametrize(
    "name", ["enwiki-2026-01-01-p1p9.xml.bz2", "enwiki-20260101-pages-meta-current.xml.bz2"]
)
def test_the_other_namespaces_of_an_export_do_not_count_as_articles(name):
    articles = xml_bytes([("enwiki-20240801-pages-articles-multistream.xml.bz2", 23_851_879_117)])
    assert xml_bytes([(name, 41_834_438_229)]) == pytest.approx(articles, rel=0.01)


def test_the_download_the_work_and_the_release_must_fit_together(tmp_path, monkeypatch):
    home, download = Home(tmp_path / "new"), (tmp_path / "new/downloads/en", 25 * 10**9)
    leave_free(monkeypatch, 124 * 10**9)
    with pytest.raises(OSError, match=r"needs about 125\.0 GB .* 124\.0 GB is free") as refusal:
        require_room(home, "en", 100 * 10**9, download)
    assert str(tmp_path) in str(refusal.value)
    leave_free(monkeypatch, 125 * 10**9)
    require_room(home, "en", 100 * 10**9, download)


def test_what_is_downloaded_or_built_needs_no_more_room(tmp_path, monkeypatch):
    home = Home(tmp_path)
    for folder in (home.work / "en", tmp_path / "download"):
        folder.mkdir(parents=True)
        (folder / "file").write_bytes(bytes(2000))
    leave_free(monkeypatch, 250)
    require_room(home, "en", 1000, (tmp_path / "download", 2000))
    with pytest.raises(OSError, match="needs about 251 B"):
        require_room(home, "en", 1004)


def test_a_full_disk_names_the_file_or_else_the_folder(tmp_path):
    named = OSError(errno.ENOSPC, "No space left on device", "a/b.npy")
    assert describe_full_disk(named, tmp_path).startswith("Cannot write a/b.npy: No space left on device.")
    worded = RuntimeError("IO Error: No space left on device (os error 28)")
    assert describe_full_disk(worded, tmp_path).startswith(f"Cannot write {tmp_path}: No space left")
    assert describe_full_disk(OSError(errno.EACCES, "Permission denied"), tmp_path) is None


@pytest.mark.parametrize("size", [8100, 20_000])
def test_an_array_that_does_not_fit_is_an_error_that_gives_the_cause(tmp_path, size):
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (8192, limits[1]))
    try:
        with pytest.raises(OSError, match="File too large"):
            save_array(tmp_path / "cut.npy", np.zeros(size, np.uint8))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def test_duckdb_running_out_of_room_to_spill_is_a_full_disk(tmp_path):
    with connect(Task("en", tmp_path, {}, Settings(memory_limit=50 * 2**20))) as sql:
        sql.run("SET max_temp_directory_size = '1MB'")
        with pytest.raises(duckdb.Error) as failure:
            sql.run("CREATE TABLE large AS SELECT hash(range) FROM range(20000000)")
    assert "No space left" in describe_full_disk(failure.value, tmp_path)


@pytest.mark.parametrize(
    ("gigabytes", "cores", "threads"), [(3, 2, 2), (3, 64, 4), (16, 64, 21), (0.5, 64, 1)]
)
def test_threads_follow_the_memory(tmp_path, gigabytes, cores, threads):
    with connect(
        Task("en", tmp_path, {}, Settings(memory_limit=int(gigabytes * 2**30), threads=cores))
    ) as sql:
        assert sql.one("SELECT current_setting('threads')") == (threads,)


@pytest.mark.skipif(sys.platform != "linux", reason="Slurm runs on Linux")
def test_the_defaults_keep_within_what_the_job_was_given(monkeypatch):
    monkeypatch.setattr(machine, "limits", machine.limits.__wrapped__)
    monkeypatch.setattr(machine, "available_cores", lambda: 64)
    monkeypatch.setenv("SLURM_CPUS_ON_NODE", "16")
    for gigabytes, workers in ((2, 1), (8, 5), (64, 16)):
        monkeypatch.setenv("SLURM_MEM_PER_NODE", f"{gigabytes}G")
        assert Settings().memory == pytest.approx(gigabytes * 1e9 / 2, rel=0.1)
        assert Settings().workers == workers

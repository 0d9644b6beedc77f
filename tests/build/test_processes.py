import os
from concurrent.futures import BrokenExecutor, ThreadPoolExecutor

import psutil
import pytest

from liel_assets import sample
from liel_assets.build import parsers
from liel_assets.build.task import Settings
from liel_assets.compute.parallel import Processes
from tests.building import Built


def test_calls_share_a_bounded_number_of_workers_that_end_with_the_pool():
    with Processes(2) as processes, ThreadPoolExecutor(5) as threads:
        workers = set(threads.map(lambda _: processes.call(os.getpid), range(20)))
    assert 1 <= len(workers) <= 2 and os.getpid() not in workers
    assert not any(map(psutil.pid_exists, workers))


def test_an_error_reaches_the_caller_and_the_worker_goes_on():
    with Processes(1) as processes:
        with pytest.raises(ValueError, match="invalid literal"):
            processes.call(int, "x")
        assert processes.call(print, "noise") is None
        assert processes.call(int, "7") == 7


def test_a_worker_that_dies_is_an_error_and_is_replaced():
    with Processes(1) as processes:
        with pytest.raises(BrokenExecutor, match="status 3"):
            processes.submit(os._exit, 3).result()
        assert processes.submit(int, "11", base=2).result() == 3


def test_a_dump_parsed_in_workers_gives_the_same_index(sample_builds, tmp_path, monkeypatch):
    monkeypatch.setattr(parsers, "_SMALL_FILE_BYTES", 0)
    here = sample_builds["zh"]
    there = Built(tmp_path, "zh", here.root / "dump.xml", held_out_share=sample.HELD_OUT_SHARE, threads=2)
    for file in here.index.iterdir():
        assert file.read_bytes() == (there.index / file.name).read_bytes(), file.name


def test_parsers_that_start_early_serve_one_dump_and_never_outlive_the_build():
    settings = Settings(threads=2)
    with parsers.starting_parsers(settings):
        early = parsers.parsers(settings)
        worker = early.call(os.getpid)
        with parsers.parsers(settings) as later:
            assert later.call(os.getpid) != worker
    assert not psutil.pid_exists(worker)

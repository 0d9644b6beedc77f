import math
import os
import random
import shutil
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import pytest

from liel_assets.errors import LielError
from liel_assets.wiki import mirror
from liel_assets.wiki.download import download_dump
from liel_assets.wiki.dump_files import find_dump_files
from liel_assets.wiki.remote_dumps import find_remote_dump
from tests.wikimedia_server import Fault, WikimediaServer

FIRST = "multistream1.xml"
PARTS = [b"BZh" + random.Random(i).randbytes(100_000 - i) for i in range(5)]


@pytest.fixture
def server(monkeypatch, tmp_path_factory):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path_factory.getbasetemp()))
    monkeypatch.setattr(mirror, "WAITS", (0.001,) * 7)
    with WikimediaServer() as server:
        server.add_dump("es", "20260101", PARTS, siteinfo=b"{}")
        yield server


@pytest.fixture
def dump(server):
    dump = find_remote_dump("es", mirror=server.url)
    server.requests.clear()
    return dump


def download(dump, folder, **options):
    """Download, check the parts, and return the progress messages."""
    messages = []
    files = download_dump(dump, folder, messages.append, **options)
    assert [part.read_bytes() for part in files.parts] == PARTS
    return messages


def ranges(server):
    return [request.headers.get("Range") for request in server.requests if FIRST in request.path]


def wait_until(condition):
    for _ in range(6000):
        if condition():
            return
        time.sleep(0.01)
    pytest.fail("The condition never held")


@pytest.mark.parametrize("source", ["dumps", "content"])
def test_a_download_is_a_local_dump_with_its_side_files(server, tmp_path, source):
    server.add_content_export("es", "2026-01-01", PARTS)
    dump = find_remote_dump("es", source=source, mirror=server.url)
    messages = download(dump, tmp_path)
    assert messages[0].startswith("Downloading 500.") and "100%" in messages[-1]
    files = download_dump(dump, tmp_path)
    assert files == find_dump_files(tmp_path) and files.page_props and files.siteinfo
    assert server.count("-index") == 0


def test_a_content_export_without_a_monthly_dump_says_what_it_lacks(server, tmp_path):
    server.add_content_export("fr", "2026-01-01", PARTS)
    messages = download(find_remote_dump("fr", source="content", mirror=server.url), tmp_path)
    assert "no Wikidata ids" in messages[1]


def test_urls_in_the_status_file_lead_nowhere_else(server, tmp_path):
    with WikimediaServer() as other:
        path = "/eswiki/20260101/dumpstatus.json"
        server.files[path] = server.files[path].replace(b'"url": "', f'"url": "{other.url}'.encode())
        download(find_remote_dump("es", mirror=server.url), tmp_path)
        assert not other.requests


def test_a_verified_file_is_neither_fetched_nor_verified_again(server, dump, tmp_path, monkeypatch):
    download(dump, tmp_path)
    monkeypatch.delattr("liel_assets.wiki.receipts.matches")
    assert download(dump, tmp_path) == []
    assert server.count() == len(dump.files)


def test_copied_files_are_hashed_once_and_not_fetched(server, dump, tmp_path):
    download(dump, tmp_path / "a")
    shutil.copytree(tmp_path / "a", tmp_path / "b", copy_function=shutil.copyfile)
    assert all(message.startswith("Verifying") for message in download(dump, tmp_path / "b"))
    assert download(dump, tmp_path / "b") == []
    assert server.count() == len(dump.files)


@pytest.mark.parametrize(
    "damage", [b"", bytes(len(PARTS[0])), None], ids=["emptied", "overwritten", "deleted"]
)
def test_only_a_file_damaged_later_is_fetched_again(server, dump, tmp_path, damage):
    part = download_dump(dump, tmp_path).parts[0]
    part.unlink() if damage is None else part.write_bytes(damage)
    download(dump, tmp_path)
    assert server.count(FIRST) == 2 and server.count() == len(dump.files) + 1


def test_recheck_finds_damage_that_left_no_trace(dump, tmp_path):
    part = download_dump(dump, tmp_path).parts[0]
    stat = part.stat()
    part.write_bytes(bytes(stat.st_size))
    os.utime(part, ns=(stat.st_atime_ns, stat.st_mtime_ns))
    download(dump, tmp_path, recheck=True)


def test_a_file_replaced_on_the_server_under_its_old_name_is_fetched(server, dump, tmp_path):
    download(dump, tmp_path)
    server.add_dump("es", "20260101", [PARTS[0].upper(), *PARTS[1:]], siteinfo=b"{}")
    files = download_dump(find_remote_dump("es", mirror=server.url), tmp_path)
    assert files.parts[0].read_bytes() == server.files["/" + dump.files[0].path] != PARTS[0]


def test_breaks_are_resumed_for_as_long_as_bytes_arrive(server, dump, tmp_path):
    server.inject(FIRST, Fault(cut_after=5000, times=20))
    download(dump, tmp_path)
    assert ranges(server) == [None] + [f"bytes={5000 * i}-" for i in range(1, 21)]


def test_a_whole_file_in_reply_to_a_range_replaces_the_start(server, dump, tmp_path):
    server.inject(FIRST, Fault(cut_after=5000))
    server.inject(FIRST, Fault(ignore_range=True))
    download(dump, tmp_path)
    assert ranges(server) == [None, "bytes=5000-"]


def test_a_server_that_never_gets_further_is_given_up_and_its_bytes_kept(server, dump, tmp_path):
    server.inject(FIRST, Fault(cut_after=5000, ignore_range=True, times=math.inf))
    with pytest.raises(LielError, match=f"Gave up on .*{FIRST}"):
        download(dump, tmp_path)
    server.faults.clear()
    download(dump, tmp_path)
    assert ranges(server)[-1] == "bytes=5000-"


def test_a_stalled_reply_is_resumed(server, dump, tmp_path, monkeypatch):
    monkeypatch.setattr(mirror, "TIMEOUT", 0.5)
    hold = threading.Event()
    server.inject(FIRST, Fault(hold=hold))
    download(dump, tmp_path)
    hold.set()
    assert ranges(server)[-1] == f"bytes={len(PARTS[0]) // 2}-"


def test_a_gzip_file_labelled_as_encoded_is_kept_packed(server, dump, tmp_path):
    server.inject("page_props", Fault(headers={"Content-Encoding": "gzip"}))
    download(dump, tmp_path)
    assert server.count("page_props") == 1


def test_a_corrupt_reply_is_fetched_again(server, dump, tmp_path):
    server.inject(FIRST, Fault(corrupt=True))
    download(dump, tmp_path)
    assert ranges(server) == [None, None]


@pytest.mark.parametrize("size", [10, len(PARTS[0]), 10**6])
def test_a_file_that_is_wrong_on_the_server_is_refused_and_not_kept(server, dump, tmp_path, size):
    server.files["/" + dump.files[0].path] = bytes(size)
    with pytest.raises(LielError, match=f"{FIRST}.* did not match its checksum"):
        download(dump, tmp_path)
    assert not list(tmp_path.glob(f"*{FIRST}*"))


def test_a_file_missing_from_a_mirror(server, dump, tmp_path):
    del server.files["/" + dump.files[0].path]
    with pytest.raises(LielError, match=f"{FIRST}.* is missing"):
        download(dump, tmp_path)


def test_downloads_at_once_leave_a_connection_free_and_share_their_files(server, dump, tmp_path):
    hold, messages = threading.Event(), []
    server.inject(".xml", Fault(hold=hold, times=math.inf))
    with ThreadPoolExecutor() as pool:
        runs = [pool.submit(download_dump, dump, tmp_path / name, messages.append) for name in "aab"]
        wait_until(lambda: sum("Waiting" in m for m in messages) == 2 and server.connections == 2)
        assert find_remote_dump("es", mirror=server.url) == dump
        hold.set()
    assert all(run.result().parts[0].read_bytes() == PARTS[0] for run in runs)
    assert server.most_connections == 3 and server.count(FIRST) == 2


def test_a_429_leaves_one_connection_in_use(server, dump, tmp_path):
    hold = threading.Event()
    server.connection_limit = 1
    server.inject(".xml", Fault(hold=hold))
    with ThreadPoolExecutor() as pool:
        run = pool.submit(download, dump, tmp_path)
        wait_until(lambda: server.count() >= 2)
        hold.set()
    assert sum("429" in message for message in run.result()) == 1


def test_a_killed_download_resumes(server, dump, tmp_path):
    hold = threading.Event()
    server.inject(FIRST, Fault(hold=hold))
    script = (
        "import sys, pathlib; from liel_assets.wiki import download, remote_dumps as dumps;"
        "download.download_dump(dumps.RemoteDump.from_json(sys.argv[1]), pathlib.Path(sys.argv[2]))"
    )
    partial = tmp_path / f"{dump.files[0].name}.part"
    with subprocess.Popen([sys.executable, "-c", script, dump.to_json(), tmp_path]) as process:
        wait_until(lambda: len(list(tmp_path.glob("*.verified"))) == 6 and partial.stat().st_size)
        process.kill()
    hold.set()
    held = partial.stat().st_size
    download(dump, tmp_path)
    assert ranges(server) == [None, f"bytes={held}-"] and server.count() == len(dump.files) + 1


def test_free_disk_is_checked_first_against_what_is_still_missing(server, dump, tmp_path, monkeypatch):
    download_dump(dump, tmp_path).parts[0].unlink()
    server.requests.clear()
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=90_000))
    with pytest.raises(LielError, match=r"needs 100\.0 kB .* 90\.0 kB is free"):
        download(dump, tmp_path)
    assert not server.requests
    (tmp_path / f"{dump.files[0].name}.part").write_bytes(PARTS[0][:20_000])
    download(dump, tmp_path)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_disk_that_fills_up_is_reported(dump, tmp_path):
    partial = tmp_path / f"{dump.files[0].name}.part"
    partial.symlink_to("/dev/full")
    with pytest.raises(LielError, match="No space left on device"):
        download(dump, tmp_path)
    partial.unlink()
    download(dump, tmp_path)

"""After each fault, the published KB answers as before and the next build finishes."""

import json
import math
import signal
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from liel_assets.build.outputs import Outputs
from liel_assets.defs.instance import open_instance
from liel_assets.store.folders import content_files
from liel_assets.store.home import Home
from liel_assets.store.release import current_release
from tests.defs.forked import disk_full_in, forked_build, killed_at
from tests.defs.support import (
    answers,
    build,
    configure,
    export,
    has_article,
    liel,
    replace_dump,
    tables,
    write_parts,
)
from tests.wikimedia_server import Fault, WikimediaServer

KILL_POINTS = [
    r"os.rename .*/\.release\.new",  # the old output is gone and the new one not yet in place
    r"open .*/\.parts/.*\.new/inventory",  # the first part is parsed but not recorded
    r"os.link .*/parts/00002",  # all parts are done
    r"shutil.rmtree .*/\.parts/\w",  # deleting the parts of the old dump
    r"open .*/\.entities\.new/manifest",
    r"os.rename .*/\.priors\.new",
    r"open .*/\.index\.new/inventory",
    r"open .*/release-\d+/index",  # half of a release is assembled
    r"os.rename .*/current\.json",  # all of it is, but it is not yet switched in
]


def test_sigkill_at_many_points(spanish, tmp_path):
    before = answers(spanish, "es")
    parts = write_parts("es", tmp_path / "parts", 3, extra="Nuevo")
    configure(spanish, "es", dump=str(parts), threads=1)  # so that parts are read one at a time
    read = []
    for point in KILL_POINTS:
        killed = forked_build(spanish, partial(killed_at, point))
        assert killed.returncode == -signal.SIGKILL, (point, killed.stderr)
        assert answers(spanish, "es") == before
        read += [number for number in (1, 2, 3) if f"reading part {number}" in killed.stderr]

    assert read == [1, 1, 2, 3]
    assert build(spanish, "--kb-only") == {"es/publish"}
    configure(tmp_path / "fresh", "es", dump=str(parts), held_out_share=0.2)
    build(tmp_path / "fresh", "--kb-only")
    assert tables(spanish, "es") == tables(tmp_path / "fresh", "es")
    assert answers(spanish, "es") == answers(tmp_path / "fresh", "es")
    assert not [*spanish.glob("work/**/*.new"), *spanish.glob("work/**/*.old")]
    assert len(list(spanish.glob("kb/es/release-*"))) == 2
    with open_instance(Home(spanish)) as instance:
        assert all(run.is_finished for run in instance.get_runs())


def test_a_full_disk(spanish):
    before = answers(spanish, "es")
    replace_dump(spanish, "es", extra="Nuevo")
    for folder in ("/dagster$", r"\.new/0+$", r"\.database\.new$", r"/release-\d+$"):
        full = forked_build(spanish, partial(disk_full_in, folder))
        assert (full.returncode, "room" in full.stderr) == (1, True), full.stderr
        assert "Traceback" not in full.stderr
        assert answers(spanish, "es") == before
    assert build(spanish, "--kb-only") == {"es/publish"}
    assert has_article(spanish, "es", "Nuevo")


def test_a_corrupt_download(spanish, tmp_path):
    before = answers(spanish, "es")
    with WikimediaServer() as server:
        server.add_dump("es", "20260101", [export("es", tmp_path, extra="Nuevo")])
        server.inject("multistream.xml", Fault(corrupt=True, times=math.inf))
        assert (
            "checksum" in liel(spanish, "build", "es", "--kb-only", "--mirror", server.url, fails=True).stderr
        )
        assert answers(spanish, "es") == before
        server.faults.clear()
        build(spanish, "--kb-only")
    assert has_article(spanish, "es", "Nuevo")


def test_two_builds_at_once(spanish):
    replace_dump(spanish, "es", extra="Nuevo")
    with ThreadPoolExecutor(2) as threads:
        builds = list(threads.map(forked_build, [spanish] * 2))
    results = [json.loads(process.stdout)["assets"] for process in builds]
    assert [process.returncode for process in builds] == [0, 0]
    assert sorted(sorted({asset["status"] for asset in assets}) for assets in results) == [
        ["built"],
        ["reused"],
    ]
    assert has_article(spanish, "es", "Nuevo")


def overwrite_largest(folder):
    path = max(content_files(folder), key=lambda path: path.stat().st_size)
    with path.open("r+b") as file:
        file.seek(path.stat().st_size // 2)
        file.write(b"damage" * 4)


@pytest.mark.parametrize("key", ["es/pages", "es/anchors"])
def test_a_damaged_table(spanish, key):
    before = answers(spanish, "es")
    overwrite_largest(Outputs(Home(spanish)).folder(key))
    assert answers(spanish, "es") == before
    assert build(spanish, "--kb-only") == {key}


def test_damage_to_a_whole_build_spares_its_release(spanish):
    build(spanish, "--kb-only", "--force")  # the copy of the fixture could share no file with its release
    before = answers(spanish, "es"), tables(spanish, "es")
    for path in content_files(Home(spanish).work):
        path.write_bytes(b"damage")
    assert (answers(spanish, "es"), tables(spanish, "es")) == before
    build(spanish, "--kb-only")
    assert (answers(spanish, "es"), tables(spanish, "es")) == before


def test_a_damaged_release_is_reported_and_repaired(spanish):
    before = answers(spanish, "es")
    overwrite_largest(current_release(spanish, "es").index)
    assert "damaged" in liel(spanish, "status").stdout
    assert build(spanish, "--kb-only") == {"es/publish"}
    assert answers(spanish, "es") == before


@pytest.mark.parametrize("record", ["kb/es/current.json", "kb/es/release-1/release.json"])
def test_a_damaged_record_is_repaired(spanish, record):
    before = answers(spanish, "es")
    (spanish / record).write_text("")
    assert "liel build es" in liel(spanish, "status").stdout
    assert build(spanish, "--kb-only") == {"es/publish"}
    assert answers(spanish, "es") == before

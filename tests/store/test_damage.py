"""A damaged release gives one clear error. It never answers differently."""

import json
import os
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import numpy as np
import pytest

from liel_assets import LielError, Linker
from liel_assets.store import folders
from liel_assets.store.publishing import weights_in_use
from liel_assets.store.release import current_release
from liel_assets.store.rows import load
from tests.liel_process import run


def flipped(content, place):
    return content[:place] + bytes([content[place] ^ 4]) + content[place + 1 :]


DAMAGE = {
    "deleted": None,
    "cut": lambda content: content[:-1],
    "rewritten": lambda content: content[:-8] + bytes(255 - byte for byte in content[-8:]),
    "flipped": lambda content: flipped(content, len(content) // 2),
}


@pytest.fixture
def home(sample_home, tmp_path):
    shutil.copytree(sample_home / "kb/es", tmp_path / "kb/es")
    return tmp_path


def write_keeping_time(path, content):
    status = path.stat()
    path.write_bytes(content)
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


def assert_each_is_refused(home, files, damage):
    for path in files:
        content, status = path.read_bytes(), path.stat()
        path.write_bytes(DAMAGE[damage](content)) if DAMAGE[damage] else path.unlink()
        if damage == "rewritten":
            os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
        with pytest.raises(LielError, match=f"{path.name}.* damaged"):
            Linker.open("es", home, "prior")
        path.write_bytes(content)
        os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    Linker.open("es", home)


@pytest.mark.parametrize("damage", DAMAGE)
def test_damage_to_any_file_that_linking_reads_is_refused_on_opening(home, damage):
    release = current_release(home, "es")
    files = [*folders.content_files(release.models), *folders.content_files(release.index)]
    assert_each_is_refused(home, files, damage)


def test_a_lost_own_folder_is_not_taken_for_a_release_without_one(home):
    release = current_release(home, "es")
    release.own.mkdir()
    (release.own / "rules.json").write_text("{}")
    folders.take_inventory(release.path)
    shutil.rmtree(release.own)
    with pytest.raises(LielError, match=r"rules\.json is missing"):
        Linker.open("es", home)


def test_a_migrated_release_is_checked_too(tmp_path):
    with tarfile.open(Path(__file__).parents[1] / "migration/format-1.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    files = folders.content_files(current_release(tmp_path, "es").index.parent)
    assert_each_is_refused(tmp_path, files, "rewritten")


def test_no_flipped_bit_in_the_records_gives_a_traceback_or_another_release(home):
    release = current_release(home, "es")
    content = (path := home / "kb/es/current.json").read_bytes()
    for place in range(len(content)):
        path.write_bytes(flipped(content, place))
        try:
            assert current_release(home, "es") == release
        except LielError as error:
            assert "damaged" in str(error) or "newer" in str(error)


def test_a_copy_opens_without_reading_its_large_files(tmp_path, monkeypatch):
    for number in range(3):
        (tmp_path / str(number)).write_bytes(bytes(2**24 + 1))
    folders.take_inventory(tmp_path)
    monkeypatch.setattr(folders, "_read_checksum", None)
    assert folders.damaged_files(tmp_path, remember=False) == []
    for number in range(3):
        os.utime(tmp_path / str(number), (1, 1))
    assert folders.damaged_files(tmp_path, remember=False) == []


@pytest.mark.parametrize("is_copy", [False, True])
def test_a_large_file_that_was_edited_between_the_samples_is_read_whole(tmp_path, is_copy):
    content = bytes(2**20 if is_copy else 2**24 + 1)
    for name in "ab":
        (tmp_path / name).write_bytes(content)
        os.utime(tmp_path / name, (1, 1))
    folders.take_inventory(tmp_path)
    if is_copy:
        os.utime(tmp_path / "a", (2, 2))
    (tmp_path / "b").write_bytes(flipped(content, 5000))
    assert folders.damaged_files(tmp_path, remember=False) == ["b"]


def test_an_intact_copy_is_read_whole_once(tmp_path, monkeypatch):
    (tmp_path / "large").write_bytes(bytes(2**20))
    folders.take_inventory(tmp_path)
    os.utime(tmp_path / "large", (1, 1))
    assert folders.damaged_files(tmp_path) == []
    monkeypatch.setattr(folders, "_read_checksum", None)
    assert folders.damaged_files(tmp_path) == []


def test_asking_for_a_copys_weights_leaves_it_quick_to_open(home, monkeypatch):
    release = current_release(home, "es")
    for path in folders.content_files(release.path):
        os.utime(path, (1, 1))
    assert weights_in_use(home, "es") == release.models
    sizes, read = [], folders._read_checksum
    monkeypatch.setattr(folders, "_READ_OF_A_COPY", 0)
    monkeypatch.setattr(
        folders, "_read_checksum", lambda path: sizes.append(path.stat().st_size) or read(path)
    )
    release.check()
    assert max(sizes) <= 2**17


def test_verifying_finds_a_bit_that_decayed_between_the_samples(home):
    assert run("status", "--verify", "--home", home).returncode == 0
    database = current_release(home, "es").database
    write_keeping_time(database, flipped(database.read_bytes(), 5000))
    assert json.loads(run("status", "--json", "--home", home).stdout)["es"]["damaged"] == []
    verified = run("status", "--verify", "--home", home)
    assert (verified.returncode, b"damaged (kb.duckdb)" in verified.stdout) == (1, True)
    assert folders.damaged_files(database.parent) == ["kb.duckdb"]  # so that the next build mends it


def test_a_failure_caused_by_unseen_damage_names_the_file(home):
    largest = max(current_release(home, "es").index.iterdir(), key=lambda path: path.stat().st_size)
    write_keeping_time(largest, flipped(largest.read_bytes(), 5000))
    linker = Linker.open("es", home)
    linker._pipeline.wiki.index.flags = np.zeros(0, np.uint8)  # as if an entity number had grown
    with pytest.raises(LielError, match=f"{largest.name} is damaged"):
        linker.link("Borges nació en Buenos Aires.")


@pytest.mark.parametrize(
    "values",
    [np.arange(6).reshape(2, 3).T, np.zeros((0, 4), np.float16), np.array(["en", "ceb"]), np.int8(3)],
)
def test_an_array_is_mapped_as_numpy_reads_it(tmp_path, values):
    np.save(tmp_path / "values.npy", values)
    np.testing.assert_array_equal(mapped := load(tmp_path / "values.npy"), values, strict=True)
    assert not mapped.flags.writeable


def test_fifty_languages_open_under_a_limit_of_256_files(sample_home, tmp_path):
    pytest.importorskip("resource")
    script = """
import resource, sys
resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256))
from liel_assets import Linker
linkers = [Linker.open("es", sys.argv[1]) for _ in range(50)]
print({linker.link("Borges nació en Buenos Aires.")[0].title for linker in linkers})
"""
    done = subprocess.run([sys.executable, "-c", script, sample_home], capture_output=True, text=True)
    assert done.stdout == "{'Jorge Luis Borges'}\n", done.stderr


NOISY_LINKING = """
import resource, sys, warnings
from pathlib import Path
import numpy as np
from liel_assets import Linker

folder, random, raised = Path(sys.argv[1]), np.random.default_rng(0), 0
texts = ["Borges nació en Buenos Aires. Jorge Luis Borgess y Fulano de Madrid", "vivió en buenos aires"]
list(Linker(folder, None).link_many(texts))
warnings.simplefilter("ignore")
resource.setrlimit(resource.RLIMIT_DATA, (2**31, 2**31))  # a damaged length may ask for gigabytes
for path in sorted(folder.glob("*.npy")):
    if np.load(path).size:
        values = np.load(path, mmap_mode="r+").reshape(-1).view(np.uint8)
        intact = values.copy()
        for share in (0.002, 0.03, 0.5):
            values[:] = np.where(random.random(len(values)) < share, random.integers(256, size=len(values)), intact)
            try:
                list(Linker(folder, None).link_many(texts))
            except (IndexError, ValueError, ArithmeticError, MemoryError):
                raised += 1
        values[:] = intact
print(raised)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on memory")
def test_noise_in_any_array_raises_what_the_linker_checks_for_and_never_crashes_a_kernel(home):
    command = [sys.executable, "-c", NOISY_LINKING, current_release(home, "es").index]
    done = subprocess.run(
        command, capture_output=True, text=True, env=os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    )
    assert done.returncode == 0, done.stderr
    assert int(done.stdout) > 10

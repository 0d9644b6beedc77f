"""What all tests share. Whichever worker first needs a build or a kernel makes it, and the others take that."""

import os
import pickle
import runpy
import shutil
import sys
from pathlib import Path

import pytest
from filelock import FileLock
from numba.core.compiler_lock import global_compiler_lock
from numba.core.dispatcher import Dispatcher

from liel_assets import sample
from tests.building import Built

TESTS = Path(__file__).parent
ORDER = (
    # These compile different kernels side by side. The processes that later tests start then find them compiled.
    *("migration/test_format_2", "training/", "wiki/", "tables/", "linking/", "migration/"),
    # Long files come next, so that no worker is left alone with one at the end.
    *("defs/test_ui", "defs/", "test_", "serve/", "cli/", "build/", ""),
)


def pytest_configure():
    """Python starts hundreds of times here. Without bytecode on disk it would compile all of liel each time."""
    sys.dont_write_bytecode = False
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # idle threads spin, on a core that another worker needs
    paths = [str(TESTS / "startup"), os.environ.get("PYTHONPATH")]
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
    runpy.run_path(TESTS / "startup/sitecustomize.py")


def pytest_collection_modifyitems(items):
    turn_of = {
        path: [path.relative_to(TESTS).as_posix().startswith(start) for start in ORDER].index(True)
        for path in {item.path for item in items}
    }
    items.sort(key=lambda item: turn_of[item.path])


@pytest.fixture(scope="session")
def shared_folder(tmp_path_factory):
    base = tmp_path_factory.getbasetemp()
    return base.parent if "PYTEST_XDIST_WORKER" in os.environ else base


@pytest.fixture(scope="session", autouse=True)
def kernels_compile_once(shared_folder):
    """A worker waits for a kernel that another is compiling, and then finds it in the cache."""
    compile_now = Dispatcher.compile

    def compile_in_turn(kernel, signature):
        lock = FileLock(shared_folder / f"{kernel.__module__}.{kernel.__name__}.lock", is_singleton=True)
        with global_compiler_lock, lock:
            return compile_now(kernel, signature)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Dispatcher, "compile", compile_in_turn)
        yield


@pytest.fixture(scope="session")
def made_once(shared_folder):
    """A function that gives a folder which `make` has filled once for all workers, and what `make` returned."""

    def folder_made_by(name, make):
        folder, result = shared_folder / f"made-{name}", shared_folder / f"made-{name}.pickle"
        with FileLock(folder.with_suffix(".lock")):
            if not result.exists():
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir()
                result.write_bytes(pickle.dumps(make(folder)))
        return folder, pickle.loads(result.read_bytes())

    return folder_made_by


@pytest.fixture(scope="session")
def test_data():
    """Real dumps and benchmarks, which are not part of the project."""
    if "LIEL_TEST_DATA" not in os.environ:
        pytest.skip("LIEL_TEST_DATA is not set")
    return Path(os.environ["LIEL_TEST_DATA"]).resolve()


@pytest.fixture(scope="session")
def real_build(test_data, made_once):
    """A function that gives the steps of an excerpt of a language's Wikipedia."""

    def built(lang):
        dump = test_data / "wikis" / lang
        return made_once(f"real-{lang}", lambda root: Built(root, lang, dump, partial=True))[1]

    return built


@pytest.fixture(scope="session")
def sample_builds(made_once):
    """The steps of each sample language. Tests must not change them."""

    def build(root, lang):
        root.mkdir()
        dump = sample.write_dump(lang, root / "dump.xml")
        return Built(root, lang, dump, held_out_share=sample.HELD_OUT_SHARE)

    return made_once("sample", lambda root: {lang: build(root / lang, lang) for lang in sample.LANGUAGES})[1]


@pytest.fixture(scope="session")
def sample_home(made_once, sample_builds):
    """A home with the sample languages published, with the shipped weights. Tests must not change it."""

    def publish(home):
        for built in sample_builds.values():
            built.publish(home)

    return made_once("sample-home", publish)[0]

import os
import subprocess
import sys

import pytest

SHARED = """
from liel_assets.compute.compiling import helper
STEP = 1
@helper
def doubled(number):
    return 2 * number
"""
KERNELS = """
from liel_assets.compute.compiling import kernel
from package.shared import STEP, doubled
@kernel()
def work(number):
    return doubled(number) + STEP
"""


@pytest.fixture
def run(tmp_path):
    """Calls a kernel in a new process, and gives its result and whether it came from the cache."""
    (tmp_path / "package").mkdir()
    (tmp_path / "package" / "shared.py").write_text(SHARED)
    (tmp_path / "package" / "kernels.py").write_text(KERNELS)
    script = "from package.kernels import work; print(work(10), len(work.stats.cache_hits))"
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    command = [sys.executable, "-c", script]
    return lambda: subprocess.check_output(command, cwd=tmp_path, env=environment, text=True).split()


@pytest.mark.parametrize(("old", "new", "result"), [("STEP = 1", "STEP = 50", "70"), ("2 *", "30 *", "301")])
def test_a_cached_kernel_follows_what_it_imports(tmp_path, run, old, new, result):
    assert (run(), run()) == (["21", "0"], ["21", "1"])
    (tmp_path / "package" / "shared.py").write_text(SHARED.replace(old, new))
    assert run() == [result, "0"]


def test_an_empty_or_cut_off_file_in_the_cache_is_compiled_again(tmp_path, run):
    run()
    for suffix, share_left in ("nbi", 0), ("nbc", 0.5):
        (path,) = (tmp_path / "cache").rglob(f"*.{suffix}")
        os.truncate(path, int(path.stat().st_size * share_left))
        assert run() == ["21", "0"]
    assert run() == ["21", "1"]

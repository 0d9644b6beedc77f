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


@pytest.mark.parametrize(("old", "new", "result"), [("STEP = 1", "STEP = 50", "70"), ("2 *", "30 *", "301")])
def test_a_cached_kernel_follows_what_it_imports(tmp_path, old, new, result):
    def run():
        script = "from package.kernels import work; print(work(10), len(work.stats.cache_hits))"
        return subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True).split()

    (tmp_path / "package").mkdir()
    (tmp_path / "package" / "shared.py").write_text(SHARED)
    (tmp_path / "package" / "kernels.py").write_text(KERNELS)
    assert (run(), run()) == (["21", "0"], ["21", "1"])
    (tmp_path / "package" / "shared.py").write_text(SHARED.replace(old, new))
    assert run() == [result, "0"]

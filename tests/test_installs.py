"""What differs where liel is not installed by, and run as, root on Linux."""

import os
import subprocess
import sys

import pytest

from liel_assets.compute.parallel import Processes


def test_kernels_compile_with_nowhere_to_cache_them():
    script = """
import tempfile

def refuse(*arguments, **options):
    raise PermissionError

tempfile.TemporaryFile = refuse  # how Numba tries a folder
import liel_assets.build.index, liel_assets.build.pages, liel_assets.build.types.step
from liel_assets.compute.compiling import kernel
import colorsys
print(kernel()(colorsys.rgb_to_yiq)(0.0, 0.0, 0.0))
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout == "(0.0, 0.0, 0.0)\n", done.stderr


def test_only_the_first_link_says_that_it_compiles(sample_home, tmp_path):
    script = (
        "import sys, liel_assets; liel_assets.Linker.open('en', sys.argv[1], 'prior').candidates('Paris')"
    )
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    first, second = (
        subprocess.run([sys.executable, "-c", script, sample_home], capture_output=True, env=environment)
        for _ in range(2)
    )
    assert first.stderr == b"Compiling liel's kernels, once. This takes some seconds.\n"
    assert (second.returncode, second.stderr) == (0, b"")


def test_workers_start_when_a_larger_pipe_is_refused(monkeypatch):
    def refuse(*arguments):
        raise PermissionError

    monkeypatch.setattr(pytest.importorskip("fcntl"), "fcntl", refuse)
    with Processes(1) as processes:
        assert processes.call(os.getppid) == os.getpid()

import signal
import subprocess
import sys

import pytest

SCRIPT = """
import signal, sys, threading, time
import liel_assets.cli.status as status
from liel_assets.cli import main

def press():
    signal.raise_signal(signal.SIGINT)

def as_another_error():
    try:
        press()
    except KeyboardInterrupt:
        raise ImportError("numpy failed to import") from None

class InFinaliser:
    __del__ = lambda self: press()

def twice():
    threading.Thread(target=time.sleep, args=[600]).start()
    try:
        press()
    finally:
        press()

status.command.callback = lambda **options: globals()[sys.argv[1]]() and None
main(["status"])
"""


@pytest.mark.parametrize("way", ["press", "as_another_error", "InFinaliser", "twice"])
def test_ctrl_c_gives_one_line(way):
    done = subprocess.run([sys.executable, "-c", SCRIPT, way], capture_output=True, timeout=120)
    assert (done.returncode, done.stderr) == (130, b"Interrupted.\n")


WRITING = """
import pathlib, signal, sys
import liel_assets.cli.status as status
from liel_assets.cli import main
from liel_assets.store.whole_files import whole_file

def write(**options):
    with whole_file(pathlib.Path(sys.argv[1])):
        signal.raise_signal(signal.SIGTERM)

status.command.callback = write
main(["status"])
"""


@pytest.mark.skipif(sys.platform == "win32", reason="Windows ends a process without telling it")
def test_sigterm_leaves_no_unfinished_file(tmp_path):
    done = subprocess.run(
        [sys.executable, "-c", WRITING, tmp_path / "out.csv"], capture_output=True, timeout=120
    )
    assert (done.returncode, done.stderr, list(tmp_path.iterdir())) == (-signal.SIGTERM, b"", [])

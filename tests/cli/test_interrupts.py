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

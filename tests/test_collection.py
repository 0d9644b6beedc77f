"""pytest passes over some folders and files by their names, and says nothing."""

import subprocess
import sys
from pathlib import Path

CHECKOUT = Path(__file__).parents[1]


def test_every_file_that_holds_tests_is_collected():
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "--collect-only", "-q", "-rs"],
        cwd=CHECKOUT,
        capture_output=True,
        text=True,
        check=True,
    )
    files = [
        file.relative_to(CHECKOUT).as_posix()
        for file in (CHECKOUT / "tests").rglob("*.py")
        if file.name != "conftest.py" and b"\ndef test_" in file.read_bytes()
    ]
    # A file that needs a missing extra is collected too, and listed as skipped.
    assert len(files) > 100 and [file for file in files if f"{file}:" not in done.stdout] == []

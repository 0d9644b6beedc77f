"""Time whole commands, start-up included."""

import statistics
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import click
from markdown_table import Table

from liel_assets.sample import EXAMPLES

Command = Sequence[str | Path]


def installed(program: str) -> Path:
    """A program of the environment that runs this script."""
    return Path(sys.executable).with_name(program)


def seconds_of(command: Command, text: str = "") -> float:
    started = time.perf_counter()
    result = subprocess.run(command, input=text, capture_output=True, text=True)
    if result.returncode:
        raise click.ClickException(f"{' '.join(map(str, command))} failed:\n{result.stderr[-2000:]}")
    return time.perf_counter() - started


def median_seconds(commands: Sequence[Command], rounds: int, text: str = "") -> list[float]:
    """The commands take turns, so that a busy moment falls on all of them."""
    times = [[seconds_of(command, text) for command in commands] for _ in range(rounds)]
    return [statistics.median(each) for each in zip(*times, strict=True)]


def cold_start(home: Path, sentence: str = EXAMPLES["en"][0].text, rounds: int = 5) -> None:
    table = Table(f"Linking one sentence in a new process (median of {rounds})", "Command", "s", "× imports")
    imports = "import numpy, numba"
    commands = [[sys.executable, "-c", imports], [installed("liel"), "link", "--lang", "en", "--home", home]]
    floor, liel = median_seconds(commands, rounds, sentence)
    table.add(f'`python -c "{imports}"`', floor, 1.0)
    table.add("`liel link`", liel, liel / floor)
    with TemporaryDirectory() as cache:
        first = seconds_of(["env", f"NUMBA_CACHE_DIR={cache}", *commands[1]], sentence)
    table.add("The same once, compiling its kernels", first, first / floor)

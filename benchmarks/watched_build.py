"""Run `liel build` in a process of its own, watching its memory and disk. Linux only."""

import json
import os
import re
import subprocess
import threading
import time
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import click
import psutil
from commands import installed

from liel_assets.compute.parallel import available_cores
from liel_assets.store.home import Home

GB = 1e9
MEMORY_INTERVAL = 0.1
DISK_INTERVAL = 2.0


@dataclass
class Build:
    """Sizes are peaks, in bytes. `steps` has the seconds of each step that did work."""

    seconds: float = 0.0
    cpu_seconds: float = 0.0
    steps: dict[str, float] = field(default_factory=dict)
    anonymous_by_step: dict[str, int] = field(default_factory=dict)
    anonymous: int = 0
    resident: int = 0
    disk: int = 0

    @property
    def serial_share(self) -> float:
        """Of the work, by Amdahl's law. Waiting for the disk counts as serial."""
        cores = available_cores()
        return (cores * self.seconds / self.cpu_seconds - 1) / max(cores - 1, 1)


def build(
    home: Path, lang: str, *options: str, cap: int | None = None, env: Mapping[str, str] | None = None
) -> Build:
    """The build is killed if its anonymous memory passes `cap` bytes. The kernel can drop mapped files."""
    command = [str(installed("liel")), "build", lang, "--json", "--home", str(home), *options]
    result, log, started = Build(), [], time.perf_counter()
    spent = _children_cpu_seconds()
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, env={**os.environ, **(env or {})}
    ) as process:
        assert process.stdout and process.stderr
        with _Watch(process, home, cap, result) as watch:
            for line in process.stderr:
                log.append(line)
                if finished := re.match(r"\S+/(\S+): built in", line):
                    result.anonymous_by_step[finished[1]] = watch.lap()
            output = process.stdout.read()
            process.wait()
            result.seconds = time.perf_counter() - started
            result.cpu_seconds = _children_cpu_seconds() - spent
    if process.returncode:
        killed = cap and result.anonymous > cap
        cause = "passed the memory cap and was killed" if killed else f"exited with {process.returncode}"
        raise click.ClickException(
            f"liel build {cause} after {result.seconds:.0f} s, having used {result.anonymous / GB:.2f} GB. "
            f"It last said:\n{''.join(log[-8:])}"
        )
    built = (asset for asset in json.loads(output)["assets"] if asset["status"] == "built")
    result.steps = {asset["key"].partition("/")[2]: asset["seconds"] for asset in built}
    result.disk = max(result.disk, disk_bytes(home))
    return result


def _children_cpu_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system


def read_in(home: Path, lang: str) -> dict[str, int]:
    """How many `words`, `articles` and `rows`, which are pages, the dump had."""
    return json.loads((Home(home).work / lang / "pages" / "manifest.json").read_text())["facts"]


def disk_bytes(folder: Path) -> int:
    """The size of a folder that may be changing. Hard links count once."""
    sizes = {}
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(FileNotFoundError):
                status = Path(parent, name).stat()
                sizes[status.st_ino] = status.st_size
    return sum(sizes.values())


def memory_of(pid: int) -> dict[str, int]:
    """The kernel's figures for a process, in bytes. Empty once it has ended."""
    with suppress(FileNotFoundError, ProcessLookupError):
        status = Path(f"/proc/{pid}/status").read_text()
        return {name: int(size) * 1024 for name, size in re.findall(r"(\w+):\s+(\d+) kB", status)}
    return {}


def memory_with_children(pid: int) -> Counter[str]:
    total = Counter(memory_of(pid))
    with suppress(psutil.NoSuchProcess):
        for child in psutil.Process(pid).children():
            total.update(memory_of(child.pid))
    return total


class _Watch:
    """Samples a build and its worker processes."""

    def __init__(self, process: subprocess.Popen[str], home: Path, cap: int | None, peaks: Build) -> None:
        self._process, self._home, self._cap, self._peaks = process, home, cap, peaks
        self._lap, self._done = 0, threading.Event()
        self._threads = [threading.Thread(target=watch) for watch in (self._memory, self._disk)]

    def __enter__(self) -> "_Watch":
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._done.set()
        for thread in self._threads:
            thread.join()

    def lap(self) -> int:
        """Peak anonymous memory since the last call."""
        peak, self._lap = max(self._lap, memory_with_children(self._process.pid).get("RssAnon", 0)), 0
        return peak

    def _memory(self) -> None:
        peaks = self._peaks
        while not self._done.wait(MEMORY_INTERVAL):
            if now := memory_with_children(self._process.pid):
                self._lap = max(self._lap, now["RssAnon"])
                peaks.anonymous = max(peaks.anonymous, now["RssAnon"])
                peaks.resident = max(peaks.resident, now["VmHWM"])
                if self._cap and peaks.anonymous > self._cap:
                    self._process.kill()

    def _disk(self) -> None:
        while not self._done.wait(DISK_INTERVAL):
            self._peaks.disk = max(self._peaks.disk, disk_bytes(self._home))

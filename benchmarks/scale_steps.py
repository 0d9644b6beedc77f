"""Run each step after parsing on generated tables with English Wikipedia's row counts.

    python benchmarks/scale_steps.py work --threads 2 --threads 64

Each step runs in a process of its own, with default settings, and is killed if it passes a cap. What is measured stays
in WORK, so a second call goes on where the first stopped. Needs Linux.
"""

import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import click
from markdown_table import Table, note
from single_steps import STEPS, run_step
from watched_build import GB, disk_bytes, memory_of

from liel_assets.build.task import Settings

_INTERVAL, _SAMPLES_BETWEEN_WALKS = 0.2, 10


@dataclass
class Measured:
    """Sizes are in bytes. `disk` is the most that the step's folder held, spilled data included."""

    seconds: float = 0
    cpu_seconds: float = 0
    memory: int = 0
    disk: int = 0
    output: int = 0
    failure: str = ""


def measure(work: Path, step: str, threads: int, limit: int, memory_cap: float, disk_cap: float) -> Measured:
    shutil.rmtree(out := work / step, ignore_errors=True)
    before, result, started = disk_bytes(work), Measured(), time.perf_counter()
    out.mkdir()
    command = [sys.executable, __file__, str(work), "--run", step, f"--threads={threads}", f"--limit={limit}"]
    # Polars would otherwise have a thread for each real core.
    with subprocess.Popen(command, env=os.environ | {"POLARS_MAX_THREADS": str(threads)}) as process:
        samples = 0
        while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
            result.memory = max(result.memory, memory_of(process.pid).get("RssAnon", 0))
            if (samples := samples + 1) % _SAMPLES_BETWEEN_WALKS == 0:
                result.disk = max(result.disk, disk_bytes(out) * (step != "index"))
            if result.memory > memory_cap or before + result.disk > disk_cap:
                result.failure = f"passed the {'memory' if result.memory > memory_cap else 'disk'} cap"
                os.kill(process.pid, 9)
            time.sleep(_INTERVAL)
    _, status, usage = ended
    result.seconds, result.cpu_seconds = time.perf_counter() - started, usage.ru_utime + usage.ru_stime
    result.output = disk_bytes(out)
    result.disk, result.failure = max(result.disk, result.output), result.failure or "failed" * bool(status)
    if result.failure:
        shutil.rmtree(out)
    return result


def generate(work: Path, articles: int, words: int) -> None:
    from synthetic.tables import ParsedWiki

    counts = ParsedWiki(articles, words).write(work)
    (work / "counts.json").write_text(json.dumps(counts | {"bytes of tables": disk_bytes(work / "pages")}))


@click.command(help=__doc__)
@click.argument("work", type=click.Path(file_okay=False, resolve_path=True, path_type=Path))
@click.option("--threads", type=click.IntRange(1), multiple=True, default=(2, 64), show_default=True)
@click.option("--articles", type=click.IntRange(1000), default=7_000_000, show_default=True)
@click.option("--words", type=click.IntRange(1), default=700, show_default=True, help="In an article.")
@click.option("--only", type=click.Choice(list(STEPS)), multiple=True, help="Default: every step.")
@click.option("--memory-gb", type=float, default=16, show_default=True, help="The cap on anonymous memory.")
@click.option("--disk-gb", type=float, default=80, show_default=True, help="The cap on WORK's size.")
@click.option("--limit", default=3 * 2**30, help="The steps' `memory_limit`, in bytes.")
@click.option("--run", hidden=True)
def main(
    work: Path,
    threads: Sequence[int],
    articles: int,
    words: int,
    only: Sequence[str],
    memory_gb: float,
    disk_gb: float,
    limit: int,
    run: str | None,
) -> None:
    if run:
        return (
            generate(work, articles, words)
            if run == "generate"
            else run_step(work, run, Settings(threads=threads[0], memory_limit=limit))
        )
    if not (work / "counts.json").exists():
        options = ["--run", "generate", f"--articles={articles}", f"--words={words}"]
        subprocess.run([sys.executable, __file__, str(work), *options], check=True)
    note(
        ", ".join(
            f"{count:,} {name}" for name, count in json.loads((work / "counts.json").read_text()).items()
        )
    )
    table = Table(
        f"With a memory_limit of {limit / 2**30:g} GiB; sizes in GB",
        "Step",
        "Threads",
        "s",
        "CPU s",
        "Anonymous RSS",
        "Peak disk",
        "Output",
        "",
    )
    for step in only or STEPS:
        for count in threads:
            if (kept := work / f"{step}.{count}.{limit}.json").exists():
                result = Measured(**json.loads(kept.read_text()))
            else:
                result = measure(work, step, count, limit, memory_gb * GB, disk_gb * GB)
            sizes = (size / GB for size in (result.memory, result.disk, result.output))
            table.add(step, count, result.seconds, result.cpu_seconds, *sizes, result.failure)
            if result.failure:
                raise click.ClickException(f"{step} {result.failure} at {count} threads.")
            kept.write_text(json.dumps(asdict(result)))


if __name__ == "__main__":
    main()

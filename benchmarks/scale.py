"""Build generated dumps of growing size under a memory cap, project to full Wikipedias, and link on the largest.

    python benchmarks/scale.py dumps/small dumps/medium dumps/large --bz2

Each DUMP is a folder written by generate_dump.py. Needs Linux.
"""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import click
from generate_dump import STATISTICS_FILE
from markdown_table import Table, note
from peers_building import unpacking_seconds
from scale_linking import measure_linking
from watched_build import GB, Build, build, disk_bytes

from liel_assets.store.home import Home
from liel_assets.wiki.dump_files import find_dump_files

SECTIONS = ("build", "linking")
# English is about 100 GB. The others are their compressed sizes, 5 and 3.4 GB, at English's ratio of four.
FULL_XML_BYTES = {"English": 100 * GB, "Spanish": 20 * GB, "Chinese": 14 * GB}


@dataclass(frozen=True)
class Run:
    name: str
    home: Path
    xml_bytes: int
    files: int
    kb: Build
    published_bytes: int


def build_all(dumps: Sequence[Path], homes: Path, cap: int, with_bz2: bool) -> list[Run]:
    note(f"Anonymous memory is capped at {cap / GB:g} GB.")
    table = Table(
        "`liel build --kb-only`; sizes in GB",
        *(
            "Dump",
            "Files",
            "XML",
            "s",
            "Serial share",
            "× `bz2`",
            "XML MB/s",
            "Peak anonymous RSS",
            "Peak RSS",
        ),
        *("Peak disk", "Disk after", "Published"),
    )
    runs = []
    for dump in dumps:
        home, size = homes / dump.name, json.loads((dump / STATISTICS_FILE).read_text())["XML bytes"]
        parts = find_dump_files(dump).parts
        if kb := _attempt(table, dump.name, home, cap, "--kb-only", f"--dump=en={dump}"):
            runs.append(run := Run(dump.name, home, size, len(parts), kb, disk_bytes(Home(home).published)))
            ratio = kb.seconds / unpacking_seconds(parts) if with_bz2 else ""
            sizes = (kb.anonymous, kb.resident, kb.disk, disk_bytes(home), run.published_bytes)
            speed = size / 1e6 / kb.seconds
            times = kb.seconds, f"{kb.serial_share:.0%}", ratio, speed
            table.add(dump.name, len(parts), size / GB, *times, *(each / GB for each in sizes))
    _print_steps({run.name: run.kb for run in runs})
    return runs


def train_all(runs: Sequence[Run], cap: int) -> int:
    """Returns how many builds succeeded."""
    table = Table(
        "`liel build` after it: training and evaluation", "Dump", "s", "× KB build", "Anonymous RSS, GB"
    )
    builds = {}
    for run in runs:
        if rest := _attempt(table, run.name, run.home, cap):
            builds[run.name] = rest
            table.add(run.name, rest.seconds, rest.seconds / run.kb.seconds, rest.anonymous / GB)
    _print_steps(builds)
    return len(builds)


def project(runs: Sequence[Run]) -> None:
    by_size = {run.xml_bytes: run for run in sorted(runs, key=lambda run: (run.xml_bytes, run.files))}
    if len(by_size) < 2:
        return
    *_, smaller, larger = by_size.values()
    measures: dict[str, Callable[[Run], float]] = {
        "Minutes": lambda run: run.kb.seconds / 60,
        "Peak anonymous RSS, GB": lambda run: run.kb.anonymous / GB,
        "Peak disk, GB": lambda run: run.kb.disk / GB,
        "Published, GB": lambda run: run.published_bytes / GB,
    }

    def extend(measure: Callable[[Run], float], size: float) -> float:
        slope = max(0, measure(larger) - measure(smaller)) / (larger.xml_bytes - smaller.xml_bytes)
        return measure(larger) + slope * (size - larger.xml_bytes)

    table = Table("Projections, not measurements", "Wikipedia", "XML, GB", *measures)
    for language, size in FULL_XML_BYTES.items():
        table.add(language, round(size / GB), *(extend(measure, size) for measure in measures.values()))
    note(
        f"Each is the straight line through {smaller.name} and {larger.name}. It overstates memory that is still "
        "growing towards `memory_limit`, leaves out the download, and takes a byte to cost the same in any language."
    )


def _attempt(table: Table, name: str, home: Path, cap: int, *options: str) -> Build | None:
    """One failure must not lose the other sizes' results."""
    try:
        return build(home, "en", *options, cap=cap)
    except click.ClickException as error:
        table.add(name, "failed")
        error.show()
        return None


def _print_steps(builds: dict[str, Build]) -> None:
    if not builds:
        return
    table = Table("Each step: seconds (peak anonymous RSS, GB)", "Step", *builds)
    for step in dict.fromkeys(step for each in builds.values() for step in each.steps):
        cells = (
            f"{each.steps[step]:.1f} ({each.anonymous_by_step[step] / GB:.2f})" if step in each.steps else ""
            for each in builds.values()
        )
        table.add(step, *cells)


_FOLDER = click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path)


@click.command(help=__doc__)
@click.argument("dumps", metavar="[DUMP]...", nargs=-1, type=_FOLDER)
@click.option("--only", type=click.Choice(SECTIONS), multiple=True, help="Default: both sections.")
@click.option("--train", is_flag=True, help="Also train and evaluate on each dump.")
@click.option("--cap-gb", type=click.FloatRange(0, min_open=True), default=16, show_default=True)
@click.option("--bz2", is_flag=True, help="Also time Python's bz2, only unpacking each dump.")
@click.option(
    "--keep", type=click.Path(file_okay=False, path_type=Path), help="Keep each DUMP's home in here."
)
@click.option("--home", type=_FOLDER, help="Link from this kept home.")
def main(
    dumps: Sequence[Path],
    only: Sequence[str],
    train: bool,
    cap_gb: float,
    bz2: bool,
    keep: Path | None,
    home: Path | None,
) -> None:
    sections, cap = only or SECTIONS, int(cap_gb * GB)
    if not (dumps if "build" in sections else home):
        raise click.UsageError("Give the dumps to build, or --only linking and a --home.")
    names = [dump.name for dump in dumps]
    for dump in dumps:
        if not (dump / STATISTICS_FILE).exists():
            raise click.UsageError(f"{dump} has no {STATISTICS_FILE}. Write it with generate_dump.py.")
        if names.count(dump.name) > 1 or (keep and (keep / dump.name).exists()):
            raise click.UsageError(f"A home named {dump.name} would be built twice. Each must start empty.")

    failures = 0
    with TemporaryDirectory() as scratch:
        if "build" in sections:
            runs = build_all(dumps, keep or Path(scratch), cap, bz2)
            project(runs)
            failures = len(dumps) - (train_all(runs, cap) if train else len(runs))
            home = home or (max(runs, key=lambda run: run.xml_bytes).home if runs else None)
        if "linking" in sections and home:
            measure_linking(home)
    if failures:
        raise click.ClickException(f"{failures} of the {len(dumps)} dumps failed to build.")


if __name__ == "__main__":
    main()

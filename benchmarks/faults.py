"""Kill builds, fill their disk and damage their releases, and count wrong answers and lost releases.

    python benchmarks/faults.py

It rebuilds the bundled English sample from a changed dump. After any fault the home must answer exactly as the old
release or the new one does, and the next build must give the new one. Needs Linux; the full disk is a tmpfs in a
mount namespace of this process's own, made by `unshare`.
"""

import os
import random
import shutil
import subprocess
import sys
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import click
from faults_home import Trial
from markdown_table import Table

from liel_assets.store.folders import content_files
from liel_assets.store.release import HISTORY_FILE, current_release

SECTIONS = ("kills", "disk", "damage")
COLUMNS = ("faults", "refused", "wrong answers", "lost releases", "unclear errors")
DISK_MEGABYTES = 600


def kills(trial: Trial, count: int, rng: random.Random, tally: Counter[str]) -> None:
    """A killed build's successor is killed too, until one gets through."""
    trial.reset()
    while tally["faults"] < count:
        moment = rng.uniform(0, trial.build_cpu_seconds)
        if (ending := trial.build(kill_after=moment)).was_killed:
            tally.update(["faults", *trial.check_old_or_new(f"killed after {moment:.2f} s")])
        else:
            tally.update(trial.check_finished(ending, "the build after a kill"))
            trial.reset()
    tally.update(trial.check_finished(trial.build(), "the build after the last kill"))


def full_disks(trial: Trial, tally: Counter[str]) -> None:
    """The disk fills as each step starts, and then halfway through what it writes."""
    trial.reset()
    for step, size in trial.steps.items():
        for spare in dict.fromkeys((0, size // 2 if size > 2**14 else 0)):
            what = f"{spare:,} bytes free at {step}"
            ending = trial.build(fill_at=(step, spare))
            tally.update(["faults"] * ending.was_filled + ["refused"] * bool(ending.status))
            tally.update(trial.check_old_or_new(what))
            if ending.status and not ending.names_full_disk(trial.home):
                tally.update(trial.report("unclear errors", what, ending.output))
            if not ending.status:
                tally.update(trial.check_finished(ending, what))
                trial.reset()
    tally.update(trial.check_finished(trial.build(), "the build after a full disk"))


def _flip(path: Path, rng: random.Random) -> None:
    content = bytearray(path.read_bytes())
    content[rng.randrange(len(content))] ^= 1 << rng.randrange(8)
    path.write_bytes(content)


def _decay(path: Path, rng: random.Random) -> None:
    status = path.stat()
    _flip(path, rng)
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


DAMAGE: dict[str, Callable[[Path, random.Random], object]] = {
    "deleted": lambda path, _: path.unlink(),
    "cut": lambda path, rng: os.truncate(path, rng.randrange(path.stat().st_size)),
    "zeroed": lambda path, _: path.write_bytes(bytes(path.stat().st_size)),
    "a bit flipped": _flip,
    "a bit flipped, its time kept": _decay,
}


def damage(trial: Trial, rng: random.Random, tally: Counter[str]) -> None:
    """Each file is damaged in each way. After one of those ways, chosen at random, a build must mend it."""
    trial.reset(to="new")
    release = current_release(trial.home, "en").path
    records = [release.parent / HISTORY_FILE, *release.glob("*.json")]
    for path in filter(lambda path: path.stat().st_size, sorted({*content_files(release), *records})):
        *kinds, last = rng.sample(list(DAMAGE), len(DAMAGE))
        for kind in (*kinds, last):
            shutil.copy2(trial.saved("new") / path.relative_to(trial.home), path)
            DAMAGE[kind](path, rng)
            tally.update(["faults", *trial.check_refused_or_new(f"{path.name}: {kind}")])
        tally.update(trial.check_finished(trial.build(), f"the build after {path.name}: {last}"))
        trial.reset(to="new")


def _mount_small_disk(folder: Path) -> None:
    subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={DISK_MEGABYTES}m", "tmpfs", folder], check=True)


@click.command(help=__doc__)
@click.option("--only", type=click.Choice(SECTIONS), multiple=True, help="Default: every section.")
@click.option("--kills", "kill_count", type=click.IntRange(1), default=100, show_default=True)
@click.option("--seed", default=0, show_default=True)
@click.option("--inside", type=click.Path(path_type=Path), hidden=True)
def main(only: Sequence[str], kill_count: int, seed: int, inside: Path | None) -> None:
    sections, rng = only or SECTIONS, random.Random(seed)
    if not inside:
        unshare = ["unshare", "--user", "--map-root-user", "--mount"] if "disk" in sections else []
        with TemporaryDirectory() as folder:
            sys.exit(subprocess.call([*unshare, sys.executable, *sys.argv, f"--inside={folder}"]))
    (inside / "disk").mkdir()
    if "disk" in sections:
        _mount_small_disk(inside / "disk")
    trial = Trial(inside / "disk" / "home", inside)
    runs = {
        "kills": partial(kills, trial, kill_count, rng),
        "disk": partial(full_disks, trial),
        "damage": partial(damage, trial, rng),
    }
    table, failures = Table("Faults", "", *map(str.capitalize, COLUMNS)), 0
    for section in sections:
        tally: Counter[str] = Counter()
        try:
            runs[section](tally)
        finally:  # Ctrl-C still shows what was counted
            table.add(section, *(tally[column] for column in COLUMNS))
        failures += sum(tally[column] for column in COLUMNS[2:])
    sys.exit(bool(failures))


if __name__ == "__main__":
    main()

"""The sections of peers.py that time builds."""

import bz2
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from commands import installed, median_seconds, seconds_of
from markdown_table import Table, note
from watched_build import GB, Build, build, disk_bytes, read_in

from liel_assets import sample
from liel_assets.store.release import current_release
from liel_assets.store.shipping import export_release
from liel_assets.wiki.dump_files import find_dump_files

_EMPTY_RUN = "import dagster as dg; assert dg.materialize([dg.asset(name='empty')(lambda: None)]).success"


class Builds:
    """Builds of the excerpts in `wikis`, each made once however many sections need it."""

    def __init__(self, wikis: Path, scratch: Path) -> None:
        self.wikis, self.scratch = wikis, scratch
        self._made: dict[str, Build] = {}

    def home(self, lang: str) -> Path:
        self.kb(lang)
        return self.scratch / lang

    def kb(self, lang: str) -> Build:
        self.start_up(lang)  # which also leaves Numba's kernels cached
        return self._once(lang, lang, self.wikis / lang)

    def crowded_kb(self, dump: Path) -> Build:
        return self._once("crowded", "en", dump)

    def uncached_kb(self, lang: str) -> Build:
        return self._once("uncached", lang, self.wikis / lang, NUMBA_CACHE_DIR=str(self.scratch / "numba"))

    def start_up(self, lang: str) -> float:
        """What any build costs: the time for the bundled sample, with the kernels cached."""
        dump = sample.write_dump(lang, self.scratch / f"{lang}-sample.xml")
        return min(self._once(f"{lang}-sample-{attempt}", lang, dump).seconds for attempt in range(2))

    def _once(self, name: str, lang: str, dump: Path, **env: str) -> Build:
        if name not in self._made:
            options = ("--kb-only", "--partial", f"--dump={lang}={dump}")
            self._made[name] = build(self.scratch / name, lang, *options, env=env)
        return self._made[name]


def compare_build(builds: Builds, with_wikipedia2vec: bool) -> None:
    parts = find_dump_files(builds.wikis / "en").parts
    table = Table(
        "Building the English knowledge base", "Command", "s", "CPU s", "Serial share", "Peak RSS, GB"
    )
    cached, uncached = builds.kb("en"), builds.uncached_kb("en")
    for name, each in (("`liel build --kb-only`", cached), ("The same, compiling Numba's kernels", uncached)):
        table.add(name, each.seconds, each.cpu_seconds, f"{each.serial_share:.0%}", each.resident / GB)
    note(f"Seconds by step: {_listed(cached)}.")

    peers = {"Python's `bz2`, unpacking only": unpacking_seconds(parts)}
    if with_wikipedia2vec:
        peers["wikipedia2vec"] = _wikipedia2vec(parts)
    table = Table("The build against its peers", "Peer", "s", "Its time over liel's", "The same, compiling")
    for name, seconds in peers.items():
        table.add(name, seconds, seconds / cached.seconds, seconds / uncached.seconds)


def compare_crowded(builds: Builds, dump: Path) -> None:
    columns = (
        "Dump",
        "Pages",
        "s",
        "CPU s",
        "Release without its database, MB",
        "Export with --joint-only, MB",
    )
    table, costs = Table("The English excerpt, and the same with more redirects", *columns), []
    for name, result in (("en", builds.kb("en")), ("crowded", builds.crowded_kb(dump))):
        home, file = builds.scratch / name, builds.scratch / f"{name}.liel"
        release, pages = current_release(home, "en"), read_in(home, "en")["rows"]
        export_release(release, file, with_database=False, joint_only=True)
        sizes = disk_bytes(release.path) - release.database.stat().st_size, file.stat().st_size
        table.add(name, pages, result.seconds, result.cpu_seconds, *(size / 1e6 for size in sizes))
        costs.append((result.cpu_seconds, pages))
    seconds, pages = (more - less for less, more in zip(*costs, strict=True))
    note(f"Each further page takes {seconds / pages * 1e6:.1f} µs of CPU.")


def compare_languages(builds: Builds) -> None:
    columns = ("Language", "Words", "s", "Start-up, s", "µs a word, start-up aside", "× English")
    table, costs = Table("Building each language", *columns), {}
    for lang in ("en", "es", "zh"):
        seconds, start_up = builds.kb(lang).seconds, builds.start_up(lang)
        words = read_in(builds.home(lang), lang)["words"]
        costs[lang] = (seconds - start_up) / words * 1e6
        table.add(lang, words, seconds, start_up, costs[lang], costs[lang] / costs["en"])
    note("Start-up is the time of the same command on that language's bundled sample.")


def compare_training(builds: Builds) -> None:
    table = Table("Training and evaluating every model", "Command", "s", "× KB build", "Peak RSS, GB")
    kb = builds.kb("en")
    table.add("`liel build --kb-only`", kb.seconds, 1.0, kb.resident / GB)
    rest = build(builds.home("en"), "en")
    table.add("`liel build` after it", rest.seconds, rest.seconds / kb.seconds, rest.resident / GB)
    note(f"Seconds by step: {_listed(rest)}.")


def compare_idle(builds: Builds, trained: bool, rounds: int = 3) -> None:
    home, options = builds.home("en"), () if trained else ("--kb-only",)
    table = Table(f"A build with nothing to do (median of {rounds})", "Command", "s", "× empty run")
    liel = [installed("liel"), "build", "en", "--home", str(home), *options]
    empty, idle = median_seconds([[sys.executable, "-c", _EMPTY_RUN], liel], rounds)
    table.add("Dagster materialising one empty asset, keeping no history", empty, 1.0)
    table.add(f"`{' '.join(['liel build', *options])}`", idle, idle / empty)


def unpacking_seconds(parts: Sequence[Path]) -> float:
    started = time.perf_counter()
    for part in parts:
        with bz2.open(part) as file:
            while file.read(2**20):
                pass
    return time.perf_counter() - started


def _wikipedia2vec(parts: Sequence[Path]) -> float:
    """It reads one file at a time, so each part is a build of its own."""
    table = Table(
        "wikipedia2vec, seconds", "Part", "Dump DB", "Dictionary", "Link graph", "Mention DB", "All"
    )
    total = 0.0
    for number, part in enumerate(parts, 1):
        with TemporaryDirectory() as folder:
            db, dictionary, graph, mentions = (
                f"{folder}/{name}" for name in ("db", "dic", "graph", "mentions")
            )
            steps = (
                ("build-dump-db", str(part), db),
                ("build-dictionary", db, dictionary, "--min-entity-count", "1"),
                ("build-link-graph", db, dictionary, graph),
                ("build-mention-db", db, dictionary, mentions),
            )
            seconds = [seconds_of([installed("wikipedia2vec"), *step, "--pool-size", "2"]) for step in steps]
        table.add(number, *seconds, sum(seconds))
        total += sum(seconds)
    return total


def _listed(result: Build) -> str:
    slowest_first = sorted(result.steps.items(), key=lambda step: -step[1])
    return ", ".join(f"{name} {seconds:.1f}" for name, seconds in slowest_first)

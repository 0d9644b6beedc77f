"""The home that faults.py mistreats: building in it, and judging how it answers."""

import json
import multiprocessing
import os
import re
import shutil
import signal
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click
import psutil
from watched_build import disk_bytes

from liel_assets import sample
from liel_assets.errors import LielError
from liel_assets.store.home import Home
from liel_assets.store.release import current_release, read_history

# Each build and each reader is a process of its own, forked from one that has already imported the slow libraries.
_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(["faults_imports"])
_NO_ROOM = re.compile("No space left|disk is full")


@dataclass(frozen=True)
class Ending:
    status: int
    output: str
    cpu_seconds: float
    was_killed: bool
    was_filled: bool

    def names_full_disk(self, home: Path) -> bool:
        error = self.output.rpartition("Error: ")[2]
        return bool(_NO_ROOM.search(error)) and str(home) in error and "Traceback" not in self.output


class Trial:
    """A home with the `old` release and a changed dump, from which a build makes the `new` one.

    Checks return the names of the counts that they add to, and print what they found.
    """

    def __init__(self, home: Path, scratch: Path) -> None:
        self.home, self._scratch = home, scratch
        # The fork server of Python 3.11 does not inherit `sys.path`.
        os.environ["PYTHONPATH"] = os.pathsep.join(sys.path)
        dump = sample.write_dump("en", home / "en.xml")
        settings = f'[languages.en]\ndump = "en.xml"\nheld_out_share = {sample.HELD_OUT_SHARE}\n'
        Home(home).config_file.write_text(settings)
        self._build_unharmed()
        self._old, self._old_id = self._read(), current_release(home, "en").id
        # Every fifth piped link becomes plain text.
        links = iter(range(10**6))
        piped = re.compile(r"\[\[[^]|:]+\|([^]]+)]]")
        dump.write_text(piped.sub(lambda link: link[0] if next(links) % 5 else link[1], dump.read_text()))
        shutil.copytree(home, self.saved("old"))
        ending = self._build_unharmed()
        shutil.copytree(home, self.saved("new"))
        self._new, self.build_cpu_seconds = self._read(), ending.cpu_seconds
        if self._old == self._new or {self._old[0], self._new[0]} != {"answers"}:
            raise click.ClickException(f"The two releases must answer, and differently: {self._new}")
        assets = json.loads(ending.output.splitlines()[-1])["assets"]
        sizes = {each["key"]: disk_bytes(Home(home).work / each["key"]) for each in assets}
        self.steps = sizes | {"en/publish": disk_bytes(current_release(home, "en").path)}

    def saved(self, name: str) -> Path:
        return self._scratch / name

    def reset(self, to: str = "old") -> None:
        shutil.rmtree(self.home)
        shutil.copytree(self.saved(to), self.home)

    def build(self, kill_after: float | None = None, fill_at: tuple[str, int] | None = None) -> Ending:
        """`kill_after` is in CPU seconds, so that a busy machine kills at the same places."""
        log, filler = self._scratch / "build.log", self.home.with_name("filler")
        process = _FORKS.Process(target=_build, args=(self.home, log, filler, fill_at))
        process.start()
        used = 0.0
        with suppress(psutil.NoSuchProcess):
            watched = psutil.Process(process.pid)
            while process.is_alive():
                used = sum(watched.cpu_times()[:2])
                if kill_after is not None and used >= kill_after:
                    process.kill()
                time.sleep(0.01)
        process.join()
        was_filled, status = filler.exists(), process.exitcode or 0
        filler.unlink(missing_ok=True)
        return Ending(status, log.read_text(), used, status == -signal.SIGKILL, was_filled)

    def check_old_or_new(self, fault: str) -> list[str]:
        """A failed build must leave the old release answering, or the new one with the old one kept."""
        if (found := self._read())[0] != "answers":
            return self.report("lost releases", fault, found[1])
        if found not in (self._old, self._new):
            return self.report("wrong answers", fault, "They are neither release's.")
        is_kept = found == self._old or self._read(self._old_id) == self._old
        return [] if is_kept else self.report("lost releases", fault, "The old release no longer answers.")

    def check_finished(self, ending: Ending, fault: str) -> list[str]:
        if ending.status or (found := self._read())[0] != "answers":
            return self.report("lost releases", fault, ending.output if ending.status else found[1])
        if found != self._new:
            return self.report("wrong answers", fault, "They are not the new release's.")
        is_kept = self._old_id in (release.id for release in read_history(self.home, "en").releases)
        return [] if is_kept else self.report("lost releases", fault, "The old release is no longer kept.")

    def check_refused_or_new(self, fault: str) -> list[str]:
        kind, detail = found = self._read()
        if kind == "answers":
            return [] if found == self._new else self.report("wrong answers", fault, "Nothing was said.")
        is_clear = kind == "refusal" and str(self.home) in detail
        return ["refused"] if is_clear else self.report("unclear errors", fault, detail)

    def report(self, count: str, fault: str, detail: str) -> list[str]:
        print(f"{count}, {fault}: {detail[-1500:]}", file=sys.stderr, flush=True)
        return [count]

    def _build_unharmed(self) -> Ending:
        if (ending := self.build()).status:
            raise click.ClickException(f"The sample does not build:\n{ending.output}")
        return ending

    def _read(self, release: str | None = None) -> tuple[str, str]:
        """What a new reader gets: `answers`, a `refusal` or a `crash`, and its text."""
        receiver, sender = _FORKS.Pipe(duplex=False)
        process = _FORKS.Process(target=_answer, args=(self.home, release, sender))
        process.start()
        with receiver, suppress(EOFError):
            sender.close()
            found = receiver.recv()
            process.join()
            return found
        process.join()
        return "crash", f"The reader ended with status {process.exitcode}."


def _build(home: Path, log: Path, filler: Path, fill_at: tuple[str, int] | None) -> None:
    from liel_assets.cli import main
    from liel_assets.defs.guard import Guard

    with log.open("w") as file:
        for stream in (sys.stdout, sys.stderr):
            os.dup2(file.fileno(), stream.fileno())
    make_guard = Guard.__init__

    def fill_and_make_guard(guard: Guard, *arguments: Any, **options: Any) -> None:
        """Every asset starts by making its guard."""
        make_guard(guard, *arguments, **options)
        if fill_at and guard.path == fill_at[0] and not filler.exists():
            with filler.open("wb") as file:
                os.posix_fallocate(file.fileno(), 0, shutil.disk_usage(home).free - fill_at[1])

    Guard.__init__ = fill_and_make_guard  # type: ignore[method-assign, assignment]
    main(["build", "en", "--json", "--home", str(home)])


def _answer(home: Path, release: str | None, sender: Any) -> None:
    from liel_assets.linking.linker import MODELS, Linker

    pages = sorted(Path(sample.__file__).with_name("en").glob("*.wiki"))
    texts = [re.sub(r"\[\[(?:[^]|]*\|)?|]]", "", page.read_text()[:1500]) for page in pages[:4]]
    try:
        linkers = [Linker.open("en", home, model, release=release) for model in MODELS]
        links = [[list(linked) for linked in linker.link_many(texts, top=3)] for linker in linkers]
        entities = linkers[0].entities(link.title for linked in links[0] for link in linked if link.title)
        sender.send(("answers", repr([links, list(entities)])))
    except LielError as error:
        sender.send(("refusal", str(error)))

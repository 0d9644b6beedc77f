"""The home, and the guard that gives each asset its turn and the run's options."""

import os
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import dagster as dg
from pydantic import Field, PrivateAttr

from liel_assets.build.outputs import Outputs
from liel_assets.build.room import describe_full_disk
from liel_assets.compute.progress import Facts
from liel_assets.config.reading import Config, load_config
from liel_assets.defs.catching_up import CATCHING_UP_TAG, catch_up
from liel_assets.defs.guard import Guard
from liel_assets.defs.history import BAD_INPUT, marked_as_running
from liel_assets.defs.project import SHARED, Project
from liel_assets.defs.recipes import UserFiles
from liel_assets.errors import LielError
from liel_assets.store.changes import FileChangedError, digest
from liel_assets.store.home import Home
from liel_assets.store.locks import hold_languages, hold_lock
from liel_assets.store.release import Release, current_release

if TYPE_CHECKING:
    from liel_assets.linking.linker import Linker

FLAGS = ("force", "accept_drop", "republish")
IN_TURN_TAG = "liel/in_turn"
"""Runs with this tag wait for each other, since one build plans for all of a machine's cores and memory."""


class HomeResource(dg.ConfigurableResource):
    """The folder that holds liel.toml and all that is built."""

    root: str

    def config(self) -> Config:
        """liel.toml as it is now, since a worker outlives many edits of it."""
        return load_config(Home(Path(self.root)))

    def facts(self, path: str) -> Facts:
        """What an asset such as `es/links` reported when it was built."""
        return Outputs(Home(Path(self.root))).facts(path)

    def release(self, name: str) -> Release:
        """The published release of a KB."""
        return current_release(Path(self.root), name)


class LielResource(dg.ConfigurableResource):
    """Gives your own assets the linkers of a home."""

    home: str | None = Field(default=None, description="The home's folder. Default: LIEL_HOME, else ./data.")

    def __init__(self, home: str | os.PathLike[str] | None = None) -> None:
        super().__init__(home=os.fspath(home) if isinstance(home, os.PathLike) else home)  # type: ignore[call-arg]

    def linker(self, lang: str | None = None, **options: Any) -> "Linker":
        """`Linker.open` in this home, on the release that is current now."""
        from liel_assets.linking.linker import Linker

        return Linker.open(lang, self.home, **options)


class GuardResource(dg.ConfigurableResource):
    """Reuses an asset's output unless its inputs, settings or code have changed."""

    home: HomeResource
    force: bool = Field(default=False, description="Rebuild even what is up to date.")
    accept_drop: bool = Field(default=False, description="Publish even if size or accuracy has collapsed.")
    republish: bool = Field(default=False, description="Publish a release that was rolled back.")

    _group: str | None = PrivateAttr(None)
    _group_lock: ExitStack = PrivateAttr(default_factory=ExitStack)
    _turn: str | None = PrivateAttr(None)
    _turn_lock: ExitStack = PrivateAttr(default_factory=ExitStack)
    _statuses: dict[str, str] = PrivateAttr(default_factory=dict)

    @contextmanager
    def yield_for_execution(self, context: dg.InitResourceContext) -> Iterator[Self]:
        with self._group_lock, self._turn_lock:
            try:
                yield self
            finally:
                self._summarise(context, Home(Path(self.home.root)))

    @contextmanager
    def guard(self, context: dg.OpExecutionContext, project: Project, spec: dg.AssetSpec) -> Iterator[Guard]:
        """An asset's guard. The errors that a user can mend leave it as failures without a stack trace."""
        path = project.path(spec.key)
        flags = {
            flag: getattr(self, flag) or context.run.tags.get(f"liel/{flag}", "").lower() == "true"
            for flag in FLAGS
        }
        try:
            now, group = project.now(), path.partition("/")[0]
            if advice := now.reload_advice(group, path):
                raise LielError(advice)
            is_first_step = group != self._group
            if is_first_step:
                self._hold_group(context, now.config, group)
            if IN_TURN_TAG in context.run.tags:
                self._take_turn(context, now.config, path)
            if is_first_step and context.run.parent_run_id and group in now.config.languages:
                catch_up(context, now, group, define_resources(now, accept_drop=flags["accept_drop"]))
            yield Guard(context, now.config, now.declaration(spec), self._statuses, UserFiles(), **flags)
        except Exception as error:
            if str(error) == "Query interrupted":  # DuckDB's word for Ctrl-C, which must end the whole run
                raise dg.DagsterExecutionInterruptedError from None
            home, (kb, _, asset) = Home(Path(self.home.root)), path.partition("/")
            if full := describe_full_disk(
                error, home.published / kb if asset == "publish" else home.work / path
            ):
                raise dg.Failure(full) from error
            if isinstance(error, LielError):
                is_lasting = not isinstance(error, FileChangedError)
                raise dg.Failure(str(error), {BAD_INPUT: True} if is_lasting else {}) from None
            if isinstance(error, OSError | BrokenExecutor):
                raise dg.Failure(str(error)) from error
            raise

    def _hold_group(self, context: dg.OpExecutionContext, config: Config, group: str) -> None:
        """Hold a language, or the collections, until the run ends or moves on. It waits with no other lock."""
        self._turn_lock.close()
        self._group_lock.close()
        self._group, self._turn = group, None
        # Celery's workers share a group, and the lock on each output keeps them apart.
        if group != SHARED and not config.celery_broker and CATCHING_UP_TAG not in context.run.tags:
            self._group_lock.enter_context(hold_languages(config.home, [group], context.log.info))
            self._group_lock.enter_context(
                marked_as_running(context.instance, config.home, group, context.run.run_id)
            )

    def _take_turn(self, context: dg.OpExecutionContext, config: Config, path: str) -> None:
        """A step that waits for a mirror takes its turn there, so that a slow one keeps nobody off the machine."""
        kb, _, name = path.partition("/")
        language, turn = config.languages.get(kb), "in turn"
        if language and language.is_downloaded and name in ("release", "dump"):
            turn = f"in turn at {digest(language.mirror)}"
        if turn != self._turn:
            self._turn_lock.close()
            self._turn = turn
            self._turn_lock.enter_context(hold_lock(config.home.locks / f"{turn}.lock", context.log.info))

    def _summarise(self, context: dg.InitResourceContext, home: Home) -> None:
        """Count built and reused assets in the run's tags. Each process of a run adds its own."""
        if not (self._statuses and context.run and context.instance and context.log):
            return
        counts = Counter(self._statuses.values())
        if len(self._statuses) > 1:
            built = ", ".join(path for path, status in self._statuses.items() if status == "built")
            context.log.info(f"Reused {counts['reused']} assets, and built {built or 'none'}.")
        with hold_lock(home.locks / "run tags.lock", context.log.debug):
            tags = (context.instance.get_run_by_id(context.run.run_id) or context.run).tags
            # A re-execution inherits its parent's tags.
            earlier = tags if tags.get(".dagster/liel_counted") == context.run.run_id else {}
            totals = {
                f"liel/{status}": str(int(earlier.get(f"liel/{status}", 0)) + counts[status])
                for status in ("built", "reused")
            }
            context.instance.add_run_tags(
                context.run.run_id, totals | {".dagster/liel_counted": context.run.run_id}
            )


def define_resources(project: Project, accept_drop: bool = False) -> dict[str, object]:
    home = HomeResource(root=str(project.config.home.root))
    guard = GuardResource(home=home, accept_drop=accept_drop)
    return {project.name("liel_home"): home, project.name("liel_guard"): guard}

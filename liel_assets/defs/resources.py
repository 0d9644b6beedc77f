"""The home, and the guard that gives each asset its turn and the run's options."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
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
from liel_assets.defs.guard import Guard
from liel_assets.defs.needs import describe_needs
from liel_assets.errors import LielError
from liel_assets.store.home import Home
from liel_assets.store.locks import hold_languages, hold_lock
from liel_assets.store.release import Release, current_release

if TYPE_CHECKING:
    from liel_assets.linking.linker import Linker

FLAGS = ("force", "accept_drop", "republish")
IN_TURN_TAG = "liel/in_turn"
"""Runs with this tag wait for each other, since one build plans for all of a machine's cores and memory."""
BAD_INPUT = "bad_input"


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

    _locks: ExitStack = PrivateAttr(default_factory=ExitStack)
    _locked: str | None = PrivateAttr(None)
    _statuses: dict[str, str] = PrivateAttr(default_factory=dict)

    @contextmanager
    def yield_for_execution(self, context: dg.InitResourceContext) -> Iterator[Self]:
        home = Home(Path(self.home.root))
        with ExitStack() as turn, self._locks:
            if context.run and context.log and IN_TURN_TAG in context.run.tags:
                turn.enter_context(hold_lock(home.locks / "in turn.lock", context.log.info))
            try:
                yield self
            finally:
                self._summarise(context, home)

    @contextmanager
    def guard(
        self, context: dg.OpExecutionContext, path: str, deps: Sequence[str], code: str
    ) -> Iterator[Guard]:
        """An asset's guard. The errors that a user can mend leave it as failures without a stack trace."""
        flags = {
            flag: getattr(self, flag) or context.run.tags.get(f"liel/{flag}", "").lower() == "true"
            for flag in FLAGS
        }
        try:
            config, kb = self.home.config(), path.partition("/")[0]
            # Celery's workers share a language, and the lock on each output keeps them apart.
            if kb != self._locked and not config.celery_broker:
                self._take_turn(context, config, kb)
            needs = describe_needs(config, path, deps, code)
            yield Guard(context, config, path, deps, code, needs, self._statuses, **flags)
        except Exception as error:
            if str(error) == "Query interrupted":  # DuckDB's word for Ctrl-C, which must end the whole run
                raise dg.DagsterExecutionInterruptedError from None
            home, (kb, _, asset) = Home(Path(self.home.root)), path.partition("/")
            if full := describe_full_disk(
                error, home.published / kb if asset == "publish" else home.work / path
            ):
                raise dg.Failure(full) from error
            if isinstance(error, LielError):
                raise dg.Failure(str(error), {BAD_INPUT: True}) from None
            if isinstance(error, OSError | BrokenExecutor):
                raise dg.Failure(str(error)) from error
            raise

    def _take_turn(self, context: dg.OpExecutionContext, config: Config, kb: str) -> None:
        """Hold this language until the run ends or moves on to the next."""
        self._locks.close()
        self._locked = kb
        if kb not in config.languages:
            return
        self._locks.enter_context(hold_languages(config.home, [kb], context.log.info))
        # A run that left its marker behind was killed, and the UI would show it as running for ever.
        marker, instance = config.home.locks / f"{kb}.run", context.instance
        killed = instance.get_run_by_id(marker.read_text()) if marker.exists() else None
        if killed and not killed.is_finished and killed.run_id != context.run.run_id:
            instance.report_run_failed(killed, "The process of this run was killed.")
        marker.write_text(context.run.run_id)
        self._locks.callback(marker.unlink, missing_ok=True)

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

"""Doing an asset's work only if there is any: Dagster itself runs whatever is selected."""

import logging
import time
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import dagster as dg

from liel_assets.build.outputs import Outputs, Recipe
from liel_assets.build.task import Settings, Task
from liel_assets.compute.progress import Facts, occasionally
from liel_assets.config.reading import Config, Language
from liel_assets.defs.checks import check_results
from liel_assets.defs.metadata import describe_output, describe_work
from liel_assets.defs.needs import leave_note
from liel_assets.errors import LielError

PROGRESS = logging.getLogger("liel.progress")
"""Gets what the command line shows of a run."""


@dataclass(frozen=True)
class Guard:
    """One asset's view of its run. `path` and `deps` are asset paths, such as `es/anchors`."""

    context: dg.OpExecutionContext
    config: Config
    path: str
    deps: Sequence[str]
    code: str
    needs: str | None
    statuses: dict[str, str]
    force: bool = False
    accept_drop: bool = False
    republish: bool = False
    started: float = field(default_factory=time.perf_counter)

    @property
    def kb(self) -> str:
        return self.path.partition("/")[0]

    @property
    def language(self) -> Language:
        if self.kb not in self.config.languages:
            raise LielError(
                f"{self.config.home.config_file} no longer has {self.kb}. Reload the definitions."
            )
        return self.config.languages[self.kb]

    @property
    def outputs(self) -> Outputs:
        return Outputs(self.config.home)

    def progress(self, message: str) -> None:
        PROGRESS.info("%s: %s", self.path, message)
        self.context.log.info(message)

    def settings(self, *names: str) -> dict[str, Any]:
        """The language's values of these settings, for `build`."""
        return {name: getattr(self.language, name) for name in names}

    def build(
        self,
        work: Callable[[Task], Facts] | str,
        settings: Mapping[str, Any] | None = None,
        *,
        optional: Collection[str] = (),
        if_current: Iterable[str] = (),
        version: Callable[[Path], str] | None = None,
    ) -> dg.MaterializeResult:
        """Reuse the asset's output, or have `work` fill an empty folder that then takes its place.

        `work` may be named as `module:function`, so that a run with nothing to do never imports it. It finds
        the folder of each dependency in `task.inputs`: by name, or by path if it is another KB's. `settings`
        holds, as JSON values, whatever else the result depends on. An `optional` input is used if it is
        whole; one in `if_current` only if it also matches its own inputs.
        """
        recipe = self.recipe(settings, optional, if_current)
        inputs = {
            path.removeprefix(f"{self.kb}/"): self.outputs.folder(path)
            for path in (*recipe.inputs, *recipe.optional_inputs)
        }

        def fill(out: Path) -> Facts:
            values = self.language.settings if self.kb in self.config.languages else Settings()
            task = Task(self._language_code(values), out, inputs, values, occasionally(self.progress))
            return resolve_name(work)(task) if isinstance(work, str) else work(task)

        manifest, built = self.outputs.update(
            self.path, recipe, fill, self.progress, force=self.force, version=version
        )
        return self.result(manifest.version, manifest.facts, built)

    def _language_code(self, settings: Settings) -> str:
        """That of the setting or the export. A KB's name is not its language."""
        return settings.language or str(self.outputs.facts(f"{self.kb}/pages").get("language", self.kb))

    def recipe(
        self,
        settings: Mapping[str, Any] | None = None,
        optional: Collection[str] = (),
        if_current: Iterable[str] = (),
    ) -> Recipe:
        outputs, if_current = self.outputs, list(if_current)
        required = [path for path in self.deps if path not in (*optional, *if_current)]
        usable = filter(outputs.is_whole, [*optional, *filter(outputs.matches_inputs, if_current)])
        return Recipe(self.code, settings or {}, outputs.versions(required), outputs.versions(usable))

    def result(self, version: str, facts: Facts, built: bool) -> dg.MaterializeResult:
        """What Dagster records of an asset, with the verdicts of its checks."""
        status = self.statuses[self.path] = "built" if built else "reused"
        facts = facts | {"status": status, "seconds": round(time.perf_counter() - self.started, 2)}
        for line in describe_work(self.path, facts):
            PROGRESS.info(line)
        checks = check_results(self, facts)
        if self.needs and all(check.passed for check in checks) and not facts.get("rolled_back"):
            leave_note(self.config, self.path, self.needs, version)
        return dg.MaterializeResult(
            metadata=describe_output(self.outputs.folder(self.path), facts),
            data_version=dg.DataVersion(version),
            check_results=checks,
        )

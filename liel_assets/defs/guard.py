"""Doing an asset's work only if there is any: Dagster itself runs whatever is selected."""

import logging
import time
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import dagster as dg

from liel_assets.build.outputs import Manifest, Outputs, Recipe
from liel_assets.build.task import Settings, Task
from liel_assets.compute.progress import Facts, occasionally
from liel_assets.config.reading import Config, Language
from liel_assets.defs.checks import Figures, check_results, is_checked
from liel_assets.defs.metadata import describe_output, describe_work
from liel_assets.defs.recipes import Declaration, UserFiles, make_recipe, setting
from liel_assets.defs.releases import is_withdrawn, recent_figures

PROGRESS = logging.getLogger("liel.progress")
"""Gets what the command line shows of a run."""


@dataclass(frozen=True)
class Guard:
    """One asset's view of its run."""

    context: dg.OpExecutionContext
    config: Config
    asset: Declaration
    statuses: dict[str, str]
    files: UserFiles
    force: bool = False
    accept_drop: bool = False
    republish: bool = False
    started: float = field(default_factory=time.perf_counter)

    @property
    def path(self) -> str:
        return self.asset.path

    @property
    def kb(self) -> str:
        return self.path.partition("/")[0]

    @property
    def language(self) -> Language:
        return self.config.languages[self.kb]

    @property
    def outputs(self) -> Outputs:
        return Outputs(self.config.home)

    @property
    def stays_rolled_back(self) -> bool:
        return not (self.republish or self.force) and is_withdrawn(self.config, self.kb)

    @property
    def baseline(self) -> list[Figures]:
        """What the checks compare with. A rolled-back build is not published, so needs nothing."""
        return [] if self.accept_drop or self.stays_rolled_back else recent_figures(self.config, self.kb)

    def progress(self, message: str) -> None:
        PROGRESS.info("%s: %s", self.path, message)
        self.context.log.info(message)

    def settings(self, *names: str) -> dict[str, Any]:
        """The language's values of these settings, for `build`."""
        return {name: setting(self.config, self.kb, name) for name in names}

    def build(
        self,
        work: Callable[[Task], Facts],
        settings: Mapping[str, Any] | None = None,
        *,
        if_whole: Collection[str] = (),
        if_current: Collection[str] = (),
        version: Callable[[Path], str] | None = None,
    ) -> dg.MaterializeResult:
        """Reuse the asset's output, or have `work` fill an empty folder that then takes its place.

        `work` finds the folder of each dependency in `task.inputs`: by name, or by path if it is another KB's.
        `settings` holds whatever else the result depends on: JSON values, and the paths of the user's files.
        `Recipe` explains `if_whole` and `if_current`.
        """
        recipe = self.recipe(settings, if_whole, if_current)
        inputs = {path.removeprefix(f"{self.kb}/"): self.outputs.folder(path) for path in recipe.used_inputs}

        def fill(out: Path) -> Facts:
            values = self.language.settings if self.kb in self.config.languages else Settings()
            return work(Task(self._language_code(values), out, inputs, values, occasionally(self.progress)))

        manifest, built = self.outputs.update(
            self.path,
            recipe,
            self._watching(settings or {}, fill),
            self.progress,
            force=self.force,
            version=version,
        )
        return self.result(manifest.version, manifest.facts, built)

    def build_part(
        self, path: str, work: Callable[[Path], Facts], settings: Mapping[str, Any], force: bool
    ) -> tuple[Manifest, bool]:
        """The same for a piece of the asset's work that is kept by itself. Also returns whether `work` ran."""
        recipe = self.part_recipe(settings)
        return self.outputs.update(path, recipe, self._watching(settings, work), self.progress, force=force)

    def _watching(
        self, settings: Mapping[str, Any], work: Callable[[Path], Facts]
    ) -> Callable[[Path], Facts]:
        """What was made of a file that changed meanwhile is never recorded."""

        def watched(out: Path) -> Facts:
            with self.files.reading(settings):
                return work(out)

        return watched

    def _language_code(self, settings: Settings) -> str:
        """That of the setting or the export. A KB's name is not its language."""
        return settings.language or str(self.outputs.facts(f"{self.kb}/pages").get("language", self.kb))

    def recipe(
        self,
        settings: Mapping[str, Any] | None = None,
        if_whole: Collection[str] = (),
        if_current: Collection[str] = (),
    ) -> Recipe:
        return make_recipe(
            self.outputs, self.asset, self.files.recorded(settings or {}), if_whole, if_current
        )

    def part_recipe(self, settings: Mapping[str, Any]) -> Recipe:
        return Recipe(self.asset.code, self.files.recorded(settings))

    def result(self, version: str, facts: Facts, built: bool) -> dg.MaterializeResult:
        """What Dagster records of an asset, with the verdicts of its checks."""
        status = self.statuses[self.path] = "built" if built else "reused"
        facts = facts | {"status": status, "seconds": round(time.perf_counter() - self.started, 2)}
        for line in describe_work(self.path, facts):
            PROGRESS.info(line)
        name = self.path.partition("/")[2]
        has_checks = self.kb in self.config.languages and is_checked(name)
        return dg.MaterializeResult(
            metadata=describe_output(self.outputs.folder(self.path), facts),
            data_version=dg.DataVersion(version),
            check_results=check_results(name, facts, self.baseline) if has_checks else [],
        )

"""What an asset factory is given: the names and the options that the assets of one group share."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from inspect import getdoc
from typing import Any

import dagster as dg

from liel_assets.build.code_version import code_version
from liel_assets.build.task import Task
from liel_assets.compute.progress import Facts
from liel_assets.config.reading import Language
from liel_assets.defs.checks import check_specs, joined
from liel_assets.defs.guard import Guard
from liel_assets.defs.history import BAD_INPUT
from liel_assets.defs.project import TRAINING_TAG, Project
from liel_assets.store.changes import digest

Body = Callable[[Guard], dg.MaterializeResult]
Step = Callable[[Task], Facts]


@dataclass(frozen=True)
class Group:
    """A KB such as `es`, or the shared assets, as given to the factory in `module`."""

    project: Project
    name: str
    module: str

    @property
    def language(self) -> Language:
        """Decides which assets there are. A running asset reads `guard.language`, which is never behind."""
        return self.project.config.languages[self.name]

    @property
    def resource_keys(self) -> set[str]:
        return {self.project.name("liel_guard")}

    def key(self, name: str) -> dg.AssetKey:
        """The key of an asset of this group, such as `anchors`, or of another, such as `/en/index`."""
        return self.project.key(name[1:] if name.startswith("/") else f"{self.name}/{name}")

    def step(
        self, deps: Iterable[str], settings: Sequence[str] = (), *, training: bool = False
    ) -> Callable[[Step], dg.AssetsDefinition]:
        """Makes an asset of a step that needs only its task. `settings` names those that it reads.

        The step imports its code in its body, so that a build with nothing to do never loads it.
        """

        def define(step: Step) -> dg.AssetsDefinition:
            options = self.options(step.__name__, deps, training=training)
            options["code_version"] = digest(options["code_version"], settings)
            return self._define(lambda guard: guard.build(step, guard.settings(*settings)), step, options)

        return define

    def asset(self, deps: Iterable[str], *, training: bool = False) -> Callable[[Body], dg.AssetsDefinition]:
        """Makes an asset of a function that takes its guard."""
        return lambda body: self._define(body, body, self.options(body.__name__, deps, training=training))

    def options(
        self, name: str, deps: Iterable[str] = (), *, function: str | None = None, training: bool = False
    ) -> dict[str, Any]:
        """The arguments of `dg.asset`. `function` is the name of the decorated one, if it is not `name`."""
        return {
            "key": self.key(name),
            "deps": [self.key(dep) for dep in deps],
            "group_name": self.project.group_name(self.name),
            "code_version": code_version(self.module, function or name),
            "check_specs": check_specs(name, self.key(name)),
            "tags": {TRAINING_TAG: ""} if training else None,
            "kinds": {"sample"} if self.project.is_sample else None,
            "op_tags": self._priority(),
            "required_resource_keys": self.resource_keys,
        }

    def guard(
        self, context: dg.AssetExecutionContext | dg.OpExecutionContext, spec: dg.AssetSpec | None = None
    ) -> AbstractContextManager[Guard]:
        """The guard of the running asset, or of `spec`.

        The resource is no typed parameter because its key has the prefix, so that two homes can be merged.
        """
        resource = getattr(context.resources, self.project.name("liel_guard"))
        return resource.guard(context, self.project, spec or context.assets_def.get_asset_spec())

    def _define(self, body: Body, described: Body | Step, options: dict[str, Any]) -> dg.AssetsDefinition:
        options |= {"description": getdoc(described), "dagster_type": dg.Nothing}

        @dg.asset(**options)
        def asset(context: dg.AssetExecutionContext) -> Iterator[dg.MaterializeResult]:
            with self.guard(context) as guard:
                result = body(guard)
            yield result
            # Dagster's own error would only name the checks.
            failed = [check for check in result.check_results if not check.passed]
            if reasons := [
                each.description for each in failed if each.severity == dg.AssetCheckSeverity.ERROR
            ]:
                raise dg.Failure(joined(filter(None, reasons)), {BAD_INPUT: True})

        return asset

    def _priority(self) -> dict[str, str]:
        """In a run of several languages on one machine, each is finished before the next starts."""
        order = self.project.config.in_build_order()
        place = order.index(self.name) if self.name in order else len(order)
        return {} if self.project.config.celery_broker else {"dagster/priority": str(-place)}

"""What an asset factory is given: the names and the options that the assets of one group share."""

import re
from collections.abc import Iterable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any

import dagster as dg

from liel_assets.build.code_version import code_version
from liel_assets.config.reading import Config, Language
from liel_assets.defs.checks import check_specs
from liel_assets.defs.guard import Guard

SHARED = "liel"
"""The group of the assets that cover all languages."""
TRAINING_TAG = "liel/training"
"""Marks the assets that `liel build --kb-only` leaves out."""


@dataclass(frozen=True)
class Project:
    """A home as Dagster sees it. Everywhere else, an asset goes by its path, such as `es/anchors`."""

    config: Config
    prefix: tuple[str, ...] = ()
    is_sample: bool = False

    def key(self, path: str) -> dg.AssetKey:
        return dg.AssetKey([*self.prefix, *path.split("/")])

    def path(self, key: dg.AssetKey) -> str:
        return "/".join(key.path[len(self.prefix) :])

    def describe(self, spec: dg.AssetSpec) -> tuple[str, list[str], str]:
        """An asset's path, those of its dependencies, and its code version."""
        return self.path(spec.key), [self.path(dep.asset_key) for dep in spec.deps], spec.code_version or ""

    def name(self, *parts: str) -> str:
        """The name of a job, schedule, sensor, resource or group."""
        return re.sub(r"[^A-Za-z0-9_]", "_", "_".join((*self.prefix, *parts)))

    def group_name(self, group: str) -> str:
        return self.name("sample", group) if self.is_sample else self.name(group)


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
        spec = spec or context.assets_def.get_asset_spec()
        resource = getattr(context.resources, self.project.name("liel_guard"))
        return resource.guard(context, *self.project.describe(spec))

    def _priority(self) -> dict[str, str]:
        """In a run of several languages on one machine, each is finished before the next starts."""
        order = self.project.config.in_build_order()
        place = order.index(self.name) if self.name in order else len(order)
        return {} if self.project.config.celery_broker else {"dagster/priority": str(-place)}

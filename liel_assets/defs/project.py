"""A home as Dagster sees it: the names of its definitions, and its assets."""

import re
from dataclasses import dataclass, field, replace
from typing import Self

import dagster as dg

from liel_assets.config.reading import OWN_ASSETS, Config, load_config
from liel_assets.defs.recipes import Declaration

SHARED = "liel"
"""The group of the assets that cover all languages."""
COLLECTIONS = "collections"
REPORT, STUDY = f"{SHARED}/report", f"{SHARED}/study"
TRAINING_TAG = "liel/training"
"""Marks the assets that `liel build --kb-only` leaves out."""


@dataclass(frozen=True)
class Project:
    """Outside Dagster's own calls, an asset goes by its path, such as `es/anchors`."""

    config: Config
    prefix: tuple[str, ...] = ()
    is_sample: bool = False
    assets: list[dg.AssetsDefinition] = field(default_factory=list)
    """What the factories have made, once `define_project` has called them."""

    def now(self) -> Self:
        """The same assets with liel.toml as it is now, since definitions outlive many edits of it."""
        return replace(self, config=load_config(self.config.home))

    def key(self, path: str) -> dg.AssetKey:
        return dg.AssetKey([*self.prefix, *path.split("/")])

    def path(self, key: dg.AssetKey) -> str:
        return "/".join(key.path[len(self.prefix) :])

    def name(self, *parts: str) -> str:
        """The name of a job, schedule, sensor, resource or group."""
        return re.sub(r"[^A-Za-z0-9_]", "_", "_".join((*self.prefix, *parts)))

    def group_name(self, group: str) -> str:
        return self.name("sample", group) if self.is_sample else self.name(group)

    def declaration(self, spec: dg.AssetSpec) -> Declaration:
        deps = [self.path(dep.asset_key) for dep in spec.deps]
        kept = tuple(sorted(dep for dep in deps if not self._is_dropped(dep)))
        return Declaration(self.path(spec.key), kept, spec.code_version or "")

    def declarations(self, group: str, *, training: bool = True) -> list[Declaration]:
        """A group's assets, but for those that liel.toml has dropped."""
        return [
            self.declaration(spec)
            for asset in self.assets
            for spec in asset.specs
            if spec.group_name == self.group_name(group)
            and (training or TRAINING_TAG not in spec.tags)
            and not self._is_dropped(self.path(spec.key))
        ]

    def reload_advice(self, group: str, path: str = "") -> str | None:
        """What to say if liel.toml has outgrown a KB's definitions, or has dropped the KB or the asset at `path`."""
        file, language = self.config.home.config_file, self.config.languages.get(group)
        if group in (SHARED, COLLECTIONS):
            return None
        if language is None or self._is_dropped(path):
            return f"{file} no longer has {path or group}. Reload the definitions."
        defined = {self.path(key) for asset in self.assets for key in asset.keys}
        gained = [f"{group}/{name}" for name in language.own_files if f"{group}/{name}" not in defined]
        return f"{file} has gained {gained[0]}. Reload the definitions." if gained else None

    def _is_dropped(self, path: str) -> bool:
        """Its output may still lie about, and must not be used."""
        kb, _, name = path.partition("/")
        language = self.config.languages.get(kb)
        return language is not None and name in OWN_ASSETS and name not in language.own_files

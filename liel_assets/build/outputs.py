"""The assets' output folders, and whether one can be reused.

A manifest beside each output records what it was made from. If nothing differs and the output is whole, it is
reused. Dagster's run history plays no part, so this holds from any launcher and when the history is lost.
"""

import json
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any

from liel_assets.compute.progress import Facts, Progress
from liel_assets.errors import LielError
from liel_assets.store import folders
from liel_assets.store.changes import digest
from liel_assets.store.home import Home
from liel_assets.store.locks import hold_lock

FORMAT = 2
"""Format 1 could record a file that changed while it was read, so its outputs are never reused."""


@dataclass(frozen=True)
class Recipe:
    """Everything that an output depends on. Inputs are versions by asset key.

    Those of `if_whole` are used only if undamaged, and those of `if_current` only if they also match their own
    inputs. One that is not used has no version.
    """

    code: str
    settings: Mapping[str, Any] = field(default_factory=dict)
    inputs: Mapping[str, str] = field(default_factory=dict)
    if_whole: Mapping[str, str | None] = field(default_factory=dict)
    if_current: Mapping[str, str | None] = field(default_factory=dict)

    @property
    def used_inputs(self) -> dict[str, str]:
        every = {**self.inputs, **self.if_whole, **self.if_current}
        return {key: version for key, version in every.items() if version}


@dataclass(frozen=True)
class Manifest:
    version: str
    recipe: Recipe
    facts: Facts
    seconds: float
    format: int = FORMAT


class Outputs:
    """The outputs in a home, by asset key."""

    def __init__(self, home: Home) -> None:
        self._home = home

    def folder(self, key: str) -> Path:
        return self._home.work / key

    def manifest(self, key: str) -> Manifest | None:
        path = self.folder(key) / folders.MANIFEST_FILE
        try:
            record = json.loads(path.read_bytes())
            if record["format"] > FORMAT:
                raise LielError(f"{path} is from a newer liel. Upgrade liel, or delete {self._home.work}.")
            recipe = {each.name: record["recipe"].get(each.name, {}) for each in fields(Recipe)}
            return Manifest(**record | {"recipe": Recipe(**recipe)})
        except (OSError, ValueError, KeyError, TypeError, AttributeError):
            return None

    def version(self, key: str) -> str | None:
        manifest = self.manifest(key)
        return manifest.version if manifest else None

    def versions(self, keys: Iterable[str]) -> dict[str, str]:
        found = {key: self.version(key) or "" for key in keys}
        for key, version in found.items():
            if not version:
                raise LielError(f"{key} is not built. Materialise it first, or run `liel build`.")
        return found

    def facts(self, key: str) -> Facts:
        manifest = self.manifest(key)
        return manifest.facts if manifest else {}

    def is_whole(self, key: str) -> bool:
        return self.manifest(key) is not None and not folders.damaged_files(self.folder(key))

    def matches_inputs(self, key: str) -> bool:
        """Whether the output exists and none of its direct inputs has changed since."""
        manifest = self.manifest(key)
        return manifest is not None and self._are_present(manifest.recipe.inputs)

    def require(self, *keys: str) -> None:
        """Refuse outputs that are damaged, or that could mix one dump's data with another's."""
        for key in keys:
            if not self.is_whole(key):
                raise LielError(f"{key} is missing or damaged. Materialise it first, or run `liel build`.")
        pending, seen = list(keys), set(keys)
        while pending:
            manifest = self.manifest(key := pending.pop())
            if manifest is None or not self._are_present(manifest.recipe.inputs):
                raise LielError(f"{key} is out of date. Materialise it first, or run `liel build`.")
            pending += manifest.recipe.inputs.keys() - seen
            seen |= manifest.recipe.inputs.keys()

    def reusable(self, key: str, recipe: Recipe) -> Manifest | None:
        manifest = self.manifest(key)
        is_same = manifest and manifest.format == FORMAT and manifest.recipe == recipe
        return manifest if is_same and self.is_whole(key) else None

    def update(
        self,
        key: str,
        recipe: Recipe,
        build: Callable[[Path], Facts],
        progress: Progress,
        *,
        force: bool = False,
        version: Callable[[Path], str] | None = None,
    ) -> tuple[Manifest, bool]:
        """Reuse the output, or have `build` fill an empty folder and put that in its place.

        Returns the manifest, and whether `build` ran. The output's version is a hash of the recipe, unless
        `version` derives one from the filled folder.
        """
        folder = self.folder(key)
        new, old = (folder.with_name(f".{folder.name}.{state}") for state in ("new", "old"))
        with hold_lock(self._home.locks / f"{key}.lock", progress):
            for leftover in (new, old):
                folders.remove_folder(leftover)
            if not force and (manifest := self.reusable(key, recipe)):
                return manifest, False
            self.require(*recipe.inputs)
            try:
                new.mkdir(parents=True)
                start = time.perf_counter()
                facts = build(new)
                if not self._are_present(recipe.used_inputs):
                    raise LielError(f"Another build changed the inputs of {key} meanwhile. Build again.")
                made = version(new) if version else digest(FORMAT, key, asdict(recipe))
                manifest = Manifest(made, recipe, facts, round(time.perf_counter() - start, 3))
                _seal(new, manifest)
                if folder.exists():
                    folder.rename(old)
                new.rename(folder)
            finally:
                for leftover in (new, old):
                    folders.remove_folder(leftover)
            return manifest, True

    def _are_present(self, versions: Mapping[str, str]) -> bool:
        return all(self.version(key) == version for key, version in versions.items())


def _seal(folder: Path, manifest: Manifest) -> None:
    folders.take_inventory(folder)
    (folder / folders.MANIFEST_FILE).write_text(json.dumps(asdict(manifest), indent=1))


def content_version(folder: Path) -> str:
    return digest({path.name: folders.checksum(path) for path in folders.content_files(folder)})

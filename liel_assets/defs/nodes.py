"""An asset as plain Python: its place in the graph, and a function that brings it up to date."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from liel_assets.config.reading import Config
from liel_assets.defs.code_version import code_version
from liel_assets.defs.guard import Manifest, Outputs, Recipe
from liel_assets.errors import LielError
from liel_assets.progress import Facts, Progress

SHARED = "liel"
"""Stands for the language in the keys of assets that cover all languages."""

FLAGS = ("force", "accept_drop", "republish")


def occasionally(progress: Progress, seconds: float = 3.0) -> Progress:
    """Passes on a message every few seconds, so a short step says nothing and a long one floods no log."""
    last = time.monotonic()

    def report(message: str) -> None:
        nonlocal last
        if time.monotonic() - last >= seconds:
            last = time.monotonic()
            progress(message)

    return report


@dataclass(frozen=True)
class Run:
    """What an asset is given. Each of `FLAGS` is an option of `liel build`."""

    config: Config
    progress: Progress = lambda message: None
    force: bool = False
    accept_drop: bool = False
    republish: bool = False

    @property
    def outputs(self) -> Outputs:
        return Outputs(self.config.home)


@dataclass(frozen=True)
class Outcome:
    version: str
    facts: Facts
    built: bool

    @classmethod
    def of(cls, manifest: Manifest, built: bool) -> "Outcome":
        return cls(manifest.version, manifest.facts, built)


@dataclass(frozen=True)
class Node:
    """`key` is `<language>/<name>`. `modules` hold the code that shapes the output."""

    key: str
    description: str
    update: Callable[[Run], Outcome]
    inputs: tuple[str, ...] = ()
    modules: tuple[str, ...] = ()

    @property
    def lang(self) -> str:
        return self.key.partition("/")[0]

    @property
    def name(self) -> str:
        return self.key.partition("/")[2]


@dataclass(frozen=True)
class Work:
    """An empty folder to fill, and the output folder of each input that is there, by key."""

    run: Run
    out: Path
    inputs: Mapping[str, Path]


@dataclass(frozen=True)
class Guarded:
    """A build function behind the guard.

    `settings` returns, as JSON values, whatever else the output depends on. An optional input is used if
    it is whole; one in `if_current` only if it also matches its own inputs.
    """

    key: str
    build: Callable[[Work], Facts]
    modules: tuple[str, ...]
    inputs: tuple[str, ...] = ()
    optional: tuple[str, ...] = ()
    if_current: tuple[str, ...] = ()
    settings: Callable[[], Mapping[str, Any]] = field(default=dict)
    version: Callable[[Path], str] | None = None

    def node(self, description: str) -> Node:
        inputs = (*self.inputs, *self.optional, *self.if_current)
        return Node(self.key, description, self.update, inputs, self.modules)

    def recipe(self, outputs: Outputs) -> Recipe:
        usable = filter(outputs.is_whole, [*self.optional, *filter(outputs.matches_inputs, self.if_current)])
        inputs, optional = ({key: _version(outputs, key) for key in keys} for keys in (self.inputs, usable))
        return Recipe(code_version(*self.modules), self.settings(), inputs, optional)

    def update(self, run: Run) -> Outcome:
        outputs = run.outputs
        recipe = self.recipe(outputs)
        inputs = {key: outputs.folder(key) for key in (*recipe.inputs, *recipe.optional_inputs)}

        def build(out: Path) -> Facts:
            return self.build(Work(run, out, inputs))

        return Outcome.of(
            *outputs.update(self.key, recipe, build, run.progress, force=run.force, version=self.version)
        )


def _version(outputs: Outputs, key: str) -> str:
    version = outputs.version(key)
    if version is None:
        raise LielError(f"{key} is not built. Materialise it first, or run `liel build`.")
    return version

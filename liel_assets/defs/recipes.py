"""What an asset would be made from now. Its output is stale if the manifest beside it records anything else."""

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import astuple
from pathlib import Path
from typing import Any, NamedTuple

from liel_assets.build.outputs import Outputs, Recipe
from liel_assets.config.reading import Config
from liel_assets.errors import LielError
from liel_assets.store.changes import FileChangedError, digest, fingerprint, unchanged
from liel_assets.wiki.dump_files import find_dump_files


class Declaration(NamedTuple):
    """An asset's path, those of its dependencies, and its code version."""

    path: str
    deps: tuple[str, ...]
    code: str


def setting(config: Config, kb: str, name: str) -> Any:
    """A key or property of a KB in liel.toml. `dump`, `seeds` and `datasets/NAME` give the files themselves."""
    language = config.languages[kb]
    if name == "dump":
        return language.dump and astuple(find_dump_files(language.dump))
    if name == "seeds":
        return seeds if (seeds := config.home.seeds(kb)).is_file() else None
    if name.startswith("datasets/"):
        return language.datasets.get(name.removeprefix("datasets/"))
    return getattr(language, name)


class UserFiles:
    """The user's files as one step first saw them. Any path in a step's settings is one."""

    def __init__(self) -> None:
        self._fingerprints: dict[Path, str] = {}

    def recorded(self, settings: Mapping[str, Any]) -> dict[str, Any]:
        """The settings as JSON values, with a fingerprint in place of each path."""
        return _with_paths_replaced(settings, self._first_fingerprint)

    @contextmanager
    def reading(self, settings: Mapping[str, Any]) -> Iterator[None]:
        """Raise an error unless the files are, all through the block, what `recorded` says."""
        paths: list[Path] = []
        _with_paths_replaced(settings, paths.append)
        with ExitStack() as watches:
            for path in paths:
                watches.enter_context(unchanged(_without_split(path)))
            yield
        for path in paths:
            if fingerprint_files(path) != self._first_fingerprint(path):
                raise FileChangedError(
                    f"{path} changed during this step. Try again once nothing writes to it."
                )

    def _first_fingerprint(self, path: Path) -> str:
        if path not in self._fingerprints:
            self._fingerprints[path] = fingerprint_files(path)
        return self._fingerprints[path]


def make_recipe(
    outputs: Outputs,
    asset: Declaration,
    recorded_settings: Mapping[str, Any],
    if_whole: Collection[str] = (),
    if_current: Collection[str] = (),
) -> Recipe:
    """Every dependency is required, but for those in `if_whole` and `if_current`."""

    def usable(path: str) -> str | None:
        return outputs.version(path) if outputs.is_whole(path) else None

    return Recipe(
        digest(asset.code, asset.deps),
        recorded_settings,
        outputs.versions(path for path in asset.deps if path not in (*if_whole, *if_current)),
        {path: usable(path) for path in if_whole},
        {path: usable(path) if outputs.matches_inputs(path) else None for path in if_current},
    )


def is_reusable(config: Config, asset: Declaration) -> bool:
    """What the guard would find, without a run. The same code asks for the settings that the manifest names."""
    outputs, kb = Outputs(config.home), asset.path.partition("/")[0]
    if not (manifest := outputs.manifest(asset.path)):
        return False
    last = manifest.recipe
    try:
        settings = {name: setting(config, kb, name) for name in last.settings}
    except (KeyError, AttributeError):  # the asset works them out itself, so only a run can tell
        return False
    recipe = make_recipe(outputs, asset, UserFiles().recorded(settings), last.if_whole, last.if_current)
    return outputs.reusable(asset.path, recipe) is not None


def fingerprint_files(path: Path) -> str:
    """Covers a file, a folder with all that it holds, or `FILE#split`."""
    if (whole := _without_split(path)) != path:
        return digest(fingerprint_files(whole), path.name.rpartition("#")[2])
    if not path.exists():
        raise LielError(f"There is no file or folder at {path}. Correct its path in liel.toml.")
    return fingerprint(path)


def own_versions(own_files: Mapping[str, Collection[Path]]) -> dict[str, str | None]:
    """A digest of the user's files for each asset that is made of them. None where one cannot be read."""
    versions: dict[str, str | None] = dict.fromkeys(own_files)
    for asset, paths in own_files.items():
        with suppress(LielError, OSError):
            versions[asset] = digest(list(map(fingerprint_files, paths)))
    return versions


def _without_split(path: Path) -> Path:
    whole = path.name.rpartition("#")[0]
    return path.with_name(whole) if whole and not path.exists() else path


def _with_paths_replaced(value: Any, replace: Callable[[Path], Any]) -> Any:
    if isinstance(value, Mapping):
        return {key: _with_paths_replaced(each, replace) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_with_paths_replaced(each, replace) for each in value]
    return replace(value) if isinstance(value, Path) else value

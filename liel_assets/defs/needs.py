"""Whether a run would have anything to do, so that the command line and the schedule can spare it.

An asset that passes through the guard leaves a note of all that it depended on. One without the guard leaves
none, and so always calls for a run.
"""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from liel_assets.build.outputs import Outputs
from liel_assets.config.reading import Config, Language
from liel_assets.errors import LielError
from liel_assets.evaluation.formats.files import files_under
from liel_assets.store.changes import digest, fingerprint
from liel_assets.store.folders import damaged_files, write_atomically
from liel_assets.store.publishing import readable_history


def describe_needs(config: Config, path: str, deps: Iterable[str], code: str) -> str | None:
    """A digest of an asset's code, its inputs, its KB's settings and the files that they name.

    None if that cannot be told. The dump is left to the asset `release`, which is every other's input.
    """
    kb, outputs = path.partition("/")[0], Outputs(config.home)
    if kb not in config.languages and path != "liel/report":
        return None
    table = config.languages[kb].model_dump(exclude={"dump"}) if kb in config.languages else {}
    try:
        inputs = {dep: (_version(config, dep), outputs.matches_inputs(dep)) for dep in deps}
        if (seeds := config.home.seeds(kb)).exists():
            table["seeds"] = seeds
        return digest(code, inputs, _with_fingerprints(table))
    except (LielError, OSError):
        return None


def leave_note(config: Config, path: str, needs: str, version: str) -> None:
    note = _note(config, path)
    note.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(note, digest(needs, version))


def is_settled(config: Config, path: str, deps: Iterable[str], code: str) -> bool:
    note, needs = _note(config, path), describe_needs(config, path, deps, code)
    return note.exists() and note.read_bytes() == digest(needs, _version(config, path)).encode()


def fingerprint_dataset(path: Path) -> str:
    """Covers a file, a folder with all that it holds, or `FILE#split`."""
    whole, _, split = path.name.rpartition("#")
    if whole and not path.exists():
        return digest(fingerprint_dataset(path.with_name(whole)), split)
    if path.is_file():
        return fingerprint(path)
    if not path.is_dir():
        raise LielError(f"There is no dataset at {path}. Correct its path in liel.toml.")
    return digest({file.relative_to(path).as_posix(): fingerprint(file) for file in files_under(path)})


def own_versions(language: Language) -> dict[str, str | None]:
    """A digest of the user's files for each asset that is made of them. None where one cannot be read."""
    versions: dict[str, str | None] = dict.fromkeys(language.own_files)
    for asset, paths in language.own_files.items():
        with suppress(LielError, OSError):
            versions[asset] = digest(list(map(fingerprint_dataset, paths)))
    return versions


def _note(config: Config, path: str) -> Path:
    return config.home.work / ".settled" / path


def _version(config: Config, path: str) -> str | None:
    """None if the output, or for `publish` the release, is missing or damaged."""
    kb, _, name = path.partition("/")
    if name == "publish":
        releases = readable_history(config.home.root, kb).releases
        return releases[0].id if releases and not damaged_files(releases[0].path) else None
    outputs = Outputs(config.home)
    return outputs.version(path) if outputs.is_whole(path) else None


def _with_fingerprints(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _with_fingerprints(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_with_fingerprints(each) for each in value]
    return (value.name, fingerprint_dataset(value)) if isinstance(value, Path) else value

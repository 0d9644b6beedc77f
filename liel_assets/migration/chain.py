"""A release goes through one step for each format that came after its own.

A step reads the folders `index`, `models` and `own` in one format, and writes them in the next. It writes what
changes first, and then links the rest. It must never write to a linked file, which is also the old release's.
"""

import json
from collections.abc import Callable
from pathlib import Path

from liel_assets.errors import LielError, needing_full_install
from liel_assets.migration.format_2 import to_format_3
from liel_assets.store import folders
from liel_assets.store.release import DETAILS_FILE, FORMAT, LINKING_PARTS, Release


def _to_format_2(old: Path, new: Path) -> None:
    with needing_full_install(f"{old} is from an older liel, and migrating it"):
        from liel_assets.migration.format_1 import (
            to_format_2,
        )  # the only step that needs the build's libraries
    to_format_2(old, new)


STEPS: dict[int, Callable[[Path, Path], None]] = {1: _to_format_2, 2: to_format_3}
"""By the format that each reads."""


def migrate(release: Release, new: Path) -> None:
    """Make the folder `new`, with the release's parts in the current format."""
    _refuse_damage(release, (*LINKING_PARTS, DETAILS_FILE))
    if (first := _format_of(release)) == 1:
        _refuse_damage(release, (release.database.name, release.held_out.name))  # which only its step reads
    between, old = new / "between", release.path
    for stored in range(first, FORMAT):
        folder = new if stored + 1 == FORMAT else between / str(stored + 1)
        folder.mkdir(parents=True, exist_ok=True)
        STEPS[stored](old, folder)
        old = folder
    folders.remove_folder(between)
    if first == 1:
        from liel_assets.migration.format_1 import finish

        finish(release.path, new)


def _refuse_damage(release: Release, parts: tuple[str, ...]) -> None:
    """Damage would otherwise get a new checksum, and so pass for good."""
    if damaged := folders.damaged_files(release.path, verify=True, remember=False, only=parts):
        raise LielError(
            f"{release.path / damaged[0]} is damaged. Run `liel build {release.lang}`, or import the release again."
        )


def _format_of(release: Release) -> int:
    """The index says it best: format 2 exported a migrated release under its old record."""
    index = release.path / "index" / "index.json"
    return int((json.loads(index.read_bytes()) if index.exists() else release.details())["format"])

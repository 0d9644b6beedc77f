"""Where a migrated release goes. The old one is only ever read."""

import hashlib
import logging
import os
from pathlib import Path

from filelock import FileLock

from liel_assets.migration.chain import migrate
from liel_assets.store import folders
from liel_assets.store.release import DETAILS_FILE, FORMAT, Release


def migrated(release: Release) -> Path:
    """The folder that holds the release's index, weights and own files in the current format, made on first use.

    It lies beside the release, or else in the user's cache folder.
    """
    beside, cached = release.migration, _cache_folder(release)
    for folder in (beside, cached):
        if (folder / folders.INVENTORY_FILE).exists():
            return folder
    folder = beside if os.access(beside.parent, os.W_OK) else cached
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.parent / ".migration.lock"):
        if not (folder / folders.INVENTORY_FILE).exists():
            folders.remove_folder(folder)
            _migrate(release, folder)
    return folder


def _cache_folder(release: Release) -> Path:
    """Named for the release's record, so that another release at the same path gets another folder."""
    digest = hashlib.sha256((release.path / DETAILS_FILE).read_bytes()).hexdigest()[:16]
    cache = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"))  # noqa: PTH111, never raises
    return cache / "liel" / f"{release.lang}-{digest}.format-{FORMAT}"


def _migrate(release: Release, folder: Path) -> None:
    logging.getLogger("liel").warning(
        "%s was built by an older liel. Upgrading it once, into %s.", release.path, folder
    )
    unfinished = folder.with_name(f".{folder.name}")
    folders.remove_folder(unfinished)
    try:
        migrate(release, unfinished)
        folders.take_inventory(unfinished)
        for path in (*folders.content_files(unfinished), unfinished / folders.INVENTORY_FILE):
            folders.flush_to_disk(path)
        unfinished.rename(folder)
    finally:
        folders.remove_folder(unfinished)

"""Publishing and rolling back. Replacing one small file switches a language from one release to another."""

import json
import re
import zlib
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from filelock import FileLock

from liel_assets.compute.parallel import available_cores
from liel_assets.errors import LielError
from liel_assets.store import folders
from liel_assets.store.home import Home
from liel_assets.store.release import (
    DETAILS_FILE,
    FORMAT,
    HISTORY_FILE,
    DamagedRecordError,
    History,
    Release,
    current_release,
    read_history,
)

KEPT_RELEASES = 2
_RELEASE_FOLDER = re.compile(r"release-(\d+)")


def publish(
    home: Path,
    lang: str,
    *,
    index: Path | None = None,
    database: Path | None = None,
    models: Path | None = None,
    held_out: Path | None = None,
    own: Sequence[Path] = (),
    same_wiki: Release | None = None,
    release_id: str | None = None,
    details: Mapping[str, Any] | None = None,
    keep: int = KEPT_RELEASES,
) -> Release:
    """Make these files the language's current release, and delete all but the newest `keep` releases.

    `database` is the DuckDB file; the others are folders. They are copied, so that no damage to a build
    reaches a release. `details["origin"]` is what `roll_back` withdraws. The `own` folders become one. With
    `same_wiki`, the first four are that release's, whose files are shared rather than copied.
    """
    with becoming_current(
        home,
        lang,
        lambda serial: release_id or _id_from_content(serial, *filter(None, (index, models, *own))),
        keep,
    ) as release:
        record = {"format": FORMAT, "id": release.id, "lang": lang, "origin": release.id, **(details or {})}
        sources = [(release.index, index), (release.models, models), (release.held_out, held_out)]
        copies = {
            target / path.relative_to(source): path
            for target, source in (*sources, *((release.own, folder) for folder in own))
            if source
            for path in folders.content_files(source)
        }
        if same_wiki:
            _share_wiki(same_wiki, release)
        _assemble(release, record, copies | ({release.database: database} if database else {}))
    return release


@contextmanager
def becoming_current(
    home: Path, lang: str, id_of_serial: Callable[[int], str], keep: int
) -> Iterator[Release]:
    """A new release, for the block to fill. Readers see it only once the block has ended without an error."""
    folder = Home(Path(home)).published / lang
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / ".lock"):
        history = readable_history(home, lang)
        if not history.releases and (folder / HISTORY_FILE).exists():
            history = _history_of_folders(folder, lang)
        serial = max(_release_folders(folder).values(), default=0) + 1
        release = Release(id_of_serial(serial), lang, folder / f"release-{serial}")
        _remove(release.path)  # a release that was deleted by hand may have left its migration
        try:
            yield release
        except BaseException:
            _remove(release.path)
            raise
        kept = [release, *(older for older in history.releases if older.id != release.id)][:keep]
        withdrawn = [origin for origin in history.withdrawn if origin != release.details().get("origin")]
        _write_history(folder, History(kept, withdrawn))
        # A reader may have just been told of the release that was current.
        _prune(folder, {spared.path for spared in (*kept, *history.releases[:1])})


def roll_back(home: Path, lang: str) -> tuple[Release, Release]:
    """Restore the previous release. Returns the release withdrawn and the one restored."""
    folder = (read_history(home, lang).releases or [current_release(home, lang)])[0].path.parent
    with FileLock(folder / ".lock"):
        history = read_history(home, lang)
        current, *older = history.releases
        if not older:
            raise LielError(f"{lang} has no release older than {current.id} to go back to.")
        if damaged := folders.damaged_files(older[0].path):
            raise LielError(
                f"The previous release of {lang} is damaged ({older[0].path / damaged[0]}), "
                f"so {current.id} stays."
            )
        older[0].details()  # refuses a newer format
        withdrawn = [*history.withdrawn, readable_details(current).get("origin", current.id)]
        _write_history(folder, History(older, withdrawn, is_rolled_back=True))
    return current, older[0]


def readable_history(home: Path, lang: str) -> History:
    """The history, or none if its record is damaged: a build must be able to repair that."""
    try:
        return read_history(home, lang)
    except DamagedRecordError:
        return History()


def readable_details(release: Release | None) -> dict[str, Any]:
    try:
        return release.details() if release else {}
    except DamagedRecordError:
        return {}


def weights_in_use(home: Path, lang: str) -> Path | None:
    """The newest published models folder that is whole."""
    for release in readable_history(home, lang).releases:
        if not any(name.startswith("models/") for name in folders.damaged_files(release.path)):
            with suppress(LielError):  # an older release that is too damaged to migrate
                return release.models if release.models.is_dir() else None
    return None


def kept_own_folders(home: Path, lang: str) -> list[Path]:
    """The `own` folder of each kept release that opens. A damaged one must not stop the build that mends it."""
    found = []
    for release in readable_history(home, lang).releases:
        if (release.path / "own").exists():
            with suppress(LielError):
                found.append(release.check().own)
    return found


def _id_from_content(serial: int, *sources: Path) -> str:
    checksums = [folders.checksum(path) for source in sources for path in folders.content_files(source)]
    return f"{serial}-{zlib.crc32(repr(checksums).encode()):08x}"


def _share_wiki(source: Release, release: Release) -> None:
    for name, path in source.files().items():
        if not name.startswith(("own/", DETAILS_FILE)):
            folders.link_file(path, release.path / name)


def _assemble(release: Release, record: dict[str, Any], copies: Mapping[Path, Path]) -> None:
    """`copies` has the source of each of the release's files."""
    release.models.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(available_cores()) as pool:
        list(pool.map(folders.copy_durably, copies.values(), copies))
    published = datetime.now(UTC).isoformat(timespec="seconds")
    (release.path / DETAILS_FILE).write_text(json.dumps({**record, "published": published}, indent=1))
    folders.take_inventory(release.path)
    for name in (DETAILS_FILE, folders.INVENTORY_FILE):
        folders.flush_to_disk(release.path / name)


def _write_history(folder: Path, history: History) -> None:
    releases = [{"id": release.id, "folder": release.path.name} for release in history.releases]
    record = {"format": FORMAT, **vars(history), "releases": releases}
    folders.write_atomically(folder / HISTORY_FILE, json.dumps(record, indent=1), durable=True)


def _history_of_folders(folder: Path, lang: str) -> History:
    """In place of a damaged record, so that mending it deletes no release."""
    serials = _release_folders(folder)
    paths = sorted(serials, key=serials.__getitem__, reverse=True)
    ids = [readable_details(Release("", lang, path)).get("id") for path in paths]
    return History([Release(id, lang, path) for id, path in zip(ids, paths, strict=True) if id])


def _release_folders(folder: Path) -> dict[Path, int]:
    matches = {path: _RELEASE_FOLDER.fullmatch(path.name) for path in folder.iterdir()}
    return {path: int(match[1]) for path, match in matches.items() if match}


def _prune(folder: Path, spared: Collection[Path]) -> None:
    for path in _release_folders(folder):
        if path not in spared:
            _remove(path)


def _remove(release: Path) -> None:
    for folder in (release, *release.parent.glob(f"{release.name}.format-*")):
        folders.remove_folder(folder)

"""One release as one file: a tar archive, followed by the SHA-256 of everything before it."""

import hashlib
import io
import json
import re
import shutil
import tarfile
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any, BinaryIO

from liel_assets.compute.progress import Facts
from liel_assets.errors import LielError
from liel_assets.store import folders
from liel_assets.store.changes import unchanged
from liel_assets.store.home import KB_NAME
from liel_assets.store.overwriting import refuse_overwriting
from liel_assets.store.publishing import KEPT_RELEASES, becoming_current, readable_history
from liel_assets.store.release import AUTO, DETAILS_FILE, FORMAT, LINKING_PARTS, Release
from liel_assets.store.whole_files import whole_file

_LABEL = "liel-export.json"
_MAX_LABEL_BYTES = 10_000
_SEAL = b"\nliel sha256 "
_SEAL_BYTES = len(_SEAL) + 64
_BLOCK = 2**20
# No part starts with a dot, so no name leads out of the release.
_PART = r"\w[\w.-]{0,99}"
_MEMBER = re.compile(rf"{_PART}(/{_PART}){{0,4}}", re.ASCII)
# An export's record has only what is listed here, since notes and the source may name the builder's paths or hosts.
_EXPORTED_DETAILS = ("id", "lang", "origin", "partial", "versions", "published")
_EXPORTED_TEXTS = ("files", "language")
_DOWNLOADED = re.compile(r"the dump of [\d-]+")


class _Hashing(io.RawIOBase):
    def __init__(self, stream: BinaryIO) -> None:
        self._stream, self.digest = stream, hashlib.sha256()

    def write(self, data: Any) -> int:
        self.digest.update(data)
        return self._stream.write(data)


def export_release(release: Release, file: Path, *, with_database: bool, joint_only: bool = False) -> None:
    """Without the database, the file holds all that linking and serving read, and no held-out pages."""
    refuse_overwriting(file)
    if file.is_file() and not _is_export(file):
        raise LielError(
            f"{file} exists and is not an export, so liel will not replace it. Choose another name."
        )
    if with_database and release.has_wiki and not release.database.exists():
        raise LielError(f"{release.lang} was imported without its database. Leave out --with-database.")
    left_out = (DETAILS_FILE, *(_of_the_papers() if joint_only else ()))
    paths = {
        name: path
        for name, path in release.files().items()
        if not name.startswith(left_out) and (with_database or name.startswith(LINKING_PARTS))
    }
    records = {
        _LABEL: {"format": FORMAT, "name": release.lang, "release": release.id},
        DETAILS_FILE: _exported_details(release.details()),
    }
    with whole_file(file) as stream:
        hashing = _Hashing(stream)
        with tarfile.open(fileobj=hashing, mode="w|", bufsize=_BLOCK) as archive:
            for name, record in records.items():
                text = json.dumps(record, indent=1).encode()
                archive.addfile(_entry(name, len(text)), io.BytesIO(text))
            for name, path in sorted(paths.items()):
                with path.open("rb") as content:
                    archive.addfile(_entry(name, path.stat().st_size), content)
        stream.write(_SEAL + hashing.digest.hexdigest().encode())
        # Checked last, which also catches a release that was pruned meanwhile.
        if damaged := folders.damaged_files(release.path):
            raise LielError(f"{release.path / damaged[0]} is damaged. Run `liel build {release.lang}`.")
        release.check()  # its migration too


def _of_the_papers() -> list[str]:
    from liel_assets.store.index import PAPER_TABLES  # it loads Numba

    return [f"index/{table}" for table in PAPER_TABLES]


def _is_export(file: Path) -> bool:
    """Whether it starts as an export does. It may be cut off."""
    start = _LABEL.encode().ljust(tarfile.LENGTH_NAME, b"\0")
    with file.open("rb") as stream:
        return stream.read(len(start)) == start


def _exported_details(details: dict[str, Any]) -> dict[str, Any]:
    downloaded = _DOWNLOADED.match(details.get("source") or "")
    return {
        "format": FORMAT,
        **{name: details[name] for name in _EXPORTED_DETAILS if name in details},
        "source": downloaded[0] if downloaded else "local files",
        "figures": _without_notes(details.get("figures", {})),
        "earlier_figures": list(map(_without_notes, details.get("earlier_figures", ()))),
    }


def _without_notes(figures: dict[str, Facts]) -> dict[str, Facts]:
    return {
        asset: {
            name: fact for name, fact in facts.items() if name in _EXPORTED_TEXTS or not isinstance(fact, str)
        }
        for asset, facts in figures.items()
    }


def _entry(name: str, size: int) -> tarfile.TarInfo:
    """Without owner or time, so that one release always gives the same bytes."""
    entry = tarfile.TarInfo(name)
    entry.size = size
    return entry


def import_release(home: Path, file: Path, check: Callable[[Release], object]) -> Release:
    """Make the file's release the current one of its name, unless `check` raises an error for it."""
    if not _is_export(file):
        raise LielError(f"{file} was not written by `liel export`.")
    with ExitStack() as reading, file.open("rb") as stream:
        reading.enter_context(unchanged(file))
        _check_seal(stream, file)
        try:
            with tarfile.open(fileobj=stream, mode="r:") as archive:
                first, *members = _checked_members(archive)
                name, id = _read_label(archive, first, file)
                keep = max(KEPT_RELEASES, len(readable_history(home, name).releases))
                with becoming_current(home, name, lambda serial: id, keep) as release:
                    for member in members:
                        _extract(archive, member, release.path / member.name)
                    reading.close()  # before the release becomes current
                    folders.take_inventory(release.path)
                    folders.flush_to_disk(release.path / folders.INVENTORY_FILE)
                    check(release)
        except (tarfile.TarError, ValueError, KeyError, TypeError) as error:
            raise LielError(f"{file} is not as `liel export` writes it: {error}.") from None
    return release


def _check_seal(stream: BinaryIO, file: Path) -> None:
    remaining = stream.seek(0, io.SEEK_END) - _SEAL_BYTES
    stream.seek(0)
    digest = hashlib.sha256()
    while remaining > 0 and (block := stream.read(min(remaining, _BLOCK))):
        digest.update(block)
        remaining -= len(block)
    if stream.read() != _SEAL + digest.hexdigest().encode():
        raise LielError(
            f"{file} is cut off or altered: its checksum does not match. Copy or export it again."
        )
    stream.seek(0)


def _checked_members(archive: tarfile.TarFile) -> list[tarfile.TarInfo]:
    members = archive.getmembers()
    for member in members:
        if not member.isreg() or member.issparse() or not _MEMBER.fullmatch(member.name):
            raise ValueError(f"{member.name[:100]!r} is not a plain file of a release")
    if DETAILS_FILE not in archive.getnames():
        raise ValueError(f"it has no {DETAILS_FILE}")
    return members


def _read_label(archive: tarfile.TarFile, member: tarfile.TarInfo, file: Path) -> tuple[str, str]:
    label = json.loads(_content(archive, member).read(_MAX_LABEL_BYTES))
    if label["format"] > FORMAT:
        raise LielError(f"{file} has format {label['format']}, from a newer liel. Upgrade liel.")
    name, id = label["name"], label["release"]
    if not (KB_NAME.fullmatch(name) and name != AUTO and isinstance(id, str) and id.isprintable()):
        raise ValueError("its name or release is not valid")
    return name, id


def _content(archive: tarfile.TarFile, member: tarfile.TarInfo) -> Any:
    return archive.extractfile(member)


def _extract(archive: tarfile.TarFile, member: tarfile.TarInfo, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    with target.open("xb") as content:
        shutil.copyfileobj(_content(archive, member), content, _BLOCK)
    folders.flush_to_disk(target)

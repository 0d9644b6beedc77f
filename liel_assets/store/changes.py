"""Telling when a file has changed. Standard library only."""

import hashlib
import json
import os
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

from liel_assets.errors import LielError

LARGEST_HASHED = 32 * 2**20
_END = 2**20

Stamp = tuple[Any, ...] | None


class FileChangedError(LielError):
    """What was read may mix two versions of a file."""


def stamp(path: Path | str) -> Stamp:
    """A value that changes when the file does, or a folder's visible files do. It reads no content.

    It is None for a missing file, and always the same for a pipe or a device.
    """
    try:
        status = os.stat(path)  # noqa: PTH116, twice as fast, and a server asks after each batch
    except (OSError, ValueError):
        return None
    if stat.S_ISREG(status.st_mode):
        # A program can set the modification time back, and on Windows `st_ctime` is the time of creation.
        return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
    if stat.S_ISDIR(status.st_mode):
        return tuple((str(part), stamp(part)) for part in files_under(Path(path)))
    return ()


def files_under(folder: Path) -> list[Path]:
    """Every file below a folder, through links to folders, but for hidden ones."""
    files: list[Path] = []
    pending, seen = [folder], set()
    while pending:
        current = pending.pop()
        if (real := current.resolve()) not in seen:
            seen.add(real)
            for path in current.iterdir():
                if not path.name.startswith("."):
                    (pending if path.is_dir() else files).append(path)
    return sorted(path for path in files if path.is_file())


@contextmanager
def unchanged(path: Path | str) -> Iterator[None]:
    """Raise an error if the file or folder changes during the block, also in place of one that the change caused."""
    before = stamp(path)

    def check() -> None:
        if stamp(path) != before:
            raise FileChangedError(f"{path} changed while it was read. Try again once nothing writes to it.")

    try:
        yield
    except Exception:
        check()
        raise
    check()


def digest(*values: Any) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:16]


def fingerprint(path: Path) -> str:
    """A hash of a small file's content. A large one is known by its size, its two ends, its times and its inode.

    A folder is known by the names and fingerprints of its visible files.
    """
    if path.is_dir():
        return digest({file.relative_to(path).as_posix(): fingerprint(file) for file in files_under(path)})
    status = path.stat()
    # File times are too coarse to show a second write so soon.
    if any(abs(time.time() - written) < 1 for written in (status.st_mtime, status.st_ctime)):
        return _read_fingerprint(path)
    return _remembered(path, stamp(path))


@lru_cache(maxsize=4096)
def _remembered(path: Path, version: Stamp) -> str:
    return _read_fingerprint(path)


def _read_fingerprint(path: Path) -> str:
    with path.open("rb") as file:
        status = os.fstat(file.fileno())
        if status.st_size <= LARGEST_HASHED:
            return hashlib.file_digest(file, "sha256").hexdigest()[:16]
        ends = hashlib.sha256(file.read(_END))
        file.seek(-_END, os.SEEK_END)
        ends.update(file.read())
    # No program can set the change time back.
    identity = digest(status.st_ino, status.st_ctime_ns)
    return f"{digest(status.st_size, status.st_mtime_ns, ends.hexdigest())}-{identity}"


def lasting_part(fingerprint: str) -> str:
    """The part that survives a copy or a change of owner, for what must not lapse then."""
    return fingerprint.partition("-")[0]

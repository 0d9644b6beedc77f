"""Telling when a user's file has changed."""

import hashlib
import json
import os
import time
from functools import lru_cache
from pathlib import Path
from typing import Any

LARGEST_HASHED = 32 * 2**20
_END = 2**20


def digest(*values: Any) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:16]


def fingerprint(path: Path) -> str:
    """A hash of a small file's content. A large one is known by its size, its two ends, its times and its inode."""
    status = path.stat()
    if time.time() - status.st_ctime < 1:  # file times are too coarse to show a second write so soon
        return _read_fingerprint(path)
    return _remembered(path, status.st_ino, status.st_ctime_ns)


@lru_cache(maxsize=4096)
def _remembered(path: Path, inode: int, changed: int) -> str:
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

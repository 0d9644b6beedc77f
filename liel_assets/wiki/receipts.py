"""Remember which downloaded files have been verified, so that none is hashed twice."""

import hashlib
import json
import os
import time
from pathlib import Path

from liel_assets.compute.progress import Progress
from liel_assets.store.changes import fingerprint, unchanged
from liel_assets.wiki.remote_dumps import RemoteFile

FORMAT = 1


def is_present(file: RemoteFile, folder: Path, recheck: bool, progress: Progress) -> bool:
    """Whether the file is there and sound. A damaged one is removed, to make room for the next."""
    path, receipt = folder / file.name, _receipt_path(file, folder)
    if not path.exists():
        return False
    if not recheck and receipt.exists() and receipt.read_bytes() == _receipt(file, path):
        return True
    progress(f"Verifying {file.name}")
    if matches(file, path):
        record(file, folder)
        return True
    progress(f"{file.name} does not match its checksum and will be downloaded again")
    path.unlink()
    return False


def matches(file: RemoteFile, path: Path) -> bool:
    """Whether `path` has the size and checksum that the server gave."""
    algorithm, digest = file.checksum.split(":")
    with unchanged(path), path.open("rb") as data:
        return path.stat().st_size == file.size and hashlib.file_digest(data, algorithm).hexdigest() == digest


def record(file: RemoteFile, folder: Path) -> None:
    """Note that the file, as it now is, matches."""
    path = folder / file.name
    # File times are coarse: set a fresh one back, or a write within the same tick would go unnoticed.
    settled = time.time() - 2
    if path.stat().st_mtime > settled:
        os.utime(path, (settled, settled))
    _receipt_path(file, folder).write_bytes(_receipt(file, path))


def _receipt_path(file: RemoteFile, folder: Path) -> Path:
    return folder / f".{file.name}.verified"


def _receipt(file: RemoteFile, path: Path) -> bytes:
    return json.dumps(
        {"format": FORMAT, "checksum": file.checksum, "fingerprint": fingerprint(path)}
    ).encode()

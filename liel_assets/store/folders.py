"""Folders that are written once: linking and copying them, replacing files whole, and noticing damage."""

import json
import os
import shutil
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

from liel_assets.parallel import available_cores

MANIFEST_FILE = "manifest.json"
INVENTORY_FILE = "inventory.json"

_checksums: dict[tuple[int, ...], int] = {}


def write_atomically(path: Path, text: str, *, durable: bool = False) -> None:
    """Readers see the old text or the new. With `durable`, that holds after a power cut too."""
    temporary = path.with_name(f".{path.name}.{uuid4().hex}")
    try:
        temporary.write_bytes(text.encode())
        if durable:
            flush_to_disk(temporary)
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def flush_to_disk(path: Path) -> None:
    with path.open("rb") as file:
        os.fsync(file.fileno())


def remove_folder(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)


def copy_durably(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, target)
    flush_to_disk(target)
    _checksums[_identity(target)] = checksum(source)


def link_file(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        target.hardlink_to(source)
    except OSError:  # a file system without hard links
        shutil.copy2(source, target)


def link_folder(source: Path, target: Path) -> None:
    """Give the files of `source` a second name under `target`, at no cost in time or space."""
    target.mkdir(parents=True, exist_ok=True)
    for path in content_files(source):
        link_file(path, target / path.relative_to(source))


def content_files(folder: Path) -> list[Path]:
    records = (folder / MANIFEST_FILE, folder / INVENTORY_FILE)
    return sorted(path for path in folder.rglob("*") if path.is_file() and path not in records)


def checksum(path: Path) -> int:
    """The file's CRC-32. A file with several names is read once."""
    identity = _identity(path)
    if identity not in _checksums:
        value = 0
        with path.open("rb", buffering=0) as file:
            while block := file.read(2**18):
                value = zlib.crc32(block, value)
        _checksums[identity] = value
    return _checksums[identity]


def _identity(path: Path) -> tuple[int, ...]:
    status = path.stat()
    return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns


def take_inventory(folder: Path) -> None:
    """Record each file's size, time and checksum in the folder, for `damaged_files`."""
    files = content_files(folder)
    with ThreadPoolExecutor(available_cores()) as pool:
        checksums = list(pool.map(checksum, files))
    inventory = {
        path.relative_to(folder).as_posix(): [path.stat().st_size, path.stat().st_mtime_ns, value]
        for path, value in zip(files, checksums, strict=True)
    }
    (folder / INVENTORY_FILE).write_text(json.dumps(inventory))


def damaged_files(folder: Path, *, remember: bool = True) -> list[str]:
    """The files that were deleted or changed since `take_inventory`.

    Only a file whose time has changed is read. If it is intact, as after a copy, its new time is recorded, unless
    `remember` is off.
    """
    try:
        recorded = json.loads((folder / INVENTORY_FILE).read_bytes())
        entries = [(name, size, time, value) for name, (size, time, value) in recorded.items()]
    except (OSError, ValueError, TypeError, AttributeError):
        return [INVENTORY_FILE]
    damaged, retimed = [], {}
    for name, size, time, value in entries:
        path = folder / name
        if not path.is_file() or (status := path.stat()).st_size != size:
            damaged.append(name)
        elif status.st_mtime_ns != time:
            if checksum(path) == value:
                retimed[name] = [size, status.st_mtime_ns, value]
            else:
                damaged.append(name)
    if retimed and remember:
        with suppress(OSError):  # the folder may be read-only
            write_atomically(folder / INVENTORY_FILE, json.dumps(recorded | retimed))
    return damaged

"""Folders that are written once: linking and copying them, replacing files whole, and noticing damage."""

import json
import os
import shutil
import zlib
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple
from uuid import uuid4

from liel_assets.compute.parallel import available_cores

MANIFEST_FILE = "manifest.json"
INVENTORY_FILE = "inventory.json"

_SAMPLES, _SAMPLE_BYTES = 8, 4096
_ALWAYS_READ = 2**17  # a file up to this size is checked whole on opening
_READ_OF_A_COPY = 2**24
_DOUBTED = -1  # in place of a time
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
    # Windows refuses to flush a read-only handle. Elsewhere, a linked file may not be ours to write.
    with path.open("r+b" if os.name == "nt" else "rb") as file:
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
        _checksums[identity] = _read_checksum(path)
    return _checksums[identity]


def _read_checksum(path: Path) -> int:
    value = 0
    with path.open("rb", buffering=0) as file:
        while block := file.read(2**18):
            value = zlib.crc32(block, value)
    return value


def _identity(path: Path) -> tuple[int, ...]:
    status = path.stat()
    return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns


def _sample(path: Path, size: int) -> int:
    """The CRC-32 of evenly spaced blocks, the first and the last among them."""
    value = 0
    with path.open("rb", buffering=0) as file:
        for number in range(_SAMPLES):
            file.seek(max(size - _SAMPLE_BYTES, 0) * number // (_SAMPLES - 1))
            value = zlib.crc32(file.read(_SAMPLE_BYTES), value)
    return value


class _Entry(NamedTuple):
    size: int
    time: int
    checksum: int
    sample: int | None = None
    """Format 1 has none."""


def take_inventory(folder: Path) -> None:
    """Record each file's size, time and checksums in the folder, for `damaged_files`."""

    def entry(path: Path) -> _Entry:
        status = path.stat()
        return _Entry(status.st_size, status.st_mtime_ns, checksum(path), _sample(path, status.st_size))

    files = content_files(folder)
    with ThreadPoolExecutor(available_cores()) as pool:
        names = (path.relative_to(folder).as_posix() for path in files)
        inventory = dict(zip(names, pool.map(entry, files), strict=True))
    (folder / INVENTORY_FILE).write_text(json.dumps(inventory))


def _read_inventory(folder: Path) -> dict[str, _Entry] | None:
    try:
        recorded = json.loads((folder / INVENTORY_FILE).read_bytes())
        return {name: _Entry(*map(int, entry)) for name, entry in recorded.items()}
    except (FileNotFoundError, NotADirectoryError, ValueError, TypeError, AttributeError):
        return None


def _compare(
    folder: Path,
    inventory: dict[str, _Entry],
    choose_whole: Callable[[dict[str, int]], set[str]],
) -> tuple[list[str], dict[str, int]]:
    """The files that differ from the inventory, and the new time of each whose time has changed.

    Given those times, `choose_whole` names the files to read whole. Other large files are sampled.
    """
    sized, retimed = set(), {}
    for name, entry in inventory.items():
        with suppress(FileNotFoundError, NotADirectoryError, ValueError):
            if (status := (folder / name).stat()).st_size == entry.size:
                sized.add(name)
                if status.st_mtime_ns != entry.time:
                    retimed[name] = status.st_mtime_ns
    whole = choose_whole(retimed)

    def is_intact(name: str, entry: _Entry) -> bool:
        if name in whole or entry.size <= _ALWAYS_READ:
            return _read_checksum(folder / name) == entry.checksum
        return entry.sample is None or _sample(folder / name, entry.size) == entry.sample

    damaged = [name for name, entry in inventory.items() if not (name in sized and is_intact(name, entry))]
    return damaged, retimed


def damaged_files(folder: Path, *, remember: bool = True, verify: bool = False) -> list[str]:
    """The files that were deleted or changed since `take_inventory`.

    Without `verify`, a large file is read whole only if its time has changed. If it is intact, as after a copy,
    its new time is recorded; if not, every later check reads it whole. Neither happens with `remember` off.
    """
    if (inventory := _read_inventory(folder)) is None:
        return [INVENTORY_FILE]
    damaged, retimed = _compare(folder, inventory, lambda retimed: set(inventory if verify else retimed))
    times = retimed | dict.fromkeys(damaged, _DOUBTED)
    if remember and any(inventory[name].time != time for name, time in times.items()):
        inventory |= {name: inventory[name]._replace(time=time) for name, time in times.items()}
        stored = {name: entry[:3] if entry.sample is None else entry for name, entry in inventory.items()}
        with suppress(OSError):  # the folder may be read-only
            write_atomically(folder / INVENTORY_FILE, json.dumps(stored))
    return damaged


def visibly_damaged_files(folder: Path, ignored: tuple[str, ...] = ()) -> list[str]:
    """`damaged_files` in milliseconds for an intact folder or a copy of one, without names that start as `ignored`."""
    recorded = _read_inventory(folder) or {}
    inventory = {name: entry for name, entry in recorded.items() if not name.startswith(ignored)}

    def suspects(retimed: dict[str, int]) -> set[str]:
        if len(retimed) < len(inventory) / 2:
            return set(retimed)
        # Copying changes every time. A file that was edited afterwards is the newest.
        newest = sorted(retimed, key=retimed.__getitem__, reverse=True)
        totals = accumulate(inventory[name].size for name in newest)
        return {name for name, total in zip(newest, totals, strict=True) if total <= _READ_OF_A_COPY}

    return _compare(folder, inventory, suspects)[0] if inventory else [INVENTORY_FILE]

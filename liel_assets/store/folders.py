"""Folders that are written once: linking and copying them, replacing files whole, and noticing damage."""

import json
import os
import shutil
import zlib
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
_ALWAYS_READ = 2**17  # a file up to this size is never sampled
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
    """Give the files of `source` a second name under `target`, at no cost in time or space.

    A file that `target` already has stays.
    """
    target.mkdir(parents=True, exist_ok=True)
    for path in content_files(source):
        if not (linked := target / path.relative_to(source)).exists():
            link_file(path, linked)


def content_files(folder: Path) -> list[Path]:
    records = (folder / MANIFEST_FILE, folder / INVENTORY_FILE)
    return sorted(path for path in folder.rglob("*") if path.is_file() and path not in records)


def checksum(path: Path) -> int:
    """The file's CRC-32. A file with several names is read once."""
    known = _checksums.get(_identity(path))
    return _read_checksum(path) if known is None else known


def _read_checksum(path: Path) -> int:
    identity, value = _identity(path), 0
    with path.open("rb", buffering=0) as file:
        while block := file.read(2**18):
            value = zlib.crc32(block, value)
    _checksums[identity] = value
    return value


def _identity(path: Path) -> tuple[int, ...]:
    """Unlike a `stamp`, it stays when the file gets another name."""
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


class _RecordedFile(NamedTuple):
    size: int
    time: int
    checksum: int
    sample: int | None = None
    """Format 1 has none."""


def take_inventory(folder: Path) -> None:
    """Record each file's size, time and checksums in the folder, for `damaged_files`."""

    def entry(path: Path) -> _RecordedFile:
        status = path.stat()
        return _RecordedFile(
            status.st_size, status.st_mtime_ns, checksum(path), _sample(path, status.st_size)
        )

    files = content_files(folder)
    with ThreadPoolExecutor(available_cores()) as pool:
        names = (path.relative_to(folder).as_posix() for path in files)
        inventory = dict(zip(names, pool.map(entry, files), strict=True))
    (folder / INVENTORY_FILE).write_text(json.dumps(inventory))


def _read_inventory(folder: Path) -> dict[str, _RecordedFile] | None:
    try:
        recorded = json.loads((folder / INVENTORY_FILE).read_bytes())
        return {name: _RecordedFile(*map(int, entry)) for name, entry in recorded.items()}
    except (FileNotFoundError, NotADirectoryError, ValueError, TypeError, AttributeError):
        return None


def damaged_files(
    folder: Path, *, verify: bool = False, remember: bool = True, only: tuple[str, ...] = ("",)
) -> list[str]:
    """The files that were deleted or changed since `take_inventory`, of those whose names start as one in `only`.

    A large file is sampled while it has its recorded time, and otherwise read whole. `verify` trusts no time.
    With `remember`, an intact file's new time is recorded, and a damaged file's time is never trusted again.
    Without it, each call would read all of a copy anew, so only its newest files are read whole.
    """
    if (inventory := _read_inventory(folder)) is None:
        return [INVENTORY_FILE]
    checked = {name: entry for name, entry in inventory.items() if name.startswith(only)}
    times = _times_where_size_fits(folder, checked)
    whole = [name for name, time in times.items() if verify or time != inventory[name].time]
    if not (verify or remember) and len(whole) == len(times):  # a copy changes every time
        whole.sort(key=times.__getitem__, reverse=True)
        totals = accumulate(inventory[name].size for name in whole)
        whole = [name for name, total in zip(whole, totals, strict=True) if total <= _READ_OF_A_COPY]
    damaged = [
        name
        for name, entry in checked.items()
        if name not in times or not _is_intact(folder / name, entry, whole=name in whole)
    ]
    if remember:
        _record_times(folder, inventory, times | dict.fromkeys(damaged, _DOUBTED))
    return damaged


def _times_where_size_fits(folder: Path, inventory: dict[str, _RecordedFile]) -> dict[str, int]:
    times = {}
    for name, entry in inventory.items():
        with suppress(FileNotFoundError, NotADirectoryError, ValueError):
            if (status := (folder / name).stat()).st_size == entry.size:
                times[name] = status.st_mtime_ns
    return times


def _is_intact(path: Path, entry: _RecordedFile, *, whole: bool) -> bool:
    if whole or entry.size <= _ALWAYS_READ:
        return _read_checksum(path) == entry.checksum
    return entry.sample is None or _sample(path, entry.size) == entry.sample


def _record_times(folder: Path, inventory: dict[str, _RecordedFile], times: dict[str, int]) -> None:
    updated = inventory | {name: inventory[name]._replace(time=time) for name, time in times.items()}
    if updated != inventory:
        stored = {name: entry[:3] if entry.sample is None else entry for name, entry in updated.items()}
        with suppress(OSError):  # the folder may be read-only
            write_atomically(folder / INVENTORY_FILE, json.dumps(stored))

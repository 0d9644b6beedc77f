"""Whether the disk can hold a build, and telling when it could not."""

import errno
import os
import shutil
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from liel_assets.compute.progress import format_size
from liel_assets.errors import LielError
from liel_assets.store.home import Home
from liel_assets.wiki.dump_names import parse_name

# Bytes for each byte of XML, at English's size (docs/performance.md). Excerpts and small wikis need more.
WORK_FOR_XML, RELEASE_FOR_XML = 0.75, 0.25
_XML_FOR_PACKED = {".bz2": 4, ".gz": 3}
_EVERY_NAMESPACE = ("content", "pages-meta-current")
_ARTICLES_SHARE = 0.57  # English's pages-articles-multistream over its pages-meta-current, in August 2024
_NO_ROOM = [os.strerror(code) for code in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)]
_NO_ROOM_TO_SPILL = (
    "max_temp_directory_size"  # DuckDB's words, once it has taken nine tenths of what was free
)


def xml_bytes(parts: Iterable[tuple[str, int]]) -> int:
    """About how much XML a dump's parts hold without talk and user pages, from the name and size of each."""
    return round(sum(size * _xml_for_byte(name) for name, size in parts))


def _xml_for_byte(name: str) -> float:
    share = _ARTICLES_SHARE if parse_name(name).series in _EVERY_NAMESPACE else 1
    return share * _XML_FOR_PACKED.get(Path(name).suffix.lower(), 1)


def require_room(home: Home, kb: str, xml: int, download: tuple[Path, int] | None = None) -> None:
    """Refuse a build that cannot fit. `download` is a folder, and the size that it will reach.

    A build replaces what is in `work/` asset by asset, but its release is written before an older one is deleted.
    """
    work = home.work / kb
    wanted = {work: int(WORK_FOR_XML * xml) - _size(work), home.published / kb: int(RELEASE_FOR_XML * xml)}
    if download:
        wanted[download[0]] = download[1] - _size(download[0])
    needs: Counter[int] = Counter()
    for folder, size in wanted.items():
        needs[_existing(folder).stat().st_dev] += max(size, 0)
    for folder in map(_existing, wanted):
        needed, free = needs[folder.stat().st_dev], shutil.disk_usage(folder).free
        if needed > free:
            raise OSError(
                f"Building {kb} needs about {format_size(needed)} on the disk of {folder}, where "
                f"{format_size(free)} is free. Make room, or use a home on a larger disk. To try anyway, "
                f"set check_disk = false in {home.config_file}."
            )


def describe_full_disk(error: BaseException, folder: Path) -> str | None:
    """What to tell the user, if writing in `folder` failed for want of room.

    DuckDB and Polars raise errors of their own, with only words to tell the cause.
    """
    cause = next((words for words in _NO_ROOM if words in str(error)), None)
    if isinstance(error, LielError):  # it names its own path
        return str(error) if cause else None
    if not (cause or _NO_ROOM_TO_SPILL in str(error)):
        return None
    place = getattr(error, "filename2", None) or getattr(error, "filename", None) or folder
    return f"Cannot write {place}: {cause or _NO_ROOM[0]}. Make room there and build again; finished work is kept."


def _existing(folder: Path) -> Path:
    return next(each for each in (folder, *folder.absolute().parents) if each.exists())


def _size(folder: Path) -> int:
    """Hard links count once."""
    sizes = {}
    for path in folder.rglob("*"):
        with suppress(FileNotFoundError):
            status = path.stat()
            sizes[status.st_ino] = status.st_size
    return sum(sizes.values())

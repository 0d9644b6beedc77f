"""Download a dump into a folder: resumed after any break, verified, and only once."""

import hashlib
import os
import shutil
import tempfile
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import contextmanager
from pathlib import Path
from queue import SimpleQueue
from threading import Semaphore
from urllib.parse import urlsplit

from filelock import FileLock, Timeout

from liel_assets.compute.progress import Progress, format_size
from liel_assets.errors import LielError
from liel_assets.wiki.dump_files import DumpFiles
from liel_assets.wiki.dump_names import SIDE_FILES
from liel_assets.wiki.mirror import Hiccup, Mirror, Throttled
from liel_assets.wiki.receipts import is_present, matches, record
from liel_assets.wiki.remote_dumps import RemoteDump, RemoteFile

CONNECTIONS = 2
"""Wikimedia allows three. One stays free, so that other languages can look for dumps meanwhile."""
CHECKSUM_TRIES = 3
REPORT_SECONDS = 5.0


def download_dump(
    dump: RemoteDump,
    folder: Path,
    progress: Progress = lambda message: None,
    *,
    recheck: bool = False,
    contact: str | None = None,
) -> DumpFiles:
    """Bring the dump's files into `folder`. With all of them there, no request is made.

    A verified file is trusted while its fingerprint stays the same; `recheck` hashes it anyway.
    `progress` is called on the caller's thread only.
    """
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with _turn(folder / ".lock", progress, f"into {folder}"):
            missing = [file for file in dump.files if not is_present(file, folder, recheck, progress)]
            if missing:
                with _turn(_server_lock(dump.mirror), progress, f"from {dump.mirror}"):
                    _announce(dump, missing, folder, progress)
                    _Download(dump.mirror, missing, folder, contact).run(progress)
    except OSError as error:
        raise LielError(
            f"Cannot write {error.filename or folder}: {error.strerror}. Make room or allow writing there, "
            "then build again; what has been downloaded is kept."
        ) from error
    by_role = {file.role: folder / file.name for file in dump.files}
    parts = tuple(folder / file.name for file in dump.files if file.role == "pages")
    return DumpFiles(parts, *map(by_role.get, SIDE_FILES))


@contextmanager
def _turn(path: Path, progress: Progress, where: str) -> Iterator[None]:
    lock = FileLock(path)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        progress(f"Waiting for another download {where}")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def _server_lock(mirror: str) -> Path:
    """The connection limit is for the machine, so one user's downloads from a server take turns."""
    key = hashlib.sha256(os.fsencode(f"{Path('~').expanduser()} {urlsplit(mirror).netloc}")).hexdigest()
    return Path(tempfile.gettempdir()) / f"liel-download-{key[:16]}.lock"


def _announce(dump: RemoteDump, missing: Sequence[RemoteFile], folder: Path, progress: Progress) -> None:
    needed = sum(file.size - _bytes_held(file, folder) for file in missing)
    free = shutil.disk_usage(folder).free
    if needed > free:
        raise LielError(
            f"The {dump.lang} dump {dump.date} needs {format_size(needed)} in {folder}, where "
            f"{format_size(free)} is free. Make room, or use a home on a larger disk."
        )
    progress(
        f"Downloading {format_size(needed)} of the {dump.lang} dump {dump.date} "
        f"({format_size(dump.size)} in all) from {dump.mirror}; {format_size(free)} is free"
    )
    if all(file.role != "page_props" for file in dump.files):
        progress(f"{dump.mirror} has no page_props for this dump, so there will be no Wikidata ids")


class _Download:
    """The transfer of some files, on a few threads."""

    def __init__(self, mirror: str, files: Sequence[RemoteFile], folder: Path, contact: str | None) -> None:
        self.files, self.folder = files, folder
        self.notices: SimpleQueue[str] = SimpleQueue()
        self.site = Mirror(mirror, self.notices.put, contact)
        self.connections, self.spare_connections = Semaphore(CONNECTIONS), Semaphore(CONNECTIONS - 1)
        # The most that each file has reached. Counting bytes received instead would retry for ever on a
        # server that ignores ranges and always breaks off.
        self.reached = {file.name: _bytes_held(file, folder) for file in files}

    def run(self, progress: Progress) -> None:
        total, before, began = sum(file.size for file in self.files), self._done(), time.monotonic()
        with self.site, ThreadPoolExecutor(CONNECTIONS) as pool:
            try:
                # The largest first, so that the connections finish together.
                running = {
                    pool.submit(self._fetch, file) for file in sorted(self.files, key=lambda f: -f.size)
                }
                while running:
                    finished, running = wait(running, REPORT_SECONDS, FIRST_EXCEPTION)
                    while not self.notices.empty():
                        progress(self.notices.get())
                    for future in finished:
                        future.result()
                    rate = (self._done() - before) / (time.monotonic() - began)
                    progress(
                        f"Downloaded {format_size(self._done())} of {format_size(total)} "
                        f"({self._done() / max(total, 1):.0%}) at {format_size(rate)}/s"
                    )
            finally:
                self.site.stopped.set()

    def _done(self) -> int:
        return sum(self.reached.values())

    def _fetch(self, file: RemoteFile) -> None:
        partial = _partial(file, self.folder)
        for _ in range(CHECKSUM_TRIES):
            self.site.retry(file.path, lambda: self._receive(file, partial), lambda: self.reached[file.name])
            if matches(file, partial):
                partial.replace(self.folder / file.name)
                record(file, self.folder)
                return
            partial.unlink()
            self.reached[file.name] = 0
            self.notices.put(f"{file.name} arrived damaged and was discarded")
        raise LielError(
            f"{self.site.base}/{file.path} did not match its checksum in {CHECKSUM_TRIES} downloads. "
            "The server's copy is damaged or being replaced: try again later, or use another mirror."
        )

    @contextmanager
    def _connection(self) -> Iterator[None]:
        """A turn to connect. After a 429 it is given up for good, unless it is the last one."""
        self.connections.acquire()
        given_up = False
        try:
            yield
        except Throttled:
            given_up = self.spare_connections.acquire(blocking=False)
            raise
        finally:
            if not given_up:
                self.connections.release()

    def _receive(self, file: RemoteFile, partial: Path) -> None:
        """Append to `partial` until the server has no more, leaving the checksum to judge the result."""
        held = _bytes_held(file, self.folder)
        with partial.open("ab") as out:
            if held == file.size:
                return
            with self._connection(), self.site.open(file.path, start=held) as response:
                if response.status_code == 416:
                    return
                if response.status_code == 200 and held:
                    held = out.truncate(0)
                # Raw, because some servers call a .gz file's own compression a Content-Encoding.
                for chunk in response.iter_raw():
                    self.site.check_stopped()
                    held += out.write(chunk)
                    if held > file.size:
                        return
                    self.reached[file.name] = max(self.reached[file.name], held)
            out.flush()
            os.fsync(out.fileno())
        if held < file.size:
            raise Hiccup("the reply ended early")


def _partial(file: RemoteFile, folder: Path) -> Path:
    return folder / f"{file.name}.part"


def _bytes_held(file: RemoteFile, folder: Path) -> int:
    partial = _partial(file, folder)
    return min(partial.stat().st_size, file.size) if partial.exists() else 0

"""File locks that make builds take turns."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from liel_assets.compute.progress import Progress
from liel_assets.store.home import Home


@contextmanager
def hold_lock(path: Path, progress: Progress) -> Iterator[None]:
    """Wait for the lock. A thread may take it twice, and a killed process lets go of it."""
    lock = FileLock(path, is_singleton=True)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        progress("waiting for another build")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def _language_lock(home: Home, lang: str) -> Path:
    return home.locks / f"{lang}.lock"


@contextmanager
def hold_languages(home: Home, langs: Iterable[str], progress: Progress) -> Iterator[None]:
    """Builds of one language take turns. Locking in one order rules out deadlock."""
    with ExitStack() as locks:
        for lang in sorted(langs):
            locks.enter_context(hold_lock(_language_lock(home, lang), progress))
        yield


def is_building(home: Home, lang: str) -> bool:
    try:
        with FileLock(_language_lock(home, lang), blocking=False):
            return False
    except Timeout:
        return True

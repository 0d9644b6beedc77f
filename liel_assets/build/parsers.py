"""The processes that parse a dump. This module is quick to import, so that they can start before anything else."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from liel_assets.build.task import Settings
from liel_assets.compute.parallel import Processes

_SMALL_FILE_BYTES = 4 * 2**20  # parsed sooner than a process starts
_started: list[Processes] = []


def needs_processes(part: Path, settings: Settings) -> bool:
    return part.stat().st_size > _SMALL_FILE_BYTES and settings.parsers > 1


@contextmanager
def starting_parsers(settings: Settings) -> Iterator[None]:
    """Have them load their libraries while Dagster starts, which leaves all cores but one idle."""
    with Processes(settings.parsers) as processes:
        for _ in range(settings.parsers):
            processes.submit(load_libraries)
        _started.append(processes)
        try:
            yield
        finally:
            _started.clear()


def parsers(settings: Settings) -> Processes:
    """Those of `starting_parsers`, or new ones. The caller closes them."""
    return _started.pop() if _started else Processes(settings.parsers)


def load_libraries() -> None:
    """Numba loads much of itself only at the first call of a kernel."""
    from liel_assets.build import page_batches  # noqa: F401
    from liel_assets.compute.compiling import without_blas
    from liel_assets.text.texts import Texts

    with without_blas():
        Texts.of([])

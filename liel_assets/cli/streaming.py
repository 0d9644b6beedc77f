"""Linking a stream of batches in order, in constant memory, and on several cores once it proves long."""

import pickle
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from typing import TYPE_CHECKING

from liel_assets.cli.batches import Batch, Output, size_of
from liel_assets.compute.compiling import without_blas
from liel_assets.compute.parallel import Processes, available_cores
from liel_assets.errors import LielError
from liel_assets.linking.linker import Linker, unpickled

if TYPE_CHECKING:
    from concurrent.futures import Future

# Less input than this is linked before workers would have started.
WORKERS_AFTER_BYTES = 500_000
MAX_DEFAULT_JOBS = 8

Work = Callable[[Linker, Batch], Output]
Write = Callable[[Output], None]


def link_stream(linker: Linker, work: Work, batches: Iterable[Batch], write: Write, jobs: int | None) -> None:
    """Link the batches and `write` each one's output as soon as those before it are written."""
    remaining, jobs = iter(batches), jobs or min(available_cores(), MAX_DEFAULT_JOBS)
    size = 0
    for number, batch in enumerate(remaining):
        with nullcontext() if number else without_blas():
            write(work(linker, batch))
        if (size := size + size_of(batch)) >= WORKERS_AFTER_BYTES and jobs > 1:
            _link_in_workers(linker, work, remaining, write, jobs)


def _work_in_worker(linker: bytes, work: Work, batch: Batch) -> Output:
    return work(unpickled(linker), batch)


def _link_in_workers(linker: Linker, work: Work, batches: Iterator[Batch], write: Write, jobs: int) -> None:
    # Imported here to keep them out of a short run's start-up.
    from concurrent.futures import BrokenExecutor, ThreadPoolExecutor

    def write_result(batch: Batch, result: "Future[Output]") -> None:
        try:
            output = result.result()
        except (LielError, OSError):
            # The release was pruned before a worker could open it. This process still has it mapped.
            output = work(linker, batch)
        write(output)

    # A thread writes, so that results appear while this one waits for input.
    workers, writer = Processes(jobs), ThreadPoolExecutor(1)
    pickled = pickle.dumps(linker)
    unwritten: deque[Future[None]] = deque()
    try:
        for batch in batches:
            result = workers.submit(_work_in_worker, pickled, work, batch)
            unwritten.append(writer.submit(write_result, batch, result))
            while unwritten and (len(unwritten) > 2 * jobs or unwritten[0].done()):
                unwritten.popleft().result()
        while unwritten:
            unwritten.popleft().result()
    except BrokenExecutor:
        raise LielError("A worker process died, perhaps for lack of memory. Try fewer --jobs.") from None
    finally:
        writer.shutdown(cancel_futures=True)
        workers.shutdown(cancel_futures=True)

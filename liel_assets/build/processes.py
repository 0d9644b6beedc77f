"""Worker processes for work that holds the interpreter lock.

They are plain subprocesses, because `multiprocessing` cannot start any inside a Celery worker, and would run a
user's main script again. A worker ends when its pipe closes, so none outlives a killed build.
"""

import gc
import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, suppress
from queue import LifoQueue
from typing import Any, TypeVar

Result = TypeVar("Result")

_WORKER_ENVIRONMENT = {
    "POLARS_MAX_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    # glibc then reuses one job's arrays for the next, rather than have the kernel clear new pages.
    "MALLOC_MMAP_THRESHOLD_": str(2**28),
    "MALLOC_TRIM_THRESHOLD_": str(2**28),
}


class Processes(ExitStack):
    """Runs functions in up to `limit` workers, which start as threads call for them."""

    def __init__(self, limit: int) -> None:
        super().__init__()
        self._idle: LifoQueue[subprocess.Popen[bytes] | None] = LifoQueue()
        for _ in range(limit):
            self._idle.put(None)
        self._is_closed = False

    def __exit__(self, *exception: Any) -> bool | None:
        self._is_closed = True
        return super().__exit__(*exception)

    def call(self, function: Callable[..., Result], *arguments: Any) -> Result:
        worker = self._idle.get()
        try:
            if self._is_closed:
                raise CancelledError
            worker = worker or self._start()
            result, error = _exchange(worker, (function, arguments))
        finally:
            self._idle.put(worker)
        if error:
            raise error
        return result

    def _start(self) -> subprocess.Popen[bytes]:
        environment = os.environ | _WORKER_ENVIRONMENT | {"PYTHONPATH": os.pathsep.join(sys.path)}
        command = [sys.executable, "-P", "-m", __name__]
        worker = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment, pipesize=2**20
        )
        self.enter_context(suppress(BrokenPipeError))  # from closing the pipe of a worker that was cut short
        self.enter_context(worker)
        self.callback(worker.kill)
        return worker


def _exchange(worker: subprocess.Popen[bytes], request: Any) -> Any:
    assert worker.stdin and worker.stdout
    try:
        pickle.dump(request, worker.stdin, pickle.HIGHEST_PROTOCOL)
        worker.stdin.flush()
        return pickle.load(worker.stdout)
    except (EOFError, BrokenPipeError, pickle.UnpicklingError) as cause:
        raise OSError(f"A worker process ended with status {worker.wait()}, perhaps out of memory") from cause


@contextmanager
def seldom_collecting() -> Iterator[None]:
    """For a process's main job. Searching imported libraries for garbage takes a third of start-up, and of exit."""
    thresholds = gc.get_threshold()
    gc.set_threshold(200_000)
    try:
        yield
    finally:
        gc.freeze()
        gc.set_threshold(*thresholds)


def _serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to answer
    replies, sys.stdout = sys.stdout.buffer, sys.stderr
    reply: tuple[Any, Exception | None]
    with seldom_collecting(), suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):
        while True:
            function, arguments = pickle.load(sys.stdin.buffer)
            try:
                reply = function(*arguments), None
            except Exception as error:
                reply = None, error
            pickle.dump(reply, replies, pickle.HIGHEST_PROTOCOL)
            replies.flush()


if __name__ == "__main__":
    _serve()

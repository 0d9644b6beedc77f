"""Threads for work that releases the interpreter lock, and processes for work that holds it."""

import gc
import os
import pickle
import signal
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from queue import LifoQueue
from threading import Lock
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_WORKER_ENVIRONMENT = {
    "POLARS_MAX_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    # glibc then reuses one job's arrays for the next, rather than have the kernel clear new pages.
    "MALLOC_MMAP_THRESHOLD_": str(2**28),
    "MALLOC_TRIM_THRESHOLD_": str(2**28),
}


def available_cores() -> int:
    """The cores this process may use, which a container or `taskset` can make fewer than the machine's."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def ordered_map(work: Callable[[Item], Result], items: Iterable[Item], threads: int) -> Iterator[Result]:
    """`map` on threads, reading only a little ahead so that memory stays bounded."""
    with ThreadPoolExecutor(threads) as pool:
        running: deque[Future[Result]] = deque()
        for item in items:
            running.append(pool.submit(work, item))
            if len(running) > 2 * threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()


class Processes(ThreadPoolExecutor):
    """An executor with up to `limit` worker processes, which start on demand. One that dies is replaced.

    They are plain subprocesses, because `multiprocessing` cannot start any inside a Celery worker, and would
    run a user's main script again. A worker ends when its pipe closes, so none outlives a killed parent.
    """

    def __init__(self, limit: int) -> None:
        super().__init__(limit)
        self._idle: LifoQueue[subprocess.Popen[bytes] | None] = LifoQueue()
        for _ in range(limit):
            self._idle.put(None)
        self._started: set[subprocess.Popen[bytes]] = set()
        self._busy: dict[int, subprocess.Popen[bytes]] = {}
        self._lock, self._is_closed = Lock(), False

    def submit(self, function: Callable[..., Result], /, *arguments: Any, **options: Any) -> Future[Result]:
        work = partial(function, *arguments, **options) if arguments or options else function
        return super().submit(self.call, work)

    def call(self, function: Callable[..., Result], *arguments: Any) -> Result:
        """Wait for a free worker, and for its result."""
        worker = self._idle.get()
        try:
            with self._lock:
                if self._is_closed:
                    raise CancelledError
                worker = worker if worker and worker.poll() is None else self._replace(worker)
                self._busy[id(function)] = worker
            result, error = _exchange(worker, partial(function, *arguments))
        finally:
            with self._lock:
                self._busy.pop(id(function), None)
            self._idle.put(worker)
        if error:
            raise error
        return result

    def abandon(self, function: Callable[[], Any]) -> None:
        """Kill the worker that is running this submitted function, if one is."""
        with self._lock:
            if worker := self._busy.get(id(function)):
                worker.kill()

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = True) -> None:
        """Work that is still under way is cut short."""
        with self._lock:
            self._is_closed = True
            while self._started:
                _end(self._started.pop())
        super().shutdown(wait, cancel_futures=cancel_futures)

    def _replace(self, dead: subprocess.Popen[bytes] | None) -> subprocess.Popen[bytes]:
        if dead:
            self._started.discard(dead)
            _end(dead)
        worker = subprocess.Popen(
            [sys.executable, "-P", "-c", f"from {__name__} import serve_parent; serve_parent()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | _WORKER_ENVIRONMENT | {"PYTHONPATH": os.pathsep.join(sys.path)},
            start_new_session=True,  # out of the terminal's reach, as Ctrl-C is for the parent to answer
        )
        self._started.add(worker)
        _enlarge_pipes(worker)
        return worker


def _enlarge_pipes(worker: subprocess.Popen[bytes]) -> None:
    """A batch then crosses in a few writes. Linux rations large pipes to users other than root."""
    if sys.platform == "linux":
        import fcntl

        for pipe in filter(None, (worker.stdin, worker.stdout)):
            with suppress(PermissionError):
                fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, 2**20)


def _end(worker: subprocess.Popen[bytes]) -> None:
    with suppress(BrokenPipeError), worker:  # from closing the pipe of one cut short
        worker.kill()


def _exchange(worker: subprocess.Popen[bytes], request: Any) -> Any:
    assert worker.stdin and worker.stdout
    try:
        pickle.dump(request, worker.stdin, pickle.HIGHEST_PROTOCOL)
        worker.stdin.flush()
        return pickle.load(worker.stdout)
    except (EOFError, BrokenPipeError, pickle.UnpicklingError) as cause:
        raise BrokenExecutor(
            f"A worker process ended with status {worker.wait()}, perhaps out of memory"
        ) from cause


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


def serve_parent() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Windows has no sessions
    replies, sys.stdout = sys.stdout.buffer, sys.stderr
    reply: tuple[Any, Exception | None]
    with seldom_collecting(), suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):
        while True:
            work = pickle.load(sys.stdin.buffer)
            try:
                reply = work(), None
            except Exception as error:
                reply = None, error
            pickle.dump(reply, replies, pickle.HIGHEST_PROTOCOL)
            replies.flush()

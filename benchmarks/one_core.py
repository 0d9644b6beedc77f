"""Time work inside this process, on one core and in CPU time."""

import os
import statistics
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

import psutil
from threadpoolctl import threadpool_limits

Item = TypeVar("Item")

WARM_UP_ITEMS = 5
ENOUGH_SECONDS = 1.5


@contextmanager
def one_core() -> Iterator[None]:
    """Pin every thread. Import what is to be timed first, so that its thread pools are limited too."""
    cores = os.sched_getaffinity(0)
    _pin({max(cores)})
    try:
        with threadpool_limits(1):
            yield
    finally:
        _pin(cores)


def seconds_of_a_pass(work: Callable[[Sequence[Item]], Iterable[object]], items: Sequence[Item]) -> float:
    """The median over as many passes as start within `ENOUGH_SECONDS`, after a warm-up."""
    passes: list[float] = []
    while sum(passes) < ENOUGH_SECONDS:
        passes.append(seconds_after_warming_up(work, items))
    return statistics.median(passes)


def seconds_after_warming_up(
    work: Callable[[Sequence[Item]], Iterable[object]], items: Sequence[Item]
) -> float:
    deque(work(items[:WARM_UP_ITEMS]), maxlen=0)
    started = time.process_time()
    deque(work(items), maxlen=0)
    return time.process_time() - started


def _pin(cores: set[int]) -> None:
    for thread in psutil.Process().threads():
        os.sched_setaffinity(thread.id, cores)

"""Numba kernels, which are kept on disk where that is possible."""

import logging
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

from numba import njit
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])

_KERNELS_WORTH_A_NOTICE = 4  # fewer, as for a type that is new to one kernel, are done in a moment


def kernel(**options: Any) -> Callable[[Function], Function]:
    """`njit` with a cache and without the interpreter lock."""

    def compile_lazily(function: Function) -> Function:
        try:
            return njit(cache=True, nogil=True, **options)(function)
        except RuntimeError:  # neither the package's folder nor the user's cache folder is writable
            return njit(nogil=True, **options)(function)

    return compile_lazily


@cache
def announce_compiling() -> None:
    """From now on, explain the wait if kernels are not in the cache."""
    event.register("numba:compile", _Notice())


class _Notice(event.Listener):
    def __init__(self) -> None:
        self._compiled = 0

    def on_start(self, started: event.Event) -> None:
        if started.data["dispatcher"].py_func.__module__.startswith(f"{__package__}."):
            self._compiled += 1
            if self._compiled == _KERNELS_WORTH_A_NOTICE:
                logging.getLogger("liel").warning("Compiling liel's kernels, once. This takes some seconds.")

    def on_end(self, ended: event.Event) -> None:
        """Numba requires it."""

"""Numba kernels, which are kept on disk where that is possible."""

from collections.abc import Callable
from typing import Any, TypeVar

from numba import njit

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(**options: Any) -> Callable[[Function], Function]:
    """`njit` with a cache and without the interpreter lock."""

    def compile_lazily(function: Function) -> Function:
        try:
            return njit(cache=True, nogil=True, **options)(function)
        except RuntimeError:  # neither the package's folder nor the user's cache folder is writable
            return njit(nogil=True, **options)(function)

    return compile_lazily

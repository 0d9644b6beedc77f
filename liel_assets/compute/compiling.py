"""Numba kernels, which are kept on disk where that is possible."""

import logging
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar, cast

from numba import njit
from numba.core import event
from numba.core.caching import FunctionCache
from numba.extending import is_jitted, register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])

_KERNELS_WORTH_A_NOTICE = 4  # fewer, as for a type that is new to one kernel, are done in a moment
_BLAS = "scipy.linalg.cython_blas"
# No kernel is called from C, and compiling the means to would lengthen the first run by a sixth.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}
_helpers: set[int] = set()


def kernel(**options: Any) -> Callable[[Function], Function]:
    """`njit` with a cache and without the interpreter lock. As in NumPy, dividing by 0 raises nothing."""

    def compile_lazily(function: Function) -> Function:
        # Numba names the cached code after the function, and notices changes to its own file only.
        function.__qualname__ += f"_{_borrowed_code(function.__module__):x}"
        compiled: Any = njit(nogil=True, **_OPTIONS, **options)(function)
        with suppress(RuntimeError):  # neither the package's folder nor the user's cache folder is writable
            compiled._cache = _MendingCache(function)
        return cast(Function, compiled)

    return compile_lazily


class _MendingCache(FunctionCache):
    """What `cache=True` gives, but a damaged file is compiled anew. Numba itself would fail on every run,
    until the user found the file and deleted it.
    """

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(sig, target_context)
        except Exception:  # unpickling damaged bytes may raise anything
            self.flush()
            return None


def helper(function: Function) -> Function:
    """A function that kernels may call. From Python it is as written, so one formula serves numbers and arrays."""
    _helpers.add(id(function))
    # A real call would count references to each array that it is passed, which costs more than most helpers do.
    return register_jitable(**_OPTIONS, forceinline=True)(function)


def checked_helper(function: Function) -> Function:
    """A `helper` with `boundscheck`, which no helper takes from the kernel that calls it."""
    _helpers.add(id(function))
    return register_jitable(**_OPTIONS, forceinline=True, boundscheck=True)(function)


@cache
def _borrowed_code(module: str) -> int:
    """A checksum of what a module's kernels can take from its imports: numbers, records, helpers and kernels."""
    parts: list[object] = []
    for name, value in vars(sys.modules[module]).items():
        if isinstance(value, int | float) and name.isupper():
            parts.append(float(value))
        elif isinstance(value, type) and issubclass(value, tuple):
            parts.append(getattr(value, "_fields", ()))
        elif isinstance(value, ModuleType) or id(value) in _helpers or is_jitted(value):
            source = value.__name__ if isinstance(value, ModuleType) else value.__module__
            if source != module and source.partition(".")[0] == module.partition(".")[0]:
                parts += [_checksum_of_file(source), _borrowed_code(source)]
    return zlib.crc32(repr(parts).encode())


@cache
def _checksum_of_file(module: str) -> int:
    return zlib.crc32(Path(str(sys.modules[module].__file__)).read_bytes())


@contextmanager
def without_blas() -> Iterator[None]:
    """For a command's first call of a kernel, at which Numba imports SciPy's BLAS if it can. No kernel needs it.

    Without this, every cold `liel link` takes a fifth longer.
    """
    if _BLAS in sys.modules:
        yield
        return
    sys.modules[_BLAS] = None  # type: ignore[assignment]
    try:
        yield
    finally:
        del sys.modules[_BLAS]


@cache
def announce_compiling() -> None:
    """From now on, explain the wait if kernels are not in the cache."""
    event.register("numba:compile", _ColdCacheNotice())


class _ColdCacheNotice(event.Listener):
    _compiled = 0

    def on_start(self, started: event.Event) -> None:
        if (started.data["dispatcher"].py_func.__module__ or "").startswith("liel_assets."):
            self._compiled += 1
            if self._compiled == _KERNELS_WORTH_A_NOTICE:
                logging.getLogger("liel").warning("Compiling liel's kernels, once. This takes some seconds.")

    def on_end(self, ended: event.Event) -> None:
        """Numba requires it."""

"""Keep Python's search for garbage away from work that makes many objects and no cycles."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def without_collecting() -> Iterator[None]:
    """Each search would visit the objects made so far, and now and then all those of the process."""
    if not gc.isenabled():  # whoever turned it off, perhaps in another thread, turns it on again
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.enable()

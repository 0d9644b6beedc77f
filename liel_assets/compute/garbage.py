"""Keep the tidying of memory, by Python and by the C library, from slowing work down."""

import gc

import numpy as np

_LARGEST_BLOCK_TO_REUSE = 31 * 2**20  # glibc heeds none above 32 MiB


class without_collecting:
    """Each search would visit the objects made so far, and now and then all those of the process."""

    def __enter__(self) -> None:
        # If it is off, whoever turned it off, perhaps in another thread, turns it on again.
        self._was_on = gc.isenabled()
        if self._was_on:
            gc.disable()

    def __exit__(self, *exception: object) -> None:
        if self._was_on:
            gc.enable()


def reuse_freed_memory() -> None:
    """glibc keeps up to twice the largest block that it has seen freed, so show it one, which is never touched.

    Else it hands each batch's arrays back to the system, and getting them again takes a tenth of the time.
    """
    np.empty(_LARGEST_BLOCK_TO_REUSE, np.uint8)

"""Keep Python's search for garbage away from work that makes many objects and no cycles."""

import gc


class without_collecting:
    """Each search would visit the objects made so far, and now and then all those of the process."""

    def __enter__(self) -> None:
        self._was_on = (
            gc.isenabled()
        )  # if not, whoever turned it off, perhaps in another thread, turns it on again
        if self._was_on:
            gc.disable()

    def __exit__(self, *exception: object) -> None:
        if self._was_on:
            gc.enable()

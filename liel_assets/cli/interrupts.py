"""Ctrl-C as one line and the usual status, wherever it strikes."""

import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

_LINE, _STATUS = b"Interrupted.\n", 128 + signal.SIGINT


@contextmanager
def ending_quietly_on_interrupt() -> Iterator[None]:
    """The first Ctrl-C lets the command clean up. A second ends it at once, as a kill would."""
    is_main = threading.current_thread() is threading.main_thread()
    if not is_main or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield
        return
    is_interrupted = has_said = False

    def say() -> None:
        nonlocal has_said
        if not has_said:
            has_said = True
            os.write(2, _LINE)

    def end(*_: Any) -> None:
        say()
        os._exit(_STATUS)

    def interrupt(*_: Any) -> None:
        nonlocal is_interrupted
        is_interrupted = True
        signal.signal(signal.SIGINT, end)
        raise KeyboardInterrupt

    def on_unraisable(unraisable: Any) -> None:
        """Python would print an interrupt that strikes in a finaliser, and carry on."""
        (end if unraisable.exc_type is KeyboardInterrupt else usual_hook)(unraisable)

    usual_hook, sys.unraisablehook = sys.unraisablehook, on_unraisable
    signal.signal(signal.SIGINT, interrupt)
    try:
        yield
    except BaseException:
        if not is_interrupted:
            raise
        # Libraries turn an interrupt into errors of their own, such as an ImportError.
        say()
        raise SystemExit(_STATUS) from None
    finally:
        sys.unraisablehook = usual_hook
        if not is_interrupted:
            signal.signal(signal.SIGINT, signal.default_int_handler)

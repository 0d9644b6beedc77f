"""Ending cleanly on Ctrl-C and on SIGTERM, wherever they strike."""

import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

_LINE, _STATUS = b"Interrupted.\n", 128 + signal.SIGINT
_SECONDS_TO_CLEAN_UP = 10


@contextmanager
def cleaning_up_on_termination() -> Iterator[None]:
    """SIGTERM and SIGHUP let the command remove its unfinished files, and then end it as they would have."""
    if sys.platform == "win32" or threading.current_thread() is not threading.main_thread():
        yield
        return
    handled = [each for each in (signal.SIGTERM, signal.SIGHUP) if signal.getsignal(each) is signal.SIG_DFL]
    received: list[int] = []

    def terminate(number: int, _: Any) -> None:
        received.append(number)
        signal.alarm(_SECONDS_TO_CLEAN_UP)  # ends a process that is stuck, as on a full pipe
        signal.signal(number, signal.SIG_DFL)
        raise SystemExit(128 + number)

    for each in handled:
        signal.signal(each, terminate)
    try:
        yield
    finally:
        for each in handled:
            signal.signal(each, signal.SIG_DFL)
        if received:
            signal.raise_signal(received[0])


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

"""How long work reports on itself."""

import time
from collections.abc import Callable

Facts = dict[str, int | float | str]
"""What a step reports about its output. Every step reports `rows`."""

Progress = Callable[[str], None]


def occasionally(progress: Progress, seconds: float = 3.0) -> Progress:
    """Passes on a message every few seconds, so a short step says nothing and a long one floods no log."""
    last = time.monotonic()

    def report(message: str) -> None:
        nonlocal last
        if time.monotonic() - last >= seconds:
            last = time.monotonic()
            progress(message)

    return report


def format_size(size: float) -> str:
    """Bytes as a person would say them, such as `25.3 GB`."""
    for unit, scale in (("GB", 1e9), ("MB", 1e6), ("kB", 1e3)):
        if size >= scale:
            return f"{size / scale:.1f} {unit}"
    return f"{size:.0f} B"

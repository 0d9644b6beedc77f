"""How long work reports on itself."""

from collections.abc import Callable

Facts = dict[str, int | float | str]
"""What a step reports about its output. Every step reports `rows`."""

Progress = Callable[[str], None]

"""Offsets as a client counts them. Spotlight's Java clients count UTF-16 units, in which an emoji is two."""

import re
from bisect import bisect_left

_ASTRAL = re.compile("[\U00010000-\U0010ffff]")


class Units:
    """Converts between the client's offsets into a text and code points."""

    def __init__(self, text: str = "") -> None:
        """With a text the client counts UTF-16 units; without one, code points."""
        self._wide = [match.start() for match in _ASTRAL.finditer(text)]
        self._wide_units = [position + before for before, position in enumerate(self._wide)]

    def from_client(self, offset: int) -> int:
        return offset - bisect_left(self._wide_units, offset)

    def to_client(self, position: int) -> int:
        return position + bisect_left(self._wide, position)

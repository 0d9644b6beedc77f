"""Work on a column of names in pieces that fit the processor's cache."""

from collections.abc import Callable, Iterator
from typing import TypeVar

import polars as pl

from liel_assets.build.sql import texts_of
from liel_assets.parallel import ordered_map
from liel_assets.text.texts import Texts

_NAMES_AT_ONCE = 2**13
Result = TypeVar("Result")


def map_names(work: Callable[[Texts], Result], names: pl.Series, threads: int) -> Iterator[Result]:
    """There is always one piece, though it may be empty."""
    pieces = (names.slice(start, _NAMES_AT_ONCE) for start in range(0, max(len(names), 1), _NAMES_AT_ONCE))
    return ordered_map(lambda piece: work(texts_of(piece)), pieces, threads)

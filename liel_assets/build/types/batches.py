"""Work on a column in pieces that fit the processor's cache."""

from collections.abc import Callable, Iterator
from typing import TypeVar

import polars as pl

from liel_assets.build.sql import texts_of
from liel_assets.compute.arrays import Ints
from liel_assets.compute.parallel import ordered_map
from liel_assets.text.texts import Texts

_NAMES_AT_ONCE = 2**13
Column = TypeVar("Column", pl.Series, Ints)
Result = TypeVar("Result")


def map_pieces(work: Callable[[Column], Result], column: Column, size: int, threads: int) -> Iterator[Result]:
    """There is always one piece, though it may be empty."""
    pieces = (column[start : start + size] for start in range(0, max(len(column), 1), size))
    return ordered_map(work, pieces, threads)


def map_names(work: Callable[[Texts], Result], names: pl.Series, threads: int) -> Iterator[Result]:
    return map_pieces(lambda piece: work(texts_of(piece)), names, _NAMES_AT_ONCE, threads)

"""Telling from their names that a dump lacks some of its parts."""

from collections.abc import Sequence
from itertools import pairwise

from liel_assets.wiki.dump_names import parse_name

_UNUSED_IDS = 1000
"""A monthly dump's ranges may skip the ids of a few deleted pages. A content export's skip any number."""


def first_gap(files: Sequence[str]) -> str | None:
    """What is missing before or between the parts with these names, in words. A last part leaves no gap."""
    names = [parse_name(file) for file in files]
    numbers = sorted({name.number for name in names if name.number})
    for expected, number in enumerate(numbers, 1):
        if number != expected:
            return f"part {expected}"
    ranges = sorted(name.page_ids for name in names if name.page_ids)
    allowed = min((last - first for first, last in ranges), default=0) // 2
    if numbers:
        allowed = min(allowed, _UNUSED_IDS)
    for (_, last), (first, _) in pairwise([(0, 0), *ranges]):
        if first - last - 1 > allowed:
            return f"pages {last + 1} to {first - 1}"
    return None


def lost_parts(before: Sequence[str], now: Sequence[str]) -> list[str]:
    """The parts that are gone, if the rest are the same ones, of whatever date. Other parts are another dump."""
    old, new = ({_identity(file): file for file in files} for files in (before, now))
    return [file for key, file in old.items() if key not in new] if new.keys() < old.keys() else []


def _identity(file: str) -> object:
    name = parse_name(file)
    return (name.number, name.page_ids and name.page_ids[0]) if name.is_part else name.stem

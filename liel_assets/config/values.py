"""The kinds of value in liel.toml. Each reader returns the value or raises `Expected`."""

import re
from collections.abc import Callable
from datetime import date
from typing import Any

from liel_assets.store.home import LANGUAGE_CODE

Reader = Callable[[Any], Any]


class Expected(ValueError):
    """Says what a value should have been."""


def _require(holds: object, expectation: str) -> None:
    if not holds:
        raise Expected(expectation)


def text(value: Any) -> str:
    _require(isinstance(value, str) and value.strip(), "text in quotes")
    return value


def flag(value: Any) -> bool:
    _require(isinstance(value, bool), "true or false, without quotes")
    return value


def table(value: Any) -> dict[str, Any]:
    _require(isinstance(value, dict), "a table of names and values")
    return value


def count(value: Any) -> int:
    _require(type(value) is int and value > 0, "a whole number above 0, without quotes")
    return value


def share(value: Any) -> float:
    _require(type(value) in (int, float) and 0 <= value < 1, "a number from 0 to below 1, such as 0.05")
    return float(value)


def sigma(value: Any) -> float | str:
    is_number = type(value) in (int, float) and 0 < value < float("inf")
    _require(is_number or value == "auto", 'a number above 0, or "auto"')
    return float(value) if is_number else value


def size(value: Any) -> int:
    """Bytes, from text such as "3GB" or "512 MiB"."""
    match = re.fullmatch(r"\s*(\d{1,6}(?:\.\d+)?)\s*([mgt])(i?)b?\s*", str(value), re.IGNORECASE)
    if match is None or float(match[1]) == 0:
        raise Expected('a size such as "3GB" or "512MB"')
    return int(float(match[1]) * (1024 if match[3] else 1000) ** ("mgt".index(match[2].lower()) + 2))


def language_code(value: Any) -> str:
    _require(
        isinstance(value, str) and LANGUAGE_CODE.fullmatch(value),
        "the code in a Wikipedia's address, in lower case, such as es or zh-yue",
    )
    return value


def release_date(value: Any) -> str:
    """YYYYMMDD, from that, from YYYY-MM-DD or from a TOML date."""
    try:
        return date.fromisoformat(str(value)).strftime("%Y%m%d")
    except ValueError:
        raise Expected('a date such as "2026-12-01"') from None


def source(value: Any) -> str:
    _require(value in ("dumps", "content"), '"dumps" or "content"')
    return value


def mirror(value: Any) -> str:
    from liel_assets.wiki.mirror import check_mirror  # a local build does without the HTTP library

    return check_mirror(text(value))

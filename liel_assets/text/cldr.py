"""What Unicode's CLDR knows of a language. For one that it lacks, ICU answers in the machine's own."""

from datetime import UTC, datetime
from functools import cache
from typing import Any, NamedTuple


class Calendar(NamedTuple):
    weekdays: list[str]
    months: list[str]
    abbreviations: list[str]


def calendar(lang: str) -> Calendar:
    """Each name as it stands in a date and by itself."""
    days = [datetime(2001, 1, day, 12, tzinfo=UTC) for day in range(1, 8)]
    months = [datetime(2001, month, 15, 12, tzinfo=UTC) for month in range(1, 13)]

    def names(dates: list[datetime], *patterns: str) -> list[str]:
        return [name for pattern in patterns for name in _formatted(lang, f"date,{pattern}", dates)]

    return Calendar(
        names(days, "EEEE", "cccc"), names(months, "MMMM", "LLLL"), names(days, "EEE") + names(months, "MMM")
    )


@cache
def capitalises_nouns(lang: str) -> bool:
    """Whether common nouns have capitals, as in German's "2 Stunden"."""
    [hours] = _formatted(lang, "number,::measure-unit/duration-hour unit-width-full-name", [2])
    return hours != hours.lower()


def _formatted(lang: str, style: str, values: list[Any]) -> list[str]:
    from icu4py.messageformat import MessageFormat  # only finding mentions pays for loading it

    message = MessageFormat(f"{{value,{style}}}", lang.replace("-", "_"))
    return [message.format({"value": value}) for value in values]

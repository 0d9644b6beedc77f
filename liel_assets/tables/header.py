"""Finding a table's header below any title, and the wanted columns in it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import takewhile
from pathlib import Path

from liel_assets.tables.errors import MissingColumnError, TableError

HEADER_WITHIN_ROWS = 50

TopRows = Sequence[Sequence[str]]


def choose_columns(
    header: Sequence[str],
    required: Sequence[str],
    optional: Sequence[str],
    source: Path | str,
    row: int | None = None,
) -> dict[str, str]:
    """Each of these names that the header has, with its spelling there. The exact spelling wins."""
    names, spellings = {}, defaultdict(list)
    for each in header:
        spellings[folded(each)].append(each)
    for name in (*required, *optional):
        alike = spellings[folded(name)]
        matches = [each for each in alike if each == name] or alike
        if len(matches) > 1:
            raise TableError(source, row, f"{len(matches)} columns are named {name!r}. Rename all but one.")
        if matches:
            names[name] = matches[0]
        elif name in required:
            raise missing_column(name, header, source, row)
    return names


def distinct_names(header: Sequence[str]) -> list[str]:
    """A column without a name, or with that of an earlier one, is named by its number.

    >>> distinct_names(["", "note", "note"])
    ['column_1', 'note', 'note_3']
    """
    names: dict[str, None] = {}
    for number, name in enumerate(header, 1):
        free = name
        while not free or free in names or (free != name and free in header):
            free = f"{free or 'column'}_{number}"
        names[free] = None
    return list(names)


def missing_column(
    name: str, header: Sequence[str], source: Path | str, row: int | None = None
) -> MissingColumnError:
    listed = ", ".join(repr(each[:40]) for each in header[:40] if each)
    found = f"Its columns are {listed}." if listed else "It is empty."
    return MissingColumnError(source, row, f"there is no column {name!r}. {found}")


def folded(name: str) -> str:
    return "_".join(name.casefold().split())


def find_header(
    splits: Mapping[str, TopRows], required: Sequence[str], wanted: Sequence[str]
) -> tuple[str, int, list[str]]:
    """The separator, the row's number and its names, given the top rows as each separator splits them.

    The header is the first row with the required names that is not data. Failing that, it is the first with
    some of the wanted names or with several cells, so that an error can list the columns.
    """
    required_names, wanted_names = set(map(folded, required)), set(map(folded, wanted))
    widths = {separator: list(map(_width, rows)) for separator, rows in splits.items()}

    def likelihood(choice: tuple[str, int]) -> tuple[int, ...]:
        separator, place = choice
        names = [folded(cell) for cell in splits[separator][place] if cell.strip()]
        known = len(wanted_names.intersection(names))
        # Commas in a text may set a wanted name apart, in a row that semicolons show to be data.
        is_data = any(
            _is_data(widths[other][: place + 1], rows[place], known)
            for other, rows in splits.items()
            if other == separator or (place < len(rows) and widths[other][place] > 1)
        )
        evidence = 3 + required_names.issubset(names) if known else min(len(names), 2)
        return not is_data, evidence, -place, known, len(names)

    choices = [(separator, place) for separator, rows in splits.items() for place in range(len(rows))]
    if not choices:
        return next(iter(splits)), 0, []
    separator, place = max(choices, key=likelihood)
    return separator, place + 1, [cell.strip() for cell in splits[separator][place]]


def _is_data(widths: Sequence[int], row: Sequence[str], known: int) -> bool:
    """Whether a row with `known` wanted names belongs to a table that began above it.

    `widths` are those of the rows down to this one. A title is narrower than its table.
    """
    *above, width = widths
    if known < 2 and max(above, default=0) >= max(width, 2):
        return True
    adjoining = takewhile(bool, reversed(above))
    distance = max((far for far, each in enumerate(adjoining, 1) if each >= width), default=0)
    # One row as wide, such as "Exported, by name", may still be a title, unless numbers stand under it.
    return distance > 1 or (distance == 1 and any(cell.strip()[:1].isdigit() for cell in row))


def _width(row: Sequence[str]) -> int:
    return max((count for count, cell in enumerate(row, 1) if cell.strip()), default=0)

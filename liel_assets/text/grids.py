"""Rows of values as a table for people: in Markdown, or aligned for a terminal."""

import re
from collections.abc import Iterable, Sequence
from unicodedata import category, east_asian_width

_LONGEST_MARKDOWN_CELL = 60
_WIDEST_PADDING = 40
_COLOUR = re.compile(r"\x1b\[\d+m")


def markdown_grid(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [map(_markdown_cell, headings), ["---"] * len(headings)]
    lines += [map(_markdown_cell, row) for row in rows]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def aligned_grid(rows: Sequence[Sequence[str]], right: Sequence[int] = (), gap: str = "  ") -> list[str]:
    """A line for each row. The columns numbered in `right` are aligned to the right."""
    widths = [min(max(map(_width, column)), _WIDEST_PADDING) for column in zip(*rows, strict=True)]

    def padded(number: int, cell: str) -> str:
        padding = " " * (widths[number] - _width(cell))
        return padding + cell if number in right else cell + padding

    return [gap.join(padded(*each) for each in enumerate(row)).rstrip(" ") for row in rows]


def _markdown_cell(value: object) -> str:
    """A wiki's text stays text: it becomes no link, image or column."""
    text = "" if value is None else " ".join(str(value).split())
    shown = text if len(text) <= _LONGEST_MARKDOWN_CELL else f"{text[:_LONGEST_MARKDOWN_CELL]}…"
    return re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", shown)


def _width(text: str) -> int:
    """The columns that the text fills."""
    visible = (
        character for character in _COLOUR.sub("", text) if category(character) not in ("Mn", "Me", "Cf")
    )
    return sum(2 if east_asian_width(character) in "WF" else 1 for character in visible)

"""Write the prose of pages and the text of their links, given which part of each node shows."""

from html.entities import name2codepoint
from typing import NamedTuple

import numpy as np
from numba import njit

from liel_assets.compute.arrays import Array, Bools
from liel_assets.compute.compiling import kernel
from liel_assets.text.characters import Codes
from liel_assets.wiki.wikitext.scanner import (
    BREAK,
    END,
    HASH,
    KIND,
    MARK,
    NEWLINE,
    PAGE,
    SEMICOLON,
    SPACE,
    START,
    TEMPLATE,
    name_code,
    read_name,
)

_TO_PROSE, _TO_LABEL = 1, 2
_AMPERSAND, _QUOTE, _NO_BREAK_SPACE = map(ord, "&'\xa0")
_ENTITY_NAMES, _ENTITY_CODES = np.array(
    sorted((name_code(name), code) for name, code in (name2codepoint | {"apos": _QUOTE}).items())
).T.copy()
_BLANK = np.isin(np.arange(161), [0, 9, 13, SPACE, _NO_BREAK_SPACE])


class Rendered(NamedTuple):
    """Each page's `prose` ends with a line break, and each link's text in `labels` with a NUL.

    `spans[n]` is where node `n` stands in the prose, or -1. `emphasis` has a row for each stretch of
    bold or italic prose, in the order that they end: its start, its end and whether it is bold.
    """

    prose: Codes
    labels: Codes
    spans: Array
    emphasis: Array


def render(codes: Codes, nodes: Array, shown: Array, is_link: Bools, is_trail: Bools) -> Rendered:
    """Node `n` shows only `codes[shown[n, 0]:shown[n, 1]]`. Links are found even in what does not show."""
    prose, labels = np.empty(len(codes), np.uint32), np.empty(len(codes), np.uint32)
    spans, emphasis = np.full((len(nodes), 2), -1, np.int32), np.empty((len(codes) // 3 + 1, 3), np.int32)
    stack = np.empty((len(nodes), 2), np.int32)
    sizes = _render(codes, nodes, shown, is_link, is_trail, stack, prose, labels, spans, emphasis)
    return Rendered(prose[: sizes[0]], labels[: sizes[1]], spans, emphasis[: sizes[2]])


@kernel()
def _render(
    codes: Codes,
    nodes: Array,
    shown: Array,
    is_link: Bools,
    is_trail: Bools,
    stack: Array,
    prose: Codes,
    labels: Codes,
    spans: Array,
    emphasis: Array,
) -> tuple[int, int, int]:
    at = depth = upcoming = prose_size = label_size = emphases = 0
    bold_start, italic_start, indent, after_blank = -1, -1, -1, True
    while depth or upcoming < len(nodes):
        # Find the next stretch of plain text, and where it goes.
        top = stack[depth - 1, 0] if depth else -1
        closes, mode = False, 0
        if top < 0:
            stop = len(codes)
        elif at < shown[top, 0]:
            stop = shown[top, 0]
        elif at < shown[top, 1]:
            stop, mode = shown[top, 1], stack[depth - 1, 1]
        elif at < nodes[top, END]:
            stop = nodes[top, END]
        else:
            stop, mode, closes = at, stack[depth - 1, 1], True
            if is_link[top]:
                while SPACE < codes[stop] < len(is_trail) and is_trail[codes[stop]]:
                    stop += 1
        opens = not closes and upcoming < len(nodes) and nodes[upcoming, START] < stop
        if opens:
            stop = nodes[upcoming, START]

        while mode and at < stop:
            if mode == _TO_PROSE:
                at, prose_size, after_blank = _copy_plain(codes, at, stop, prose, prose_size, after_blank)
                if at == stop:
                    break
            code: int = np.int64(codes[at])  # type: ignore[assignment]
            at += 1
            if code == _QUOTE and codes[at] == _QUOTE:
                first = at - 1
                while codes[at] == _QUOTE:
                    at += 1
                for is_bold in range(2 if mode & _TO_PROSE else 0):
                    if at - first > 4 or (at - first > 2) == is_bold:
                        opened = bold_start if is_bold else italic_start
                        if opened >= 0:
                            emphasis[emphases, 0], emphasis[emphases, 1] = opened, prose_size
                            emphasis[emphases, 2] = is_bold
                            emphases += 1
                        opened = prose_size if opened < 0 else -1
                        bold_start, italic_start = (opened, italic_start) if is_bold else (bold_start, opened)
                if at - first != 4:
                    continue
            elif code == _AMPERSAND:
                code, at = _entity(codes, at)
            if code < len(_BLANK) and _BLANK[code]:
                code = SPACE
            if mode & _TO_LABEL:
                labels[label_size] = code
                label_size += 1
            if mode & _TO_PROSE:
                if code == NEWLINE:
                    bold_start = italic_start = -1
                    if indent >= 0 and spans[indent, 0] == prose_size:
                        spans[indent, 0] = -1  # its line shows nothing, so it must not mark the next
                    if prose_size and prose[prose_size - 1] == SPACE:
                        prose[prose_size - 1] = NEWLINE
                blank = code in (SPACE, NEWLINE)
                if not (blank and after_blank):
                    prose[prose_size] = code
                    prose_size += 1
                after_blank = blank
        at = max(at, stop)

        if opens:
            mode = _TO_PROSE if top < 0 else mode | _TO_LABEL * is_link[upcoming]
            if mode & _TO_PROSE:
                spans[upcoming, 0] = prose_size
                if nodes[upcoming, KIND] == MARK and codes[nodes[upcoming, START] - 1] == NEWLINE:
                    indent = upcoming
            stack[depth, 0], stack[depth, 1] = upcoming, mode
            depth, upcoming = depth + 1, upcoming + 1
        elif closes:
            depth -= 1
            kind = nodes[top, KIND]
            if is_link[top]:
                labels[label_size] = 0
                label_size += 1
            # A line break, or a template such as a dash, must not glue two words together.
            gap = kind == BREAK or (kind == TEMPLATE and shown[top, 1] == 0 and 97 <= codes[at] | 32 <= 122)
            if gap and mode & _TO_LABEL:
                labels[label_size] = SPACE
                label_size += 1
            if mode & _TO_PROSE:
                spans[top, 1] = max(spans[top, 0], prose_size - after_blank)
                if kind == PAGE or (gap and not after_blank):
                    prose[prose_size] = NEWLINE if kind == PAGE else SPACE
                    prose_size, after_blank = prose_size + 1, True
                if kind == PAGE:
                    bold_start = italic_start = -1
    return prose_size, label_size, emphases


@njit(inline="always")
def _copy_plain(
    codes: Codes, at: int, stop: int, prose: Codes, size: int, after_blank: bool
) -> tuple[int, int, bool]:
    """Copy letters and single spaces, which are most of a page. Unsigned places spare Numba a check of each."""
    while at < stop:
        code = codes[np.uint64(at)]
        if (code < SPACE) | (code == _QUOTE) | (code == _AMPERSAND) | (code == _NO_BREAK_SPACE):
            break
        prose[np.uint64(size)], blank = code, code == SPACE
        at, size, after_blank = at + 1, size + 1 - (blank & after_blank), blank
    return at, size, after_blank


@njit(nogil=True)
def _entity(codes: Codes, start: int) -> tuple[int, int]:
    """The character that the `&` before `start` stands for, and where to read on."""
    numeric = codes[start] == HASH
    name, end = read_name(codes, start + numeric, 0)
    if codes[end] != SEMICOLON or end - start > 9:
        return _AMPERSAND, start
    if not numeric:
        for entity in range(len(_ENTITY_NAMES)):
            if _ENTITY_NAMES[entity] == name:
                return _ENTITY_CODES[entity], end + 1
        return _AMPERSAND, start
    base, code = 16 if codes[start + 1] | 32 == 120 else 10, 0
    for at in range(start + 1 + (base == 16), end):
        digit = codes[at] - 48 if codes[at] <= 57 else (codes[at] | 32) - 87
        if digit >= base:
            return _AMPERSAND, start
        code = code * base + digit
    return (code, end + 1) if 0 < code < 0xD800 or 0xE000 <= code < 0x110000 else (_AMPERSAND, start)

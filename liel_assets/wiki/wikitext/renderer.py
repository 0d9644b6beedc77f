"""Write the prose of pages and the text of their links, given which part of each node shows."""

from html.entities import name2codepoint
from typing import Any, NamedTuple

import numpy as np

from liel_assets.compute.arrays import Array, Bools
from liel_assets.compute.compiling import helper, kernel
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
    is_letter,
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


class MarkedPages(NamedTuple):
    """Pages' `codes` and the scanner's `nodes`. Node `n` shows only `codes[shown[n, 0]:shown[n, 1]]`.

    `is_link` has a value for each node, and `is_trail` one for each character that may follow a link.
    """

    codes: Codes
    nodes: Array
    shown: Array
    is_link: Bools
    is_trail: Bools


_PEN = np.dtype(
    [(name, np.int64) for name in ("prose", "labels", "emphasis", "bold", "italic", "indent")]
    + [("after_blank", np.bool_)],
    align=True,
)
"""How much of `prose`, `labels` and `emphasis` is written, where the open `bold` and `italic` stretches start, and
the node that last indented a line. Each of the last three is -1 if there is none."""


def render(pages: MarkedPages) -> Rendered:
    """Links are found even in what does not show."""
    size, nodes = len(pages.codes), len(pages.nodes)
    out = Rendered(
        prose=np.empty(size, np.uint32),
        labels=np.empty(size, np.uint32),
        spans=np.full((nodes, 2), -1, np.int32),
        emphasis=np.empty((size // 3 + 1, 3), np.int32),
    )
    pen = np.array([(0, 0, 0, -1, -1, -1, True)], _PEN)[0]
    _walk(pages, out, pen, np.empty((nodes, 2), np.int32))
    return Rendered(
        out.prose[: pen["prose"]], out.labels[: pen["labels"]], out.spans, out.emphasis[: pen["emphasis"]]
    )


# It allocates nothing, and counting references for its helpers would take 5 times as long.
@kernel(_nrt=False)
def _walk(pages: MarkedPages, out: Rendered, pen: Any, stack: Array) -> None:
    """Go through the nodes in reading order. `stack` has each open node, and where the text that it shows goes."""
    nodes, shown = pages.nodes, pages.shown
    at = depth = upcoming = 0
    while depth or upcoming < len(nodes):
        # Find the next stretch of plain text, and where it goes.
        top = stack[depth - 1, 0] if depth else -1
        closes, mode = False, 0
        if top < 0:
            stop = len(pages.codes)
        elif at < shown[top, 0]:
            stop = shown[top, 0]
        elif at < shown[top, 1]:
            stop, mode = shown[top, 1], stack[depth - 1, 1]
        elif at < nodes[top, END]:
            stop = nodes[top, END]
        else:
            closes, mode = True, stack[depth - 1, 1]
            stop = _trail_end(pages, at) if pages.is_link[top] else at
        opens = not closes and upcoming < len(nodes) and nodes[upcoming, START] < stop
        if opens:
            stop = nodes[upcoming, START]

        if mode:
            at = _write_text(pages.codes, at, stop, mode, out, pen)
        at = max(at, stop)

        if opens:
            mode = _TO_PROSE if top < 0 else mode | _TO_LABEL * pages.is_link[upcoming]
            if mode & _TO_PROSE:
                _start_span(pages, upcoming, out, pen)
            stack[depth, 0], stack[depth, 1] = upcoming, mode
            depth, upcoming = depth + 1, upcoming + 1
        elif closes:
            _end_node(pages, top, at, mode, out, pen)
            depth -= 1


@helper
def _trail_end(pages: MarkedPages, at: int) -> int:
    """Where the letters that join the link before `at` end."""
    while SPACE < pages.codes[at] < len(pages.is_trail) and pages.is_trail[pages.codes[at]]:
        at += 1
    return at


@helper
def _start_span(pages: MarkedPages, node: int, out: Rendered, pen: Any) -> None:
    """Note where a node starts in the prose."""
    out.spans[node, 0] = pen.prose
    if pages.nodes[node, KIND] == MARK and pages.codes[pages.nodes[node, START] - 1] == NEWLINE:
        pen.indent = node


@helper
def _end_node(pages: MarkedPages, node: int, at: int, mode: int, out: Rendered, pen: Any) -> None:
    """Write what ends a node: the NUL after a link's text, a space between words, or the line break after a page."""
    kind = pages.nodes[node, KIND]
    if pages.is_link[node]:
        _write_label(0, out, pen)
    # A line break, or a template such as a dash, must not glue two words together.
    gap = kind == BREAK or (kind == TEMPLATE and pages.shown[node, 1] == 0 and is_letter(pages.codes[at]))
    if gap and mode & _TO_LABEL:
        _write_label(SPACE, out, pen)
    if mode & _TO_PROSE:
        out.spans[node, 1] = max(out.spans[node, 0], pen.prose - pen.after_blank)
        if kind == PAGE or (gap and not pen.after_blank):
            out.prose[pen.prose] = NEWLINE if kind == PAGE else SPACE
            pen.prose += 1
            pen.after_blank = True
        if kind == PAGE:
            pen.bold = pen.italic = -1


@helper
def _write_text(codes: Codes, at: int, stop: int, mode: int, out: Rendered, pen: Any) -> int:
    """Write plain text with its entities decoded and without its marks of emphasis. Returns where to read on."""
    while at < stop:
        if mode == _TO_PROSE:
            at = _copy_plain(codes, at, stop, out.prose, pen)
            if at == stop:
                break
        code: int = np.int64(codes[at])  # type: ignore[assignment]
        at += 1
        if code == _QUOTE and codes[at] == _QUOTE:
            first = at - 1
            while codes[at] == _QUOTE:
                at += 1
            if mode & _TO_PROSE:
                _switch_emphasis(at - first, out, pen)
            if at - first != 4:  # four are an apostrophe and bold
                continue
        elif code == _AMPERSAND:
            code, at = _entity(codes, at)
        if code < len(_BLANK) and _BLANK[code]:
            code = SPACE
        if mode & _TO_LABEL:
            _write_label(code, out, pen)
        if mode & _TO_PROSE:
            _write_prose(code, out, pen)
    return at


@helper
def _switch_emphasis(quotes: int, out: Rendered, pen: Any) -> None:
    """Two quotes start or end italics, three or four bold, and more do both."""
    if quotes == 2 or quotes > 4:
        pen.italic = _switched(pen.italic, False, out, pen)
    if quotes > 2:
        pen.bold = _switched(pen.bold, True, out, pen)


@helper
def _switched(start: int, is_bold: bool, out: Rendered, pen: Any) -> int:
    """End the stretch that is open since `start`, or else open one. Returns the start of the one now open, or -1."""
    if start < 0:
        return pen.prose
    out.emphasis[pen.emphasis, 0] = start
    out.emphasis[pen.emphasis, 1] = pen.prose
    out.emphasis[pen.emphasis, 2] = is_bold
    pen.emphasis += 1
    return -1


@helper
def _write_label(code: int, out: Rendered, pen: Any) -> None:
    """Add a character to the text of the links."""
    out.labels[pen.labels] = code
    pen.labels += 1


@helper
def _write_prose(code: int, out: Rendered, pen: Any) -> None:
    """Add a character to the prose, where a run of blanks is one."""
    if code == NEWLINE:
        pen.bold = pen.italic = -1
        if pen.indent >= 0 and out.spans[pen.indent, 0] == pen.prose:
            out.spans[pen.indent, 0] = -1  # its line shows nothing, so it must not mark the next
        if pen.prose and out.prose[pen.prose - 1] == SPACE:
            out.prose[pen.prose - 1] = NEWLINE
    blank = code in (SPACE, NEWLINE)
    if not (blank and pen.after_blank):
        out.prose[pen.prose] = code
        pen.prose += 1
    pen.after_blank = blank


@helper
def _copy_plain(codes: Codes, at: int, stop: int, prose: Codes, pen: Any) -> int:
    """Copy letters and single spaces, which are most of a page. Unsigned places spare Numba a check of each."""
    size, after_blank = pen.prose, pen.after_blank
    while at < stop:
        code = codes[np.uint64(at)]
        if (code < SPACE) | (code == _QUOTE) | (code == _AMPERSAND) | (code == _NO_BREAK_SPACE):
            break
        prose[np.uint64(size)], blank = code, code == SPACE
        at, size, after_blank = at + 1, size + 1 - (blank & after_blank), blank
    pen.prose, pen.after_blank = size, after_blank
    return at


@helper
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

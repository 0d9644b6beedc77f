"""Find the markup in wikitext, as a table of nested nodes in the order that they open."""

from typing import Any, NamedTuple

import numpy as np

from liel_assets.compute.arrays import Array, Ints
from liel_assets.compute.compiling import helper, kernel
from liel_assets.text.characters import Codes

# Kinds of node. ASIDE is a tag whose content holds links but no prose; LINE is a heading or a stray table
# row; MARK is markup with nothing to show or search; LITERAL is a nowiki tag.
PAGE, LINK, TEMPLATE, TABLE, ASIDE, EXTERNAL, VARIANT, LINE, MARK, BREAK, LITERAL = range(11)

# Columns. END is 0 for a node that never closes, whose brackets are then plain text. FIRST_PIPE is the first
# `|` directly inside a node, or 0. LISTED marks the first link of a list item. An external link keeps
# URL_END in that column instead.
KIND, START, END, FIRST_CHILD, LISTED, _PARENT, _OUTER, FIRST_PIPE = range(8)
URL_END = LISTED

NEWLINE, SPACE, BANG, HASH, STAR, DASH, SLASH, COLON, SEMICOLON, LT, EQUALS, GT = map(ord, "\n !#*-/:;<=>")
OPEN_SQUARE, CLOSE_SQUARE, UNDERSCORE, OPEN_CURLY, PIPE, CLOSE_CURLY = map(ord, "[]_{|}")
_SPECIAL = np.isin(np.arange(128), [ord(each) for each in "\n[]{}<|_"])


def name_code(name: str) -> int:
    """A name's first eight ASCII characters as a number, which is how the kernels compare names."""
    return int.from_bytes(name[:8].encode())


_TAGS = (
    dict.fromkeys(["pre", "math", "chem", "ce", "syntaxhighlight", "source", "score", "timeline"], MARK)
    | dict.fromkeys(["hiero", "graph", "mapframe", "maplink", "templatedata", "includeonly"], MARK)
    | dict.fromkeys(["inputbox", "categorytree", "charinsert", "indicator", "style", "script"], MARK)
    | dict.fromkeys(["ref", "references", "gallery", "imagemap", "table"], ASIDE)
    | dict.fromkeys(["br", "hr", "p", "div", "li", "blockquote"], BREAK)
    | {"nowiki": LITERAL}
)
_TAG_NAMES = np.array([name_code(name) for name in _TAGS])
_TAG_KINDS = np.array(list(_TAGS.values()))


class _Tree(NamedTuple):
    """The `nodes` so far. `innermost` has the open node of each kind, or -1, and `last_closer` how far into the page
    the closing tag of each of `_TAGS` may be."""

    nodes: Array
    innermost: Ints
    last_closer: Ints


_CURSOR = np.dtype(
    [(name, np.int64) for name in ("count", "top", "stop", "lone_square", "next_space")]
    + [("in_list", np.bool_)],
    align=True,
)
"""The `count` of nodes, the open one on `top`, where the page will `stop`, where a single `[` is open, the
`next_space` after an external link, and whether a list item still awaits its first link."""


def scan(codes: Codes, offsets: Ints) -> Array:
    """The closed nodes of the pages `codes[offsets[i]:offsets[i + 1]]`, each page between line breaks."""
    # No node is shorter than two characters. Rows that stay unused are never paged in.
    nodes = np.empty((len(codes) // 2 + len(offsets), FIRST_PIPE + 1), np.int32)
    tree, cursor = (
        _Tree(nodes, np.empty(LITERAL + 1, np.int64), np.empty_like(_TAG_NAMES)),
        np.zeros(1, _CURSOR)[0],
    )
    _scan(codes, offsets, tree, cursor)
    nodes = nodes[: cursor["count"]]
    return nodes.compress(nodes[:, END] > 0, axis=0)


# It allocates nothing, and counting references for its helpers would take 1.8 times as long.
@kernel(_nrt=False)
def _scan(codes: Codes, offsets: Ints, tree: _Tree, cursor: Any) -> None:
    """Fill the tree, going from one special character of a page to the next."""
    for page in range(len(offsets) - 1):
        at, stop = offsets[page], offsets[page + 1] - 1
        _start_page(at, stop, tree, cursor)
        while cursor.top >= 0:
            while at < stop and not _SPECIAL[min(codes[np.uint64(at)], np.uint32(127))]:
                at += 1
            code, top = codes[at], cursor.top
            if at >= stop:
                _close(top if tree.nodes[top, KIND] == LINE else tree.innermost[PAGE], stop, tree, cursor)
            elif code == PIPE:
                if tree.nodes[top, FIRST_PIPE] == 0:
                    tree.nodes[top, FIRST_PIPE] = at
                at += 1
            elif code == OPEN_SQUARE:
                at = _after_open_square(codes, at, tree, cursor)
            elif code == CLOSE_SQUARE:
                at = _after_close_square(codes, at, tree, cursor)
            elif code == OPEN_CURLY:
                at = _after_open_curly(codes, at, tree, cursor)
            elif code == CLOSE_CURLY:
                at = _after_close_curly(codes, at, tree, cursor)
            elif code == UNDERSCORE:
                end = _behaviour_switch_end(codes, at)
                if end:
                    _add(MARK, at, end, tree, cursor)
                at = max(at + 1, end)
            elif code == LT:
                kind, end, after, closes_aside = _tag(codes, at, stop, tree.last_closer)
                if closes_aside and tree.innermost[ASIDE] >= 0:
                    _close(tree.innermost[ASIDE], end, tree, cursor)
                elif kind >= 0:
                    _add(kind, at, end, tree, cursor)
                at = max(at + 1, after)
            elif tree.nodes[top, KIND] in (LINE, EXTERNAL):
                # The line break ends a heading, and breaks an external link; then it is read again.
                _close(top, at if tree.nodes[top, KIND] == LINE else 0, tree, cursor)
            else:
                at = _after_line_start(codes, at + 1, tree, cursor)


@helper
def _start_page(start: int, stop: int, tree: _Tree, cursor: Any) -> None:
    """Forget the page before, and open this one's node."""
    for slot in range(len(tree.innermost)):
        tree.innermost[slot] = -1
    for slot in range(len(tree.last_closer)):
        tree.last_closer[slot] = stop
    cursor.top = cursor.lone_square = cursor.next_space = -1
    cursor.stop, cursor.in_list = stop, False
    _add(PAGE, start, 0, tree, cursor)


@helper
def _add(kind: int, start: int, end: int, tree: _Tree, cursor: Any) -> int:
    """Add a node inside the one on top, and return it. With an `end` of 0 it stays open."""
    nodes, node, top = tree.nodes, cursor.count, cursor.top
    for column in range(FIRST_PIPE + 1):
        nodes[node, column] = 0
    nodes[node, KIND], nodes[node, START], nodes[node, END] = kind, start, end
    if top >= 0 and nodes[top, FIRST_CHILD] == 0:
        nodes[top, FIRST_CHILD] = start
    if end == 0:
        nodes[node, _PARENT], nodes[node, _OUTER] = top, tree.innermost[kind]
        cursor.top = tree.innermost[kind] = node
    cursor.count += 1
    return node


@helper
def _close(node: int, end: int, tree: _Tree, cursor: Any) -> None:
    """End a node. Those still open inside it never close."""
    nodes, top = tree.nodes, cursor.top
    nodes[node, END] = end
    while top >= node:
        tree.innermost[nodes[top, KIND]] = nodes[top, _OUTER]
        top = nodes[top, _PARENT]
    cursor.top = top


@helper
def _after_open_square(codes: Codes, at: int, tree: _Tree, cursor: Any) -> int:
    """Open a link or an external link, if the `[` starts one. Like its kin below, it returns where to read on."""
    if codes[at + 1] == OPEN_SQUARE and codes[at + 2] != OPEN_SQUARE:
        tree.nodes[_add(LINK, at, 0, tree, cursor), LISTED] = cursor.in_list
        cursor.in_list = False
        return at + 2
    if _starts_url(codes, at + 1):
        cursor.next_space = max(cursor.next_space, at)
        while cursor.next_space < cursor.stop and codes[cursor.next_space] != SPACE:
            cursor.next_space += 1
        tree.nodes[_add(EXTERNAL, at, 0, tree, cursor), URL_END] = cursor.next_space
    else:
        cursor.lone_square = at
    return at + 1


@helper
def _after_close_square(codes: Codes, at: int, tree: _Tree, cursor: Any) -> int:
    """Close an external link, or a link in which no template, aside or table is open."""
    link, end = tree.innermost[LINK], at + 1
    if tree.nodes[cursor.top, KIND] == EXTERNAL:
        _close(cursor.top, end, tree, cursor)
    elif (
        codes[at + 1] == CLOSE_SQUARE
        and link > max(tree.innermost[TEMPLATE], tree.innermost[ASIDE], tree.innermost[TABLE])
        # In [[a|[b]]] the first bracket closes the one in the text.
        and (codes[at + 2] != CLOSE_SQUARE or cursor.lone_square < tree.nodes[link, START])
    ):
        end += 1
        _close(link, end, tree, cursor)
    cursor.lone_square = -1
    return end


@helper
def _after_open_curly(codes: Codes, at: int, tree: _Tree, cursor: Any) -> int:
    """Open a template, or the variants of `-{`."""
    if codes[at + 1] == OPEN_CURLY:
        _add(TEMPLATE, at, 0, tree, cursor)
        return at + 2
    if codes[at - 1] == DASH and tree.nodes[cursor.count - 1, END] < at:
        _add(VARIANT, at - 1, 0, tree, cursor)
    return at + 1


@helper
def _after_close_curly(codes: Codes, at: int, tree: _Tree, cursor: Any) -> int:
    """Close variants, or a template or `{{{parameter}}}` in which no aside is open."""
    template, end = tree.innermost[TEMPLATE], at + 1
    if codes[at + 1] == DASH and tree.nodes[cursor.top, KIND] == VARIANT:
        end += 1
        _close(cursor.top, end, tree, cursor)
    elif codes[at + 1] == CLOSE_CURLY and template > tree.innermost[ASIDE]:
        third = tree.nodes[template, START] + 2
        is_parameter = codes[third] == OPEN_CURLY and tree.nodes[template, FIRST_CHILD] != third
        end += 1 + (is_parameter and codes[at + 2] == CLOSE_CURLY)
        _close(template, end, tree, cursor)
    return end


@helper
def _after_line_start(codes: Codes, start: int, tree: _Tree, cursor: Any) -> int:
    """Read what opens a line: the marks of a list or a rule, a table's start or end, or a heading."""
    at, table, on_page = start, tree.innermost[TABLE], tree.nodes[cursor.top, KIND] == PAGE
    cursor.in_list = codes[start] in (STAR, HASH)
    while at < cursor.stop and codes[at] in (SPACE, COLON, STAR, HASH, SEMICOLON, DASH):
        if codes[at] == DASH and codes[at + 1] != DASH and codes[at - 1] != DASH:
            break
        at += 1
    in_table = table > max(tree.innermost[TEMPLATE], tree.innermost[ASIDE])
    if codes[at] == OPEN_CURLY and codes[at + 1] == PIPE:
        at += 2
        _add(TABLE, start, 0, tree, cursor)
    elif codes[at] == PIPE and codes[at + 1] == CLOSE_CURLY and in_table:
        at += 2
        _close(table, at, tree, cursor)
    elif on_page and codes[start] in (EQUALS, PIPE, BANG):
        _add(LINE, start, 0, tree, cursor)
    elif on_page and at > start:
        _add(MARK, start, at, tree, cursor)
    return at


@helper
def is_letter(code: int) -> bool:
    """Whether it is an ASCII letter."""
    return 97 <= code | 32 <= 122


@helper
def read_name(codes: Codes, at: int, case_bit: int) -> tuple[int, int]:
    """The `name_code` of the ASCII letters and digits at `at`, and where they end."""
    name, start = 0, at
    while is_letter(codes[at]) or 48 <= codes[at] <= 57:
        if at - start < 8:
            name = name << 8 | codes[at] | case_bit
        at += 1
    return name, at


@helper
def _starts_url(codes: Codes, at: int) -> bool:
    """Whether `//` stands at `at`, alone or after a scheme."""
    scheme_end = read_name(codes, at, 0)[1]
    if scheme_end > at:
        if codes[scheme_end] != COLON:
            return False
        at = scheme_end + 1
    return codes[at] == SLASH and codes[at + 1] == SLASH


@helper
def _behaviour_switch_end(codes: Codes, start: int) -> int:
    """Where a word such as __NOTOC__ ends, or 0."""
    if codes[start + 1] != UNDERSCORE or not 65 <= codes[start + 2] <= 90:
        return 0
    end = read_name(codes, start + 2, 0)[1]
    while codes[end] == UNDERSCORE and 65 <= codes[end + 1] <= 90:
        end = read_name(codes, end + 1, 0)[1]
    return end + 2 if codes[end] == UNDERSCORE and codes[end + 1] == UNDERSCORE else 0


@helper
def _tag(codes: Codes, start: int, stop: int, last_closer: Ints) -> tuple[int, int, int, bool]:
    """For the `<` at `start`: the node's kind and end, where to read on, and whether it closes an ASIDE."""
    if codes[start + 1] == BANG and codes[start + 2] == DASH and codes[start + 3] == DASH:
        end = min(start + 7, stop)
        while end < stop and not (codes[end - 1] == GT and codes[end - 2] == DASH and codes[end - 3] == DASH):
            end += 1
        return MARK, end, end, False
    is_closer = codes[start + 1] == SLASH
    if not is_letter(codes[start + 1 + is_closer]):
        return -1, 0, 0, False
    name, end = read_name(codes, start + 1 + is_closer, 32)
    if codes[end] not in (SPACE, GT, SLASH, NEWLINE):
        return -1, 0, 0, False
    while end < stop and codes[end] != GT and codes[end] != LT:
        end += 1
    if codes[end] != GT:
        return -1, 0, 0, False
    end += 1
    tag = 0
    while tag < len(_TAG_NAMES) and _TAG_NAMES[tag] != name:
        tag += 1
    if tag == len(_TAG_NAMES):
        return MARK, end, end, False
    kind = _TAG_KINDS[tag]
    if kind == BREAK:
        return BREAK, end, end, False
    if is_closer or codes[end - 2] == SLASH:
        return MARK, end, end, is_closer and kind == ASIDE
    if kind == ASIDE:
        return ASIDE, 0, end, False
    for at in range(end, last_closer[tag]):
        if codes[at] == LT and codes[at + 1] == SLASH:
            closer, after = read_name(codes, at + 2, 32)
            after += kind == MARK and codes[after] == SPACE
            if closer == name and codes[after] == GT:
                return kind, after + 1, after + 1, False
    # Remembering the failure keeps a page of unclosed tags linear.
    last_closer[tag] = 0
    return MARK, end, end, False

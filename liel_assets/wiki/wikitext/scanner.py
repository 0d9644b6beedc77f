"""Find the markup in wikitext, as a table of nested nodes in the order that they open."""

import numpy as np
from numba import njit

from liel_assets.compute.arrays import Array, Ints
from liel_assets.compute.compiling import kernel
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


def scan(codes: Codes, offsets: Ints) -> Array:
    """The closed nodes of the pages `codes[offsets[i]:offsets[i + 1]]`, each page between line breaks."""
    # No node is shorter than two characters. Rows that stay unused are never paged in.
    nodes = np.empty((len(codes) // 2 + len(offsets), FIRST_PIPE + 1), np.int32)
    nodes = nodes[: _scan(codes, offsets, nodes, np.empty(LITERAL + 1, np.int64), np.empty_like(_TAG_NAMES))]
    return nodes.compress(nodes[:, END] > 0, axis=0)


@kernel()
def _scan(codes: Codes, offsets: Ints, nodes: Array, innermost: Ints, last_closer: Ints) -> int:
    count = 0
    for page in range(len(offsets) - 1):
        at, stop = offsets[page], offsets[page + 1] - 1
        for slot in range(len(innermost)):
            innermost[slot] = -1
        for slot in range(len(last_closer)):
            last_closer[slot] = stop
        top, in_list, lone_square, next_space = -1, False, -1, -1
        # Each turn opens a node of some kind (whole, if its end is known), or closes one, or does neither.
        kind, start, end, closing = PAGE, at, 0, -1
        while True:
            if kind >= 0:
                for column in range(nodes.shape[1]):
                    nodes[count, column] = 0
                nodes[count, KIND], nodes[count, START], nodes[count, END] = kind, start, end
                if top >= 0 and nodes[top, FIRST_CHILD] == 0:
                    nodes[top, FIRST_CHILD] = start
                if kind == LINK:
                    nodes[count, LISTED], in_list = in_list, False
                elif kind == EXTERNAL:
                    next_space = max(next_space, start)
                    while next_space < stop and codes[next_space] != SPACE:
                        next_space += 1
                    nodes[count, URL_END] = next_space
                if end == 0:
                    nodes[count, _PARENT], nodes[count, _OUTER] = top, innermost[kind]
                    top = innermost[kind] = count
                count += 1
            elif closing >= 0:
                nodes[closing, END] = end
                while top >= closing:
                    innermost[nodes[top, KIND]], top = nodes[top, _OUTER], nodes[top, _PARENT]
                if top < 0:
                    break

            while at < stop and not _SPECIAL[min(codes[np.uint64(at)], np.uint32(127))]:
                at += 1
            kind, start, end, closing = -1, at, 0, -1
            if at >= stop:
                closing, end = top if nodes[top, KIND] == LINE else innermost[PAGE], stop
                continue
            code, following, top_kind = codes[at], codes[at + 1], nodes[top, KIND]
            block = max(innermost[TEMPLATE], innermost[ASIDE])
            at += 1

            if code == PIPE:
                if nodes[top, FIRST_PIPE] == 0:
                    nodes[top, FIRST_PIPE] = start
            elif code == OPEN_SQUARE:
                if following == OPEN_SQUARE and codes[at + 1] != OPEN_SQUARE:
                    kind, at = LINK, at + 1
                elif _starts_url(codes, at):
                    kind = EXTERNAL
                else:
                    lone_square = start
            elif code == CLOSE_SQUARE:
                link = innermost[LINK]
                if top_kind == EXTERNAL:
                    closing, end = top, at
                elif (
                    following == CLOSE_SQUARE
                    and link > max(block, innermost[TABLE])
                    # In [[a|[b]]] the first bracket closes the one in the text.
                    and (codes[at + 1] != CLOSE_SQUARE or lone_square < nodes[link, START])
                ):
                    at += 1
                    closing, end = link, at
                lone_square = -1
            elif code == OPEN_CURLY:
                if following == OPEN_CURLY:
                    kind, at = TEMPLATE, at + 1
                elif codes[start - 1] == DASH and nodes[count - 1, END] < start:
                    kind, start = VARIANT, start - 1
            elif code == CLOSE_CURLY:
                if following == DASH and top_kind == VARIANT:
                    at += 1
                    closing, end = top, at
                elif following == CLOSE_CURLY and innermost[TEMPLATE] > innermost[ASIDE]:
                    closing = innermost[TEMPLATE]
                    third = nodes[closing, START] + 2
                    is_parameter = codes[third] == OPEN_CURLY and nodes[closing, FIRST_CHILD] != third
                    at = end = at + 1 + (is_parameter and codes[at + 1] == CLOSE_CURLY)
            elif code == UNDERSCORE:
                end = _behaviour_switch_end(codes, start)
                if end:
                    kind, at = MARK, end
            elif code == LT:
                kind, end, after, closes_aside = _tag(codes, start, stop, last_closer)
                at = max(at, after)
                if closes_aside and innermost[ASIDE] >= 0:
                    kind, closing = -1, innermost[ASIDE]
            elif top_kind in (LINE, EXTERNAL):
                # The line break ends a heading, and breaks an external link; then it is read again.
                closing, end, at = top, start if top_kind == LINE else 0, start
            else:
                start, in_list = at, following in (STAR, HASH)
                while at < stop and codes[at] in (SPACE, COLON, STAR, HASH, SEMICOLON, DASH):
                    if codes[at] == DASH and codes[at + 1] != DASH and codes[at - 1] != DASH:
                        break
                    at += 1
                if codes[at] == OPEN_CURLY and codes[at + 1] == PIPE:
                    kind, at = TABLE, at + 2
                elif codes[at] == PIPE and codes[at + 1] == CLOSE_CURLY and innermost[TABLE] > block:
                    at += 2
                    closing, end = innermost[TABLE], at
                elif top_kind == PAGE and following in (EQUALS, PIPE, BANG):
                    kind = LINE
                elif at > start and top_kind == PAGE:
                    kind, end = MARK, at
    return count


@njit(nogil=True)
def read_name(codes: Codes, at: int, case_bit: int) -> tuple[int, int]:
    """The `name_code` of the ASCII letters and digits at `at`, and where they end."""
    name, start = 0, at
    while 97 <= codes[at] | 32 <= 122 or 48 <= codes[at] <= 57:
        if at - start < 8:
            name = name << 8 | codes[at] | case_bit
        at += 1
    return name, at


@njit(nogil=True)
def _starts_url(codes: Codes, at: int) -> bool:
    scheme_end = read_name(codes, at, 0)[1]
    if scheme_end > at:
        if codes[scheme_end] != COLON:
            return False
        at = scheme_end + 1
    return codes[at] == SLASH and codes[at + 1] == SLASH


@njit(nogil=True)
def _behaviour_switch_end(codes: Codes, start: int) -> int:
    """Where a word such as __NOTOC__ ends, or 0."""
    if codes[start + 1] != UNDERSCORE or not 65 <= codes[start + 2] <= 90:
        return 0
    end = read_name(codes, start + 2, 0)[1]
    while codes[end] == UNDERSCORE and 65 <= codes[end + 1] <= 90:
        end = read_name(codes, end + 1, 0)[1]
    return end + 2 if codes[end] == UNDERSCORE and codes[end + 1] == UNDERSCORE else 0


@njit(nogil=True)
def _tag(codes: Codes, start: int, stop: int, last_closer: Ints) -> tuple[int, int, int, bool]:
    """For the `<` at `start`: the node's kind and end, where to read on, and whether it closes an ASIDE."""
    if codes[start + 1] == BANG and codes[start + 2] == DASH and codes[start + 3] == DASH:
        end = min(start + 7, stop)
        while end < stop and not (codes[end - 1] == GT and codes[end - 2] == DASH and codes[end - 3] == DASH):
            end += 1
        return MARK, end, end, False
    is_closer = codes[start + 1] == SLASH
    if not 97 <= codes[start + 1 + is_closer] | 32 <= 122:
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

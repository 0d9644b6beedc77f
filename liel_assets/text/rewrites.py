"""A text as users bring it. Training learns from such copies, and evaluation measures what they lose."""

import html
import re
import textwrap
import unicodedata
from collections.abc import Callable
from itertools import accumulate

Pieces = list[str]
"""What each character of a text becomes."""

_LIGATURES = {"ffi": "ﬃ", "ffl": "ﬄ", "ff": "ﬀ", "fi": "ﬁ", "fl": "ﬂ"}
_WORD = re.compile(r"[^\W_]+(?:'[^\W_]+)*")
_SENTENCE_START = re.compile(r"(?:^|[.!?]\s|\n)\W*(\w)")
_COLUMN = 60


class Rewritten:
    """A rewritten `text`, and where the original's spans are in it."""

    def __init__(self, original: str, kind: str) -> None:
        self._pieces = REWRITES[kind](original)
        self._offsets = [0, *accumulate(map(len, self._pieces))]
        self.text = "".join(self._pieces)

    def span(self, start: int, end: int) -> tuple[int, int]:
        return self._offsets[start], self._offsets[end]


def wrapped(text: str, line_end: str = "\r\n") -> Pieces:
    """Lines of a fixed width, with an empty one between paragraphs."""
    pieces = [2 * line_end if character == "\n" else character for character in text]
    for paragraph in re.finditer(".+", text):
        at = paragraph.start()
        lines = textwrap.wrap(
            paragraph[0], _COLUMN, expand_tabs=False, replace_whitespace=False, drop_whitespace=False,
            break_long_words=False, break_on_hyphens=False,
        )  # fmt: skip
        for line in lines[:-1]:
            at += len(line)
            pieces[at - 1 if text[at - 1] == " " else at] = line_end
    return pieces


def typeset(text: str) -> Pieces:
    """Curly quotes, and a space that does not break after each abbreviation."""
    pieces = list(text)
    for quote in re.finditer("['\"]", text):
        is_opening = not text[quote.start() - 1 : quote.start()].strip(" \n([")
        pieces[quote.start()] = {"'": "’‘", '"': "”“"}[quote[0]][is_opening]
    for space in re.finditer(r"(?<=\w\.) ", text):
        pieces[space.start()] = "\xa0"
    return pieces


def from_pdf(text: str) -> Pieces:
    """Wrapped, with the last word of some lines hyphenated, ligatures, and accents apart from their letters."""
    pieces = [unicodedata.normalize("NFD", piece) for piece in wrapped(text, "\n")]
    for word in re.finditer(r"[^\W\d_]{8,}(?= )", text):
        if pieces[word.end()] == "\n" and word[0][1:].islower():
            pieces[word.end()] = " "
            pieces[word.end() - 5] += "-\n"
    for letters in re.finditer("|".join(_LIGATURES), text):
        if pieces[letters.start() : letters.end()] == list(letters[0]):
            pieces[letters.start() : letters.end()] = [_LIGATURES[letters[0]], *[""] * (len(letters[0]) - 1)]
    return pieces


def as_html(text: str) -> Pieces:
    """Paragraph tags, character references, and a link on every seventh space's word."""
    pieces = [html.escape(each).encode("latin-1", "xmlcharrefreplace").decode("latin-1") for each in text]
    for line_end in re.finditer("\n", text):
        pieces[line_end.start()] = '</p>\n<p class="Body Text">'
    for word in list(re.finditer(r"(?<= )\w+(?= )", text))[::7]:
        pieces[word.start() - 1] += '<a href="https://example.org/Europe/News">'
        pieces[word.end()] = "</a> "
    return pieces


def double_spaced(text: str) -> Pieces:
    return ["  " if character == " " else character for character in text]


def without_accents(text: str) -> Pieces:
    """Latin letters only: elsewhere a mark makes another letter."""
    return [unicodedata.normalize("NFD", each)[0] if "À" <= each < "ɐ" else each for each in text]


def lower_cased(text: str) -> Pieces:
    return [character.lower()[0] for character in text]


def upper_cased(text: str) -> Pieces:
    return [upper if len(upper := character.upper()) == 1 else character for character in text]


def as_on_a_phone(text: str) -> Pieces:
    """Only the capitals that the keyboard puts in by itself."""
    pieces, capitals = lower_cased(text), upper_cased(text)
    for start in _SENTENCE_START.finditer(text):
        pieces[start.start(1)] = capitals[start.start(1)]
    return pieces


def title_cased(text: str) -> Pieces:
    pieces, capitals = list(text), upper_cased(text)
    for word in _WORD.finditer(text):
        pieces[word.start()] = capitals[word.start()]
    return pieces


REWRITES: dict[str, Callable[[str], Pieces]] = {
    "wrapped": wrapped,
    "typeset": typeset,
    "from a PDF": from_pdf,
    "HTML": as_html,
    "double-spaced": double_spaced,
    "without accents": without_accents,
    "lower case": lower_cased,
    "as on a phone": as_on_a_phone,
    "Title Case": title_cased,
    "UPPER CASE": upper_cased,
}

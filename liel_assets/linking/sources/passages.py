"""The place of a local correction: its text between two others, as the caller wrote them."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from liel_assets.catalogue.rules import Correction
from liel_assets.compute.lazy import lazy
from liel_assets.documents import Span

CONTEXT_CHARACTERS = 40
# Files differ in their line ends, and a spreadsheet keeps no control character.
_BLANKS = r"\s\0-\x1f\ufeff\ud800-\udfff"
_BLANK, _NOT_BLANK = re.compile(f"[{_BLANKS}]+"), re.compile(f"[^{_BLANKS}]")
_EDGE = "\n"


def on_one_line(text: str) -> str:
    return _BLANK.sub(" ", text).strip()


class Passage:
    """White space does not count. Where a correction has nothing on one side, the text must end there."""

    def __init__(self, correction: Correction) -> None:
        self.correction = correction
        parts = (correction.text_before, correction.text, correction.text_after)
        before, name, after = (_BLANK.sub("", each) for each in parts)
        self._lead, self._length = len(before or _EDGE), len(name)
        self._characters = (before or _EDGE) + name + (after or _EDGE)

    def spans_in(self, text: "SqueezedText") -> list[Span]:
        """Where the correction's `text` stands."""
        spans, wanted = self._every_span(text), self.correction.occurrence
        return list(islice(spans, wanted - 1, wanted) if wanted else spans)

    def _every_span(self, text: "SqueezedText") -> Iterator[Span]:
        at = -1
        while (at := text.characters.find(self._characters, at + 1)) >= 0:
            yield text.span_of(at + self._lead, self._length)


class SqueezedText:
    """The `characters` of a text that are not blank, between two edges."""

    def __init__(self, text: str) -> None:
        self._text = text
        self.characters = _EDGE + _BLANK.sub("", text) + _EDGE

    def span_of(self, at: int, length: int) -> Span:
        first = at - len(_EDGE)
        return self._places[first], self._places[first + length - 1] + 1

    @lazy
    def _places(self) -> list[int]:
        return [each.start() for each in _NOT_BLANK.finditer(self._text)]


def made_local(correction: Correction, text: str, span: Span) -> Correction:
    """A correction with the same answer that holds for this span of the text, and for no other in it."""
    start, end = span
    local = replace(
        correction,
        text=on_one_line(text[start:end]),
        text_before=_opening(text[:start][::-1])[::-1],
        text_after=_opening(text[end:]),
    )
    alike = Passage(local).spans_in(SqueezedText(text))
    return replace(local, occurrence=sum(stop <= end for _, stop in alike))


def _opening(text: str) -> str:
    """Its first words."""
    line = on_one_line(text)
    if len(line) <= CONTEXT_CHARACTERS:
        return line
    last_space = line.rfind(" ", CONTEXT_CHARACTERS // 2, CONTEXT_CHARACTERS)
    return line[: CONTEXT_CHARACTERS if last_space < 0 else last_space]

"""A cell and its context as the wiki would write them: a list of names, of which the first few are the cell's."""

import re
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from liel_assets.compute.arrays import Ints
from liel_assets.linking.batches.sections import MAX_NAME_CHARACTERS, Section, sections_of
from liel_assets.linking.sources.cells.usual_names import UsualName, usual_names
from liel_assets.store.index import Index

_SEPARATOR = re.compile(r"[,;|()\[\]\n\v，、；（）]|\s[-–—/]\s|(?<=\w{3})/(?=\w{2})")
_HAS_WORD = re.compile(r"\w")
_COMMA = ", "
_MAX_PARTS = 8
_MAX_CONTEXT_CHARACTERS = 2_000
_LONGEST_CONTEXT_NAME = 60
_LONGEST_REGION_CODE = 2


class CellSection(NamedTuple):
    """The first mentions of the `section` are the cell's `parts`, and the others are names in its context."""

    section: Section
    parts: list[UsualName]


def read_cells(index: Index, alphabet: Ints, cells: Sequence[tuple[str, str]]) -> list[CellSection]:
    """Each is given as its text and its context."""
    split = [
        (_ways_to_read(text[:MAX_NAME_CHARACTERS]), _parts(context[:_MAX_CONTEXT_CHARACTERS]))
        for text, context in cells
    ]
    typed = {part: None for ways, _ in split for way in ways for part in way}
    typed |= {
        part: None
        for _, context in split
        for part in context[:_MAX_PARTS]
        if len(part) <= _LONGEST_CONTEXT_NAME
    }
    usual = dict(zip(typed, usual_names(index, alphabet, list(typed)), strict=True))
    return [_cell(ways, context, usual) for ways, context in split]


def _parts(text: str) -> list[str]:
    return [" ".join(part.split()) for part in _SEPARATOR.split(text) if _HAS_WORD.search(part)]


def _ways_to_read(text: str) -> list[list[str]]:
    """As one name, as one without its first word, as one that is turned round ("Korea, South"), and as several."""
    whole, parts = " ".join(text.split()) or "?", _parts(text)
    turned = f"{parts[1]} {parts[0]}" if len(parts) == 2 else whole
    return [[whole], [whole.partition(" ")[2] or whole], [turned], parts[:_MAX_PARTS] or [whole]]


def _cell(ways: list[list[str]], context: list[str], usual: dict[str, UsualName]) -> CellSection:
    [whole], [rest], [turned], parts = ([usual[part] for part in way] for way in ways)
    names = [whole, rest, turned] if whole.opens_with_article else [whole, turned]
    parts = next(([each] for each in names if each.is_a_known_name and not each.is_company), parts)
    texts, is_mention = [part.text for part in parts], [True] * len(parts)
    for place, part in enumerate(context):
        name = usual[part] if place < _MAX_PARTS and len(part) <= _LONGEST_CONTEXT_NAME else None
        texts.append(name.text if name and name.is_known else part)
        is_mention.append(bool(name and name.is_a_known_name))
    texts[1:] = [text.upper() if len(text) <= _LONGEST_REGION_CODE else text for text in texts[1:]]
    starts = accumulate((len(text + _COMMA) for text in texts), initial=0)
    spans = [
        (start, start + len(text))
        for start, text, marked in zip(starts, texts, is_mention, strict=False)
        if marked
    ]
    [section] = sections_of(_COMMA.join(texts), spans)
    return CellSection(section, parts)

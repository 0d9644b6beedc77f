"""The cells of a table as documents: a cell is the one mention, and its context a line after it."""

from collections.abc import Iterable, Sequence

from liel_assets.documents import Document
from liel_assets.errors import DocumentError, LielError
from liel_assets.results import FieldValue, Link


def cells_of(names: Iterable[str | None], context: Iterable[str | None] | None) -> list[Document]:
    """An empty cell has no span."""
    names = list(names)
    context = [None] * len(names) if context is None else list(context)
    if len(context) != len(names):
        raise LielError(f"`context` needs one text for each name: {len(names):,}, not {len(context):,}.")
    return list(map(_cell, names, context))


def _cell(name: str | None, context: str | None) -> Document:
    for each in (name, context):
        if not isinstance(each, str | None):
            raise DocumentError(f"A name and its context are strings or None, not {type(each).__name__}.")
    if not name or name.isspace():
        return Document(name or "", ())
    return Document(f"{name}\n\n{context}" if context else name, ((0, len(name)),))


def link_of_cell(cell: Document, links: Sequence[Link], no_facts: dict[str, FieldValue] | None) -> Link:
    """A cell that is empty, or whose answer is not of a wanted type, is unmatched."""
    end = cell.spans[0][1] if cell.spans else len(cell.text)
    return links[0] if links else Link(0, end, cell.text[:end], None, None, None, score=1.0, fields=no_facts)

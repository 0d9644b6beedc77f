"""The cells of a table as documents: a cell is the one mention, and its context a line after it."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from liel_assets.documents import Document
from liel_assets.errors import DocumentError, LielError
from liel_assets.results import Link


def cells_of(
    names: Iterable[str | None],
    context: Iterable[str | None] | None,
    langs: Sequence[str | None] | None = None,
) -> list[Document]:
    """An empty cell has no span."""
    if isinstance(names, str) or isinstance(context, str):
        raise LielError(
            "match takes a list of names, and a list as their context. For one, give a list of one."
        )
    names = list(names)
    context = [None] * len(names) if context is None else list(context)
    if len(context) != len(names):
        raise DocumentError(f"`context` needs one text for each name: {len(names):,}, not {len(context):,}.")
    return list(map(_cell, map(_text, names), map(_text, context), langs or [None] * len(names)))


def _text(value: object) -> str:
    if isinstance(value, str):
        return value
    if value is None or (isinstance(value, float) and value != value):  # pandas has NaN for an empty cell
        return ""
    raise DocumentError(f"A name and its context are strings or None, not {type(value).__name__}.")


def _cell(name: str, context: str, lang: str | None) -> Document:
    if not name or name.isspace():
        return Document(name, ())
    return Document(f"{name}\n\n{context}" if context else name, ((0, len(name)),), lang=lang)


def as_match(link: Link) -> Link:
    """An unmatched cell has no entity, and so neither a type nor a cluster."""
    return link if link.title else replace(link, type=None, cluster=None)

"""Documents as callers give them, checked once on the way in."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from numbers import Integral
from typing import Any

from liel_assets.errors import DocumentError

Span = tuple[int, int]

_OWN_FIELDS = frozenset(("id", "text", "mentions", "spans", "kb", "release"))


@dataclass(frozen=True, slots=True)
class Document:
    """A text to link. With `spans` of None, the linker finds the mentions.

    `held_out_page` is the page id of the held-out article that the text comes from. What the knowledge base
    knows only from held-out pages is then hidden, so that the text cannot vouch for itself.

    `lang` counts only where the linker chooses the language. `extra` is returned with the links.
    """

    text: str
    spans: tuple[Span, ...] | None = None
    id: str | int | None = None
    held_out_page: int | None = None
    lang: str | None = None
    extra: Mapping[str, Any] | None = field(default=None, hash=False)


def as_document(given: "str | Mapping[str, Any] | Document") -> Document:
    """Check a text, a `Document` or a mapping in liel's JSON shape. Raises `DocumentError`."""
    if isinstance(given, str):
        return Document(given)
    text: Any
    spans: Any
    if isinstance(given, Document):
        text, spans, id, page = given.text, given.spans, given.id, given.held_out_page
        lang, extra = given.lang, given.extra
    elif isinstance(given, Mapping):
        text, id, page = given.get("text"), given.get("id"), None
        spans = given.get("mentions", given.get("spans"))
        extra = {name: value for name, value in given.items() if name not in _OWN_FIELDS} or None
        lang = given["lang"] if isinstance(given.get("lang"), str) else None
    else:
        raise DocumentError(f'A document is a string or an object with a "text", not {type(given).__name__}.')
    if not isinstance(text, str):
        raise DocumentError('A document needs a "text" that is a string.')
    if id is not None and not isinstance(id, str | int):
        if not isinstance(id, Integral):
            raise DocumentError(f'A document\'s "id" is a string or an integer, not {type(id).__name__}.')
        id = int(id)
    if spans is None:
        return Document(text, None, id, page, lang, extra)
    if type(spans) not in (list, tuple) and (
        isinstance(spans, str | Mapping) or not isinstance(spans, Iterable)
    ):
        raise DocumentError('"mentions" is a list, such as [{"start": 0, "end": 8}].')
    return Document(text, tuple([_checked_span(span, len(text)) for span in spans]), id, page, lang, extra)


def _checked_span(span: Any, length: int) -> Span:
    match span:
        case (start, end) | {"start": start, "end": end} if _are_offsets(start, end):
            if not 0 <= start < end <= length:
                raise DocumentError(
                    f"The span ({start}, {end}) is empty or outside its text of {length} characters. "
                    "Offsets count code points from 0, and the end is exclusive."
                )
            return int(start), int(end)
    raise DocumentError(f'A mention needs an integer "start" and "end"; got {str(span)[:80]}.')


def _are_offsets(start: Any, end: Any) -> bool:
    if type(start) is int and type(end) is int:
        return True
    return all(isinstance(each, Integral) and not isinstance(each, bool) for each in (start, end))

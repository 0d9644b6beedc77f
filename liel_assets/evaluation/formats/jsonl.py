"""liel's own documents, one JSON object a line."""

import json
from pathlib import Path
from typing import Any

from liel_assets.evaluation.formats.files import FormatError, numbered_lines
from liel_assets.evaluation.gold import Dataset, GoldDocument, Mention


def read(path: Path, name: str) -> list[Dataset]:
    return [Dataset(name, read_documents(path))]


def read_documents(path: Path, *, need_text: bool = True) -> list[GoldDocument]:
    documents = []
    for number, line in numbered_lines(path):
        try:
            if line.strip():
                documents.append(_document(json.loads(line), need_text))
        except json.JSONDecodeError as error:
            cause = f"{error.msg} at column {error.colno}. Each line must be one JSON document."
            raise FormatError(path, number, cause) from None
        except (ValueError, RecursionError) as error:
            raise FormatError(path, number, str(error)) from None
    return documents


def _document(fields: Any, need_text: bool) -> GoldDocument:
    if not isinstance(fields, dict) or not isinstance(fields.get("mentions"), list):
        raise ValueError('a document is an object with a list of "mentions".')
    text = fields.get("text", None if need_text else "")
    if not isinstance(text, str):
        raise ValueError('a document needs a "text" that is a string.')
    return GoldDocument(_name(fields.get("id")), text, tuple(map(_mention, fields["mentions"])))


def _mention(fields: Any) -> Mention:
    match fields:
        case {"start": int(start), "end": int(end), "title": str() | None as title}:
            stated = fields.get("text") if isinstance(fields.get("text"), str) else None
            cluster, candidates = _name(fields.get("cluster")), _candidates(fields.get("candidates") or [])
            return Mention(start, end, title or None, cluster, stated, candidates=candidates)
    raise ValueError(
        f'a mention needs an integer "start" and "end" and a "title" (null for NIL); got {str(fields)[:80]}.'
    )


def _candidates(listed: Any) -> tuple[str, ...]:
    match listed:
        case list() if all(isinstance(each, dict) and isinstance(each.get("title"), str) for each in listed):
            return tuple(each["title"] for each in listed)
    raise ValueError('"candidates" is a list of objects with a "title".')


def _name(value: object) -> str | None:
    return None if value is None else str(value)

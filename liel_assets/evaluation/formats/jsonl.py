"""liel's own documents, one JSON object a line."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

from liel_assets.evaluation.formats.files import FormatError, numbered_lines
from liel_assets.evaluation.gold import OWN_PREFIX, Dataset, GoldDocument, GoldMention, type_of_label
from liel_assets.results import OWN, WIKI


def _number(written: str) -> float | int:
    """pandas writes 5 as 5.0 in a column that has gaps."""
    return int(number) if (number := float(written)).is_integer() else number


_decode = json.JSONDecoder(parse_float=_number).decode


def read(path: Path, name: str) -> list[Dataset]:
    return [Dataset(name, read_documents(path, need_links=False))]


_MAX_SALIENCE = 1_000_000


def read_documents(path: Path, *, need_text: bool = True, need_links: bool = True) -> list[GoldDocument]:
    documents = []
    for number, line in numbered_lines(path):
        try:
            if line.strip():
                documents.append(_document(_decode(line), need_text, number))
                if (documents[-1].entities is None) != (documents[0].entities is None):
                    raise ValueError('either every document has "mentions", or each lists its "entities".')
                if need_links and documents[-1].entities is not None:
                    raise ValueError(
                        'it has "entities" but no "mentions". Only `liel evaluate` scores those.'
                    )
                if need_links and not all(each.is_linked for each in documents[-1].mentions):
                    raise ValueError('a mention has a "type" but no "title" (null for NIL).')
        except json.JSONDecodeError as error:
            cause = f"{error.msg} at column {error.colno}. Each line must be one JSON document."
            raise FormatError(path, number, cause) from None
        except (ValueError, RecursionError) as error:
            raise FormatError(path, number, str(error)) from None
    return documents


def _document(fields: Any, need_text: bool, line: int) -> GoldDocument:
    match fields:
        case {"mentions": list(marked)}:
            mentions, entities = tuple(map(_mention, marked)), None
        case {"entities": list(listed)}:
            mentions, entities = (), tuple(map(_listed_entity, listed))
        case _:
            raise ValueError('a document is an object with a list of "mentions", or of "entities".')
    text = fields.get("text", None if need_text else "")
    if not isinstance(text, str):
        raise ValueError('a document needs a "text" that is a string.')
    return GoldDocument(_name(fields.get("id")), text, mentions, line=line, entities=entities)


def _listed_entity(fields: Any) -> GoldMention:
    match fields:
        case str(title):
            return GoldMention(0, 0, title or None)
        case dict() if _names_an_entity(fields):
            return replace(_mention(fields | {"start": 0, "end": 0}), salience=_salience(fields))
    raise ValueError(
        f'an entity is a title, or an object with a "title" or an own "entity_id"; got {str(fields)[:80]}.'
    )


def _salience(fields: dict[str, Any]) -> float:
    match fields.get("salience"):
        case None:
            return 0
        case int() | float() as salience if 0 <= salience <= _MAX_SALIENCE:
            return salience
    raise ValueError(f'a "salience" is a number from 0 to {_MAX_SALIENCE:,}; got {str(fields)[:80]}.')


def _mention(fields: Any) -> GoldMention:
    match fields:
        case {"start": int(start), "end": int(end)} if _names_an_entity(fields):
            stated = fields.get("text") if isinstance(fields.get("text"), str) else None
            cluster, candidates = _name(fields.get("cluster")), _candidates(fields.get("candidates") or [])
            id = None if fields.get("source") == WIKI else _name(fields.get("entity_id"))
            return GoldMention(
                start,
                end,
                _entity(fields),
                cluster,
                stated,
                candidates=candidates,
                entity_id=id,
                type=_type(fields),
            )
        case {"start": int(start), "end": int(end), "type": str()} if "title" not in fields:
            stated = fields.get("text") if isinstance(fields.get("text"), str) else None
            return GoldMention(start, end, None, stated=stated, type=_type(fields), is_linked=False)
    raise ValueError(
        'a mention needs an integer "start" and "end", and a "title" (null for NIL), the "entity_id" of an '
        f'own entity or a "type"; got {str(fields)[:80]}.'
    )


def _type(fields: dict[str, Any]) -> str | None:
    return type_of_label(label) if isinstance(label := fields.get("type"), str) else None


def _names_an_entity(fields: dict[str, Any]) -> bool:
    has_id = "entity_id" in fields and fields.get("source") != WIKI
    return (has_id or "title" in fields) and isinstance(fields.get("title"), str | None)


def _entity(fields: dict[str, Any]) -> str | None:
    """For the wiki's entities the title decides, since the ids of those without a page change between builds."""
    title, id, source = fields.get("title") or None, _name(fields.get("entity_id")), fields.get("source")
    return OWN_PREFIX + id if id and (source == OWN or (source != WIKI and not title)) else title


def _candidates(listed: Any) -> tuple[str, ...]:
    match listed:
        case list() if all(isinstance(each, dict) and isinstance(each.get("title"), str) for each in listed):
            return tuple(_entity(each) or "" for each in listed)
    raise ValueError('"candidates" is a list of objects with a "title".')


def _name(value: object) -> str | None:
    return None if value is None else str(value)

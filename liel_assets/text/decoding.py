"""Bytes from outside as text and as JSON, with errors that a user can act on."""

import json
from typing import Any

from liel_assets.errors import DocumentError

MAX_NESTING = 100
MAX_DOCUMENT_BYTES = 32_000_000
ONE_A_LINE = ' JSON Lines has one whole object, such as {"text": "..."}, on each line, ended by LF or CRLF.'


def decode(data: bytes) -> str:
    """UTF-8 as text. Line ends stay as they are, and a byte order mark is not part of the text."""
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise DocumentError(f"Byte {error.start + 1} is not UTF-8. Save or send the text as UTF-8.") from None


def parse_json(data: bytes, advice: str = "") -> Any:
    """One JSON value. Raises `DocumentError`, with the `advice` if the syntax is wrong."""
    text = decode(data)
    too_deep = DocumentError(f"The JSON is nested more than {MAX_NESTING} levels deep.")
    try:
        value = json.loads(text)
    except RecursionError:
        raise too_deep from None
    except json.JSONDecodeError as error:
        raise DocumentError(
            f"Not valid JSON at character {error.pos + 1}: {error.msg.removesuffix(' at')}.{advice}"
        ) from None
    except ValueError:
        raise DocumentError("The JSON holds a number with too many digits.") from None
    if text.count("[") + text.count("{") > MAX_NESTING and _depth(value) > MAX_NESTING:
        raise too_deep
    return value


def _depth(value: Any) -> int:
    depth, level = 0, [value]
    while containers := [each for each in level if isinstance(each, (dict, list))]:
        depth += 1
        level = [item for each in containers for item in (each.values() if isinstance(each, dict) else each)]
    return depth

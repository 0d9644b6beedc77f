"""Documents as JSON bytes, the same in files and over HTTP."""

import json
import re
from typing import Any

from liel_assets.errors import DocumentError
from liel_assets.linking.documents import Document, as_document

MAX_NESTING = 100
# Each link repeats its mention, so unbounded overlapping spans would make the output quadratic.
MAX_MENTION_CHARACTERS = 1_000

# JSON allows these unescaped, but terminals obey them, some readers end a line at them, and UTF-8 has no
# encoding for surrogates.
_UNSAFE = re.compile("[\x7f-\x9f\u2028\u2029\ud800-\udfff]")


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


def checked_document(given: Any) -> Document:
    """A document from outside the process, within the limits. Raises `DocumentError`."""
    document = as_document(given)
    for start, end in document.spans or ():
        if end - start > MAX_MENTION_CHARACTERS:
            raise DocumentError(
                f"The span ({start}, {end}) is longer than the limit of {MAX_MENTION_CHARACTERS:,} "
                "characters. A mention is one name."
            )
    return document


def dump_json(value: Any) -> bytes:
    """One line of UTF-8, without its line end."""
    text = json.dumps(value, ensure_ascii=False)
    return _UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", text).encode()

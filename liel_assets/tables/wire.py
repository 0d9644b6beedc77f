"""Documents as JSON bytes, the same in files and over HTTP."""

import json
import math
import re
from typing import Any

from liel_assets.documents import Document, as_document
from liel_assets.errors import DocumentError

# Each link repeats its mention, so unbounded overlapping spans would make the output quadratic.
MAX_MENTION_CHARACTERS = 1_000

# JSON allows these unescaped, but terminals obey them, some readers end a line at them, and UTF-8 has no
# encoding for surrogates.
_UNSAFE = re.compile("[\x7f-\x9f\u2028\u2029\ud800-\udfff]")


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
    try:
        text = json.dumps(value, ensure_ascii=False, allow_nan=False)
    except ValueError:
        text = json.dumps(json_value(value), ensure_ascii=False)
    return _UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", text).encode()


def json_value(value: Any) -> Any:
    """A value in JSON's types, which have no dates, bytes, NaN or infinity."""
    match value:
        case str() | int() | None:
            return value
        case float():
            return value if math.isfinite(value) else None
        case list() | tuple():
            return list(map(json_value, value))
        case dict():
            return {str(key): json_value(each) for key, each in value.items()}
        case bytes():
            return value.hex()
    return value.isoformat() if hasattr(value, "isoformat") else str(value)

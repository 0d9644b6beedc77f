"""The two ways in which Spotlight's clients give their own mentions."""

import re
from collections.abc import Iterator
from urllib.parse import unquote_plus
from xml.etree import ElementTree

from liel_assets.documents import Document
from liel_assets.serve.jobs import RefusalError, check_mention_count
from liel_assets.serve.units import Units
from liel_assets.tables.wire import checked_document

_BRACKETED = re.compile(r"\[\[([^\[\]]+)\]\]")
_URL_ENCODED = re.compile(r"(?:[A-Za-z0-9.*_+-]|%[0-9A-F]{2})*+")  # all that Java's URLEncoder writes
_EXAMPLE = '<annotation text="Berlin is big"><surfaceForm name="Berlin" offset="0"/></annotation>'


def read_spotted(given: str) -> tuple[Document, Units]:
    """The document of an `<annotation>` or of a text with `[[mentions]]`, and the unit of the client's offsets."""
    is_xml = re.match(r"\s*<(\?xml|annotation|!DOCTYPE)", given, re.IGNORECASE)
    text, spans, units = _from_xml(given) if is_xml else _from_brackets(given)
    check_mention_count(len(spans))
    return checked_document({"text": text, "mentions": spans}), units


def _from_brackets(given: str) -> tuple[str, list[tuple[int, int]], Units]:
    matches = enumerate(_BRACKETED.finditer(given))
    spans = [(match.start() - 4 * before, match.end() - 4 * before - 4) for before, match in matches]
    if not spans:
        raise RefusalError(400, f"Mark the mentions in 'text' as [[Berlin]], or send {_EXAMPLE}.")
    return _BRACKETED.sub(r"\1", given), spans, Units()


def _from_xml(given: str) -> tuple[str, list[tuple[int, int]], Units]:
    if "<!DOCTYPE" in given:
        raise RefusalError(400, "liel reads no DOCTYPE or entities in XML. Remove them.")
    try:
        root = ElementTree.fromstring(given.strip())
        text = root.attrib["text"]
        forms = [(each.attrib["name"], int(each.attrib["offset"])) for each in root.findall("surfaceForm")]
    except (ElementTree.ParseError, KeyError, ValueError):
        raise RefusalError(400, f"The XML in 'text' must have the form {_EXAMPLE}.") from None
    offsets = [offset for _, offset in forms]
    for meant, names, units in _readings(text, [name for name, _ in forms]):
        starts = list(zip(names, map(units.from_client, offsets), strict=True))
        if all(meant.startswith(name, start) for name, start in starts):
            return meant, [(start, start + len(name)) for name, start in starts], units
    name, offset = next(form for form in forms if not text.startswith(*form))
    raise RefusalError(400, f"The surfaceForm {name[:80]!r} is not at offset {offset} of the text.")


def _readings(text: str, names: list[str]) -> Iterator[tuple[str, list[str], Units]]:
    """What the client may have meant by its text, names and offsets, the likeliest first.

    GERBIL URL-encodes the text, and in later versions the names. That comes first, since offsets also fit a
    text with "+" for each space.
    """
    if _URL_ENCODED.fullmatch(text):
        decoded = unquote_plus(text)
        for spelt in (list(map(unquote_plus, names)), names):
            if all(name == name.strip() for name in spelt):  # or a plain "C++" would pass for "C  "
                yield decoded, spelt, Units(decoded)
    yield text, names, Units()
    yield text, names, Units(text)

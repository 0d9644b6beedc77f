"""Where an article says that its subject is. Other points that it mentions, in lists and on maps, do not count."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

Point = tuple[float, float]
"""Latitude and longitude, in degrees north and east."""

# Wikis copy these templates and parameters from each other, under much the same names.
_COORDINATES = (
    r"[ck]o-?ords?\b|[ck]oord[eio]n\w*|coor\b|коорд\w*|"
    "współrzędne|συντεταγμένες|tọa ?độ|إحداثيات|مختصات|[坐座][标標]|좌표"
)
_NAMED = re.compile(_COORDINATES, re.IGNORECASE)
_AXES = (
    "lat|latitud[eo]?|latitudine|ns|breitengrad|breedtegraad|breddgrad|enlem|широта|ширина|[纬緯]度|위도",
    "long?|longitud[eo]?|longitudine|ew|längengrad|lengtegraad|längdgrad|boylam|долгота|довгота|[经經経]度|경도",
)
_UNITS = (
    "|d|g|deg|degrees|dec|decimale?|grad[io]s?|度",
    "m|min|minut[eio]s?|分",
    "s|sec|second[is]|segundos|秒",
    "p|ns|ew|dir|direction|hem",
)
_PARAMETERS = [[re.compile(f"(?:{axis})(?:{unit})") for unit in _UNITS] for axis in _AXES]

_HINT = re.compile(rf"\|\s*+(?:{_AXES[0]}|{_COORDINATES})[^=|\n]{{0,80}}+=\s*+[-−\d{{]", re.IGNORECASE)
# By its shape a template is known under any name: two numbers, or a number and a hemisphere, or a named option first.
_CALL = re.compile(
    r"\{\{(?=[^{}|]{1,40}+\|\s*+(?:-?[\d.]++\s*+\|\s*+[-\dNS]|display|format|NS))([^{}]{1,400})\}\}"
)
_HIDDEN = re.compile(r"<!--.*?(?:-->|\Z)|<ref\b[^<>]*/>|<(ref|nowiki)\b.*?(?:</\1>|\Z)", re.DOTALL)
_MARKUP = re.compile(r"\{\{|\}\}|\[\[|\]\]|\|")
_NOT_ITS_OWN = re.compile(r"\bmapa?\b|\b[ck]art[ae]\b|карта|地[图圖図]|lunar|\bmars\b|луны", re.IGNORECASE)
_FOR_ONE_COUNTRY = re.compile(
    r"\w[-+][A-ZА-Я]|Australia"
)  # which then goes without saying, as in НП-Ирландия
_OTHER_GLOBE = re.compile(r"globe\s*[:=]\s*(?!earth)\w", re.IGNORECASE)
_NUMBER = r"-?\d{1,3}(?:[.,]\d*)?"
_NUMBERS = re.compile(_NUMBER)
_ANGLE = rf"{_NUMBER}(?: {_NUMBER}){{0,2}}"
_POINT = re.compile(rf"({_ANGLE}) ?([NS]) ({_ANGLE}) ?([EWO])|({_NUMBER})() ({_NUMBER})()")
_SEPARATORS = re.compile(r"[\s/|°º′″'\"’”;]+|, ")
_OST_LANGUAGES = (
    "de",
    "nl",
    "af",
    "lb",
    "nds",
    "als",
    "sv",
    "da",
    "no",
    "nn",
)  # elsewhere O is oeste or ouest
_LONGEST_LEAD = 30_000


def read_coordinates(wikitext: str, lang: str) -> Point | None:
    """The point shown beside the title; else that of the infobox; else the page's only one, on a line of its own."""
    lead_end = wikitext.find("\n==", 0, _LONGEST_LEAD)
    lead = wikitext[: _LONGEST_LEAD if lead_end < 0 else lead_end]
    has_hint = _HINT.search(lead) is not None
    # Most calls are dates or scores, which spares the page the search for hidden text.
    if not has_hint and not any("<" in call or _of_call(call, lang) for call in _CALL.findall(wikitext)):
        return None
    text = _HIDDEN.sub("", wikitext)
    calls = [(call, point) for call in _CALL.finditer(text) if (point := _of_call(call[1], lang))]
    for call, point in calls:
        if _is_beside_title(call[1]):
            return point
    for name, *parameters in _templates(_HIDDEN.sub("", lead)) if has_hint else ():
        if not _NOT_ITS_OWN.search(name) and (boxed := _of_infobox(name, parameters, lang)):
            return boxed
    if len(calls) == 1:
        call, point = calls[0]
        is_alone = text[call.start() - 1 : call.start()] + text[call.end() : call.end() + 1] in (
            "",
            "\n",
            "\n\n",
        )
        if (
            is_alone
            and _NAMED.match(call[1].strip())
            and not {"display", "text"} & _named(call[1].split("|")).keys()
        ):
            return point
    return None


def _is_beside_title(call: str) -> bool:
    name, *parameters = call.split("|")
    named = _named(parameters)
    display = named.get("display", "").lower()
    return "title" in display or display in ("t", "it", "ti") or " title" in name or "article" in named


def _of_call(call: str, lang: str) -> Point | None:
    """`coord|57|18|N|4|27|W|type:city`, or `Coordinate|NS=57.3|EW=-4.45`."""
    name, *parameters = call.split("|")
    if _OTHER_GLOBE.search(call):
        return None
    unnamed = " ".join(each for each in parameters if "=" not in each and ":" not in each)
    # Any template may take two numbers.
    is_point = _NAMED.search(name) or "N" in unnamed or "S" in unnamed or _is_beside_title(call)
    return (_point(unnamed, lang) if is_point else None) or _of_axes(_named(parameters), lang)


def _of_infobox(template: str, parameters: Sequence[str], lang: str) -> Point | None:
    named = _named(parameters)
    if any(map(_OTHER_GLOBE.search, parameters)):
        return None
    for value in (value for name, value in named.items() if _NAMED.fullmatch(name)):
        call = _CALL.match(value)
        if point := _of_call(call[1], lang) if call else _point(value, lang):
            return point
    return _of_axes(named, lang, needs_sides=_FOR_ONE_COUNTRY.search(template) is not None)


def _of_axes(named: dict[str, str], lang: str, needs_sides: bool = False) -> Point | None:
    """From a parameter for each axis, or for each of its degrees, minutes, seconds and hemisphere."""
    given = {part: value for name, value in named.items() if (part := _part_named(name))}
    angles = []
    for axis, usual in enumerate("NE"):
        degrees, minutes, seconds, side = (given.get((axis, unit), "") for unit in range(len(_UNITS)))
        # Minutes without a hemisphere are north and east only under the names that location maps use.
        is_doubtful = needs_sides or (minutes and "latdeg" not in named)
        if not degrees or (is_doubtful and not (side or degrees.startswith("-") or degrees[-1].isalpha())):
            return None
        angle = " ".join([degrees, minutes or "0" * bool(seconds), seconds, side])
        angles.append(angle if angle.rstrip()[-1].isalpha() else f"{angle} {usual}")
    return _point(" ".join(angles), lang)


@lru_cache(4096)
def _part_named(name: str) -> tuple[int, int] | None:
    """The axis and the unit that a parameter gives."""
    parts = ((axis, unit, each) for axis, units in enumerate(_PARAMETERS) for unit, each in enumerate(units))
    return next(((axis, unit) for axis, unit, pattern in parts if pattern.fullmatch(name)), None)


def _point(text: str, lang: str) -> Point | None:
    """`57 18 22 N 4 27 32 W` or `57.3 -4.45`, with any marks between."""
    match = _POINT.fullmatch(" ".join(_SEPARATORS.sub(" ", text.replace("−", "-")).upper().split()))
    if not match:
        return None
    latitude, north, longitude, east = match.groups()[:4] if match[1] else match.groups()[4:]
    is_west = east == "W" or (east == "O" and lang not in _OST_LANGUAGES)
    point = _degrees(latitude, north == "S"), _degrees(longitude, is_west)
    return point if abs(point[0]) <= 90 and abs(point[1]) <= 180 and any(point) else None


def _degrees(angle: str, is_negative: bool) -> float:
    numbers = [abs(float(each.replace(",", "."))) for each in _NUMBERS.findall(angle)]
    size = round(sum(number / 60**place for place, number in enumerate(numbers)), 6)
    return -size if is_negative or angle.startswith("-") else size


def _named(parameters: Sequence[str]) -> dict[str, str]:
    """The parameters that have a name and a value. Names are in lower case, without spaces or dashes."""
    pairs = (each.partition("=")[::2] for each in parameters)
    return {_plain(name): stripped for name, value in pairs if (stripped := value.strip())}


@lru_cache(2**14)
def _plain(name: str) -> str:
    return re.sub(r"[\s_-]", "", name).lower()


def _templates(text: str) -> Iterator[list[str]]:
    """The name and the parameters of each template that is inside no other."""
    depth, start, parts = 0, 0, []
    for mark in _MARKUP.finditer(text):
        if depth == 1 and mark[0] in ("|", "}}"):
            parts.append(text[start : mark.start()])
            start = mark.end()
            if mark[0] == "}}":
                yield parts
        elif depth == 0:
            start, parts = mark.end(), []
        depth = max(depth + (mark[0] in ("{{", "[[")) - (mark[0] in ("}}", "]]")), 0)

"""What the name of a dump file says about it."""

import re
from dataclasses import dataclass
from typing import Literal

Role = Literal["pages", "page_props", "siteinfo", "langlinks", "geo_tags"]
SIDE_FILES: tuple[Role, ...] = ("page_props", "siteinfo", "langlinks", "geo_tags")

_PACKED = re.compile(r"(?i)\.(bz2|gz)$|(?<=\.xml)\.(7z|zst|xz|zip)$")
_ORIGIN = re.compile(
    r"(?P<wiki>[a-z0-9_]+wik[a-z]+)(?:-(?P<date>\d{4}-?\d\d-?\d\d|latest|\w+(?=-(page|siteinfo|langlinks|geo))))?(?![a-z])"
)
_ROLES: dict[Role, re.Pattern[str]] = {
    "page_props": re.compile(r"(^|[-_.])page_props\.sql$"),
    "langlinks": re.compile(r"(^|[-_.])langlinks\.sql$"),
    "geo_tags": re.compile(r"(^|[-_.])geo_tags\.sql$"),
    "siteinfo": re.compile(r"(^|[-_.])siteinfo(2-namespacesv2)?\.json$"),
    "pages": re.compile(r"\.xml(-p\d+p\d+)?$"),
}
_XML_WITHOUT_CURRENT_TEXT = re.compile(r"-(stub-|abstract|pages-logging|pages-meta-history|rss\.xml)")
_MONTHLY = re.compile(
    r"-(?P<series>pages-(?:articles(?:-multistream)?|meta-current))(?P<number>\d*)"
    r"\.xml(?:-p(?P<first>\d+)p(?P<last>\d+))?"
)
_CONTENT = re.compile(r"-p(?P<first>\d+)p(?P<last>\d+)\.xml")


@dataclass(frozen=True)
class DumpName:
    """A file name, taken apart. Whatever the name does not say is None."""

    stem: str
    """The name without a suffix such as `.bz2`, so that a file and its unpacked copy have the same stem."""
    role: Role | None
    wiki: str | None = None
    date: str | None = None
    series: str | None = None
    """Which of Wikimedia's several exports of the same pages this belongs to, such as `pages-articles`."""
    is_part: bool = False
    page_ids: tuple[int, int] | None = None
    number: int | None = None
    """Of a monthly dump's part. Several files may share one."""


def parse_name(name: str) -> DumpName:
    """Take a file name apart.

    >>> name = parse_name("enwiki-20240801-pages-articles-multistream1.xml-p1p41242.bz2")
    >>> name.role, name.wiki, name.date, name.page_ids
    ('pages', 'enwiki', '20240801', (1, 41242))
    """
    stem = _PACKED.sub("", name)
    lower = stem.lower()
    if stem.startswith("."):
        return DumpName(stem, None)
    role = next((role for role, pattern in _ROLES.items() if pattern.search(lower)), None)
    origin = _ORIGIN.match(lower)
    if not origin:
        return DumpName(stem, role)
    wiki, date = origin["wiki"], origin["date"] and origin["date"].replace("-", "")
    rest = lower[origin.end() :]
    if _XML_WITHOUT_CURRENT_TEXT.search(rest):
        return DumpName(stem, None, wiki, date)
    export = _MONTHLY.fullmatch(rest) or _CONTENT.fullmatch(rest)
    if not export:
        return DumpName(stem, role, wiki, date)
    fields = export.groupdict()
    page_ids = (int(fields["first"]), int(fields["last"])) if fields["first"] else None
    number = int(fields["number"]) if fields.get("number") else None
    series = fields.get("series", "content")
    return DumpName(stem, role, wiki, date, series, bool(page_ids or number), page_ids, number)


def part_order(name: str) -> list[str | int]:
    """A sort key that puts part 2 before part 10."""
    return [int(piece) if i % 2 else piece for i, piece in enumerate(re.split(r"(\d+)", name.lower()))]


def database_name(lang: str) -> str:
    """Wikimedia's name for a Wikipedia. That of `be-tarask` dates from before its code changed."""
    return {"be-tarask": "be_x_old"}.get(lang, lang.replace("-", "_")) + "wiki"

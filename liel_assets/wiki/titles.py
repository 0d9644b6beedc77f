"""How MediaWiki turns the target of a link into a title."""

import re
from enum import IntEnum

from liel_assets.text.titles import capitalise, tidy
from liel_assets.wiki.site import CATEGORY_NAMESPACE, FILE_NAMESPACE, Site, prefix_key

MAX_TITLE_BYTES = 255
_MAX_TARGET_CHARACTERS = 1000  # with its section; bounds the prefixes that are stripped
_ILLEGAL = re.compile(r"[<>\[\]{}|\x00-\x1f\x7f\ufffd]|%[0-9A-Fa-f]{2}|&[A-Za-z0-9]+;")
_URL = re.compile(r"(?:https?:|ftp:)?//", re.IGNORECASE)


class LinkKind(IntEnum):
    """What a link does."""

    ARTICLE = 0
    CATEGORY = 1  # puts its page in a category, and shows nothing
    HIDDEN = 2  # an image
    TEXT = 3  # shows its text, but leads to no article
    LANGUAGE = 4  # names the same page in another language, as `en:Title`, and shows nothing


def parse_target(target: str, site: Site) -> tuple[LinkKind, str]:
    """What a link to `target` does, and the title of its article or the name of its category."""
    title = tidy(target)
    if len(title) > _MAX_TARGET_CHARACTERS or _URL.match(title):
        return LinkKind.TEXT, ""
    inline = title.startswith(":")
    if inline:
        title = title[1:].lstrip(" ")
    kind, namespace = LinkKind.ARTICLE, ""
    prefix, colon, rest = title.partition(":")
    if colon:
        prefix = prefix_key(prefix.rstrip(" "))
        number = site.namespaces.get(prefix)
        if number in site.content_namespaces:
            namespace, title = f"{site.content_namespaces[number]}:", rest.lstrip(" ")
        elif number == CATEGORY_NAMESPACE and not inline:
            kind, title = LinkKind.CATEGORY, rest.lstrip(" ")
        elif number is not None:
            return LinkKind.HIDDEN if number == FILE_NAMESPACE and not inline else LinkKind.TEXT, ""
        elif prefix == site.own_prefix or (prefix, site.own_prefix) == ("w", "en"):
            return parse_target(f":{rest}", site)
        elif prefix in site.languages:
            return (LinkKind.TEXT, "") if inline else (LinkKind.LANGUAGE, f"{prefix}:{rest.lstrip()}")
        elif prefix in site.interwikis:
            return LinkKind.TEXT, ""
    title = title.partition("#")[0].rstrip(" ")
    if (
        not title
        or title[0] == ":"
        or _ILLEGAL.search(title)
        or len(title.encode(errors="replace")) > MAX_TITLE_BYTES
    ):
        return LinkKind.HIDDEN if kind == LinkKind.CATEGORY else LinkKind.TEXT, ""
    return kind, namespace + (capitalise(title, site.lang) if site.capitalises else title)


def section_in(target: str) -> str:
    """The section that a link's target names, if any. The `#` of an HTML entity starts none."""
    return tidy(target).partition("#")[2] if "#" in target else ""

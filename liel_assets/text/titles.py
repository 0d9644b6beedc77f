"""Titles as MediaWiki writes them, and their addresses."""

import html
import re
from html.entities import html5
from urllib.parse import quote, unquote

from liel_assets.text.characters import normalised

DOTTED_I_LANGUAGES = ("tr", "az", "kaa")
"""Their capital of i is İ, and I is that of ı."""
_ENTITY = re.compile(r"&(?:#\w{1,8};|(\w{1,32};))")
_DIRECTION_MARKS = re.compile("[\u200e\u200f\u202a-\u202e]")
_SAFE = ";@$!*(),/~:"
_PLAIN_PATH = re.compile(rf"[\w.{_SAFE}-]*", re.ASCII)  # as most are, and `quote` is slow
_SPACES = re.compile("[ _\xa0\u1680\u180e\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]+")


def tidy(target: str) -> str:
    """Decode a target and settle its white space."""
    if "%" in target:
        target = unquote(target)
    if "&" in target:
        # `html.unescape` alone would also take names that only start like an entity, as in "Barnes&noble".
        target = _ENTITY.sub(lambda at: html5.get(at[1], at[0]) if at[1] else html.unescape(at[0]), target)
    if not target.isascii():
        target = _DIRECTION_MARKS.sub("", normalised("NFC", target))
    is_tidy = target.isascii() and "_" not in target and "  " not in target
    return (target if is_tidy else _SPACES.sub(" ", target)).strip(" ")


def capitalise(title: str, lang: str = "") -> str:
    """Upper-case the first letter, where MediaWiki would: not ß, and not Georgian."""
    first = "İ" if title[:1] == "i" and lang in DOTTED_I_LANGUAGES else title[:1].upper()
    return title if len(first) != 1 or "\u10d0" <= title[0] <= "\u10ff" else first + title[1:]


def wikipedia_url(lang: str) -> str:
    """What comes before a title in its address on Wikipedia."""
    return f"https://{lang}.wikipedia.org/wiki/"


def article_url(prefix: str, title: str) -> str:
    """The address of an article, or nothing if its wiki has no `prefix`."""
    path = title.replace(" ", "_")
    return prefix and prefix + (path if _PLAIN_PATH.fullmatch(path) else quote(path, safe=_SAFE))

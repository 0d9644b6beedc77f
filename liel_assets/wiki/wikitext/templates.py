"""The few templates that matter without being expanded. Names are lower case."""

from typing import NamedTuple

import polars as pl


class Wrapper(NamedTuple):
    """A template that shows one of its parameters, counted from 1, and may link to it."""

    parameter: int
    links: bool = False


_TEXT = ("nowrap", "nobr", "nobreak", "small", "smaller", "big", "em", "strong", "sic", "abbr", "versalita")
_NUMBERS = ("convert", "cvt", "val", "esd")
_LOCAL_TITLE_FIRST = ("ill", "interlanguage link", "le", "ilh", "仮リンク")
_LINK_LANGUAGES = ("en", "ja", "de", "fr", "es", "it", "ko", "ru", "pt", "nl", "pl", "sv", "ar", "vi", "th")

WRAPPERS = {
    **dict.fromkeys(_TEXT + _NUMBERS, Wrapper(1)),
    **dict.fromkeys(("lang", "transl", "transliteration"), Wrapper(2)),
    **dict.fromkeys(_LOCAL_TITLE_FIRST, Wrapper(1, links=True)),
    **{f"link-{lang}": Wrapper(1, links=True) for lang in _LINK_LANGUAGES},
    **dict.fromkeys(("tsl", "translink"), Wrapper(3, links=True)),
}
FORMATNUM = "formatnum:"

_DISAMBIGUATION_WORDS = (
    "disambiguation|desambiguación|desambiguação|desambiguació|disambigua|homonymie|begriffsklärung|"
    "doorverwijspagina|ujednoznacznienie|rozcestník|förgrening|olika betydelser|täsmennyssivu|egyértelműsítő lap|"
    "неоднозначность|значения|значення|пояснение|توضيح|ابهام‌زدایی|פירושונים|định hướng|anlam ayrımı|"
    "消歧[义義]|曖昧さ回避|동음이의"
)
_DISAMBIGUATION_TEMPLATES = (
    r"d[ie]sambig|disamb|dab|(hn|geo|number|math|road|school|hospital)dis|(hn|disambig)\w*-cleanup|aimai|分歧[页頁]?|"
    r"[\w -]+ disambig(uation)?|disambiguation cleanup"
)
DISAMBIGUATION_TITLE = f"(?i)[(（]({_DISAMBIGUATION_WORDS})[)）]$"
_LOCAL_ABBREVIATIONS = {"es": "|des", "nl": "|dp"}


def is_disambiguation_template(name: pl.Expr, lang: str) -> pl.Expr:
    """Whether a template of this name marks its page as a disambiguation page."""
    local = _LOCAL_ABBREVIATIONS.get(lang, "")
    family = name.str.contains(f"^({_DISAMBIGUATION_WORDS}|{_DISAMBIGUATION_TEMPLATES}{local})$")
    return family & ~name.str.contains("^(italic|r) ")

"""The templates and titles that mark a disambiguation page or a place. Names are lower case."""

import re

import polars as pl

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

# Wikis copy these templates and parameters from each other, under much the same names.
_COORDINATES = re.compile(
    r"[{|]\s*+(?:[Cc]oord|[Kk]oord|[Кк]оорд|lat(?:d|_deg|_d|itud\w*)?\s*=\s*-?\d|[Шш]ирота\s*=\s*-?\d)(?!\w*\s*=\s*[|}])"
)
_INFOBOX_CHARACTERS = 3000


def has_coordinates(wikitext: str) -> bool:
    """Whether the top of a page, where its infobox is, places its subject on the map."""
    return _COORDINATES.search(wikitext, 0, _INFOBOX_CHARACTERS) is not None


def is_disambiguation_template(name: pl.Expr, lang: str) -> pl.Expr:
    """Whether a template of this name marks its page as a disambiguation page."""
    local = _LOCAL_ABBREVIATIONS.get(lang, "")
    family = name.str.contains(f"^({_DISAMBIGUATION_WORDS}|{_DISAMBIGUATION_TEMPLATES}{local})$")
    return family & ~name.str.contains("^(italic|r) ")

"""The templates and titles that mark a disambiguation page. Names are lower case."""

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


def is_disambiguation_template(name: pl.Expr, lang: str) -> pl.Expr:
    """Whether a template of this name marks its page as a disambiguation page."""
    local = _LOCAL_ABBREVIATIONS.get(lang, "")
    family = name.str.contains(f"^({_DISAMBIGUATION_WORDS}|{_DISAMBIGUATION_TEMPLATES}{local})$")
    return family & ~name.str.contains("^(italic|r) ")

"""Titles in a wiki's other script or regional wording, under which MediaWiki also finds a page."""

from collections.abc import Callable

from liel_assets.wiki.site import has_script_variants

_SERBIAN = (
    "абвгдђежзијклљмнњопрстћуфхцчџш",
    "a b v g d đ e ž z i j k l lj m n nj o p r s t ć u f h c č dž š",
)
_KAZAKH = (
    "аәбвгғдеёжзийкқлмнңоөпрстуұүфхһцчшщъыіьэюя",
    "a ä b v g ğ d e yo j z ï ý k q l m n ñ o ö p r s t w u ü f x h c ç ş şş ʺ ı i ʹ é yw ya",
)
_ALPHABETS = {"sr": _SERBIAN, "sh": _SERBIAN, "kk": _KAZAKH}


def title_converter(lang: str) -> Callable[[str], str] | None:
    """Gives a Cyrillic title in Latin letters, or a Taiwanese one in the mainland's words: 滑鼠 as 鼠标."""
    if has_script_variants(lang):
        from opencc import OpenCC

        return OpenCC("tw2sp").convert
    if lang not in _ALPHABETS:
        return None
    cyrillic, latin = _ALPHABETS[lang]
    letters = dict(zip(cyrillic, latin.split(), strict=True))
    letters |= {letter.upper(): other.capitalize() for letter, other in letters.items()}
    table = str.maketrans(letters | {"І": "İ"})
    return lambda title: title.translate(table)

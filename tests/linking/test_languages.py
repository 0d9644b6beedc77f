"""`auto` gives each document to the Wikipedia of its language, or to none."""

import polars as pl
import pytest

from liel_assets import LielError, Linker
from liel_assets.sample import EXAMPLES

RUSSIAN = "Вчера вечером мы приехали из Omaha и долго гуляли по старому городу, пока не стемнело."


@pytest.fixture(scope="module")
def auto(sample_home):
    return Linker.open("auto", sample_home)


def test_each_text_gets_the_links_of_its_own_language(auto, sample_home):
    cases = [(lang, examples[number].text) for number in (0, 1) for lang, examples in EXAMPLES.items()]
    linked = auto.link_many(text for _, text in cases)
    assert [each.to_dict() for each in linked] == [
        Linker.open(lang, sample_home).link(text).to_dict() for lang, text in cases
    ]


@pytest.mark.parametrize("lang", ["es", "zh"])
def test_a_page_is_judged_by_its_text_and_not_its_markup(auto, lang):
    text, style = (
        EXAMPLES[lang][0].text,
        "a:link { color: black; text-decoration: none } /* for the top of it */" * 99,
    )
    pages = [
        f"<html><head><style>{style}</style></head><body><p>{text}</p></body></html>",
        f"![](data:image/png;base64,{'of/the+' * 400}) {text}",
        text.encode("ascii", "xmlcharrefreplace").decode(),
    ]
    assert [each.kb for each in auto.link_many(pages)] == [lang] * 3


def test_a_documents_own_language_decides(auto):
    text = EXAMPLES["en"][0].text
    linked = auto.link_many({"text": text, "lang": lang} for lang in ("ES_mx", "zh-Hant", "und", None, "fr"))
    assert [each.kb for each in linked] == ["es", "zh", "en", "en", None]


def test_a_text_in_another_language_says_so_and_is_not_linked(auto):
    linked = auto.link(RUSSIAN).to_dict()
    assert (linked["mentions"], linked["kb"]) == ([], None)
    assert "none of the built languages (en, es, zh)" in linked["warning"]
    assert [link.title for link in auto.link(RUSSIAN, [(29, 34)])] == [None]
    with pytest.warns(UserWarning, match="none of the built languages"):
        assert auto.link_frame(pl.DataFrame({"text": [RUSSIAN]})).is_empty()
    assert auto.link("").warning is None


def test_what_needs_one_language_says_so(auto, sample_home, tmp_path):
    with pytest.raises(LielError, match="Name one of en, es, zh"):
        auto.entity("Omaha")
    with pytest.raises(LielError, match="one knowledge base"):
        Linker.open("auto", sample_home, release="1")
    with pytest.raises(LielError, match="No Wikipedia is built"):
        Linker.open("auto", tmp_path)

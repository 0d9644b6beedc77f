from dataclasses import replace

import pytest

from liel_assets.wiki.titles import LinkKind, parse_target
from tests.wiki.sites import site_of

ENGLISH, SPANISH = site_of("en"), site_of("es")


@pytest.mark.parametrize(
    ("target", "title"),
    [
        ("mars", "Mars"),
        (" new_ York\xa0\u3000city_", "New York city"),
        ("Caf%C3%A9", "Café"),
        ("100% Love", "100% Love"),
        ("Cafe\u0301", "Café"),
        ("AT&amp;T", "AT&T"),
        ("1914&ndash;18 &#x41;&#66;", "1914–18 AB"),
        ("Barnes&noble", "Barnes&noble"),
        ("\u200eMars\u200f", "Mars"),
        (": mars", "Mars"),
        ("Mars #Orbit [1]", "Mars"),
        ("Star Trek: Voyager", "Star Trek: Voyager"),
        ("en:mars", "Mars"),
        ("w:mars", "Mars"),
        ("W:en:mars", "Mars"),
        ("ß", "ß"),
        ("ñu", "Ñu"),
        ("თბილისი", "თბილისი"),
        ("é" * 127, "É" + "é" * 126),
    ],
)
def test_titles_of_articles(target, title):
    assert parse_target(target, ENGLISH) == (LinkKind.ARTICLE, title)


@pytest.mark.parametrize(
    "target",
    [
        *("", " ", "#Notes", "::Mars", "a<b", "a{b}", "a\nb", "a%7Cb", "é" * 128, "Q&notes;", "%2541"),
        *(":Category:Lakes", ":File:A.png", ":fr:Paris", "Talk:Mars", "user talk : X", "WP:NPOV"),
        *("wikt:red", "Commons:Mars", "https://example.org", "//example.org"),
        pytest.param("en:" * 5000 + "Mars", id="endless prefixes"),
    ],
)
def test_links_that_show_text_but_lead_to_no_article(target):
    assert parse_target(target, ENGLISH) == (LinkKind.TEXT, "")


@pytest.mark.parametrize("target", ["File:A.png", "image : A.png", "Category:"])
def test_links_that_show_nothing(target):
    assert parse_target(target, ENGLISH) == (LinkKind.HIDDEN, "")


def test_a_language_link_keeps_its_language_and_title():
    assert parse_target("ZH-YUE : 香港", ENGLISH) == (LinkKind.LANGUAGE, "zh-yue:香港")


@pytest.mark.parametrize("target", ["Categoría:Ríos", "CATEGORÍA _: ríos", "Category:ríos#x"])
def test_categories_go_by_local_and_canonical_names(target):
    assert parse_target(target, SPANISH) == (LinkKind.CATEGORY, "Ríos")


def test_prefixes_depend_on_the_wiki():
    assert parse_target("anexo: ríos", SPANISH) == (LinkKind.ARTICLE, "Anexo:Ríos")
    assert parse_target("anexo: ríos", ENGLISH) == (LinkKind.ARTICLE, "Anexo: ríos")
    assert parse_target("w:Mars", SPANISH) == (LinkKind.TEXT, "")


def test_a_case_sensitive_wiki_keeps_the_first_letter():
    assert parse_target("iPod", replace(ENGLISH, capitalises=False)) == (LinkKind.ARTICLE, "iPod")

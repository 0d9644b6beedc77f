"""The language and the addresses of an export that is not a Wikipedia's."""

from pathlib import Path

import pytest
from lxml import etree

from liel_assets import LielError
from liel_assets.text.characters import decode
from liel_assets.text.titles import article_url
from liel_assets.wiki.siteinfo import read_site
from liel_assets.wiki.wikitext.parser import WikitextParser


def site(name, base="", xml_lang="en", language=None):
    about = f"<siteinfo><dbname>dewiki</dbname><base>{base}</base></siteinfo>"
    header = f'<mediawiki xml:lang="{xml_lang}">{about}</mediawiki>'
    return read_site(etree.fromstring(header), name, Path("dump.xml"), None, language)


@pytest.mark.parametrize(
    ("base", "url"),
    [
        ("https://saga.example.org/wiki/Main_Page", "https://saga.example.org/wiki/R%26D_lab"),
        ("https://example.org/es/wiki/Project:Home/Start", "https://example.org/es/wiki/R%26D_lab"),
        ("http://intranet/w/index.php?title=Main_Page", "http://intranet/w/index.php?title=R%26D_lab"),
        ("http://intranet/wiki/index.php/Main_Page", "http://intranet/wiki/index.php/R%26D_lab"),
        ("//example.org/Main_Page", "https://example.org/R%26D_lab"),
        ("javascript:alert(1)//wiki/Main_Page", ""),
    ],
)
@pytest.mark.parametrize("name", ["saga", "en"])
def test_urls_follow_the_base_under_any_name(name, base, url):
    assert article_url(site(name, base).article_url, "R&D lab") == url


def test_only_a_wikipedia_has_urls_without_a_base():
    assert (site("de").article_url, site("saga").article_url) == ("https://de.wikipedia.org/wiki/", "")


def test_the_language_is_the_declared_one_unless_it_is_given():
    base = "https://example.org/wiki/Start"
    assert site("saga", base, "pt-BR").lang == "pt"
    assert site("saga", base, "en", language="fr").lang == "fr"
    with pytest.raises(LielError, match="--language"):
        site("saga", base, "")


@pytest.mark.parametrize(
    ("wikitext", "prose", "links"),
    [
        ("In [[Lives in::Karsh Keep|Greyhold]].", "In Greyhold.", [("Karsh Keep", "Greyhold")]),
        ("Two [[keeps:: hound]]s.", "Two hounds.", [("Hound", "hounds")]),
        ("In [[Lives in::Rules::Karsh Keep]].", "In Karsh Keep.", [("Karsh Keep", "Karsh Keep")]),
        ("In [[Seen in::Saga: Dawn]].", "In Saga: Dawn.", [("Saga: Dawn", "Saga: Dawn")]),
        ("Its [[Population::1,200]] or [[Area::3|three]].", "Its 1,200 or three.", []),
        ("At [[Site::https://example.org]].", "At https://example.org.", []),
        ("See [[Karsh Keep|a::b]].", "See a::b.", [("Karsh Keep", "a::b")]),
    ],
)
def test_a_semantic_property_links_to_its_value(wikitext, prose, links):
    parsed = WikitextParser(site("saga", "https://example.org/wiki/Start")).parse([wikitext])
    assert (decode(parsed.prose.codes).strip(), parsed.links.select("target", "text").rows()) == (
        prose,
        links,
    )


def test_two_colons_are_part_of_a_wikipedias_title():
    parsed = WikitextParser(site("de", "https://de.wikipedia.org/wiki/Start")).parse(["[[Code::Blocks]]"])
    assert parsed.links.select("target", "text").rows() == [("Code::Blocks", "Code::Blocks")]

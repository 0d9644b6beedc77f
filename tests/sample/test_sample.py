"""The exports are read back with lxml and mwparserfromhell, not with liel's own parser."""

from collections import defaultdict
from typing import NamedTuple

import mwparserfromhell
import pytest
from lxml import etree

from liel_assets.errors import LielError
from liel_assets.sample import EXAMPLES, LANGUAGES, write_dump

XMLNS = {None: "http://www.mediawiki.org/xml/export-0.11/"}
DISAMBIGUATION_TEMPLATES = ["disambiguation", "disambig", "desambiguación", "消歧义", "消歧義"]


class Wiki(NamedTuple):
    lang: str
    root: etree._Element
    articles: dict
    disambiguations: dict
    redirects: dict


@pytest.fixture(scope="module", params=LANGUAGES)
def wiki(request, tmp_path_factory):
    path = write_dump(request.param, tmp_path_factory.mktemp("sample") / "dump.xml")
    wiki = Wiki(request.param, etree.parse(path).getroot(), {}, {}, {})
    for page in wiki.root.findall("page", XMLNS):
        title = page.findtext("title", namespaces=XMLNS)
        code = mwparserfromhell.parse(page.findtext("revision/text", namespaces=XMLNS))
        if (redirect := page.find("redirect", XMLNS)) is not None:
            wiki.redirects[title] = redirect.get("title")
        elif any(template.name.matches(DISAMBIGUATION_TEMPLATES) for template in code.filter_templates()):
            wiki.disambiguations[title] = code
        else:
            wiki.articles[title] = code
    return wiki


def target_of(link, wiki):
    title = str(link.title)
    title = title[0].upper() + title[1:]
    return wiki.redirects.get(title, title)


def linking_articles(wiki):
    """Map (lower-case link text, target) to the articles that hold such a link."""
    sources = defaultdict(set)
    for title, code in wiki.articles.items():
        for link in code.filter_wikilinks():
            sources[str(link.text or link.title).lower(), target_of(link, wiki)].add(title)
    return sources


def test_header_names_the_wiki(wiki):
    assert wiki.root.findtext("siteinfo/dbname", namespaces=XMLNS) == f"{wiki.lang}wiki"
    category = wiki.root.findtext("siteinfo/namespaces/namespace[@key='14']", namespaces=XMLNS)
    assert all(f"[[{category}:" in code for code in wiki.articles.values())


@pytest.mark.parametrize("field", ["id", "title"])
def test_pages_are_distinct(wiki, field):
    values = [element.text for element in wiki.root.findall(f"page/{field}", XMLNS)]
    assert len(set(values)) == len(values) > 80


def test_redirects_lead_to_articles(wiki):
    assert len(wiki.redirects) >= 15
    assert set(wiki.redirects.values()) <= set(wiki.articles)


def test_markup_is_balanced(wiki):
    for title, code in wiki.articles.items():
        assert not any("[[" in text or "]]" in text or "{{" in text for text in code.filter_text()), title


def test_each_sense_is_linked_by_its_short_name_from_four_articles(wiki):
    sources = linking_articles(wiki)
    assert len(wiki.disambiguations) >= 5
    for title, code in wiki.disambiguations.items():
        name = title.partition(" (")[0].lower()
        listed = {target_of(link, wiki) for link in code.filter_wikilinks()}
        senses = listed & set(wiki.articles)
        counts = {sense: len(sources[name, sense]) for sense in senses}
        assert len(counts) >= 2, title
        assert min(counts.values()) >= 4, counts


def test_examples_are_new_sentences_with_two_senses_of_one_name(wiki):
    first, second = EXAMPLES[wiki.lang]
    assert first.name == second.name
    assert first.title != second.title
    sources = linking_articles(wiki)
    for text, name, title in (first, second):
        assert text.count(name) == 1
        assert title in wiki.articles
        assert len(sources[name.lower(), title]) >= 4
        assert not any(text in code.strip_code() for code in wiki.articles.values())


def test_spanish_list_is_in_the_anexo_namespace(tmp_path):
    root = etree.parse(write_dump("es", tmp_path / "es.xml"))
    titles = root.xpath("//m:page[m:ns != 0]/m:title/text()", namespaces={"m": XMLNS[None]})
    assert titles == ["Anexo:Ciudades de Argentina"]
    assert root.xpath("count(//m:page[m:ns = 104])", namespaces={"m": XMLNS[None]}) == 1


def test_same_bytes_every_time(tmp_path):
    first, second = (write_dump("zh", tmp_path / name).read_bytes() for name in ("a.xml", "b.xml"))
    assert first == second


def test_unknown_language_lists_the_choices(tmp_path):
    with pytest.raises(LielError, match="en, es, zh"):
        write_dump("fr", tmp_path / "fr.xml")

import gzip
import json
from pathlib import Path

import pytest
from lxml import etree

from liel_assets import LielError
from liel_assets.wiki.siteinfo import read_site
from liel_assets.wiki.titles import LinkKind, parse_target
from liel_assets.wiki.wikitext.parser import WikitextParser
from tests.wiki.sites import site_of


def link_text(site, wikitext):
    return WikitextParser(site).parse([wikitext]).links["text"].item()


def read_header(dbname, xml_lang, lang):
    header = f'<mediawiki xml:lang="{xml_lang}"><siteinfo><dbname>{dbname}</dbname></siteinfo></mediawiki>'
    return read_site(etree.fromstring(header), lang, Path("dump.xml"), None)


@pytest.mark.parametrize("header", [("zh_yuewiki", "yue", "zh-yue"), ("my_wiki", "de", "de")])
def test_the_language_is_that_of_the_database_name_else_the_declared_one(header):
    assert read_header(*header).lang == header[2]


def test_simple_is_in_english_but_is_not_the_english_wikipedia():
    site = read_header("simplewiki", "en", "simple")
    assert (site.lang, site.article_url) == ("en", "https://simple.wikipedia.org/wiki/")
    kinds = [parse_target(target, site)[0] for target in ("simple:Sun", "en:Sun", ":en:Sun", "w:Sun")]
    assert kinds == [LinkKind.ARTICLE, LinkKind.LANGUAGE, LinkKind.TEXT, LinkKind.TEXT]


@pytest.mark.parametrize("header", [("simplewiki", "en", "en"), ("my_wiki", "de", "en")])
def test_another_language_is_refused(header):
    with pytest.raises(LielError, match=r"dump\.xml is a dump in the language '(simple|de)', not 'en'"):
        read_header(*header)


@pytest.mark.parametrize(
    ("lang", "alias"), [("es", "Imagen"), ("de", "Bild"), ("zh", "檔案"), ("ru", "Файл")]
)
def test_common_aliases_are_known_without_a_siteinfo_file(lang, alias):
    assert parse_target(f"{alias}:A.png", site_of(lang))[0] == LinkKind.HIDDEN


@pytest.mark.parametrize(
    ("lang", "text"), [("en", "Aa"), ("es", "Aañ"), ("ru", "Aañж"), ("zh", "A"), ("ja", "A")]
)
def test_link_trails_without_a_siteinfo_file(lang, text):
    assert link_text(site_of(lang), "[[A]]añжB") == text


@pytest.mark.parametrize(
    ("trail", "text"),
    [
        ("/^([a-zñ]+)(.*)$/sDu", "Aañ"),
        ("/^()(.*)$/sD", "A"),
        (r"/^([a-z\x{00F1}\x{0436}]+)(.*)$/sDu", "Aañж"),
        (r"/^(\p{L}+)(.*)$/sDu", "AañжB"),
        ("/^((?:[a-zñ]|'(?!'))+)(.*)$/sDu", "Aañ"),
        ("/^((?:[a-z]|ñ|ж)+)(.*)$/sDu", "Aañж"),
    ],
)
def test_link_trails_as_mediawiki_writes_them(tmp_path, trail, text):
    path = tmp_path / "siteinfo.json"
    path.write_text(json.dumps({"query": {"namespaces": {}, "general": {"linktrail": trail}}}))
    assert link_text(site_of("de", path), "[[A]]añжB") == text


@pytest.mark.parametrize(
    ("wikitext", "text"),
    [("«[[Динамо]]»", "Динамо"), ("„[[Динамо (Київ)|Динамо]]“", "Динамо"), ("«[[Шахтар]]ем»", "Шахтарем")],
)
def test_quotation_marks_in_the_ukrainian_trail_and_prefix_stay_outside_a_link(tmp_path, wikitext, text):
    trail = "/^([a-zабвгґдеєжзиіїйклмнопрстуфхцчшщьєюяёъы“»]+)(.*)$/sDu"
    general = {"linktrail": trail, "linkprefixcharset": "„«"}
    (path := tmp_path / "siteinfo.json").write_text(
        json.dumps({"query": {"namespaces": {}, "general": general}})
    )
    parsed = WikitextParser(site_of("uk", path)).parse([wikitext])
    assert parsed.links.select("text", "start", "end").row(0) == (text, 1, 1 + len(text))


@pytest.mark.parametrize(
    "content", [b"", b"[]", b'{"query": {}}', gzip.compress(b'{"query": {}}', mtime=0)[:-9]]
)
def test_a_damaged_siteinfo_file_is_refused(tmp_path, content):
    (tmp_path / "siteinfo.json.gz").write_bytes(content)
    with pytest.raises(LielError, match=r"siteinfo\.json\.gz is not a whole siteinfo file"):
        site_of("en", tmp_path / "siteinfo.json.gz")


@pytest.mark.parametrize(("lang", "content"), [("en", {}), ("es", {104: "Anexo"}), ("zh", {})])
def test_real_siteinfo_files_agree_with_the_built_in_rules(test_data, lang, content):
    real, built_in = site_of(lang, test_data / f"wikimedia/{lang}wiki-siteinfo.json.gz"), site_of(lang)
    assert real.content_namespaces == built_in.content_namespaces == content
    assert link_text(real, "[[A]]añжB") == link_text(built_in, "[[A]]añжB")
    for name, number in real.namespaces.items():
        if number in (6, 14):
            assert parse_target(f"{name}:A", built_in) == parse_target(f"{name}:A", real), name

"""Turn a language's `.wiki` files into a MediaWiki export."""

import re
from collections.abc import Iterator
from pathlib import Path

from lxml import etree
from lxml.builder import ElementMaker

from liel_assets.errors import LielError
from liel_assets.sample.sites import SITES

_SCHEMA = "http://www.mediawiki.org/xml/export-0.11/"
_XML = "{http://www.w3.org/XML/1998/namespace}"
_TIMESTAMP = "2025-01-01T00:00:00Z"
_TITLE_LINE = re.compile(r"^@@ (.+)$", re.MULTILINE)
_REDIRECT = re.compile(r"#\w+ *\[\[([^\]#|]+)")

_tag = ElementMaker(namespace=_SCHEMA, nsmap={None: _SCHEMA})


def write_dump(lang: str, path: Path) -> Path:
    """Write the sample wiki of `lang` to `path` as export XML, with the same bytes every time."""
    if lang not in SITES:
        raise LielError(f"There is no sample wiki in {lang!r}. Choose one of: {', '.join(SITES)}.")
    pages = (
        _page(page_id, title, _namespace(lang, title), wikitext)
        for page_id, (title, wikitext) in enumerate(_read_pages(lang), start=1)
    )
    export = _tag.mediawiki({"version": "0.11", f"{_XML}lang": lang}, _siteinfo(lang), *pages)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(etree.tostring(export, encoding="utf-8", pretty_print=True))
    return path


def _read_pages(lang: str) -> Iterator[tuple[str, str]]:
    for source in sorted((Path(__file__).parent / lang).glob("*.wiki")):
        _, *pieces = _TITLE_LINE.split(source.read_text(encoding="utf-8-sig"))
        for title, wikitext in zip(pieces[::2], pieces[1::2], strict=True):
            yield title.strip(), wikitext.strip()


def _namespace(lang: str, title: str) -> int:
    return next((key for key, name in SITES[lang].namespaces.items() if title.startswith(f"{name}:")), 0)


def _siteinfo(lang: str) -> etree._Element:
    site = SITES[lang]
    namespaces = (
        _tag.namespace(name, key=str(key), case="first-letter") for key, name in site.namespaces.items()
    )
    return _tag.siteinfo(
        _tag.sitename("liel sample (model-written)"),
        _tag.dbname(f"{lang}wiki"),
        _tag.base(f"https://{lang}.wikipedia.org/wiki/{site.main_page}"),
        _tag.generator("liel"),
        _tag.case("first-letter"),
        _tag.namespaces(*namespaces),
    )


def _page(page_id: int, title: str, namespace: int, wikitext: str) -> etree._Element:
    page = _tag.page(_tag.title(title), _tag.ns(str(namespace)), _tag.id(str(page_id)))
    if redirect := _REDIRECT.match(wikitext):
        page.append(_tag.redirect(title=redirect[1]))
    page.append(
        _tag.revision(
            _tag.id(str(page_id)),
            _tag.timestamp(_TIMESTAMP),
            _tag.contributor(deleted="deleted"),
            _tag.origin(str(page_id)),
            _tag.model("wikitext"),
            _tag.format("text/x-wiki"),
            _tag.text(wikitext, {"bytes": str(len(wikitext.encode())), f"{_XML}space": "preserve"}),
            _tag.sha1(),
        )
    )
    return page

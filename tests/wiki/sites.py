"""The rules of a wiki, as read from a small export header."""

from pathlib import Path

from lxml import etree

from liel_assets.wiki.siteinfo import read_site
from tests.building import export_xml

_NAMESPACES = {"es": {6: "Archivo", 14: "Categoría", 104: "Anexo"}}


def site_of(lang, siteinfo=None):
    header = etree.fromstring(export_xml({}, lang, _NAMESPACES.get(lang, {})))
    return read_site(header, lang, Path("dump.xml"), siteinfo)

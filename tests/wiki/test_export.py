import lzma

import pyarrow as pa
import pytest

from liel_assets import LielError
from liel_assets.wiki import export
from liel_assets.wiki.dump_files import find_dump_files
from liel_assets.wiki.export import Page, open_export, parse_chunk
from tests.building import export_xml

PAGES = {"AT&T": "A <page> of 😀 text.\n</page>", "Empty": "", "Bell": "#REDIRECT [[AT&T]]"}
XML = export_xml(PAGES)
EXPECTED = [
    Page(id, title, 0, "AT&T" if id == 3 else None, PAGES[title], 0, id) for id, title in enumerate(PAGES, 1)
]


def read(tmp_path, content):
    (tmp_path / "dump.xml").write_bytes(content)
    with open_export(tmp_path / "dump.xml") as opened:
        return [page for chunk in opened.chunks() for page in parse_chunk(chunk)]


@pytest.mark.parametrize(
    "content",
    [
        XML.encode(),
        XML.encode("utf-8-sig"),
        XML.encode("utf-16"),
        XML.replace("\n", "\r\n").encode(),
        f'\n<?xml version="1.0" encoding="UTF-8"?>\n{XML}\n\n'.encode(),
        f'<?xml version="1.0" encoding="UTF-16"?>\n{XML}'.encode("utf-16"),
        XML.replace("<mediawiki", '<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/"').encode(),
    ],
    ids=["plain", "BOM", "UTF-16", "CRLF", "declaration", "declared UTF-16", "XML namespace"],
)
def test_an_export_reads_alike_however_it_was_saved(tmp_path, content):
    assert read(tmp_path, content) == EXPECTED


def test_chunks_may_end_anywhere(tmp_path, monkeypatch):
    for size in range(XML.index("<page>") + 6, len(XML)):
        monkeypatch.setattr(export, "CHUNK_BYTES", size)
        assert read(tmp_path, XML.encode()) == EXPECTED


@pytest.mark.parametrize(
    ("inside", "redirect", "text"),
    [
        ("<revision><text>old</text></revision><revision><text>new</text></revision>", None, "new"),
        ('<revision><text bytes="0" /></revision>', None, ""),
        ('<revision><text deleted="deleted" /></revision>', None, ""),
        ("<revision><content><text>slot</text></content><text>main</text></revision>", None, "main"),
        ("<redirect/><revision><text>#REDIRECCIÓN [[B|b]]</text></revision>", "B", "#REDIRECCIÓN [[B|b]]"),
        *(
            (f"<revision><text>{text}</text></revision>", redirect, text)
            for text, redirect in {
                "#REDIRECT [[B]] and a remark": "B",
                " #redirect:[[B#c]]": "B#c",
                "#перенаправление [[Б]]\n[[Category:C]]": "Б",
                "#重定向[[乙]]{{R}}": "乙",
                "#पुनर्प्रेषित [[B]]": "B",
                "#Play [[B]]\n#Win": None,
                "#Play [[B]] twice": None,
                "# [[B]]": None,
                "Type #REDIRECT [[B]]": None,
            }.items()
        ),
    ],
)
def test_the_text_is_the_main_slot_of_the_last_undated_revision(inside, redirect, text):
    chunk = f"<pages><page><title>A</title><id>7</id>{inside}</page></pages>"
    assert parse_chunk(chunk.encode()) == [Page(7, "A", None, redirect, text, 0, 0)]


def test_declared_entities_are_not_expanded(tmp_path):
    (tmp_path / "private.txt").write_text("private")
    doctype = f'<!DOCTYPE mediawiki [<!ENTITY x SYSTEM "{(tmp_path / "private.txt").as_uri()}">]>'
    assert read(tmp_path, (doctype + XML.replace("😀", "&x;")).encode()) == [None, *EXPECTED[1:]]


def test_a_page_without_end_is_refused_before_it_fills_memory(tmp_path, monkeypatch):
    monkeypatch.setattr(export, "MAX_PAGE_BYTES", 2**20)
    with pytest.raises(LielError, match="a page of over 1 MB"):
        read(tmp_path, export_xml({"A": "x" * 2**22}).encode())


def test_another_kind_of_file_is_refused(tmp_path):
    with pytest.raises(LielError, match=r"dump\.xml is not a MediaWiki XML export"):
        read(tmp_path, b"<html>404 Not Found</html>")


@pytest.mark.parametrize(
    ("written", "redirect"),
    [("l'eau#Songs", "L'eau#Songs"), ("L&amp;#39;eau", "L'eau"), ("L'eau#", "L'eau"), ("L'eau|#1", "L'eau")],
)
def test_a_redirect_has_the_title_of_its_element_and_the_section_of_its_text(written, redirect):
    inside = f"""<redirect title="L'eau"/><revision><text>#REDIRECT [[{written}]]</text></revision>"""
    [page] = parse_chunk(f"<pages><page><title>A</title><id>7</id>{inside}</page></pages>".encode())
    assert page.redirect == redirect


@pytest.mark.parametrize(
    ("suffix", "start", "command"),
    [
        ("7z", b"7z\xbc\xaf\x27\x1c", "7z x"),
        ("zst", pa.compress(XML.encode(), "zstd", asbytes=True), "zstd -d"),
        ("xz", lzma.compress(XML.encode()), "xz -d"),
    ],
    ids=["7z", "zst", "xz"],
)
def test_an_archive_is_refused_with_the_command_that_unpacks_it(tmp_path, suffix, start, command):
    (tmp_path / f"saga_pages_current.xml.{suffix}").write_bytes(start)
    [part] = find_dump_files(tmp_path).parts
    with (
        pytest.raises(LielError, match=f"Unpack it with `{command}.*current.xml.{suffix}"),
        open_export(part),
    ):
        pass
    part.with_suffix("").write_text(XML, encoding="utf-8")
    assert find_dump_files(tmp_path).parts == (part.with_suffix(""),)

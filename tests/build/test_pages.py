"""Reading dumps, whole and damaged."""

import bz2
import gzip
import re
from itertools import permutations
from random import Random

import pytest

from liel_assets import LielError, Linker
from liel_assets.build.pages import collect_pages, parse_part
from liel_assets.build.task import Settings, Task
from tests.building import Built, export_xml
from tests.random_wiki import RandomWiki

XML = export_xml(RandomWiki().pages).encode()
PACKERS = {"plain": bytes, "bz2": bz2.compress, "gzip": gzip.compress}


def read(tmp_path, dump, lang="en"):
    if isinstance(dump, bytes):
        tmp_path.mkdir(exist_ok=True)
        (tmp_path / "my-dump").write_bytes(dump)
        dump = tmp_path / "my-dump"
    (tmp_path / "pages/parts/0").mkdir(parents=True)
    parse_part(lang, dump, None, tmp_path / "pages/parts/0", Settings(), lambda _: None)
    return collect_pages(Task(lang, tmp_path / "pages", {}), [dump])


@pytest.mark.parametrize("packer", PACKERS)
@pytest.mark.parametrize("kept", [0, 3, 20, 90, 5000, -15, -2])
def test_a_cut_off_dump_is_refused(tmp_path, packer, kept):
    with pytest.raises(LielError, match=r"my-dump is (cut off|not a MediaWiki)"):
        read(tmp_path, PACKERS[packer](XML)[:kept])


@pytest.mark.parametrize("packer", ["bz2", "gzip"])
def test_a_flipped_bit_in_a_packed_dump_is_refused(tmp_path, packer):
    random = Random(0)
    for attempt in range(20):
        packed = bytearray(PACKERS[packer](XML))
        packed[random.randrange(10, len(packed) - 1)] ^= 1 << random.randrange(8)
        with pytest.raises(LielError, match="my-dump"):
            read(tmp_path / str(attempt), bytes(packed))


@pytest.mark.parametrize("damage", ["stream missing", "bad magic", "bad block"])
def test_damage_between_the_streams_of_a_multistream_dump_is_refused(tmp_path, damage):
    streams = [bytearray(bz2.compress(line)) for line in XML.splitlines(keepends=True)]
    if damage == "stream missing":
        streams.pop()
    else:
        streams[30][0 if damage == "bad magic" else 5] ^= 1
    with pytest.raises(LielError, match="my-dump"):
        read(tmp_path, b"".join(streams))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (b"<text>", b"<text>a & b"),
        (b"<text>", b"<text>\xff\x00"),
        (b"</revision>", b""),
        (b"<id>1</id>", b"<id>one</id>"),
        (b"<title>", b"<titel>"),
        (b"</page>", b"</pafe>"),
        (b"<page>", b"<pafe>"),
    ],
)
def test_a_malformed_page_is_skipped_and_counted(tmp_path, old, new):
    lines = XML.splitlines(keepends=True)
    lines[5] = (
        lines[5].replace(b"<id>5</id>", b"<id>1</id>" if b"id" in old else b"<id>5</id>").replace(old, new)
    )
    facts = read(tmp_path, b"".join(lines))
    assert (facts["rows"], facts["skipped_pages"]) == (len(lines) - 3, 1)
    assert "1 malformed" in facts["note"]


def test_a_dump_of_mostly_malformed_pages_is_refused(tmp_path):
    with pytest.raises(LielError, match=r"my-dump is corrupt: 40 of its 64 pages"):
        read(tmp_path, XML.replace(b"<text>", b"<text>&", 40))


@pytest.mark.parametrize("pages", [{}, {"A": "#REDIRECT [[B]]"}, {"Talk:A": "Hello."}])
def test_a_dump_without_articles_is_refused(tmp_path, pages):
    with pytest.raises(LielError, match="my-dump holds no articles"):
        read(tmp_path, export_xml(pages, namespaces={1: "Talk"}).encode())


def test_a_dump_in_another_language_is_refused(tmp_path):
    with pytest.raises(LielError, match=r"my-dump is a dump in the language 'en', not 'es'"):
        read(tmp_path, XML, "es")


def test_a_page_that_occurs_twice_counts_once(tmp_path):
    header, page, footer = export_xml({"Mars": "[[Mars]]"}).splitlines()
    (tmp_path / "dump.xml").write_text(header + page + page + footer)
    built = Built(tmp_path, "en", tmp_path / "dump.xml")
    assert (built.query("SELECT id FROM entities"), built.query("FROM links")) == ([(1,)], [(1, 1, 1)])


@pytest.mark.parametrize(
    ("name", "lang"),
    [
        ("enwiki-head", "en"),
        ("zhwiki-head", "zh"),
        ("arwiki-head", "ar"),
        ("bgwiki-utf16", "bg"),
        ("ltgwiki-complete", "ltg"),
    ],
)
def test_real_dumps_build_with_every_article(test_data, tmp_path, name, lang):
    dump = test_data / f"dumps/{name}.xml.bz2"
    xml = bz2.decompress(dump.read_bytes()).decode("utf-16" if "utf16" in name else "utf-8")
    articles = [page for page in xml.split("<page>") if "<ns>0</ns>" in page and "<redirect" not in page]
    built = Built(tmp_path, lang, dump)
    assert built.facts["pages"]["skipped_pages"] == 0
    ids = {int(re.search(r"<id>(\d+)", page)[1]) for page in articles}
    assert {id for (id,) in built.query("SELECT id FROM entities")} == ids
    [(title,)] = built.query(
        "SELECT title FROM entities WHERE NOT is_disambiguation ORDER BY id DESC LIMIT 1"
    )
    assert title in [each.title for each in Linker(built.index, None).candidates(title)]


def test_of_a_dump_with_every_namespace_only_articles_are_read(test_data, tmp_path):
    facts = read(tmp_path, test_data / "dumps/aawiki-20260101-pages-meta-current.xml.bz2", "aa")
    assert (facts["rows"], facts["articles"], facts["skipped_pages"]) == (2, 1, 0)


@pytest.mark.parametrize(
    ("name", "lang", "cause"),
    [
        ("enwiki-cut-off", "en", "is cut off"),
        ("eswiki-export", "es", "is a dump in the language 'en'"),
    ],
)
def test_real_dumps_that_must_be_refused(test_data, tmp_path, name, lang, cause):
    with pytest.raises(LielError, match=f"{name}.xml.bz2 {cause}"):
        read(tmp_path, test_data / f"dumps/{name}.xml.bz2", lang)


def revision(id, year, text):
    return (
        f"<revision><id>{id}</id><timestamp>{year}-05-01T12:00:00Z</timestamp><text>{text}</text></revision>"
    )


def page(id, title, *revisions):
    return f"<page><title>{title}</title><ns>0</ns><id>{id}</id>{''.join(revisions)}</page>"


def test_a_history_gives_the_newest_revision_in_whatever_order(tmp_path):
    # An imported revision has a higher id than those that were written after it.
    imported, same_time = revision(9, 2001, "[[Old]]"), revision(2, 2020, "[[Old]]")
    pages, expected = [page(1, "Old", imported), page(2, "New", imported)], []
    for number, order in enumerate(permutations([imported, same_time, revision(3, 2020, "[[New]]")]), 1):
        pages.append(page(10 + number, f"Whole {number}", *order))
        pages += [page(20 + number, f"Repeated {number}", each) for each in order]
        expected += [(10 + number, f"Whole {number}"), (20 + number, f"Repeated {number}")]
    pages += [page(30, "Moved", imported), page(30, "Renamed", revision(4, 2021, "[[New]]"))]
    pages += [page(31, "Moved", revision(5, 2000, "[[New]]"))]
    pages += [page(40, "Made again", imported), page(41, "Made again", revision(6, 2021, "[[New]]"))]
    expected += [(30, "Renamed"), (31, "Moved"), (41, "Made again")]
    (tmp_path / "dump.xml").write_text(
        export_xml({}).replace("</mediawiki>", "".join(pages) + "</mediawiki>")
    )
    built = Built(tmp_path, "en", tmp_path / "dump.xml")
    links = built.query("SELECT id, title, target_id FROM links JOIN entities ON source_id = id WHERE id > 2")
    assert sorted(links) == sorted((*each, 2) for each in expected)


def test_articles_with_empty_text_are_counted_and_reported(tmp_path):
    pages = {"Mars": "Red.", "Moved": "", "Hidden": "?", "Talk:Mars": "", "Ares": "#REDIRECT [[Mars]]"}
    xml = export_xml(pages, namespaces={1: "Talk"}).replace("<text>?</text>", '<text deleted="deleted" />')
    xml = xml.replace("<text></text>", '<text bytes="0" />').replace("#REDIRECT [[Mars]]", "")
    facts = read(tmp_path, xml.encode())
    assert (facts["articles"], facts["empty_pages"]) == (3, 2)
    assert facts["note"].startswith("2 article(s) have empty text")
    with pytest.raises(LielError, match=r"holds no articles \(0 redirects, 11 pages without text"):
        read(tmp_path / "stubs", export_xml(dict.fromkeys("ABCDEFGHIJK", "")).encode())


def test_a_dump_that_changes_while_it_is_parsed_is_refused(tmp_path):
    (dump := tmp_path / "dump.xml").write_bytes(XML)
    with pytest.raises(LielError, match=r"dump\.xml changed while it was read"):
        parse_part("en", dump, None, tmp_path, Settings(), lambda _: dump.write_bytes(XML + b"\n"))
    assert not (tmp_path / "counts.json").exists()

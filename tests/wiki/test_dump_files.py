import bz2
import gzip
import json

import pytest

from liel_assets.errors import LielError
from liel_assets.wiki.dump_files import DumpFiles, find_dump_files

ES = "eswiki-20260101"
PROPS, SITEINFO = f"{ES}-page_props.sql.gz", f"{ES}-siteinfo2-namespacesv2.json.gz"


def write(folder, *names, wiki="eswiki", title=None, encoding="utf-8"):
    for name in names:
        xml = (
            '<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/">'
            f"<siteinfo><dbname>{wiki}</dbname></siteinfo>"
            f"<page><title>{title or name}</title></page></mediawiki>"
        ).encode(encoding)
        pack = {"bz2": bz2.compress, "gz": gzip.compress}.get(name.lower().rpartition(".")[2], bytes)
        (folder / name).write_bytes(pack(xml))


def part_names(path):
    return [part.name for part in find_dump_files(path).parts]


def test_one_file_is_taken_whatever_its_name(tmp_path):
    write(tmp_path, "my export", "other.xml")
    assert find_dump_files(tmp_path / "my export") == DumpFiles((tmp_path / "my export",), None, None)


@pytest.mark.parametrize(
    "names",
    [
        ["part1.xml", "Part2.XML.GZ", "part10.xml.bz2"],
        [f"{ES}-pages-articles{part}.bz2" for part in ("2.xml-p5p9", "2.xml-p10p19", "10.xml-p20p99")],
        [f"eswiki-2026-01-01-{ids}.xml.bz2" for ids in ("p9p99", "p100p999", "p1000p1001")],
    ],
)
def test_parts_come_in_natural_order_and_other_files_are_ignored(tmp_path, names):
    write(tmp_path, *names, "._part1.xml", ".hidden.xml", "README.txt", "part3.xml.bz2.part", "SHA256SUMS")
    write(tmp_path, f"{ES}-pages-articles-multistream-index1.txt-p1p4.bz2", f"{ES}-stub-articles.xml.gz")
    write(tmp_path, "eswiki-latest-pages-articles.xml.bz2-rss.xml", f"{ES}-sha1sums.txt")
    (tmp_path / "sitemap.xml").write_text("<urlset><url/></urlset>")
    (tmp_path / "old.xml").mkdir()
    assert part_names(tmp_path) == names


def test_a_damaged_part_is_not_left_out(tmp_path):
    write(tmp_path, "a.xml")
    (tmp_path / "b.xml.bz2").write_bytes(b"BZh9 damaged")
    (tmp_path / "c.xml").touch()
    assert part_names(tmp_path) == ["a.xml", "b.xml.bz2", "c.xml"]


def test_a_whole_file_wins_over_its_parts(tmp_path):
    whole = f"{ES}-pages-articles-multistream.xml.bz2"
    write(
        tmp_path, whole, f"{ES}-pages-articles-multistream1.xml-p1p9.bz2", f"{ES}-pages-meta-current.xml.bz2"
    )
    assert part_names(tmp_path) == [whole]


def test_an_unpacked_copy_is_read_instead_of_its_original(tmp_path):
    write(tmp_path, "a.xml.bz2", "a.xml", "b.xml.gz", "page_props.sql", "page_props.sql.gz")
    assert find_dump_files(tmp_path) == DumpFiles(
        (tmp_path / "a.xml", tmp_path / "b.xml.gz"), tmp_path / "page_props.sql"
    )


@pytest.mark.parametrize(
    ("one", "other", "cause"),
    [
        (f"{ES}-pages-articles.xml.bz2", "enwiki-20260101-pages-articles.xml.bz2", "different wikis"),
        (f"{ES}-pages-articles.xml.bz2", "eswiki-20260201-pages-articles.xml.bz2", "different dates"),
        (f"{ES}-pages-articles.xml.bz2", "eswiki-latest-pages-articles.xml.bz2", "different dates"),
        (f"{ES}-pages-articles.xml.bz2", f"{ES}-pages-articles (1).xml.bz2", "different dumps"),
        (f"{ES}-pages-articles1.xml-p1p9.bz2", "eswiki-2026-01-01-p10p20.xml.bz2", "same pages"),
        (f"{ES}-pages-articles1.xml-p1p9.bz2", f"{ES}-pages-articles1.xml-p9p20.bz2", "same pages"),
    ],
)
def test_a_folder_of_several_dumps_is_refused(tmp_path, one, other, cause):
    write(tmp_path, one, other)
    with pytest.raises(LielError, match=cause) as error:
        find_dump_files(tmp_path)
    assert one in str(error.value) and other in str(error.value)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_renamed_files_are_told_apart_by_their_content(tmp_path, encoding):
    write(tmp_path, "a.xml", title="Andorra")
    write(tmp_path, "b.xml.bz2", title="Andorra", encoding=encoding)
    with pytest.raises(LielError, match="same pages"):
        find_dump_files(tmp_path)
    write(tmp_path, "b.xml.bz2", wiki="enwiki", encoding=encoding)
    with pytest.raises(LielError, match="different wikis"):
        find_dump_files(tmp_path)


@pytest.mark.parametrize(
    "name", [f"{ES}-pages-articles.xml.bz2", "eswiki-2026-01-01-p1p9.xml.bz2", "eswiki.xml", "renamed.xml"]
)
def test_side_files_of_the_same_wiki_and_date_are_found(tmp_path, name):
    write(tmp_path, name, PROPS, SITEINFO, "enwiki-20260101-page_props.sql.gz", "enwiki-siteinfo.json.gz")
    expected = DumpFiles((tmp_path / name,), tmp_path / PROPS, tmp_path / SITEINFO)
    assert find_dump_files(tmp_path) == find_dump_files(tmp_path / name) == expected


@pytest.mark.parametrize(
    "origin", ["eswiki-20251201", "enwiki-20260101", "eswikivoyage-20260101", "eswiki-latest"]
)
def test_other_dumps_side_files_are_not_used(tmp_path, origin):
    write(tmp_path, f"{ES}-pages-articles.xml", f"{origin}-page_props.sql.gz", f"{origin}-siteinfo.json")
    assert find_dump_files(tmp_path) == DumpFiles((tmp_path / f"{ES}-pages-articles.xml",))


def test_a_side_file_that_names_no_wiki_is_used_only_if_it_can_be_no_other_wikis(tmp_path):
    write(tmp_path, "es.xml", "es-more.xml", "page_props.sql.gz")
    assert find_dump_files(tmp_path / "es.xml").page_props == tmp_path / "page_props.sql.gz"
    write(tmp_path, "en.xml", wiki="enwiki")
    assert find_dump_files(tmp_path / "es.xml").page_props is None


def test_an_undated_dump_beside_side_files_of_two_dates_is_refused(tmp_path):
    write(tmp_path, "es.xml", PROPS, "eswiki-20260201-page_props.sql.gz")
    with pytest.raises(LielError, match="several page_props files"):
        find_dump_files(tmp_path)


def test_a_path_without_pages_is_refused(tmp_path):
    with pytest.raises(LielError, match=r"no dump file or folder at .*missing"):
        find_dump_files(tmp_path / "missing")
    with pytest.raises(LielError, match="holds no Wikipedia export"):
        find_dump_files(tmp_path)
    for name in (PROPS, f"{ES}-pages-articles-multistream-index.txt.bz2"):
        write(tmp_path, name)
        with pytest.raises(LielError, match="holds no pages"):
            find_dump_files(tmp_path / name)


def test_a_copy_of_a_whole_real_dump_folder(tmp_path, test_data):
    jobs = json.loads(gzip.decompress((test_data / "wikimedia/enwiki-dumpstatus.json.gz").read_bytes()))[
        "jobs"
    ]
    for job in jobs.values():
        for name in job.get("files", {}):
            (tmp_path / name).touch()
    assert find_dump_files(tmp_path) == DumpFiles(
        (tmp_path / "enwiki-20240801-pages-articles.xml.bz2",),
        tmp_path / "enwiki-20240801-page_props.sql.gz",
        tmp_path / "enwiki-20240801-siteinfo2-namespacesv2.json.gz",
        tmp_path / "enwiki-20240801-langlinks.sql.gz",
        tmp_path / "enwiki-20240801-geo_tags.sql.gz",
    )


def test_real_parts_are_in_page_order(test_data):
    numbers = [name.split("multistream")[1].split(".")[0] for name in part_names(test_data / "wikis/en")]
    assert numbers == [str(number) for number in range(1, 11)]

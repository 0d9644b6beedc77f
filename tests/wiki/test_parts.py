import gzip
import json

import pytest

from liel_assets.wiki.dump_names import parse_name
from liel_assets.wiki.parts import first_gap, lost_parts


def monthly(*parts, date="20260101"):
    return [f"eswiki-{date}-pages-articles{part}.bz2" for part in parts]


def content(*ranges):
    return [f"eswiki-2026-01-01-{ids}.xml.bz2" for ids in ranges]


@pytest.mark.parametrize(
    ("files", "gap"),
    [
        (monthly("1.xml", "2.xml"), None),
        (monthly("1.xml-p10p30302", "2.xml-p30304p88444"), None),
        (content("p10p1141529", "p1145534p4000000"), None),
        (["a1.xml", "a3.xml"], None),
        (monthly("1.xml", "3.xml"), "part 2"),
        (monthly("2.xml-p11p20"), "part 1"),
        (monthly("1.xml-p1p10", "1.xml-p21p30"), "pages 11 to 20"),
        (content("p1p1000", "p2001p3000"), "pages 1001 to 2000"),
        (content("p1001p2000"), "pages 1 to 1000"),
    ],
)
def test_gaps(files, gap):
    assert first_gap(files) == gap


def test_any_part_of_the_real_english_dump_is_missed(test_data):
    status = json.loads(gzip.decompress((test_data / "wikimedia/enwiki-dumpstatus.json.gz").read_bytes()))
    files = [name for name in status["jobs"]["articlesmultistreamdump"]["files"] if "index" not in name]
    files.sort(key=lambda name: parse_name(name).page_ids)
    assert first_gap(files) is None
    assert all(first_gap(files[:at] + files[at + 1 :]) for at in range(len(files) - 1))
    assert lost_parts(files, files[:-1]) == files[-1:]


def test_a_lost_part_is_told_from_another_excerpt():
    before = monthly("1.xml-p1p10", "2.xml-p11p19")
    assert lost_parts(before, monthly("1.xml-p1p10", date="20260201")) == before[1:]
    assert lost_parts(["a.xml", "b.xml"], ["b.xml.gz"]) == ["a.xml"]
    assert not lost_parts(before, monthly("1.xml-p1p10", "2.xml-p11p25", date="20260201"))
    assert not lost_parts(before, monthly("2.xml-p11p19", "3.xml-p20p30"))
    assert not lost_parts(before, monthly(".xml"))

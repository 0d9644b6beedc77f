"""Which page a link reaches, on wikis with rules of their own."""

import gzip
import json

import duckdb
import pytest
from lxml import etree

from liel_assets.build.entities import build_entities
from liel_assets.wiki.siteinfo import read_site
from liel_assets.wiki.titles import LinkKind, parse_target
from liel_assets.wiki.wikitext.parser import WikitextParser
from tests import building
from tests.wiki.sites import site_of


@pytest.mark.parametrize(
    ("lang", "pages", "reached"),
    [
        ("tr", ["İzmir", "Irmak", "Izmir"], {"izmir": "İzmir", "ırmak": "Irmak", "_izmir": "İzmir"}),
        ("az", ["İran"], {"iran": "İran"}),
        ("en", ["İzmir", "Izmir"], {"izmir": "Izmir"}),
        (
            "sr",
            ["Љубљана", "Niš", "Бор", "Bor"],
            {"Ljubljana": "Љубљана", "Ниш": "Niš", "Bor": "Bor", "Ub": None},
        ),
        ("kk", ["Қазақстан", "Іле"], {"Qazaqstan": "Қазақстан", "İle": "Іле"}),
        (
            "zh",
            ["鼠标", "軟體", "程序", "进程"],
            {"滑鼠": "鼠标", "软件": "軟體", "程式": "程序", "進程": "进程"},
        ),
        ("ru", ["Бор"], {"Bor": None}),
    ],
)
def test_a_link_reaches_its_page(tmp_path, monkeypatch, lang, pages, reached):
    steps = {"entities": build_entities, "occurrences": building.STEPS["occurrences"]}
    monkeypatch.setattr(building, "STEPS", steps)
    links = " ".join(f"[[{target}|{number}]]" for number, target in enumerate(reached))
    building.Built.of(tmp_path, dict.fromkeys(pages, "Text.") | {"Links": links}, lang)
    found = duckdb.execute(
        "SELECT title FROM read_parquet(?) LEFT JOIN read_parquet(?) ON target = row ORDER BY text",
        [str(tmp_path / f"{name}/{name}.parquet") for name in ("occurrences", "entities")],
    ).fetchall()
    assert [title for (title,) in found] == list(reached.values())


@pytest.mark.parametrize("charset", [None, r"a-zA-Z\x{0621}-\x{064A}"])
def test_arabic_letters_before_a_link_join_its_text(tmp_path, charset):
    siteinfo = tmp_path / "siteinfo.json"
    siteinfo.write_text(json.dumps({"query": {"namespaces": {}, "general": {"linkprefixcharset": charset}}}))
    text = "زار و[[مصر]] وب[[القاهرة|العاصمة]] في [[عرب]]ي و[[Category:بلد]]"
    parsed = WikitextParser(site_of("ar", siteinfo)).parse([text])
    assert parsed.links.select("target", "text").rows() == [
        ("مصر", "ومصر"),
        ("القاهرة", "وبالعاصمة"),
        ("عرب", "عربي"),
    ]
    assert parsed.categories["category"].to_list() == ["بلد"]


def test_every_real_interwiki_prefix_is_known_without_a_map(test_data):
    query = json.loads(gzip.decompress((test_data / "wikimedia/eswiki-siteinfo.json.gz").read_bytes()))[
        "query"
    ]
    site = site_of("es")
    prefixes = {each["prefix"] for each in query["interwikimap"]} - {"es"}
    assert {each for each in prefixes if parse_target(f"{each}:X", site)[0] == LinkKind.ARTICLE} == set()
    assert parse_target("Halo: Reach", site) == (LinkKind.ARTICLE, "Halo: Reach")


def test_be_tarask_takes_the_export_of_its_older_code(tmp_path):
    header = etree.fromstring(building.export_xml({}, "be_x_old"))
    assert read_site(header, "be-tarask", tmp_path, None).lang == "be-tarask"

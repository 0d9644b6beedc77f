import gzip

import numpy as np
import pytest

from liel_assets import LielError
from liel_assets.store.index import Index
from liel_assets.wiki.geo_tags import write_geo_tags
from liel_assets.wiki.remote_dumps import find_remote_dump
from liel_assets.wiki.wikitext.coordinates import read_coordinates
from tests.building import Built, export_xml
from tests.wikimedia_server import WikimediaServer

SOUTH_WEST, NORTH_EAST = (-12.5, -77.25), (12.5, 77.25)
GEO_TAGS = b"""CREATE TABLE `geo_tags` (
  `gt_id` int(10) unsigned NOT NULL AUTO_INCREMENT,
  `gt_name` varbinary(255) DEFAULT NULL,
  `gt_lon` decimal(11,8) DEFAULT NULL,
  `gt_lat` decimal(11,8) DEFAULT NULL,
  `gt_page_id` int(10) unsigned NOT NULL,
  `gt_primary` tinyint(1) NOT NULL,
  `gt_globe` varbinary(32) NOT NULL,
  PRIMARY KEY (`gt_id`),
  KEY `gt_page_primary` (`gt_page_id`,`gt_primary`)
);
INSERT INTO `geo_tags` VALUES (1,'it\\'s (9,NULL,1,1,2,1,\\'earth\\')',5.0,6.0,1,0,'earth'),(2,NULL,7,8,2,1,'moon');
INSERT INTO `geo_tags` VALUES
(3,'\xff),(',-77.25000000,-12.50000000,1,1,'earth'),
(4,NULL,NULL,NULL,3,1,'earth');
"""


@pytest.mark.parametrize(
    ("lang", "wikitext", "point"),
    [
        (
            "en",
            "Near {{coord|1|2}}.\n==A==\n{{Coord|12|30|S|77|15|0|W|type:city|display=inline,title}}",
            SOUTH_WEST,
        ),
        ("en", "{{coord|display=title|-12.5|-77.25}}", SOUTH_WEST),
        ("en", "{{Infobox|a=[[B|c]]|coordinates   = {{coord|12.5|N|77.25|E}}<ref>x|y</ref>\n}}", NORTH_EAST),
        (
            "en",
            "{{Infobox|latd=12|latm=30|lats=|latNS=S|longd=77|longm=15|longEW=W<!-- or E -->}}",
            SOUTH_WEST,
        ),
        ("en", "{{Infobox\n| latitude = −12.5\n| longitude = -77.25\n}}", SOUTH_WEST),
        ("en", "Text.\n{{coord|12.5|77.25}}\n[[Category:A]]", NORTH_EAST),
        ("es", "{{Ficha|coor={{coord|12|30|S|77|15|O}}}}", SOUTH_WEST),
        ("fr", "{{Infobox|latitude=12,5|longitude=77,25}}", NORTH_EAST),
        ("de", "{{Coordinate |NS=12/30//S |EW=77/15/0/W |type=city}}", SOUTH_WEST),
        ("de", "{{Infobox Ort|Breitengrad=12/30/N|Längengrad=77/15/O}}", NORTH_EAST),
        ("nl", "{{Coor title dms|12|30|0|N|77|15|0|E}}", NORTH_EAST),
        ("pl", "{{Infobox|współrzędne = 12°30′N 77°15′E}}", NORTH_EAST),
        ("ru", "{{НП|lat_deg=12|lat_min=30|lon_deg=77|lon_min=15}}", NORTH_EAST),
        ("ja", "{{基礎情報|緯度度=12|緯度分=30|緯度NS=N|経度度=77|経度分=15|経度EW=E}}", NORTH_EAST),
        ("th", "{{พิกัด|12.5|77.25|display=title}}", NORTH_EAST),
        ("en", "It sank at {{coord|12.5|77.25}}.", None),
        ("en", "{{coord|12.5|77.25|display=inline}}", None),
        ("en", "{{coord|1|2}}\n{{coord|3|4}}", None),
        ("en", "{{Infobox person|resting_place_coordinates={{coord|12.5|77.25}}}}", None),
        ("en", "{{Location map|Peru|lat=12.5|long=77.25}}{{Box|a={{Pin|lat=1|long=2}}}}", None),
        ("en", "{{coord|12.5|77.25|globe:moon|display=title}}", None),
        ("en", "<!-- {{coord|12.5|77.25|display=title}} -->", None),
        ("en", "{{coord|112.5|77.25|display=title}}", None),
        ("en", "{{Infobox|latd=12|latm=30|longd=77|longm=15}}", None),
        ("en", "{{frac|1|2}}", None),
        ("ru", "{{НП-Перу|lat_deg=12.5|lon_deg=77.25}}", None),
    ],
)
def test_only_an_articles_own_point_is_read(lang, wikitext, point):
    assert read_coordinates(wikitext, lang) == point


def test_the_side_file_wins_over_templates(tmp_path):
    pages = {
        "Town": "A town. {{coord|12.5|77.25|display=title}}",
        "Crater": "[[Town]]",
        "Hill": "[[Nowhere]]",
    }
    (tmp_path / "dump.xml").write_text(export_xml(pages))
    for name, point in (("templates", NORTH_EAST), ("side file", SOUTH_WEST)):
        built = Built(tmp_path / name, "en", tmp_path / "dump.xml", partial=True)
        placed = built.query("SELECT title, latitude, longitude FROM entities WHERE latitude IS NOT NULL")
        assert placed == [("Town", *point)]
        stored = Index(built.index).coordinates.of(np.array([3, 0, -1]))
        np.testing.assert_equal(stored, [[np.nan] * 2, point, [np.nan] * 2])
        (tmp_path / "enwiki-geo_tags.sql.gz").write_bytes(gzip.compress(GEO_TAGS))


@pytest.mark.parametrize(
    ("content", "message"),
    [(GEO_TAGS[:-20], "cut off"), (GEO_TAGS.replace(b"gt_lat", b"x"), "column gt_lat")],
)
def test_a_bad_side_file_is_refused(tmp_path, content, message):
    (tmp_path / "geo_tags.sql").write_bytes(content)
    with pytest.raises(LielError, match=message):
        write_geo_tags(tmp_path / "geo_tags.sql", tmp_path)


def test_a_mirror_need_not_have_the_side_file():
    with WikimediaServer() as server:
        server.add_dump("es", "20260101", [b"one"], geo_tags=GEO_TAGS)

        def last_role():
            return find_remote_dump("es", mirror=server.url).files[-1].role

        assert last_role() == "geo_tags"
        del server.files["/eswiki/20260101/eswiki-20260101-geo_tags.sql.gz"]
        assert last_role() == "page_props"
        server.set_status("es", "20260101", "skipped", "geotagstable")
        assert last_role() == "page_props"

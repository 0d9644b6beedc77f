"""Titles in other languages, from the pages' text and from the side file."""

import duckdb
import pytest

from liel_assets import LielError, Linker
from liel_assets.store.release import current_release
from tests.building import Built
from tests.defs.support import build, configure, export, liel
from tests.wikimedia_server import WikimediaServer, page_props_sql

TEXT = "Sevilla y Zorblat están lejos de Argentina."
SPANS = [(0, 7), (10, 17), (33, 42)]
AWKWARD = "L'\"Argentine\" \\ (1,'en','x') 阿根廷"


def titles(home, lang):
    return [link.title_in for link in Linker.open("es", home).link(TEXT, SPANS, titles_in=lang)]


def test_the_sample_has_them_in_its_text(spanish):
    assert titles(spanish, "EN") == ["Seville", None, "Argentina"]
    assert titles(spanish, "es") == ["Sevilla", None, "Argentina"]
    assert titles(spanish, "fr") == titles(spanish, None) == [None] * 3
    with pytest.raises(LielError, match="such as en"):
        titles(spanish, "en_US")
    (spanish / "a.txt").write_text(TEXT)
    assert (
        '"title_in": "Seville"'
        in liel(spanish, "link", "--lang", "es", "--titles-in", "en", spanish / "a.txt").stdout
    )
    assert (
        "no titles in fr"
        in liel(spanish, "link", "--lang", "es", "--titles-in", "fr", spanish / "a.txt").stderr
    )


def test_only_a_pages_first_whole_link_to_a_language_counts(tmp_path):
    pages = {"A": "Text [[:de:Shown]] [[fr:Un_a]] [[fr:Second]] [[it:Other#Part]] [[pt:]] <!-- [[nl:No]] -->"}
    assert Built.of(tmp_path, pages).query("FROM language_links") == [(1, "fr", "Un a")]


@pytest.mark.parametrize("separator", [",", ",\n"])
def test_the_side_file_is_downloaded_and_used_unless_turned_off(tmp_path, separator):
    home = tmp_path / "home"
    rows = [(1, "fr", AWKWARD), (1, "zh-min-nan", "Argentina"), (1, "de", ""), (999_999, "fr", "No page")]
    with WikimediaServer() as server:
        server.add_dump(
            "es", "20260101", [export("es", tmp_path)], langlinks=page_props_sql(rows, separator, "langlinks")
        )
        configure(home, "es", mirror=server.url, date="2026-01-01", language_links=False)
        build(home, "--kb-only")
        assert not list(home.glob("downloads/**/*langlinks*")) and titles(home, "en")[0] == "Seville"
        configure(home, "es", language_links=True)
        build(home, "--kb-only")
    assert titles(home, "fr") == [None, None, AWKWARD]
    with duckdb.connect(current_release(home, "es").database, read_only=True) as database:
        assert database.sql("FROM language_links ORDER BY ALL").fetchall() == rows[:2]


def test_a_cut_off_side_file_stops_the_build(spanish):
    (spanish / "dumps/eswiki-langlinks.sql").write_bytes(
        page_props_sql([(1, "fr", "A")], table="langlinks")[:-70]
    )
    assert "langlinks.sql is cut off" in liel(spanish, "build", "--kb-only", fails=True).output

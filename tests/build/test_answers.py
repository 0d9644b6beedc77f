"""Names and pages that stand for no article: redirects to sections, and lists of namesakes."""

import pytest

from liel_assets import Linker
from tests.building import Built

LISTS = {
    "Okoro": "'''Okoro''' is a surname.\n* [[Ada Okoro]], [[poet]]\n* [[Ben Okoro (judge)|Ben Okoro]]\n* [[Poet]]",
    "Волков (фамилия)": "'''Волков''' — фамилия.\n* [[Волков, Иван]]\n* [[Волков, Пётр Ильич]]",
    "佐藤": "日本の姓。\n* [[佐藤花子]]\n* [[佐藤太郎]]",
}
ARTICLES = {
    "Ada Okoro": "'''Ada Okoro''' wrote [[Tin Harbour]], with [[Glass Lantern]] and [[Reprise|Slow Ferry]].",
    "Ben Okoro (judge)": "'''Ben Okoro''' heard [[Glass Lantern]] on [[Harbour Tapes]].",
    "Tin Harbour": "'''Tin Harbour''' is an album by [[Ada Okoro]].",
    "佐藤花子": "'''佐藤花子'''（1950年 - ）は歌手。",
    "佐藤太郎": "'''佐藤太郎'''（1901年 - 1980年）は画家。",
    "Aloe": "'''Aloe''' is a genus.\n* [[Aloe vera]]\n* [[Aloe ferox]]",
    "Packard": "'''Packard''' made cars.\n* [[Packard Eight]] (1924–1936)\n* [[Packard Six]] (1913–1929)",
    "Hale (band)": "'''Hale''' is a duo.\n* [[Ida Hale]]\n* [[Tom Hale]]",
    "Ida Hale": "She sings in [[Hale (band)|Hale]].",
    "Cup": "The '''Cup''' is a race.\n* [[2019 Cup]]\n* [[2023 Cup]]",
    "Bram": "{{coord|1|2}}'''Bram''' is a parish.\n* [[Upper Bram]]\n* [[Lower Bram]]",
    "Leeds": "'''Leeds''' is a city.\n* [[Horsforth, Leeds]]\n* [[Armley, Leeds]]",
    "Valley": "A '''valley''' is low. " + "Rivers cut it. " * 40 + "\n* [[Death Valley]]\n* [[Napa Valley]]",
}
REDIRECTS = {
    "Glass Lantern": "#REDIRECT [[Tin Harbour#Songs]]",
    "Paper Comet": "#REDIRECT [[Tin Harbour#Songs]]",
    "Reprise": "#REDIRECT [[Glass Lantern]]",
    "Harbour Tapes": "#REDIRECT [[Tin Harbour]]",
}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    return Built.of(tmp_path_factory.mktemp("answers"), LISTS | ARTICLES | REDIRECTS)


@pytest.mark.parametrize("model", ["prior", "joint"])
def test_a_redirect_to_a_section_is_no_name_of_the_article(built, model):
    linker = Linker(built.index, None, model)
    for name in ("Glass Lantern", "Paper Comet", "Reprise", "Slow Ferry", "Lantern"):
        assert "Tin Harbour" not in [each.title for each in linker.candidates(name)], name
    assert linker.candidates("Harbour Tapes")[0].title == "Tin Harbour"


def test_a_redirect_to_a_section_still_leads_to_the_article_as_a_title_and_a_link(built):
    album = Linker(built.index, None, "prior").entity("Glass Lantern")
    assert album.title == "Tin Harbour"
    assert built.query(f"SELECT sum(count) FROM links WHERE target_id = {album.id}") == [(5,)]
    surfaces = built.query(f"SELECT surface FROM priors WHERE entity_id = {album.id} ORDER BY 1")
    assert surfaces == [("Harbour Tapes",), ("Tin Harbour",)]


def test_a_list_of_namesakes_is_told_from_an_article_with_a_list(built):
    assert {title for (title,) in built.query("SELECT title FROM entities WHERE is_disambiguation")} == {
        *LISTS
    }


def test_a_surname_stands_for_its_bearers_and_not_for_their_list(built):
    titles = {each.title for each in Linker(built.index, None, "prior").candidates("Okoro")}
    assert titles == {"Ada Okoro", "Ben Okoro (judge)"}

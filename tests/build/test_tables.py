"""The published tables of small written wikis."""

import gzip
import json

import pytest

from liel_assets import Linker
from tests.building import Built, export_xml
from tests.wikimedia_server import page_props_sql

PAGES = {
    "Mars": "'''The Red Planet''' has [[Phobos]], [[phobos|a moon]] and [[Deimos]]. [[Category:Planets]]",
    "Phobos": "It circles [[Ares]], the [[Red planet#Moons|red planet]]. {{Box|[[Mars]]}} [[Category:Moons]]",
    "Mars (god)": "[[Mars]] is named after him, not [[Loop one]] or [[Lost]]. [[Category:Gods]][[category:gods]]",
    "Ares": "#REDIRECT [[Red planet]]",
    "Red planet": "#REDIRECT [[Fourth planet]]",
    "Fourth planet": "#REDIRECT [[mars]]",
    "Loop one": "#REDIRECT [[Loop two]]",
    "Loop two": "#REDIRECT [[Loop one]]",
    "Into loop": "#REDIRECT [[Loop one]]",
    "Itself": "#REDIRECT [[Itself]]",
    "Lost": "#REDIRECT [[Nowhere]]",
    "Away": "#REDIRECT [[Category:Planets]]",
    "Wanderer": "In [[Rome]]:\n* [[Ares|Mars]], near [[Phobos]]\n* [[Mars (god)]]\n{{disambiguation}}",
    "Wanderers": "#REDIRECT [[Wanderer]]",
    "Rome": "A [[Wanderer|rover]] came. [[Category:Tracking]]",
    "Talk:Mars": "[[Phobos|chatter]]",
    "Category:Tracking": "[[Phobos|chatter]]",
}
NAMESPACES = {1: "Talk", 14: "Category"}
ID = {title: id for id, title in enumerate(PAGES, 1)}
ARTICLES = ["Mars", "Phobos", "Mars (god)", "Wanderer", "Rome"]


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    return Built.of(tmp_path_factory.mktemp("whole"), PAGES, namespaces=NAMESPACES)


@pytest.fixture(scope="module")
def partial(tmp_path_factory):
    return Built.of(tmp_path_factory.mktemp("partial"), PAGES, namespaces=NAMESPACES, partial=True)


def titled(built, table, columns):
    """A table's rows, with the entity's title last."""
    return set(
        built.query(f"SELECT {columns}, e.title FROM {table} AS t JOIN entities AS e ON entity_id = id")
    )


def test_entities_are_the_articles_under_their_page_ids(whole):
    rows = whole.query("SELECT id, title, has_page, is_disambiguation, qid FROM entities ORDER BY id")
    assert rows == [(ID[title], title, True, title == "Wanderer", None) for title in ARTICLES]


def test_redirect_chains_are_resolved_and_loops_dropped(whole):
    to_mars = {(title, "Mars") for title in ("Ares", "Red planet", "Fourth planet")}
    assert titled(whole, "redirects", "t.title") == to_mars | {("Wanderers", "Wanderer")}


def test_anchors_count_link_texts_as_shown(whole):
    assert titled(whole, "anchors", "text, count") == {
        ("Phobos", 2, "Phobos"),
        ("a moon", 1, "Phobos"),
        ("Ares", 1, "Mars"),
        ("red planet", 1, "Mars"),
        ("Mars", 3, "Mars"),
        ("Mars (god)", 1, "Mars (god)"),
        ("Rome", 1, "Rome"),
        ("rover", 1, "Wanderer"),
    }


def test_links_follow_redirects_and_skip_red_ones(whole):
    expected = {
        ("Mars", "Phobos"): 2,
        ("Phobos", "Mars"): 3,
        ("Mars (god)", "Mars"): 1,
        ("Rome", "Wanderer"): 1,
    }
    expected |= {("Wanderer", title): 1 for title in ("Rome", "Mars", "Phobos", "Mars (god)")}
    assert sorted(whole.query("FROM links")) == sorted((ID[a], ID[b], n) for (a, b), n in expected.items())
    assert whole.facts["links"]["resolved_share"] == 11 / 14


def test_categories_lose_their_prefix_and_repeats(whole):
    assert sorted(whole.query("FROM categories")) == [
        (1, "Planets"),
        (2, "Moons"),
        (3, "Gods"),
        (15, "Tracking"),
    ]


def test_partial_makes_every_link_target_an_entity(partial):
    without_pages = dict(partial.query("SELECT title, id FROM entities WHERE NOT has_page"))
    assert without_pages.keys() == {"Deimos", "Nowhere"}
    assert partial.query("SELECT count(DISTINCT id) FROM entities") == [(len(ARTICLES) + 2,)]
    assert {("Lost", "Nowhere"), ("Deimos", "Deimos")} <= titled(partial, "anchors", "text")


def test_a_red_link_is_nil_unless_the_dump_is_partial(whole, partial):
    answers = [
        Linker(built.index, None, "prior").link("Deimos", [(0, 6)])[0].title for built in (whole, partial)
    ]
    assert answers == [None, "Deimos"]


@pytest.mark.parametrize("name", ["Wanderer", "Wanderers", "rover"])
def test_a_disambiguation_page_lends_its_names_to_the_articles_it_lists(whole, name):
    assert {each.title for each in Linker(whole.index, None, "prior").candidates(name)} == {
        "Mars",
        "Mars (god)",
    }


@pytest.mark.parametrize("model", ["liel", "bayes", "joint"])
def test_a_disambiguation_page_is_never_a_candidate(whole, model):
    linker = Linker(whole.index, None, model)
    titles = {
        each.title for name in ("Wanderer", "Wanderers", "rover") for each in linker.candidates(name, 99)
    }
    assert "Mars" in titles
    assert "Wanderer" not in titles
    assert ("rover", "Wanderer") not in titled(whole, "priors", "surface")


def test_page_props_give_qids_disambiguation_flags_and_hidden_categories(tmp_path):
    properties = [
        (ID["Mars"], "wikibase_item", "Q111"),
        (ID["Rome"], "disambiguation", ""),
        (ID["Category:Tracking"], "hiddencat", ""),
    ]
    (dump := tmp_path / "dump").mkdir()
    (dump / "enwiki-pages-articles.xml").write_text(export_xml(PAGES, namespaces=NAMESPACES))
    (dump / "enwiki-page_props.sql.gz").write_bytes(gzip.compress(page_props_sql(properties)))
    built = Built(tmp_path, "en", dump)
    assert built.query("SELECT title, qid FROM entities WHERE qid IS NOT NULL") == [("Mars", "Q111")]
    assert built.query("SELECT title FROM entities WHERE is_disambiguation") == [("Rome",)]
    assert {name for name, _ in titled(built, "categories", "category")} == {"Planets", "Moons", "Gods"}
    linker = Linker(built.index, None, "prior")
    assert linker.entity_by_qid("Q111") == linker.entity("Ares")
    assert linker.link("Mars", [(0, 4)])[0].qid == "Q111"
    assert [linker.entity_by_qid(qid) for qid in ("Q112", "111", "", "Q" + "9" * 30)] == [None] * 4


def test_siteinfo_gives_aliases_content_namespaces_and_the_trail(tmp_path):
    query = {
        "general": {"linktrail": "/^([xy]+)(.*)$/sD"},
        "namespaces": {
            "14": {"id": 14, "name": "Category"},
            "90": {"id": 90, "name": "List", "content": True},
        },
        "namespacealiases": [{"id": 14, "alias": "Shelf"}],
    }
    pages = {"Moon": "[[Moon]]xyz [[list:moons]] [[Shelf:Moons]]", "List:Moons": "Many."}
    (dump := tmp_path / "dump").mkdir()
    (dump / "enwiki-pages-articles.xml").write_text(export_xml(pages, namespaces={90: "List"}))
    siteinfo = gzip.compress(json.dumps({"query": query}).encode())
    (dump / "enwiki-siteinfo2-namespacesv2.json.gz").write_bytes(siteinfo)
    built = Built(tmp_path, "en", dump)
    assert titled(built, "anchors", "text") == {("Moonxy", "Moon"), ("list:moons", "List:Moons")}
    assert built.query("FROM categories") == [(1, "Moons")]


def test_spanish_lists_are_articles(tmp_path):
    pages = {
        "Ebro": "Uno de los [[anexo:ríos|ríos]].",
        "Anexo:Ríos": "El [[Ebro]].",
        "Portal:Ríos": "[[Ebro]]",
    }
    built = Built.of(tmp_path, pages, "es", {104: "Anexo", 100: "Portal"})
    assert built.query("SELECT title FROM entities ORDER BY id") == [("Ebro",), ("Anexo:Ríos",)]
    assert sorted(built.query("FROM links")) == [(1, 2, 1), (2, 1, 1)]


def test_chinese_links_try_the_exact_title_and_then_the_other_script(tmp_path):
    pages = {
        "后": "君主。",
        "後": "方位。",
        "网球": "[[后|甲]][[後|乙]][[網球|丙]][[網壇|丁]][[電腦|戊]][[電腦|戊]][[电脑|己]][[網球]][[网球]]",
        "网坛": "#REDIRECT [[網球]]",
    }
    built = Built.of(tmp_path, pages, "zh", partial=True)
    targets = dict(titled(built, "anchors", "text"))
    assert [targets[text] for text in "甲乙丙丁戊己"] == ["后", "後", "网球", "网球", "電腦", "電腦"]
    assert titled(built, "redirects", "t.title") == {("网坛", "网球")}
    assert {surface for surface, _ in titled(built, "priors", "surface")} == {*"甲乙丙丁戊己", "网球"}
    linker = Linker(built.index, None, "prior")
    assert [linker.entity(title).title for title in ("后", "後", "網球", "網壇")] == [
        "后",
        "後",
        "网球",
        "网球",
    ]


def test_few_resolving_links_suggest_partial(tmp_path, whole):
    built = Built.of(tmp_path, {"A": "[[B]] [[C]] [[D]] [[E]] [[A]]"})
    assert "--partial" in built.facts["links"]["note"]
    assert "note" not in whole.facts["links"]

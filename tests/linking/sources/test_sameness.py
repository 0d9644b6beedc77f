"""Which of the wiki's entities an entry is."""

import json

import pytest

from liel_assets import Linker
from liel_assets.linking.sources.overlay import Overlay

HEADER = ("id", "name", "aliases", "description", "type", "popularity")


def test_an_alias_that_repeats_the_name_is_no_evidence(opened):
    def scores(aliases):
        entries = [HEADER, ("d", "Detroit", aliases, "City in Michigan", "place", "")]
        return [each.score for each in opened(entities=entries).merged()]

    assert scores("") == scores("DETROIT|Détroit") != []


def test_an_article_goes_to_the_namesake_that_fits_it(opened):
    entries = [
        HEADER,
        ("small", "Detroit", "Detroit", "Village in Sweden", "place", 200),
        ("large", "Detroit", "", "City in Michigan", "place", 640_000),
    ]
    assert [(each.id, each.same_as) for each in opened(entities=entries).merged()] == [("large", "Detroit")]


@pytest.mark.parametrize(
    ("name", "description"), [("Mexico", "Town in the Philippines"), ("Paris", "Town in Texas")]
)
def test_a_described_town_is_not_its_famous_namesake(real_build, table, name, description):
    entries = table(("id", "name", "description", "type"), ("1", name, description, "place"))
    linker = Linker(real_build("en").index, None, overlay=Overlay(entries))
    assert linker.entity(name)
    assert name not in [each.same_as for each in linker.merged()]


@pytest.fixture(scope="module")
def beside_geonames(test_data, real_build):
    return Linker(real_build("en").index, None, overlay=Overlay(test_data / "catalogue/places/geonames.csv"))


def test_a_gazetteers_well_known_places_are_merged_and_their_namesakes_are_not(beside_geonames):
    described = {
        each.same_as: beside_geonames.own_entity(each.id).description for each in beside_geonames.merged()
    }
    assert described["Sudan"] == described["Japan"] == "Country"
    assert described["Florida"] == described["Virginia"] == "State of the United States"
    assert described["Boston"] == described["Boston, Massachusetts"] == "Massachusetts, United States"
    assert not described.keys() & {"Scotland", "Earth", "Mars"}


def test_a_gazetteer_leaves_the_wikis_right_answers_alone(test_data, real_build, beside_geonames):
    wiki = Linker(real_build("en").index, None)
    documents = list(map(json.loads, (test_data / "benchmarks/en-reddit.jsonl").read_bytes().splitlines()))
    gold = [wiki.entity(each["title"] or "") for document in documents for each in document["mentions"]]

    def right(linker):
        links = (link for each in linker.link_many(documents) for link in each)
        return sum(bool(entity) and link.url == entity.url for link, entity in zip(links, gold, strict=True))

    assert right(wiki) - right(beside_geonames) <= 0.006 * len(gold) < right(wiki)

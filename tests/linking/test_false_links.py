"""What only looks like a name is not linked, and a name keeps its edges."""

import pytest

from liel_assets import Linker
from liel_assets.linking.batches.sections import sections_of
from liel_assets.linking.mentions.qualifiers import with_qualifiers
from liel_assets.store.index import Index
from tests.building import Built
from tests.random_wiki import unmarked


@pytest.fixture(scope="module")
def linker(sample_home):
    return Linker.open("en", sample_home)


@pytest.fixture(scope="module")
def towns(tmp_path_factory):
    titles = ["Portland, Maine", "Portland, Oregon", "Maine", "Albany, New York", "Austria-Hungary"]
    return Index(
        Built.of(tmp_path_factory.mktemp("towns"), dict.fromkeys(titles, "A place."), held_out_share=0).index
    )


def linked(links):
    return [(link.text, link.title) for link in links if link.title]


@pytest.mark.parametrize(
    ("marked", "longer"),
    [
        ("In [Portland], [Maine].", ["Portland, Maine", None]),
        ("In [Portland], [ME] now.", ["Portland, Maine", "Maine"]),
        ("In [Portland], Ore. now.", ["Portland, Oregon"]),
        ("In [Albany], [N.Y.] now.", ["Albany, New York", "New York"]),
        ("In [Albany], [New York] now.", ["Albany, New York", None]),
        ("In [Portland], [TX] now.", [None, None]),
        ("In [Portland], me and you.", [None]),
        ("In [Austria], [Hungary] and more.", [None, None]),
    ],
)
def test_a_name_and_its_region_stand_for_the_whole(towns, marked, longer):
    [section] = with_qualifiers(towns, sections_of(*unmarked(marked)))
    assert section.antecedents == longer


@pytest.mark.parametrize("text", ["Lincoln, Nebraska", "He lives in Lincoln, Nebraska."])
def test_a_town_and_its_region_are_two_links(linker, text):
    assert linked(linker.link(text)) == [("Lincoln", "Lincoln, Nebraska"), ("Nebraska", "Nebraska")]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Dear Chrysler, please fix this.", ["Chrysler"]),
        ("Thanks Henry Ford", ["Henry Ford"]),
        ("Chrysler Sues Cadillac", ["Chrysler", "Cadillac"]),
    ],
)
def test_a_greeting_or_a_verb_stays_outside_a_name(linker, text, names):
    assert linked(linker.link(text)) == [(name, name) for name in names]

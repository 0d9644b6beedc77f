import pytest

from liel_assets import Linker
from tests.building import Built

NAMES = {
    "Robert Nardelli": [
        "Nardelli",
        "Robert",
        "Nardelli's",
        "robert nardelli",
        "Bob Nardelli",
        "Robert L. Nardelli",
    ],
    "New York Stock Exchange": ["NYSE", "N.Y.S.E.", "Stock Exchange", "New\nYork  Stock Exchange"],
    "São Paulo": ["Sao Paulo", "SÃO PAULO", "Sa\u0303o Paulo"],
    "Titanic (1997 film)": ["Titanic"],
    "Lincoln, Nebraska": ["Lincoln"],
    "Philips": ["Philips NV"],
    "Brazil": ["Brazilian"],
    "!!!": ["!!!"],
    "英格兰足球超级联赛": ["英超", "英超联赛", "英格蘭足球超級聯賽"],
    "迈克尔·乔丹": ["乔丹", "喬丹", "迈克尔乔丹"],
}


@pytest.fixture(scope="module")
def linker(tmp_path_factory):
    links = " and ".join(f"[[{title}]]" for title in NAMES)
    pages = dict.fromkeys(NAMES, "A thing.") | dict.fromkeys(["One", "Two", "Three"], links)
    return Linker(Built.of(tmp_path_factory.mktemp("names"), pages).index, None)


@pytest.mark.parametrize(("title", "name"), [(title, name) for title in NAMES for name in NAMES[title]])
def test_a_name_that_was_never_linked_finds_its_entity(linker, title, name):
    assert [each.title for each in linker.candidates(name)][:1] == [title]


@pytest.mark.parametrize("name", ["", "Quorr", "???", "火星"])
def test_an_unrelated_name_finds_nothing(linker, name):
    assert linker.candidates(name) == []

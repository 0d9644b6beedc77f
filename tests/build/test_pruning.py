"""What the index leaves out or stores once, against what it would otherwise hold."""

from collections import Counter

import numpy as np
import pytest

from liel_assets import Linker
from liel_assets.build import counting
from liel_assets.store.index import Index
from liel_assets.store.lookup import rows_of_titles
from liel_assets.text.names import Part, salted
from liel_assets.text.texts import Texts
from tests.building import Built
from tests.random_wiki import RandomWiki

EXCERPT = {
    "Oslo": "Ships sail past [[Old Stone Pier]], [[Outer Reef]] and [[New Iron Bridge]] with herring and cod.",
    "Lima": "Llamas graze by [[Salt Flat]] and [[New Iron Bridge]] on maize and quinoa.",
    "Grand Royal Palace": "Kings dine on goose.",
}


@pytest.fixture(scope="module")
def excerpt(tmp_path_factory):
    return Built.of(tmp_path_factory.mktemp("excerpt"), EXCERPT, partial=True)


def test_bags_hold_only_the_commonest_words(tmp_path, monkeypatch):
    monkeypatch.setattr(counting, "COMMON_WORDS", 60)
    wiki = RandomWiki().build(tmp_path, context_terms=1000)
    counts = Counter(word for words in wiki.words.values() for word in words)
    common = {word for word, id in wiki.word_id.items() if id < 60}
    assert min(counts[word] for word in common) >= max(counts[word] for word in counts.keys() - common)
    table = wiki.index.link_contexts
    for row, title in enumerate(wiki.titles):
        places = table.take(np.array([row]))[1]
        assert dict(zip(table["word"][places], table["count"][places], strict=True)) == {
            wiki.word_id[word]: count for word, count in wiki.link_context(title).items() if word in common
        }


def test_entities_that_the_same_pages_link_to_share_their_topic(excerpt):
    index = Index(excerpt.index)
    rows = np.array(rows_of_titles(index, ["Oslo", "Lima", "Old Stone Pier", "Outer Reef", "Salt Flat"]))
    oslo, lima, pier, reef, flat = index.entity_topics.take(rows).astype(int)
    assert len(index.entity_topics.table.values) == len(index) - 1
    assert max(abs(pier - oslo).max(), abs(reef - oslo).max(), abs(flat - lima).max()) <= 1
    assert abs(oslo - lima).max() > 10


def test_ids_that_are_not_stored_are_those_of_the_database(excerpt):
    linker, ids = Linker(excerpt.index, None), dict(excerpt.query("SELECT title, id FROM entities"))
    assert len(ids) == 7
    assert {title: linker.entity(title).id for title in ids} == ids


@pytest.mark.parametrize(
    ("text", "part", "title"),
    [
        ("Pier", Part.EDGE, "Old Stone Pier"),
        ("Stone Pier", Part.EDGE, None),
        ("Stone", Part.MIDDLE, None),
        ("Iron Bridge", Part.EDGE, "New Iron Bridge"),
        ("Royal", Part.MIDDLE, "Grand Royal Palace"),
    ],
)
def test_an_entity_with_no_page_and_one_link_is_found_by_its_first_or_last_word(excerpt, text, part, title):
    index = Index(excerpt.index)
    places = index.parts.take(index.parts.rows_of(salted(Texts.of([text]).keys(), part)))[1]
    assert [index.titles.string(row) for row in index.parts["entity"][places]] == ([title] if title else [])


def test_tables_about_links_end_before_the_many_entities_without_any(tmp_path):
    """By title, the unlinked bays would come before the linked entities."""
    redirects = {f"Inlet {number}": f"#REDIRECT [[Bay {number}]]" for number in range(20)}
    pages = EXCERPT | redirects | {"Bergen": "Rain falls on [[Inlet 7]] in autumn."}
    built = Built.of(tmp_path, pages, partial=True)
    index = Index(built.index)
    assert len(index.inlinks.offsets) - 1 == len(index) - 19
    rows = np.array(rows_of_titles(index, ["Bay 7", "New Iron Bridge", "Bay 0", "Bay 9"]))
    assert index.link_counts.take(rows).tolist() == index.inlinks.lengths(rows).tolist() == [1, 2, 0, 0]
    assert index.entity_topics.take(rows).any(axis=1).tolist() == [True, True, False, False]
    links = Linker(built.index, None).link("Bay 9 and Bay 7", [(0, 5), (10, 15)])
    assert [link.title for link in links] == ["Bay 9", "Bay 7"]

"""Catalogues and `only` over the sample wiki."""

import numpy as np
import pytest

from liel_assets import Linker
from liel_assets.catalogue.entries import Entry
from liel_assets.catalogue.indexing import index_entries
from liel_assets.linking.answers.merging import merged
from liel_assets.linking.models.ranking import NIL
from liel_assets.linking.sources.overlay import Overlay
from liel_assets.linking.sources.source import SourceRanking
from tests.random_wiki import unmarked

DRIVE = "We drove from Omaha to Lincoln to see the university campus."
WAR = "Lincoln was the president who won the Civil War against the Confederacy and ended slavery."


def answers(linker, text, spans=None):
    return {
        link.text: link.entity_id if link.source == "own" else link.title for link in linker.link(text, spans)
    }


def test_an_unrelated_catalogue_changes_nothing(opened):
    linker = opened(entities=[("id", "name"), ("1", "Quillfeather Press"), ("2", "gout")])
    for text in (DRIVE, WAR, "She works for Farrow Mills."):
        assert linker.link(text, top=3, explain=True) == opened().link(text, top=3, explain=True)


def test_own_and_wiki_links_stand_side_by_side(opened):
    linker = opened(entities=[("id", "name"), ("1", "Quillfeather Press"), ("2", "gout")])
    assert answers(linker, "Abraham Lincoln read of gout at Quillfeather Press.") == {
        "Abraham Lincoln": "Abraham Lincoln",
        "gout": "2",
        "Quillfeather Press": "1",
    }


def test_an_entry_beats_its_namesake_unless_the_context_says_otherwise(opened):
    linker = opened(entities=[("id", "name", "description"), ("c1", "Lincoln", "Supplier of welding robots")])
    assert answers(linker, "Please pay Lincoln soon.")["Lincoln"] == "c1"
    assert answers(linker, "Lincoln sent the welding robots.", [(0, 7)])["Lincoln"] == "c1"
    assert answers(linker, WAR)["Lincoln"] == "Abraham Lincoln"
    assert answers(linker, "I admire Abraham Lincoln.") == {"Abraham Lincoln": "Abraham Lincoln"}
    [link] = linker.link("Please pay Lincoln soon.", [(11, 18)], top=9)
    assert [each.source for each in link.candidates][:2] == ["own", "wiki"]
    assert sum(each.score for each in link.candidates) <= 1.001


def test_same_as_inherits_the_names_and_contexts_of_the_wiki(opened):
    linker = opened(entities=[("id", "name", "same_as"), ("o7", "Prairie office", "Lincoln,_Nebraska")])
    link = linker.link(DRIVE, top=1)[1]
    assert (link.title, link.entity_id, link.candidates[0].entity_id) == ("Prairie office", "o7", "o7")
    assert link.url.endswith("/Lincoln,_Nebraska")
    assert answers(linker, WAR)["Lincoln"] == "Abraham Lincoln"


def test_a_same_as_that_the_wiki_lacks_is_reported(opened, caplog):
    opened(entities=[("id", "name", "same_as"), ("1", "A firm", "No such page")])
    assert "No such page" in caplog.text


def test_only_drops_other_links_and_moves_none(opened, caplog):
    linker = opened(only=[("entity",), ("Omaha",), ("Abraham Lincoln",), ("Atlantis II",)])
    assert "Atlantis II (row 4)" in caplog.text
    assert answers(linker, DRIVE) == {"Omaha": "Omaha, Nebraska"}
    _, lincoln = linker.link(DRIVE, [(14, 19), (23, 30)], top=5)
    assert lincoln.title is None
    assert [each.title for each in lincoln.candidates] == ["Abraham Lincoln"]


def test_a_familiar_word_is_not_taken_for_part_of_an_entrys_name(opened):
    linker = opened(entities=[("id", "name"), ("1", "River syndrome"), ("2", "Quillfeather Press")])
    assert answers(linker, "River and Quillfeather", [(0, 5), (10, 22)])["Quillfeather"] == "2"
    assert answers(linker, "River and Quillfeather", [(0, 5), (10, 22)])["River"] != "1"


def test_a_mentions_answer_does_not_depend_on_its_batch(opened):
    linker = opened(entities=[("id", "name"), ("1", "Omaha Steaks"), ("2", "Lincoln Welding")])
    documents = [DRIVE, {"text": "Lincoln and Omaha", "spans": [(0, 7), (12, 17)]}, WAR]
    alone = [next(linker.link_many([each], top=9)) for each in documents]
    assert list(linker.link_many(documents, top=9)) == alone


def test_a_file_comes_on_top_of_a_kept_catalogue(sample_builds, table, tmp_path):
    index_entries([Entry("k1", "Quillfeather Press"), Entry("k2", "Norvale Mills")]).save(tmp_path)
    overlay = Overlay(table(("id", "name"), ("f1", "Norvale Mills")))
    linker = Linker(sample_builds["en"].index, None, own=tmp_path, overlay=overlay)
    assert answers(linker, "Quillfeather Press left Norvale Mills for Omaha.") == {
        "Quillfeather Press": "k1",
        "Norvale Mills": "f1",
        "Omaha": "Omaha, Nebraska",
    }


@pytest.mark.parametrize(
    ("entries", "ford", "farrow"),
    [
        ([], "Ford Motor Company", None),
        (["Farrow Mills Corporation"], "Ford Motor Company", "0"),
        (["Farrow Mills Corporation", "Ford Motor Company"], "1", "0"),
    ],
)
def test_wiki_and_catalogue_follow_the_latest_definition_of_an_abbreviation(opened, entries, ford, farrow):
    linker = opened(entities=[("id", "name"), *enumerate(entries)]) if entries else opened()
    text, spans = unmarked(
        "The Ford Motor Company ([FMC]) grew, and we paid [FMC] well. "
        "Then Farrow Mills Corporation ([FMC]) came, and we paid [FMC] less."
    )
    for links in (linker.link(text), linker.link(text, spans)):
        named = {each.start: each.entity_id if each.source == "own" else each.title for each in links}
        assert [named.get(start) for start, _ in spans] == [ford, ford, farrow, farrow]


@pytest.mark.parametrize("name", ["Abraham Lincoln Quillfeather", "Lincoln", "Abraham"])
def test_a_wiki_link_stays_where_an_entry_only_overlaps_or_resembles_it(opened, name):
    linker = opened(entities=[("id", "name"), ("1", name)])
    text = "The president Abraham Lincoln won the Civil War."
    assert answers(linker, text) == answers(opened(), text)
    assert answers(linker, text, [(14, 29)]) == {"Abraham Lincoln": "Abraham Lincoln"}


def test_an_answer_that_only_drops_takes_its_explanation_along(opened):
    linker = opened(only=[("entity",), ("Omaha",)])
    omaha, lincoln = linker.link(DRIVE, [(14, 19), (23, 30)], explain=True)
    assert omaha.explanation and lincoln.explanation is None


def test_an_entry_takes_its_probability_from_the_wikis_candidates(opened):
    def scores(linker):
        [link] = linker.link(DRIVE, [(14, 19)], top=9)
        return {
            each.entity_id if each.source == "own" else each.title: each.score for each in link.candidates
        }

    alone, beside = (
        scores(opened()),
        scores(opened(entities=[("id", "name", "same_as"), ("1", "Omaha", "-")])),
    )
    assert beside["1"] > 0.01
    assert beside["Omaha, Nebraska"] == pytest.approx(alone["Omaha, Nebraska"] * (1 - beside["1"]), abs=0.001)


@pytest.mark.parametrize(
    "entry",
    [("Ford myopathy", "Chrysler"), ("Chrysler syndrome", ""), ("Chryslar", ""), ("New Chrysler", "")],
)
def test_a_name_that_the_wiki_is_sure_of_stays_with_it_beside_a_lookalike(opened, entry):
    linker = opened(entities=[("name", "aliases"), entry, ("Cystic fibrosis", ""), ("Heart failure", "")])
    text, spans = unmarked("[Chrysler] and [Cadillac] made cars in [Detroit].")
    assert answers(linker, text, spans) == answers(opened(), text, spans)


def test_namesakes_stand_together_only_against_nil():
    def answer(earlier_entity):
        probability = np.array([0.9, 0.1])
        entities = np.array([earlier_entity, 8])
        earlier = SourceRanking(
            np.arange(1),
            np.zeros(2, int),
            entities,
            probability,
            probability,
            dict,
            probability,
            np.zeros(1, int),
        )
        probability, support = np.array([0.25, 0.2, 0.15, 0.4]), np.array([0.6, 0.6, 0.6, 0.4])
        entities = np.array([101, 102, 103, NIL])
        later = SourceRanking(
            np.arange(1), np.zeros(4, int), entities, probability, support, dict, support, np.zeros(1, int)
        )
        both = merged(earlier, later)
        return both.entity[both.best[0]]

    assert (answer(7), answer(NIL)) == (7, 101)

"""Corrections over the sample wiki."""

import pytest

from liel_assets import LielError, Linker
from liel_assets.catalogue.rules import Correction, save_corrections
from liel_assets.linking.sources.overlay import Overlay
from tests.linking.sources.test_beside_wiki import DRIVE, answers
from tests.random_wiki import unmarked

KINDS = ("text", "entity", "entity_kind")
PLACES = ("text", "entity", "text_before", "text_after", "occurrence")


def test_corrections_hold_for_found_and_given_mentions(opened):
    linker = opened(
        entities=[("id", "name"), ("007", "Quillfeather Press")],
        corrections=[("text", "entity"), ("Lincoln", "Omaha"), ("Omaha", ""), ("the printers", "007")],
    )
    text, spans = unmarked("[The printers] drove from [Omaha] to [Lincoln] with [Abraham Lincoln].")
    expected = {"The printers": "007", "Lincoln": "Omaha, Nebraska", "Abraham Lincoln": "Abraham Lincoln"}
    assert answers(linker, text) == expected
    assert answers(linker, text, spans) == expected | {"Omaha": None}
    assert linker.link(text, spans)[1].cluster
    assert linker.link(text, threshold=1)[0].score == 1


def test_a_correction_needs_its_capitals_and_whole_words(opened):
    linker = opened(corrections=[("text", "entity"), ("US", "Omaha"), ("Big O", "Omaha")])
    assert answers(linker, "Tell us of the big o and the BUS.").keys() <= {"BUS"}
    assert set(answers(linker, "In the U.S. and the BIG\nO.").values()) == {"Omaha, Nebraska"}


def test_a_correction_for_an_unknown_entity_names_its_row(opened):
    with pytest.raises(LielError, match=r"table-0.csv, row 3: 'Omahaa' is neither"):
        opened(corrections=[("text", "entity"), ("a", "Omaha"), ("b", "Omahaa")])


def test_two_corrections_of_one_text_are_refused(opened):
    with pytest.raises(LielError, match=r"row 3: .* in row 2"):
        opened(corrections=[("text", "entity"), ("a", "Omaha"), ("a", "")])


def test_under_auto_a_correction_holds_where_its_entity_is(opened):
    linker = opened("auto", corrections=[("text", "entity"), ("Lincoln", "Omaha")])
    assert answers(linker, DRIVE)["Lincoln"] == "Omaha, Nebraska"


def test_the_kind_tells_an_article_from_an_own_id_and_unknown_from_not_a_name(opened):
    linker = opened(
        entities=[("id", "name"), ("Detroit", "Quillfeather Press")],
        corrections=[
            KINDS,
            *[("alpha", "Detroit", ""), ("beta", "Detroit", "own"), ("gamma", "Detroit", "Wiki")],
            *[("Omaha", "", "unknown"), ("Lincoln", "", "not a name"), ("London", "", "")],
        ],
    )
    links = linker.link("Take alpha, beta and gamma from Omaha to Lincoln or London.")
    assert [(each.text, each.source) for each in links] == [
        ("alpha", "own"),
        ("beta", "own"),
        ("gamma", "wiki"),
        ("Omaha", None),
    ]
    assert links[2].type == "place" and links[3].cluster


def test_a_row_holds_only_in_the_kb_that_it_names(opened, caplog):
    rows = [("text", "entity", "kb"), ("Sevilla", "Omaha", "EN")]
    assert answers(opened("auto", corrections=rows).linkers["en"], "Sevilla") == {
        "Sevilla": "Omaha, Nebraska"
    }
    assert not caplog.text
    assert answers(opened("es", corrections=rows), "Vive en Sevilla.") == {"Sevilla": "Sevilla"}
    assert "no correction holds, since their `kb` is en" in caplog.text


@pytest.mark.parametrize(
    ("place", "marked"),
    [
        (("to", "by", ""), "Go to [Omaha] by car, to\r\n[Omaha]  by bus, or to Omaha on foot."),
        (("to", "by", "2.0"), "Go to Omaha by car, or to [Omaha] by bus."),
        (("", "", "1"), " [Omaha]\n"),
        (("", "", "1"), "Omaha or Omaha"),
        (("of", "", ""), "Out of Omaha and out of [Omaha]"),
        (("<b>", "ns", ""), "&amp; <b>[Omaha]ns</b>"),
    ],
)
def test_a_local_correction_holds_only_in_its_passage(opened, place, marked):
    linker = opened(corrections=[PLACES, ("Omaha", "Detroit", *place), ("Omaha", "London", "", "", "")])
    text, spans = unmarked(marked)
    assert [(each.start, each.end) for each in linker.link(text) if each.title == "Detroit"] == spans
    assert all(each.title == "Detroit" for each in linker.link(text, spans))


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([KINDS, ("a", "Omaha", "article")], "`entity_kind` is one of"),
        ([KINDS, ("a", "Omaha", "unknown")], "has no `entity`"),
        ([KINDS, ("a", "", "own")], "needs an `entity`"),
        ([KINDS, ("a", "Omaha", "own")], "'Omaha' is no id in the catalogue"),
        ([("text", "entity", "kb"), ("a", "Omaha", "en, es")], "`kb` is the name of one"),
        ([PLACES, ("a", "Omaha", "b", "c", "first")], "`occurrence` is a whole number"),
    ],
)
def test_a_row_that_makes_no_sense_is_refused(opened, rows, cause):
    with pytest.raises(LielError, match=f"table-0.csv, row 2: .*{cause}"):
        opened(corrections=rows)


@pytest.mark.parametrize("gap", ["", "\n", "\r\n"])
def test_a_correction_holds_before_a_hyphen_wherever_the_line_ends(opened, gap):
    linker = opened(corrections=[("text", "entity"), ("Detroit", "Omaha")])
    text, spans = unmarked(f"It is a [Detroit]-{gap}based company.")
    assert answers(linker, text) == answers(linker, text, spans) == {"Detroit": "Omaha, Nebraska"}


@pytest.mark.parametrize("step", [1, -1])
def test_corrections_with_the_same_letters_each_hold_for_their_own_spelling(opened, step):
    linker = opened(corrections=[("text", "entity"), *[("U.S.", "Omaha"), ("US", "Detroit")][::step]])
    text, spans = unmarked("They left the [U.S.] and then came back to the [US] by ship.")
    assert (
        answers(linker, text) == answers(linker, text, spans) == {"U.S.": "Omaha, Nebraska", "US": "Detroit"}
    )


def test_a_file_overrules_the_corrections_that_a_release_keeps(sample_builds, table, tmp_path):
    save_corrections(tmp_path, [Correction("Omaha", "London"), Correction("Lincoln", "London")])
    overlay = Overlay(corrections=table(("text", "entity"), ("Omaha", "Detroit")))
    linker = Linker(sample_builds["en"].index, None, own=tmp_path, overlay=overlay)
    assert answers(linker, DRIVE) == {"Omaha": "Detroit", "Lincoln": "London"}


@pytest.mark.parametrize(
    ("entity", "expected"), [("", {"Farrow Mills": None}), ("Omaha", {"Mills": "Omaha, Nebraska"})]
)
def test_only_a_correction_with_an_entity_splits_an_unknown_name(opened, entity, expected):
    linker = opened(corrections=[("text", "entity"), ("Mills", entity)])
    assert answers(linker, "She works for Farrow Mills.") == expected


def test_a_row_for_own_holds_in_a_lone_catalogue_of_any_name_and_in_no_wiki():
    row = Correction("the printers", "007", kb="own")
    assert row.holds_in("firms", has_wiki=False) and not row.holds_in("en", has_wiki=True)

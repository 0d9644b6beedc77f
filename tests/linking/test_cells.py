"""Cells against the sample's wiki, alone and beside a catalogue."""

import random
import string

import numpy as np
import pandas as pd
import polars as pl
import pytest

from liel_assets import LielError, Linker, sample
from liel_assets.linking.sources.cells import typos
from liel_assets.text.texts import Texts

LISTING = {"entities": sample.COMPANIES, "entity_columns": {"id": "Symbol", "name": "Security Name"}}
MATCHED = {
    "usa": "United States",
    "the united states": "United States",
    "United Sates": "United States",
    "Nebraksa": "Nebraska",
    " omaha! ": "Omaha, Nebraska",
    "Lincoln, Abraham": "Abraham Lincoln",
    "Dept. of Physics, University of Nebraska, USA": "University of Nebraska–Lincoln",
    "Detroit (Michigan)": "Detroit",
    "chrysler gmbh": "Chrysler",
}
UNMATCHED = [
    "",
    " ",
    None,
    "-",
    "12",
    "none",
    "asdf",
    "prefer not to say",
    "Acme Widgets, Omaha",
    "Omaha Ltd",
]


@pytest.fixture(scope="module", params=[{}, LISTING], ids=["wiki", "beside a catalogue"])
def linker(request, sample_home):
    return Linker.open("en", sample_home, **request.param)


@pytest.fixture(scope="module")
def wiki(sample_home):
    return Linker.open("en", sample_home)


def titles(links):
    return [link.title for link in links]


def test_names_are_matched_as_people_type_them(linker):
    assert titles(linker.match(MATCHED)) == list(MATCHED.values())


def test_junk_and_unknown_names_have_no_entity(linker):
    for link in linker.match(UNMATCHED):
        assert (link.title, link.entity_id, link.type, link.cluster) == (None,) * 4 and link.score > 0.5, link


def test_neither_case_nor_the_other_rows_change_a_match(wiki):
    def answers(names):
        return [(link.title, pytest.approx(link.score, abs=2e-4)) for link in wiki.match(names)]

    names = [*MATCHED, *filter(None, UNMATCHED)]
    for case in (str.lower, str.upper, str.title):
        assert answers(map(case, names)) == answers(names)
    assert [answers([name])[0] for name in names] * 2 == [
        (each.title, each.score) for each in wiki.match(names * 2)
    ]


def test_context_tells_namesakes_apart_and_is_never_the_answer(linker):
    links = linker.match(
        ["lincoln", "lincoln", "Zorblat"], ["Nebraska, Omaha", "president, Civil War", "Omaha"]
    )
    assert titles(links) == ["Lincoln, Nebraska", "Abraham Lincoln", None]


def test_types_and_only_choose_among_namesakes_but_force_no_match(wiki, sample_home, tmp_path):
    (tmp_path / "only.csv").write_text('entity\n"Lincoln, Nebraska"\n')
    listed = Linker.open("en", sample_home, only=tmp_path / "only.csv")
    names = ["Lincoln", "Abraham Lincoln"]
    for links in (wiki.match(names, types="place", top=5), listed.match(names, top=5)):
        assert [(link.title, link.type) for link in links] == [("Lincoln, Nebraska", "place"), (None, None)]
        assert "Abraham Lincoln" not in titles(links[0].candidates)


def test_a_match_below_the_threshold_is_only_a_candidate(wiki):
    [link] = wiki.match(["Lincoln"], threshold=0.999, top=1)
    assert (link.title, titles(link.candidates)) == (None, ["Abraham Lincoln"])


def test_a_correction_holds_for_a_whole_cell(sample_home, tmp_path):
    (tmp_path / "fixes.csv").write_text("text,entity\nthe states,United States\nOmaha,\n")
    linker = Linker.open("en", sample_home, corrections=tmp_path / "fixes.csv")
    assert titles(linker.match(["The States", "Omaha", "Detroit"])) == ["United States", None, "Detroit"]


def test_under_auto_a_name_is_sought_in_each_language(sample_home):
    linked = Linker.open("auto", sample_home).match_cells(
        ["Nebraksa", "北京", "Sevilla", "Omaha"], langs=[None] * 3 + ["fr"], types="place"
    )
    assert [(each.kb, each[0].title) for each in linked] == [
        ("en", "Nebraska"),
        ("zh", "北京"),
        ("es", "Sevilla"),
        (None, None),
    ]


def test_any_text_is_one_cell(linker):
    draw = random.Random(0)
    pieces = [
        *"ab ,;()/|\n\t'İß北\u200b\ud800😀-",
        "Omaha",
        "the ",
        " Ltd",
        "<b>",
        "&amp;",
        "http://a.example/",
        "x" * 400,
    ]
    cells = ["".join(draw.choices(pieces, k=draw.randrange(6))) for _ in range(600)]
    links = linker.match(cells, cells[::-1], top=2, explain=True)
    assert [link.text for link in links] == cells and all(0 <= link.score <= 1 for link in links)
    assert [len(linker.match([cell])) for cell in [*pieces, "Omaha, " * 9000]] == [1] * (len(pieces) + 1)


def test_the_keys_of_edits_are_those_of_the_edited_words():
    word, letters = "omaha", string.ascii_lowercase
    cuts = [(word[:at], word[at:]) for at in range(len(word) + 1)]
    edited = {
        left + letter + right[removed:]
        for left, right in cuts
        for letter in ["", *letters]
        for removed in (0, 1)
    }
    edited |= {left + right[1::-1] + right[2:] for left, right in cuts}
    texts = Texts.of(["First", f"In {word.title()}, NE"])
    edits = typos._edits(texts, np.array([2]), np.array(list(map(ord, letters))))
    expected = Texts.of([f"in {each} ne" for each in edited - {word}]).keys()
    assert set(typos._keys_after(texts, edits).tolist()) == set(expected.tolist())


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"names": "Omaha"}, "a list of names"),
        ({"names": [7]}, "not int"),
        ({"names": ["a"], "context": []}, "one text for each name"),
        ({"names": ["a"], "about": True}, "`about` is for linking texts"),
    ],
)
def test_wrong_arguments_are_refused(wiki, arguments, cause):
    with pytest.raises(LielError, match=cause):
        wiki.match(**arguments)


def test_a_frame_keeps_its_kind_rows_and_columns(sample_home):
    linker = Linker.open("en", sample_home, entity_fields=["Sector"], **LISTING)
    columns = {
        "text": ["home depot", None, "Lincoln"],
        "Score": [1, 2, 3],
        "near": [None, 1.5, None],
        "state": ["", "", "Nebraska, Omaha"],
    }
    added = ["title", "entity_id", "source", "url", "qid", "type", "score", "candidates", "Sector"]
    for frame in (pl.DataFrame(columns), pd.DataFrame(columns, index=[7, 7, 3])):
        matched = linker.match_frame(frame, column="text", context=["near", "State"], top=1)
        assert type(matched) is type(frame) and list(frame.columns) == list(columns)
        assert list(matched.columns) == ["text", "input_Score", "near", "state", *added]
        assert (matched["title"].to_list()[2], matched["Sector"].to_list()[0]) == (
            "Lincoln, Nebraska",
            "Retail",
        )
        assert list(linker.match_frame(frame[:0], "text", top=1).columns) == list(matched.columns)
    assert matched.index.tolist() == [7, 7, 3]

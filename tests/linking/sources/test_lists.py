"""Lists as they are distributed, on text that only looks like their names."""

import json

import numpy as np
import pytest

from liel_assets import Linker
from liel_assets.linking.sources.catalogue.source import _unless_inside
from tests.linking.sources.test_beside_wiki import answers


@pytest.fixture
def links(table):
    """The text and the entry's name of each link to these names alone."""

    def link(names, text, lang="en", kind=""):
        catalogue = table(("name", "type"), *((name, kind) for name in names))
        return [
            (each.text, each.title)
            for each in Linker.open(lang, "no home", entities=catalogue, wiki=False).link(text)
        ]

    return link


@pytest.mark.parametrize(
    ("name", "written"),
    [
        ("Norvale Corporation - Common Stock", "Norvale"),
        ("Quillfeather Company (The)", "Quillfeather"),
        ("Verhagen Tulpen N.V.", "Verhagen Tulpen"),
        ("Brauerei Lindqvist GmbH & Co. KG", "Brauerei Lindqvist"),
        ("Kestervane Wholesale Corporation", "Kestervane"),
        ("Farrow Mills", "Farrow Mills Ltd"),
        ("Adaeze K. Okafor", "Adaeze Okafor"),
        ("Adaeze Okafor", "Adaeze K. Okafor"),
        ("IFN-gamma", "IFN-γ"),
        ("IFN-γ", "IFN-gamma"),
    ],
)
def test_what_a_text_may_leave_out_or_add(links, name, written):
    assert links([name, "Zelda Quimby"], f"We heard about {written} on Monday.") == [(written, name)]


def test_numbers_are_exact_in_text_and_in_cells(links, table):
    doses = ["Heparin 1.5 ml", "Heparin 15 ml", "Screw 4 x 30"]
    assert links(doses, "Give Heparin 15 ml now.") == [("Heparin 15 ml", "Heparin 15 ml")]
    assert links(doses, "Give Heparin 5.1 ml, and buy a Screw 30 x 4.") == []
    linker = Linker.open(entities=table(("name",), *zip(doses)), wiki=False)
    assert [each.title for each in linker.match(["heparin 1.5 ML", "Heparin 150 ml"])] == [doses[0], None]


def test_an_exact_name_beats_a_more_popular_variant(table):
    rows = [("name", "popularity"), ("Lagos", "1"), ("Lago", "9000000"), ("Lagos Island", "9000000")]
    [link] = Linker.open(entities=table(*rows), wiki=False).link("We flew to Lagos.", top=5)
    assert [each.title for each in link.candidates] == ["Lagos"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("Barning Inc.", "Warning: the floor is wet."),
        ("Abduction splint", "She wore an adduction splint."),
        ("Aswell", "It rained as well."),
        ("Maria Lopez", "Ask Anna Lopez, Maria Diaz or me."),
        ("Orleans", "They live in New Orleans."),
    ],
)
def test_what_only_looks_like_a_name(links, name, text):
    assert links([name, "Zelda Quimby"], text) == []


def test_a_name_may_follow_the_verb_that_opens_a_sentence(links):
    assert links(["Harinol", "Molinos Farrow"], "Compramos Harinol.", "es") == [("Harinol", "Harinol")]


def test_a_korean_particle_stays_outside_the_name(links):
    assert links(["누리식품"], "오늘 누리식품은 가격을 올렸다.", "ko", "company") == [
        ("누리식품", "누리식품")
    ]


def test_a_name_is_not_found_across_two_chinese_words(links):
    assert links(["大连", "上海"], "我们马上海外发货。", "zh", "place") == []


def test_the_region_after_a_name_outweighs_popularity(table):
    rows = [
        ("id", "name", "description", "popularity"),
        ("il", "Springfield", "Illinois", 110_000),
        ("vt", "Springfield", "Vermont", 30_000),
    ]
    linker = Linker.open(entities=table(*rows), wiki=False)
    text = "They moved from Springfield, Vermont to Springfield, Illinois."
    assert [link.entity_id for link in linker.link(text)] == ["vt", "il"]


def test_a_region_without_a_popularity_has_that_of_its_towns(table):
    rows = [
        ("id", "name", "description", "popularity"),
        ("state", "Nevada", "State", ""),
        ("town", "Nevada", "Iowa", 7000),
    ]
    rows += [("reno", "Reno", "Nevada, United States", 260_000)]
    assert [
        link.entity_id for link in Linker.open(entities=table(*rows), wiki=False).link("We drove to Nevada.")
    ] == ["state"]


def test_an_entry_is_merged_with_its_article_unless_it_is_told_not_to_be(opened):
    text, header = "The Ford Motor Company made cars in Detroit.", ("id", "name", "same_as")
    merged = opened(entities=[header, ("f", "Ford Motor Company", ""), ("q", "Quillfeather Press", "")])
    assert [(each.id, each.same_as) for each in merged.merged()] == [("f", "Ford Motor Company")]
    assert merged.link(text)[0].url.endswith("/Ford_Motor_Company")
    assert opened(entities=[header, ("f", "Ford Motor Company", "-")]).merged() == []


def test_a_small_namesake_is_not_merged_and_leaves_the_famous_place_alone(opened):
    linker = opened(
        entities=[("id", "name", "description", "type"), ("t", "Detroit", "Village in Sweden", "place")]
    )
    assert linker.merged() == []
    assert (
        answers(linker, "Henry Ford built cars in Detroit, the largest city of Michigan.")["Detroit"]
        == "Detroit"
    )


def test_a_spot_is_only_as_likely_as_those_around_it_are_not():
    random = np.random.default_rng(0)
    starts = random.integers(0, 60, 80)
    ends, confidence = starts + random.integers(1, 9, 80), random.random(80)
    spans = list(zip(starts, ends, confidence, strict=True))
    expected = [
        own
        * (
            1
            - max((its for a, b, its in spans if a <= start and end <= b and b - a > end - start), default=0)
        )
        for start, end, own in spans
    ]
    assert _unless_inside(starts, ends, confidence, np.lexsort((-ends, starts))) == pytest.approx(expected)


def test_the_cases_that_need_no_wiki(test_data, tmp_path):
    cases = map(json.loads, (test_data / "catalogue/cases.jsonl").read_bytes().splitlines())
    wrong = []
    for number, case in enumerate(each for each in cases if each.get("no_wiki")):
        (path := tmp_path / f"{number}.jsonl").write_text("\n".join(map(json.dumps, case["entities"])))
        found = Linker.open(case["lang"], tmp_path, entities=path, wiki=False).link(case["text"])
        if [[link.text, link.entity_id] for link in found] != case["links"]:
            wrong.append(case["text"])
    assert len(wrong) <= 1, wrong

"""A catalogue with no wiki."""

import json
import pickle

import pytest

from liel_assets import LielError, Linker
from liel_assets.linking.batches import sections
from tests.random_wiki import unmarked

CATALOGUE = """\
id,name,aliases,description,type,popularity
007,Norvale Robotics Inc.,NRI,Maker of warehouse robots,company,
c2,"Okafor, Adaeze",,,person,
c3,Target,,,organization,
d1,Cystic fibrosis,mucoviscidosis,,,
d2,Colonic Neoplasms,Cancer of the Colon,,,
d3,Peripheral neuropathy,,,,
d4,Type 2 diabetes,,,,
d5,gout,,,,
m1,Mercury,,A savings account with a high interest rate,,
m2,Mercury,,A sailing boat with a carbon mast,,
p1,Kestrel X-100,,,,
s1,Springfield,,,place,100
s2,Springfield,,,place,90000
z1,星河科技,,,,
z2,Société Générale (UK),,,,
"""


@pytest.fixture(scope="module")
def linker(tmp_path_factory):
    folder = tmp_path_factory.mktemp("own")
    (folder / "own.csv").write_text(CATALOGUE, encoding="utf-8")
    return Linker.open("en", home=folder / "nothing", entities=folder / "own.csv", wiki=False)


VARIANTS = [
    ("We met [Norvale Robotics] there.", ["007"]),
    ("We met [Norvale Robotics, Inc] there.", ["007"]),
    ("We met [NORVALE ROBOTICS] there.", ["007"]),
    ("we met [norvale robotics] there", ["007"]),
    ("We met [Norvael Robotics] there.", ["007"]),
    ("We met <b>[Norvale\nRobotics]</b> at https://example.org/Target today.", ["007"]),
    ("[Adaeze Okafor] called. Later Dr [Okafor] wrote.", ["c2", "c2"]),
    ("She has [cystic fibrosis] and [gout].", ["d1", "d5"]),
    ("She has [cystic ﬁbrosis].", ["d1"]),
    ("She has [cystic fibrosys].", ["d1"]),
    ("Two [colon cancers] and some [peripheral neuropathies].", ["d2", "d3"]),
    ("It is [type-II diabetes].", ["d4"]),
    ("On [peripheral neuropathy] ([PN]). Most [PN] is mild.", ["d3", "d3", "d3"]),
    ("A [Kestrel X-100], the [Kestrel X-100] and [Kestrel X-100].", ["p1", "p1", "p1"]),
    ("The [Kestrel X100] is out.", ["p1"]),
    ("😀 [星河科技]发布了新产品", ["z1"]),
    ("Ask [Societe Generale] or [Société Générale (UK)] now.", ["z2", "z2"]),
    ("The interest on my [Mercury] savings fell.", ["m1"]),
    ("The mast of the [Mercury] broke while sailing.", ["m2"]),
    ("He lives in [Springfield].", ["s2"]),
]


@pytest.mark.parametrize(("marked", "ids"), VARIANTS)
def test_variants_match_both_found_and_given(linker, marked, ids):
    text, spans = unmarked(marked)
    for links in (linker.link(text), linker.link(text, spans)):
        assert [((link.start, link.end), link.entity_id) for link in links] == list(
            zip(spans, ids, strict=True)
        )
        assert {link.source for link in links} == {"own"}


def test_a_batch_gives_what_single_calls_do(linker):
    texts = [unmarked(marked)[0] for marked, _ in VARIANTS]
    assert list(linker.link_many(texts, top=3)) == [linker.link(text, top=3) for text in texts]


@pytest.mark.parametrize(
    "name",
    ["Globex", "Norvale Bakers Alliance", "Kestrel X-200", "Chinedu Okafor", "Hanson Robotics", "?", "the"],
)
def test_an_unrelated_name_stays_nil(linker, name):
    [link] = linker.link(name, [(0, len(name))])
    assert (link.title, link.entity_id, link.source) == (None, None, None)
    assert link.cluster


@pytest.mark.parametrize(
    "text",
    [
        "We missed our target by far.",
        "It spread to the colon. Cancer is like that.",
        "The Northern Rail Institute (NRI) met, and NRI agreed.",
        "Most nri cases.",
        "On robotics and mills.",
        "",
        "...",
    ],
)
def test_words_that_only_look_like_a_name_are_left_alone(linker, text):
    assert linker.link(text) == []


def test_each_of_two_namesakes_goes_by_the_words_nearest_to_it(linker):
    text = f"My Mercury savings earn interest. {'And so on. ' * 30}The Mercury is a sailing boat."
    assert [link.entity_id for link in linker.link(text)] == ["m1", "m2"]


def test_candidates_and_explanation(linker):
    [link] = linker.link("The interest on my Mercury savings fell.", top=5, explain=True)
    assert [(each.entity_id, each.source) for each in link.candidates] == [("m1", "own"), ("m2", "own")]
    assert link.score == link.candidates[0].score > 0.5
    assert next(iter(link.explanation.evidence)) == "context"
    assert json.dumps(link.to_dict())


def test_an_abbreviation_holds_to_the_end_of_a_long_document(linker, monkeypatch):
    monkeypatch.setattr(sections, "SECTION_CHARACTERS", 200)
    text, spans = unmarked(
        f"On [peripheral neuropathy] ([PN]). {'More words here. ' * 50}Then [PN] and [gout]."
    )
    for links in (linker.link(text), linker.link(text, spans)):
        assert [(link.start, link.end) for link in links] == spans
        assert [link.entity_id for link in links] == ["d3", "d3", "d3", "d5"]


@pytest.mark.parametrize("text", ["kidney tumor", "kidney tumour"])
def test_aliases_teach_synonyms(table, text):
    organs = ["liver", "lung", "skin", "bone"]
    rows = [(organ, f"{organ} neoplasm", f"{organ} tumor") for organ in organs]
    rows += [("right", "kidney neoplasm", ""), ("wrong", "kidney stone", "")]
    linker = Linker.open(entities=table(("id", "name", "aliases"), *rows), wiki=False)
    assert linker.link(text, [(0, len(text))])[0].entity_id == "right"


def test_it_pickles_as_its_paths(linker):
    pickled = pickle.dumps(linker)
    assert len(pickled) < 1000
    assert pickle.loads(pickled).link("gout") == linker.link("gout") != []


def test_entities_are_looked_up_by_id_and_by_name(linker):
    assert linker.own_entity("007").description == "Maker of warehouse robots"
    assert linker.own_entity("7") is None
    assert linker.entity("gout").id == "d5"
    assert linker.entity("Mercury") is None


def test_no_wiki_needs_a_catalogue(tmp_path):
    with pytest.raises(LielError, match="--entities"):
        Linker.open("en", tmp_path, wiki=False)


def test_accuracy_on_diseases(test_data):
    folder = test_data / "catalogue"
    linker = Linker.open(entities=folder / "medic.csv", wiki=False)
    documents = list(map(json.loads, (folder / "ncbi-dev.jsonl").read_text().splitlines()))
    right = [
        [each.entity_id for each in link.candidates] == [gold["entity_id"]]
        for document, links in zip(documents, linker.link_many(documents, top=1), strict=True)
        for gold, link in zip(document["mentions"], links, strict=True)
    ]
    assert sum(right) / len(right) >= 0.80


def test_types_come_from_the_catalogue_and_filter_its_links(linker):
    text = "Adaeze Okafor of Norvale Robotics has gout."
    assert [link.type for link in linker.link(text)] == ["person", "organization", None]
    assert [link.entity_id for link in linker.link(text, types=["organization"])] == ["007"]


def test_only_found_links_have_a_confidence_and_the_threshold_applies_to_it(linker):
    [found], [given] = linker.link("She has gout."), linker.link("She has gout.", [(8, 12)])
    assert given.confidence is None
    assert linker.link("She has gout.", threshold=found.confidence * found.score - 0.01) == [found]
    assert linker.link("She has gout.", threshold=found.confidence * found.score + 0.01) == []


def test_an_everyday_word_needs_its_capital_unless_the_catalogue_is_of_common_nouns(table):
    catalogues = {("Cystic fibrosis", "Heart failure"): ["migraine"], ("Norvale Ltd", "Farrow Mills"): []}
    for others, found in catalogues.items():
        linker = Linker.open(entities=table(("name",), ("Migraine",), *zip(others)), wiki=False)
        assert [link.text for link in linker.link("Last year Ada had a migraine.")] == found


def test_one_word_picks_an_entry_from_hundreds_of_namesakes(table):
    rows = [(number, "John Smith", "A baker") for number in range(300)] + [
        ("x", "John Smith", "A baker in Tromsø")
    ]
    linker = Linker.open(entities=table(("id", "name", "description"), *rows), wiki=False)
    assert [link.entity_id for link in linker.link("John Smith flew home to Tromsø.")] == ["x"]


def test_ten_entries_of_one_name_give_the_mention_and_share_its_score(table):
    rows = [(number, "Norvale Robotics") for number in range(10)]
    linker = Linker.open(entities=table(("id", "name"), *rows), wiki=False)
    [link] = linker.link("We met Norvale Robotics there.", top=10)
    assert (link.text, link.source) == ("Norvale Robotics", "own")
    assert 0.5 < 10 * link.score <= 1  # it is likely one of them, but none is likelier than another
    assert [each.score for each in link.candidates] == [link.score] * 10

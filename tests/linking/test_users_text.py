"""Text as users bring it, linked with default settings."""

import json
from random import Random

import pytest

from liel_assets import Linker
from liel_assets.linking.linker import MODELS
from liel_assets.sample import EXAMPLES, LANGUAGES
from liel_assets.text.rewrites import REWRITES, Rewritten
from liel_assets.training.held_out import read_held_out
from tests.building import Built
from tests.random_wiki import unmarked

SAME_LETTERS = ["wrapped", "typeset", "from a PDF", "HTML", "double-spaced"]


@pytest.fixture(scope="module")
def linker(sample_home):
    return Linker.open("en", sample_home)


def linked(links):
    return [(link.text, link.title) for link in links if link.title]


def placed(links, moved=lambda *span: span):
    return [(moved(link.start, link.end), link.title) for link in links]


@pytest.mark.parametrize("kind", SAME_LETTERS)
@pytest.mark.parametrize("lang", LANGUAGES)
def test_the_same_letters_give_the_same_links(sample_home, sample_builds, lang, kind):
    linker, random = Linker.open(lang, sample_home), Random(0)
    pages = [page["text"].strip() for page in read_held_out(sample_builds[lang].held_out, "train")]
    for _ in range(6):
        text = "\n".join(random.sample(pages, 2))
        links, rewritten = linker.link(text), Rewritten(text, kind)
        again = linker.link(rewritten.text)
        assert len(links) > 5
        assert placed(again) == placed(links, rewritten.span)
        assert all(link.text == rewritten.text[link.start : link.end] for link in again)
        given = [(link.start, link.end) for link in links]
        assert placed(linker.link(rewritten.text, [rewritten.span(*span) for span in given])) == placed(
            linker.link(text, given), rewritten.span
        )


@pytest.mark.parametrize("kind", sorted({*REWRITES} - {*SAME_LETTERS}))
@pytest.mark.parametrize("lang", ["en", "es"])
def test_another_case_or_lost_accents_keep_most_links(sample_home, sample_builds, lang, kind):
    linker, kept, total = Linker.open(lang, sample_home), 0, 0
    for page in read_held_out(sample_builds[lang].held_out, "train"):
        gold = {((each["start"], each["end"]), each["title"]) for each in page["mentions"] if each["title"]}
        right = gold.intersection(placed(linker.link(page["text"])))
        kept += len(right.intersection(placed(linker.link(Rewritten(page["text"], kind).text))))
        total += len(right)
    assert kept >= 0.85 * total > 20


@pytest.mark.parametrize(
    ("text", "links"),
    [
        ("Who founded chrysler in detroit?", [("chrysler", "Chrysler"), ("detroit", "Detroit")]),
        ("henry ford", [("henry ford", "Henry Ford")]),
        ("DETROIT - The cars were sold.", [("DETROIT", "Detroit")]),
        (
            "Henry Ford Was Born On A Farm In Michigan",
            [("Henry Ford", "Henry Ford"), ("Michigan", "Michigan")],
        ),
        ("Plants:\nDetroit\nAtlanta\n", [("Detroit", "Detroit"), ("Atlanta", "Atlanta")]),
        ("It is the Detroit/Atlanta line.", [("Detroit", "Detroit"), ("Atlanta", "Atlanta")]),
        ("It is a Detroit-\nbased company.", [("Detroit", "Detroit")]),
        ("We love #GeneralElectric lamps", [("GeneralElectric", "General Electric")]),
        ("It is in Nottingham. London is far.", [("Nottingham", "Nottingham"), ("London", "London")]),
        ("See https://example.org/Detroit or write to Cadillac@example.org.", []),
        ('<img alt="Detroit"><script>go("Michigan")</script> [the map](Atlanta)', []),
    ],
)
def test_what_is_found(linker, text, links):
    assert linked(linker.link(text)) == links


def test_dates_and_numbers_are_no_mentions_but_a_surname_is(tmp_path):
    pages = {"Tuesday": "A day.", "May": "A month.", "1984": "A book.", "Ada May": "A judge."}
    pages |= {
        f"P{n}": "It was on [[Tuesday]] in [[May]] of [[1984]] that [[Ada May]] came." for n in range(9)
    }
    linker = Linker(Built.of(tmp_path, pages, held_out_share=0).index, None)
    assert linker.link("on Tuesday in May of 1984, or on 3 May.", threshold=0) == []
    assert linked(linker.link("It was Ada May that came, and May that left."))[0] == ("Ada May", "Ada May")
    assert [link.text for link in linker.link("so Ada May came, and May left.", threshold=0)] == [
        "Ada May",
        "May",
    ]
    assert linked(linker.link("Tuesday", [(0, 7)])) == [("Tuesday", "Tuesday")]


def test_punctuation_belongs_to_a_name_where_the_wiki_writes_it_so(tmp_path):
    names = [
        "Hello!",
        "Roe v. Doe",
        "C#",
        "Ada Grey Jr.",
        "Society for the Care of Old Boats of the North Sea",
    ]
    pages = dict.fromkeys(names, "A thing.")
    pages |= {f"P{n}": " ".join(f"It is about [[{name}]] and more." for name in names) for n in range(6)}
    linker = Linker(Built.of(tmp_path, pages, held_out_share=0).index, None)
    for name in names:
        assert linked(linker.link(f"It is all about {name} and so on.")) == [(name, name)]


@pytest.mark.parametrize(
    "marked", ["See https://example.org/[Detroit] now", '<a title="[Detroit]">', "[De\u200btroit]"]
)
@pytest.mark.parametrize("model", MODELS)
def test_a_given_span_is_answered_wherever_it_stands(sample_home, model, marked):
    [link] = Linker.open("en", sample_home, model).link(*unmarked(marked))
    assert (link.title, link.confidence) == ("Detroit", None)


@pytest.mark.parametrize("text", ["\u200b", "a \u200b", "<b>", "a  "])
def test_a_given_span_of_nothing_is_nil(linker, text):
    assert [link.title for link in linker.link(text, [(len(text) - 1, len(text))])] == [None]


@pytest.mark.parametrize("model", MODELS)
def test_an_abbreviation_means_what_the_text_defines(sample_home, model):
    linker = Linker.open("en", sample_home, model)
    text, spans = unmarked("The Ford Motor Company (FMC) was sold. It was the [FMC] that made it.")
    assert linked(linker.link(text, spans)) == [("FMC", "Ford Motor Company")]
    assert [link.title for link in linker.link(text)][-3:] == ["Ford Motor Company"] * 3


def test_an_unknown_bodys_abbreviation_is_nil_in_its_cluster(tmp_path):
    pages = {"NBA": "A league."} | {f"P{n}": "He was in the [[NBA]] for a year." for n in range(9)}
    linker = Linker(Built.of(tmp_path, pages, held_out_share=0).index, None)
    assert linked(linker.link("He was in the NBA.")) == [("NBA", "NBA")]
    links = linker.link(
        "He was in the Quorr Zyll Wex (QZW) and the Norvale Bakers Alliance (NBA). The NBA won."
    )
    assert [link.text for link in links[2:]] == ["Norvale Bakers Alliance", "NBA", "NBA"]
    assert len({(link.title, link.cluster) for link in links[2:]}) == 1
    assert links[2].title is None
    assert links[0].cluster != links[2].cluster


def test_a_short_cell_that_ends_as_names_do_is_no_headline(tmp_path):
    pages = {
        f"P{n}": f"a flour company sold flour to the [[Firm{n} Company]] of [[Ohio]]." for n in range(30)
    }
    pages["Flour"] = "flour " * 20 + " ".join(f"word{n} " * 60 for n in range(40))
    linker = Linker(Built.of(tmp_path, pages, held_out_share=0).index, None)
    assert linker.restore_case("Farrow Flour Company") == "Farrow Flour Company"
    assert linker.restore_case("Farrow Sold Flour To Ohio") == "Farrow sold flour to Ohio"


def test_a_name_given_only_in_bold_is_an_alias(tmp_path):
    pages = {"Ada Grey": "'''Ada Grey''', known as '''Zuzu Wex''', is a singer.", "Song": "By [[Ada Grey]]."}
    linker = Linker(Built.of(tmp_path, pages, held_out_share=0).index, None)
    assert linked(linker.link("It is a song by Zuzu Wex.")) == [("Zuzu Wex", "Ada Grey")]


def test_one_rule_decides_what_a_threshold_keeps(linker):
    text = " ".join(example.text for example in EXAMPLES["en"]) + " So The End came for Quorr."
    everything = linker.link(text, threshold=0)
    assert min(link.confidence for link in everything) < 0.08
    for threshold in (0.01, 0.12, 0.5, 0.9):
        kept = linker.link(text, threshold=threshold)
        assert all(link.confidence * link.score >= threshold for link in kept)
        sure = [link for link in everything if link.confidence * link.score >= threshold + 0.1]
        assert {*placed(sure)} <= {*placed(kept)}


def passes(linker, case):
    """A case has pairs of mention and title to find, and says what must not be linked."""
    text, wanted, end = case["text"], [], 0
    for mention, title in case.get("links", []):
        end = text.index(mention, end) + len(mention)
        entities = filter(None, linker.entities([title, *case.get("also", [])]))
        wanted.append((end - len(mention), end, {entity.title for entity in entities}))
    links = linker.link(text, [each[:2] for each in wanted] if case.get("given") else None)
    links = [link for link in links if link.title]

    def fits(link, start, end, titles):
        overlaps, is_exact = link.start < end and start < link.end, (link.start, link.end) == (start, end)
        return link.title in titles and (overlaps if case.get("loose") else is_exact)

    others = [link for link in links if not any(fits(link, *each) for each in wanted)]
    return (
        all(any(fits(link, *each) for link in links) for each in wanted)
        and not any(
            link.text in case.get("unlinked", []) or link.title in case.get("never", []) for link in links
        )
        and not (case.get("nothing_else") and others)
    )


@pytest.mark.parametrize(("file", "at_least"), [("text-cases.jsonl", 125), ("about/cases.jsonl", 24)])
def test_the_shared_cases(test_data, real_build, tmp_path, file, at_least):
    cases = [json.loads(line) for line in (test_data / file).read_bytes().splitlines()]
    linkers, failed = {}, []
    for case in cases:
        lang, wiki = case["lang"], case.get("wiki")
        if (key := (lang, json.dumps(wiki))) not in linkers:
            folder = tmp_path / str(len(linkers))
            built = Built.of(folder, wiki, lang) if wiki else real_build(lang)
            linkers[key] = Linker(built.index, None)
        if not passes(linkers[key], case):
            failed.append(case["text"])
    assert len(cases) - len(failed) >= at_least, failed

"""Fixes as the page sends them to a real server."""

import csv
import io
import random
import re

import pytest

from liel_assets.serve.page.routes import MAX_FIXES

TEXTS = [
    ("en", "Lincoln met Lincoln in Lincoln. LINCOLN's friend Abraham Lincoln left New\nYork for New York."),
    ("en", "👩‍👩‍👧 The printers of Big Town sold Mercury to Gate City, and Grant told the Union of Omaha."),
    ("en", "=SUM(Omaha) '-Omaha'-based \"Zelda Quist\", @Omaha;\tOmaha\x00 &amp; <b>Nor</b>vale Oma-\nha"),
    ("en", "We drove from Omaha to Lincoln to see the university campus again.\r\n\r\n" * 3),
    ("en", "General Electric (GE) is in London. GE and Lincoln Motor Company are not."),
    ("en", "Lincoln"),
    ("es", "Viajamos de Sevilla a Córdoba con Lincoln y Mercury, y de Cordoba a Big Town."),
]
ANSWERS = [
    *[
        ("", "unknown"),
        ("", "not a name"),
        ("005", "own"),
        ("006", "own"),
        ("Detroit", "own"),
        ("=1+1", "own"),
    ],
]
ARTICLES = {"en": ["Detroit", "Abraham Lincoln", "Lincoln, Nebraska"], "es": ["Sevilla", "Córdoba (España)"]}


def fixed(server, fixes, lang, text, span, answer, everywhere):
    fix = dict(zip(("start", "end", "entity", "entity_kind"), (*span, *answer), strict=True))
    request = {"lang": lang, "text": text, "fixes": fixes, "fix": fix | {"everywhere": everywhere}}
    return server.post("/page/fix", json=request).raise_for_status().json()["fixes"]


def links(server, fixes, lang, text):
    reply = server.post("/page/link", json={"lang": lang, "text": text, "fixes": fixes})
    return reply.raise_for_status().json()["mentions"]


def answers(server, fixes, lang, text):
    """Each linked span's answer, as a fix gives it."""
    return {
        (each["start"], each["end"]): (
            (each["entity_id"] if each["source"] == "own" else each["title"]) or "",
            each["source"] or "unknown",
        )
        for each in links(server, fixes, lang, text)
    }


def downloaded(server, fixes):
    return server.post("/page/corrections", json={"fixes": fixes}).raise_for_status().content


def some_span(server, fixes, lang, text, rng):
    """A link, some words, or any letters."""
    words = [each.span() for each in re.finditer(r"\w\w+", re.sub(r"&amp;", ".....", text))]
    first = rng.randrange(len(words))
    start, end = words[first][0], words[min(first + rng.randrange(3), len(words) - 1)][1]
    linked = list(answers(server, fixes, lang, text))
    return rng.choice([*rng.sample(linked, min(len(linked), 3)), (start, end), (start + 1, end)])


@pytest.mark.parametrize("seed", range(4))
def test_after_a_restart_with_the_download_every_text_shows_what_the_page_showed(own_server, tmp_path, seed):
    rng, fixes = random.Random(seed), []
    for _ in range(20):
        if fixes and rng.random() < 0.15:
            fixes.remove(rng.choice(fixes))
        lang, text = rng.choice(TEXTS)
        span = some_span(own_server, fixes, lang, text, rng)
        answer = rng.choice([*ANSWERS, *((title, "wiki") for title in ARTICLES[lang])])
        fixes = fixed(own_server, fixes, lang, text, span, answer, everywhere=rng.random() < 0.5)
        shown = answers(own_server, fixes, lang, text)
        there = [its for (start, end), its in shown.items() if start < span[1] and span[0] < end]
        assert there == ([] if answer[1] == "not a name" else [answer])

    (file := tmp_path / "corrections.csv").write_bytes(downloaded(own_server, fixes))
    restarted = own_server.restarted("auto", corrections=file).linkers
    for lang in restarted:
        for _, text in TEXTS:
            assert restarted[lang].link(text).to_dict()["mentions"] == links(own_server, fixes, lang, text)
    cells = (cell for row in csv.reader(io.StringIO(file.read_text("utf-8-sig"))) for cell in row)
    assert not [cell for cell in cells if cell.startswith(tuple("=+-@"))]


def test_the_download_keeps_what_is_being_served(own_server, tmp_path):
    (file := tmp_path / "corrections.csv").write_bytes(downloaded(own_server, []))
    for lang, linker in own_server.restarted("auto", corrections=file).linkers.items():
        for _, text in TEXTS:
            served = own_server.post("/link", json={"lang": lang, "text": text}).json()
            assert linker.link(text).to_dict() == served
    assert "Gate City,Omaha,,en," in file.read_text("utf-8")


def test_a_fix_made_here_changes_no_other_place(own_server):
    lang, text = TEXTS[3]
    places = [each.span() for each in re.finditer("Lincoln", text)]
    for text, span in [*((text, each) for each in places), ("Lincoln", (0, 7))]:
        fixes = fixed(own_server, [], lang, text, span, ("Detroit", "wiki"), everywhere=False)
        for _, other in TEXTS:
            before = answers(own_server, [], lang, other)
            changed = {span: ("Detroit", "wiki")} if other == text else {}
            assert answers(own_server, fixes, lang, other) == before | changed


def test_a_fix_made_everywhere_holds_in_its_language_alone(own_server):
    fixes = fixed(own_server, [], "en", "Lincoln", (0, 7), ("005", "own"), everywhere=True)
    assert list(answers(own_server, fixes, *TEXTS[3]).values()).count(("005", "own")) == 3
    assert links(own_server, fixes, *TEXTS[-1]) == links(own_server, [], *TEXTS[-1])


def test_a_name_has_one_correction_however_it_is_wrapped(own_server):
    text = (
        "Last summer the whole family drove all the way from New\nYork to Omaha, and then back to New York."
    )
    wrapped, plain = (each.span() for each in re.finditer(r"New\sYork", text))
    fixes = fixed(own_server, [], "en", text, wrapped, ("005", "own"), everywhere=True)
    fixes = fixed(own_server, fixes, "en", text, plain, ("006", "own"), everywhere=True)
    assert [(each["text"], each["entity"]) for each in fixes] == [("New York", "006")]


@pytest.mark.parametrize(
    ("words", "first"),
    [
        ("abraham lincoln", "Abraham Lincoln"),
        ("https://en.wikipedia.org/wiki/Lincoln,_Nebraska#History", "Lincoln, Nebraska"),
        ("Abraham Lin", "Abraham Lincoln"),
        ("en.m.wikipedia.org/wiki/Detroit", "Detroit"),
        ("006", "Mercury"),
        ("quillfeather press", "Quillfeather Press"),
    ],
)
def test_the_search_takes_names_addresses_and_ids(own_server, words, first):
    assert own_server.get("/page/search", params={"lang": "en", "words": words}).json()[0]["title"] == first


ROW = {"text": "Omaha", "entity": "Detroit", "kb": "en"}
FIX = {"start": 0, "end": 5, "entity": "", "entity_kind": "unknown", "everywhere": False}


@pytest.mark.parametrize(
    ("path", "fields", "status", "cause"),
    [
        ("link", {"fixes": [ROW] * (MAX_FIXES + 1)}, 422, "at most 1000"),
        ("link", {"fixes": "fixes.csv"}, 422, "valid list"),
        ("link", {"fixes": [ROW | {"entity_kind": "unknown"}]}, 422, "has no `entity`"),
        ("fix", {"fixes": [ROW] * MAX_FIXES}, 413, "Download them"),
        ("fix", {"fix": None}, 422, "valid dictionary"),
        ("fix", {"fix": FIX | {"end": 99}}, 422, "outside its text"),
        ("fix", {"fix": FIX | {"start": 5, "end": 6}}, 422, "a letter or a digit"),
        ("fix", {"fix": FIX | {"start": 7, "end": 8}}, 422, "as markup"),
        ("fix", {"fix": FIX | {"entity": "Omaha", "entity_kind": "own"}}, 422, "no entity 'Omaha'"),
        ("corrections", {"fixes": [ROW | {"entity": "Gone"}]}, 422, "Remove the fix of 'Omaha'"),
    ],
)
def test_what_cannot_be_fixed_is_refused_with_the_cause(own_server, path, fields, status, cause):
    request = {"lang": "en", "text": "Omaha <b>", "fixes": [], "fix": FIX} | fields
    reply = own_server.post(f"/page/{path}", json=request)
    assert (reply.status_code, cause in reply.json()["detail"]) == (status, True), reply.text

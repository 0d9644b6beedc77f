import json
from dataclasses import asdict

import psutil
import pytest

from liel_assets import Linker
from liel_assets.sample import EXAMPLES
from liel_assets.serve.jobs import MAX_BODY_BYTES, MAX_MENTIONS
from liel_assets.serve.scheduler import MAX_SHORT_SIZE

CITY = EXAMPLES["en"][1]


@pytest.mark.parametrize("lang", EXAMPLES)
def test_every_language_answers_as_python_does(server, sample_home, lang):
    linker = Linker.open(lang, home=sample_home)
    for text, name, title in EXAMPLES[lang]:
        given = {
            "id": 1,
            "text": text,
            "mentions": [{"start": text.index(name), "end": text.index(name) + len(name)}],
        }
        for document in ({"text": text}, given):
            reply = server.post("/link", json=document | {"lang": lang}).json()
            assert reply == next(linker.link_many([document])).to_dict()
        assert [mention["title"] for mention in reply["mentions"]] == [title]


@pytest.mark.parametrize("repeats", [1, MAX_SHORT_SIZE // 50])
def test_options_reach_the_linker_for_short_and_long_texts(server, sample_home, repeats):
    text = f"{CITY.text}\r\n" * repeats
    options = {"top": 2, "explain": True, "concepts": True, "threshold": 0, "about": True}
    reply = server.post("/link", json={"lang": "en", "text": text, "model": "prior", **options})
    assert reply.json() == Linker.open("en", home=sample_home, model="prior").link(text, **options).to_dict()


def test_look_ups(server, english):
    entity = english.entity(CITY.title)
    assert server.get("/entity", params={"lang": "en", "title": "lincoln,_Nebraska"}).json() == asdict(entity)
    candidates = server.get("/candidates", params={"lang": "en", "name": CITY.name, "top": 2}).json()
    assert len(candidates) == 2
    assert candidates == [asdict(each) for each in english.candidates(CITY.name, top=2)]
    assert server.get("/candidates", params={"lang": "en", "name": ""}).json() == []


@pytest.mark.parametrize(
    ("path", "status", "cause"),
    [
        ("/entity?lang=en&title=Zorblat", 404, "Zorblat"),
        ("/entity?lang=en&title=%ED%A0%80%00", 404, "No entity"),
        ("/entity?lang=en&qid=Q" + "9" * 5000, 404, "No entity"),
        ("/entity?lang=en", 422, "'title' or 'qid'"),
        ("/entity?title=Omaha", 422, "'lang'"),
        ("/candidates?lang=en&name=a&top=101", 422, "100"),
        ("/candidates?lang=../en&name=a", 404, "Built: en, es, zh"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_bad_look_ups_name_their_cause(server, path, status, cause):
    reply = server.get(path)
    assert reply.status_code == status
    assert cause in reply.json()["detail"]


def body(**fields):
    return json.dumps({"lang": "en", "text": "Omaha"} | fields).encode()


@pytest.mark.parametrize(
    ("content", "status", "cause"),
    [
        (b"", 400, "Not valid JSON"),
        (b'{"text": "\xff"}', 400, "not UTF-8"),
        (b"[" * 500_000, 400, "nested more than 100"),
        (b"7", 422, "one object"),
        (b'{"text": "Omaha"}', 422, "'lang': Field required"),
        (b'{"lang": "en"}', 422, "'text': Field required"),
        (body(text=5), 422, "string"),
        (body(lang="fr"), 404, "Built: en, es, zh"),
        (body(lang="fr", text="a" * 20_000), 404, "Built: en, es, zh"),
        (body(lang="\ud800"), 404, "not built"),
        (body(model="best"), 422, "joint"),
        (body(top=-1), 422, "'top'"),
        (body(threshold=float("nan")), 422, "'threshold'"),
        (body(mentions=[{"start": 0, "end": 6}]), 422, "outside its text"),
        (body(mentions=[{"start": "\ud800"}]), 422, "integer"),
        (body(mentions=[[0, 1]] * (MAX_MENTIONS + 1)), 413, "20,000"),
        (body(text="a" * MAX_BODY_BYTES), 413, "2,000,000 bytes"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_bad_requests_name_their_cause(server, content, status, cause):
    reply = server.post("/link", content=content)
    assert reply.status_code == status
    assert cause in reply.json()["detail"]


def test_a_chunked_body_has_the_same_limit(server):
    padding = [b" " * (MAX_BODY_BYTES // 10)]
    assert server.post("/link", content=iter([*padding * 9, body()])).status_code == 200
    assert server.post("/link", content=iter([*padding * 10, body()])).status_code == 413


def test_half_an_emoji_is_kept(server):
    text = f"\ud83d {CITY.text}"
    reply = server.post("/link", content=body(text=text, id="\udc00")).json()
    assert (reply["id"], reply["text"]) == ("\udc00", text)
    assert CITY.name in [text[each["start"] : each["end"]] for each in reply["mentions"]]


def test_health_names_each_release(server, english):
    health = server.get("/health").json()
    assert list(health["languages"]) == ["en", "es", "zh"]
    assert health["languages"]["en"] == english.release


def test_auto_a_pinned_release_and_a_documents_own_fields(server, english):
    reply = server.post(
        "/link", json={"lang": "auto", "text": EXAMPLES["es"][0].text, "mine": [1], "top": 1}
    ).json()
    assert (reply["kb"], reply["mine"]) == ("es", [1]) and "top" not in reply
    request = {"lang": "en", "text": "Omaha", "release": english.release}
    assert server.post("/link", json=request).json()["release"] == english.release
    missing = server.post("/link", json=request | {"release": "older"})
    assert missing.status_code == 404 and english.release in missing.json()["detail"]
    assert server.get("/entity", params={"lang": "auto", "title": "Omaha"}).status_code == 422


def test_openapi_describes_what_is_sent(server):
    description = server.get("/openapi.json").json()
    request = description["paths"]["/link"]["post"]["requestBody"]["content"]["application/json"]["schema"]
    reply = server.post("/link", json=request["examples"][0] | {"explain": True}).json()
    shapes = description["components"]["schemas"]
    assert set(reply) == set(shapes["LinkReply"]["required"])
    assert {*reply["mentions"][0], "fields"} == set(shapes["Link"]["properties"])
    assert server.get("/docs").status_code == server.get("/redoc").status_code == 404


def test_only_loopback_is_served_by_default(server):
    assert {each.laddr.ip for each in psutil.Process(server.pid).net_connections()} == {"127.0.0.1"}


@pytest.mark.parametrize("copies", [0, 1, 60])
def test_each_document_of_a_list_gets_what_it_would_get_alone(server, copies):
    requests = [
        {"id": "a", "lang": "en", "text": "We drove from Omaha to Lincoln.", "day": 3},
        {"id": 2, "lang": "fr", "text": "Paris"},
        {"lang": "auto", "text": "Borges nació en Buenos Aires.", "top": 2},
        {"id": [], "lang": "en", "text": 7},
        "Omaha",
        {"lang": "en", "text": "Omaha", "top": 101},
        {"id": "b", "lang": "en", "text": "Lincoln", "mentions": [[0, 7]]},
    ]
    alone = [server.post("/link", json=each) for each in requests]
    assert [reply.status_code for reply in alone] == [200, 404, 200, 422, 422, 422, 200]
    expected = [
        reply.json()
        if reply.is_success
        else {"id": 2 if at == 1 else None, "error": reply.json()["detail"], "status": reply.status_code}
        for at, reply in enumerate(alone)
    ]
    assert server.post("/link", json=requests * copies).json() == expected * copies


def test_the_limits_hold_for_a_list_as_a_whole(server):
    document = {"lang": "en", "text": "Omaha"}
    assert server.post("/link", json=[document] * 10_001).status_code == 413
    assert server.post("/link", json=[document | {"mentions": [[0, 5]] * 7_000}] * 3).status_code == 413

"""`POST /match`, and the Reconciliation API."""

import json

import pytest

from tests.liel_process import serving


def reconciled(server, queries, kb="en"):
    reply = server.post(f"/{kb}/reconcile", data={"queries": json.dumps(queries)})
    assert reply.status_code == 200, reply.text
    assert list(reply.json()) == list(queries)
    return {key: each["result"] for key, each in reply.json().items()}


@pytest.mark.parametrize("copies", [1, 100])
def test_names_are_matched_as_in_python(server, english, copies):
    asked = {"names": ["usa", None, "lincoln"] * copies, "context": ["", "", "Nebraska"] * copies, "top": 2}
    matches = server.post("/match", json={"lang": "en", **asked}).json()["matches"]
    assert [(each.pop("kb"), each.pop("release")) for each in matches][:2] == [
        ("en", english.release),
        (None, None),
    ]
    assert matches == [link.to_dict() for link in english.match(**asked)]


@pytest.mark.parametrize(
    ("asked", "status", "cause"),
    [
        ({"names": "usa"}, 422, "'names'"),
        ({"names": ["usa", 7]}, 422, "'names'"),
        ({"names": ["usa"], "context": []}, 422, "one text for each name"),
        ({"names": ["usa"], "about": True}, 422, "'about'"),
        ({"names": ["usa"], "lang": "fr"}, 404, "not built"),
        ({"names": ["a"] * 20_001}, 413, "20,000"),
    ],
)
def test_a_wrong_request_to_match_is_refused(server, asked, status, cause):
    reply = server.post("/match", json={"lang": "en"} | asked)
    assert reply.status_code == status and cause in reply.json()["detail"]


def test_the_manifest_leads_to_pages_and_suggestions(server):
    manifest = server.get("/en/reconcile").json()
    assert "0.2" in manifest["versions"] and {"name", "identifierSpace", "schemaSpace"} <= manifest.keys()
    assert [each["id"] for each in manifest["defaultTypes"]] == ["person", "organization", "place", "other"]
    assert server.get("/fr/reconcile").status_code == 404
    service = manifest["suggest"]["entity"]
    first = server.get(service["service_url"] + service["service_path"], params={"prefix": "omaha"}).json()[
        "result"
    ][0]
    assert (
        "largest city in Nebraska" in server.get(manifest["view"]["url"].replace("{{id}}", first["id"])).text
    )


def test_only_a_sure_candidate_is_a_match(server):
    queries = {
        "sure": {"query": "united states"},
        "unsure": {"query": "Lincoln", "limit": 2},
        "typed": {"query": "Lincoln", "type": "place", "type_strict": "should"},
        "placed": {
            "query": "Lincoln",
            "properties": [{"pid": "state", "v": [{"id": "1", "name": "Nebraska"}, "Omaha", 3]}],
        },
        "junk": {"query": "asdf"},
        "no name": {"properties": [{"pid": "state", "v": "Nebraska"}]},
        "two types": {"query": "Lincoln", "type": ["place", "person"], "type_strict": "all"},
    }
    found = reconciled(server, queries)
    sure = found["sure"][0]
    assert (sure["id"], sure["match"], sure["type"]) == (
        "United States",
        True,
        [{"id": "place", "name": "place"}],
    )
    assert [each["match"] for each in found["unsure"]] == [False, False]
    assert found["typed"][0]["name"] == found["placed"][0]["name"] == "Lincoln, Nebraska"
    assert found["junk"] == found["no name"] == found["two types"] == []
    by_get = server.get("/en/reconcile", params={"queries": json.dumps(queries), "callback": "f"}).json()
    assert by_get["sure"]["result"] == found["sure"]


@pytest.mark.parametrize(
    ("kb", "queries", "status"),
    [
        ("en", "{", 400),
        ("en", "[]", 422),
        ("en", '{"q": {"query": 7}}', 422),
        ("en", '{"q": {"query": "a", "type": "Q5"}}', 422),
        ("fr", "{}", 404),
        ("auto", "{}", 422),
    ],
)
def test_a_wrong_batch_is_refused(server, kb, queries, status):
    assert server.post(f"/{kb}/reconcile", data={"queries": queries}).status_code == status


def test_a_catalogue_is_reconciled_by_its_ids_and_its_text_stays_text(tmp_path):
    (tmp_path / "own.csv").write_text(
        "id,name,description,url\na/1,Farrow Mills,<script>,javascript:x\n2,Kestrel,,\n"
    )
    with serving(
        tmp_path, "--entities", tmp_path / "own.csv", "--no-wiki", "--allow-origin", "https://a.example"
    ) as server:
        found = reconciled(server, {"q": {"query": "farrow mills ltd", "type": "organization"}}, "own")
        page = server.get(
            f"/own/reconcile/entity/{found['q'][0]['id']}", headers={"Origin": "https://a.example"}
        )
    assert found["q"][0]["id"] == "a/1"
    assert "&lt;script&gt;" in page.text and "javascript" not in page.text
    assert page.headers["access-control-allow-origin"] == "https://a.example"

import pytest
from starlette.testclient import TestClient

from liel_assets.errors import LielError
from liel_assets.serve.app import create_app

LOCAL = ["http://localhost:3333", "http://127.0.0.1:3333", "https://refine.localhost", "http://[::1]"]
GIVEN = ["https://a.example", "http://b.example:3333"]
OTHERS = ["null", "http://a.example", "http://localhost.a.example", "http://127.0.0.1.a.example"]


def allowed(app):
    client = TestClient(app, base_url="http://127.0.0.1")
    asking = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "content-type"}
    found = []
    for origin in LOCAL + GIVEN + OTHERS:
        page = client.get("/", headers={"Origin": origin})
        preflight = client.options("/link", headers={"Origin": origin, **asking})
        assert page.headers.get("access-control-allow-origin") == (origin if preflight.is_success else None)
        found += [origin] * preflight.is_success
    return found


def test_only_local_pages_and_the_given_ones_may_read_answers(tmp_path, monkeypatch):
    assert allowed(create_app(tmp_path)) == LOCAL
    assert allowed(create_app(tmp_path, allow_origin=["https://A.example:443/", GIVEN[1]])) == LOCAL + GIVEN
    monkeypatch.setenv("LIEL_ALLOW_ORIGIN", ",".join(GIVEN))
    assert allowed(create_app(tmp_path)) == LOCAL + GIVEN


@pytest.mark.parametrize("origin", ["a.example", "https://a.example/page", "*"])
def test_an_origin_is_an_address_without_a_path(tmp_path, origin):
    with pytest.raises(LielError, match="An origin to allow"):
        create_app(tmp_path, allow_origin=[origin])


def test_only_the_schemes_own_port_may_be_left_out(tmp_path):
    assert (
        allowed(create_app(tmp_path, allow_origin=["https://a.example:80", "http://a.example:443"])) == LOCAL
    )

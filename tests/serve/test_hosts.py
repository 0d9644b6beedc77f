import pytest
from starlette.testclient import TestClient

from liel_assets.errors import LielError
from liel_assets.serve.app import create_app
from liel_assets.serve.hosts import allowed_names, is_answered
from tests.liel_process import serving

LOCAL = ["localhost", "LOCALHOST.:8000", "liel.localhost", "127.0.0.1:8000", "127.0.0.2", "[::1]:8000"]
FOREIGN = [
    "other.example",
    "localhost.other.example",
    "127.0.0.1.other.example:8000",
    "notlocalhost",
    "other.example@localhost",
    "localhost:1:2",
    "192.0.2.1",
    "",
]


@pytest.mark.parametrize("path", ["/", "/static/page.js", "/health", "/entity?lang=en&title=Omaha"])
def test_on_loopback_only_local_names_are_answered(server, path):
    replies = {host: server.get(path, headers={"Host": host}) for host in LOCAL + FOREIGN}
    assert [host for host, reply in replies.items() if reply.is_success] == LOCAL
    assert "--allow-host" in replies[FOREIGN[0]].json()["detail"]


def test_allowed_names_are_answered_too(sample_home):
    with serving(sample_home, "--allow-host", "A.example:443", "--allow-host", "b.example") as client:
        hosts = ["a.example", "b.example:8000", "localhost", "c.example", "sub.a.example"]
        statuses = [client.get("/", headers={"Host": host}).status_code for host in hosts]
    assert statuses == [200, 200, 200, 400, 400]


def test_the_factory_checks_too_and_takes_its_names_from_the_environment(tmp_path, monkeypatch):
    def status(host):
        client = TestClient(create_app(tmp_path), base_url="http://127.0.0.1")
        return client.get("/", headers={"Host": host}).status_code

    assert (status("localhost"), status("a.example")) == (200, 400)
    monkeypatch.setenv("LIEL_ALLOW_HOST", "b.example, a.example")
    assert (status("a.example"), status("c.example")) == (200, 400)


@pytest.mark.parametrize(
    ("host", "address", "allowed", "answered"),
    [
        ("a.example", "192.0.2.1", [], True),
        ("a.example", "192.0.2.1", ["b.example"], False),
        ("192.0.2.1:8000", "192.0.2.1", ["b.example"], True),
        ("a.example", "::1", [], False),
        ("a.example", "::ffff:127.0.0.1", [], False),
        ("a.example", "127.0.0.1", ["*"], True),
    ],
)
def test_other_addresses_are_checked_only_once_names_are_given(host, address, allowed, answered):
    assert is_answered(host, address, allowed_names(allowed)) == answered


def test_an_address_is_no_name():
    with pytest.raises(LielError, match="a name such as"):
        allowed_names(["https://a.example/"])

import math
import time
from email.utils import formatdate

import pytest

from liel_assets.errors import LielError
from liel_assets.wiki import mirror
from liel_assets.wiki.mirror import Mirror, check_mirror
from tests.wikimedia_server import Fault, WikimediaServer, closed_port


@pytest.fixture
def server():
    with WikimediaServer() as server:
        server.files.update({"/file": b"text", "/moved": b"moved text"})
        yield server


@pytest.fixture
def waits(monkeypatch):
    """The waits that were asked for, none of which is made."""
    waits = []
    monkeypatch.setattr(Mirror, "_wait", lambda self, seconds: waits.append(seconds) if seconds > 0 else None)
    return waits


def get(url):
    with Mirror(url) as site:
        return site.text("file")


def test_the_user_agent_names_the_program(server):
    assert get(server.url + "/") == "text"
    assert server.requests[0].headers["User-Agent"].startswith("liel/")


@pytest.mark.parametrize(
    ("contact", "sent"),
    [(" ops@example.org\n", "(ops@example.org; "), ("é)\r\nX: y", "(%C3%A9%29%0D%0AX: y; ")],
)
def test_the_user_agent_gives_the_contact_as_text(server, monkeypatch, contact, sent):
    monkeypatch.setenv("LIEL_CONTACT", contact)
    get(server.url)
    assert sent in server.requests[0].headers["User-Agent"]


@pytest.mark.parametrize("as_date", [False, True])
@pytest.mark.parametrize("status", [429, 503])
def test_retry_after_is_honoured(server, waits, status, as_date):
    header = formatdate(time.time() + 600, usegmt=True) if as_date else "600"
    server.inject("file", Fault(status=status, headers={"Retry-After": header}))
    assert get(server.url) == "text"
    assert waits[0] == pytest.approx(600, abs=30)


@pytest.mark.parametrize("header", ["soon", "-5", "", "Mon, 01 Jan 2001 00:00:00 GMT"])
def test_a_useless_retry_after_still_waits(server, waits, header):
    server.inject("file", Fault(status=429, headers={"Retry-After": header}))
    assert get(server.url) == "text"
    assert waits == [mirror.WAITS[0]]


def test_retries_back_off_and_end(server, waits):
    server.inject("file", Fault(status=502, times=math.inf))
    with pytest.raises(LielError, match="after 8 tries: HTTP 502"):
        get(server.url)
    assert waits == list(mirror.WAITS) and server.count() == 8


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (Fault(status=403), "403.*LIEL_CONTACT"),
        (Fault(status=429, headers={"Retry-After": "7200"}), "120 minutes"),
    ],
)
def test_a_lasting_refusal_is_not_retried(server, fault, message):
    server.inject("file", fault)
    with pytest.raises(LielError, match=message):
        get(server.url)
    assert server.count() == 1


def test_no_network_is_reported_soon(waits):
    with closed_port() as url, pytest.raises(LielError, match=f"Cannot reach {url}.*--dump"):
        get(url)
    assert sum(waits) < 2


def test_a_redirect_is_followed_on_the_same_server_only(server):
    server.inject("file", Fault(status=301, headers={"Location": "moved"}))
    assert get(server.url) == "moved text"
    with WikimediaServer() as other:
        server.inject("file", Fault(status=302, headers={"Location": f"{other.url}/file"}))
        with pytest.raises(LielError, match="redirects to another server"):
            get(server.url)
        assert not other.requests


@pytest.mark.parametrize(("location", "message"), [("file", "endlessly"), ("mailto:x", "to an invalid URL")])
def test_a_redirect_that_leads_to_no_file(server, location, message):
    server.inject("file", Fault(status=302, headers={"Location": location}, times=math.inf))
    with pytest.raises(LielError, match=f"redirects {message}"):
        get(server.url)


def test_an_oversized_listing_is_refused(server, monkeypatch):
    monkeypatch.setattr(mirror, "LARGEST_TEXT", 3)
    with pytest.raises(LielError, match="too large"):
        get(server.url)


@pytest.mark.parametrize(
    "url",
    [
        "",
        "a.test",
        "/dumps",
        "ftp://a.test",
        "http://",
        "http://a.test/?x=1",
        "http://a.test:x",
        "http://a..test",
    ],
)
def test_a_mirror_must_be_a_base_url(url):
    with pytest.raises(LielError, match="not a base URL"):
        check_mirror(url)


def test_a_password_in_a_mirror_is_refused_without_being_shown():
    with pytest.raises(LielError, match="password") as error:
        check_mirror("https://me:secret@a.test/")
    assert "secret" not in str(error.value)

import math
import socket
import time
from email.utils import formatdate

import httpx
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


def test_a_redirect_is_followed_on_the_same_server_and_between_private_ones(server):
    server.inject("file", Fault(status=301, headers={"Location": "moved"}))
    assert get(server.url) == "moved text"
    with WikimediaServer() as other:
        other.files["/file"] = b"other text"
        server.inject("file", Fault(status=302, headers={"Location": f"{other.url}/file"}))
        assert get(server.url) == "other text"


@pytest.fixture
def redirected(monkeypatch):
    """Follows a chain of redirects through a mock transport and a mock resolver, noting each request."""
    names = {"public.test": ["1.2.3.4"], "cdn.test": ["1.2.3.5"], "inner.test": ["10.0.0.1"]}
    names |= {"mixed.test": ["1.2.3.4", "127.0.0.1"], "localhost": ["::1"]}

    def resolve(host, port):
        if host not in names:
            raise socket.gaierror
        return [(0, 0, 0, "", (address, 0)) for address in names[host]]

    def follow(*bases):
        def reply(request):
            follow.requests.append(request)
            rest = bases[len(follow.requests) :]
            return (
                httpx.Response(302, headers={"Location": f"{rest[0]}/file"})
                if rest
                else httpx.Response(200, text="text")
            )

        with Mirror(bases[0]) as site:
            site._client.close()
            site._client = httpx.Client(transport=httpx.MockTransport(reply))
            return site.text("file")

    follow.requests = []
    monkeypatch.setattr(socket, "getaddrinfo", resolve)
    return follow


@pytest.mark.parametrize("origin", ["https://public.test", "http://public.test", "http://inner.test"])
@pytest.mark.parametrize("target", ["https://cdn.test", "https://known-to-the-proxy.test"])
def test_a_redirect_to_a_public_https_host_is_followed(redirected, origin, target):
    assert redirected(origin, target) == "text"


@pytest.mark.parametrize(
    ("chain", "cause"),
    [
        *(
            (["https://public.test", f"https://{host}"], "private")
            for host in (
                "inner.test",
                "mixed.test",
                "localhost",
                "127.0.0.1",
                "192.168.0.1",
                "[::ffff:10.0.0.1]",
            )
        ),
        (["https://public.test", "http://cdn.test"], "HTTPS"),
        (["https://public.test", "http://public.test"], "HTTPS"),
        (["https://known-to-the-proxy.test", "https://inner.test"], "private"),
        (["https://inner.test", "https://cdn.test", "https://inner.test"], "private"),
        (["https://inner.test", "http://localhost"], "private"),
        (["http://inner.test", "http://[fe80::1]"], "private"),
    ],
)
def test_an_unsafe_redirect_is_refused_before_any_request(redirected, chain, cause):
    with pytest.raises(LielError, match=f"redirects to another server.*{cause}"):
        redirected(*chain)
    assert len(redirected.requests) == len(chain) - 1


def test_a_configured_contact_is_sent_and_not_blamed_for_a_refusal(server):
    server.inject("file", Fault(status=403))
    with Mirror(server.url, contact="ops@example.org") as site, pytest.raises(LielError) as error:
        site.text("file")
    assert "ops@example.org" in server.requests[0].headers["User-Agent"]
    assert "contact" not in str(error.value)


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

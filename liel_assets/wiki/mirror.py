"""Polite HTTP requests to Wikimedia's dump site or a mirror of it."""

import os
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from email.utils import mktime_tz, parsedate_tz
from importlib.metadata import version
from ipaddress import IPv4Address, IPv6Address, ip_address
from typing import Self, TypeVar
from urllib.parse import quote

import httpx

from liel_assets.compute.progress import Progress
from liel_assets.errors import LielError

WIKIMEDIA = "https://dumps.wikimedia.org"

WAITS = (0.5, 1.0, 2.0, 4.0, 8.0, 16.0, 30.0)
"""The seconds before each retry."""
FIRST_CONTACT_RETRIES = 2
"""A server that has never answered gets fewer retries, so that a missing network is reported quickly."""
LONGEST_RETRY_AFTER = 900
TIMEOUT, GLANCE_TIMEOUT = 30, 5
MOST_REDIRECTS = 5
LARGEST_TEXT = 32 * 2**20
"""For listings and status files. English Wikipedia's `dumpstatus.json` is under 1 MB."""

_NO_CONTACT = (
    " Wikimedia may block downloads that name no contact: set `contact` in liel.toml, or LIEL_CONTACT, to your "
    "email address or web page."
)

T = TypeVar("T")


class Hiccup(Exception):
    """A failure that may pass if the request is made again."""


class Throttled(Hiccup):
    """The server wants fewer requests or connections."""


class NotFound(LielError):
    """The server has no such file."""


class Unsupported(LielError):
    """The server does not answer this kind of request."""


class Mirror:
    """Requests under one base URL. Threads may share one. Without `retry`, each gets one short try."""

    def __init__(
        self,
        base: str | None = None,
        progress: Progress = lambda message: None,
        contact: str | None = None,
        *,
        retry: bool = True,
    ) -> None:
        self.base = check_mirror(WIKIMEDIA if base is None else base)
        self.stopped = threading.Event()
        self._progress = progress
        self._contact = os.environ.get("LIEL_CONTACT", "").strip() or (contact or "").strip()
        self._retries = retry
        self._has_answered = False
        self._quiet_until = 0.0
        self._client = httpx.Client(
            headers={"User-Agent": _user_agent(self._contact), "Accept-Encoding": "identity"},
            timeout=TIMEOUT if retry else GLANCE_TIMEOUT,
            # An idle connection would count against the server's limit.
            limits=httpx.Limits(max_keepalive_connections=0),
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._client.close()

    def text(self, path: str) -> str | None:
        """A small file or a folder's listing, or None if there is none."""

        def read() -> str:
            body = bytearray()
            with self.open(path) as response:
                for chunk in response.iter_bytes():
                    body += chunk
                    if len(body) > LARGEST_TEXT:
                        raise LielError(f"{self.base}/{path} is too large for a listing. Try another mirror.")
            return body.decode(errors="replace")

        with suppress(NotFound):
            return self.retry(path, read)
        return None

    def size(self, path: str) -> int:
        """The bytes in a file."""

        def ask() -> str:
            with self.open(path, method="HEAD") as response:
                return response.headers.get("Content-Length", "")

        length = self.retry(path, ask)
        if not length.isdecimal():
            raise LielError(f"The server does not give the size of {self.base}/{path}. Try another mirror.")
        return int(length)

    def lacks(self, path: str) -> bool:
        """Whether the server says that it has no such file. Some answer no HEAD request, which says nothing."""

        def ask() -> None:
            with self.open(path, method="HEAD"):
                pass

        try:
            self.retry(path, ask)
        except (NotFound, Unsupported) as error:
            return isinstance(error, NotFound)
        return False

    @contextmanager
    def open(self, path: str, *, method: str = "GET", start: int = 0) -> Iterator[httpx.Response]:
        """One request, from byte `start` on. The status is 200, or with `start` also 206 or 416."""
        self._wait(self._quiet_until - time.monotonic())
        url = httpx.URL(f"{self.base}/{path}")
        headers = {"Range": f"bytes={start}-"} if start else {}
        for _ in range(MOST_REDIRECTS + 1):
            with self._client.stream(method, url, headers=headers) as response:
                self._has_answered = True
                if response.next_request is None:
                    if response.status_code not in ((200, 206, 416) if start else (200,)):
                        raise self._refusal(response)
                    yield response
                    return
                url = _allowed_redirect(url, response.next_request.url)
        raise LielError(f"{self.base}/{path} redirects endlessly. Try another mirror.")

    def retry(self, path: str, attempt: Callable[[], T], advance: Callable[[], int] = lambda: 0) -> T:
        """Call `attempt` until it works. Failures are forgiven whenever `advance()` has grown."""
        failures, reached = 0, advance()
        while True:
            try:
                return attempt()
            except httpx.InvalidURL as error:
                raise LielError(
                    f"{self.base}/{path} redirects to an invalid URL. Try another mirror."
                ) from error
            except (Hiccup, httpx.RequestError) as error:
                if advance() > reached:
                    failures, reached = 0, advance()
                cause = str(error).rstrip(".") or type(error).__name__
                if not self._retries:
                    raise LielError(f"{self.base}/{path} could not be read: {cause}.") from error
                if not self._has_answered and failures >= FIRST_CONTACT_RETRIES:
                    raise LielError(
                        f"Cannot reach {self.base}: {cause}. Check the network and the mirror's address, "
                        "or build from a local file with --dump."
                    ) from error
                if failures >= len(WAITS):
                    raise LielError(
                        f"Gave up on {self.base}/{path} after {failures + 1} tries: {cause}. Try again later "
                        "or use another mirror; what has been downloaded is kept."
                    ) from error
                wait = max(WAITS[failures], self._quiet_until - time.monotonic())
            self._progress(f"{path}: {cause}; trying again in {wait:.1f} s")
            self._wait(wait)
            failures += 1

    def check_stopped(self) -> None:
        if self.stopped.is_set():
            raise LielError("The download was stopped.")

    def _wait(self, seconds: float) -> None:
        self.stopped.wait(max(seconds, 0))
        self.check_stopped()

    def _refusal(self, response: httpx.Response) -> Exception:
        status = response.status_code
        reply = f"HTTP {status} {httpx.codes.get_reason_phrase(status)}".strip()
        if status in (404, 410):
            return NotFound(
                f"{response.url} is missing. The dump may have expired, or a mirror may not have all of "
                "it yet: try again later, or use another mirror or date."
            )
        if status in (405, 501):
            return Unsupported(f"{response.url} was refused with {reply}. Check the address or try a mirror.")
        if status not in (408, 429) and status < 500:
            advice = _NO_CONTACT if status in (401, 403) and not self._contact else ""
            return LielError(
                f"{response.url} was refused with {reply}.{advice} Check the address or try a mirror."
            )
        if status == 429 and not self._contact:
            reply += ", perhaps for want of a `contact` in liel.toml or LIEL_CONTACT"
        wait = _retry_after(response.headers.get("Retry-After", ""))
        if wait > LONGEST_RETRY_AFTER:
            return LielError(
                f"{self.base} is busy ({reply}) and asks for a wait of {wait / 60:.0f} minutes. "
                "Try again then, or use a mirror."
            )
        self._quiet_until = max(self._quiet_until, time.monotonic() + wait)
        return Throttled(reply) if status == 429 else Hiccup(reply)


def check_mirror(base: str) -> str:
    """A mirror's base URL without its final slash, or an error if it is not one."""
    with suppress(httpx.InvalidURL, UnicodeError):
        url = httpx.URL(base.strip())
        if url.userinfo:
            raise LielError("A mirror's URL must not hold a user name or password, as it is logged.")
        plain = not url.query and not url.fragment and 0 <= (url.port or 0) < 2**16
        if url.scheme in ("http", "https") and url.host.encode("idna") and plain:
            return str(url).rstrip("/?#")
    raise LielError(f"The mirror {base!r} is not a base URL such as https://example.org/wikimedia/dumps.")


def _user_agent(contact: str) -> str:
    contact = quote(contact, safe=" :/@;+?=&#%", errors="replace")
    about = f"{contact}; entity linker" if contact else "entity linker; fetches Wikipedia dumps"
    return f"liel/{version('liel')} ({about}) httpx/{httpx.__version__}"


def _allowed_redirect(origin: httpx.URL, target: httpx.URL) -> httpx.URL:
    """The same server, a public one over HTTPS, or from one private server to another.

    A name may resolve differently on connecting, but a private server then lacks its certificate.
    """
    stays = (target.scheme, target.port) == (origin.scheme, origin.port)
    upgrades = (origin.port, target.scheme, target.port) == (None, "https", None)
    if target.host == origin.host and (stays or upgrades):
        return target
    addresses = _addresses(target)
    if all(address.is_global for address in addresses):
        if target.scheme == "https":
            return target
        cause = "does not use HTTPS"
    else:
        sources = _addresses(origin)
        is_inside = bool(sources) and not any(address.is_global for address in sources)
        is_safe = target.scheme in ("https", origin.scheme)
        if is_inside and is_safe and not any(address.is_link_local for address in addresses):
            return target
        cause = "has a private address"
    raise LielError(
        f"{origin} redirects to another server, {target.copy_with(userinfo=b'')}, which {cause}. "
        "If you trust that server, make it the mirror."
    )


def _addresses(url: httpx.URL) -> list[IPv4Address | IPv6Address]:
    """None if the name is unknown here, as it may be behind a proxy."""
    try:
        found = [ip_address(url.host)]
    except ValueError:
        try:
            found = [ip_address(each[4][0]) for each in socket.getaddrinfo(url.raw_host.decode(), None)]
        except (OSError, UnicodeError):
            return []
    return [getattr(address, "ipv4_mapped", None) or address for address in found]


def _retry_after(header: str) -> float:
    """The header holds seconds or a date."""
    if header.isdecimal():
        return float(header)
    with suppress(ValueError, OverflowError):
        if moment := parsedate_tz(header):
            return mktime_tz(moment) - time.time()
    return 0

"""Answering only under known names, since any web page can point a name of its own at 127.0.0.1 (DNS rebinding)."""

import re
from collections.abc import Iterable
from functools import lru_cache
from ipaddress import ip_address

from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from liel_assets.errors import LielError

ANY_HOST = "*"
_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([a-z0-9_.-]+?)\.?)(?::[0-9]*)?")


def allowed_names(given: Iterable[str]) -> frozenset[str]:
    """The names of `--allow-host`, each of which may be several joined by commas. Ports do not count."""
    names = set()
    for each in " ".join(given).replace(",", " ").split():
        if not (name := each if each == ANY_HOST else _name_in(each)):
            raise LielError(f"A host to allow is a name such as liel.example.org, or *, not {each!r}.")
        names.add(name)
    return frozenset(names)


def is_loopback(address: str) -> bool:
    try:
        return ip_address(address.removeprefix("::ffff:")).is_loopback
    except ValueError:
        return False


def _name_in(host: str) -> str | None:
    match = _HOST.fullmatch(host.lower())
    return match[1] or match[2] if match else None


@lru_cache(256)
def is_answered(host: str, address: str, allowed: frozenset[str]) -> bool:
    """Whether to answer a request with this `Host` header that came in at this address of ours."""
    if ANY_HOST in allowed or not (allowed or is_loopback(address)):
        return True
    if (name := _name_in(host)) is None:
        return False
    is_local = name in ("localhost", "0.0.0.0", address) or name.endswith(".localhost") or is_loopback(name)
    return is_local or name in allowed


class HostCheck:
    """Starlette's own check cannot tell a connection over loopback from one over a network."""

    def __init__(self, app: ASGIApp, allowed: frozenset[str]) -> None:
        self._app, self._allowed = app, allowed

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        address = (scope.get("server") or ("",))[0]
        # A request with no Host is not a browser's.
        for header, value in scope["headers"] if scope["type"] == "http" else ():
            if header == b"host" and not is_answered(host := value.decode("latin-1"), address, self._allowed):
                cause = (
                    f"This server does not answer as {host[:100]!r}. If that name is yours, "
                    "start it with --allow-host NAME, or set LIEL_ALLOW_HOST."
                )
                return await JSONResponse({"detail": cause}, 400)(scope, receive, send)
        return await self._app(scope, receive, send)

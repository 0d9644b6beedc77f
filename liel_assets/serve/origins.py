"""Which other sites' pages may read the answers (CORS), as OpenRefine's must."""

import re
from collections.abc import Iterable

from liel_assets.errors import LielError

LOOPBACK_ORIGINS = r"https?://(localhost|[a-z0-9.-]+\.localhost|127(\.[0-9]{1,3}){3}|\[::1\])(:[0-9]+)?"
_ORIGIN = re.compile(r"(https?)://([a-z0-9_.-]+|\[[0-9a-f:.]+\])(?::([0-9]+))?/?")
_USUAL_PORTS = {"http": "80", "https": "443"}


def allowed_origins(given: Iterable[str]) -> list[str]:
    """Those of `--allow-origin` as a browser spells them. Each may be several joined by commas."""
    return [_as_sent(each) for each in " ".join(given).replace(",", " ").split()]


def _as_sent(origin: str) -> str:
    if not (match := _ORIGIN.fullmatch(origin.lower())):
        raise LielError(
            f"An origin to allow is an address with no path, such as https://refine.example.org, not {origin!r}."
        )
    scheme, host, port = match.groups()
    return f"{scheme}://{host}" if port in (None, _USUAL_PORTS[scheme]) else f"{scheme}://{host}:{port}"

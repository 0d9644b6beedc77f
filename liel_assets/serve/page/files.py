"""The page's own files."""

from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from starlette.types import Scope

_STATIC = Path(__file__).with_name("static")
# A browser that kept some scripts of an older liel would mix them with new ones.
_FRESH = {"Cache-Control": "no-cache"}
_POLICY = {"Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'"}


class _FreshFiles(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers.update(_FRESH)
        return response


def add_page_files(app: FastAPI) -> None:
    app.mount("/static", _FreshFiles(directory=_STATIC))
    app.add_route("/", _page, include_in_schema=False)


async def _page(request: Request) -> Response:
    return FileResponse(_STATIC / "index.html", headers=_FRESH | _POLICY)

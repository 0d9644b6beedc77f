"""The ASGI application: the API, the web page, and errors as replies."""

import os
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, closing
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.middleware.cors import CORSMiddleware

from liel_assets import __version__
from liel_assets.linking.sources.overlay import NO_OVERLAY, Overlay
from liel_assets.serve import reconciliation
from liel_assets.serve.exchange import json_reply
from liel_assets.serve.hosts import HostCheck, allowed_names
from liel_assets.serve.origins import LOOPBACK_ORIGINS, allowed_origins
from liel_assets.serve.page.files import add_page_files
from liel_assets.serve.page.routes import router as page_router
from liel_assets.serve.refusals import REFUSED, refusal_of
from liel_assets.serve.routes import router
from liel_assets.serve.scheduler import Scheduler
from liel_assets.serve.served import Served
from liel_assets.store.release import default_home


def create_app(
    home: Path | None = None,
    overlay: Overlay = NO_OVERLAY,
    allow_host: Sequence[str] = (),
    allow_origin: Sequence[str] = (),
) -> FastAPI:
    """An application that serves whatever is published in the home (default: LIEL_HOME, else ./data).

    Over loopback it answers only under local names and those of `allow_host` (default: LIEL_ALLOW_HOST). Pages
    from loopback and from `allow_origin` (default: LIEL_ALLOW_ORIGIN) may read its answers.
    """
    allowed = allowed_names(allow_host or [os.environ.get("LIEL_ALLOW_HOST", "")])
    origins = allowed_origins(allow_origin or [os.environ.get("LIEL_ALLOW_ORIGIN", "")])
    served = Served((home or default_home()).absolute(), overlay).with_files_read()

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[dict[str, Any]]:
        with closing(Scheduler(served)) as scheduler:
            yield {"served": served, "scheduler": scheduler}

    app = FastAPI(
        title="liel",
        summary="Link the names in a text to Wikipedia.",
        version=__version__,
        lifespan=lifespan,
        # FastAPI's documentation pages load their scripts from other hosts.
        docs_url=None,
        redoc_url=None,
    )
    app.add_middleware(
        CORSMiddleware,
        allow_origins=origins,
        allow_origin_regex=LOOPBACK_ORIGINS,
        allow_methods=["GET", "POST"],
    )
    app.add_middleware(HostCheck, allowed=allowed)
    app.include_router(page_router)
    app.include_router(router)
    app.include_router(reconciliation.router)
    add_page_files(app)
    for kind in REFUSED:
        app.add_exception_handler(kind, _refuse)
    return app


async def _refuse(request: Request, error: Exception) -> Response:
    refusal = refusal_of(error)
    return json_reply({"detail": refusal.cause}, refusal.status)

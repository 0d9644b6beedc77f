"""What every endpoint needs: a request's body within the limit, work that ends with its client, and JSON."""

import asyncio
from collections.abc import Awaitable
from typing import Any

from fastapi import Request, Response
from starlette.requests import ClientDisconnect

from liel_assets.errors import DocumentError
from liel_assets.serve.jobs import MAX_BODY_BYTES, RefusalError
from liel_assets.tables.wire import dump_json
from liel_assets.text.decoding import parse_json

JSON = "application/json"


def json_reply(value: Any, status: int = 200) -> Response:
    return Response(dump_json(value), status, media_type=JSON)


async def read_body(request: Request) -> bytes:
    too_large = RefusalError(
        413, f"The request is over the limit of {MAX_BODY_BYTES:,} bytes. Split the text, or use `liel link`."
    )
    if int(request.headers.get("content-length", 0)) > MAX_BODY_BYTES:
        raise too_large
    body = bytearray()
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > MAX_BODY_BYTES:
                raise too_large
    except ClientDisconnect:
        raise RefusalError(400, "The request ended early.") from None
    return bytes(body)


async def read_json(request: Request) -> Any:
    body = await read_body(request)
    try:
        return parse_json(body)
    except DocumentError as error:
        raise RefusalError(400, str(error)) from None


async def while_connected(request: Request, work: Awaitable[bytes]) -> bytes:
    """The work's result. It is dropped if the client leaves first."""

    async def cancel_on_leaving() -> None:
        while (await request.receive())["type"] != "http.disconnect":
            pass
        working.cancel()

    working, watching = asyncio.ensure_future(work), asyncio.create_task(cancel_on_leaving())
    try:
        return await working
    except asyncio.CancelledError:
        if watching.done():
            raise RefusalError(400, "The client left.") from None
        raise
    finally:
        watching.cancel()

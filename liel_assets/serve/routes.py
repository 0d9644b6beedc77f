"""The endpoints of the HTTP API."""

import asyncio
from collections.abc import Awaitable
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Path, Query, Request, Response
from starlette.requests import ClientDisconnect

from liel_assets.errors import DocumentError
from liel_assets.options import LinkOptions, OptionError, among, options_of
from liel_assets.results import Candidate, Entity
from liel_assets.serve import lookups, nif, schemas, spotlight
from liel_assets.serve.jobs import (
    MAX_BODY_BYTES,
    MAX_TOP,
    Job,
    RefusalError,
    check_mention_count,
)
from liel_assets.tables.wire import MAX_MENTION_CHARACTERS, checked_document, dump_json
from liel_assets.text.decoding import parse_json

JSON = "application/json"
TURTLE = "application/x-turtle"
_SETTINGS = {*schemas.LinkRequest.model_fields, *options_of(LinkOptions)} - {"id", "text", "mentions"}

router = APIRouter(responses={"4XX": {"model": schemas.Problem, "description": "Refused"}})


def json_reply(value: Any, status: int = 200) -> Response:
    return Response(dump_json(value), status, media_type=JSON)


async def _read_body(request: Request) -> bytes:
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


async def _while_connected(request: Request, work: Awaitable[bytes]) -> bytes:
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


@router.post(
    "/link",
    response_model=schemas.LinkReply,
    openapi_extra=schemas.request_body(JSON, schemas.link_request_schema()),
)
async def link(request: Request) -> Response:
    """Link the given mentions of a text, or find and link them."""
    body = await _read_body(request)
    try:
        given = parse_json(body)
    except DocumentError as error:
        raise RefusalError(400, str(error)) from None
    if not isinstance(given, dict):
        raise DocumentError('Send one object, such as {"lang": "en", "text": "..."}.')
    asked = schemas.LinkRequest.model_validate(given)
    if isinstance(spans := given.get("mentions", given.get("spans")), list):
        check_mention_count(len(spans))
    document = checked_document({name: value for name, value in given.items() if name not in _SETTINGS})
    options = LinkOptions(**among(LinkOptions, given))
    if options.top > MAX_TOP:
        raise OptionError("top", f"must be at most {MAX_TOP}.")
    job = Job(asked.lang, asked.model, vars(options), document, release=asked.release)
    return Response(await _while_connected(request, request.state.scheduler.answer(job)), media_type=JSON)


@router.get("/entity", response_model=Entity)
async def entity(
    request: Request, lang: str, title: str | None = None, qid: str | None = None, id: str | None = None
) -> Response:
    """Look up an entity by its title, following redirects, by its Wikidata id, or by its id in the catalogue."""
    work = partial(lookups.entity, lang=lang, title=title, qid=qid, id=id)
    return json_reply(await request.state.scheduler.look_up(work))


@router.get("/candidates", response_model=list[Candidate])
async def candidates(
    request: Request,
    lang: str,
    name: Annotated[str, Query(max_length=MAX_MENTION_CHARACTERS)],
    top: Annotated[int, Query(ge=1, le=MAX_TOP)] = 10,
) -> Response:
    """List what a name may mean, likeliest first, without any context."""
    work = partial(lookups.candidates, lang=lang, name=name, top=top)
    return json_reply(await request.state.scheduler.look_up(work))


@router.get("/health", response_model=schemas.Health)
async def health(request: Request) -> Response:
    """Open every built language. The status is 503 if there is none, or one cannot be opened."""
    scheduler = request.state.scheduler
    opened = await scheduler.look_up(lookups.health)
    fault = scheduler.follower.fault
    return json_reply(({"status": "degraded", "fault": fault} if fault else {"status": "ok"}) | opened)


_SpotlightLanguage = Annotated[
    str, Path(description="A built language, or `rest` for English if it is built, else the first language.")
]


async def _spotlight(request: Request, lang: str, service: str) -> Response:
    form = request.scope["query_string"]
    if request.method == "POST":
        if not request.headers.get("content-type", schemas.FORM).lower().startswith(schemas.FORM):
            raise RefusalError(415, f"Send the parameters as {schemas.FORM}.")
        form += b"&" + await _read_body(request)
    if lang == "rest":
        lang = min(request.state.served.names(), key=lambda each: each != "en", default="en")
    job = spotlight.read_job(lang, form, service)
    return Response(await _while_connected(request, request.state.scheduler.answer(job)), media_type=JSON)


def _add_spotlight_service(service: str, description: str) -> None:
    async def answer(request: Request, lang: _SpotlightLanguage) -> Response:
        return await _spotlight(request, lang, service)

    for add, parameters in ((router.get, schemas.SPOTLIGHT_QUERY), (router.post, schemas.SPOTLIGHT_FORM)):
        about: dict[str, Any] = {"name": f"spotlight_{service}", "description": description}
        add(f"/{{lang}}/{service}", tags=["DBpedia Spotlight"], openapi_extra=parameters, **about)(answer)


_add_spotlight_service("annotate", "Find and link mentions.")
_add_spotlight_service("candidates", "Find mentions and rank their candidates.")
_add_spotlight_service("spot", "Find mentions.")
_add_spotlight_service(
    "disambiguate", "Link the mentions that `text` marks, as `[[Berlin]]` or in an `<annotation>`."
)


@router.post(
    "/{lang}/nif",
    tags=["GERBIL"],
    response_class=Response,
    responses={200: {"content": {TURTLE: {}}}},
    openapi_extra=schemas.request_body(TURTLE, {"type": "string"}),
)
async def gerbil(request: Request, lang: str) -> Response:
    """Link a NIF document: its spans, or the mentions found in it if it has none."""
    # Parsing Turtle is slow enough to hold up other requests, so even a short document goes to a worker.
    work = partial(nif.annotate, lang, await _read_body(request))
    return Response(
        await _while_connected(request, request.state.scheduler.in_worker(work)),
        media_type=f"{TURTLE}; charset=utf-8",
    )

"""The endpoints of the HTTP API."""

from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Path, Query, Request, Response

from liel_assets.options import ONLY_FOR_TEXTS
from liel_assets.results import Candidate, Entity
from liel_assets.serve import link_requests, lookups, matching, nif, schemas, spotlight
from liel_assets.serve.exchange import JSON, json_reply, read_body, read_json, while_connected
from liel_assets.serve.jobs import MAX_TOP, RefusalError
from liel_assets.tables.wire import MAX_MENTION_CHARACTERS

TURTLE = "application/x-turtle"

router = APIRouter(responses={"4XX": {"model": schemas.Problem, "description": "Refused"}})


@router.post(
    "/link",
    response_model=schemas.LinkReply | list[schemas.LinkReply | schemas.ErrorRecord],
    openapi_extra=schemas.request_body(JSON, schemas.link_request_schema()),
)
async def link(request: Request) -> Response:
    """Link the given mentions of a text, or find and link them. A list of such requests gets a list."""
    given, scheduler = await read_json(request), request.state.scheduler
    if isinstance(given, list):
        work = scheduler.by_size(partial(link_requests.answer_each, given), link_requests.checked_size(given))
    else:
        work = scheduler.answer(link_requests.read_job(given))
    return Response(await while_connected(request, work), media_type=JSON)


@router.post(
    "/match",
    response_model=schemas.MatchReply,
    openapi_extra=schemas.request_body(
        JSON, schemas.with_options(schemas.MatchRequest, without=ONLY_FOR_TEXTS)
    ),
)
async def match(request: Request) -> Response:
    """Match each of a list of names, as the cells of a table."""
    job = matching.read_match_job(await read_json(request))
    work = request.state.scheduler.by_size(job.run, job.size)
    return Response(await while_connected(request, work), media_type=JSON)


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
        form += b"&" + await read_body(request)
    if lang == "rest":
        lang = request.state.served.usual_name()
    job = spotlight.read_job(lang, form, service)
    return Response(await while_connected(request, request.state.scheduler.answer(job)), media_type=JSON)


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
    work = partial(nif.annotate, lang, await read_body(request))
    return Response(
        await while_connected(request, request.state.scheduler.in_worker(work)),
        media_type=f"{TURTLE}; charset=utf-8",
    )

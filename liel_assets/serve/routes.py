"""The endpoints of the HTTP API."""

from dataclasses import asdict
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Path, Query, Request, Response
from starlette.requests import ClientDisconnect

from liel_assets.errors import DocumentError
from liel_assets.linking.linker import Linker
from liel_assets.linking.results import Candidate, Entity
from liel_assets.serve import nif, schemas, spotlight
from liel_assets.serve.jobs import (
    MAX_BODY_BYTES,
    MAX_TOP,
    Job,
    RefusalError,
    check_mention_count,
    current_linker,
)
from liel_assets.serve.wire import MAX_MENTION_CHARACTERS, checked_document, dump_json
from liel_assets.store.release import AUTO
from liel_assets.store.types import parse_types
from liel_assets.text.decoding import parse_json

JSON = "application/json"
TURTLE = "application/x-turtle"
_OPTIONS = ("titles_in", "top", "explain", "concepts", "threshold")
_SETTINGS = frozenset(schemas.LinkRequest.model_fields) - {"id", "text", "mentions"}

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


@router.post(
    "/link",
    response_model=schemas.LinkReply,
    openapi_extra=schemas.request_body(JSON, schemas.LinkRequest.model_json_schema()),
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
    options = {name: getattr(asked, name) for name in _OPTIONS} | {"types": parse_types(asked.types)}
    job = Job(asked.lang, asked.model, options, document, release=asked.release)
    return Response(await request.state.scheduler.answer(job), media_type=JSON)


def _one_linker(request: Request, lang: str) -> Linker:
    if lang == AUTO:
        raise RefusalError(422, "A name alone shows no language. Give 'lang' as a built one, not auto.")
    return current_linker(request.state.served, lang)


@router.get("/entity", response_model=Entity)
async def entity(
    request: Request, lang: str, title: str | None = None, qid: str | None = None, id: str | None = None
) -> Response:
    """Look up an entity by its title, following redirects, by its Wikidata id, or by its id in the catalogue."""
    linker = _one_linker(request, lang)
    ways = ((linker.entity, title), (linker.entity_by_qid, qid), (linker.own_entity, id))
    asked = [(look_up, name) for look_up, name in ways if name is not None]
    if len(asked) != 1:
        raise RefusalError(422, "Give either 'title' or 'qid', or the 'id' of an own entity.")
    [(look_up, name)] = asked
    if (found := look_up(name)) is None:
        raise RefusalError(404, f"No entity {name[:300]!r} in {lang}.")
    return json_reply(asdict(found))


@router.get("/candidates", response_model=list[Candidate])
def candidates(
    request: Request,
    lang: str,
    name: Annotated[str, Query(max_length=MAX_MENTION_CHARACTERS)],
    top: Annotated[int, Query(ge=1, le=MAX_TOP)] = 10,
) -> Response:
    """List what a name may mean, likeliest first, without any context."""
    found = _one_linker(request, lang).candidates(name, top=top)
    return json_reply([asdict(candidate) for candidate in found])


@router.get("/health", response_model=schemas.Health)
async def health(request: Request) -> Response:
    """Open every built language. The status is 503 if there is none, or one cannot be opened."""
    served = request.state.served
    linkers = {lang: current_linker(served, lang) for lang in served.names()}
    releases = {lang: linker.release for lang, linker in linkers.items()}
    if not releases:
        raise RefusalError(503, "No language is built. Run `liel build LANG`.")
    auto = [name for name, linker in linkers.items() if linker.lang == name and linker.size["articles"]]
    return json_reply({"status": "ok", "languages": releases, "auto": auto})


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
    return Response(await request.state.scheduler.answer(job), media_type=JSON)


@router.get("/{lang}/annotate", tags=["DBpedia Spotlight"], openapi_extra=schemas.SPOTLIGHT_QUERY)
@router.post("/{lang}/annotate", tags=["DBpedia Spotlight"], openapi_extra=schemas.SPOTLIGHT_FORM)
async def spotlight_annotate(request: Request, lang: _SpotlightLanguage) -> Response:
    """Find and link mentions."""
    return await _spotlight(request, lang, "annotate")


@router.get("/{lang}/candidates", tags=["DBpedia Spotlight"], openapi_extra=schemas.SPOTLIGHT_QUERY)
@router.post("/{lang}/candidates", tags=["DBpedia Spotlight"], openapi_extra=schemas.SPOTLIGHT_FORM)
async def spotlight_candidates(request: Request, lang: _SpotlightLanguage) -> Response:
    """Find mentions and rank their candidates."""
    return await _spotlight(request, lang, "candidates")


@router.get("/{lang}/spot", tags=["DBpedia Spotlight"], openapi_extra=schemas.SPOTLIGHT_QUERY)
@router.post("/{lang}/spot", tags=["DBpedia Spotlight"], openapi_extra=schemas.SPOTLIGHT_FORM)
async def spotlight_spot(request: Request, lang: _SpotlightLanguage) -> Response:
    """Find mentions."""
    return await _spotlight(request, lang, "spot")


@router.get("/{lang}/disambiguate", tags=["DBpedia Spotlight"], openapi_extra=schemas.SPOTLIGHT_QUERY)
@router.post("/{lang}/disambiguate", tags=["DBpedia Spotlight"], openapi_extra=schemas.SPOTLIGHT_FORM)
async def spotlight_disambiguate(request: Request, lang: _SpotlightLanguage) -> Response:
    """Link the mentions that `text` marks, as `[[Berlin]]` or in an `<annotation>`."""
    return await _spotlight(request, lang, "disambiguate")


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
    return Response(await request.state.scheduler.in_worker(work), media_type=f"{TURTLE}; charset=utf-8")

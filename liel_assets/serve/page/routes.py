"""The page's endpoints."""

from collections.abc import Callable
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from pydantic import BaseModel, Field

from liel_assets.catalogue.rules import Correction
from liel_assets.documents import as_document
from liel_assets.options import DEFAULT_THRESHOLD
from liel_assets.serve import lookups, schemas
from liel_assets.serve.exchange import JSON, json_reply, read_json, while_connected
from liel_assets.serve.jobs import RefusalError, current_linker
from liel_assets.serve.link_requests import read_options
from liel_assets.serve.page.fixing import FixedText, corrections_file
from liel_assets.serve.page.search import suggestions
from liel_assets.serve.served import Served
from liel_assets.tables.wire import MAX_MENTION_CHARACTERS

MAX_FIXES = 1_000

router = APIRouter(prefix="/page", include_in_schema=False)


class _Fixes(BaseModel):
    fixes: list[Correction] = Field(max_length=MAX_FIXES)


class _Fix(BaseModel):
    start: int
    end: int
    entity: str
    entity_kind: str
    everywhere: bool


@router.get("/settings")
async def settings(request: Request) -> Response:
    return json_reply(await request.state.scheduler.look_up(_settings))


@router.get("/search")
async def search(
    request: Request, lang: str, words: Annotated[str, Query(max_length=MAX_MENTION_CHARACTERS)]
) -> Response:
    return json_reply(await request.state.scheduler.look_up(partial(suggestions, lang=lang, words=words)))


@router.post("/link")
async def link(request: Request) -> Response:
    text = _fixed_text(await read_json(request))
    return await _answer(request, text, text.linked)


@router.post("/fix")
async def fix(request: Request) -> Response:
    given = await read_json(request)
    text, wanted = _fixed_text(given), _Fix.model_validate(given.get("fix"))
    if len(text.fixes) >= MAX_FIXES:
        advice = "Download them, restart liel serve with that file, and go on in a new tab."
        raise RefusalError(413, f"The page holds at most {MAX_FIXES:,} fixes. {advice}")
    [span] = as_document({"text": text.text, "spans": [(wanted.start, wanted.end)]}).spans or ()
    work = partial(text.with_fix, span=span, **wanted.model_dump(exclude={"start", "end"}))
    return await _answer(request, text, work)


@router.post("/corrections")
async def corrections(request: Request) -> Response:
    work = partial(corrections_file, fixes=_Fixes.model_validate(await read_json(request)).fixes)
    return Response(await request.state.scheduler.look_up(work), media_type="text/csv")


def _settings(served: Served) -> dict[str, Any]:
    with_wiki = [kb for kb in served.names() if current_linker(served, kb).directory.wiki is not None]
    return lookups.health(served) | {"with_wiki": with_wiki, "threshold": DEFAULT_THRESHOLD}


def _fixed_text(given: Any) -> FixedText:
    asked, fixes = schemas.LinkRequest.model_validate(given), _Fixes.model_validate(given).fixes
    return FixedText(asked.lang, asked.model, as_document(given).text, vars(read_options(given)), fixes)


async def _answer(request: Request, text: FixedText, work: Callable[[Served], bytes]) -> Response:
    answer = request.state.scheduler.by_size(work, len(text.text))
    return Response(await while_connected(request, answer), media_type=JSON)

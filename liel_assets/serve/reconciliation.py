"""The W3C community's Reconciliation Service API 0.2, which OpenRefine speaks.

An entity's id is its own one in a catalogue, or else its title, which outlasts a release.
"""

from collections import defaultdict
from collections.abc import Mapping
from functools import partial
from html import escape
from typing import Annotated, Any, Literal
from urllib.parse import parse_qsl, quote

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import HTMLResponse
from pydantic import BaseModel, Field, TypeAdapter

from liel_assets import __version__
from liel_assets.errors import DocumentError
from liel_assets.options import LinkOptions
from liel_assets.results import OWN, TYPES, Entity
from liel_assets.serve import lookups, schemas
from liel_assets.serve.exchange import JSON, json_reply, read_body, while_connected
from liel_assets.serve.jobs import MAX_TOP, MENTION_SIZE, RefusalError
from liel_assets.serve.matching import check_name_count
from liel_assets.serve.served import Served
from liel_assets.tables.row_batch import as_text
from liel_assets.tables.wire import MAX_MENTION_CHARACTERS, dump_json
from liel_assets.text.decoding import decode, parse_json

SURE = 0.9  # the score from which a client may accept a candidate unseen
_CANDIDATES = 5
_MAX_CANDIDATES = 100_000  # in one reply
_MAX_FIELDS = 20
_PREVIEW_HEADERS = {"Content-Security-Policy": "default-src 'none'"}
_FORM = schemas.request_body(schemas.FORM, {"type": "object", "properties": {"queries": {"type": "string"}}})

router = APIRouter(prefix="/{kb}/reconcile", tags=["Reconciliation"])


class _Property(BaseModel):
    v: Any = None


class _Query(BaseModel):
    query: str = ""
    type: str | list[str] | None = None
    type_strict: Literal["any", "should", "all"] | None = None
    limit: int | None = Field(None, ge=0)
    properties: list[_Property] | None = None

    @property
    def context(self) -> str:
        """Whichever property a value is of, it is evidence."""
        return ", ".join(filter(None, (_in_words(each.v) for each in self.properties or ())))

    @property
    def top(self) -> int:
        return min(self.limit or _CANDIDATES, MAX_TOP)


_QUERIES = TypeAdapter(dict[str, _Query])


def _in_words(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(_in_words, value))
    return as_text(value.get("name", value.get("id")) if isinstance(value, dict) else value)


@router.get("")
@router.post("", openapi_extra=_FORM)
async def reconcile(request: Request, kb: str) -> Response:
    """The candidates for a batch of `queries`, or without any the service's manifest."""
    form, scheduler = request.scope["query_string"] + b"&" + await read_body(request), request.state.scheduler
    if (queries := _read_queries(form)) is None:
        # OpenRefine waits five seconds for this, and a worker may be starting or compiling.
        served: Served = request.state.served
        if not (served.is_catalogue_alone or kb in served.names()):
            raise RefusalError(
                404, f"{kb[:40]!r} is no knowledge base. There are: {', '.join(served.names())}."
            )
        return json_reply(_manifest(kb, f"{str(request.base_url).rstrip('/')}/{quote(kb)}/reconcile"))
    work = scheduler.by_size(partial(_results, kb, queries), len(form) + MENTION_SIZE * len(queries))
    return Response(await while_connected(request, work), media_type=JSON)


@router.get("/suggest")
async def suggest(
    request: Request,
    kb: str,
    prefix: Annotated[str, Query(max_length=MAX_MENTION_CHARACTERS)],
    cursor: int = 0,
) -> Response:
    """The candidates for a name that the user types."""
    queries = {"": _Query(query=prefix, limit=2 * _CANDIDATES)}
    found = await request.state.scheduler.look_up(partial(_candidates, kb, queries))
    return json_reply({"result": found[""][max(cursor, 0) :]})


@router.get("/entity/{id:path}", response_class=HTMLResponse)
async def preview(request: Request, kb: str, id: str) -> Response:
    """A small page about an entity."""
    entity: Entity = await request.state.scheduler.look_up(partial(lookups.named, lang=kb, name=id))
    title = heading = escape(entity.title)
    if entity.url.startswith(("https://", "http://")):
        heading = f'<a href="{escape(entity.url)}" target="_blank" rel="noreferrer">{title}</a>'
    page = f"<!doctype html><title>{title}</title><p><b>{heading}</b><p>{escape(entity.description)}"
    return HTMLResponse(page, headers=_PREVIEW_HEADERS)


def _read_queries(form: bytes) -> dict[str, _Query] | None:
    try:
        fields = dict(parse_qsl(decode(form), errors="strict", max_num_fields=_MAX_FIELDS))
        given = parse_json(fields["queries"].encode()) if "queries" in fields else None
    except DocumentError as error:
        raise RefusalError(400, f"'queries': {error}") from None
    except ValueError:
        raise RefusalError(400, f"Send at most {_MAX_FIELDS} fields, URL-encoded in UTF-8.") from None
    if given is None:
        if (form.strip(b"&") and not fields) or fields.keys() & {"query", "extend"}:
            raise RefusalError(400, f"Send 'queries' as a field of a form ({schemas.FORM}).")
        return None
    check_name_count(len(given) if isinstance(given, dict) else 0)
    queries = _QUERIES.validate_python(given)
    if sum(each.top for each in queries.values()) > _MAX_CANDIDATES:
        raise RefusalError(413, f"That is over {_MAX_CANDIDATES:,} candidates. Split the batch.")
    return queries


def _manifest(kb: str, address: str) -> dict[str, Any]:
    page = f"{address}/entity/{{{{id}}}}"
    return {
        "versions": ["0.2"],
        "name": f"liel ({kb})",
        "serviceVersion": __version__,
        "identifierSpace": f"{address}/entity/",
        "schemaSpace": f"{address}/type/",
        "defaultTypes": list(map(_as_type, TYPES)),
        "view": {"url": page},
        "preview": {"url": page, "width": 400, "height": 140},
        "suggest": {"entity": {"service_url": address, "service_path": "/suggest"}},
    }


def _results(kb: str, queries: Mapping[str, _Query], served: Served) -> bytes:
    found = _candidates(kb, queries, served)
    return dump_json({key: {"result": found[key]} for key in queries})


def _candidates(kb: str, queries: Mapping[str, _Query], served: Served) -> dict[str, list[dict[str, Any]]]:
    linker = lookups.one_linker(served, kb)
    found: dict[str, list[dict[str, Any]]] = {key: [] for key in queries}
    groups: defaultdict[LinkOptions, dict[str, _Query]] = defaultdict(dict)
    for key, query in queries.items():
        options = LinkOptions(top=query.top, types=query.type)  # type: ignore[arg-type]
        if query.type_strict != "all" or len(options.types) < 2:  # nothing has two types
            groups[options][key] = query
    for options, group in groups.items():
        names, context = zip(*((each.query, each.context) for each in group.values()), strict=True)
        links = linker.match(names, context, **vars(options))
        listed = [(key, each) for key, link in zip(group, links, strict=True) for each in link.candidates]
        ids = [each.entity_id if each.source == OWN else each.title for _, each in listed]
        entities = map(linker.directory.entity, linker.directory.find([each or "" for each in ids]))
        for (key, candidate), id, entity in zip(listed, ids, entities, strict=True):
            found[key].append(
                {
                    "id": id,
                    "name": candidate.title,
                    "description": lookups.gist(entity.description if entity else ""),
                    "type": [_as_type(entity.type)] if entity and entity.type else [],
                    "score": candidate.score,
                    "match": candidate.score >= SURE,
                }
            )
    return found


def _as_type(name: str) -> dict[str, str]:
    return {"id": name, "name": name}

"""The shapes of requests and replies, as OpenAPI shows them."""

from collections.abc import Collection
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, SkipValidation, WithJsonSchema, field_validator

from liel_assets.linking.linker import MODELS
from liel_assets.options import LinkOptions, options_of
from liel_assets.results import Link, SalientEntity
from liel_assets.serve.jobs import MAX_DOCUMENTS, MAX_MENTIONS, MAX_TOP

_OFFSET = {"type": "integer", "minimum": 0}
_SPANS = {
    "type": ["array", "null"],
    "maxItems": MAX_MENTIONS,
    "items": {
        "type": "object",
        "required": ["start", "end"],
        "properties": {"start": _OFFSET, "end": _OFFSET},
    },
}


class _Request(BaseModel):
    """Which linker to ask."""

    model_config = ConfigDict(strict=True)

    lang: str = Field(description="A built language, or `auto` to tell it from the text.")
    release: str | None = Field(None, description="A kept release, in place of the current one.")
    model: str = Field("joint", json_schema_extra={"enum": list(MODELS)})

    @field_validator("model")
    @classmethod
    def _is_a_model(cls, model: str) -> str:
        if model not in MODELS:
            raise ValueError(f"choose one of {', '.join(MODELS)}")
        return model


class LinkRequest(_Request):
    """A document and how to link it. Offsets count code points, and `end` is exclusive."""

    model_config = ConfigDict(
        json_schema_extra={"examples": [{"lang": "es", "text": "Borges nació en Buenos Aires."}]}
    )

    # The document's own fields are checked by `checked_document`, as in every other interface.
    text: SkipValidation[str]
    id: SkipValidation[str | int | None] = Field(None, description="Returned as given.")
    mentions: Annotated[Any, WithJsonSchema(_SPANS)] = Field(None, description="Without it, liel finds them.")


class MatchRequest(_Request):
    """Names, each of which is a whole cell of a table."""

    names: list[str | None] = Field(max_length=MAX_MENTIONS)
    context: list[str | None] | None = Field(
        None, description="For each name, text that tells namesakes apart."
    )


def with_options(request: type[BaseModel], without: Collection[str] = ()) -> dict[str, Any]:
    """A request's schema, and beside its fields the options, which `LinkOptions` checks."""
    schema = request.model_json_schema()
    for name, option in options_of(LinkOptions).items():
        if name not in without:
            schema["properties"][name] = {
                "anyOf": [dict(option.kind.schema), {"type": "null"}],
                "default": option.default,
                "description": option.help,
            }
    schema["properties"]["top"]["maximum"] = MAX_TOP
    return schema


def link_request_schema() -> dict[str, Any]:
    """One request, or a list of them."""
    schema = with_options(LinkRequest)
    return schema | {"type": ["object", "array"], "items": schema, "maxItems": MAX_DOCUMENTS}


class MatchReply(BaseModel):
    """A link for each name, in order, each with the `kb` and `release` that answered."""

    matches: list[Link]


class LinkReply(BaseModel):
    """The document with its links, and the release of the knowledge base that answered.

    Fields of the request that liel does not know come back unchanged.
    """

    model_config = ConfigDict(extra="allow")

    id: str | int | None
    text: str
    mentions: list[Link]
    about: list[SalientEntity] | None = Field(None, description="Only with `about`.")
    kb: str | None
    release: str | None
    warning: str | None = Field(None, description="Only on a text in none of the built languages.")


class ErrorRecord(BaseModel):
    """In a list, stands for a document that would be refused with this `status` if it were sent alone."""

    id: str | int | None
    error: str
    status: int


class Health(BaseModel):
    """`languages` maps each built language to the release that answers for it. `auto` lists the Wikipedias."""

    status: Literal["ok", "degraded"]
    fault: str | None = Field(None, description="Only while the last good version of a bad file answers.")
    languages: dict[str, str]
    auto: list[str]


class Problem(BaseModel):
    """Why a request was refused."""

    detail: str


def request_body(media_type: str, schema: dict[str, Any]) -> dict[str, Any]:
    """OpenAPI for a body that the route reads itself."""
    return {"requestBody": {"required": True, "content": {media_type: {"schema": schema}}}}


_SPOTLIGHT_FIELDS = {
    "text": {"type": "string"},
    "confidence": {"type": "number", "minimum": 0, "maximum": 1, "default": 0.5},
    "support": {"type": "integer", "default": 0},
    "types": {"type": "string", "examples": ["DBpedia:Person,DBpedia:Organisation,DBpedia:Place"]},
    "policy": {"type": "string", "enum": ["whitelist", "blacklist"], "default": "whitelist"},
}
FORM = "application/x-www-form-urlencoded"
SPOTLIGHT_FORM = request_body(FORM, {"type": "object", "required": ["text"], "properties": _SPOTLIGHT_FIELDS})
SPOTLIGHT_QUERY = {
    "parameters": [
        {"name": name, "in": "query", "required": name == "text", "schema": schema}
        for name, schema in _SPOTLIGHT_FIELDS.items()
    ]
}

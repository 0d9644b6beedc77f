"""What the linker returns. JSON, tables, OpenAPI and spaCy take their fields from these classes."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, get_args

WIKI, OWN = "wiki", "own"
"""The values of `source`."""
TYPES = ("person", "organization", "place", "other")
"""The values of `type`."""
ASKED_BY = "asked_by"
"""In the metadata of a field that is no plain value: the option without which a table has no column for it."""

FieldValue = str | int | float | bool | None


@dataclass(frozen=True, slots=True)
class Entity:
    """An entry of the knowledge base. `inlinks` counts the links to it that feed the statistics.

    `id` is a number in the wiki, and a string in the user's own catalogue.
    """

    id: int | str
    title: str
    url: str
    qid: str | None
    description: str
    has_page: bool
    is_disambiguation: bool
    inlinks: int
    source: str = WIKI
    type: str | None = None
    fields: dict[str, FieldValue] | None = field(default=None, hash=False)


@dataclass(frozen=True, slots=True)
class MergedEntry:
    """An entry of the user's catalogue, the title of the article that it is the `same_as`, and how likely that is."""

    id: str
    name: str
    same_as: str
    score: float


@dataclass(frozen=True, slots=True)
class Candidate:
    """An entity that a mention may name, and the model's probability that it does."""

    title: str
    score: float
    entity_id: str | None = None
    source: str | None = None


@dataclass(frozen=True, slots=True)
class Explanation:
    """Why the answer beat what came second.

    `runner_up` is a title, or None for NIL. `evidence` gives, for each kind of evidence, the log-odds that it
    adds in favour of the answer, strongest first.
    """

    runner_up: str | None
    runner_up_score: float
    evidence: dict[str, float]


@dataclass(frozen=True, slots=True)
class Link:
    """A mention and its answer. Offsets count code points of the caller's text; `end` is exclusive.

    A mention of something that the knowledge base lacks (NIL) has no `title`, and shares its `cluster` with
    the other mentions of that thing. `score` is the probability of the answer, NIL included. `source` says
    whether `entity_id` is an id of the wiki or of the user's own catalogue. `type` is person, organization,
    place or other, or None where liel cannot tell. `fields` has the facts that `entity_fields` asked for.
    """

    start: int
    end: int
    text: str
    title: str | None
    url: str | None
    qid: str | None
    score: float
    cluster: str | None = None
    candidates: tuple[Candidate, ...] = field(default=(), metadata={ASKED_BY: "top"})
    explanation: Explanation | None = field(default=None, metadata={ASKED_BY: "explain"})
    entity_id: str | None = None
    source: str | None = None
    type: str | None = None
    title_in: str | None = None
    confidence: float | None = None
    fields: dict[str, FieldValue] | None = field(default=None, hash=False)

    def to_dict(self) -> dict[str, Any]:
        """The link as it stands in a JSON document. Only a plain field is there when it is None."""
        values = {name: getattr(self, name) for name in _PLAIN}
        for name in _NESTED:
            if (value := getattr(self, name)) is not None:
                values[name] = as_json(value)
        return values


def plain_fields(record: type) -> dict[str, Any]:
    """The fields of a result that hold a string, a number or a flag, or else None, each with that type."""
    kinds = {each.name: set(get_args(each.type) or [each.type]) - {type(None)} for each in fields(record)}
    return {name: kind.pop() for name, kind in kinds.items() if kind in ({str}, {int}, {float}, {bool})}


def as_json(value: Any) -> Any:
    """A candidate or an explanation as a dict, and a tuple of them as a list. Far quicker than `asdict`."""
    if type(value) is tuple:
        return list(map(as_json, value))
    names = getattr(value, "__dataclass_fields__", None)
    return {name: getattr(value, name) for name in names} if names else value


_PLAIN = plain_fields(Link)
_NESTED = [each.name for each in fields(Link) if each.name not in _PLAIN]


@dataclass(frozen=True, slots=True)
class SalientEntity:
    """An entity or NIL cluster of a document, with how many `mentions` it has there.

    `salience` is the probability that its links are right and that a summary of the document would name it. The
    other fields are those of its fullest mention.
    """

    text: str
    title: str | None
    entity_id: str | None
    source: str | None
    url: str | None
    qid: str | None
    type: str | None
    cluster: str | None
    title_in: str | None
    mentions: int
    salience: float
    fields: dict[str, FieldValue] | None = field(default=None, hash=False)

    @classmethod
    def of(cls, links: Sequence[Link], salience: float) -> "SalientEntity":
        # A demonym is longer than its country's name, but of the type `other`.
        fullest = max(links, key=lambda link: (link.type not in (None, "other"), len(link.text)))
        shared = {name: getattr(fullest, name) for name in _AS_IN_A_LINK}
        return cls(**shared, mentions=len(links), salience=salience)

    def to_dict(self) -> dict[str, Any]:
        """The entity as it stands in a JSON document."""
        return {name: value for name, value in as_json(self).items() if name != "fields" or value}


_AS_IN_A_LINK = [each.name for each in fields(SalientEntity) if each.name in Link.__dataclass_fields__]


class LinkedDocument(list[Link]):
    """A document's links, as a list that also knows the document, and the `kb` and release that answered.

    `extra` holds the input's other fields. A text in none of the built languages has a `warning` and no `kb`.
    `about` is None unless it was asked for, and then the document's entities, the most salient first.
    """

    def __init__(
        self,
        links: Iterable[Link],
        id: str | int | None,
        text: str,
        release: str | None,
        kb: str | None = None,
        extra: Mapping[str, Any] | None = None,
        warning: str | None = None,
        about: list[SalientEntity] | None = None,
    ) -> None:
        super().__init__(links)
        self.id = id
        self.text = text
        self.release = release
        self.kb = kb
        self.extra = extra or {}
        self.warning = warning
        self.about = about

    @property
    def mentions(self) -> list[Link]:
        """The links, under the name that JSON documents use."""
        return self

    def with_links(self, links: Iterable[Link]) -> "LinkedDocument":
        """The same document with other links."""
        return LinkedDocument(links, **vars(self))

    def to_dict(self) -> dict[str, Any]:
        """The document in liel's JSON shape."""
        values = {
            "id": self.id,
            "text": self.text,
            **self.extra,
            "mentions": [link.to_dict() for link in self],
        }
        if self.about is not None:
            if "about" in values:
                values["input_about"] = values.pop("about")
            values["about"] = [each.to_dict() for each in self.about]
        values |= {"kb": self.kb, "release": self.release}
        return values | {"warning": self.warning} if self.warning else values

"""DBpedia Spotlight's protocol. Every value in a reply is a string."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qsl

from liel_assets.documents import Document
from liel_assets.linking.linker import Linker
from liel_assets.results import OWN, TYPES, Candidate, Entity, Link, LinkedDocument
from liel_assets.serve.dbpedia import CLASSES, ONTOLOGY, resource_name, uri_of
from liel_assets.serve.jobs import Job, RefusalError
from liel_assets.serve.spots import read_spotted
from liel_assets.serve.units import Units
from liel_assets.tables.wire import dump_json
from liel_assets.text.decoding import decode

_MAX_FIELDS = 100
_CANDIDATES = 10
_GIVEN_SPOTTERS = ("SpotXmlParser", "WikiMarkupSpotter")
_TYPES = {name: name for name in TYPES} | {"organisation": "organization"}
_REFUSED = {
    "url": "liel fetches no pages. Send the page's text as 'text'.",
    "sparql": "liel has no SPARQL endpoint to filter by.",
}


def read_job(lang: str, form: bytes, service: str) -> Job:
    """The job for `annotate`, `candidates`, `spot` or `disambiguate`, from a query string or a form."""
    try:
        pairs = parse_qsl(decode(form), keep_blank_values=True, errors="strict", max_num_fields=_MAX_FIELDS)
    except ValueError:
        raise RefusalError(400, f"Send at most {_MAX_FIELDS} fields, URL-encoded in UTF-8.") from None
    fields = dict(pairs)
    for name, cause in _REFUSED.items():
        if fields.get(name):
            raise RefusalError(400, f"The parameter '{name}' is not supported: {cause}")
    if (spotter := fields.get("spotter") or "Default") not in ("Default", *_GIVEN_SPOTTERS):
        raise RefusalError(
            400, f"The 'spotter' is Default, or for your own spans {' or '.join(_GIVEN_SPOTTERS)}."
        )
    if "text" not in fields:
        raise RefusalError(400, "The parameter 'text' is missing.")
    document, units = Document(fields["text"]), Units()
    if service == "disambiguate" or spotter in _GIVEN_SPOTTERS:
        document, units = read_spotted(fields["text"])
    if (policy := fields.get("policy") or "whitelist") not in ("whitelist", "blacklist"):
        raise RefusalError(400, "The 'policy' is whitelist or blacklist.")
    types = _read_types(fields.get("types", ""))
    try:
        confidence, support = float(fields.get("confidence") or 0.5), int(fields.get("support") or 0)
        wanted = _Filter(confidence, support, types, policy, units)
    except ValueError:
        wanted = None
    if wanted is None or not 0 <= wanted.confidence <= 1:
        raise RefusalError(400, "'confidence' is a number from 0 to 1, and 'support' is a whole number.")
    renders = {"candidates": (_CANDIDATES, wanted.candidates), "spot": (0, wanted.spot)}
    top, render = renders.get(service, (2, wanted.annotate))
    return Job(lang, "joint", {"top": top}, document, render)


def _read_types(given: str) -> tuple[str, ...]:
    """DBpedia's classes, by prefix, by URI or bare, as liel's types."""
    types = []
    for name in filter(None, map(str.strip, given.split(","))):
        bare = name.removeprefix(ONTOLOGY).lower().removeprefix("dbpedia:").removeprefix("schema:")
        if bare not in _TYPES:
            known = ", ".join(map(_class_of, CLASSES))
            raise RefusalError(
                400, f"liel has no type {name[:60]!r}. The parameter 'types' takes {known} and other."
            )
        types.append(_TYPES[bare])
    return tuple(types)


def _class_of(type: str | None) -> str:
    return f"DBpedia:{CLASSES[type]}" if type in CLASSES else ""


@dataclass(frozen=True, slots=True)
class _Filter:
    """The least score, the fewest inlinks and the types of a link that is reported, and the unit of its offset."""

    confidence: float
    support: int
    types: tuple[str, ...]
    policy: str
    units: Units

    def annotate(self, linker: Linker, linked: LinkedDocument) -> bytes:
        reply: dict[str, Any] = {
            "@text": linked.text,
            "@confidence": str(self.confidence),
            "@support": str(self.support),
            "@types": ",".join(_class_of(each) or each for each in self.types),
            "@sparql": "",
            "@policy": self.policy,
        }
        resources = [
            {
                "@URI": uri_of(linker.lang, link),
                "@support": str(_support(linker, link)),
                "@types": _class_of(link.type),
                "@surfaceForm": link.text,
                "@offset": str(self.units.to_client(link.start)),
                "@similarityScore": str(link.score),
                "@percentageOfSecondRank": str(_share_of_next(link.candidates)),
            }
            for link in self._kept(linker, linked)
        ]
        return dump_json(reply | ({"Resources": resources} if resources else {}))

    def candidates(self, linker: Linker, linked: LinkedDocument) -> bytes:
        links = list(self._kept(linker, linked))
        names = (Document(link.text, ((0, len(link.text)),)) for link in links)
        forms = [
            {
                "@name": link.text,
                "@offset": str(self.units.to_client(link.start)),
                "resource": self._resources(linker, link, alone),
            }
            for link, [alone] in zip(links, linker.link_many(names, top=_CANDIDATES), strict=True)
        ]
        return dump_json({"annotation": {"@text": linked.text} | ({"surfaceForm": forms} if forms else {})})

    def spot(self, linker: Linker, linked: LinkedDocument) -> bytes:
        links = filter(self._has_wanted_type, linked)
        forms = [{"@name": link.text, "@offset": str(self.units.to_client(link.start))} for link in links]
        return dump_json({"annotation": {"@text": linked.text} | ({"surfaceForm": forms} if forms else {})})

    def _resources(self, linker: Linker, link: Link, alone: Link) -> dict[str, str] | list[dict[str, str]]:
        """The candidates that pass the filter. As in Spotlight, one by itself is an object and not a list."""
        best, *others = _ranked(linker, link, alone)
        passing = [
            resource
            for resource, candidate in zip(others, link.candidates[1:], strict=True)
            if self._passes(candidate.score, _entity(linker, candidate))
        ]
        # Two scores can round to a half, which must not give a list to a client that reads only the object.
        return [best, *passing] if passing and self.confidence < 0.5 else best

    def _passes(self, score: float, entity: Entity | None) -> bool:
        if entity is None or score < self.confidence:
            return False
        return entity.inlinks >= self.support and self._has_wanted_type(entity)

    def _has_wanted_type(self, named: Link | Entity) -> bool:
        return not self.types or (named.type in self.types) == (self.policy == "whitelist")

    def _kept(self, linker: Linker, linked: LinkedDocument) -> Iterator[Link]:
        for link in linked:
            if not link.title or link.score < self.confidence or not self._has_wanted_type(link):
                continue
            if self.support <= 0 or _support(linker, link) >= self.support:
                yield link


def _ranked(linker: Linker, link: Link, without_context: Link) -> list[dict[str, str]]:
    priors = {each.title: each.score for each in without_context.candidates}
    return [
        {
            "@label": candidate.title,
            "@uri": resource_name(candidate.title),
            "@contextualScore": str(candidate.score),
            "@percentageOfSecondRank": str(_share_of_next(link.candidates[rank:])),
            "@support": str(_support(linker, candidate)),
            "@priorScore": str(priors.get(candidate.title, 0.0)),
            "@finalScore": str(candidate.score),
            "@types": _class_of(entity.type if (entity := _entity(linker, candidate)) else None),
        }
        for rank, candidate in enumerate(link.candidates)
    ]


def _entity(linker: Linker, link: Link | Candidate) -> Entity | None:
    return linker.own_entity(link.entity_id or "") if link.source == OWN else linker.entity(link.title or "")


def _support(linker: Linker, link: Link | Candidate) -> int:
    entity = _entity(linker, link)
    return entity.inlinks if entity else 0


def _share_of_next(ranked: Sequence[Candidate]) -> float:
    return ranked[1].score / ranked[0].score if len(ranked) > 1 and ranked[0].score else 0.0

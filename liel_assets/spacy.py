"""A spaCy component: `nlp.add_pipe("liel")`."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.util import filter_spans, minibatch

from liel_assets.documents import Document
from liel_assets.errors import LielError
from liel_assets.linking.linker import Linker
from liel_assets.options import LinkOptions, OpenOptions, among, options_of, taking
from liel_assets.results import Link

NIL = "NIL"  # as in spaCy's own entity linker
LABELS: dict[str | None, str] = {"person": "PERSON", "organization": "ORG", "place": "LOC"}
OTHER_LABEL = "MISC"
_NUMERIC_LABELS = ["CARDINAL", "DATE", "MONEY", "ORDINAL", "PERCENT", "QUANTITY", "TIME"]
_GROUPS = (OpenOptions, LinkOptions)

Span.set_extension("liel", default=None, force=True)
Doc.set_extension("liel_about", default=None, force=True)


@dataclass(frozen=True)
class LielComponent:
    """Sets `kb_id_` on each entity, and `span._.liel` to its link in the JSON shape.

    With `about` it also sets `doc._.liel_about`.
    """

    lang: str
    home: str | None
    opening: dict[str, Any]
    kb_id: str
    find_mentions: bool | None
    labels_discard: frozenset[str]
    options: dict[str, Any]

    @cached_property
    def linker(self) -> Linker:
        return Linker.open(self.lang, self.home, **self.opening)

    def __getstate__(self) -> dict[str, Any]:
        return vars(replace(self))  # without the linker: another process maps the files itself

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 256) -> Iterator[Doc]:
        for batch in minibatch(docs, batch_size):
            given = [self._given_entities(doc) for doc in batch]
            documents = [_document(doc, entities) for doc, entities in zip(batch, given, strict=True)]
            linked = self.linker.link_many(documents, **self.options)
            for doc, entities, links in zip(batch, given, linked, strict=True):
                pairs = _add_entities(doc, links) if entities is None else _paired(entities, links)
                for entity in doc.ents:
                    _set_kb_id(entity, NIL)
                for entity, link in pairs:
                    _set_kb_id(entity, getattr(link, self.kb_id) or NIL)
                    # spaCy files an extension's value under the span's kb_id, so take the span anew.
                    linked_entity = Span(
                        doc, entity.start, entity.end, entity.label, kb_id=entity[0].ent_kb_id
                    )
                    linked_entity.id = entity.id
                    linked_entity._.liel = link.to_dict()
                if links.about is not None:
                    doc._.liel_about = [each.to_dict() for each in links.about]
                yield doc

    def _given_entities(self, doc: Doc) -> list[Span] | None:
        """The entities to link, or None if liel is to find them."""
        finds = not doc.has_annotation("ENT_IOB") if self.find_mentions is None else self.find_mentions
        return None if finds else [entity for entity in doc.ents if entity.label_ not in self.labels_discard]


def _document(doc: Doc, entities: list[Span] | None) -> Document:
    spans = None if entities is None else tuple((each.start_char, each.end_char) for each in entities)
    return Document(doc.text, spans)


def _paired(entities: list[Span], links: Iterable[Link]) -> list[tuple[Span, Link]]:
    """The given entities with their links. The `types` filter may have left some without one."""
    by_span = {(each.start_char, each.end_char): each for each in entities}
    return [(by_span[link.start, link.end], link) for link in links]


def _add_entities(doc: Doc, links: Iterable[Link]) -> list[tuple[Span, Link]]:
    """Make the links the document's entities, widened to whole tokens."""
    found: dict[Span, Link] = {}
    for link in links:
        label = LABELS.get(link.type, OTHER_LABEL)
        if span := doc.char_span(link.start, link.end, label, alignment_mode="expand"):
            found.setdefault(span, link)
    entities = filter_spans(found)
    doc.set_ents(entities)
    return [(entity, found[entity]) for entity in entities]


def _set_kb_id(entity: Span, kb_id: str) -> None:
    for token in entity:
        token.ent_kb_id_ = kb_id


@Language.factory(
    "liel",
    assigns=["token.ent_kb_id", "doc.ents"],
    default_config={
        "lang": None,
        "home": None,
        "model": "joint",
        "release": None,
        "kb_id": "title",
        "find_mentions": None,
        "labels_discard": _NUMERIC_LABELS,
        **{name: each.default for group in _GROUPS for name, each in options_of(group).items()},
    },
)
@taking(*_GROUPS)
def make_component(
    nlp: Language,
    name: str,
    lang: str | None,
    home: str | None,
    model: str,
    release: str | None,
    kb_id: str,
    find_mentions: bool | None,
    labels_discard: list[str],
    **settings: Any,
) -> LielComponent:
    """The component for a pipeline. docs/linking.md describes its settings."""
    if kb_id not in ("title", "qid", "url", "entity_id"):
        raise LielError(f'The setting "kb_id" is "title", "qid", "url" or "entity_id", not {kb_id!r}.')
    opening = {"model": model, "release": release, **among(OpenOptions, settings)}
    options = vars(LinkOptions(**among(LinkOptions, settings)))
    component = LielComponent(
        lang or nlp.lang or "", home, opening, kb_id, find_mentions, frozenset(labels_discard), options
    )
    component.linker  # noqa: B018  (an unbuilt language should fail now, not at the first document)
    return component

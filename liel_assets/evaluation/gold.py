"""Documents with gold links, whichever format they came in."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from hashlib import blake2b
from html import unescape
from pathlib import Path

from liel_assets.documents import Span
from liel_assets.results import OWN, Candidate, Link, SalientEntity
from liel_assets.text.titles import capitalise, tidy

_TYPES_OF_LABELS = (
    dict.fromkeys(("person", "per", "pers"), "person")
    | dict.fromkeys(
        ("organization", "organisation", "org", "corporation", "group", "company"), "organization"
    )
    | dict.fromkeys(("place", "location", "loc", "gpe", "fac", "facility", "geo-loc"), "place")
)
_WIKI_URL = re.compile(
    r"https?://(?:([a-z-]+)\.)?(?:m\.)?(?:wikipedia\.org/wiki|dbpedia\.org/(?:resource|page))/"
)
OWN_PREFIX = "own:"
"""Before an id of the user's catalogue, where a title would otherwise stand."""


@dataclass(frozen=True, slots=True)
class GoldMention:
    """A span and what it names: a title, an own id, a TAC KB id, or with `by_qid` a Wikidata id. None is NIL.

    `stated` is the text that the file says the span holds, where it says so. `query` is TAC's id for the
    mention. Only a system's output has `candidates`. `entity_id` stands beside a title that may be an own name.
    A mention that is not `is_linked` has only a `type`. Only a listed entity has a `salience`.
    """

    start: int
    end: int
    entity: str | None
    cluster: str | None = None
    stated: str | None = None
    query: str | None = None
    by_qid: bool = False
    candidates: tuple[str, ...] = ()
    entity_id: str | None = None
    type: str | None = None
    is_linked: bool = True
    salience: float = 0

    @property
    def span(self) -> Span:
        return self.start, self.end

    def lies_in(self, text: str) -> bool:
        return 0 <= self.start < self.end <= len(text)

    def is_broken(self, text: str) -> bool:
        """Whether the span lies outside the text, or holds other words than the file states."""
        if not self.lies_in(text):
            return True
        held = text[self.start : self.end]
        return self.stated is not None and _spelling(held) != _spelling(self.stated)


@dataclass(frozen=True, slots=True)
class GoldDocument:
    """`page` is the page id, where the text is that of a held-out article. `line` is its place in a file.

    In place of `mentions` it may list all the `entities` that it names. Their spans are empty.
    """

    id: str | None
    text: str
    mentions: tuple[GoldMention, ...]
    page: int | None = None
    line: int | None = field(default=None, compare=False)
    entities: tuple[GoldMention, ...] | None = None


@dataclass(frozen=True)
class Dataset:
    """`tac_kb` lists the files of TAC's reference KB, and is None unless the gold links are ids in it."""

    name: str
    documents: Sequence[GoldDocument]
    notes: list[str] = field(default_factory=list)
    wiki: str | None = None
    tac_kb: Sequence[Path] | None = None

    @property
    def mentions(self) -> list[tuple[GoldDocument, GoldMention]]:
        return [(document, mention) for document in self.documents for mention in document.mentions]

    @property
    def has_links(self) -> bool:
        return all(mention.is_linked for _, mention in self.mentions) and not self.lists_entities

    @property
    def lists_entities(self) -> bool:
        return any(document.entities is not None for document in self.documents)

    @property
    def has_types(self) -> bool:
        return any(mention.type for _, mention in self.mentions)


def type_of_label(label: str) -> str:
    """The type that a corpus or a tagger means by a label such as PER or GPE."""
    return _TYPES_OF_LABELS.get(label.lower(), "other")


def _spelling(text: str) -> str:
    """Files state a mention on one line, with or without XML escapes, and with accents composed or not."""
    return re.sub(r"\s+", " ", unicodedata.normalize("NFC", unescape(text)))


def fit_line_ends(text: str, mentions: Sequence[GoldMention]) -> str:
    """The text with the line ends that its offsets count.

    Some benchmarks count CRLF as two characters. Others were written with LF and gained their CRs in a
    checkout on Windows. Only the stated text of the spans tells the two apart.
    """
    readings = (text.replace("\r\n", "\n"), text)
    return min(readings, key=lambda reading: sum(mention.is_broken(reading) for mention in mentions))


def wiki_of(url: str) -> str | None:
    """The language of a Wikipedia or DBpedia URL; None for any other."""
    match = _WIKI_URL.match(url)
    return match and (match[1] if match[1] not in (None, "www") else "en")


def plain_title(name: str) -> str:
    """A title or its URL in the form that Wikipedia shows, as far as that is known without a KB."""
    return name if name.startswith(OWN_PREFIX) else capitalise(tidy(_WIKI_URL.sub("", name)))


def name_of(answer: Link | Candidate | SalientEntity) -> str | None:
    """What an answer is scored by: the wiki's title, or the own id, since own names need not be unique."""
    return f"{OWN_PREFIX}{answer.entity_id}" if answer.source == OWN else answer.title


def text_digest(text: str) -> str:
    """The same for copies of a document, whatever their white space."""
    return blake2b("".join(text.split()).encode(errors="replace"), digest_size=8).hexdigest()

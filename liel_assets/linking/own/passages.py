"""Documents as the catalogue reads them: passages of their plain views, with the mentions in each."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from liel_assets.compute.arrays import Ints, offsets_of
from liel_assets.documents import Document, Span
from liel_assets.linking.answers.choosing import DECIMALS
from liel_assets.linking.batches.sections import MAX_NAME_CHARACTERS, cuts
from liel_assets.results import Link
from liel_assets.text.definitions import Definition, definitions
from liel_assets.text.view import View

_CAPITALS = re.compile(r"\b[^\W_]*[^\W\d_a-z][\w.&/-]*(?<![./-])")
_OPENING_BRACKET = re.compile(r" ?[(\[] ?")


@dataclass(slots=True)
class Mention:
    """A span of a view. `rival` is its link so far, and `displaced` the links that it would take the place of."""

    start: int
    end: int
    rival: Link | None = None
    confidence: float | None = None
    displaced: Sequence[Link] = ()


@dataclass(slots=True)
class Passage:
    """The stretch of a reading's view from `shift`, with the mentions that start in it."""

    reading: "Reading"
    text: str
    shift: int
    mentions: list[Mention] = field(default_factory=list)


class Reading:
    """A document's view, the abbreviations that it defines, and its links so far as mentions of the view."""

    def __init__(self, document: Document, links: Sequence[Link]) -> None:
        self.document, self.is_given = document, document.spans is not None
        self.view = View(document.text, document.spans or ())
        self.text = self.view.text
        self.rivals = [Mention(*self.view.from_source(link.start, link.end), link) for link in links]
        self._in_order = sorted(self.rivals, key=lambda mention: (mention.start, mention.end))
        defined = [*self._bracketed_mentions(), *definitions(self.text)]
        self.definitions = {each.short: each for each in reversed(defined)}
        self.defined_names: dict[str, float] = {}  # abbreviations found to be mentions, and how surely
        self._found: list[Link] = []
        self._displaced: list[Link] = []

    def passages(self) -> Iterator[Passage]:
        starts = [mention.start for mention in self._in_order]
        for start, end in cuts(self.text):
            stop = bisect_left(starts, end) if end < len(self.text) else None
            yield Passage(
                self, self.text[start:end], start, self._in_order[bisect_left(starts, start) : stop]
            )

    def answer(self, mention: Mention, link: Link | None, threshold: float) -> None:
        """Record a mention's link. A found one that comes to nothing gives back the links that it displaced."""
        if self.is_given or mention.confidence is None:
            mention.rival = link
            self._found += [link] if link and not self.is_given else []
        elif link and (link.title or mention.rival) and mention.confidence * link.score >= threshold:
            self._found.append(replace(link, confidence=round(mention.confidence, DECIMALS)))
        else:
            self._displaced += mention.displaced

    def links(self) -> list[Link]:
        """The answers: in the order of the given spans, or else of the text."""
        if self.is_given:
            return [mention.rival for mention in self.rivals if mention.rival]
        found = sorted(self._found, key=lambda link: link.start)
        starts, ends = [link.start for link in found], [link.end for link in found]
        free = {
            link.start: link
            for link in self._displaced
            if bisect_right(ends, link.start) >= bisect_left(starts, link.end)
        }
        return sorted([*found, *free.values()], key=lambda link: link.start)

    def name(self, mention: Mention) -> str:
        return self.text[mention.start : min(mention.end, mention.start + MAX_NAME_CHARACTERS)]

    def spelt_out(self, name: str) -> str:
        """A name with the abbreviations in it replaced by their long forms."""
        if not self.definitions or name.islower():
            return name
        if whole := self.definition_of(name):
            # A long form may itself hold an abbreviation: "attenuated FAP (AFAP)".
            name = self.text[whole.start : whole.end]
        return _CAPITALS.sub(lambda word: self._long_form(word[0], name), name)

    def definition_of(self, word: str) -> Definition | None:
        return self.definitions.get(word) or self.definitions.get(word.removesuffix("s"))

    def abbreviations_in(self, passage: Passage) -> Iterator[tuple[Span, Definition]]:
        for word in _CAPITALS.finditer(passage.text) if self.definitions else ():
            # In "FAP-associated", the first part alone is the abbreviation.
            for text in dict.fromkeys((word[0], word[0].partition("-")[0])):
                if defined := self.definition_of(text):
                    yield (passage.shift + word.start(), passage.shift + word.start() + len(text)), defined
                    break

    def _long_form(self, word: str, name: str) -> str:
        short, hyphen, rest = (word, "", "") if self.definition_of(word) else word.partition("-")
        if (defined := self.definition_of(short)) is None:
            return word
        long = self.text[defined.start : defined.end]
        return "" if long in name else long + hyphen + rest

    def _bracketed_mentions(self) -> Iterator[Definition]:
        """Given spans show definitions whose letters are out of order, as in "myotonic dystrophy (DM)"."""
        for long, short in zip(self._in_order, self._in_order[1:] if self.is_given else (), strict=False):
            if _OPENING_BRACKET.fullmatch(self.text, long.end, short.start) and short.end - short.start <= 10:
                word, name = self.name(short), self.name(long)
                letters = {letter for letter in word.lower() if letter.isalpha()}
                is_short = sum(map(str.isupper, word)) > sum(map(str.islower, word)) and len(word) < len(name)
                if is_short and letters <= set(name.lower()) and name[0].lower() in letters:
                    yield Definition(long.start, long.start + len(name), word, short.start)


def shifts_of(passages: Sequence[Passage]) -> Ints:
    """For each passage, what turns a position in its view into one in the passages' joined `Texts`."""
    joined = offsets_of(np.array([len(each.text) + 1 for each in passages]))
    return joined[:-1] - np.fromiter((each.shift for each in passages), np.int64)


def joined_spans(passages: Sequence[Passage]) -> tuple[Ints, Ints]:
    """The start and the end of each mention in the passages' joined `Texts`."""
    spans = np.array([(each.start, each.end) for passage in passages for each in passage.mentions], np.int64)
    shifts = shifts_of(passages).repeat([len(passage.mentions) for passage in passages])
    starts, ends = spans.reshape(-1, 2).T + shifts
    return starts, ends

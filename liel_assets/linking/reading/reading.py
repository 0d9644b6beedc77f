"""A document as every source reads it: its plain view, its restored case, and what it defines."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise, starmap
from typing import NamedTuple

from liel_assets.compute.lazy import lazy
from liel_assets.documents import Document, Span
from liel_assets.linking.batches.sections import MAX_NAME_CHARACTERS, NOT_HELD_OUT
from liel_assets.linking.mentions.words import Reader
from liel_assets.linking.spans import Mention, Standing
from liel_assets.text.definitions import Definition, definitions
from liel_assets.text.texts import Texts
from liel_assets.text.view import View

_CAPITALS = re.compile(r"\b[^\W_]*[^\W\d_a-z][\w.&/-]*(?<![./-])")
_LONGEST_ABBREVIATION = 10


class Reading:
    """`text` is the view with the case that the wiki would give it, and every span here is a span of that.

    `given` has the caller's mentions in their order, or is None. `held_out` is as for a `Section`.
    """

    def __init__(self, document: Document, view: View, text: str, held_out: int = NOT_HELD_OUT) -> None:
        self.document, self.view, self.text, self.held_out = document, view, text, held_out
        self.given = None if document.spans is None else _in_view(view, document.spans)
        self.definitions = list(definitions(text))
        if self.given and "(" in text:
            known = {each.short_start for each in self.definitions}
            pairs = pairwise(sorted(self.given))
            marked = (
                _bracketed_after(text, a[:2], b[:2]) for a, b in pairs if "(" in text[a.end : a.end + 4]
            )
            self.definitions += [each for each in marked if each and each.short_start not in known]
            self.definitions.sort(key=lambda each: each.short_start)

    def name(self, mention: Mention) -> str:
        return self.text[mention.start : min(mention.end, mention.start + MAX_NAME_CHARACTERS)]

    def definition_at(self, position: int, short: str) -> Definition | None:
        """The latest definition of an abbreviation up to a position, or else the first after it."""
        if not (defined := self._by_abbreviation.get(short)):
            return None
        return defined[max(bisect_right(defined, position, key=lambda each: each.short_start) - 1, 0)]

    @lazy
    def _by_abbreviation(self) -> dict[str, list[Definition]]:
        defined: dict[str, list[Definition]] = {}
        for each in self.definitions:
            defined.setdefault(each.short, []).append(each)
        return defined

    def long_forms(self, mentions: Sequence[Mention]) -> dict[Definition, Mention]:
        """A mention may start sooner than the abbreviation's letters do, as "U.S. Food and Drug ..." does."""
        by_end = {each.end: each for each in sorted(mentions, key=lambda each: -each.start)}
        forms = {}
        for each in self.definitions:
            marked = by_end.get(each.end)
            is_marked = marked and (self.given is not None or marked.start <= each.start)
            forms[each] = marked if marked and is_marked else Mention(each.start, each.end)
        return forms

    def defined_names(self, proposals: Sequence[Mention]) -> list[Mention]:
        """A capitalised long form is one name, and as surely a mention as its abbreviation is."""
        by_span = {each[:2]: each for each in proposals if each.is_name}
        return [
            Mention(long.start, long.end, short.confidence, standing=Standing.DEFINED)
            for each, long in self.long_forms(proposals).items()
            if (short := by_span.get((each.short_start, each.short_start + len(each.short))))
            and self.text[long.start].isupper()
        ]

    def answered_by(self, mentions: list[Mention]) -> list[Mention]:
        """What to ask the sources for each mention: for an abbreviation, its long form, unless it is corrected."""
        if not self.definitions:
            return mentions
        long_forms = self.long_forms(mentions)
        defined = (self.definition_at(each.start, self.text[each.start : each.end]) for each in mentions)
        return [
            long_forms[definition] if definition and each.entity is None else each
            for each, definition in zip(mentions, defined, strict=True)
        ]

    def abbreviations(self, start: int, end: int) -> Iterator[tuple[Span, Definition]]:
        """Each defined abbreviation in a stretch, also as a plural and as the first part of "FAP-associated"."""
        for word in _CAPITALS.finditer(self.text, start, end) if self.definitions else ():
            for text in (word[0], word[0].partition("-")[0]):
                at = word.start()
                if defined := self.definition_at(at, text) or self.definition_at(at, text.removesuffix("s")):
                    yield (at, at + len(text)), defined
                    break

    def abbreviation_of(self, mention: Mention) -> str | None:
        """That of a long form."""
        return self._by_long_form_end.get(mention.end) if self.definitions else None

    @lazy
    def _by_long_form_end(self) -> dict[int, str]:
        return {each.end: each.short for each in self.definitions}

    def spelt_out(self, mention: Mention) -> str:
        """A name with the abbreviations in it replaced by their long forms."""
        name = written = self.name(mention)
        if not self.definitions:
            return name
        for (start, end), defined in reversed(
            [*self.abbreviations(mention.start, mention.start + len(name))]
        ):
            long = self.text[defined.start : defined.end]
            name = name[: start - mention.start] + long * (long not in written) + name[end - mention.start :]
        return name[:MAX_NAME_CHARACTERS]


class Readings(NamedTuple):
    """The documents of a batch. With a wiki, its `reader` spares cutting the same texts into words twice.

    If they `are_cells`, each has one given span, which is a cell of a table, and the rest of it is context.
    """

    each: list[Reading]
    reader: Reader | None = None
    are_cells: bool = False

    def texts(self, texts: list[str]) -> Texts:
        return self.reader.texts(texts) if self.reader else Texts.of(texts)


def _in_view(view: View, spans: Sequence[Span]) -> list[Mention]:
    """A given span that the view has nothing left of is still answered."""
    last = max(len(view.text) - 1, 0)
    return [Mention(start if start < last else last, end) for start, end in starmap(view.from_source, spans)]


def _bracketed_after(text: str, long: Span, short: Span) -> Definition | None:
    """Given spans show definitions whose letters are out of order, as in "myotonic dystrophy (DM)"."""
    if (
        text[long[1] : min(short[0], long[1] + 4)].strip() != "("
        or short[1] - short[0] > _LONGEST_ABBREVIATION
    ):
        return None
    word, name = text[slice(*short)], text[slice(*long)]
    letters = {letter for letter in word.lower() if letter.isalpha()}
    is_short = sum(map(str.isupper, word)) > sum(map(str.islower, word)) and len(word) < len(name)
    is_spelt = (
        is_short
        and name.rpartition(" ")[2].islower()
        and letters <= set(name.lower())
        and name[0].lower() in letters
    )
    return Definition(*long, word, short[0]) if is_spelt else None

"""Corrections, which have the last word on a text's links."""

import unicodedata
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from liel_assets.catalogue.terms import Terms
from liel_assets.compute.arrays import find
from liel_assets.documents import Document, Span
from liel_assets.linking.batches.sections import batched, cuts
from liel_assets.linking.own.spotting import word_runs
from liel_assets.linking.own.targets import Target
from liel_assets.options import LinkOptions
from liel_assets.results import Candidate, Explanation, Link
from liel_assets.text.view import View


class _Rule(NamedTuple):
    capitals: frozenset[int]
    words: int
    stops: int
    target: Target


class _Hit(NamedTuple):
    """Where a correction's letters stand. Unless it `fits`, they lack some of its capitals."""

    span: Span
    target: Target
    fits: bool


class Corrections:
    """A correction matches whole words, whatever their accents and punctuation. Its capitals must be there."""

    def __init__(self, targets: Mapping[str, Target]) -> None:
        texts = [View(text).text for text in targets]
        terms = Terms.of(texts)
        stops = terms.stops_before.take(terms.texts.ends) - terms.stops_before.take(terms.texts.starts)
        columns = (terms.texts.keys().tolist(), np.diff(terms.offsets).tolist(), stops.tolist())
        self._rules: dict[int, list[_Rule]] = defaultdict(list)
        for text, target, key, words, inside in zip(texts, targets.values(), *columns, strict=True):
            self._rules[key].insert(0, _Rule(_capitals(text), words, inside, target))
        for rules in self._rules.values():
            rules.sort(key=lambda rule: -len(rule.capitals))
        self._keys = np.array(sorted(self._rules), np.uint64)
        self._longest = max(columns[1]) + 2

    def link(
        self, documents: Sequence[Document], links: Sequence[list[Link]], options: LinkOptions
    ) -> list[list[Link]]:
        hits: list[list[_Hit]] = [[] for _ in documents]
        for number, hit in self._hits([View(document.text, document.spans or ()) for document in documents]):
            hits[number].append(hit)
        return [
            (_in_found if document.spans is None else _in_given)(document.text, before, found, options)
            if found
            else before
            for document, before, found in zip(documents, links, hits, strict=True)
        ]

    def _hits(self, views: Sequence[View]) -> Iterator[tuple[int, _Hit]]:
        pieces = (
            ((number, start, view.text[start:end]), end - start, 0)
            for number, view in enumerate(views)
            for start, end in cuts(view.text)
        )
        for batch in batched(pieces):
            terms = Terms.of([text for _, _, text in batch])
            first, stop = word_runs(terms, self._longest)
            starts, ends = terms.starts.take(first), terms.ends.take(stop - 1)
            keys = terms.texts.keys(starts, ends)
            at = np.flatnonzero(find(self._keys, keys)[1])
            owner, starts, ends = terms.owner.take(first[at]), starts[at], ends[at]
            stops, opening = (
                terms.stops_before.take(ends) - terms.stops_before.take(starts),
                terms.texts.starts.take(owner),
            )
            columns = (owner, starts - opening, ends - opening, keys[at], (stop - first)[at], stops)
            for piece, start, end, key, words, inside in zip(
                *(each.tolist() for each in columns), strict=True
            ):
                number, shift, text = batch[piece]
                capitals = _capitals(text[start:end])
                # "the rapist" is not "therapist", but "U.S." is "US".
                rules = [
                    each
                    for each in self._rules[key]
                    if inside <= each.stops and (capitals or words == each.words)
                ]
                fitting = [rule for rule in rules if rule.capitals <= capitals]
                if fitting or (rules and (words > 1 or text.islower())):
                    span = views[number].to_source(shift + start, shift + end)
                    yield number, _Hit(span, (fitting or rules)[0].target, bool(fitting))


def _capitals(text: str) -> frozenset[int]:
    letters = filter(str.isalnum, unicodedata.normalize("NFC", text))
    return frozenset(place for place, letter in enumerate(letters) if letter.isupper())


def _is_at(link: Link, span: Span, text: str) -> bool:
    """Whether a link is this span, give or take punctuation and a possessive."""
    around = text[link.start : span[0]] + text[span[1] : link.end].removeprefix("'s").removeprefix("’s")
    return link.start <= span[0] and span[1] <= link.end and not any(map(str.isalnum, around))


def _in_given(text: str, links: list[Link], hits: list[_Hit], options: LinkOptions) -> list[Link]:
    hits.sort(key=lambda hit: (hit.span[0], -hit.span[1]))
    starts = [hit.span[0] for hit in hits]

    def corrected(link: Link) -> Link:
        inside = hits[bisect_left(starts, link.start) : bisect_left(starts, link.end)]
        hit = next((hit for hit in inside if _is_at(link, hit.span, text)), None)
        return hit.target.instead_of(link, **_certain(hit.target, link, options)) if hit else link

    return list(map(corrected, links))


def _in_found(text: str, links: list[Link], hits: list[_Hit], options: LinkOptions) -> list[Link]:
    """The longest corrections first. One inside a longer name that has an entity is about another text."""
    starts, ends = [link.start for link in links], [link.end for link in links]
    taken, added = bytearray(len(text)), []
    for (start, end), target, fits in sorted(hits, key=lambda hit: hit.span[0] - hit.span[1]):
        overlapped = links[bisect_right(ends, start) : bisect_left(starts, end)]
        same = next((link for link in overlapped if _is_at(link, (start, end), text)), None)
        is_part = any(
            link.start <= start and end <= link.end and (link.title or not target.title)
            for link in overlapped
        )
        if (same or (fits and not is_part)) and taken.find(1, start, end) < 0:
            taken[start:end] = b"\1" * (end - start)
            if target.title:
                start, end = (same.start, same.end) if same else (start, end)
                added.append(target.link(start, end, text, confidence=1.0, **_certain(target, same, options)))
    kept = (link for link in links if taken.find(1, link.start, link.end) < 0)
    return sorted([*kept, *added], key=lambda link: link.start)


def _certain(target: Target, before: Link | None, options: LinkOptions) -> dict:
    """A corrected link has no rival and rests on no evidence."""
    candidates = (Candidate(target.title, 1.0, target.entity_id, target.source),) if target.title else ()
    overruled = before.title if before and before.entity_id != target.entity_id else None
    return {
        "score": 1.0,
        "candidates": candidates[: options.top],
        "explanation": Explanation(overruled, 0.0, {}) if options.explain else None,
    }

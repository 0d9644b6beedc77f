"""The user's corrections: a source that is always right."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate, repeat
from typing import NamedTuple

import numpy as np

from liel_assets.catalogue.rules import NOT_A_NAME, UNKNOWN, Correction, latest
from liel_assets.catalogue.terms import Terms, word_runs
from liel_assets.compute.arrays import find
from liel_assets.linking.batches.sections import batched_chunks
from liel_assets.linking.models.ranking import NIL
from liel_assets.linking.reading.reading import Reading, Readings
from liel_assets.linking.sources.directory import NO_MENTION, UNKNOWN_ENTITY, Directory
from liel_assets.linking.sources.passages import Passage, SqueezedText, on_one_line
from liel_assets.linking.sources.source import Mentions, SourceRanking
from liel_assets.linking.spans import Mention, Standing, best_apart, words_of
from liel_assets.options import LinkOptions
from liel_assets.results import OWN, WIKI
from liel_assets.text.view import View


class _Rule(NamedTuple):
    """A corrected `text`, whose first word starts at `lead`. `capitals` are places among its letters."""

    text: str
    lead: int
    capitals: frozenset[int]
    words: int
    stops: int
    correction: Correction


class _Hit(NamedTuple):
    """Where a correction's letters stand. Unless it `fits`, they lack some of its capitals."""

    mention: Mention
    fits: bool


class Corrections:
    """Those that a release has `kept`, and then those `given`. Of two about one text, the later wins.

    A kept one whose entity is gone leaves its text unlinked, since the old link was wrong. A given one may serve
    several languages, so it holds only in those that have its entity. `in_force` has neither kind.
    """

    def __init__(self, directory: Directory, kept: Sequence[Correction], given: Sequence[Correction]) -> None:
        self._directory, self.kept = directory, kept
        found = dict(zip([*kept, *given], entities_of([*kept, *given], directory), strict=True))
        rows = latest([*kept, *(each for each in given if found[each] is not None)])
        self.in_force = [each for each in rows if found[each] is not None]
        self._entities = {each: NO_MENTION if (entity := found[each]) is None else entity for each in rows}
        self._passages = [Passage(each) for each in rows if each.is_local]
        self._rules: dict[int, list[_Rule]] = defaultdict(list)
        if general := [each for each in rows if not each.is_local]:
            self._index(general)

    def __len__(self) -> int:
        return len(self._entities)

    def _index(self, corrections: Sequence[Correction]) -> None:
        texts = [spelling_of(each.text) for each in corrections]
        terms = Terms.of(texts)
        starts, ends = terms.texts.starts, terms.texts.ends
        leads = (np.append(terms.starts, 0).take(terms.offsets[:-1]) - starts).tolist()
        words = np.diff(terms.offsets).tolist()
        stops = (terms.stops_before.take(ends) - terms.stops_before.take(starts)).tolist()
        rules = map(_Rule, texts, leads, map(_capitals, texts), words, stops, corrections)
        for key, rule in zip(terms.texts.keys().tolist(), rules, strict=True):
            self._rules[key].insert(0, rule)  # so that the later of two equals wins
        self._keys = np.array(sorted(self._rules), np.uint64)
        self._longest = max(words) + 2

    def propose(
        self, readings: Readings, earlier: Sequence[Sequence[Mention]], options: LinkOptions
    ) -> list[list[Mention]]:
        hits: list[list[_Hit]] = [[] for _ in earlier]
        for number, hit in self._hits(readings) if self._rules else ():
            hits[number].append(hit)
        return [
            self._holding(reading, its, its_hits) + self._in_passages(reading)
            for reading, its, its_hits in zip(readings.each, earlier, hits, strict=True)
        ]

    def rank(self, mentions: Mentions, earlier: SourceRanking | None) -> SourceRanking:
        entities = np.array([NIL if each.entity is None else each.entity for _, each in mentions.each])
        ranking = SourceRanking.certain(entities)
        if wiki := self._directory.wiki:
            articles = self._directory.articles_of(entities)
            ranking.types[articles != NIL] = wiki.types.of(articles[articles != NIL])
        return ranking

    def _mention(self, start: int, end: int, correction: Correction) -> Mention:
        standing = Standing.PLACED if correction.is_local else Standing.CORRECTED
        return Mention(start, end, 1.0, True, standing, self._entities[correction], correction)

    def _in_passages(self, reading: Reading) -> list[Mention]:
        """Where the spans of local corrections overlap, the later row wins."""
        if not self._passages:
            return []
        text = SqueezedText(reading.document.text)
        found = [
            self._mention(*reading.view.from_source(*span), each.correction)
            for each in reversed(self._passages)
            for span in each.spans_in(text)
        ]
        found = [each for each in found if any(map(str.isalnum, reading.name(each)))]
        starts, ends = [each.start for each in found], [each.end for each in found]
        return [found[place] for place in best_apart(starts, ends, range(len(found)))]

    def _holding(self, reading: Reading, earlier: Sequence[Mention], hits: list[_Hit]) -> list[Mention]:
        """A correction inside a longer name is about another text, unless it has an entity and that name has none."""
        if not hits:
            return []
        proposed = {words_of(reading.text, each) for each in earlier}
        is_known = self._directory.knows([reading.name(each) for each in earlier])
        any_name = _Cover(reading.text, earlier)
        known_name = _Cover(
            reading.text, [each for each, known in zip(earlier, is_known, strict=True) if known]
        )
        return [
            mention
            for mention, fits in hits
            if (fits or words_of(reading.text, mention) in proposed)
            and (
                reading.given is not None
                or not (known_name if (mention.entity or 0) >= 0 else any_name).holds_as_part(mention)
            )
        ]

    def _hits(self, readings: Readings) -> Iterator[tuple[int, _Hit]]:
        """A correction matches whole words, whatever their accents and punctuation. Its capitals must be there.

        The text as it was written decides, and not its restored case.
        """
        for chunks in batched_chunks([each.view.text for each in readings.each]):
            terms = Terms(readings.texts([chunk.text for chunk in chunks]))
            first, stop = word_runs(terms, self._longest)
            keys = terms.texts.keys(terms.starts.take(first), terms.ends.take(stop - 1))
            at = np.flatnonzero(find(self._keys, keys)[1])
            owner, starts, ends = (
                terms.owner.take(first[at]),
                terms.starts[first[at]],
                terms.ends[stop[at] - 1],
            )
            stops = terms.stops_before.take(ends) - terms.stops_before.take(starts)
            opening = terms.texts.starts.take(owner)
            columns = (owner, starts - opening, ends - opening, keys[at], (stop - first)[at], stops)
            for chunk, start, end, key, words, inside in zip(
                *(each.tolist() for each in columns), strict=True
            ):
                number, shift, text = chunks[chunk]
                capitals = _capitals(text[start:end])
                # "the rapist" is not "therapist", but "U.S." is "US".
                rules = [
                    each
                    for each in self._rules[key]
                    if inside <= each.stops and (capitals or words == each.words)
                ]
                fitting = [rule for rule in rules if rule.capitals <= capitals]
                if fitting or (rules and (words > 1 or text.islower())):
                    rule = max(fitting or rules, key=lambda rule: _likeness(rule, text, start, words))
                    if text.startswith(rule.text, max(start - rule.lead, 0)):
                        start, end = start - rule.lead, start - rule.lead + len(rule.text)
                    mention = self._mention(shift + start, shift + end, rule.correction)
                    yield number, _Hit(mention, bool(fitting))


class _Cover:
    """The stretches of a text that some mentions cover."""

    def __init__(self, text: str, mentions: Sequence[Mention]) -> None:
        self._text = text
        spans = sorted(words_of(text, each) for each in mentions)
        self._starts = [start for start, _ in spans]
        self._reach = list(accumulate((end for _, end in spans), max))

    def holds_as_part(self, mention: Mention) -> bool:
        start, end = words_of(self._text, mention)
        before, up_to = bisect_right(self._starts, start - 1), bisect_right(self._starts, start)
        return bool((before and self._reach[before - 1] >= end) or (up_to and self._reach[up_to - 1] > end))


def entities_of(corrections: Sequence[Correction], directory: Directory) -> list[int | None]:
    """The number of each one's answer, or None where the directory lacks its entity."""

    def articles(names: Sequence[str]) -> list[int | None]:
        titled = zip(names, directory.by_title(names), strict=True)
        return [directory.by_qid(name) if number is None else number for name, number in titled]

    def named(kind: str) -> list[str]:
        return [each.entity for each in corrections if each.entity_kind == kind]

    found: dict[str, Iterator[int | None]] = {
        "": iter(directory.find(named(""))),
        WIKI: iter(articles(named(WIKI))),
        OWN: iter(directory.by_id(named(OWN))),
        UNKNOWN: repeat(UNKNOWN_ENTITY),
        NOT_A_NAME: repeat(NO_MENTION),
    }
    return [next(found[each.entity_kind]) for each in corrections]


def spelling_of(text: str) -> str:
    """A name as linking reads it, however it was wrapped or marked up."""
    return on_one_line(View(text).text)


def _capitals(text: str) -> frozenset[int]:
    return frozenset(place for place, letter in enumerate(filter(str.isalnum, text)) if letter.isupper())


def _likeness(rule: _Rule, text: str, start: int, words: int) -> tuple[int, ...]:
    """Of corrections with the same letters, such as "U.S." and "US", each holds for its own spelling."""
    written = text[max(start - rule.lead, 0) : start - rule.lead + len(rule.text)]
    is_same, is_alike = written == rule.text, written.casefold() == rule.text.casefold()
    return is_same * len(written), is_alike * len(written), words == rule.words, len(rule.capitals)

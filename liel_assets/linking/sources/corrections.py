"""The user's corrections: a source that is always right."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from liel_assets.catalogue.terms import Terms, word_runs
from liel_assets.compute.arrays import find
from liel_assets.linking.batches.sections import batched_chunks
from liel_assets.linking.models.ranking import NIL
from liel_assets.linking.reading.reading import Reading, Readings
from liel_assets.linking.sources.directory import Directory
from liel_assets.linking.sources.source import Mentions, SourceRanking
from liel_assets.linking.spans import Mention, Standing, words_of
from liel_assets.options import LinkOptions
from liel_assets.text.view import View


class _Rule(NamedTuple):
    """A corrected `text`, whose first word starts at `lead`. `capitals` are places among its letters."""

    text: str
    lead: int
    capitals: frozenset[int]
    words: int
    stops: int
    entity: int


class _Hit(NamedTuple):
    """Where a correction's letters stand. Unless it `fits`, they lack some of its capitals."""

    mention: Mention
    fits: bool


class Corrections:
    """A correction matches whole words, whatever their accents and punctuation. Its capitals must be there."""

    def __init__(self, entities: Mapping[str, int], directory: Directory) -> None:
        self._directory = directory
        texts = [" ".join(View(text).text.split()) for text in entities]
        terms = Terms.of(texts)
        starts, ends = terms.texts.starts, terms.texts.ends
        leads = (np.append(terms.starts, 0).take(terms.offsets[:-1]) - starts).tolist()
        words = np.diff(terms.offsets).tolist()
        stops = (terms.stops_before.take(ends) - terms.stops_before.take(starts)).tolist()
        rules = map(_Rule, texts, leads, map(_capitals, texts), words, stops, entities.values())
        self._rules: dict[int, list[_Rule]] = defaultdict(list)
        for key, rule in zip(terms.texts.keys().tolist(), rules, strict=True):
            self._rules[key].insert(0, rule)  # so that the later of two equals wins
        self._keys = np.array(sorted(self._rules), np.uint64)
        self._longest = max(words) + 2

    def propose(
        self, readings: Readings, earlier: Sequence[Sequence[Mention]], options: LinkOptions
    ) -> list[list[Mention]]:
        hits: list[list[_Hit]] = [[] for _ in earlier]
        for number, hit in self._hits(readings):
            hits[number].append(hit)
        return [
            self._holding(*each) if each[2] else [] for each in zip(readings.each, earlier, hits, strict=True)
        ]

    def rank(self, mentions: Mentions, earlier: SourceRanking | None) -> SourceRanking:
        return SourceRanking.certain(
            np.array([NIL if each.entity is None else each.entity for _, each in mentions.each])
        )

    def _holding(self, reading: Reading, earlier: Sequence[Mention], hits: list[_Hit]) -> list[Mention]:
        """A correction inside a longer name is about another text, unless it has an entity and that name has none."""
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
        """The text as it was written decides, and not its restored case."""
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
                    mention = Mention(shift + start, shift + end, 1.0, True, Standing.CORRECTED, rule.entity)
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


def _capitals(text: str) -> frozenset[int]:
    return frozenset(place for place, letter in enumerate(filter(str.isalnum, text)) if letter.isupper())


def _likeness(rule: _Rule, text: str, start: int, words: int) -> tuple[int, ...]:
    """Of corrections with the same letters, such as "U.S." and "US", each holds for its own spelling."""
    written = text[max(start - rule.lead, 0) : start - rule.lead + len(rule.text)]
    is_same, is_alike = written == rule.text, written.casefold() == rule.text.casefold()
    return is_same * len(written), is_alike * len(written), words == rule.words, len(rule.capitals)

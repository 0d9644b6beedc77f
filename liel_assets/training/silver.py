"""Mark every name of a page, where editors marked only some, and often with a role or a description attached."""

from typing import NamedTuple

import numpy as np

from liel_assets.compute.arrays import Bools, run_starts
from liel_assets.documents import Span
from liel_assets.linking.mentions.proposals import propose
from liel_assets.linking.mentions.words import Words, following
from liel_assets.store import usage
from liel_assets.store.index import Index
from liel_assets.store.types import OTHER
from liel_assets.text import gaps
from liel_assets.text.rewrites import upper_cased
from liel_assets.text.texts import Texts
from liel_assets.training.labelled import Label, Labelled

_ROLE_RATE = 0.055  # of a word's uses are right before a linked name
_SURE_PROBABILITY = 0.15
_CONCEPT_SHARE = (
    0.4  # a word that has a capital less often than this owes one at a sentence's start to its place
)
_NAME_RATE = 0.015  # of a word's uses are as a link by itself, as for "German"


class Silver(NamedTuple):
    """A text with the spans of its `names` and `concepts`, and the stretches where the right spans are `unsure`."""

    text: str
    names: list[Span]
    concepts: list[Span]
    unsure: list[Span]

    def part(self, start: int, end: int) -> "Silver":
        """Spans are cut at its edges."""

        def within(spans: list[Span]) -> list[Span]:
            inside = ((left, right) for left, right in spans if left < end and right > start)
            return [(max(left, start) - start, min(right, end) - start) for left, right in inside]

        return Silver(self.text[start:end], *map(within, self[1:]))

    def with_inserted(self, at: int, text: str, extends: bool = False) -> "Silver":
        """The new text is part of no span, unless it `extends` those that end there."""

        def moved(spans: list[Span]) -> list[Span]:
            return [
                (start + len(text) * (start >= at), end + len(text) * (end + extends > at))
                for start, end in spans
            ]

        return Silver(self.text[:at] + text + self.text[at:], *map(moved, self[1:]))

    def with_renamed(self, start: int, end: int, name: str) -> "Silver":
        """The spans that hold the old name hold the new one."""
        growth = len(name) - (end - start)

        def moved(spans: list[Span]) -> list[Span]:
            return [(left + growth * (left >= end), right + growth * (right >= end)) for left, right in spans]

        return Silver(self.text[:start] + name + self.text[end:], *map(moved, self[1:]))

    def opened(self) -> "Silver":
        """With the capital that opens a sentence."""
        return self.with_rewritten(0, "".join(upper_cased(self.text[:1])))

    def with_rewritten(self, at: int, text: str) -> "Silver":
        """The new text takes the place of as many characters."""
        return self._replace(text=self.text[:at] + text + self.text[at + len(text) :])


def silver_of(index: Index, page: Labelled) -> Silver:
    marker = _Marker(index, page.text)
    for label in page.labels:
        marker.mark_link(label)
    marker.mark_known_names()
    marker.mark_unlinked()
    return Silver(page.text, *map(marker.spans, (marker.names, marker.concepts, marker.unsure)))


def is_honorific(words: Words) -> Bools:
    """An abbreviation that is seldom part of a linked name, and hardly ever ends one."""
    rates = words.place_rates
    in_names = rates[:, usage.FIRST] + rates[:, usage.LAST] + rates[:, usage.ALONE]
    return words.is_abbreviation & (words.letters > 1) & (in_names < 0.3) & (rates[:, usage.LAST] < 0.03)


class _Marker:
    """Marks runs of words, as `(first, last)`."""

    def __init__(self, index: Index, text: str) -> None:
        self.index, self.text = index, text
        self.words = words = Words(index, Texts.of([text]))
        self.names: list[Span] = []
        self.concepts: list[Span] = []
        self.unsure: list[Span] = []
        self.linked_from = np.full(len(words) + 1, -1)
        rates = words.place_rates
        precedes = (rates[:, usage.BEFORE] > _ROLE_RATE) & (
            rates[:, usage.BEFORE] > 0.7 * rates[:, usage.ALONE]
        )
        self.is_role = (precedes | is_honorific(words)) & words.capitalised & ~words.is_stop
        self.is_common = (
            ~words.capitalised & words.has_case & ~words.is_stop & (rates[:, usage.INSIDE] < 0.12)
        )
        self.is_common &= (words.gaps[1:] != gaps.HYPHEN) | ~following(words.capitalised)
        self.name_follows = following(words.capitalised & words.joined[:-1])

    def spans(self, runs: list[Span]) -> list[Span]:
        return sorted((int(self.words.starts[first]), int(self.words.ends[last])) for first, last in runs)

    def mark_link(self, label: Label) -> None:
        words = self.words
        first, last = (
            int(words.ends.searchsorted(label.start, "right")),
            int(words.starts.searchsorted(label.end)) - 1,
        )
        if first > last:
            return
        is_common = words.opens[first] and words.usually_capitalised[first] < _CONCEPT_SHARE
        is_common = is_common and (
            label.entity < 0 or self.index.types.of(np.array([label.entity]))[0] >= OTHER
        )
        if not words.capitalised[first + is_common : last + 1].any():
            self._mark(first, last, self.concepts if words.has_case[first] else self.names)
            return
        written = self.text[label.start : label.end]
        title = self.index.titles.string(label.entity) if label.entity >= 0 else written
        if last > first and words.gaps[last] == gaps.APOSTROPHE and not words.capitalised[last]:
            last -= 1
        if not title.startswith(written):
            while (
                first < last
                and (self._word(first) not in title)
                and (self.is_role[first] or not words.is_name[first])
            ):
                first += 1
        is_office = self.is_role[last] or (self.is_role[first] and words.is_stop[first:last].any())
        is_office &= self.name_follows[last]
        is_description = self.is_common[first : last + 1].any() and not title.startswith(written)
        is_lone_role = first == last and self.is_role[first] and words.usually_capitalised[first] < 0.75
        if (
            is_office
            or is_description
            or is_lone_role
            or words.is_date[first]
            or words.is_stop[first] > words.capitalised[first]
        ):
            return
        commas = first + 1 + np.flatnonzero(words.gaps[first + 1 : last + 1] == gaps.COMMA)
        if (
            len(commas) == 1
            and words.capitalised[commas[0] : last + 1].all()
            and not words.is_abbreviation[last]
        ):
            # The whole is proposed only where it is no pair of names.
            self.names += [(first, commas[0] - 1), (commas[0], last)]
        self._mark(first, last, self.names)

    def mark_known_names(self) -> None:
        """Often linked names of several words that stand unlinked, with no other capital beside them but a role."""
        words = self.words
        spans = propose(words, np.ones(1, np.bool_), concepts=False)
        first, last, is_sure = spans.first, spans.last, spans.phrases.link_probability > _SURE_PROBABILITY
        is_sure &= (spans.size > 1) & (spans.written.links > 1) & ~self.name_follows[last]
        is_sure &= ~(words.joined[first] & words.is_name[first - 1] & ~self.is_role[first - 1])
        for span in np.flatnonzero(is_sure)[np.argsort(-spans.size[is_sure], kind="stable")]:
            if self.linked_from[first[span] : last[span] + 1].max() < 0:
                self.mark_link(Label(spans.starts[span], spans.ends[span], spans.phrases.entity[span]))

    def mark_unlinked(self) -> None:
        """Each run of capitals that no link covers is a role, a name, or both, or else cannot be told."""
        words = self.words
        free = np.flatnonzero(words.is_name & (self.linked_from[:-1] < 0) & ~words.is_date)
        breaks = np.cumsum(~words.joined[free] | (np.diff(free, prepend=-2) > 1))
        for run in np.split(free, run_starts(breaks)[1:]) if len(free) else ():
            first, last = int(run[0]), int(run[-1])
            roles = [word for word in run.tolist() if self.is_role[word] and self.name_follows[word]]
            if roles:
                # What stands before a role is the rest of the role, or the name of a country or a company.
                named = [word for word in range(first, roles[0]) if words.usually_capitalised[word] > 0.8]
                if named == list(range(first, first + len(named))) and named:
                    self.names.append((first, named[-1]))
                elif named:
                    self.unsure.append((first, named[-1]))
                first = roles[-1] + 1
            if first <= last:
                self._mark_run(first, last, after_role=bool(roles))

    def _mark_run(self, first: int, last: int, after_role: bool) -> None:
        words = self.words
        share = words.usually_capitalised[first : last + 1]
        start, end = (first if after_role else self._chain_end(first, -1)), self._chain_end(last, 1)
        is_modifier = words.place_rates[last, usage.ALONE] > _NAME_RATE and share.min() > 0.9
        if first == last and (words.may_be_date[first] or self.is_role[first] or words.letters[first] == 1):
            return
        if first == last and words.opens[first] and share[0] < 0.85 and not self.name_follows[last]:
            return
        if start == first and is_modifier and self.linked_from[last + 1] >= 0 and first == last:
            self.names.append((first, last))
        elif (start, end) != (first, last) or (words.opens[first] and share[0] < 0.7):
            self.unsure.append((start, end))
        elif first < last or after_role or share[0] > 0.6:
            has_hyphen = (words.gaps[first + 1 : last + 1] == gaps.HYPHEN).any()
            (self.unsure if has_hyphen or share.max() < 0.5 else self.names).append((first, last))
        elif words.frequency[first] < 300 or words.place_rates[first, usage.ALONE] > _NAME_RATE:
            self.unsure.append((first, last))

    def _chain_end(self, word: int, step: int) -> int:
        """The far end of the name or link that touches this word, or that a small word connects it to."""
        words = self.words
        for distance in (1, 2, 3):
            other = word + distance * step
            if not 0 <= other < len(words) or not words.joined[other + (step < 0)]:
                break
            if words.is_name[other] and not words.is_date[other]:
                while (
                    0 <= other + step < len(words)
                    and words.joined[other + (step > 0)]
                    and words.is_name[other + step]
                ):
                    other += step
                return other
            if words.place_rates[other, usage.INSIDE] < 0.015 or words.is_number[other]:
                break
        return word

    def _mark(self, first: int, last: int, marked: list[Span]) -> None:
        marked.append((first, last))
        self.linked_from[first : last + 1] = first

    def _word(self, word: int) -> str:
        return self.text[self.words.starts[word] : self.words.ends[word]]

"""Give the detector what one large wiki's prose lacks: news's ways with names, and words that a wiki never saw."""

import re
import string
import zlib
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from random import Random
from typing import NamedTuple

import numpy as np

from liel_assets.documents import Span
from liel_assets.linking.mentions.words import Words
from liel_assets.store import usage
from liel_assets.store.index import Index
from liel_assets.text.texts import Texts
from liel_assets.training.labelled import Labelled
from liel_assets.training.passages import commonest_ending, legal_suffixes, passage_bounds
from liel_assets.training.silver import Silver, is_honorific

# The shares of names that get each addition, where it fits.
INFLECTED, HONOURED, SUFFIXED, PRECEDED, PAIRED, AFTER_A_VERB = 0.06, 0.015, 0.1, 0.08, 0.025, 0.25
# A passage has these shares of its common words and of its names' words disguised, as if the wiki were smaller.
DISGUISES = [(0.0, 0.0)] * 5 + [(0.1, 0.1), (0.15, 0.4), (0.5, 0.0), (0.9, 0.0)]

_WORD = re.compile(r"[^\W\d_]{2,}")
_ABBREVIATED = re.compile(r"\b(\w{2,4})\. (?=[^\W\da-z])")
_LETTERS = string.ascii_lowercase + string.ascii_uppercase
_CIPHER = str.maketrans(_LETTERS, "".join(each[7:26] + each[:7] for each in (_LETTERS[:26], _LETTERS[26:])))


class _Addition(NamedTuple):
    """Text `before` a name, which may itself start with a name of `named` characters, and more of the name `after`."""

    before: str = ""
    named: int = 0
    after: str = ""


class Variety:
    def __init__(self, index: Index, pages: Sequence[Labelled]) -> None:
        self._random, self._ending = Random(0), commonest_ending(index, pages)
        self._suffixes, self._honorifics = legal_suffixes(index, pages), honorifics(index, pages)
        self._closing_names = _closing_names(index, pages)
        self._closing = set(self._closing_names)

    def passages(self, page: Silver) -> Iterator[Silver]:
        for start, end in passage_bounds(page.text, self._random):
            mentions, unsure = (_within(spans, start, end) for spans in (page.mentions, page.unsure))
            passage = Silver(page.text[start:end], mentions, unsure, page.page)
            yield self._disguised(self._with_additions(passage))

    def _addition(self, text: str, start: int, end: int) -> _Addition:
        random, name = self._random, text[start:end]
        is_within, goes_on = text[start - 2 : start].islower(), text[end : end + 2].islower()
        if name[-1].islower() and random.random() < INFLECTED:
            return _Addition(after=self._ending)
        if self._honorifics and random.random() < HONOURED:
            return _Addition(random.choice(self._honorifics) + random.choice([" ", ". "]))
        if self._suffixes and goes_on and (is_within or not start) and random.random() < SUFFIXED:
            return _Addition(
                after=" ".join(["", *random.choices(self._suffixes, k=random.choice([1, 1, 2]))])
            )
        if not self._closing_names:
            return _Addition()
        other = random.choice(self._closing_names)
        if not start and name in self._closing and random.random() < AFTER_A_VERB:
            return _Addition(other.translate(_CIPHER) + " ")  # other languages open sentences with rare verbs
        if is_within and " " in name and random.random() < PRECEDED:
            other += f" {random.choice(self._suffixes)}" if self._suffixes and random.random() < 0.2 else ""
            return _Addition(f"{other} ", len(other))
        if is_within and name in self._closing and random.random() < PAIRED:
            return _Addition(f"{other}-", len(other))
        return _Addition()

    def _with_additions(self, passage: Silver) -> Silver:
        text = passage.text
        additions = {
            span: self._addition(text, *span) for span in passage.mentions if text[span[0]].isupper()
        }
        before = {start: each for (start, _), each in additions.items() if each.before}
        after = {end: each.after for (_, end), each in additions.items() if each.after}
        inserted = sorted((after | {start: each.before for start, each in before.items()}).items())
        places, shifts = [at for at, _ in inserted], [0, *accumulate(len(new) for _, new in inserted)]

        def moved(spans: list[Span]) -> list[Span]:
            """What follows a span joins it; what precedes it does not."""
            return [
                (start + shifts[bisect_right(places, start)], end + shifts[bisect_right(places, end)])
                for start, end in spans
            ]

        starts = {
            at + shifts[bisect_left(places, at)]: each.named for at, each in before.items() if each.named
        }
        mentions = moved(passage.mentions) + [(start, start + named) for start, named in starts.items()]
        kept = [text[left:right] for left, right in pairwise([0, *places, len(text)])]
        longer = kept[0] + "".join(new + rest for (_, new), rest in zip(inserted, kept[1:], strict=True))
        return Silver(longer, mentions, moved(passage.unsure), passage.page)

    def _disguised(self, passage: Silver) -> Silver:
        (of_words, of_names), salt = self._random.choice(DISGUISES), self._random.getrandbits(32)
        if not of_words:
            return passage
        text, in_name = passage.text, bytearray(len(passage.text))
        for start, end in passage.mentions + passage.unsure:
            in_name[start:end] = b"\1" * (end - start)

        def disguise(word: re.Match[str]) -> str:
            at = word.start()
            # A role is a common word, but a disguised one would teach that unknown capitals are no names.
            is_plain = word[0].islower() or not at or text.endswith((". ", "\n"), 0, at)
            share = of_names if in_name[at] else of_words * is_plain
            is_drawn = zlib.crc32(word[0].lower().encode(), salt) < share * 2**32
            return word[0].translate(_CIPHER) if is_drawn else word[0]

        return passage._replace(text=_WORD.sub(disguise, text))


def _closing_names(index: Index, pages: Sequence[Labelled]) -> list[str]:
    """Well-known names of one word that seldom start a longer one, so that a capital after them is another name."""
    linked = {page.text[start:end] for page in pages for start, end, _ in page.labels}
    names = sorted(name for name in linked if name.isalpha() and name[0].isupper())
    words = Words(index, Texts.of(names))
    rates = words.place_rates
    seldom_starts = rates[:, usage.ALONE] + rates[:, usage.LAST] > 4 * rates[:, usage.FIRST]
    return [names[text] for text in np.unique(words.text[seldom_starts & (words.frequency > 20)])]


def honorifics(index: Index, pages: Sequence[Labelled]) -> list[str]:
    """Those that stand before a capital in these pages, each as often as it does."""
    found = [word for page in pages for word in _ABBREVIATED.findall(page.text) if word.istitle()]
    words = Words(index, Texts.of(found))
    return [found[text] for text in words.text[is_honorific(words)]]


def _within(spans: list[Span], start: int, end: int) -> list[Span]:
    return [
        (max(left, start) - start, min(right, end) - start)
        for left, right in spans
        if left < end and right > start
    ]

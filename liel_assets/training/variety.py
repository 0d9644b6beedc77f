"""Give the detector what one large wiki's prose lacks: news's ways with names, and words that a wiki never saw."""

import re
import string
import zlib
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate
from random import Random

import numpy as np

from liel_assets.linking.documents import Span
from liel_assets.linking.mentions.words import Words
from liel_assets.store import usage
from liel_assets.store.index import Index
from liel_assets.text.texts import Texts
from liel_assets.training.labelled import Labelled
from liel_assets.training.passages import commonest_ending, legal_suffixes, passage_bounds
from liel_assets.training.silver import Silver, is_honorific

SUFFIXED_SHARE = 0.05  # of names get a legal suffix
HONOURED_SHARE = 0.015  # and get a title such as "Mr" before them
INFLECTED_SHARE = 0.06  # and get an ending
PRECEDED_SHARE = 0.04  # and get another name right before them
# A passage has these shares of its common words and of its names' words disguised, as if the wiki were smaller.
DISGUISES = [(0.0, 0.0)] * 5 + [(0.1, 0.1), (0.15, 0.4), (0.5, 0.0), (0.9, 0.0)]

_WORD = re.compile(r"[^\W\d_]{2,}")
_ABBREVIATED = re.compile(r"\b(\w{2,4})\. (?=[^\W\da-z])")
_LETTERS = string.ascii_lowercase + string.ascii_uppercase
_CIPHER = str.maketrans(_LETTERS, "".join(each[7:26] + each[:7] for each in (_LETTERS[:26], _LETTERS[26:])))


class Variety:
    def __init__(self, index: Index, pages: Sequence[Labelled]) -> None:
        self._random, self._suffixes = Random(0), legal_suffixes(index, pages)
        names = sorted({page.text[start:end] for page in pages for start, end, _ in page.labels})
        names = [name for name in names if name.isalpha() and name[0].isupper()]
        words = Words(index, Texts.of(names))
        rates = words.place_rates
        seldom_starts = (rates[:, usage.ALONE] + rates[:, usage.LAST] > 4 * rates[:, usage.FIRST]) & (
            words.frequency > 20
        )
        self._honorifics = honorifics(index, pages)
        self._ending = commonest_ending(index, pages)
        self._last_names = [names[text] for text in np.unique(words.text[seldom_starts])]

    def passages(self, page: Silver) -> Iterator[Silver]:
        for start, end in passage_bounds(page.text, self._random):
            mentions, unsure = (_within(spans, start, end) for spans in (page.mentions, page.unsure))
            yield self._disguised(
                self._with_neighbours(Silver(page.text[start:end], mentions, unsure, page.page))
            )

    def _with_neighbours(self, passage: Silver) -> Silver:
        text, random = passage.text, self._random
        before, after, honoured = {}, {}, {}
        for start, end in passage.mentions:
            if text[start].isupper() and text[end - 1].islower() and random.random() < INFLECTED_SHARE:
                after[end] = self._ending
            elif text[start].isupper() and self._honorifics and random.random() < HONOURED_SHARE:
                honoured[start] = random.choice(self._honorifics) + random.choice([" ", ". "])
            elif text[start].isupper() and (not start or text[start - 2 : start].islower()):
                if (
                    self._last_names
                    and start
                    and " " in text[start:end]
                    and random.random() < 2 * PRECEDED_SHARE
                ):
                    suffix = (
                        [random.choice(self._suffixes)] if self._suffixes and random.random() < 0.2 else []
                    )
                    before[start] = " ".join([random.choice(self._last_names), *suffix, ""])
                elif (
                    self._suffixes and text[end : end + 2].islower() and random.random() < 2 * SUFFIXED_SHARE
                ):
                    after[end] = "".join(
                        f" {each}" for each in random.choices(self._suffixes, k=random.choice([1, 1, 2]))
                    )
        inserted = sorted((before | after | honoured).items())
        places, shifts = [at for at, _ in inserted], [0, *accumulate(len(new) for _, new in inserted)]

        def moved(spans: list[Span]) -> list[Span]:
            """A suffix joins the span that it follows; a name stays outside the span that it precedes."""
            return [
                (start + shifts[bisect_right(places, start)], end + shifts[bisect_right(places, end)])
                for start, end in spans
            ]

        added = [
            (start := at + shifts[bisect_left(places, at)], start + len(name) - 1)
            for at, name in before.items()
        ]
        pieces = [
            text[left:right] + new
            for left, (right, new) in zip([0, *places], [*inserted, (len(text), "")], strict=True)
        ]
        return Silver("".join(pieces), moved(passage.mentions) + added, moved(passage.unsure), passage.page)

    def _disguised(self, passage: Silver) -> Silver:
        shares, salt = self._random.choice(DISGUISES), self._random.getrandbits(32)
        if not any(shares):
            return passage
        in_name = bytearray(len(passage.text))
        for start, end in passage.mentions + passage.unsure:
            in_name[start:end] = b"\1" * (end - start)

        def disguise(word: re.Match[str]) -> str:
            # A role is a common word, but a disguised one would teach that unknown capitals are no names.
            is_opening = (
                passage.text[word.start() - 2 : word.start()] in ("", ". ")
                or passage.text[word.start() - 1] == "\n"
            )
            share = shares[in_name[word.start()]] * (in_name[word.start()] or is_opening or word[0].islower())
            return (
                word[0].translate(_CIPHER)
                if zlib.crc32(word[0].lower().encode(), salt) < share * 2**32
                else word[0]
            )

        return passage._replace(text=_WORD.sub(disguise, passage.text))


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

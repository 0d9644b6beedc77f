"""Everyday words and phrases, which an encyclopaedia knows only as titles: "Yes", "Thank You", "On My Own"."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate
from random import Random
from typing import NamedTuple

import numpy as np

from liel_assets.compute.arrays import Floats, maxima, sums
from liel_assets.linking.mentions.words import Words
from liel_assets.store.index import Index
from liel_assets.text.characters import decode, with_case
from liel_assets.text.short_forms import unqualified
from liel_assets.text.texts import Texts
from liel_assets.training.labelled import Labelled

TITLES_READ = 100_000  # of the most linked, and as many at random
_ORDINARY_SHARE = 0.5  # of an ordinary word's everyday uses have a capital, at most
_CHAT_WORD = 0.7  # a word this colloquial is ordinary, though the wiki knows it only as a name: "omg"
_ORDINARY_NAMES = 0.05  # the weight of an ordinary word as a name, as in "Grace"
_PLAIN_WEIGHT = 0.003  # of a phrase that is no commoner in everyday text than in the wiki
_WORD = re.compile(r"(?<= )[^\W\d_]{2,}(?=[ ,])")


class WeightedPhrases:
    """Draws from some phrases, each as often as its weight says. With none, it draws the empty one."""

    def __init__(self, phrases: Sequence[str], weights: Floats) -> None:
        self._phrases, self._totals = ["", *phrases], list(accumulate([1e-9, *weights.tolist()]))

    def draw(self, random: Random) -> str:
        return random.choices(self._phrases, cum_weights=self._totals)[0]


def everyday_words(index: Index, pages: Sequence[Labelled]) -> WeightedPhrases:
    """The words that these pages write in lower case. The colloquial ones weigh most."""
    found = sorted({word for page in pages for word in _WORD.findall(page.text) if word.islower()})
    words = Words(index, Texts.of(found))
    return WeightedPhrases(found, _weights(words) * _is_ordinary(words))


class EverydayTitles(NamedTuple):
    """Titles of `ordinary` words in lower case, and `names` of one word that are commoner outside the wiki."""

    ordinary: WeightedPhrases
    names: WeightedPhrases


def everyday_titles(index: Index) -> EverydayTitles:
    """A much linked title weighs more as small talk, since it is the likelier to pass for a name."""
    most_linked = np.argsort(-index.link_counts.take(np.arange(len(index))), kind="stable")[
        :TITLES_READ
    ].tolist()
    links = Counter[str]()
    for row in dict.fromkeys(most_linked + Random(0).sample(range(len(index)), len(most_linked))):
        links[unqualified(index.titles.string(row)).lower()] += int(index.link_counts[row])
    words = Words(index, Texts.of(list(links)))
    is_ordinary, fame = _is_ordinary(words), (np.array(list(links.values())) + 1) ** 0.7
    is_word = np.array([title.isalpha() for title in links])
    colloquial = maxima(words.text, words.colloquial * ~words.is_stop, len(links))
    as_names = is_word * colloquial * np.where(is_ordinary, _ORDINARY_NAMES, 1)
    return EverydayTitles(
        WeightedPhrases(_with_lone_capitals(words), _weights(words) * is_ordinary * fame),
        WeightedPhrases([title.capitalize() for title in links], as_names),
    )


def _with_lone_capitals(words: Words) -> list[str]:
    """Some letters have a capital wherever they stand alone, as "I" has."""
    capitals = words.starts[(words.letters == 1) & (words.usually_capitalised > _ORDINARY_SHARE)]
    codes = words.texts.codes.copy()
    codes[capitals] = with_case(codes[capitals], np.ones(len(capitals), np.bool_))
    return decode(codes).split("\n")[:-1]


def _is_ordinary(words: Words) -> Floats:
    """For each text."""
    is_odd = (words.capitalised_by_all > _ORDINARY_SHARE) & (words.letters > 1) | ~words.has_case
    is_odd &= words.colloquial < _CHAT_WORD
    return 1 - maxima(words.text, is_odd * 1.0, len(words.texts))


def _weights(words: Words) -> Floats:
    """For each text, more if its words are colloquial and common."""
    size = len(words.texts)
    colloquial = sums(words.text, words.colloquial, size) / np.maximum(words.texts.words.counts, 1)
    rarest = 1 - maxima(words.text, 1 - words.everyday, size)
    return _PLAIN_WEIGHT + colloquial**2 * 10 ** (1.5 * (rarest - 0.5))

"""Give the detector what one large wiki's prose lacks: news's ways with names, and words that a wiki never saw."""

import re
import string
import zlib
from collections.abc import Iterator, Sequence
from random import Random

import numpy as np

from liel_assets.linking.mentions.words import Words
from liel_assets.linking.models.ranking import NIL
from liel_assets.store import usage
from liel_assets.store.index import Index
from liel_assets.store.types import ORGANIZATION
from liel_assets.text.rewrites import Rewritten
from liel_assets.text.texts import Texts
from liel_assets.training.labelled import Labelled
from liel_assets.training.passages import commonest_ending, legal_suffixes, passage_bounds, roles
from liel_assets.training.silver import Silver, is_honorific
from liel_assets.training.small_talk import everyday_titles, everyday_words

# The shares of names that get each addition, where it fits.
INFLECTED, HONOURED, SUFFIXED, PRECEDED, PAIRED = 0.06, 0.015, 0.1, 0.08, 0.025
AFTER_A_VERB, GREETED, IN_A_HEADLINE, AFTER_A_ROLE = 0.25, 0.15, 0.1, 0.15  # of those that open a passage
SUFFIX_AFTER_A_COMMA = 0.2  # of the suffixes
RENAMED, IN_SENTENCE_CASE = 0.1, 0.04  # of names of one word, and of organizations' longer ones
CAPITALISED_CONCEPTS, SHOUTED_SMALL_TALK = 0.08, 0.1
# The shares of passages that start in mid-sentence, that start with small talk, and that have some within.
OPENED_LATE, OPENED_BY_SMALL_TALK, WITH_SMALL_TALK = 0.4, 0.4, 0.5
# A passage has these shares of its common words and of its names' words disguised, as if the wiki were smaller.
DISGUISES = [(0.0, 0.0)] * 5 + [(0.04, 0.1), (0.04, 0.4)]
# A language without a list of everyday words may know few of its common ones.
DISGUISES_WITHOUT_A_LIST = [(0.0, 0.0)] * 5 + [(0.1, 0.1), (0.15, 0.4), (0.5, 0.0), (0.9, 0.0)]

_AFTER_SMALL_TALK = (", ", ", ", ". ", ". ", "! ", "? ", "\n", " ", " ")
_WORD = re.compile(r"[^\W\d_]{2,}")
_BETWEEN_WORDS = re.compile(r" \w+ ")
_ABBREVIATED = re.compile(r"\b(\w{2,4})\. (?=[^\W\da-z])")
_LETTERS = string.ascii_lowercase + string.ascii_uppercase
_CIPHER = str.maketrans(_LETTERS, "".join(each[7:26] + each[:7] for each in (_LETTERS[:26], _LETTERS[26:])))


class Variety:
    def __init__(self, index: Index, pages: Sequence[Labelled]) -> None:
        self._random, self._ending = Random(0), commonest_ending(index, pages)
        self._suffixes, self._honorifics = legal_suffixes(index, pages), honorifics(index, pages)
        self._closing_names = _closing_names(index, pages)
        self._roles, self._bodies = roles(index, pages), _names_of_bodies(index, pages)
        self._closing = set(self._closing_names)
        self._words, self._titles = everyday_words(index, pages), everyday_titles(index)

    def passages(self, page: Silver, disguises: Sequence[tuple[float, float]]) -> Iterator[Silver]:
        for start, end in passage_bounds(page.text, self._random):
            passage = self._opened_late(page.part(start, end))
            passage = self._renamed(passage)
            for span in passage.concepts:
                if self._chance(CAPITALISED_CONCEPTS):
                    passage = passage.with_rewritten(span[0], _title_cased(passage.text[slice(*span)]))
            # From the last, so that the others stay where they are.
            for span in sorted(dict(passage.names).items(), reverse=True):
                if passage.text[span[0]].isupper():
                    passage = self._with_addition(passage, *span)
            passage = self.with_small_talk(self._disguised(passage, disguises))
            yield self._opened_by_small_talk(passage)

    def with_small_talk(self, passage: Silver) -> Silver:
        """After a name, or after a word in lower case that is in no span."""
        places = [match.end() for match in _BETWEEN_WORDS.finditer(passage.text) if match[0].islower()]
        places += [end + 1 for _, end in passage.names if passage.text.startswith(" ", end)]
        if not places or not self._chance(WITH_SMALL_TALK):
            return passage
        at = self._random.choice(places)
        if any(start < at < end for spans in passage[1:] for start, end in spans):
            return passage
        return passage.with_inserted(at, f"{self._small_talk()} ")

    def _chance(self, share: float) -> bool:
        return self._random.random() < share

    def _small_talk(self) -> str:
        phrase = self._random.choice([self._words, self._titles.ordinary, self._titles.ordinary]).draw(
            self._random
        )
        return phrase.upper() if phrase.isalpha() and self._chance(SHOUTED_SMALL_TALK) else phrase

    def _opened_late(self, passage: Silver) -> Silver:
        """A name or a concept opens the sentence, so that its capital says nothing."""
        if not (spans := passage.names + passage.concepts) or not self._chance(OPENED_LATE):
            return passage
        return passage.part(self._random.choice(spans)[0], len(passage.text)).opened()

    def _renamed(self, passage: Silver) -> Silver:
        """Names in the news, and first names, are as colloquial as small talk is."""
        for start, end in sorted(set(passage.names), reverse=True):
            is_word = passage.text[start:end].isalpha() and passage.text[start].isupper()
            if is_word and self._chance(RENAMED) and (name := self._titles.names.draw(self._random)):
                passage = passage.with_renamed(start, end, name)
        return passage

    def _opened_by_small_talk(self, passage: Silver) -> Silver:
        if not passage.text or not self._chance(OPENED_BY_SMALL_TALK):
            return passage
        gap, opens_with_name = (
            self._random.choice(_AFTER_SMALL_TALK),
            0 in dict(passage.names + passage.unsure),
        )
        if gap in (", ", " ") and not opens_with_name:
            passage = passage.with_rewritten(0, passage.text[0].lower()[0])
        return passage.with_inserted(0, self._small_talk() + gap).opened()

    def _with_addition(self, passage: Silver, start: int, end: int) -> Silver:
        random, text = self._random, passage.text
        name, is_within = text[start:end], text[start - 2 : start].islower()
        if name in self._bodies and self._chance(IN_SENTENCE_CASE):
            return passage.with_rewritten(start + 1, Rewritten(name[1:], "lower case").text)
        if name[-1].islower() and self._chance(INFLECTED):
            return passage.with_inserted(end, self._ending, extends=True)
        if self._honorifics and self._chance(HONOURED):
            return passage.with_inserted(start, random.choice(self._honorifics) + random.choice([" ", ". "]))
        goes_on = text[end : end + 2].islower()
        if self._suffixes and goes_on and (is_within or not start) and self._chance(SUFFIXED):
            if self._chance(SUFFIX_AFTER_A_COMMA):
                return passage.with_inserted(
                    end, f", {random.choice(self._suffixes)}{random.choice(['', '.'])}"
                )
            suffixes = random.choices(self._suffixes, k=random.choice([1, 1, 2]))
            return passage.with_inserted(end, " ".join(["", *suffixes]), extends=True)
        if not self._closing_names:
            return passage
        other = random.choice(self._closing_names)
        if not start:
            return self._with_opening(passage, end, other)
        if is_within and " " in name and self._chance(PRECEDED):
            other += f" {random.choice(self._suffixes)}" if self._suffixes and self._chance(0.2) else ""
            return _with_name(passage, start, other, " ")
        if is_within and name in self._closing and self._chance(PAIRED):
            return _with_name(passage, start, other, "-")
        return passage

    def _with_opening(self, passage: Silver, end: int, other: str) -> Silver:
        """A capitalised word before the name that opens a passage and has this `end`."""
        word = self._words.draw(self._random).capitalize()
        first = self._random.choice([other, other, self._titles.names.draw(self._random) or other])
        if self._chance(GREETED):
            return passage.with_inserted(end, self._random.choice(["", ",", ",\n"])).with_inserted(
                0, f"{word} "
            )
        if passage.text[:end] in self._closing and self._chance(AFTER_A_VERB):
            # Other languages open sentences with rare verbs.
            return passage.with_inserted(0, other.translate(_CIPHER) + " ")
        if self._chance(IN_A_HEADLINE):
            return _with_name(passage.part(0, end), 0, first, f" {word} ")
        if self._roles and self._chance(AFTER_A_ROLE):
            role = self._random.choice(self._roles)
            return _with_name(passage, 0, first, f" {self._random.choice([role, role.lower()])} ")
        return passage

    def _disguised(self, passage: Silver, disguises: Sequence[tuple[float, float]]) -> Silver:
        (of_words, of_names), salt = self._random.choice(disguises), self._random.getrandbits(32)
        if not of_words:
            return passage
        text, in_name = passage.text, bytearray(len(passage.text))
        for start, end in passage.names + passage.concepts + passage.unsure:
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


def _names_of_bodies(index: Index, pages: Sequence[Labelled]) -> set[str]:
    """Organizations' names of several words, of which many languages capitalise only the first."""
    named = [(page.text[start:end], entity) for page in pages for start, end, entity in page.labels]
    kinds = index.types.of(np.array([entity for _, entity in named], np.int64))
    return {
        name
        for (name, entity), kind in zip(named, kinds, strict=True)
        if kind == ORGANIZATION and entity != NIL and " " in name
    }


def honorifics(index: Index, pages: Sequence[Labelled]) -> list[str]:
    """Those that stand before a capital in these pages, each as often as it does."""
    found = [word for page in pages for word in _ABBREVIATED.findall(page.text) if word.istitle()]
    words = Words(index, Texts.of(found))
    return [found[text] for text in words.text[is_honorific(words)]]


def _with_name(passage: Silver, at: int, name: str, gap: str) -> Silver:
    longer = passage.with_inserted(at, name + gap)
    return longer._replace(names=[*longer.names, (at, at + len(name))])


def _title_cased(text: str) -> str:
    return Rewritten(text, "Title Case").text

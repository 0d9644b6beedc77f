"""Turn pages into passages that look like users' text: short, sparsely marked, and casual about names."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from random import Random

import numpy as np

from liel_assets.compute.arrays import sums
from liel_assets.linking.candidates.padding import ROLE_WEIGHT, SUFFIX_WEIGHT, unit_weights
from liel_assets.linking.candidates.variants import base_names
from liel_assets.linking.models.ranking import NIL
from liel_assets.store.index import Index
from liel_assets.store.types import ORGANIZATION, PERSON, UNKNOWN
from liel_assets.text.characters import UPPER, decode
from liel_assets.text.rewrites import Rewritten
from liel_assets.text.texts import Texts
from liel_assets.training.labelled import Label, Labelled
from liel_assets.training.regions import Regions
from liel_assets.training.short_names import WELL_KNOWN_SHARE, CasualNames

SENTENCES = (1, 1, 1, 1, 1, 2, 2, 3, 5, 10, 25)  # a passage's length is drawn from these
SHORTENED_SHARE = 0.35  # of the names of well-known entities
PADDED_SHARE = 0.2  # of the others may get a role or a legal suffix
INFLECTED_SHARE = 0.04  # get an ending
RESPELT_SHARE = 0.1  # of names lose their accents or change their case
WITH_A_REGION = 0.08  # of the places that have a namesake give way to it
# The shares of a passage's people and other names that give way to one that the wiki does not know.
STRANGERS = [(0.05, 0.02), (0.1, 0.05), (0.2, 0.05), (0.7, 0.1)]

_SENTENCE_END = re.compile(r"(?<=\w{4}[.!?]) +|[\n。！？]")


class Passages:
    """Makes passages of some pages, differently each time."""

    def __init__(self, index: Index, pages: Sequence[Labelled]) -> None:
        self._index, self._random = index, Random(0)
        self._roles, self._suffixes = roles(index, pages), legal_suffixes(index, pages)
        self._regions = Regions(index, pages)
        self._ending, self._short_names = commonest_ending(index, pages), CasualNames(index, pages)

    def of(self, page: Labelled) -> Iterator[Labelled]:
        starts = [label.start for label in page.labels]
        for start, end in passage_bounds(page.text, self._random):
            labels = page.labels[bisect_left(starts, start) : bisect_left(starts, end)]
            if labels := self._thinned(page.text, [label for label in labels if label.end <= end]):
                yield self._casual(page._replace(labels=labels), start, end)

    def _thinned(self, text: str, labels: list[Label]) -> list[Label]:
        """Users mark everything, or only names, or only a few things."""
        manner = self._random.random()
        if manner < 0.25:
            return [label for label in labels if not text[label.start].islower()]
        return [label for label in labels if manner > 0.45 or self._random.random() < 0.5]

    def _casual(self, page: Labelled, start: int, end: int) -> Labelled:
        text, labels, strangers = "", [], self._random.choice(STRANGERS)
        for label in page.labels:
            text += page.text[start : label.start]
            name, has_comma = page.text[label.start : label.end], page.text.startswith(",", label.end)
            for piece, entity in self._pieces(name, label.entity, has_comma, strangers):
                if entity is not None:
                    labels.append(Label(len(text), len(text) + len(piece), entity))
                text += piece
            start = label.end
        return Labelled(text + page.text[start:end], labels, page.page)

    def _pieces(
        self, name: str, entity: int, has_comma: bool, strangers: tuple[float, float]
    ) -> Sequence[tuple[str, int | None]]:
        """What stands in a name's place, with the entity of each piece that is a mention."""
        random = self._random
        has_region = not has_comma and random.random() < WITH_A_REGION
        if has_region and (pair := self._regions.pair(name, entity, random)):
            return [pair[0], (", ", None), pair[1]]
        first, comma, rest = name.partition(", ")
        # Editors link "Ames, Iowa" as one name, where users mark Ames.
        if first and rest.istitle() and len(rest) > 3 and random.random() < 0.7:
            return [(first, entity), (comma + rest, None)]
        return [self._casual_name(name, entity, strangers)]

    def _casual_name(self, name: str, entity: int, strangers: tuple[float, float]) -> tuple[str, int]:
        """Some names of well-known entities are cut short. Others gain a word, or are spelt otherwise."""
        random, kind = self._random, UNKNOWN if entity == NIL else self._index.types.of(np.array([entity]))[0]
        is_replaced = not name[0].islower() and random.random() < strangers[int(kind != PERSON)]
        if is_replaced and (other := self._short_names.stranger(kind, random)):
            return self._padded(other, NIL, kind) if random.random() < PADDED_SHARE else (other, NIL)
        pages = 0 if entity == NIL else int(self._index.linking_pages[entity])
        fame = (pages + 0.5) / (pages + 2 + WELL_KNOWN_SHARE * self._index.articles)
        if random.random() < SHORTENED_SHARE * fame**0.5:
            return self._short_names.shortened(name, entity, kind, random), entity
        if name[0].isupper() and entity != NIL and random.random() < PADDED_SHARE:
            return self._padded(name, entity, kind)
        if (
            name[0].isupper()
            and name[-1].islower()
            and name[-1] != self._ending
            and random.random() < INFLECTED_SHARE
        ):
            return name + self._ending, entity
        if name[0].isupper() and random.random() < RESPELT_SHARE:
            plain = Rewritten(name, "without accents").text
            name = (
                plain if plain != name or len(name) < 6 else random.choice([name.title(), name.capitalize()])
            )
        return name, entity

    def _padded(self, name: str, entity: int, kind: int) -> tuple[str, int]:
        """A legal suffix keeps an organization what it is, and makes anything else an unknown one."""
        random = self._random
        if kind == PERSON and self._roles and random.random() < 0.25:
            return f"{random.choice(self._roles)} {name}", entity
        if not self._suffixes or (kind != ORGANIZATION and (" " in name or random.random() < 0.85)):
            return name, entity
        stem, _, last = name.rpartition(" ")
        suffixes = random.choices(self._suffixes, k=random.choice([1, 1, 2]))
        padded = " ".join([stem if stem and last.rstrip(".") in self._suffixes else name, *suffixes])
        return padded, entity if kind == ORGANIZATION else NIL


def parts_of(page: Labelled, size: int) -> Iterator[Labelled]:
    """Stretches of the page with this many labels each."""
    for first in range(0, len(page.labels), size):
        labels = page.labels[first : first + size]
        shift, end = labels[0].start, max(label.end for label in labels)
        moved = [Label(start - shift, end - shift, entity) for start, end, entity in labels]
        yield Labelled(page.text[shift:end], moved, page.page)


def called_by_titles(index: Index, page: Labelled) -> Labelled:
    """The page as a writer would have it who calls everything by its full name."""
    pieces, labels, copied, length = [], [], 0, 0
    for start, end, entity in page.labels:
        name = page.text[start:end] if entity == NIL else index.titles.string(entity)
        pieces += [page.text[copied:start], name]
        length, copied = length + max(start - copied, 0) + len(name), end
        labels.append(Label(length - len(name), length, entity))
    return Labelled("".join(pieces) + page.text[copied:], labels, page.page)


def sentences_of(text: str) -> list[str]:
    ends = [match.end() for match in _SENTENCE_END.finditer(text)]
    return [text[start:end] for start, end in pairwise([0, *ends, len(text)])]


def passage_bounds(text: str, random: Random) -> Iterator[tuple[int, int]]:
    """Stretches of whole sentences that cover the text."""
    ends = list(accumulate(map(len, sentences_of(text))))
    start = sentence = 0
    while sentence < len(ends):
        sentence += random.choice(SENTENCES)
        end = ends[min(sentence, len(ends)) - 1]
        yield start, end
        start = end


def roles(index: Index, pages: Sequence[Labelled]) -> list[str]:
    """The words that add little at the start of these pages' names of people."""
    return _spare_words(index, pages, PERSON, 0)


def legal_suffixes(index: Index, pages: Sequence[Labelled]) -> list[str]:
    """The words that add little at the end of their names of organizations."""
    return _spare_words(index, pages, ORGANIZATION, -1)


def _spare_words(index: Index, pages: Sequence[Labelled], kind: int, edge: int) -> list[str]:
    labels = [
        (page.text[start:end], entity)
        for page in pages
        for start, end, entity in page.labels
        if entity != NIL
    ]
    kinds = index.types.of(np.array([entity for _, entity in labels], np.int64))
    names = sorted(
        {name for (name, _), each in zip(labels, kinds, strict=True) if each == kind and " " in name}
    )
    texts = Texts.of(names)
    starts, ends, offsets = texts.units
    units = (offsets[1:] - 1 if edge else offsets[:-1])[np.diff(offsets) > 1]
    units = units[
        (unit_weights(index, texts)[units] < (SUFFIX_WEIGHT if edge else ROLE_WEIGHT))
        & texts.has(UPPER, starts[units])
    ]
    words = {decode(texts.codes[start:end]) for start, end in zip(starts[units], ends[units], strict=True)}
    return sorted(word for word in words if len(word) > 1)


def commonest_ending(index: Index, pages: Sequence[Labelled]) -> str:
    """The letter that most surely leaves these pages' names what they are: "s" in English."""
    names = sorted({page.text[start:end] for page in pages for start, end, _ in page.labels})
    letters = [letter for letter, _ in Counter("".join(names).lower()).most_common(30)]
    sample = names[:: len(names) // 50 + 1]
    inflected = Texts.of([name + letter for letter in letters for name in sample])
    bases = base_names(index, inflected, inflected.words.offsets[:-1], np.diff(inflected.words.offsets))
    return (
        letters[sums(bases.run // len(sample), bases.probability, len(letters)).argmax()]
        if len(bases.run)
        else ""
    )

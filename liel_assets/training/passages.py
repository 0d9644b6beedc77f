"""Turn pages into passages that look like users' text: short, sparsely marked, and casual about names."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from random import Random

import numpy as np

from liel_assets.compute.arrays import sums
from liel_assets.linking.candidates.padding import ROLE_WEIGHT, SUFFIX_WEIGHT, unit_weights
from liel_assets.linking.candidates.variants import base_names
from liel_assets.linking.models.ranking import NIL
from liel_assets.store.index import Index
from liel_assets.store.types import ORGANIZATION, PERSON
from liel_assets.text.characters import UPPER, decode
from liel_assets.text.rewrites import Rewritten
from liel_assets.text.short_forms import acronym, name_words
from liel_assets.text.texts import Texts
from liel_assets.training.labelled import Label, Labelled

SENTENCES = (1, 1, 1, 1, 1, 2, 2, 3, 5, 10, 25)  # a passage's length is drawn from these
SHORTENED_SHARE = 0.35  # of the names of well-known entities
PADDED_SHARE = 0.2  # of the others may get a role or a legal suffix
INFLECTED_SHARE = 0.04  # get an ending
RESPELT_SHARE = 0.1  # of names lose their accents or change their case
WELL_KNOWN_SHARE = 0.001  # of all pages link to such an entity

_SENTENCE_END = re.compile(r"(?<=\w{4}[.!?]) +|[\n。！？]")
_IDEOGRAPHS = re.compile("[\u3400-\u9fff]{4,}")


class Passages:
    """Makes passages of some pages, differently each time."""

    def __init__(self, index: Index, pages: Sequence[Labelled]) -> None:
        self._index, self._random = index, Random(0)
        self._roles, self._suffixes = roles(index, pages), legal_suffixes(index, pages)
        self._ending = commonest_ending(index, pages)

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
        pieces, labels, length = [], [], 0
        for label in page.labels:
            name, comma, region = page.text[label.start : label.end].partition(", ")
            # Editors link "Ames, Iowa" as one name, where users mark Ames.
            if not (region.istitle() and len(region) > 3 and self._random.random() < 0.7):
                name, comma, region = name + comma + region, "", ""
            name, entity = self._casual_name(name, label.entity)
            pieces += [page.text[start : label.start], name, comma, region]
            length += label.start - start
            labels.append(Label(length, length + len(name), entity))
            length, start = length + len(name + comma + region), label.end
        return Labelled("".join(pieces) + page.text[start:end], labels, page.page)

    def _casual_name(self, name: str, entity: int) -> tuple[str, int]:
        """Some names of well-known entities are cut short. Others gain a word, or are spelt otherwise."""
        random = self._random
        pages = 0 if entity == NIL else int(self._index.linking_pages[entity])
        fame = (pages + 0.5) / (pages + 2 + WELL_KNOWN_SHARE * self._index.articles)
        if random.random() < SHORTENED_SHARE * fame**0.5:
            return _shortened(name, random), entity
        if name[0].isupper() and entity != NIL and random.random() < PADDED_SHARE:
            return self._padded(name, entity)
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

    def _padded(self, name: str, entity: int) -> tuple[str, int]:
        """A legal suffix keeps an organization what it is, and makes anything else an unknown one."""
        random, (kind,) = self._random, self._index.types.of(np.array([entity]))
        if kind == PERSON and self._roles and random.random() < 0.25:
            return f"{random.choice(self._roles)} {name}", entity
        if not self._suffixes or (kind != ORGANIZATION and (" " in name or random.random() < 0.85)):
            return name, entity
        stem, _, last = name.rpartition(" ")
        suffixes = random.choices(self._suffixes, k=random.choice([1, 1, 2]))
        padded = " ".join([stem if stem and last.rstrip(".") in self._suffixes else name, *suffixes])
        return padded, entity if kind == ORGANIZATION else NIL


def passage_bounds(text: str, random: Random) -> Iterator[tuple[int, int]]:
    """Stretches of whole sentences that cover the text."""
    ends = [match.end() for match in _SENTENCE_END.finditer(text)] + [len(text)]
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


def _shortened(name: str, random: Random) -> str:
    """A surname, a first word or initials; of ideographs, the first or last few."""
    words = name_words(name)
    if _IDEOGRAPHS.fullmatch(name):
        size = random.randint(2, max(2, len(name) // 2 + 1))
        return random.choice([name[:size], name[:size], name[-size:]])
    if len(words) < 2 or name[0].islower() or name[0].isdigit():
        return name
    forms = [words[-1], words[0]] if len(words) > 2 else [words[-1], words[-1], words[0]]
    if len(words) > 2:
        forms += [acronym(name), " ".join(words[:-1]), " ".join(words[1:]), f"{words[0]} {words[-1]}"]
    shortest = 3 if name[0].isupper() else 2
    forms = [
        form
        for form in forms
        if len(form) >= shortest and not form[0].islower() and not form.split()[-1].islower()
    ]
    return random.choice(forms) if forms else name

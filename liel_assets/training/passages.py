"""Turn pages into passages that look like users' text: short, sparsely marked, and casual about names."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from random import Random

from liel_assets.linking.models.ranking import NIL
from liel_assets.store.index import Index
from liel_assets.text.rewrites import Rewritten
from liel_assets.text.short_forms import acronym, name_words
from liel_assets.text.texts import Texts
from liel_assets.training.labelled import Label, Labelled

SENTENCES = (1, 1, 1, 1, 1, 2, 2, 3, 5, 10, 25)  # a passage's length is drawn from these
SHORTENED_SHARE = 0.35  # of the names of well-known entities
PADDED_SHARE = 0.05  # of names get a role or a legal suffix
RESPELT_SHARE = 0.1  # of names lose their accents or change their case
WELL_KNOWN_SHARE = 0.001  # of all pages link to such an entity
_MIN_SPARE = 0.095

_SENTENCE_END = re.compile(r"(?<=\w{4}[.!?]) +|[\n。！？]")
_IDEOGRAPHS = re.compile("[\u3400-\u9fff]{4,}")


class Passages:
    """Makes passages of some pages, differently each time."""

    def __init__(self, index: Index, pages: Sequence[Labelled]) -> None:
        self._index, self._random = index, Random(0)
        self._roles, self._suffixes = (spare_words(index, pages, edge) for edge in (0, -1))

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
            name = self._casual_name(name, label.entity)
            pieces += [page.text[start : label.start], name, comma, region]
            length += label.start - start
            labels.append(Label(length, length + len(name), label.entity))
            length, start = length + len(name + comma + region), label.end
        return Labelled("".join(pieces) + page.text[start:end], labels, page.page)

    def _casual_name(self, name: str, entity: int) -> str:
        """Some names of well-known entities are cut short. Others gain a word, or are spelt otherwise."""
        random = self._random
        pages = 0 if entity == NIL else int(self._index.linking_pages[entity])
        fame = (pages + 0.5) / (pages + 2 + WELL_KNOWN_SHARE * self._index.articles)
        if random.random() < SHORTENED_SHARE * fame**0.5:
            return _shortened(name, random)
        if name[0].isupper() and self._roles and self._suffixes and random.random() < PADDED_SHARE:
            is_role = random.random() < 0.3
            return (
                f"{random.choice(self._roles)} {name}"
                if is_role
                else f"{name} {random.choice(self._suffixes)}"
            )
        if random.random() < RESPELT_SHARE and name[0].isupper():
            rewritten = Rewritten(name, "without accents").text
            return (
                rewritten
                if rewritten != name or len(name) < 6
                else random.choice([name.title(), name.capitalize()])
            )
        return name


def passage_bounds(text: str, random: Random) -> Iterator[tuple[int, int]]:
    """Stretches of whole sentences that cover the text."""
    ends = [match.end() for match in _SENTENCE_END.finditer(text)] + [len(text)]
    start = sentence = 0
    while sentence < len(ends):
        sentence += random.choice(SENTENCES)
        end = ends[min(sentence, len(ends)) - 1]
        yield start, end
        start = end


def spare_words(index: Index, pages: Sequence[Labelled], edge: int) -> list[str]:
    """The first (0) or last (-1) words of these pages' names that the wiki often leaves out."""
    names = (name_words(page.text[start:end]) for page in pages for start, end, _ in page.labels)
    words = [name[edge] for name in names if len(name) > 1]
    words = sorted({word.rstrip(".") for word in words if word.rstrip(".").isalpha() and word[0].isupper()})
    texts = Texts.of(words)
    spare = index.usage.spare(index.vocabulary.ids(texts.tokens))[:, edge]
    return [words[text] for text in texts.words.text[spare > _MIN_SPARE]]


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

"""Turn pages into passages that look like users' text: short, sparsely marked, and casual about names."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from random import Random

from liel_assets.linking.models.ranking import NIL
from liel_assets.store.index import Index
from liel_assets.text.short_forms import acronym, name_words
from liel_assets.training.labelled import Label, Labelled

SENTENCES = (1, 1, 1, 1, 1, 2, 2, 3, 5, 10, 25)  # a passage's length is drawn from these
SHORTENED_SHARE = 0.35  # of the names of well-known entities
WELL_KNOWN_SHARE = 0.001  # of all pages link to such an entity

_SENTENCE_END = re.compile(r"(?<=\w{2}[.!?]) +|[\n。！？]")


def passages(index: Index, page: Labelled, random: Random) -> Iterator[Labelled]:
    ends = [match.end() for match in _SENTENCE_END.finditer(page.text)] + [len(page.text)]
    starts = [label.start for label in page.labels]
    start = sentence = 0
    while sentence < len(ends):
        sentence += random.choice(SENTENCES)
        end = ends[min(sentence, len(ends)) - 1]
        labels = [
            label
            for label in page.labels[bisect_left(starts, start) : bisect_left(starts, end)]
            if label.end <= end
        ]
        if labels := _thinned(page.text, labels, random):
            yield _casual(index, page._replace(labels=labels), start, end, random)
        start = end


def _thinned(text: str, labels: list[Label], random: Random) -> list[Label]:
    """Users mark everything, or only names, or only a few things."""
    manner = random.random()
    if manner < 0.25:
        return [label for label in labels if not text[label.start].islower()]
    return [label for label in labels if manner > 0.45 or random.random() < 0.5]


def _casual(index: Index, page: Labelled, start: int, end: int, random: Random) -> Labelled:
    """The passage, with some names of well-known entities cut to a surname, a first word or initials."""
    pieces, labels, length = [], [], 0
    for label in page.labels:
        name = page.text[label.start : label.end]
        pages = 0 if label.entity == NIL else int(index.linking_pages[label.entity])
        fame = (pages + 0.5) / (pages + 2 + WELL_KNOWN_SHARE * index.articles)
        if random.random() < SHORTENED_SHARE * fame**0.5:
            name = _shortened(name, random)
        pieces += [page.text[start : label.start], name]
        length += label.start - start + len(name)
        labels.append(Label(length - len(name), length, label.entity))
        start = label.end
    return Labelled("".join(pieces) + page.text[start:end], labels, page.page)


def _shortened(name: str, random: Random) -> str:
    words = name_words(name)
    if len(words) < 2 or name[0].islower() or name[0].isdigit():
        return name
    forms = [words[-1], words[0]] if len(words) > 2 else [words[-1], words[-1], words[0]]
    if len(words) > 2:
        forms += [acronym(name), " ".join(words[:-1]), " ".join(words[1:]), f"{words[0]} {words[-1]}"]
    forms = [
        form for form in forms if len(form) > 2 and not form[0].islower() and not form.split()[-1].islower()
    ]
    return random.choice(forms) if forms else name

"""The entities and the passages of a wiki that catalogues are drawn from."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from random import Random
from typing import Any, NamedTuple

import numpy as np

from liel_assets.compute.arrays import Ints
from liel_assets.compute.lazy import lazy
from liel_assets.linking.models.ranking import NIL
from liel_assets.store import marks
from liel_assets.store.index import Index
from liel_assets.store.lookup import rows_of_titles
from liel_assets.store.types import ORGANIZATION, PERSON, PLACE, UNKNOWN
from liel_assets.training.catalogues.exercises import Marked
from liel_assets.training.labelled import Label, Labelled
from liel_assets.training.silver import silver_of
from liel_assets.training.variety import honorifics

CONCEPT = UNKNOWN + 1  # a kind, beside the types
STRETCH_CHARACTERS = 3000

_QUALIFIED = re.compile(r"(.+?)(?: \((.*)\)|, ([A-Z][^()]*))?")
_WORD = re.compile(r"[^\W\d_]{2,}")
_SMALLEST_THEME = 60
_FAMOUS_PEOPLE = 2000


class Thing(NamedTuple):
    """An entity as a list would have it. `aliases` are its other link texts, the commonest first."""

    name: str
    qualifier: str
    aliases: Sequence[str]
    kind: int
    pages: int


class Stock:
    """The entities that some pages link to, and others up to `size`, which the well known are likelier to be.

    The labels of its `stretches` lead to rows of the wiki. Each thing that the wiki lacks has a number below NIL.
    `written` has a text that the stretches use for each.
    """

    def __init__(self, index: Index, pages: Sequence[Labelled], size: int) -> None:
        self.index, self.things = index, {NIL: Thing("", "", (), UNKNOWN, 0)}
        self.stretches = [stretch for page in pages for stretch in self._stretches(page)]
        self.written = {
            entity: each.text[start:end] for each in self.stretches for start, end, entity in each.labels
        }
        shown = np.flatnonzero((index.flags & (marks.IS_DISAMBIGUATION | marks.ONLY_HELD_OUT)) == 0)
        labelled = np.array([entity for entity in self.written if entity >= 0], np.int64)
        self.rows = np.union1d(self.some_of(shown, size, Random(0)), labelled)
        self.honorifics = honorifics(index, pages) or ["Mr"]
        self._scored_pages = {page.page for page in pages}

    def describe(self, link_texts: Mapping[int, Sequence[str]]) -> None:
        """Make the things of `rows`, given the texts that link to each, the commonest first."""
        index = self.index
        columns = (
            self.rows.tolist(),
            index.types.of(self.rows).tolist(),
            index.linking_pages.take(self.rows).tolist(),
        )
        for row, kind, pages in zip(*columns, strict=True):
            name, qualifier = split_title(index.titles.string(row))
            texts = link_texts.get(row) or [self.written.get(row, name)]
            # An editor who links "Paris, France" says where Paris is.
            qualifier = qualifier or next(
                (text[len(name) + 2 :] for text in texts if text.startswith(f"{name}, ")), ""
            )
            aliases = [text for text in texts if text.lower() != name.lower() and ", " not in text]
            self.things[row] = Thing(
                name, qualifier, aliases, CONCEPT if texts[0][0].islower() else kind, pages
            )

    def some_of(self, rows: Ints, size: int, random: Random) -> Ints:
        """Without repeats, and by the square root of each one's linking pages."""
        noise = np.random.default_rng(random.getrandbits(32)).gumbel(size=len(rows))
        merit = noise + np.log(self.index.linking_pages.take(rows) + 0.5) / 2
        return rows if size >= len(rows) else rows.take(np.argpartition(-merit, size)[:size])

    @lazy
    def kinds(self) -> Ints:
        """Of `rows`."""
        return np.array([self.things[row].kind for row in self.rows.tolist()])

    @lazy
    def themes(self) -> list[Ints]:
        """Things whose titles share a word, such as "Stadium", and so are easily confused."""
        by_word = defaultdict(list)
        for row in self.rows.tolist():
            thing = self.things[row]
            for word in {*thing.name.split()[1:], *thing.qualifier.split()[-1:]}:
                by_word[word].append(row)
        return [
            np.array(rows)
            for word, rows in sorted(by_word.items())
            if len(rows) >= _SMALLEST_THEME and len(word) > 3
        ]

    @lazy
    def namesakes(self) -> dict[str, list[int]]:
        """The rows of each name, the best known first."""
        by_name = defaultdict(list)
        for row in self.rows.take(
            np.argsort(-self.index.linking_pages.take(self.rows), kind="stable")
        ).tolist():
            by_name[self.things[row].name].append(row)
        return by_name

    @lazy
    def surnames(self) -> list[str]:
        """Of the best known people, so that the wiki has an answer for each, and a doubtful one."""
        people = sorted(
            map(self.things.__getitem__, self.rows[self.kinds == PERSON].tolist()),
            key=lambda each: -each.pages,
        )
        return [each.name.split()[-1] for each in people[:_FAMOUS_PEOPLE]] or ["Smith"]

    @lazy
    def trade_words(self) -> list[str]:
        """The last words of organizations' names, as often as they are used."""
        names = (self.things[row].name.split() for row in self.rows[self.kinds == ORGANIZATION].tolist())
        return [words[-1] for words in names if len(words) > 1 and words[-1].istitle()] or ["Group"]

    def description(self, row: int, random: Random, region_fame: int = 0) -> str:
        """Its own, unless its page is among those to be scored; or else the title of a page that links to it."""
        if row < 0:
            return ""
        if (
            row not in self._scored_pages
            and (own := self.index.descriptions.string(row))
            and random.random() < 0.7
        ):
            return " ".join(own.split()[-random.randint(2, 12) :])
        linking = self.index.inlinks["entity"].take(self.index.inlinks.take(np.array([row]))[1])
        if self.things[row].kind == PLACE:  # the best known place that links to it stands for its region
            fame = self.index.linking_pages.take(linking) * (self.index.types.of(linking) == PLACE)
            best = np.argsort(-fame, kind="stable")[:1]
            linking = linking.take(best[fame.take(best) > region_fame * self.things[row].pages])
        return self.index.titles.string(int(random.choice(linking))) if len(linking) else ""

    def _stretches(self, page: Labelled) -> Iterator[Marked]:
        text, silver, labels = page.text, silver_of(self.index, page), self._identified(page)
        mentions = {*silver.names, *silver.concepts}
        # "Ames, Iowa" is two mentions.
        mentions = {
            (start, end)
            for start, end in mentions
            if not (", " in text[start:end] and (start, text.find(", ", start)) in mentions)
        }
        whole = Marked(
            text, labels, sorted(mentions), silver.unsure, int(self.index.ids_of(np.array([page.page]))[0])
        )
        start = 0
        while start < len(text):
            end = text.find("\n", start + STRETCH_CHARACTERS) + 1 or len(text)
            if (stretch := part_of(whole, start, end)).labels:
                yield stretch
            start = end

    def _identified(self, page: Labelled) -> list[Label]:
        """A place's region is labelled apart, and a name that the wiki lacks is one thing with its last word."""
        labels, numbers = [], dict[str, int]()
        for start, end, entity in page.labels:
            name, comma, region = page.text[start:end].partition(", ")
            if not (name and region.istitle() and len(region) > 3):
                name, comma = page.text[start:end], ""
            if entity == NIL and not (entity := numbers.get(name, 0)):
                entity = numbers[name] = numbers[name.rpartition(" ")[2]] = NIL - len(self.things)
                self.things[entity] = Thing(
                    name, region * bool(comma), (), CONCEPT if name[0].islower() else UNKNOWN, 1
                )
            labels.append(Label(start, start + len(name), entity))
            if comma and (row := rows_of_titles(self.index, [region])[0]) is not None:
                labels.append(Label(end - len(region), end, row))
        return labels


def split_title(title: str) -> tuple[str, str]:
    """The name and the qualifier."""
    match = _QUALIFIED.fullmatch(title)
    return (match[1], match[2] or match[3] or "") if match else (title, "")


def words_in(text: str) -> list[str]:
    return _WORD.findall(text) or ["word"]


def some_word(stretch: Marked, shortest: int, random: Random) -> str:
    """In lower case, and often the longest of several, which is likelier to be rare."""
    words = [word for word in words_in(stretch.text) if word.islower() and len(word) >= shortest] or ["word"]
    return max(random.choices(words, k=random.choice([1, 1, 4, 12])), key=len)


def part_of(whole: Marked, start: int, end: int) -> Marked:
    labels = [
        Label(left - start, right - start, entity)
        for left, right, entity in whole.labels
        if start <= left and right <= end
    ]
    mentions, unsure = (
        [(left - start, right - start) for left, right in spans if start <= left and right <= end]
        for spans in (whole.mentions, whole.unsure)
    )
    return Marked(whole.text[start:end], labels, mentions, unsure, whole.page)


def with_replaced(marked: Marked, label: Label, name: str, before: str = "", after: str = "") -> Marked:
    """The label's stretch, and any span that reaches into it, give way to a name with that label, and its margins."""
    change = len(before + name + after) - (label.end - label.start)

    def moved(spans: Sequence[tuple[int, ...]]) -> list[Any]:
        before = [span for span in spans if span[1] <= label.start]
        return before + [
            (span[0] + change, span[1] + change, *span[2:]) for span in spans if span[0] >= label.end
        ]

    new = Label(label.start + len(before), label.end + change - len(after), label.entity)
    return Marked(
        marked.text[: label.start] + before + name + after + marked.text[label.end :],
        sorted([new, *(Label(*each) for each in moved(marked.labels))]),
        [new[:2], *moved(marked.mentions)],
        moved(marked.unsure),
        marked.page,
    )

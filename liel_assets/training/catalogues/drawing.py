"""Draw a catalogue from the wiki, with passages that name some of its entries and much that only looks like them."""

from collections.abc import Container, Iterator, Sequence
from random import Random
from typing import Any

import numpy as np

from liel_assets.catalogue.entries import NOT_IN_WIKI, Entry
from liel_assets.linking.models.ranking import NIL
from liel_assets.store.types import ORGANIZATION, OTHER, PERSON, PLACE, UNKNOWN
from liel_assets.text.rewrites import Rewritten
from liel_assets.training.catalogues.exercises import Marked
from liel_assets.training.catalogues.habits import Habits, misspelt
from liel_assets.training.catalogues.labels import stand_in
from liel_assets.training.catalogues.rewriting import loosened, rewritten
from liel_assets.training.catalogues.stock import (
    CONCEPT,
    Stock,
    Thing,
    part_of,
    some_word,
    with_replaced,
    words_in,
)
from liel_assets.training.labelled import Label
from liel_assets.training.passages import passage_bounds

_NAMES = (PERSON, ORGANIZATION, PLACE, OTHER, UNKNOWN)
Kinds = tuple[int, ...]
KINDS: tuple[Kinds, ...] = (
    (PERSON,),
    (ORGANIZATION,),
    (ORGANIZATION,),
    (PLACE,),
    (PLACE,),
    (CONCEPT,),
    (CONCEPT,),
    _NAMES,
    (*_NAMES, CONCEPT),
)
_COVERAGES = (
    0,
    0.1,
    0.5,
    0.9,
    0.9,
    1,
)  # of the things of its kind that a stretch names, a catalogue has so many
_CASES = {"": 40, "lower case": 2, "Title Case": 1, "UPPER CASE": 1}
_WITH_LABELS = 0.2  # of the catalogues
_APART = 0.3  # of the entries for concepts are not merged, as when one covers several articles
_BY_ALIAS = 0.3  # of a user's own things go by an alias, as a firm does by its brand
_LOOSE = 0.35  # of the marked names of concepts
_ORDINARY = 0.3  # of a short list's stretches have an ordinary word marked
SHORT = 300  # entries. A shorter list seldom has a name by chance, and its owner knows it well.


class Drawing:
    """A catalogue of about `size` entries. `articles` has the wiki's row of each, or NIL if the wiki lacks it.

    `rows` has the entry of each thing of the stock that has one, and `strangers` are the rows of mere namesakes.
    """

    region_fame = 0  # a place's region has over so many times its linking pages

    def __init__(
        self, stock: Stock, kinds: Kinds, size: int, random: Random, most_listed: int | None = None
    ) -> None:
        """With `most_listed`, it is a sketch: the namesakes that its size calls for, and few other entries."""
        self.stock, self.kinds, self.size, self.random = stock, kinds, size, random
        self.habits, self.has_labels = Habits.draw(stock, random), random.random() < _WITH_LABELS
        self.entries, self.articles, self.rows = list[Entry](), list[int](), dict[int, int]()
        self.strangers: list[int] = []
        pool, listed = stock.rows[np.isin(stock.kinds, kinds)], min(size, most_listed or size)
        self._others = stock.some_of(pool if len(pool) else stock.rows, max(listed, 200), random).tolist()
        self.stretches = self._some_stretches(3 + round(listed**0.33))
        coverage: dict[int, float] = {}
        for stretch in self.stretches:
            coverage |= dict.fromkeys((label.entity for label in stretch.labels), random.choice(_COVERAGES))
        named = list(coverage)
        covered = [
            entity for entity in named if self._is_of_its_kind(entity) and random.random() < coverage[entity]
        ]
        self._add_named(random.sample(covered, min(len(covered), size * 2 // 3)))
        self._add_namesakes(named)
        self._add_lookalikes()
        for row in sorted(
            set(self._others[: max(listed - len(self.entries), 0)]).difference(named, self.rows)
        ):
            self._add_real(row)
        if size >= SHORT:
            self._label_other_names()
        else:
            self._mark_ordinary_words()

    def is_concept(self, row: int) -> bool:
        article = self.articles[row] if row < len(self.articles) else NIL
        return article != NIL and self.stock.things[article].kind == CONCEPT

    def _is_of_its_kind(self, entity: int) -> bool:
        """What the wiki lacks has no type, and so may be in any catalogue of names."""
        kind = self.stock.things[entity].kind
        return kind in self.kinds or (
            entity < 0 and kind != CONCEPT and self.kinds != (CONCEPT,) and entity % 3 == 0
        )

    def _some_stretches(self, count: int) -> list[Marked]:
        """Those that name most things of its kind, among three times as many."""
        stretches = self.stock.stretches
        drawn = self.random.sample(stretches, min(3 * count, len(stretches)))
        return sorted(drawn, key=self._interest, reverse=True)[:count]

    def _interest(self, stretch: Marked) -> int:
        """A thing with a qualifier has namesakes, and so teaches more."""
        entities = {label.entity for label in stretch.labels if self._is_of_its_kind(label.entity)}
        return sum(1 + 3 * bool(self.stock.things[entity].qualifier) for entity in entities)

    def _add(self, thing: Thing, described: int, article: int = NIL) -> int:
        """An entry for a thing, with the description of the entity `described`."""
        random, stock = self.random, self.stock
        if thing.kind == UNKNOWN and len(self.kinds) == 1:
            thing = thing._replace(kind=self.kinds[0])
        if (
            thing.kind == ORGANIZATION
            and thing.name.count(" ") < 2
            and random.random() < 0.15 + 0.6 * self.habits.formal_names
        ):
            thing = thing._replace(name=f"{thing.name} {random.choice(stock.trade_words)}")
        description = (
            stock.description(described, random, self.region_fame) if self.habits.descriptions else ""
        )
        if random.random() < 0.35:  # as a user's own notes, which say nothing that the wiki does
            notes = " ".join(random.choices(stock.trade_words, k=random.randint(1, 4)))
            description = notes if thing.kind != PLACE else "" if thing.qualifier else self._some_word(5)
        self.entries.append(self.habits.entry(str(len(self.entries)), thing, description, random))
        self.articles.append(article)
        return len(self.entries) - 1

    def _add_real(self, row: int) -> None:
        if row not in self.rows:
            self.rows[row] = self._add(self.stock.things[row], row, row)

    def add_as_another(self, name: str) -> int:
        """An entry of this name that is something else in all other ways."""
        other = max(
            self.random.choices(self._others, k=3), key=lambda row: bool(self.stock.things[row].qualifier)
        )
        thing = self.stock.things[other]
        return self._add(thing._replace(name=name, pages=min(thing.pages, self.random.randint(1, 9))), other)

    def _add_named(self, covered: Sequence[int]) -> None:
        """A user's own things are often called as something in the wiki is, by an everyday word, or by a new one."""
        random, things, renamed = self.random, self.stock.things, {}
        for entity in covered:
            thing = things[entity]
            if thing.kind != CONCEPT and random.random() < 0.6 / (1 + np.log10(self.size)) ** 1.3:
                other = min(
                    (things[row] for row in random.choices(self._others, k=3)), key=lambda each: each.pages
                ).name
                surname = self.stock.surnames[int(len(self.stock.surnames) * random.random() ** 3)]
                coined = (
                    surname[:4] + other[1:6].lower().split(" ")[0] if thing.kind == ORGANIZATION else surname
                )
                last, word = other.split()[-1], self._some_word(4)
                ways = [other, last, surname, surname, word.title(), coined, coined]
                renamed[entity] = random.choice(ways + [f"{last} {word}"] * (thing.kind != PERSON))
                row = self.rows[entity] = self._add(thing._replace(name=renamed[entity], aliases=()), entity)
                if self.habits.most_aliases and random.random() < _BY_ALIAS:
                    name = f"{random.choice(self.stock.surnames)} {random.choice(self.stock.trade_words)}"
                    self.entries[row] = self.entries[row]._replace(name=name, aliases=(renamed[entity],))
            else:
                self.rows[entity] = self._add(thing, entity, max(entity, NIL))
        descriptions = {entity: self.entries[row].description for entity, row in self.rows.items()}
        self.stretches = [
            rewritten(self.stock, each, descriptions, renamed, random) for each in self.stretches
        ]

    def _label_other_names(self) -> None:
        """A name that no editor linked is none of the made-up entries. It may be a real one that has its last word."""
        real = [self.entries[row] for row in self.rows.values()]
        words = {name.lower().rpartition(" ")[2] for entry in real for name in (entry.name, *entry.aliases)}
        words.update(self.stock.things[row].name.lower().rpartition(" ")[2] for row in self.rows)
        for at, stretch in enumerate(self.stretches):
            text, is_taken = stretch.text, bytearray(len(stretch.text))
            for start, end, entity in stretch.labels:
                is_taken[start:end] = b"\1" * (end - start)
                if entity in self.rows:
                    words.update(text[start:end].lower().split())
            others = [
                Label(start, end, NIL)
                for start, end in stretch.mentions
                if text[start].isupper()
                and is_taken.find(1, start, end) < 0
                and text[start:end].lower().rpartition(" ")[2] not in words
            ]
            self.stretches[at] = stretch._replace(labels=sorted([*stretch.labels, *others]))

    def _mark_ordinary_words(self) -> None:
        """A caller may mark "Water" as a name. It is not short for "Water tower", as a rarer word could be."""
        random = self.random
        for at, stretch in enumerate(self.stretches):
            others = [label for label in stretch.labels if label.entity not in self.rows]
            words = [word.title() for word in words_in(stretch.text) if word.islower() and len(word) > 3]
            if others and words and random.random() < _ORDINARY:
                word, label = random.choice(words), random.choice(others)
                self.add_as_another(f"{word} {self._some_word(5)}")
                self.stretches[at] = with_replaced(stretch, label._replace(entity=NIL), word)

    def _add_namesakes(self, named: Sequence[int]) -> None:
        """The larger a catalogue, the likelier that it has a name by chance. Places and people have many namesakes."""
        random, is_crowded = self.random, self.kinds in ((PLACE,), (PERSON,))
        chance = 0.005 + self.size / (self.size + 20_000) * (0.8 if is_crowded else 0.1)
        most = len(self.entries) + self.size // 2 + 1
        self._add_rivals()
        self._add_broader_concepts(named)
        written = {
            entity: each.text[start:end] for each in self.stretches for start, end, entity in each.labels
        }
        for entity in random.sample(named, len(named)):
            if len(self.entries) >= most:
                break
            thing, is_of_its_kind = self.stock.things[entity], self._is_of_its_kind(entity)
            name = written.get(entity, thing.name)
            if random.random() < 0.5:
                name = (
                    thing.name
                    if is_of_its_kind
                    else name.rpartition(" ")[2]
                    if thing.kind == PERSON
                    else name
                )
            name, words = name[:1].upper() + name[1:], name.count(" ") + 1
            likelihood = chance * (1 if is_of_its_kind else 0.3 if thing.kind == CONCEPT else 0.6) / words**2
            if thing.pages > 20 and thing.kind not in (PERSON, CONCEPT):
                likelihood += (0.3 if self.kinds == (PLACE,) and is_of_its_kind else 0.05) / words
            if self.kinds != (CONCEPT,) and not name.isupper() and random.random() < likelihood:
                count = min(int(random.paretovariate(0.9)), 30) if is_crowded and self.size > 1000 else 1
                self._add_entries_called(name, count, named)
            elif thing.kind == CONCEPT and is_of_its_kind:
                continue
            elif random.random() < (chance + 0.3 * name.isupper()) / words**0.5:
                self._add_near_miss(name)

    def _add_entries_called(self, name: str, count: int, named: Container[int]) -> None:
        """The wiki's own things of that name, and `count` made-up ones."""
        real = [
            row
            for row in self.stock.namesakes.get(name, ())
            if row not in named and self._is_of_its_kind(row)
        ]
        for row in real[: self.size // 100]:
            self._add_real(row)
        self.strangers += [self.add_as_another(name) for _ in range(count)]

    def _add_near_miss(self, name: str) -> None:
        """An entry with this alias, such as its airport's code, or whose name is a letter or a word away."""
        random = self.random
        if self.habits.most_aliases and (name.isupper() or random.random() < 0.3):
            self._add_alias(name)
        else:
            other, slip = self.stock.things[random.choice(self._others)].name.split(), misspelt(name, random)
            ways = [slip, misspelt(slip, random), name + random.choice("aeisy")]
            ways += [f"{name} {other[-1]}", f"{other[0]} {name}", *[name.rpartition(" ")[0]] * 2]
            self.add_as_another(random.choice([way for way in ways if way.strip() and way != name]))

    def _add_alias(self, alias: str) -> None:
        row = self.add_as_another(self.stock.things[self.random.choice(self._others)].name)
        self.entries[row] = self.entries[row]._replace(aliases=(*self.entries[row].aliases, alias))

    def _add_rivals(self) -> None:
        """Even a small list has two entries of one name, of which one may lie in a region that the text also names."""
        random, things = self.random, self.stock.things
        regions = [things[entity].qualifier for entity in self.rows if things[entity].qualifier] or [""]
        share = 0.4 if self.has_labels or self.habits.descriptions else 0.05
        for entity, row in list(self.rows.items()):
            if things[entity].kind != CONCEPT and random.random() < share * (
                1 if things[entity].qualifier else 0.3
            ):
                rival = self.add_as_another(things[entity].name)
                changed: dict[str, Any] = {"name": self.entries[row].name}
                if (
                    self.entries[row].description
                    and random.random() < 0.3
                    and (region := random.choice(regions)) != things[entity].qualifier
                ):
                    changed["description"] = region
                popularity = self.entries[row].popularity * random.lognormvariate(-0.5, 2)
                self.entries[rival] = self.entries[rival]._replace(popularity=popularity, **changed)

    def _add_broader_concepts(self, named: Container[int]) -> None:
        """A list that has "Art history" is likely to have "History" and "Art", which match a part of its mentions."""
        things = self.stock.things
        words = [
            word for row in self.rows if things[row].kind == CONCEPT for word in things[row].name.split()
        ]
        for word in words[: self.size // 3]:
            for row in self.stock.namesakes.get(word.title(), ())[:1]:
                if things[row].kind == CONCEPT and row not in named and self.random.random() < 0.6:
                    self._add_real(row)

    def _add_lookalikes(self) -> None:
        """Ordinary words of the passages as names and as aliases, neighbouring words as one, and parts of names."""
        random = self.random
        for _ in range(min(round(6 + self.size**0.45 * random.random()), self.size + 1)):
            word, stretch = self._some_word(2), random.choice(self.stretches)
            words, label = words_in(stretch.text), random.choice(stretch.labels)
            at, name = random.randrange(len(words)), stretch.text[label.start : label.end].split()
            is_person = self.stock.things[label.entity].kind == PERSON and PERSON not in self.kinds
            if (
                self.kinds != (CONCEPT,)
                and name
                and name[-1].istitle()
                and not is_person
                and (len(name) > 1 or self.stock.things[label.entity].pages > 5)
                and random.random() < 0.8
            ):
                cut = random.randrange(1, max(len(name), 2))
                other = self.stock.things[random.choice(self._others)].name.split()
                parts = [
                    name[cut:],
                    name[cut:],
                    name[:cut],
                    [other[0], *name[cut:]],
                    [*name[:cut], other[-1]],
                ]
                if len(name) == 1:
                    parts = [[*name, other[-1]], [*name, other[-1]], [*name, self._some_word(5)]]
                self.add_as_another(" ".join(random.choice(parts)))
            elif (
                len(name) == 1
                and (name[0].islower() or self.kinds == (CONCEPT,))
                and label.entity not in self.rows
            ):
                self.add_as_another(f"{name[0].title()} {self._some_word(5)}")
            elif self.kinds != (CONCEPT,) and random.random() < 0.8:
                ways = [word, word, word, f"{word}s", f"{word} {random.choice(self.stock.trade_words)}"]
                self.add_as_another(
                    random.choice([*ways, "".join(words[at : at + 2]), " ".join(words[at : at + 2])]).title()
                )
            elif len(word) < 6:
                cases = [word.upper()] if self.kinds == (CONCEPT,) else [word, word.upper(), word.title()]
                self._add_alias(random.choice(cases))

    def _some_word(self, shortest: int) -> str:
        return some_word(self.random.choice(self.stretches), shortest, self.random)

    def with_loose_names(self, stretch: Marked) -> Marked:
        random = self.random
        for label in reversed(stretch.labels):
            thing = self.stock.things[label.entity]
            if label.entity in self.rows and thing.kind == CONCEPT and random.random() < _LOOSE:
                names = [thing.name.lower(), stretch.text[label.start : label.end], *thing.aliases[:2]]
                name = loosened(random.choice(names), stretch, bool(self.habits.synonyms), random)
                stretch = with_replaced(stretch, label, name)
        return stretch

    def fill_same_as(self) -> None:
        """The owner of a short list sees a well-known entry go unmerged, and says which article it is."""
        for row, article in enumerate(self.articles):
            is_noticed = self.size < 3000 and article != NIL and self.stock.things[article].pages > 10
            if self.is_concept(row) and self.random.random() < _APART:
                self.entries[row] = self.entries[row]._replace(same_as=NOT_IN_WIKI)
            elif is_noticed and self.random.random() < 0.8:
                self.entries[row] = self.entries[row]._replace(
                    same_as=self.stock.index.titles.string(article)
                )

    def labelled_strangers(self) -> Iterator[Marked]:
        """A name that labels gave to an entry may still mean the wiki's entity in a text on another subject."""
        for row in self.strangers[::2]:
            name, text = self.entries[row].name, self.random.choice(self.stock.stretches).text
            for start in self.random.choices(range(len(text)), k=self.random.randint(1, 6)):
                yield Marked(f"{name} {text[start : start + 100]}", [Label(0, len(name), row)], ())

    def add_stand_ins(self, stretches: Sequence[Marked], has_wiki: bool) -> None:
        """As labels do for what the catalogue lacks."""
        for entity in dict.fromkeys(label.entity for each in stretches for label in each.labels):
            if entity not in self.rows and entity != NIL:
                title = self.stock.index.titles.string(entity) if has_wiki and entity >= 0 else None
                self.rows[entity] = len(self.entries)
                self.entries.append(stand_in(title, self.stock.things[entity].name))

    def passages(self, stretches: Sequence[Marked], others: Sequence[float] = (1,)) -> Iterator[Marked]:
        """With labels that lead to the catalogue's rows. Of a stretch's NILs, one of the shares `others` stays."""
        random = self.random
        for stretch in stretches:
            share = random.choice(others)
            labels = [
                label._replace(entity=self.rows.get(label.entity, NIL))
                for label in stretch.labels
                if label.entity in self.rows or random.random() < share
            ]
            # A word in lower case is a mention only of what the catalogue has.
            listed = {
                label[:2] for label in labels if label.entity != NIL and stretch.text[label.start].islower()
            }
            names = (span for span in stretch.mentions if not stretch.text[span[0]].islower())
            whole = stretch._replace(labels=labels, mentions=[*listed, *names])
            for bounds in (
                passage_bounds(whole.text, random) if random.random() < 0.6 else [(0, len(whole.text))]
            ):
                passage, [case] = part_of(whole, *bounds), random.choices(list(_CASES), list(_CASES.values()))
                yield passage._replace(text=Rewritten(passage.text, case).text) if case else passage

    @staticmethod
    def halves(stretch: Marked) -> tuple[Marked, Marked]:
        middle = stretch.text.find(". ", len(stretch.text) // 2) + 2
        return part_of(stretch, 0, middle), part_of(stretch, middle, len(stretch.text))

"""Draw a catalogue from the wiki, with cells of a table that name its entries as people type them."""

from dataclasses import replace
from random import Random
from string import ascii_uppercase, digits

import numpy as np

from liel_assets.catalogue.entries import Entry
from liel_assets.linking.models.ranking import NIL
from liel_assets.linking.reading.cells import cells_of
from liel_assets.store.types import ORGANIZATION, PERSON, PLACE
from liel_assets.text.rewrites import Rewritten
from liel_assets.text.short_forms import acronym
from liel_assets.training.catalogues.exercises import Marked
from liel_assets.training.catalogues.habits import Habits, legal_form, misspelt
from liel_assets.training.catalogues.stock import CONCEPT, Stock, Thing
from liel_assets.training.labelled import Label

MOST_CELLS = 400
_MANNERS = {"names": 0.03, "addresses": 0.45, "goods": 0}  # with the share of the things that get a sibling
_MISSING = (0.1, 0.25, 0.4)  # of the things that a table names, its catalogue lacks so many
_CASES = {"": 16, "lower case": 2, "UPPER CASE": 1, "Title Case": 1, "without accents": 1}


class TableDrawing:
    """About `size` entries, and `cells` whose one label leads to an entry's row or to NIL.

    A table's cells are other names, or names among the parts of an address, or titles of goods with model numbers.
    """

    def __init__(self, stock: Stock, size: int, random: Random) -> None:
        self._stock, self._random, self._habits = stock, random, Habits.draw(stock, random)
        self._habits = replace(self._habits, qualifiers_in_names=random.random() < 0.4)
        self._by_kind = {
            kind: stock.rows[stock.kinds == kind] for kind in (PERSON, ORGANIZATION, PLACE, CONCEPT)
        }
        manner = random.choice(["names", *_MANNERS])
        if manner != "names":
            self._habits = replace(self._habits, qualifiers_in_names=False)
        things = self._goods(min(size, 5000)) if manner == "goods" else self._things(size, manner)
        self._listed = [thing for _, thing in things]
        # Things with other names make the harder cells.
        asked = random.choices(
            range(len(things)),
            [1 + 4 * bool(each.aliases) for _, each in things],
            k=min(len(things), MOST_CELLS),
        )
        missing = set(
            random.sample(
                asked,
                int(
                    random.choice(_MISSING)
                    * {"names": 0.7, "addresses": 1.3, "goods": 1}[manner]
                    * len(asked)
                ),
            )
        )
        texts = {"names": self._other_name, "addresses": self._address, "goods": self._other_title}[manner]
        written = [texts(things[at][1]) for at in asked]
        if _MANNERS[manner]:
            things += [
                self._sibling(*things[at])
                for at in dict.fromkeys(asked)
                if random.random() < _MANNERS[manner]
            ]
        unlisted, rows = set(written), dict[int, int]()
        self.entries: list[Entry] = []
        for at, (row, thing) in enumerate(things):
            if at not in missing:
                rows[at] = len(self.entries)
                aliases = [
                    each
                    for each in thing.aliases
                    if manner != "goods" and (each not in unlisted or random.random() < 0.3)
                ]
                description = thing.qualifier if manner == "goods" else stock.description(row, random)
                self.entries.append(
                    self._habits.entry(str(at), thing._replace(aliases=aliases), description, random)
                )
        self.cells = [
            self._cell(text, things[at][1], rows.get(at, NIL))
            for at, text in zip(asked, written, strict=True)
        ]

    def _any(self, kind: int) -> Thing:
        rows = self._by_kind[kind] if len(self._by_kind[kind]) else self._stock.rows
        return self._stock.things[int(rows[self._random.randrange(len(rows))])]

    def _things(self, size: int, manner: str) -> list[tuple[int, Thing]]:
        stock, random = self._stock, self._random
        pool = self._by_kind[ORGANIZATION if manner == "addresses" else random.choice(list(self._by_kind))]
        if manner == "names" and stock.themes and random.random() < 0.6:
            pool = np.unique(np.concatenate(random.choices(stock.themes, k=random.choice([1, 1, 3]))))
        things = [
            (row, stock.things[row])
            for row in stock.some_of(pool if len(pool) else stock.rows, size, random).tolist()
        ]
        if manner != "addresses":
            return things
        places = [self._any(PLACE).name for _ in range(size // 10 + 5)]
        countries = places[: len(places) // 30 + 3]
        located = ((row, each, random.randrange(len(places))) for row, each in things)
        return [
            (row, each._replace(qualifier=f"{places[at]}, {countries[at % len(countries)]}"))
            for row, each, at in located
        ]

    def _sibling(self, row: int, thing: Thing) -> tuple[int, Thing]:
        """Another thing of the same place, whose name has a word more or other, as a university's hospital has."""
        random, words = self._random, thing.name.split()
        other = random.choice(self._listed).name.split()
        at = random.randrange(len(words))
        ways = [
            [*words, other[-1]],
            [*words[:-1], *other[-2:]],
            [*words[:at], random.choice(other), *words[at + 1 :]],
        ]
        name = " ".join(random.choice(ways))
        return row, thing._replace(
            name=name if name != thing.name else f"{name} {legal_form(random)}", aliases=()
        )

    def _goods(self, size: int) -> list[tuple[int, Thing]]:
        """Ranges of goods, whose members differ in a word or two and in their model number, which is their alias."""
        random, goods = self._random, list[tuple[int, Thing]]()
        makers = [self._any(ORGANIZATION).name.split()[0] for _ in range(size // 15 + 2)]
        self._features = [
            word.title() for _ in range(size // 3 + 20) for word in self._any(CONCEPT).name.split()[:2]
        ]
        self._features += [
            f"{random.randint(1, 64)}{unit}" for unit in self._code(3) for _ in range(size // 100 + 1)
        ]
        listed_codes = random.choice([0.3, 0.9, 1])
        while len(goods) < size:
            maker, words, code = (
                random.choice(makers),
                self._some_features(random.randint(1, 5)),
                self._code(random.randint(4, 9)),
            )
            for _ in range(random.choice([1, 1, 2, 3, 6])):
                at, own = (
                    random.randint(len(code) // 2, len(code)),
                    [*words, *self._some_features(random.randint(0, 2))],
                )
                its_code = code[:at] + self._code(random.randint(1, 2)) + code[at + random.randint(0, 2) :]
                name = " ".join([maker, *own]) + f"{random.choice([' ', ' - '])}{its_code}" * (
                    random.random() < listed_codes
                )
                goods.append(
                    (NIL, Thing(name, " ".join(self._some_features(6)).lower(), (its_code,), PLACE, 1))
                )
        return goods

    def _some_features(self, count: int) -> list[str]:
        """Some are far commoner than others."""
        return [self._features[int(len(self._features) * self._random.random() ** 3)] for _ in range(count)]

    def _code(self, length: int) -> str:
        letters = self._random.randint(0, length // 2 + 1)
        return "".join(
            [
                *self._random.choices(ascii_uppercase, k=letters),
                *self._random.choices(digits, k=length - letters),
            ]
        )

    def _other_title(self, thing: Thing) -> str:
        """Another shop's."""
        random, [code] = self._random, thing.aliases
        maker, *words = (word for word in thing.name.split() if word not in (code, "-"))
        words = [word for word in words if random.random() < 0.7] + self._some_features(random.randint(0, 3))
        words += [word.title() for word in thing.qualifier.split() if random.random() < 0.15]
        if random.random() < 0.5:
            random.shuffle(words)
        at = random.randint(1, len(code) - 1)
        ways = [
            code,
            code,
            code,
            f"{code[:at]}-{code[at:]}",
            f"{code[:at]} {code[at:]}",
            code[:-1],
            code + self._code(2),
            self._code(8),
            "",
        ]
        words.insert(random.choice([0, len(words)]), random.choice(ways))
        return " ".join(filter(None, [maker * (random.random() < 0.9), *words])) or maker

    def _other_name(self, thing: Thing) -> str:
        random = self._random
        fitting = [
            each
            for each in thing.aliases
            if each[0].islower() == (thing.kind == CONCEPT) and 2 * len(each) > len(thing.name)
        ]
        if fitting and random.random() < 0.7:
            return random.choice(fitting)
        words, at = thing.name.split(), random.randrange(thing.name.count(" ") + 1)
        ways = [
            words,
            words,
            words,
            [misspelt(thing.name, random)],
            [*words, f"({acronym(thing.name) or thing.qualifier or 1})"],
        ]
        ways += [
            [
                *words[:at],
                self._any(thing.kind if thing.kind in self._by_kind else PLACE).name.split()[-1],
                *words[at:],
            ]
        ]
        if len(words) > 2:
            ways += [words[:at] + words[at + 1 :], [*words[at:], *words[:at]]]
        if len(words) > 1 and len(words[at]) > 6:
            ways += [
                [*words[:at], words[at][: random.randint(3, 5)] + random.choice([".", ""]), *words[at + 1 :]]
            ] * 2
        if thing.kind == ORGANIZATION:
            ways += [[*words, legal_form(random)]]
        if thing.qualifier:
            ways += [[*words, f"({thing.qualifier})"], [f"{thing.name},", thing.qualifier]]
            other = random.choice(self._listed).qualifier or self._any(PERSON).name
            ways += [
                [*words, f"({each})"] for each in (other, f"{self._any(PERSON).name} {thing.qualifier}")
            ] * 2
        return " ".join(random.choice(ways))

    def _address(self, thing: Thing) -> str:
        random = self._random
        before = [
            f"{random.choice(self._stock.trade_words)} of {self._any(CONCEPT).name.title()}"
            for _ in range(random.choice([0, 1, 1, 2]))
        ]
        if random.random() < 0.12:  # a parent or a partner, which the list has too
            before.append(random.choice(self._listed).name)
        street = f"{random.randint(1, 999)} {self._any(PERSON).name.split()[-1]} {self._any(PLACE).name.split()[-1]}"
        after = [part for part in (street, self._code(5)) if random.random() < 0.25]
        after += [part for part in thing.qualifier.split(", ") if random.random() < 0.65]
        name = self._other_name(thing._replace(qualifier="")) if random.random() < 0.4 else thing.name
        names = [*before, name]
        if before and random.random() < 0.2:
            names[-2:] = name, before[-1]
        return random.choice([", ", ", ", ", ", " "]).join([*names, *after])

    def _cell(self, text: str, thing: Thing, row: int) -> Marked:
        [case] = self._random.choices(list(_CASES), list(_CASES.values()))
        text = Rewritten(text, case).text if case else text
        [cell] = cells_of([text], [thing.qualifier * (self._random.random() < 0.15)])
        return Marked(cell.text, [Label(0, len(text), row)], ())

"""How one user's list writes its entries. Each has only some of what it might, and some of that is wrong."""

from dataclasses import dataclass
from random import Random
from string import ascii_lowercase, ascii_uppercase
from typing import Self

from liel_assets.catalogue.entries import Entry
from liel_assets.catalogue.legal_forms import LEGAL_FORMS
from liel_assets.store.types import ORGANIZATION, OTHER, PERSON, TYPE_NAMES, UNKNOWN
from liel_assets.text.short_forms import acronym
from liel_assets.training.catalogues.stock import CONCEPT, Stock, Thing


@dataclass(frozen=True)
class Habits:
    """Each number but `most_aliases` is the share of the entries that have such a thing."""

    most_aliases: int
    bad_aliases: float
    descriptions: float
    qualifiers_in_names: bool
    is_typed: bool
    has_popularity: bool
    formal_names: float
    inverted_names: float
    plurals: float
    synonyms: float
    listing_suffix: str
    case: str

    @classmethod
    def draw(cls, stock: Stock, random: Random) -> Self:
        suffix = " ".join(random.choices(stock.trade_words, k=random.randint(1, 3)))
        return cls(
            most_aliases=random.choice([0, 0, 0, 1, 3, 8, 8]),
            bad_aliases=random.choice([0, 0, 0.05, 0.5]),
            descriptions=random.choice([0, 0, 0.5, 1, 1]),
            qualifiers_in_names=random.random() < 0.15,
            is_typed=random.random() < 0.6,
            has_popularity=random.random() < 0.4,
            formal_names=random.choice([0, 0.1, 0.5, 0.9]),
            inverted_names=random.choice([0, 0, 0, 0.3, 0.9]),
            plurals=random.choice([0, 0.1, 0.5]),
            synonyms=random.choice([0, 0.3, 0.6]),
            listing_suffix=random.choice(["", "", "", f" - {suffix}", f" ({suffix})"]),
            case=random.choices(["as it is", "title", "lower", "upper"], [10, 8, 2, 1])[0],
        )

    def entry(self, id: str, thing: Thing, description: str, random: Random) -> Entry:
        name, aliases = self._name(thing, random), list(thing.aliases[: random.randint(0, self.most_aliases)])
        if aliases and random.random() < (
            0.5 if thing.kind == CONCEPT else 0.1
        ):  # a list may prefer another name
            name, aliases[0] = aliases[0][0].upper() + aliases[0][1:], thing.name
        if thing.kind == CONCEPT and self.most_aliases and random.random() < self.plurals:
            aliases.append(f"{thing.name}s")
        if thing.kind == CONCEPT and " " in thing.name and random.random() < self.synonyms:
            aliases.append(with_a_synonym(thing.name))
        if random.random() < self.bad_aliases:
            letters = "".join(random.choices(ascii_lowercase, k=random.randint(2, 4)))
            aliases.append(
                random.choice(
                    [
                        acronym(thing.name.title()) or letters.upper(),
                        letters,
                        letters.title(),
                        misspelt(thing.name, random),
                    ]
                )
            )
        if thing.kind == CONCEPT and self.case == "title":
            name, aliases = _with_capitals(name), list(map(_with_capitals, aliases))
        elif thing.kind == CONCEPT and self.case == "lower":
            name = name[0].lower() + name[1:]
        elif self.case == "upper":
            name, aliases = name.upper(), [alias.upper() for alias in aliases]
        is_described = random.random() < self.descriptions
        return Entry(
            id,
            name,
            tuple(aliases),
            (thing.qualifier if thing.qualifier[:1].isupper() else f"{thing.qualifier} {description}".strip())
            * is_described,
            type=(TYPE_NAMES[OTHER if thing.kind == CONCEPT else thing.kind] or "") * self.is_typed,
            popularity=1000
            * (thing.pages + 1) ** 1.5
            * random.lognormvariate(0, 1.3)
            * (self.has_popularity and random.random() < 0.9),
        )

    def _name(self, thing: Thing, random: Random) -> str:
        name, words, is_formal = thing.name, thing.name.split(), random.random() < self.formal_names
        if thing.kind == ORGANIZATION and is_formal:
            return f"{name}{random.choice([' ', ' ', ', '])}{legal_form(random)}{self.listing_suffix}"
        if thing.kind == PERSON and len(words) == 2 and is_formal and random.random() < 0.3:
            words.insert(1, f"{random.choice(ascii_uppercase)}.")
        if thing.kind == CONCEPT and len(words) == 2 and random.random() < 0.1:
            return f"{words[1].capitalize()} of {random.choice(['', 'the '])}{words[0].lower()}"
        if thing.kind in (PERSON, CONCEPT) and 1 < len(words) < 4 and random.random() < self.inverted_names:
            return f"{words[-1][0].upper()}{words[-1][1:]}, {' '.join(words[:-1])}"
        if self.qualifiers_in_names and thing.qualifier and thing.kind != UNKNOWN:
            return f"{name} ({thing.qualifier})"
        return " ".join(words)


def legal_form(random: Random) -> str:
    form = random.choice(LEGAL_FORMS)
    return form.upper() if len(form.replace(".", "")) < 4 and random.random() < 0.7 else form.title()


def with_a_synonym(name: str) -> str:
    """Its last word gives way to a made-up one, which is always the same for that word."""
    start, space, last = name.rpartition(" ")
    return start + space + last[::-1].lower()


def misspelt(name: str, random: Random) -> str:
    """With a letter dropped, doubled, changed or swapped, inside one of its longer words."""
    places = [at for at in range(2, len(name) - 2) if name[at - 2 : at + 3].isalpha()]
    if not places:
        return name
    at = random.choice(places)
    here, following = name[at], name[at + 1]
    slip = random.choice(
        [following, here * 2 + following, random.choice(ascii_lowercase) + following, following + here]
    )
    return name[:at] + slip + name[at + 2 :]


def _with_capitals(name: str) -> str:
    return " ".join(
        word[0].upper() + word[1:] if len(word) > 3 or not at else word
        for at, word in enumerate(name.split())
    )

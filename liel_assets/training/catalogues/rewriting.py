"""Write the mentions of a drawn catalogue's entries as users' texts do, and Wikipedia's prose seldom does."""

from collections.abc import Mapping
from random import Random

from liel_assets.linking.models.ranking import NIL
from liel_assets.store.types import ORGANIZATION, PERSON, PLACE
from liel_assets.training.catalogues.exercises import Marked
from liel_assets.training.catalogues.habits import legal_form, misspelt, with_a_synonym
from liel_assets.training.catalogues.stock import CONCEPT, Stock, Thing, some_word, with_replaced, words_in
from liel_assets.training.labelled import Label

# Shares of the mentions of entries.
_APPOSED = 0.15  # are followed by the qualifier that describes them
_LENGTHENED = 0.12  # become part of another thing's name
_MISSPELT = 0.015
_JOINED = 0.03  # lose a space or a hyphen
_PADDED = 0.1  # get a legal form
_AFTER_A_VERB = 0.04  # follow a word that opens a sentence, as in "Call Acme"
_HONOURED = 0.1  # of all people's names follow a title


def rewritten(
    stock: Stock, stretch: Marked, descriptions: Mapping[int, str], renamed: Mapping[int, str], random: Random
) -> Marked:
    """`descriptions` has the things that are listed. It works from the last label, so that the others stay put."""
    text, is_local = stretch.text, random.random() < 0.6
    for label, following in reversed([*zip(stretch.labels, [*stretch.labels[1:], None], strict=False)]):
        thing, name = stock.things[label.entity], renamed.get(label.entity) or text[label.start : label.end]
        is_listed = label.entity in descriptions
        if (
            thing.kind == PERSON
            and text[label.start - 2 : label.start].islower()
            and random.random() < _HONOURED
        ):
            title = random.choice(stock.honorifics) + random.choice([" ", ". "])
            stretch = with_replaced(stretch, label, name, before=title)
        elif (
            is_listed
            and following
            and text[label.end : following.start] == ", "
            and thing.kind == PLACE
            and is_local
        ):
            # Local news names a region once, if at all.
            region = next((each for each in stretch.labels if each.start == following.start), None)
            whole = label._replace(end=region.end) if region and random.random() < 0.8 else label
            stretch = with_replaced(stretch, whole, name)
        elif is_listed:
            stretch = _varied(stock, stretch, label, name, descriptions[label.entity], random)
    return stretch


def _varied(
    stock: Stock, stretch: Marked, label: Label, name: str, description: str, random: Random
) -> Marked:
    thing = stock.things[label.entity]
    if thing.qualifier and description.startswith(thing.qualifier) and random.random() < _APPOSED:
        after = random.choice([f", {thing.qualifier},", f" ({thing.qualifier})"])
        return with_replaced(stretch, label, name, after=after)
    if thing.kind != CONCEPT and (thing.kind != PERSON or " " not in name) and random.random() < _LENGTHENED:
        other = stock.things[int(random.choice(stock.rows))].name.split()
        word = random.choice([other[0], random.choice(words_in(stretch.text)).title()])
        longer = random.choice([f"{word} {name}", f"{word} {name}", f"{name} {other[-1].title()}"])
        return with_replaced(stretch, label._replace(entity=NIL), longer)
    if thing.kind != CONCEPT and random.random() < _AFTER_A_VERB:
        return with_replaced(stretch, label, name, before=f"\n{some_word(stretch, 4, random).title()} ")
    name = _respelt(name, thing, random)
    return stretch if name == stretch.text[label.start : label.end] else with_replaced(stretch, label, name)


def _respelt(name: str, thing: Thing, random: Random) -> str:
    if random.random() < _MISSPELT:
        return misspelt(name, random)
    if thing.kind != PERSON and random.random() < _JOINED:
        return name.replace("-", "", 1) if "-" in name else name.replace(" ", random.choice(["", "-"]), 1)
    if thing.kind == ORGANIZATION and random.random() < _PADDED:
        return f"{name} {legal_form(random)}"
    return name


def loosened(name: str, stretch: Marked, has_synonyms: bool, random: Random) -> str:
    """Who marks a common noun by hand takes in the words that describe it, in any of its forms."""
    words = name.split() or [name]
    at = random.randrange(len(words))
    for _ in range(random.choice([1, 1, 2])):
        word = some_word(stretch, 5, random)
        ways = [[word, *words]] * 4 + [[*words[:at], word, *words[at:]]]
        if len(words[at]) > 6:
            other_form = words[at][: -random.randint(1, 3)] + word[-random.randint(1, 3) :]
            ways += [
                [*words[:at], each, *words[at + 1 :]]
                for each in (other_form, other_form, misspelt(words[at], random))
            ]
        if len(words) > 1:
            ways += [[words[-1], "of the", *words[:-1]], [*words[:-1], word]]
            ways += [with_a_synonym(" ".join(words)).split()] * 4 * has_synonyms
        words = random.choice(ways)
    return " ".join(words)

"""Affixes are learnt from a wiki's own links, here those of an invented language."""

from itertools import product
from random import Random

import pytest

from liel_assets import Linker
from liel_assets.build.variants import FEW_WORDS
from tests.building import Built


def names_of(letters, count):
    syllables = ["".join(each) for each in product(letters[:6], letters[6:])]
    return Random(0).sample(["".join(each) for each in product(syllables, repeat=3)], count)


def linker_of(root, names, forms, lang):
    """Every name is linked as it stands, and all but the first ten also in each of `forms`."""
    pages = {name: f"{names[-1][::-1]} [[{name}]] {names[-2][::-1]}." for name in names}
    for number, name in enumerate(names[10:]):
        pages[f"{name} {number}"] = " ".join(f"{form(name)} {names[-1][::-1]}." for form in forms)
    return Linker(Built.of(root, pages, lang, held_out_share=0).index, None, "prior")


def answers(linker, *names):
    return [linker.link(name, [(0, len(name))])[0].title for name in names]


def test_an_ending_that_link_texts_show_is_understood_and_no_other(tmp_path):
    names = [f"{name.title()}a" for name in names_of("bdgklmaeiou", FEW_WORDS)]
    linker = linker_of(
        tmp_path, [*names, f"{names[1]} {names[2]}"], [lambda name: f"[[{name}|{name[:-1]}ost]]"], "fi"
    )
    first, second, third = (name[:-1] for name in names[:3])
    assert answers(linker, f"{first}ost", f"{second}ost {third}ost") == [names[0], f"{names[1]} {names[2]}"]
    assert answers(linker, f"{first}urzt") == [None]


@pytest.mark.parametrize(
    ("lang", "letters", "form"), [("he", "בגדזכלמנסעפ", "ש{}"), ("ko", "가나다라마바사아자차카", "{}에서")]
)
def test_letters_that_touch_links_are_left_out_of_a_name(tmp_path, lang, letters, form):
    names = names_of(letters, FEW_WORDS)
    linker = linker_of(tmp_path, names, [lambda name: form.format(f"[[{name}]]")], lang)
    text = f"{names[-1][::-1]} {form.format(names[0])} {names[-2][::-1]}."
    assert (names[0], names[0]) in [(link.text, link.title) for link in linker.link(text)]
    assert answers(linker, form.format(names[0])) == [names[0]]


@pytest.mark.parametrize(
    ("lang", "title", "written"),
    [
        ("de", "Straßburg", "Strassburg"),
        ("de", "Groß Köln", "Gross Koeln"),
        ("da", "Ålborg", "Aalborg"),
        ("ar", "ألمانيا", "المانيا"),
        ("hi", "ग़ाज़ियाबाद", "गाजियाबाद"),
        ("hi", "राँची", "रांची"),
        ("hi", "बाँसवाड़ा", "बांसवाड़ा"),
        ("fa", "آمریکای مرکزی", "آمريكاي مركزي"),
        ("fa", "مکزیکوسیتی", "مکزيکوسيتي"),
        ("de", "Bremen", "Bremens"),
        ("ru", "Тула", "Туле"),
        ("he", "חברון", "לחברון"),
        ("kw", "Kernow", "Kernowek"),
    ],
)
def test_a_tiny_wiki_knows_other_spellings_and_common_kinds_of_affix(tmp_path, lang, title, written):
    pages = {title: "x y.", "A": f"x [[{title}]] y.", "B": f"y [[{title}]] x."}
    linker = Linker(Built.of(tmp_path, pages, lang).index, None, "prior")
    assert answers(linker, written, "Qwertz") == [title, None]


def test_a_german_noun_beside_a_name_is_not_part_of_it(tmp_path):
    pages = {"Bremen": "Eine Stadt."} | {f"S{n}": "Der Hafen von [[Bremen]] ist ein Hafen." for n in range(8)}
    linker = Linker(Built.of(tmp_path, pages, "de").index, None)
    assert [(link.text, link.title) for link in linker.link("Der Zug ist in Bremens Hafen.")] == [
        ("Bremens", "Bremen")
    ]

"""Typed names as the wiki usually writes them, and whether they are names at all."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from liel_assets.catalogue.legal_forms import legal_form_lengths
from liel_assets.catalogue.terms import Terms
from liel_assets.compute.arrays import Bools, Floats, Ints, maxima, ranges
from liel_assets.linking.mentions.keyphrases import as_written, keyphrases
from liel_assets.linking.mentions.spotting import Phrases
from liel_assets.linking.mentions.words import Words
from liel_assets.linking.sources.cells.typos import mended
from liel_assets.store import marks
from liel_assets.store.index import Index
from liel_assets.tables.numbers import NO_VALUE
from liel_assets.text import characters as chars
from liel_assets.text.texts import Texts

EVEN_LINK_PROBABILITY = 0.005  # a phrase that is a link this often is as likely a name as not
_CAPITALISED_IN_A_NAME = 0.85
_SHARE_OF_AN_ARTICLE = 0.01  # of all words. Some prepositions are as common, and as little a part of a name.


class UsualName(NamedTuple):
    """`is_meant` is the probability that what was typed stands for this name, and is not just some words.

    One that `is_ordinary` has only words that the wiki also writes in lower case, as "Faculty of Law" has.
    One that `is_company` was typed with a legal form.
    """

    text: str
    is_meant: float
    is_known: bool
    is_ordinary: bool
    opens_with_article: bool
    is_company: bool = False

    @property
    def is_a_known_name(self) -> bool:
        return self.is_known and self.is_meant > 0.5


def usual_names(index: Index, alphabet: Ints, typed: list[str]) -> list[UsualName]:
    """The case that a name was typed in makes no difference, and nor does a legal form that the wiki leaves out."""
    names = _as_whole_names(index, alphabet, typed)
    cores = {at: core for at, core in _without_legal_forms(typed) if not names[at].is_a_known_name}
    for at, core in zip(
        cores, _as_whole_names(index, alphabet, [*cores.values()]) if cores else (), strict=True
    ):
        names[at] = core._replace(
            is_meant=core.is_meant if core.is_known else 1, is_ordinary=False, is_company=True
        )
    return names


def _without_legal_forms(names: list[str]) -> Iterator[tuple[int, str]]:
    """The place of each name that ends in one, and what stands before that."""
    terms = Terms.of(names)
    words = np.arange(len(terms))
    lengths = legal_form_lengths(terms, words)
    is_last = words + lengths == terms.offsets.take(terms.owner + 1)
    for word in np.flatnonzero(is_last & (words > terms.offsets.take(terms.owner)))[::-1].tolist():
        name = int(terms.owner[word])
        yield name, names[name][: terms.ends[word - 1] - terms.texts.starts[name]]


def _as_whole_names(index: Index, alphabet: Ints, typed: list[str]) -> list[UsualName]:
    names, is_spelt_so = mended(index, alphabet, typed)
    words = Words(index, Texts.of(names))
    first, rows = words.texts.words.offsets[:-1], index.names.rows_of(words.texts.dictionary_keys()[0])
    phrases = keyphrases(words, Phrases(first, words.texts.words.counts, rows))
    is_known = rows < len(index.names.offsets)
    capitalised = maxima(
        words.text,
        np.where(words.has_case, np.maximum(words.capitalised_by_all, _is_acronym(words)), words.caseless),
        len(names),
    )
    odds = (phrases.link_probability * _share_as_in_the_wiki(words) / EVEN_LINK_PROBABILITY) ** 2
    is_name = np.where(is_known, odds / (odds + 1), np.minimum(2 * capitalised, 1))
    is_name *= [each.casefold() not in NO_VALUE for each in typed]
    is_article = np.append(words.frequency > _SHARE_OF_AN_ARTICLE * index.vocabulary.total, False)
    titles = [
        "" if each == marks.NO_ENTITY else index.titles.string(each) for each in phrases.entity.tolist()
    ]
    texts = _commonest_spellings(
        index, rows, [_in_usual_case(words), [name.upper() for name in names], titles]
    )
    columns = (is_spelt_so * is_name, is_known, capitalised < _CAPITALISED_IN_A_NAME, is_article.take(first))
    return list(map(UsualName, texts, *(each.tolist() for each in columns)))


def _share_as_in_the_wiki(words: Words) -> Floats:
    """For each name, how many of its everyday uses are like the wiki's, where "yes" is mostly a band."""
    as_a_name = np.where(words.has_case, words.capitalised_by_all, 1) ** (words.everyday**2)
    return maxima(words.text, as_a_name / 100**words.colloquial, len(words.texts))


def _is_acronym(words: Words) -> Bools:
    return 2 * words.uses_in_capitals > words.frequency


def _in_usual_case(words: Words) -> list[str]:
    """With a capital on each word but the little ones, and acronyms in capitals."""
    texts = words.texts
    is_first = np.diff(words.text, prepend=-1) != 0
    is_slight = (words.is_stop & (words.usually_capitalised < 0.2)) | (
        texts.codes.take(words.starts - 1) == ord("'")
    )
    capitals = np.where(_is_acronym(words), words.letters, is_first | ~is_slight)
    positions, codes = ranges(words.starts, words.letters), texts.codes.copy()
    codes[positions] = chars.with_case(
        codes[positions], ranges(0, words.letters) < capitals.repeat(words.letters)
    )
    joined = chars.decode(codes)
    return [joined[start:end] for start, end in zip(texts.starts.tolist(), texts.ends.tolist(), strict=True)]


def _commonest_spellings(index: Index, rows: Ints, spellings: list[list[str]]) -> list[str]:
    """Of each name's spellings, the one with the most links in its row of the dictionary, or else the first."""
    keys, forms = Texts.of([name for each in spellings for name in each]).dictionary_keys()
    written = as_written(index, np.tile(rows, len(spellings)), forms)
    merit = (written.links + 0.5 * written.is_title) * (
        index.names.rows_of(keys) == np.tile(rows, len(spellings))
    )
    return [
        spellings[best][at]
        for at, best in enumerate(merit.reshape(len(spellings), -1).argmax(axis=0).tolist())
    ]

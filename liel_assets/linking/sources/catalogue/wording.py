"""Some texts as one catalogue reads them: their words, how common each is, and the terms that they stand for."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from liel_assets.catalogue.index import Catalogue
from liel_assets.catalogue.language import commonness, is_word, languages_of, word_shares
from liel_assets.catalogue.spelling import Spellings, can_vary, edge_keys, similarity, typo_keys
from liel_assets.catalogue.terms import Terms
from liel_assets.compute.arrays import (
    Bools,
    Floats,
    Ints,
    best_first,
    distinct,
    find,
    owners,
    pack,
    rank_in_run,
    run_starts,
    unpack,
    value_at,
)
from liel_assets.compute.lazy import lazy
from liel_assets.linking.candidates.base_words import base_words_of
from liel_assets.store.index import Index
from liel_assets.text.characters import Codes, decode
from liel_assets.text.hashing import Keys, scramble
from liel_assets.text.texts import Texts, tokens_of

ALIKE_TRIED, ALIKE_KEPT = 16, 6  # terms for each of a word's spelling keys, and for the word
NO_TERM = -1

_HANGUL = range(0xAC00, 0xD7A4)
_PARTICLE_SHARE = 2e-4  # of all words. The lists count Korean particles as words.
_LIKELY_BASE = 0.05


class Alike(NamedTuple):
    """Pairs of a word and a term of the catalogue."""

    word: Ints
    term: Ints
    similarity: Floats


class Mending(NamedTuple):
    """For each word, the `term` that it is or stands for, and its letters `before` and `after` that term."""

    term: Ints
    is_typo: Bools
    is_inflected: Bools
    before: Ints
    after: Ints


class Wording:
    def __init__(
        self, catalogue: Catalogue, texts: Texts, wiki: Index | None, languages: Sequence[str] | None = None
    ) -> None:
        self.catalogue, self.wiki, self.terms = catalogue, wiki, Terms(texts)
        self.languages = languages or languages_of(texts, catalogue.about["lang"])

    @lazy
    def tokens(self) -> Codes:
        return self.terms.texts.tokens.take(self.terms.segment)

    @lazy
    def shares(self) -> Floats:
        return word_shares(self.tokens, self.terms.owner, self.languages, self.wiki)

    @lazy
    def commonness(self) -> Floats:
        return commonness(self.shares)

    @lazy
    def is_content(self) -> Bools:
        return self.terms.is_content(self.catalogue["function_words.keys"])

    @lazy
    def keys(self) -> Keys:
        """Each word's key, or that of the term that it stands for."""
        term = self.mending.term
        return (
            np.where(term == NO_TERM, self.terms.keys, self.catalogue["term.key"].take(term, mode="clip"))
            if len(self.catalogue["term.key"])
            else self.terms.keys
        )

    @lazy
    def mending(self) -> Mending:
        terms = self.terms
        term, is_term = find(self.catalogue["term.key"], terms.keys)
        mending = Mending(
            np.where(is_term, term, NO_TERM),
            *np.zeros((2, len(terms)), np.bool_),
            *np.zeros((2, len(terms)), np.int64),
        )
        unknown = np.flatnonzero(~is_term & ~terms.is_ideograph & ~terms.is_number)
        self._cut_particles(unknown, mending)
        if self.wiki is not None:
            self._find_base_words(self.wiki, unknown[mending.term.take(unknown) == NO_TERM], mending)
        # A word that the language has is no slip of the finger: "Morning" is not Corning.
        rare = unknown[(mending.term.take(unknown) == NO_TERM) & (self.shares.take(unknown) == 0)]
        if not len(rare):
            return mending
        word, term, _ = self.spelt_alike(rare, typos_only=True)
        closest = run_starts(word)
        closest = closest[~self._are_words(rare.take(word.take(closest)))]
        mending.term[rare.take(word.take(closest))] = term.take(closest)
        mending.is_typo[rare.take(word.take(closest))] = True
        return mending

    def _are_words(self, words: Ints) -> Bools:
        """By the language's longest list, which is read only once some word looks like a typo."""
        terms, codes = self.terms, self.terms.texts.codes
        columns = (
            terms.starts.take(words).tolist(),
            terms.ends.take(words).tolist(),
            terms.owner.take(words).tolist(),
        )
        return np.array(
            [
                is_word(decode(codes[start:end]), self.languages[text])
                for start, end, text in zip(*columns, strict=True)
            ],
            np.bool_,
        )

    def _term_spelt(self, keys: Keys) -> Ints:
        """The term with these letters, as its stem or with its ending."""
        catalogue = self.catalogue
        term, is_stem = find(catalogue["term.key"], keys)
        return np.where(
            is_stem,
            term,
            value_at(catalogue["with_ending.keys"], catalogue["with_ending.term"], keys, NO_TERM),
        )

    def _cut_particles(self, words: Ints, mending: Mending) -> None:
        """Korean writes its particles onto a name. They are among its commonest words, so no wiki need tell."""
        terms = self.terms
        last = terms.texts.codes.take(terms.ends.take(words) - 1)
        words = words[(last >= _HANGUL.start) & (last < _HANGUL.stop)]
        for length in (3, 2, 1) if len(words) else ():
            longer = words[terms.sizes.take(words) > length + 1]
            starts, ends = terms.starts.take(longer), terms.ends.take(longer)
            term = self._term_spelt(terms.texts.keys(starts, ends - length))
            shares = word_shares(tokens_of(terms.texts.keys(ends - length, ends)), longer * 0, ["ko"], None)
            is_cut = (term != NO_TERM) & (shares > _PARTICLE_SHARE)
            mending.term[longer[is_cut]], mending.after[longer[is_cut]] = term[is_cut], length
            mending.is_inflected[longer[is_cut]] = True

    def _find_base_words(self, wiki: Index, words: Ints, mending: Mending) -> None:
        """By the endings, prefixes and other spellings that the wiki's editors give to names."""
        words = words[~self.terms.is_lower.take(words) | (self.shares.take(words) == 0)]
        offsets, bases = base_words_of(wiki, self.terms.texts, self.terms.segment.take(words))
        bases, word = bases[: offsets[-1]], words.take(owners(np.diff(offsets)))
        term = self._term_spelt(scramble(bases["raw"]))
        found = np.flatnonzero((term != NO_TERM) & (bases["probability"] > _LIKELY_BASE))
        found = found.take(run_starts(word.take(found)))
        word = word.take(found)
        mending.term[word], mending.is_inflected[word] = term.take(found), True
        mending.before[word], mending.after[word] = bases["before"].take(found), bases["after"].take(found)

    def spelt_alike(self, words: Ints, typos_only: bool = False) -> Alike:
        """The catalogue's other terms that look like each of `words`, the closest first."""
        catalogue, terms = self.catalogue, self.terms
        varying = np.flatnonzero(can_vary(terms.sizes.take(words), terms.has_digit.take(words)))
        spellings = Spellings(terms.texts.letters, terms.firsts, terms.sizes).take(words.take(varying))
        keyed = [typo_keys(spellings)] if typos_only else [typo_keys(spellings), edge_keys(spellings)]
        asked, term = catalogue.by_spelling.look_up(np.concatenate([keys for _, keys in keyed]), ALIKE_TRIED)
        if not len(term):
            return Alike(term, term, np.zeros(0))
        word, term = unpack(distinct(pack(np.concatenate([word for word, _ in keyed]).take(asked), term)))
        alike, is_typo = similarity(spellings.take(word), catalogue.spellings(term))
        word = varying.take(word)
        is_other = catalogue["term.key"].take(term) != terms.keys.take(words.take(word))
        kept = np.flatnonzero(is_other & (is_typo if typos_only else alike > 0))
        kept = kept.take(
            best_first(
                word.take(kept), alike.take(kept) - catalogue["term.weight"].take(term.take(kept)) / 100
            )
        )
        kept = kept[rank_in_run(word.take(kept)) < ALIKE_KEPT]
        return Alike(word.take(kept), term.take(kept), alike.take(kept))

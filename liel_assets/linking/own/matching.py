"""The entries that a name may stand for, and how well each one's names match it."""

from typing import NamedTuple

import numpy as np

from liel_assets.catalogue.index import ACRONYM, COMMON, LABELLED, MAIN, Catalogue
from liel_assets.catalogue.spelling import Spellings, can_vary, edge_keys, similarity, typo_keys
from liel_assets.catalogue.terms import LEGAL_FORM, Terms
from liel_assets.compute.arrays import (
    Array,
    Bools,
    Floats,
    Ints,
    best_first,
    distinct,
    find,
    maxima,
    pack,
    ranges,
    rank_in_run,
    run_lengths,
    run_starts,
    sums,
    unpack,
)
from liel_assets.linking.models.network import Features

# These bound the work for a name, whatever the size of the catalogue.
NAMESAKES = 500  # names with its very words, the most popular first
MAX_WORDS = 16
ALIKE_TRIED, ALIKE_KEPT = 16, 6  # terms for each of a word's spelling keys, and for the word
POSTINGS = 120  # names for each term, the shortest first
SHORTLIST = 24

_CLOSE = 0.85  # a little less than a typo leaves of a match


class Matches(NamedTuple):
    """Pairs of a name that was asked for and an entity, sorted by the name."""

    query: Ints
    entity: Ints
    features: Features


class Alike(NamedTuple):
    """Pairs of a word and a term of the catalogue."""

    word: Ints
    term: Ints
    similarity: Floats


def spelt_alike(catalogue: Catalogue, terms: Terms, words: Ints, typos_only: bool = False) -> Alike:
    """The catalogue's other terms that look like each of `words`, the closest first."""
    varying = np.flatnonzero(can_vary(terms.sizes.take(words), terms.has_digit.take(words)))
    spellings = Spellings(terms.texts.letters, terms.firsts, terms.sizes).take(words.take(varying))
    keyed = [typo_keys(spellings)] if typos_only else [typo_keys(spellings), edge_keys(spellings)]
    asked, term = catalogue.by_spelling.look_up(np.concatenate([keys for _, keys in keyed]), ALIKE_TRIED)
    word, term = unpack(distinct(pack(np.concatenate([word for word, _ in keyed]).take(asked), term)))
    alike, is_typo = similarity(spellings.take(word), catalogue.spellings(term))
    word = varying.take(word)
    is_other = catalogue["term.key"].take(term) != terms.keys.take(words.take(word))
    kept = np.flatnonzero(is_other & (is_typo if typos_only else alike > 0))
    kept = kept.take(best_first(word.take(kept), alike.take(kept)))
    kept = kept[rank_in_run(word.take(kept)) < ALIKE_KEPT]
    return Alike(word.take(kept), term.take(kept), alike.take(kept))


def match_names(catalogue: Catalogue, names: Terms, whole_only: Bools) -> Matches:
    """Entries with a name of the same words; failing those, and unless `whole_only`, entries with a similar name."""
    size, keys = len(whole_only), names.texts.keys()
    asked, name = catalogue.by_name.look_up(np.concatenate([keys, names.bags]), NAMESAKES)
    query, name = unpack(distinct(pack(asked % size, name)))
    covered, fit = np.ones((2, len(name)), np.float32)
    is_whole, lacks_capital = np.ones(len(name), np.bool_), np.zeros(len(name), np.bool_)
    columns = (query, name, covered, fit, covered, lacks_capital, is_whole)
    unmatched = ~whole_only
    unmatched[query] = False
    if unmatched.any():
        similar = _Similar(catalogue, names, unmatched).columns()
        columns = tuple(map(np.concatenate, zip(columns, similar, strict=True)))  # type: ignore[assignment]
    query, name, covered, fit, covered_by_all, lacks_capital, is_whole = columns

    flags, entity = catalogue["name.flags"].take(name), catalogue["name.entity"].take(name)
    is_exact = catalogue["name.key"].take(name) == keys.take(query)
    capitals = np.diff(names.capitals_before.take(names.texts.offsets))
    is_upper = capitals > np.diff(names.lower_case_before.take(names.texts.offsets))
    case_differs = ((flags & ACRONYM) != 0) & ~is_upper.take(query)
    pairs = pack(query, entity)
    order = np.lexsort((flags & LABELLED, case_differs, ~is_exact, -(1.5 * covered + fit), pairs))
    starts = run_starts(pairs.take(order))
    best = order.take(starts)
    is_main = is_whole & ((flags & MAIN) != 0)
    is_lone = np.bincount(names.owner[names.is_content], minlength=size) == 1
    # Judged for the name and not for each entry, since it says that none fits, and not which fits best.
    is_close = (covered == 1) | (np.minimum(covered, fit) >= _CLOSE)
    is_loose = (is_lone & (np.bincount(query[is_close], minlength=size) == 0)).take(query)
    is_company = np.bincount(names.owner[(names.kinds == LEGAL_FORM) & ~names.is_content], minlength=size) > 0
    is_no_company = ((flags & COMMON) != 0) | ((flags & (ACRONYM | MAIN)) == ACRONYM)
    features = {
        "name: words of the mention matched": covered.take(best),
        "name: words of the entry matched": fit.take(best),
        "name: words matched by any alias": covered_by_all.take(best),
        "name: a capitalised word is unmatched": lacks_capital.take(best),
        "name: one word, alike to a part": is_loose.take(best),
        "name: a company, which the entry is not": (is_company.take(query) & is_no_company & ~is_exact).take(
            best
        ),
        "name: same words": is_whole.take(best),
        "name: same letters": is_exact.take(best),
        "name: main name": np.logical_or.reduceat(is_main.take(order), starts),
        "name: acronym": (flags.take(best) & ACRONYM) != 0,
        "name: acronym in lower case": case_differs.take(best),
        "name: acronym as a capitalised word": (case_differs & (capitals > 0).take(query)).take(best),
        "labels: name": np.log1p(catalogue["name.uses"].take(name.take(best)))
        * fit.take(best)
        * covered.take(best),
        "labels: name is only theirs": (flags.take(best) & LABELLED) != 0,
    }
    return Matches(query.take(best), entity.take(best).astype(np.int64), features)


class _Similar:
    """Soft tf-idf: a word matches a term as far as the two are spelt alike or serve as synonyms."""

    def __init__(self, catalogue: Catalogue, names: Terms, chosen: Bools) -> None:
        self.catalogue, self.size = catalogue, len(chosen)
        words = np.flatnonzero(names.is_content & chosen.take(names.owner))
        words = words[rank_in_run(names.owner.take(words)) < MAX_WORDS]
        self.query, self.is_capitalised = names.owner.take(words), names.is_capitalised.take(words)
        self.slot = rank_in_run(self.query)
        word, term, alike = _terms_for(catalogue, names, words)
        # A word that the catalogue lacks weighs what its closest term does, or else as the rarest.
        self.weight = np.full(len(words), catalogue.about["unknown_weight"], np.float32)
        closest = run_starts(word)
        self.weight[word.take(closest)] = catalogue["term.weight"].take(term.take(closest))
        self.mended_bags = np.zeros(self.size, np.uint64)
        np.add.at(
            self.mended_bags,
            self.query.take(word.take(closest)),
            catalogue["term.key"].take(term.take(closest)),
        )
        keys = pack(self.query.take(word), term)
        order = np.lexsort((-alike, keys))
        self.keys, self.alike = keys.take(order), Alike(word.take(order), term.take(order), alike.take(order))

    def shortlist(self) -> tuple[Ints, Ints]:
        """Pairs of a query and a name, sorted by query, from the terms that they share."""
        catalogue, (word, term, alike) = self.catalogue, self.alike
        found, places = catalogue.postings.take(term, (POSTINGS * alike**4).astype(np.int64) + 1)
        keys = pack(self.query.take(word).take(found), catalogue.postings["name"].take(places))
        order = keys.argsort()
        starts = run_starts(keys.take(order))
        gains = (alike * self.weight.take(word)).take(found.take(order))
        shared = np.add.reduceat(gains, starts)
        query, name = unpack(keys.take(order.take(starts)))
        best = best_first(query, shared / np.cbrt(catalogue["name.mass"].take(name)))
        best = best[rank_in_run(query.take(best)) < SHORTLIST]
        # A misspelt name of common words is too far down every term's postings.
        mended = pack(*catalogue.by_name.look_up(self.mended_bags, SHORTLIST))
        query, name = unpack(distinct(np.concatenate([pack(query, name).take(best), mended])))
        by_entity = pack(query, catalogue["name.entity"].take(name)).argsort()
        return query.take(by_entity), name.take(by_entity)

    def columns(self) -> tuple[Ints, Ints, Floats, Floats, Floats, Bools, Bools]:
        catalogue, (query, name) = self.catalogue, self.shortlist()
        pair, places = catalogue.name_terms.take(name)
        term = catalogue.name_terms["term"].take(places)
        keys = pack(query.take(pair), term)
        first = self.keys.searchsorted(keys)
        shared = np.flatnonzero(self.keys.take(first, mode="clip") == keys)
        pair, weight, first = (
            pair.take(shared),
            catalogue["term.weight"].take(term.take(shared)),
            first.take(shared),
        )
        of_terms = sums(pair, weight * self.alike.similarity.take(first), len(name))
        counts = self.keys.searchsorted(keys.take(shared), "right") - first
        pair, weight, at = pair.repeat(counts), weight.repeat(counts), ranges(first, counts)
        alike, width = self.alike.similarity.take(at), int(self.slot.max(initial=0)) + 1

        # Each is (pairs or queries, words of the query).
        cell = pair * width + self.slot.take(self.alike.word.take(at))
        matched = maxima(cell, alike, len(name) * width).reshape(-1, width)
        of_words = maxima(cell, alike * weight, matched.size).reshape(-1, width).sum(axis=1)
        shares, is_capitalised = (
            np.zeros((self.size, width), np.float32),
            np.zeros((self.size, width), np.bool_),
        )
        shares[self.query, self.slot] = self.weight / sums(self.query, self.weight, self.size).take(
            self.query
        )
        is_capitalised[self.query, self.slot] = self.is_capitalised
        shares = shares.take(query, axis=0)

        starts = run_starts(query, catalogue["name.entity"].take(name))
        by_any = np.maximum.reduceat(matched, starts)
        by_any = by_any.repeat(run_lengths(starts, len(name)), axis=0)
        return (
            query,
            name,
            (matched * shares).sum(axis=1),
            # Neither a term nor a word counts twice.
            np.minimum(of_terms, of_words) / catalogue["name.mass"].take(name),
            (by_any * shares).sum(axis=1),
            ((by_any == 0) & is_capitalised.take(query, axis=0)).any(axis=1),
            np.zeros(len(name), np.bool_),
        )


def _terms_for(catalogue: Catalogue, names: Terms, words: Ints) -> Alike:
    """For each of `words`: its term, one that it is half of, lookalikes and synonyms, the closest first."""
    own, is_known = find(catalogue["term.key"], names.keys.take(words))
    known = np.flatnonzero(is_known)
    found, places = catalogue.synonyms.take(own.take(known))
    alike_spelt = spelt_alike(catalogue, names, words)
    # A word that the catalogue has is seldom a misspelling of another.
    alike_spelt.similarity[is_known.take(alike_spelt.word)] *= 0.85
    # Two words may be the halves of one term, as in "non-smoker".
    left = np.flatnonzero(np.diff(names.owner.take(words)) == 0)
    right = words.take(left + 1)
    joined = names.texts.letter_keys(
        names.firsts.take(words.take(left)), (names.firsts + names.sizes).take(right)
    )
    whole, is_term = find(catalogue["term.key"], joined)
    routes: tuple[tuple[Array, ...], ...] = (
        Alike(known, own.take(known), np.ones(len(known))),
        alike_spelt,
        *((left[is_term] + half, whole[is_term], np.ones(is_term.sum())) for half in (0, 1)),
        Alike(known.take(found), *(catalogue.synonyms[name].take(places) for name in ("term", "similarity"))),
    )
    word, term, alike = (np.concatenate([route[column] for route in routes]) for column in range(3))
    order = best_first(word, alike)
    order = order.take(np.sort(np.unique(pack(word, term).take(order), return_index=True)[1]))
    return Alike(word.take(order), term.take(order), alike.take(order).astype(np.float32))

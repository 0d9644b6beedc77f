"""The names that share the most of a query's rare words, by soft tf-idf."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from liel_assets.catalogue.spelling import TYPO_SIMILARITY
from liel_assets.compute.arrays import (
    Array,
    Floats,
    Ints,
    best_first,
    find,
    offsets_of,
    pack,
    rank_in_run,
    wide,
)
from liel_assets.compute.compiling import kernel
from liel_assets.linking.sources.catalogue.wording import NO_TERM, Alike, Wording
from liel_assets.store.rows import Ragged

# These bound the work for a query, whatever the size of the catalogue.
MAX_WORDS = 48
POSTINGS = 1500  # names for each term, the shortest first

_MENDED, _KNOWN_WORD = 0.95, 0.8


class WordTerms(NamedTuple):
    """The terms that each word may be, the closest first: `offsets[word]:offsets[word + 1]` of the other two."""

    offsets: Ints
    term: Ints
    similarity: Floats


def terms_for(wording: Wording, is_open: Array) -> WordTerms:
    """Each word's own term. In a query that `is_open`: also one that it is a piece of, lookalikes and synonyms."""
    catalogue, terms, mending = wording.catalogue, wording.terms, wording.mending
    known = np.flatnonzero(mending.term != NO_TERM)
    is_mended = mending.is_typo | mending.is_inflected
    words = np.flatnonzero(
        is_open.take(terms.owner) & wording.is_content & (rank_in_run(terms.owner) < MAX_WORDS)
    )
    spelt = wording.spelt_alike(words)
    # A word that the catalogue or the language has is seldom a misspelling of another.
    is_word = ((mending.term != NO_TERM) & ~is_mended) | (wording.shares > 0)
    # Another spelling, as "tumour" is, has the synonyms of the usual one.
    slips = np.flatnonzero(spelt.similarity >= TYPO_SIMILARITY)
    found, places = catalogue.synonyms.take(np.append(mending.term.take(words), spelt.term.take(slips)))
    with_synonym = np.append(words, words.take(spelt.word.take(slips))).take(found)
    routes = (
        Alike(known, mending.term.take(known), np.where(is_mended.take(known), _MENDED, 1)),
        Alike(
            words.take(spelt.word),
            spelt.term,
            spelt.similarity * np.where(is_word.take(words.take(spelt.word)), _KNOWN_WORD, 1),
        ),
        *_pieces(wording, words),
        Alike(with_synonym, *(catalogue.synonyms[name].take(places) for name in ("term", "similarity"))),
    )
    word, term, alike = map(np.concatenate, zip(*routes, strict=True))
    order = best_first(word, alike)
    order = order.take(np.sort(np.unique(pack(word, term).take(order), return_index=True)[1]))
    offsets = offsets_of(np.bincount(word.take(order), minlength=len(terms)))
    return WordTerms(offsets, wide(term.take(order)), alike.take(order).astype(np.float32))


def _pieces(wording: Wording, words: Ints) -> Iterator[Alike]:
    """Neighbouring words may be the pieces of one term, as in "non-smoker". Two numbers are not."""
    terms = wording.terms
    is_digit = wording.terms.texts.letters - np.uint32(ord("0")) < 10
    for count in (2, 3):
        words = words[words + count <= terms.offsets.take(terms.owner.take(words) + 1)]
        last = words + count - 1
        is_apart = is_digit.take(terms.firsts.take(last)) & is_digit.take(terms.firsts.take(last) - 1)
        words, last = words[~is_apart], last[~is_apart]
        joined = terms.texts.letter_keys(terms.firsts.take(words), (terms.firsts + terms.sizes).take(last))
        whole, is_term = find(wording.catalogue["term.key"], joined)
        yield from (
            Alike(words[is_term] + piece, whole[is_term], np.ones(is_term.sum())) for piece in range(count)
        )


def similar_names(
    wording: Wording, queries: Ints, word_terms: WordTerms, weights: Floats, limit: int
) -> tuple[Ints, Ints]:
    """Pairs of a query and a name, up to `limit` for each. `weights` are those of the wording's words."""
    catalogue = wording.catalogue
    words = Ragged(wording.terms.offsets, weights)
    return _best_sharers(
        wide(queries), words, word_terms, catalogue.postings.ragged("name"), catalogue["name.mass"], limit
    )


@kernel(boundscheck=True)
def _best_sharers(
    queries: Ints, words: Ragged, word_terms: WordTerms, postings: Ragged, masses: Floats, limit: int
) -> tuple[Ints, Ints]:
    """`words` has the weights of each query's words, `postings` each term's names, and `masses` is `[names]`."""
    (word_offsets, weights), (offsets, terms, similarity), (name_offsets, names) = words, word_terms, postings
    shared, last_word = np.zeros(len(masses), np.float32), np.zeros(len(masses), np.int32)
    touched, scores = np.empty(len(masses), np.int32), np.empty(limit + 1, np.float32)
    owner, best, size = (
        np.empty(len(queries) * limit + 1, np.int64),
        np.empty(len(queries) * limit + 1, np.int64),
        0,
    )
    for query in queries:
        count = 0
        for word in range(word_offsets[query], min(word_offsets[query + 1], word_offsets[query] + MAX_WORDS)):
            for at in range(offsets[word], offsets[word + 1]):
                first, read = name_offsets[terms[at]], int(POSTINGS * similarity[at] ** 4) + 1
                for place in range(first, min(name_offsets[terms[at] + 1], first + read)):
                    name = names[place]
                    if last_word[name] != word + 1:  # a word counts once for a name
                        if last_word[name] <= word_offsets[query]:
                            touched[count], count, shared[name] = name, count + 1, 0
                        shared[name] += weights[word] * similarity[at]
                        last_word[name] = word + 1
        kept = 0
        for name in touched[:count]:
            weight = min(shared[name], 1.2 * masses[name])
            # Roots are far cheaper than a power, and bound it from below.
            root = math.sqrt(masses[name])
            if kept == limit and weight < 0.999 * scores[limit - 1] * min(root, math.sqrt(root)):
                continue
            score, place = weight / masses[name] ** 0.45, kept
            while place > 0 and scores[place - 1] < score:
                scores[place], best[size + place], place = (
                    scores[place - 1],
                    best[size + place - 1],
                    place - 1,
                )
            scores[place], best[size + place], kept = score, name, min(kept + 1, limit)
        for place in range(size, size + kept):
            owner[place] = query
        size += kept
    return owner[:size], best[:size]

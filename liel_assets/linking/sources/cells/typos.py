"""The name in the dictionary that a typed one is a slip away from, by Kernighan, Church and Gale's noisy channel.

Likelihoods are counted in links: a name that the wiki links 100 times is typed 100 times, and a few times wrongly.
"""

from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from liel_assets.compute.arrays import (
    Floats,
    Ints,
    best_first,
    best_of_each,
    joined,
    owners_and_ranges,
    pack,
    rank_in_run,
    rows_at,
    sums,
)
from liel_assets.linking.mentions.keyphrases import in_any_form
from liel_assets.store import marks
from liel_assets.store.index import Index
from liel_assets.store.vocabulary import CASES, LOWER_CASE
from liel_assets.text import characters as chars
from liel_assets.text.hashing import scramble, shifts
from liel_assets.text.texts import Texts

TYPO_RATE = 0.05  # of typed names
_KINDS = 4  # a letter is left out, added, replaced or swapped with the next, each as often
_LIKELY_LETTERS = 10  # an added or wrong letter is mostly a neighbouring key, a vowel or a double
# The links of a name that the wiki has never seen and that looks like one which it has, by its letters.
_UNSEEN_LINKS = {4: 0.05, 5: 0.005, 7: 0.005, 15: 0.00002}
_SHARE_OF_THE_MOST_LINKED = 0.005  # of all links, for one name
_USES_BY_CHANCE = 3  # a word shares its counts with any other of the same hash
_SURELY_A_WORD = 100  # uses
_RAREST_WORDS = 2  # of a name are tried, since a slip makes a word rare
_SHORTEST_NAME, _LONGEST_WORD = 4, 24
_SCRIPT_BLOCK = 128  # code points, of which an alphabet takes up one such run
_NAMES_AT_ONCE = 250  # each may have a thousand edits
_SAMPLED_BYTES = 100_000
_WEIGHT_OF_CASE = np.where(np.arange(CASES) == LOWER_CASE, 0.1, 1)  # names are mostly of capitalised words
NO_LETTER = 0


class Edits(NamedTuple):
    """In a `word` of a `name`, `removed` letters from `at` on give way to the `first` and `second`, if any."""

    name: Ints
    word: Ints
    at: Ints
    removed: Ints
    first: Ints
    second: Ints
    share: Floats  # of a name's typos at one place


def alphabet_of(index: Index) -> Ints:
    """The folded letters of the main alphabet in the wiki's titles. Ideographs are not mistyped a stroke at a time."""
    sample = Texts.of([bytes(index.titles["bytes"][:_SAMPLED_BYTES]).decode(errors="ignore")])
    spelt = sample.entries[sample.entries & (chars.IDEOGRAPH | chars.DIGIT | chars.ALONE) == 0] & chars.FOLDED
    letters, counts = np.unique(spelt[spelt != 0], return_counts=True)
    if not len(letters):
        return letters.astype(np.int64)
    is_of_script = letters // _SCRIPT_BLOCK == letters[counts.argmax()] // _SCRIPT_BLOCK
    return letters[is_of_script].astype(np.int64)


def mended(index: Index, alphabet: Ints, names: list[str]) -> tuple[list[str], Floats]:
    """Each name, or the one that was likelier meant, and the probability of that."""
    starts = range(0, len(names), _NAMES_AT_ONCE)
    some, sure = zip(
        *(_mended(index, alphabet, names[at : at + _NAMES_AT_ONCE]) for at in starts), strict=True
    )
    return list(chain.from_iterable(some)), np.concatenate(sure)


def _mended(index: Index, alphabet: Ints, names: list[str]) -> tuple[list[str], Floats]:
    texts = Texts.of(names)
    counts = index.vocabulary.counts.take(index.vocabulary.ids(texts.tokens), axis=0)
    frequency = np.maximum(counts @ _WEIGHT_OF_CASE - _USES_BY_CHANCE, 0)
    own_rows, sizes = index.names.rows_of(texts.keys()), np.diff(texts.letters_before.take(texts.offsets))
    own_links = _links(index, own_rows)
    as_typed = own_links + _as_unknown_name(index, texts, frequency, sizes)
    name = texts.words.text
    # A word that the wiki uses is seldom a slip: "Andre" is not "Andrew".
    rate = TYPO_RATE / sizes.take(name).clip(1) / (1 + np.minimum(frequency, _SURELY_A_WORD))
    # Few names are worth a search, since not even the most linked could outweigh the others.
    most_links = max(index.total_links * _SHARE_OF_THE_MOST_LINKED, _SURELY_A_WORD)
    is_doubtful = (most_links * rate / _KINDS > as_typed.take(name)) & (sizes.take(name) >= _SHORTEST_NAME)
    words = best_first(name, -frequency)[rank_in_run(name) < _RAREST_WORDS]
    edits = _edits(texts, words[is_doubtful.take(words)], alphabet)
    rows, is_known = index.names.find(_keys_after(texts, edits))
    edits, rows = rows_at(edits, np.flatnonzero(is_known)), rows[is_known]

    # Letters that stand double give one name by several edits.
    _, first, same = np.unique(pack(edits.name, rows), return_index=True, return_inverse=True)
    share, edits, rows = sums(same, edits.share, len(first)), rows_at(edits, first), rows.take(first)
    links = _links(index, rows)
    likelihood = links * rate.take(edits.word) * share
    total = as_typed + sums(edits.name, likelihood, len(names))
    # A misspelling that the wiki knows, as a redirect, speaks for the usual name of the same entity.
    agrees = most_linked(index, rows) == most_linked(index, own_rows).take(edits.name)
    likelihood += as_typed.take(edits.name) * (agrees & (links > 4 * own_links.take(edits.name)))

    best, names, sure = best_of_each(edits.name, likelihood), list(names), as_typed / total
    places = np.flatnonzero(texts.entries & chars.FOLDED)
    for at in best[likelihood.take(best) > as_typed.take(edits.name.take(best))].tolist():
        edit = Edits._make(column[at].item() for column in edits)
        names[edit.name] = _edited(texts, places, edit, names[edit.name])
        sure[edit.name] = likelihood[at] / total[edit.name]
    return names, sure


def _links(index: Index, rows: Ints) -> Floats:
    """Being a title or a redirect counts for half a link."""
    written = in_any_form(index, rows)
    return written.links + 0.5 * written.is_title


def most_linked(index: Index, rows: Ints) -> Ints:
    """Each row's first entity. A row without any has a negative number of its own."""
    entity = index.dictionary.entity.take(index.names.offsets.take(rows, mode="clip"), mode="clip")
    return np.where((rows < len(index.names.offsets)) & (entity != marks.NO_ENTITY), entity, -1 - rows)


def _as_unknown_name(index: Index, names: Texts, frequency: Floats, letters: Ints) -> Floats:
    """How often a name that the wiki lacks would be made of these words, or of new ones."""
    shares = np.log((frequency + 0.01) / (index.vocabulary.total + 1))
    by_words = index.total_links * np.exp(sums(names.words.text, shares, len(names)))
    return by_words + np.exp(np.interp(letters, list(_UNSEEN_LINKS), np.log(list(_UNSEEN_LINKS.values()))))


def _edited(texts: Texts, places: Ints, edit: Any, name: str) -> str:
    """`places` has the position of each letter. One that was left out at a word's end belongs before the space."""
    is_appended = not edit.removed and edit.at > texts.letters_before[texts.starts[edit.name]]
    start = places[edit.at - is_appended] + is_appended - texts.starts[edit.name]
    added = "".join(chr(each) for each in (edit.first, edit.second) if each != NO_LETTER)
    return name[:start] + added + name[start + edit.removed :]


def _edits(texts: Texts, words: Ints, alphabet: Ints) -> Edits:
    """Every edit of one of these words. Those with digits or of other scripts are left as they are."""
    starts, ends = (each.take(words).astype(np.int64) for each in texts.word_letters)
    is_foreign = np.append(0, np.cumsum(~np.isin(texts.letters, alphabet)))
    kept = np.flatnonzero((is_foreign[ends] == is_foreign[starts]) & (ends - starts <= _LONGEST_WORD))
    words, starts, sizes = words[kept], starts[kept], (ends - starts)[kept]

    def at_each(places: Ints, removed: int, letters: Ints, share: float) -> Edits:
        word, at = (each.repeat(len(letters)) for each in owners_and_ranges(starts, places))
        first, each = np.resize(letters, len(at)), np.ones(len(at), np.int64)
        return Edits(
            texts.words.text.take(words).take(word),
            words.take(word),
            at,
            each * removed,
            first,
            each * NO_LETTER,
            each * share / _KINDS,
        )

    nothing = np.array([NO_LETTER])
    swaps = at_each(np.maximum(sizes - 1, 0), 2, nothing, 1)
    letters = texts.letters.astype(np.int64)
    edits = joined(
        [
            at_each(sizes + 1, 0, alphabet, 1),
            at_each(sizes, 1, nothing, 1 / _LIKELY_LETTERS),
            at_each(sizes, 1, alphabet, 1 / _LIKELY_LETTERS),
            swaps._replace(first=letters.take(swaps.at + 1), second=letters.take(swaps.at)),
        ]
    )
    return rows_at(
        edits, np.flatnonzero((edits.removed == 0) | (edits.first != letters.take(edits.at, mode="clip")))
    )


def _keys_after(texts: Texts, edits: Edits) -> Ints:
    """The key of each edited name, put together from the hashes of what stays."""
    bounds = texts.letters_before.take(texts.offsets)
    start, end = bounds.take(edits.name), bounds.take(edits.name + 1)
    before, added = (
        edits.at - start,
        (edits.first != NO_LETTER).astype(np.int64) + (edits.second != NO_LETTER),
    )
    return scramble(
        texts.letter_keys.raw(start, edits.at)
        + edits.first.astype(np.uint64) * shifts(before)
        + edits.second.astype(np.uint64) * shifts(before + 1)
        + texts.letter_keys.raw(edits.at + edits.removed, end) * shifts(before + added)
    )

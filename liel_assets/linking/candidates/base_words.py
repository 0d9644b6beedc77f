"""The other words of the wiki that a word may stand for, by the rules that the build learnt."""

from typing import NamedTuple

import numpy as np

from liel_assets.compute.arrays import NO_LIMIT, Array, Bools, Floats, Ints, find, row_range
from liel_assets.compute.compiling import helper, kernel
from liel_assets.store.index import Index
from liel_assets.store.vocabulary import CASES, WordTables, case_counts, word_id
from liel_assets.text.affixes import MAX_AFFIX, Edge, affix_keys, longest_affix, wildcard_keys
from liel_assets.text.characters import FOLDED, Codes
from liel_assets.text.hashing import Keys, raw_hash, scrambled, shift
from liel_assets.text.texts import Texts, tokens_of

BASES_OF_A_WORD = 3
_END, _START, _WHOLE = map(int, Edge)
_WAYS = 4  # each edge by its own letters, and then as any letters
# `before` and `after` count the word's letters that lie outside the name.
_BASE_WORD = np.dtype(
    [("raw", np.uint64), ("shift", np.uint64), ("before", np.int64), ("after", np.int64)]
    + [(name, np.float32) for name in ("probability", "score")]
)


class _Rules(NamedTuple):
    """The rules `offsets[r]:offsets[r + 1]` of key `r`: the raw hash and the number of the letters that each adds."""

    offsets: Ints
    keys: Keys
    added: Keys
    length: Ints
    probability: Floats
    is_outside: Bools


def base_words_of(index: Index, texts: Texts, words: Ints) -> tuple[Ints, Array]:
    """Offsets for each word, and records of its base words: itself, and then the likeliest others."""
    rules = _Rules(*index.variants.arrays("keys", "raw", "length", "probability", "is_outside"))
    starts, ends, _ = texts.words
    return _base_words(texts.entries, starts.take(words), ends.take(words), rules, index.vocabulary.tables)


@helper
def _letters_in(entries: Codes, starts: Ints, ends: Ints) -> tuple[Codes, Ints]:
    """The folded letters of some words, and the offsets of each word there."""
    room, size = 0, 0
    for word in range(len(starts)):
        room += ends[word] - starts[word]
    letters, offsets = np.empty(room + 1, np.uint32), np.empty(len(starts) + 1, np.int64)
    offsets[0] = 0
    for word in range(len(starts)):
        for at in range(starts[word], ends[word]):
            letters[size] = entries[at] & FOLDED
            size += letters[size] != 0
        offsets[word + 1] = size
    return letters, offsets


@helper
def _cuts(letters: Codes, offsets: Ints) -> tuple[Ints, Keys]:
    """Each way to take letters off a word, as its edge and their number, and the key of the rules for it.

    A word's last way takes all its letters.
    """
    room, size = (len(offsets) - 1) * (_WAYS * MAX_AFFIX + 1), 0
    cuts, keys = np.empty((room, 2), np.int64), np.empty(room, np.uint64)
    for word in range(len(offsets) - 1):
        start, end = offsets[word], offsets[word + 1]
        longest = longest_affix(end - start, letters[start]) if start < end else 0
        for way in range(_WAYS):
            edge = _START if way % 2 else _END
            for dropped in range(1, longest + 1):
                first = start if edge == _START else end - dropped
                by_letters = affix_keys(raw_hash(letters, first, first + dropped), edge)
                keys[size] = by_letters if way < 2 else wildcard_keys(dropped, edge)
                cuts[size, 0], cuts[size, 1], size = edge, dropped, size + 1
        keys[size] = affix_keys(raw_hash(letters, start, end), _WHOLE)
        cuts[size, 0], cuts[size, 1], size = _WHOLE, end - start, size + 1
    return cuts, keys[:size]


@kernel(boundscheck=True)
def _base_words(
    entries: Codes, starts: Ints, ends: Ints, rules: _Rules, vocabulary: WordTables
) -> tuple[Ints, Array]:
    """Apply the rules for each of a word's `_cuts`, and keep the best results."""
    rule_offsets, rule_keys, added, added_lengths, probabilities, is_outside = rules
    letters, bounds = _letters_in(entries, starts, ends)
    cuts, keys = _cuts(letters, bounds)
    rows, has_rules = find(rule_keys, keys)
    offsets, size, word = np.zeros(len(starts) + 1, np.int64), 1, 0
    bases = np.zeros((1 + BASES_OF_A_WORD) * len(starts) + 1, _BASE_WORD)
    for cut in range(len(rows)):
        start, end, edge, dropped = bounds[word], bounds[word + 1], cuts[cut, 0], cuts[cut, 1]
        first, kept = start if edge == _END else start + dropped, end - start - dropped
        stem = raw_hash(letters, first, first + kept)
        first_rule, end_rule = row_range(rule_offsets, rows[cut], NO_LIMIT * has_rules[cut])
        for rule in range(first_rule, end_rule):
            length = np.int64(added_lengths[rule])
            raw = stem + added[rule] * shift(kept) if edge == _END else added[rule] + stem * shift(length)
            frequency, counts = 0.0, case_counts(vocabulary, word_id(vocabulary, tokens_of(scrambled(raw))))
            for case in range(CASES):
                frequency += counts[case]
            # A respelling is sure, but must not tie with the word as it stands.
            probability = min(probabilities[rule], np.float32(0.9))
            score, place = np.float32(probability * (frequency + 0.01) / (frequency + 2)), size
            while place > offsets[word] + 1 and bases[place - 1].score < score:
                bases[place], place = bases[place - 1], place - 1
            each, outside = bases[place], dropped * is_outside[rule]
            each.raw, each.shift, each.probability, each.score = raw, shift(kept + length), probability, score
            each.before, each.after = outside * (edge != _END), outside * (edge == _END)
            size += size - offsets[word] <= BASES_OF_A_WORD
        if edge == _WHOLE:
            each = bases[offsets[word]]
            each.raw, each.shift, each.probability = raw_hash(letters, start, end), shift(dropped), 1
            each.before = each.after = 0
            offsets[word + 1], size, word = size, size + 1, word + 1
    return offsets, bases

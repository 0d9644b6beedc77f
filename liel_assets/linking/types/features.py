"""What the tagger sees of a name and of the words around it. Training and linking share these."""

import math
from typing import Any

import numpy as np

from liel_assets.compute.arrays import Array, Floats, Ints, wide
from liel_assets.compute.compiling import helper, kernel
from liel_assets.linking.models.network import blank_table
from liel_assets.store.types import WEIGHT_STEP
from liel_assets.text import characters as chars
from liel_assets.text.characters import Codes
from liel_assets.text.hashing import scrambled, span_key
from liel_assets.text.texts import CAPITALISED, OPENS_SENTENCE, Texts, letters_of

Features = Codes  # [examples, features]: hashes, whose high bits choose a row of weights

_NO_WORD = 0
_ZERO = ord("0")
_LONG = 0x51ED27  # sets the units of a longer name apart from a name of one
_CONTEXT_FEATURES = 8
_HALF = np.uint64(32)
# Each feature's kind, which salts its hash. Stored weights depend on these numbers.
_NAME_KINDS = {
    "whole": 0,
    "first unit": 1,
    "last unit": 2,
    "first two units": 3,
    "last two units": 4,
    "last letter": 5,
    "last two letters": 6,
    "last three letters": 7,
    "last four letters": 8,
    "first three letters": 9,
    "start of first unit": 10,
    "start of last unit": 11,
    "end of first unit": 12,
    "cases": 13,
    "size and joint": 14,
    # A unit says the same wherever it stands, so these are of one kind.
    "has first": 15,
    "has last": 15,
    "has second": 15,
    "has last but one": 15,
}
_NAME_RECORD = np.dtype([(name, np.uint32) for name in _NAME_KINDS])
_KIND_OF_COLUMN = np.array(list(_NAME_KINDS.values()))


def hashed(columns: list[Array], kinds: list[int] | None = None) -> Features:
    """Columns of values as features. Columns of one kind share their weights."""
    values = np.empty((len(columns), len(columns[0])), np.uint32)
    values[:] = columns
    return _hashed(values.T.copy(), np.array(kinds) if kinds else np.arange(len(columns)))


@kernel(boundscheck=True)
def _hashed(values: Codes, kinds: Ints) -> Features:
    """Turn `values` `[examples, features]` into features, in place."""
    for example in range(len(values)):
        for column in range(values.shape[1]):
            values[example, column] = _feature(np.int64(values[example, column]), kinds[column])
    return values


@helper
def _feature(value: Any, kind: Any) -> Any:
    """A value salted by its kind, and mixed so that its high bits are even."""
    value = (value + kind * 0x9E3779B9) & 0xFFFFFFFF
    return (value ^ value >> 15) * 0x85EBCA6B


def scores(weights: Ints, features: Features) -> Floats:
    """`[examples, 4]`: the sum of each example's stored weights."""
    return summed_weights(weights, np.ascontiguousarray(features))


@kernel()
def summed_weights(weights: Ints, features: Features) -> Floats:
    """`scores`. A feature's high bits choose its row."""
    totals, shift = np.empty((len(features), 4), np.float32), 32
    while 2 << 32 - shift <= len(weights):
        shift -= 1
    for example in range(len(features)):
        first = second = third = fourth = 0
        for column in range(features.shape[1]):
            row = np.int64(features[example, column]) >> shift
            first, second = first + weights[row, 0], second + weights[row, 1]
            third, fourth = third + weights[row, 2], fourth + weights[row, 3]
        totals[example, 0], totals[example, 1] = first * WEIGHT_STEP, second * WEIGHT_STEP
        totals[example, 2], totals[example, 3] = third * WEIGHT_STEP, fourth * WEIGHT_STEP
    return totals


@kernel()
def softmax(logits: Floats) -> Floats:
    """Each row of log-odds as probabilities."""
    shares = np.empty(logits.shape, np.float32)
    for row in range(len(logits)):
        top, total = logits[row, 0], 0.0
        for kind in range(logits.shape[1]):
            top = logits[row, kind] if logits[row, kind] > top else top
        for kind in range(logits.shape[1]):
            shares[row, kind] = math.exp(logits[row, kind] - top)
            total += shares[row, kind]
        for kind in range(logits.shape[1]):
            shares[row, kind] /= total
    return shares


def name_features(names: Texts) -> Features:
    """The name itself, the units at its ends, their first and last letters, and its shape.

    A unit is a word, or one character where those are ideographs. The first column is the whole name.
    """
    table = blank_table(len(names), _NAME_RECORD)
    features = table.view(np.uint32).reshape(len(table), len(_NAME_KINDS))
    _by_units(table, features, _KIND_OF_COLUMN, names.codes, names.entries, *names.units)
    return features


@kernel()
def _by_units(
    table: Array,
    features: Features,
    kinds: Ints,
    codes: Codes,
    entries: Codes,
    starts: Ints,
    ends: Ints,
    offsets: Ints,
) -> None:
    """Fill in the hashes of each name's stretches of letters, and its shape. `features` is a view of the table."""
    letters, letters_before = letters_of(entries)
    for name in range(len(table)):
        row, count = table[name], offsets[name + 1] - offsets[name]
        if not count:
            continue
        first, second, penultimate, last = _outer_units(offsets[name], count)
        start, first_end = np.int64(letters_before[starts[first]]), np.int64(letters_before[ends[first]])
        last_start, end = np.int64(letters_before[starts[last]]), np.int64(letters_before[ends[last]])
        second_start, second_end = (
            np.int64(letters_before[starts[second]]),
            np.int64(letters_before[ends[second]]),
        )
        inner_start = np.int64(letters_before[starts[penultimate]])
        inner_end = np.int64(letters_before[ends[penultimate]])
        of_first, of_last = _hash(letters, start, first_end), _hash(letters, last_start, end)
        if_long = _LONG * (count > 1)
        row["whole"] = _hash(letters, start, end)
        row["first unit"] = of_first + if_long
        row["last unit"] = of_last + if_long
        row["first two units"] = _hash(letters, start, second_end)
        row["last two units"] = _hash(letters, inner_start, end)
        row["last letter"] = _hash(letters, max(end - 1, start), end) + if_long
        row["last two letters"] = _hash(letters, max(end - 2, start), end) + if_long
        row["last three letters"] = _hash(letters, max(end - 3, start), end) + if_long
        row["last four letters"] = _hash(letters, max(end - 4, start), end) + if_long
        row["first three letters"] = _hash(letters, start, min(start + 3, end))
        row["start of first unit"] = _hash(letters, start, min(start + 5, first_end))
        row["start of last unit"] = _hash(letters, last_start, min(last_start + 5, end))
        row["end of first unit"] = _hash(letters, max(first_end - 2, start), first_end)
        # Each unit counts here only once.
        row["has first"] = of_first
        row["has last"] = of_last * (count > 1)
        row["has second"] = _hash(letters, second_start, second_end) * (count > 2)
        row["has last but one"] = _hash(letters, inner_start, inner_end) * (count > 3)
        outer, cases = (first, second, penultimate, last), 0
        for place in range(len(outer)):
            cases += _case(codes, entries, starts[outer[place]], ends[outer[place]]) << 3 * (place + 1)
        has_gap = ends[last] - starts[first] > end - start
        # A foreign name in Chinese has a dot between its parts, and an initial has one after it.
        joint = codes[ends[first]] if count > 1 else 0
        row["cases"] = cases + min(count, 5)
        row["size and joint"] = min(count, 9) + 16 * has_gap + 32 * joint
    _hashed(features, kinds)


@kernel()
def _hash(letters: Codes, start: Any, end: Any) -> Any:
    """32 bits of the key of `letters[start:end]`. As a helper it would be compiled for each call."""
    return np.int64(span_key(letters, start, end) >> _HALF)


@helper
def _outer_units(first: int, count: int) -> tuple[int, int, int, int]:
    """A name's first, second, last but one and last unit, which may be the same."""
    last = first + count - 1
    return first, first + (count > 1), last - (count > 1), last


@helper
def _case(codes: Codes, entries: Codes, start: int, end: int) -> int:
    """0 without case, 1 a number, 2 lower case, 3 capitalised, 4 an initial, 5 all capitals."""
    if entries[start] & chars.UPPER:
        return 3 if not entries[end - 1] & chars.UPPER else 4 if end - start == 1 else 5
    return 2 if entries[start] & chars.LOWER else 1 if _ZERO <= codes[start] < _ZERO + 10 else 0


def neighbours(tokens: Codes, first: Ints, end: Ints) -> Codes:
    """`[mentions, 4]`: the two tokens before and after the words `first:end`, as far as their sentence goes."""
    return neighbours_of(tokens, wide(first), wide(end))


@helper
def _goes_on(tokens: Codes, word: int) -> bool:
    """Whether a word is of the sentence of the word before."""
    return 0 < word < len(tokens) and not tokens[word] & OPENS_SENTENCE


@kernel(boundscheck=True)
def neighbours_of(tokens: Codes, first: Ints, end: Ints) -> Codes:
    """`neighbours`, with `_NO_WORD` where the sentence has ended."""
    around = np.empty((len(first), 4), np.uint32)
    for mention in range(len(first)):
        left, right = first[mention] - 1, end[mention]
        has_left, has_right = _goes_on(tokens, left + 1), _goes_on(tokens, right)
        around[mention, 0] = tokens[left - 1] if has_left and _goes_on(tokens, left) else _NO_WORD
        around[mention, 1] = tokens[left] if has_left else _NO_WORD
        around[mention, 2] = tokens[right] if has_right else _NO_WORD
        around[mention, 3] = tokens[right + 1] if has_right and _goes_on(tokens, right + 1) else _NO_WORD
    return around


@kernel()
def context_features(around: Codes) -> Features:
    """The words of `neighbours`, alone and in pairs, and which of them are capitalised."""
    features = np.empty((len(around), _CONTEXT_FEATURES), np.uint32)
    for mention in range(len(around)):
        tokens, capitals = around[mention], 0
        for place in range(len(tokens)):
            capitals += (tokens[place] & (CAPITALISED | OPENS_SENTENCE) == CAPITALISED) << place
        far_left, left = np.int64(tokens[0] >> 3), np.int64(tokens[1] >> 3)
        right, far_right = np.int64(tokens[2] >> 3), np.int64(tokens[3] >> 3)
        pairs = _pair(left, far_left), _pair(left, right), _pair(right, far_right)
        values = (far_left, left, right, far_right, *pairs, capitals)
        for kind in range(len(values)):
            features[mention, kind] = _feature(values[kind], kind)
    return features


@helper
def _pair(word: Any, other: Any) -> Any:
    """One value for two words, in this order."""
    return np.int64(scrambled(np.uint64(word)) >> _HALF) + other

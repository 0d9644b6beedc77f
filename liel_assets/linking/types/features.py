"""What the tagger sees of a name and of the words around it. Training and linking share these."""

import math
from typing import Any

import numpy as np

from liel_assets.compute.arrays import Array, Floats, Ints, wide
from liel_assets.compute.compiling import helper, kernel
from liel_assets.store.types import WEIGHT_STEP
from liel_assets.text import characters as chars
from liel_assets.text.characters import Codes
from liel_assets.text.hashing import scrambled, span_key
from liel_assets.text.texts import CAPITALISED, OPENS_SENTENCE, Texts

Features = Codes  # [examples, features]: hashes, whose high bits choose a row of weights

_NO_WORD = 0
_ZERO = ord("0")
_SPANS = 15  # of a name's letters
_LONG = 0x51ED27  # sets the units of a longer name apart from a name of one
_NAME_COLUMNS, _CONTEXT_COLUMNS = 19, 8
_HALF = np.uint64(32)


def hashed(columns: list[Array], kinds: list[int] | None = None) -> Features:
    """Columns of values as features. Columns of one kind share their weights."""
    values = np.empty((len(columns), len(columns[0])), np.uint32)
    values[:] = columns
    return _hashed(values.T.copy(), np.array(kinds) if kinds else np.arange(len(columns)))


@kernel(boundscheck=True)
def _hashed(values: Codes, kinds: Ints) -> Features:
    for example in range(len(values)):
        for column in range(values.shape[1]):
            values[example, column] = _feature(np.int64(values[example, column]), kinds[column])
    return values


@helper
def _feature(value: Any, kind: Any) -> Any:
    value = (value + kind * 0x9E3779B9) & 0xFFFFFFFF
    return (value ^ value >> 15) * 0x85EBCA6B


def scores(weights: Ints, features: Features) -> Floats:
    """`[examples, 4]`: the sum of each example's stored weights."""
    return _scores(weights, np.ascontiguousarray(features), 33 - len(weights).bit_length())


@kernel()
def _scores(weights: Ints, features: Features, shift: int) -> Floats:
    totals = np.empty((len(features), 4), np.float32)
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
    return _name_features(*names.units, names.letters, names.letters_before, names.codes, names.entries)


@kernel()
def _name_features(
    starts: Ints,
    ends: Ints,
    offsets: Ints,
    letters: Codes,
    letters_before: Ints,
    codes: Codes,
    entries: Codes,
) -> Features:
    features = np.empty((len(offsets) - 1, _NAME_COLUMNS), np.uint32)
    key, row = np.empty(_SPANS, np.int64), np.empty(_NAME_COLUMNS, np.int64)
    lefts, rights = np.empty(4, np.int64), np.empty(4, np.int64)
    for name in range(len(features)):
        first, last, count = offsets[name], offsets[name + 1] - 1, offsets[name + 1] - offsets[name]
        units, is_long, shape = (first, first + (count > 1), last - (count > 1), last), _LONG * (count > 1), 0
        for place in range(4):
            unit, lefts[place], rights[place] = units[place], 0, 0
            if count:
                lefts[place], rights[place] = letters_before[starts[unit]], letters_before[ends[unit]]
                shape += _case(codes, entries, starts[unit], ends[unit]) << 3 * (place + 1)
        spans = _name_spans(lefts, rights)
        for span in range(_SPANS):
            key[span] = span_key(letters, spans[span][0], spans[span][1]) >> _HALF
        # A foreign name in Chinese has a dot between its parts, and an initial has one after it.
        joint = codes[ends[first]] if count > 1 else 0
        has_gap = count > 0 and ends[last] - starts[first] > rights[3] - lefts[0]
        row[0], row[1], row[2] = key[0], key[1] + is_long, key[4] + is_long
        for span in range(5, _SPANS):  # pairs of units, then the last letters, then the other letters
            row[span - 2] = key[span] + is_long * (7 <= span < 11)
        row[13], row[14] = shape + min(count, 5), min(count, 9) + 16 * has_gap + 32 * joint
        # A unit counts here only once, and says the same wherever it stands, so these are of one kind.
        row[15] = key[1]
        row[16] = key[4] * (count > 1)
        row[17] = key[2] * (count > 2)
        row[18] = key[3] * (count > 3)
        for column in range(_NAME_COLUMNS):
            features[name, column] = _feature(row[column], min(column, 15))
    return features


@helper
def _name_spans(lefts: Ints, rights: Ints) -> tuple[tuple[int, int], ...]:
    """Spans of a name's letters, from those of its first, second, last but one and last unit."""
    start, first_end, inner_start, last_start, end = lefts[0], rights[0], lefts[2], lefts[3], rights[3]
    return (
        (start, end),
        (start, first_end),
        (lefts[1], rights[1]),
        (inner_start, rights[2]),
        (last_start, end),
        (start, rights[1]),
        (inner_start, end),
        (max(end - 1, start), end),
        (max(end - 2, start), end),
        (max(end - 3, start), end),
        (max(end - 4, start), end),
        (start, min(start + 3, end)),
        (start, min(start + 5, first_end)),
        (last_start, min(last_start + 5, end)),
        (max(first_end - 2, start), first_end),
    )


@helper
def _case(codes: Codes, entries: Codes, start: int, end: int) -> int:
    """0 without case, 1 a number, 2 lower case, 3 capitalised, 4 an initial, 5 all capitals."""
    if entries[start] & chars.UPPER:
        return 3 if not entries[end - 1] & chars.UPPER else 4 if end - start == 1 else 5
    return 2 if entries[start] & chars.LOWER else 1 if _ZERO <= codes[start] < _ZERO + 10 else 0


def neighbours(tokens: Codes, first: Ints, end: Ints) -> Codes:
    """`[mentions, 4]`: the two tokens before and after the words `first:end`, as far as their sentence goes."""
    return _neighbours(tokens, wide(first), wide(end))


@helper
def _goes_on(tokens: Codes, word: int) -> bool:
    """Whether a word is of the sentence of the word before."""
    return 0 < word < len(tokens) and not tokens[word] & OPENS_SENTENCE


@kernel(boundscheck=True)
def _neighbours(tokens: Codes, first: Ints, end: Ints) -> Codes:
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
    features, row = np.empty((len(around), _CONTEXT_COLUMNS), np.uint32), np.empty(_CONTEXT_COLUMNS, np.int64)
    for mention in range(len(around)):
        row[7] = 0
        for place in range(4):
            row[place] = around[mention, place] >> 3
            row[7] += (around[mention, place] & (CAPITALISED | OPENS_SENTENCE) == CAPITALISED) << place
        left = np.int64(scrambled(np.uint64(row[1])) >> _HALF)
        right = np.int64(scrambled(np.uint64(row[2])) >> _HALF)
        row[4], row[5], row[6] = left + row[0], left + row[2], right + row[3]
        for column in range(_CONTEXT_COLUMNS):
            features[mention, column] = _feature(row[column], column)
    return features

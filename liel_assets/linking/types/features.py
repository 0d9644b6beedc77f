"""What the tagger sees of a name and of the words around it. Training and linking share these."""

import numpy as np
from numba.extending import register_jitable

from liel_assets.arrays import Array, Floats, Ints, wide
from liel_assets.compiling import kernel
from liel_assets.text import characters as chars
from liel_assets.text.characters import Codes
from liel_assets.text.hashing import scramble
from liel_assets.text.texts import CAPITALISED, OPENS_SENTENCE, Texts

Features = Codes  # [examples, features]: hashes, whose high bits choose a row of weights

_NO_WORD = 0
_ZERO = ord("0")
_SPANS = 15  # of a name's letters
_LONG = 0x51ED27  # sets the units of a longer name apart from a name of one
# Wherever it stands, a word says the same, so the last four columns of a name are of one kind.
_NAME_KINDS = np.minimum(np.arange(19), 15)


def hashed(columns: list[Array], kinds: list[int] | None = None) -> Features:
    """Columns of values as features. Columns of one kind share their weights."""
    values = np.empty((len(columns), len(columns[0])), np.uint32)
    values[:] = columns
    return _hashed(values.T.copy(), np.array(kinds) if kinds else np.arange(len(columns)))


@kernel(boundscheck=True)
def _hashed(values: Codes, kinds: Ints) -> Features:
    for example in range(len(values)):
        for column in range(values.shape[1]):
            value = (values[example, column] + kinds[column] * 0x9E3779B9) & 0xFFFFFFFF
            values[example, column] = (value ^ value >> 15) * 0x85EBCA6B
    return values


def scores(weights: Floats, features: Features) -> Floats:
    """`[examples, 4]`: the sum of each example's weights."""
    rows = features.T >> np.uint32(33 - len(weights).bit_length())
    return weights.take(rows, axis=0).sum(axis=0)


def softmax(logits: Floats) -> Floats:
    odds = np.exp(logits - np.maximum.reduce(logits.T.copy())[:, None])
    return odds / (odds @ np.ones(4, odds.dtype))[:, None]


def name_features(names: Texts) -> Features:
    """The name itself, the units at its ends, their first and last letters, and its shape.

    A unit is a word, or one character where those are ideographs. The first column is the whole name.
    """
    starts, ends = _name_spans(*names.units, names.letters_before)
    keys = (
        (names.letter_keys(starts.ravel(), ends.ravel()) >> np.uint64(32)).view(np.int64).reshape(-1, _SPANS)
    )
    return _hashed(
        _name_values(keys, *names.units, names.letters_before, names.codes, names.entries), _NAME_KINDS
    )


@register_jitable
def _end_units(offsets: Ints, name: int) -> tuple[int, int, int, int]:
    """A name's first, second, last but one and last unit."""
    first, last = offsets[name], offsets[name + 1] - 1
    return first, first + (last > first), last - (last > first), last


@kernel()
def _name_spans(starts: Ints, ends: Ints, offsets: Ints, letters_before: Ints) -> tuple[Ints, Ints]:
    """Where the spans of each name start and end among the letters. Without units, all are empty."""
    shape = len(offsets) - 1, _SPANS
    lefts, rights = np.empty(shape, np.int64), np.empty(shape, np.int64)
    for name in range(len(offsets) - 1):
        if offsets[name] == offsets[name + 1]:
            for span in range(_SPANS):
                lefts[name, span] = rights[name, span] = 0
            continue
        first, second, last_but_one, last = _end_units(offsets, name)
        start, first_end = np.int64(letters_before[starts[first]]), np.int64(letters_before[ends[first]])
        last_start, end = np.int64(letters_before[starts[last]]), np.int64(letters_before[ends[last]])
        second_start, second_end = (
            np.int64(letters_before[starts[second]]),
            np.int64(letters_before[ends[second]]),
        )
        inner_start = np.int64(letters_before[starts[last_but_one]])
        spans = (
            (start, end),
            (start, first_end),
            (second_start, second_end),
            (inner_start, np.int64(letters_before[ends[last_but_one]])),
            (last_start, end),
            (start, second_end),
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
        for span in range(_SPANS):
            lefts[name, span], rights[name, span] = spans[span]
    return lefts, rights


@kernel()
def _name_values(
    keys: Ints, starts: Ints, ends: Ints, offsets: Ints, letters_before: Ints, codes: Codes, entries: Codes
) -> Codes:
    """The columns of `name_features`, from the `keys` of `_name_spans`."""
    values = np.empty((len(keys), len(_NAME_KINDS)), np.uint32)
    for name in range(len(keys)):
        count, key, row = offsets[name + 1] - offsets[name], keys[name], values[name]
        whole, first, second, last_but_one, last = key[0], key[1], key[2], key[3], key[4]
        is_long, shape, joint, has_gap = _LONG * (count > 1), 0, 0, False
        if count:
            units = _end_units(offsets, name)
            for place in range(4):
                shape += _case(codes, entries, starts[units[place]], ends[units[place]]) << 3 * (place + 1)
            start, end = starts[units[0]], ends[units[3]]
            # A foreign name in Chinese has a dot between its parts, and an initial has one after it.
            joint = codes[ends[units[0]]] if count > 1 else 0
            has_gap = end - start > letters_before[end] - letters_before[start]
        row[0], row[1], row[2] = whole, first + is_long, last + is_long
        for span in range(5, _SPANS):  # pairs of units, then the last letters, then the other letters
            row[span - 2] = key[span] + is_long * (7 <= span < 11)
        row[13], row[14] = shape + min(count, 5), min(count, 9) + 16 * has_gap + 32 * joint
        # A unit counts here only once.
        row[15], row[16] = first, last * (count > 1)
        row[17], row[18] = second * (count > 2), last_but_one * (count > 3)
    return values


@register_jitable
def _case(codes: Codes, entries: Codes, start: int, end: int) -> int:
    """0 without case, 1 a number, 2 lower case, 3 capitalised, 4 an initial, 5 all capitals."""
    if entries[start] & chars.UPPER:
        return 3 if not entries[end - 1] & chars.UPPER else 4 if end - start == 1 else 5
    return 2 if entries[start] & chars.LOWER else 1 if _ZERO <= codes[start] < _ZERO + 10 else 0


def neighbours(tokens: Codes, first: Ints, end: Ints) -> Codes:
    """`[mentions, 4]`: the two tokens before and after the words `first:end`, as far as their sentence goes."""
    return _neighbours(tokens, wide(first), wide(end))


@register_jitable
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


def context_features(around: Codes) -> Features:
    """The words of `neighbours`, alone and in pairs, and which of them are capitalised."""
    far_left, left, right, far_right = around.T >> np.uint32(3)
    capitals = (around & (CAPITALISED | OPENS_SENTENCE) == CAPITALISED) @ np.array([1, 2, 4, 8])
    mixed = (scramble(np.array([left, right])) >> np.uint64(32)).astype(np.uint32)
    pairs = [mixed[0] + far_left, mixed[0] + right, mixed[1] + far_right]
    return hashed([far_left, left, right, far_right, *pairs, capitals])

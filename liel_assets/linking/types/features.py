"""What the tagger sees of a name and of the words around it. Training and linking share these."""

import numpy as np

from liel_assets.arrays import Array, Floats, Ints
from liel_assets.text import characters as chars
from liel_assets.text.characters import Codes
from liel_assets.text.hashing import scramble
from liel_assets.text.texts import CAPITALISED, OPENS_SENTENCE, Texts

Features = Codes  # [examples, features]: hashes, whose high bits choose a row of weights

_FIRST, _SECOND, _LAST_BUT_ONE, _LAST = range(4)
_NO_WORD = np.uint32(0)
_SIDES = np.array([-2, -1, 0, 1])


def hashed(columns: list[Array], kinds: list[int] | None = None) -> Features:
    """Columns of values as features. Columns of one kind share their weights."""
    values = np.stack(columns, dtype=np.uint32, casting="unsafe")
    values += np.array(kinds or range(len(columns)), np.uint32)[:, None] * np.uint32(0x9E3779B9)
    values ^= values >> np.uint32(15)
    values *= np.uint32(0x85EBCA6B)
    return np.ascontiguousarray(values.T)


def scores(weights: Floats, features: Features) -> Floats:
    """`[examples, 4]`: the sum of each example's weights."""
    rows = features.T >> np.uint32(33 - len(weights).bit_length())
    return weights.take(rows, axis=0).sum(axis=0)


def softmax(logits: Floats) -> Floats:
    odds = np.exp(logits - np.maximum.reduce(list(logits.T))[:, None])
    return odds / (odds @ np.ones(4, odds.dtype))[:, None]


def name_features(names: Texts) -> Features:
    """The name itself, the units at its ends, their first and last letters, and its shape.

    A unit is a word, or one character where those are ideographs. The first column is the whole name.
    """
    units = names.units
    first, count = units.offsets[:-1], np.diff(units.offsets)
    inner = np.minimum(count - 1, 1)
    chosen = np.stack([first, first + inner, first + count - 1 - inner, first + count - 1])
    at = np.append(units.starts, 0).take(chosen) * (count > 0)
    until = np.append(units.ends, 0).take(chosen) * (count > 0)
    starts, ends = names.letters_before.take(at), names.letters_before.take(until)
    start, end = starts[_FIRST], ends[_LAST]
    spans = [
        (start, end),
        *zip(starts, ends, strict=True),
        (start, ends[_SECOND]),
        (starts[_LAST_BUT_ONE], end),
        *((np.maximum(end - size, start), end) for size in (1, 2, 3, 4)),
        (start, np.minimum(start + 3, end)),
        (start, np.minimum(start + 5, ends[_FIRST])),
        (starts[_LAST], np.minimum(starts[_LAST] + 5, end)),
        (np.maximum(ends[_FIRST] - 2, start), ends[_FIRST]),
    ]
    keys = names.letter_keys(*map(np.concatenate, zip(*spans, strict=True))).reshape(len(spans), -1)
    keys = (keys >> np.uint64(32)).astype(np.uint32)
    whole, words, pairs, letters = keys[0], keys[1:5], keys[5:7], keys[7:]

    cases = _cases(names, at.ravel(), until.ravel()).reshape(4, -1)
    size = np.minimum(count, 5).astype(np.uint32)
    # A foreign name in Chinese has a dot between its parts, and an initial has one after it.
    joint = names.codes.take(until[_FIRST]) * (count > 1)
    has_gap = (until[_LAST] - at[_FIRST] > end - start).astype(np.uint32)
    shape = size + 8 * (cases[_FIRST] + 8 * (cases[_SECOND] + 8 * (cases[_LAST_BUT_ONE] + 8 * cases[_LAST])))
    is_long = np.uint32(0x51ED27) * (count > 1)
    placed = [
        words[_FIRST] + is_long,
        words[_LAST] + is_long,
        *pairs,
        *(letters[:4] + is_long),
        *letters[4:],
        shape,
        np.minimum(count, 9) + 16 * has_gap + 32 * joint,
    ]
    # Wherever it stands, a word says the same; the second is counted only if it is not also an end.
    anywhere = [words[_FIRST], words[_LAST] * (count > 1), words[_SECOND] * (count > 2)]
    anywhere.append(words[_LAST_BUT_ONE] * (count > 3))
    return hashed([whole, *placed, *anywhere], [*range(len(placed) + 1), *[len(placed) + 1] * len(anywhere)])


def _cases(names: Texts, starts: Ints, ends: Ints) -> Codes:
    """For each unit: 0 without case, 1 a number, 2 lower case, 3 capitalised, 4 an initial, 5 all capitals."""
    upper = names.has(chars.UPPER, starts)
    all_upper = upper & names.has(chars.UPPER, ends - 1)
    is_digit = names.codes.take(starts) - np.uint32(ord("0")) < 10
    cases = is_digit + 2 * names.has(chars.LOWER, starts) + 3 * upper + all_upper * (1 + (ends - starts > 1))
    return cases.astype(np.uint32)


def neighbours(tokens: Codes, first: Ints, end: Ints) -> Codes:
    """`[mentions, 4]`: the two tokens before and after the words `first:end`, as far as their sentence goes."""
    places = np.stack([first, first, end, end]) + _SIDES[:, None]
    padded = np.append(tokens, np.uint32(OPENS_SENTENCE))
    around = padded.take(places, mode="wrap")
    opens = (around & OPENS_SENTENCE) > 0
    no_before = (padded.take(first, mode="clip") & OPENS_SENTENCE) > 0
    around[np.stack([no_before | opens[1], no_before, opens[2], opens[2] | opens[3]])] = _NO_WORD
    return around.T


def context_features(around: Codes) -> Features:
    """The words of `neighbours`, alone and in pairs, and which of them are capitalised."""
    far_left, left, right, far_right = around.T >> np.uint32(3)
    capitals = (around & (CAPITALISED | OPENS_SENTENCE) == CAPITALISED) @ np.array([1, 2, 4, 8])
    mixed = (scramble(np.stack([left, right])) >> np.uint64(32)).astype(np.uint32)
    pairs = [mixed[0] + far_left, mixed[0] + right, mixed[1] + far_right]
    return hashed([far_left, left, right, far_right, *pairs, capitals])

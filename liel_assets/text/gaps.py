"""What stands between one word and the next."""

import numpy as np

from liel_assets.arrays import Ints, range_sums
from liel_assets.text import characters as chars
from liel_assets.text.texts import Texts

# In order of how firmly they part two words. Up to `APOSTROPHE` both are plainly of one phrase.
TOUCHING, SPACE, HYPHEN, APOSTROPHE, SLASH, LINE, FULL_STOP, COMMA, OTHER, WALL = range(10)

_BY_FIRST_CHARACTER = np.full(0x3100, OTHER, np.int8)
for _kind, _characters in {
    SPACE: " ·•・‧",
    HYPHEN: "-–־",
    APOSTROPHE: "'’",
    SLASH: "/",
    LINE: chars.SOFT_BREAK,
    FULL_STOP: ".",
    COMMA: ",",
}.items():
    _BY_FIRST_CHARACTER[chars.encode(_characters)] = _kind


def gaps_before(texts: Texts) -> Ints:
    """The kind of gap before each word, and one more after the last. No name crosses a `WALL`."""
    starts, ends, _ = texts.words
    gaps = np.full(len(starts) + 1, WALL, np.int8)
    left, right = ends[:-1], starts[1:]
    kinds, widths = _BY_FIRST_CHARACTER.take(texts.codes.take(left), mode="clip"), right - left
    then_space = (widths == 2) & (texts.codes.take(right - 1) == ord(" "))
    may_be_spaced = (kinds == APOSTROPHE) | (kinds == FULL_STOP) | (kinds == COMMA)
    kinds[(widths > 1) & ~(then_space & may_be_spaced)] = OTHER
    kinds[widths == 0] = TOUCHING
    is_wall = (texts.codes == ord("\n")) | (texts.codes == ord("\t")) | (texts.codes == ord("|"))
    kinds[range_sums(is_wall, left, right) > 0] = WALL
    gaps[1:-1] = kinds
    return gaps

"""What stands between one word and the next."""

import numpy as np

from liel_assets.compute.arrays import Ints
from liel_assets.compute.compiling import kernel
from liel_assets.text import characters as chars
from liel_assets.text.texts import Texts

# In order of how firmly they part two words. Up to `APOSTROPHE` both are plainly of one phrase.
TOUCHING, SPACE, HYPHEN, APOSTROPHE, SLASH, LINE, FULL_STOP, COMMA, OTHER, WALL = range(10)

_SPACE, _NEW_LINE, _TAB, _BAR = map(ord, " \n\t|")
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
    return _gaps(texts.codes, texts.words.starts, texts.words.ends, _BY_FIRST_CHARACTER)


@kernel()
def _gaps(codes: chars.Codes, starts: Ints, ends: Ints, by_first_character: Ints) -> Ints:
    """Shape (words + 1). A gap's kind goes by its first character, if at most a space follows that."""
    gaps = np.empty(len(starts) + 1, np.int8)
    gaps[0] = gaps[len(starts)] = WALL
    for word in range(1, len(starts)):
        left, right = ends[word - 1], starts[word]
        kind = by_first_character[codes[left]] if codes[left] < len(by_first_character) else OTHER
        may_be_spaced = (kind == APOSTROPHE) | (kind == FULL_STOP) | (kind == COMMA)
        is_spaced = may_be_spaced and right - left == 2 and codes[right - 1] == _SPACE
        gaps[word] = TOUCHING if left == right else kind if right - left == 1 or is_spaced else OTHER
        for at in range(left, right):
            if codes[at] == _NEW_LINE or codes[at] == _TAB or codes[at] == _BAR:
                gaps[word] = WALL
    return gaps

"""What each character is, and what it folds to, as one table over all of Unicode."""

import re
import unicodedata
from functools import cache
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

Codes = NDArray[np.uint32]

# An entry of the table holds the folded character in its low bits and these flags above them.
FOLDED = (1 << 21) - 1
DIGIT = 1 << 22
KNOWN = 1 << 23
BARRIER = 1 << 24  # punctuation that no name found in running text crosses
WORD = 1 << 25  # part of a word
UPPER = 1 << 26
LOWER = 1 << 27
UNSPACED = 1 << 28  # of a script that puts no spaces between words
ALONE = 1 << 29  # a symbol that is a word by itself, so that C, C++ and C# differ
IDEOGRAPH = 1 << 30
SENTENCE_END = 1 << 31

SOFT_BREAK = "\v"  # a line break that ends a sentence, but that a known name may cross

_IDEOGRAPHS = ((0x3400, 0x9FFF), (0xF900, 0xFAFF), (0x20000, 0x323AF))
# Thai and Lao, Myanmar, Khmer, kana.
_OTHER_UNSPACED = ((0x0E00, 0x0EFF), (0x1000, 0x109F), (0x1780, 0x17FF), (0x3040, 0x30FF), (0xFF66, 0xFF9F))
_WIDE_PUNCTUATION = ((0x3001, 0x303F), (0xFF01, 0xFF1F))
# Accents, the soft hyphen, Hebrew points, Arabic vowel signs and tatweel, joiners.
_OPTIONAL = ((0x300, 0x36F), (0xAD, 0xAD), (0x591, 0x5BD), (0x640, 0x640), (0x64B, 0x652), (0x200C, 0x200D))
_VARIATION_SELECTORS = ((0xFE00, 0xFE0F), (0xE0100, 0xE01EF))
# Marks are no word characters, but the two halfwidth signs of voicing are, and stand for marks.
_THIRTY_MARKS = re.compile(r"((?:[^\w\0-\u02ff]|[\uff9e\uff9f]){30})")
_STROKED = dict(zip("øłđħı", "oldhi", strict=True))

# Filled on first sight of each character: describing all of Unicode would cost a second at every start.
TABLE: Codes = np.zeros(0x110000, np.uint32)
_cases: Codes = np.zeros(2 * 0x110000, np.uint32)  # each character in lower case, then in upper


def encode(text: str) -> Codes:
    """The code points of a text, lone surrogates included."""
    return np.array([text]).view(np.uint32)[: len(text)]  # three times as fast as the UTF-32 codec


def decode(codes: Codes) -> str:
    """The text with these code points."""
    return str(np.ascontiguousarray(codes).data, "utf-32-le", "surrogatepass")


def describe(codes: Codes) -> Codes:
    """Each character's entry: its flags and its folded form, which is 0 for spaces and punctuation."""
    for code in np.flatnonzero(np.bincount(codes[TABLE.take(codes) == 0])).tolist():
        TABLE[code] = _entry(chr(code))
    return TABLE.take(codes)


def normalised(form: Literal["NFC", "NFKC"], text: str) -> str:
    """`unicodedata.normalize`, which sorts marks in quadratic time, on runs as short as Unicode's stream-safe ones."""
    if len(text) <= 30 or text.isascii():
        return unicodedata.normalize(form, text)
    return "".join([unicodedata.normalize(form, each) for each in _THIRTY_MARKS.split(text)])


def fold_script(codes: Codes, entries: Codes | None = None) -> Codes:
    """Traditional Chinese characters as Simplified, one for one, so that offsets hold."""
    entries = describe(codes) if entries is None else entries
    return np.where(entries & IDEOGRAPH, entries & FOLDED, codes)


def simplified(text: str) -> str:
    """`fold_script` for a string."""
    return decode(fold_script(encode(text)))


def with_case(codes: Codes, upper: NDArray[np.bool_] | bool) -> Codes:
    """Each character in upper or lower case, unless that would take several characters."""
    places = 2 * codes + upper
    for place in set(places[_cases.take(places) == 0].tolist()):
        character = chr(place // 2)
        changed = character.upper() if place % 2 else character.lower()
        _cases[place] = ord(changed if len(changed) == 1 else character)
    return _cases.take(places)


def is_mostly_cased(text: str) -> bool:
    """Whether a text opens in a script with capitals. A Chinese one with a Latin acronym does not."""
    if text.isascii():
        return True
    letters = [character for character in text[:200] if character.isalpha()]
    return 2 * sum(letter.islower() or letter.isupper() for letter in letters) > len(letters)


def is_unspaced(character: str) -> bool:
    """Whether a character is of a script without spaces, or is such a script's punctuation."""
    return character >= "\u0e00" and _within(character, _IDEOGRAPHS + _OTHER_UNSPACED + _WIDE_PUNCTUATION)


def _entry(character: str) -> int:
    category = unicodedata.category(character)
    if _within(character, _IDEOGRAPHS):
        folded = _to_simplified().convert(unicodedata.normalize("NFC", character))
        return KNOWN | WORD | UNSPACED | IDEOGRAPH | ord(folded[0])
    if _within(character, _VARIATION_SELECTORS):
        return KNOWN
    if _within(character, _OPTIONAL):
        return KNOWN | WORD
    if category[0] in "LNM":
        case = {"Lu": UPPER, "Lt": UPPER, "Ll": LOWER, "Nd": DIGIT}.get(category, 0)
        spacing = UNSPACED if _within(character, _OTHER_UNSPACED) else 0
        return KNOWN | WORD | case | spacing | ord(_plain(character))
    if category == "Sc" or character in "%#+&％":
        return KNOWN | WORD | ALONE | ord(_plain(character))
    ends_sentence = character in ".!?\n\v。！？؟।"
    is_barrier = category in ("Ps", "Pe") or character in '\n\t"“”«»;!?|。，、；：！？؟।'
    return KNOWN | SENTENCE_END * ends_sentence | BARRIER * is_barrier


def _plain(character: str) -> str:
    """Without case, width or accents."""
    base = [part for part in unicodedata.normalize("NFKD", character) if not _within(part, _OPTIONAL)]
    letter = base[0] if len(base) == 1 and not base[0].isspace() else character
    folded = letter.casefold() if len(letter.casefold()) == 1 else letter.lower()[0]
    return _STROKED.get(folded, folded)


def _within(character: str, ranges: tuple[tuple[int, int], ...]) -> bool:
    return any(low <= ord(character) <= high for low, high in ranges)


@cache
def _to_simplified() -> Any:
    from opencc import OpenCC  # only Chinese text pays for loading it

    return OpenCC("t2s")

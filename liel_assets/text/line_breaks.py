"""Whether a line break only wraps a sentence, or ends a heading or an item of a list."""

import re

from liel_assets.text.characters import SOFT_BREAK, is_unspaced

_SHOWN = 200  # of a line's characters, which bounds the work for a break
_ITEM = re.compile(r"\s*(?:[-*•·–>#]+\s|\d{1,3}[.)]\s)")
_CELLS = re.compile(r"[\t|]")
_WORDS_OF_A_LINE = 8  # more than a heading has, so the sentence goes on if the next line starts in lower case
_UNSPACED_LINE = 12  # characters, of a line that is more than a name


def break_between(text: str, line_end: int, next_start: int) -> str:
    """What stands for the single line break `text[line_end:next_start]`.

    A wrap is a space, or nothing in a script without spaces. After a line of prose that stops short, such as a
    heading, it is `SOFT_BREAK`. Otherwise it stays.
    """
    line = text[max(line_end - _SHOWN, 0) : line_end].rpartition("\n")[2].strip()
    following = text[next_start : next_start + _SHOWN].partition("\n")[0].strip()
    if (
        not line
        or not following
        or _ITEM.match(following)
        or (_CELLS.search(line) and _CELLS.search(following))
    ):
        return "\n"
    if is_unspaced(line[-1]) and is_unspaced(following[0]):
        is_full = len(line) >= max(_UNSPACED_LINE, 0.8 * len(following))
        return "" if is_full and any(mark in line + following for mark in "，。、") else "\n"
    words, next_words = line.split(), following.split()
    if not _is_prose(words, next_words):
        return "\n"
    if next_words[0][0].islower() and len(words) >= _WORDS_OF_A_LINE:
        return " "
    # A wrapped line ends because the next word did not fit.
    return " " if len(line) + len(next_words[0]) >= 0.75 * len(following) else SOFT_BREAK


def _is_prose(words: list[str], next_words: list[str]) -> bool:
    """The lines of a list hold names, with hardly a common word."""
    both = words + next_words
    if next_words[0][0].islower() and not words[0].islower():
        return True
    common = sum(len(word) > 2 and word[0].isalpha() and not word[0].isupper() for word in both)
    has_case = any(word[0].isupper() for word in both)
    ends_sentence = next_words[-1][-1] in ".!?" and next_words[-1][0].islower()
    return len(words) > 1 and (
        len(both) >= 12 or ends_sentence or (common >= 2 and len(both) >= (5 if has_case else 7))
    )

"""Abbreviations that a text defines in brackets, by the method of Schwartz and Hearst (2003)."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_BRACKETED = re.compile(r"""[(（] ?"?([^\s()（）"][^()（）"\n]{1,120}?)"? ?(?:[)）]|[;,] )""")
_ABBREVIATION = re.compile(r"[^\W_](?:[.&/-]?[^\W_]){1,9}\.?")
_CLAUSE = re.compile(r"""(?:[^\n\v()（）\[\]"|;:!? ]++| (?!\.[^\W\d_]{3}))*+""")  # read backwards
_WORD = re.compile(r"[^\W_]+")
_REACH = 200  # characters before a bracket in which its long form may start


class Definition(NamedTuple):
    """The long form is `text[start:end]`; its abbreviation is `short`, which stands at `short_start`."""

    start: int
    end: int
    short: str
    short_start: int


def definitions(text: str) -> Iterator[Definition]:
    """Each "long form (LF)" and "LF (long form)" of a text, in order.

    >>> list(definitions("The World Boxing Council (WBC) met."))
    [Definition(start=4, end=24, short='WBC', short_start=26)]
    """
    if "(" not in text and "（" not in text:
        return
    for bracket in _BRACKETED.finditer(text):
        before = text[max(bracket.start() - _REACH, 0) : bracket.start()]
        end = bracket.start() - (len(before) - len(before := before.rstrip(' "')))
        clause = _clause_ending(before)
        if _is_abbreviation(bracket[1]):
            if (start := _long_form_start(bracket[1], clause)) is not None:
                yield Definition(end - len(clause) + start, end, bracket[1], bracket.start(1))
        elif (
            _is_abbreviation(short := clause.rpartition(" ")[2]) and _long_form_start(short, bracket[1]) == 0
        ):
            yield Definition(*bracket.span(1), short, end - len(short))


def _clause_ending(text: str) -> str:
    found = _CLAUSE.match(text[::-1])
    return found[0][::-1] if found else ""


def _is_abbreviation(word: str) -> bool:
    capitals = sum(map(str.isupper, word)) if _ABBREVIATION.fullmatch(word) else 0
    return capitals >= 2 and 2 * capitals >= sum(map(str.isalpha, word))


def _long_form_start(short: str, clause: str) -> int | None:
    """Where the words that end the clause and spell `short` begin."""
    letters = [letter for letter in short.lower() if letter.isalnum()]
    words = list(_WORD.finditer(clause))[-min(len(letters) + 5, 2 * len(letters) + 1) :]
    if not words or words[-1][0] == short:
        return None
    # Initials come first: letters inside words would end "Australian Broadcasting Corporation" at "Broadcasting".
    for is_initial in (str.isupper, str.isalnum):
        initials = [word for word in words if is_initial(word[0][0])][-len(letters) :]
        if [word[0][0].lower() for word in initials] == letters and initials[-1] is words[-1]:
            return initials[0].start()
    lowered = "".join(letter.lower()[0] for letter in clause)
    at = len(clause)
    for letter in reversed(letters[1:]):
        at = lowered.rfind(letter, words[0].start(), max(at, 0))
    starts = [word.start() for word in words if word.start() < at and lowered[word.start()] == letters[0]]
    # Most of a long form's words give a letter, its last one above all.
    if not starts or not any(letter in words[-1][0].lower() for letter in letters[-2:]):
        return None
    return starts[-1] if len(clause) - starts[-1] > len(short) + 2 else None

"""The shorter ways in which a text repeats a name."""

import re
from itertools import combinations

_IDEOGRAPHS = re.compile("[\u3400-\u9fff]+")
_SEPARATORS = re.compile(r"[\s·•・‧]+")
_POSSESSIVE = re.compile(r"['’]s?$")
_QUALIFIER = re.compile(r" ?[(（].*|, .*")
_MAX_WORDS, _MAX_IDEOGRAPHS = 8, 14


def comparable(name: str) -> str:
    """A name as `short_forms` writes it: no case, full stops or possessive."""
    bare = _POSSESSIVE.sub("", name) if "'" in name or "’" in name else name
    return (bare if bare.isalpha() else " ".join(name_words(bare))).replace(".", "").casefold()


def unqualified(title: str) -> str:
    """A title without its "(film)" or ", Nebraska"."""
    return _QUALIFIER.sub("", title)


def name_words(name: str) -> list[str]:
    """A name's words as written."""
    return name.split() if name.isascii() else [word for word in _SEPARATORS.split(name) if word]


def name_ends(words: list[str]) -> list[str]:
    """Every run of a name's words that starts or ends it, short of the whole."""
    if len(words) == 2:  # as most have
        return words[:]
    return [" ".join(end) for size in range(1, len(words)) for end in (words[:size], words[size:])]


def acronym(name: str) -> str:
    """The initials of a name's capitalised words, if it has several."""
    initials = "".join([word[0] for word in name_words(name) if word[0].isupper()])
    return initials if len(initials) > 1 else ""


def short_forms(name: str, whole: str | None = None) -> list[str]:
    """A proper name's ends, such as its surname, and its initials; in ideographs also its abbreviations.

    A caller that has the name as `comparable` may give that too.
    """
    whole = comparable(name) if whole is None else whole
    if (
        name[:1].islower()
        or (" " not in whole and whole.isascii())
        or len(words := whole.split()) > _MAX_WORDS
    ):
        return []
    forms = name_ends(words)
    if len(words) > 1:
        forms += acronym(name).casefold(), f"{words[0]} {words[-1]}"
    elif 2 < len(whole) <= _MAX_IDEOGRAPHS and _IDEOGRAPHS.fullmatch(whole):
        forms += [part for size in range(2, len(whole)) for part in (whole[:size], whole[-size:])]
        forms += map("".join, combinations(whole[:-1], 2)) if len(whole) > 3 else ()
    return [form for form in forms if len(form) > 1 and form != whole]

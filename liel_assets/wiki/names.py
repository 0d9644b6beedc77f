"""Which names stand for a Wikipedia. Any other is a knowledge base that the user defines."""

import re

_LIKE_A_CODE = re.compile(r"[a-z]{2,3}(-[a-z]{1,12}){0,2}|simple|test|nostalgia")


def is_known_wikipedia(name: str) -> bool:
    if not may_be_wikipedia(name):
        return False
    from mwconstants import WIKIPEDIA_LANGUAGES  # slow to import, and seldom needed

    return name in WIKIPEDIA_LANGUAGES


def may_be_wikipedia(name: str) -> bool:
    """Wikipedias are founded all the time, so any name of the right shape may be one."""
    return bool(_LIKE_A_CODE.fullmatch(name))

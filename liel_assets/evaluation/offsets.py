"""Noticing gold spans whose offsets were counted in another way than liel counts them."""

import unicodedata
from pathlib import Path

from liel_assets.errors import LielError
from liel_assets.evaluation.gold import Dataset, GoldMention, plain_title
from liel_assets.text.characters import is_unspaced

# What a mistake's start and end lack, and its cause.
_MISTAKES = {
    (0, 1): "Their `end` seems to be inclusive: add 1 to it",
    (-1, -1): "They seem to count from 1: take 1 from `start` and `end`",
    (-1, 0): "They seem to count from 1, with an inclusive `end`: take 1 from `start`",
}
_FEWEST_CUT = 3


def check_offsets(dataset: Dataset, path: Path) -> None:
    """Refuse a dataset if over a third of its spans cut through words, and one shift would mend them.

    A span whose text the file states is checked against that instead, by `GoldMention.is_broken`.
    """
    spans = [(document.text, mention) for document, mention in dataset.mentions if mention.stated is None]
    cut = [(text, mention) for text, mention in spans if _is_whole(text, mention) is False]
    mended = {shift: [each for each in cut if _is_whole(*each, shift)] for shift in _MISTAKES}
    shift = max(mended, key=lambda each: len(mended[each]))
    count = len(mended[shift])
    judged = sum(_is_whole(*each) is not None for each in spans) if count else 0
    if 3 * count > judged and count >= min(_FEWEST_CUT, len(spans)):
        text, mention = mended[shift][0]
        meant = text[mention.start + shift[0] : mention.end + shift[1]]
        raise LielError(
            f"{path}: {count:,} of {len(spans):,} spans cut through a word, such as "
            f"{text[mention.start : mention.end][:60]!r} for {meant[:60]!r}. {_MISTAKES[shift]}. Offsets count "
            "from 0, and the end is exclusive. If the spans are right, give each mention its `text`."
        )


def _is_whole(text: str, mention: GoldMention, shift: tuple[int, int] = (0, 0)) -> bool | None:
    """Whether a span holds whole words, or None where that cannot be told."""
    start, end = mention.start + shift[0], mention.end + shift[1]
    if not 0 <= start < end <= len(text):
        return False
    held = text[start:end]
    if _runs_on(held[-1]):
        # Only the entity's title can show where the name ends.
        title = plain_title(mention.entity or "")
        return held == title if title and title in text[max(start - 1, 0) : end + 1] else None
    before, after = text[start - 1 : start], text[end : end + 1]
    # Arabic and Hebrew, which have no case, join a preposition to the name.
    is_cut_at_start = before.lower() != before.upper() and _is_in_word(held[0])
    is_cut_at_end = _is_in_word(held[-1]) and _is_in_word(after) and not _runs_on(after)
    return held == held.strip() and not is_cut_at_start and not is_cut_at_end


def _runs_on(character: str) -> bool:
    """Whether its script sets no space after a name. Korean joins particles to it."""
    return is_unspaced(character) or "\uac00" <= character <= "\ud7a3"


def _is_in_word(character: str) -> bool:
    return character != "" and unicodedata.category(character)[0] in "LMN"

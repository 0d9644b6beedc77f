"""What an article's lead says of its subject: a sentence that describes it, and its names in bold."""

import re
from typing import NamedTuple

DESCRIPTION_CHARACTERS = 240
NAMING_CHARACTERS = 400  # bold text this early in the lead's first paragraph names the subject
MAX_NAMES, MAX_NAME_WORDS = 10, 12
_LONGER_THAN_A_CAPTION = 150

# Each pattern opens with one class of characters, which `re` skips to several times as fast as to a choice.
_ENDS_SENTENCE = r"(?:(?<![.!?])|[\"”»)]?(?: |$))"
_STOP = re.compile(rf"[.!?。！？।۔։።]{_ENDS_SENTENCE}")
_STOP_OR_BRACKET = re.compile(rf"[(（)）.!?。！？।۔։።]{_ENDS_SENTENCE}")
_TABLE_DEBRIS = re.compile(
    r"[{|!}=\[\]](?:(?<=^[{|!}])|(?<=\w=)\"|(?<=\|)(?:\||\s*\w+\s*=)|(?<=\{)\{|(?<=\})\}|(?<=\[)\[|(?<=\])\])"
)
_BRACKETS = re.compile(r" ?[(（][^()（）]*[)）]")
_NICKNAME = re.compile(r" [\"“«„'‘(]([^\"“”«»„'‘’()]+)[\"”»“'’)] ")
_STRESS = re.compile("(?<=[\u0400-\u04ff])[\u0300\u0301]")
_QUOTES_AND_COMMAS = " \"'“”‘’«»„《》〈〉「」『』,;:，、"
# What is left where a template stood: "Io (; , born 1610 )", "Io ()" and "Io , a moon".
_GAPS = (
    (
        re.compile(r"(?<=[(（])[ ,;:，；、：–—-]+(?!\d)|(?<=[(（])[ ,;:，；、：]+|[ ,;:，；、：]+(?=[)）])"),
        "",
    ),
    (re.compile(r" ?[(（][)）]| (?=[,.](?: |$))"), ""),
    (re.compile(r"([,;，；])(?: ?[,;，；])+"), r"\1"),
)
# Each gap holds one of these pairs, and few sentences do.
_SIGN_OF_A_GAP = re.compile(r"[(（ ,;:，；、：](?:[,;:，；、：–—.)）-]|(?<=[(（]) )")

Span = tuple[int, int]


class Lead(NamedTuple):
    description: str
    names: list[str]

    def describe(self, title: str) -> str:
        """The description, opened with the title where a template held the subject's name."""
        first = self.description[:1]
        if self.names or not first or not (first.islower() or first in "(（,，—–-是"):
            return self.description
        name = _BRACKETS.sub("", title) or title
        return _shortened(name + ("" if first in "（,，是" else " ") + self.description)


def read_lead(prose: str, bold: list[Span], italic: list[Span], indented: list[int]) -> Lead:
    """`prose` is the start of a page. The rest are places in it; `indented` has those of notes and list items."""
    start, end = _first_paragraph(prose, bold, italic, indented)
    paragraph = prose[start:end]
    named = [(a - start, b - start) for a, b in bold if start <= a < min(end, start + NAMING_CHARACTERS)]
    sentence = _first_sentence(paragraph, named[0][1] if named else 0, prose)
    return Lead(_shortened(_tidied(sentence)), _names(paragraph, named))


def _first_paragraph(prose: str, bold: list[Span], italic: list[Span], indented: list[int]) -> Span:
    """The first line that names the subject in bold or is long, since notes and captions may come before it."""
    sentences, others, end = [], [], -1
    for line in prose.split("\n"):
        start, end = end + 1, end + 1 + len(line)
        is_note = start in indented or any(a <= start + 1 and b >= end - 2 for a, b in italic)
        if is_note or not line or _TABLE_DEBRIS.search(line, 0, DESCRIPTION_CHARACTERS // 2):
            continue
        in_bold = sum(b - a for a, b in bold if start <= a < end)
        is_sentence = _STOP.search(line) is not None or line.endswith((":", "："))
        if is_sentence and (0 < in_bold < len(line) - 2 or len(line) > _LONGER_THAN_A_CAPTION):
            return start, end
        if is_sentence:
            sentences.append((start, end))
        elif in_bold:
            others.append((start, end))
    named = [(start, end) for start, end in others if not any(a <= start and b >= end for a, b in bold)]
    return (named or sentences or others or [(0, 0)])[0]


def _first_sentence(paragraph: str, name_end: int, prose: str) -> str:
    depth = 0
    for sign in _STOP_OR_BRACKET.finditer(paragraph):
        depth = max(depth + (sign[0] in "(（") - (")" in sign[0] or sign[0] == "）"), 0)
        if depth or sign[0] in "()（）" or sign.start() <= name_end:
            continue
        following = paragraph[sign.end() : sign.end() + 5].partition(" ")[0]
        # A short word that the page also writes in lower case, such as "It", is no part of a name.
        opens = 1 < len(following) <= 3 and following.istitle() and f" {following.lower()} " in prose
        if opens or not (following[:1].islower() or _is_abbreviation(paragraph, sign.start())):
            return paragraph[: sign.end()]
    return paragraph


def _is_abbreviation(paragraph: str, stop: int) -> bool:
    word = paragraph[max(stop - 12, 0) : stop].rpartition(" ")[2]
    # Many languages write an ordinal number with a full stop.
    is_short = len(word) <= (3 if word.istitle() else 1 if word.isupper() else 2)
    return paragraph[stop] == "." and (is_short or "." in word)


def _tidied(sentence: str) -> str:
    if _SIGN_OF_A_GAP.search(sentence):
        for gap, replacement in _GAPS:
            sentence = gap.sub(replacement, sentence)
    return sentence.strip()


def _shortened(sentence: str) -> str:
    """Brackets go first, so that what the subject is still fits."""
    if len(sentence) > DESCRIPTION_CHARACTERS:
        sentence = _BRACKETS.sub("", _BRACKETS.sub("", sentence))
    if len(sentence) > DESCRIPTION_CHARACTERS:
        sentence = re.sub(r",? \S{0,30}$", "", sentence[: DESCRIPTION_CHARACTERS - 1]) + "…"
    return sentence


def _names(paragraph: str, bold: list[Span]) -> list[str]:
    joined: list[Span] = []
    for start, end in bold:
        if end - start <= 2 and paragraph[end : end + 1].islower():
            continue  # an initial, in bold to explain an acronym
        gap = paragraph[joined[-1][1] : start] if joined else "("
        continues = not gap.strip(' "“”') or ("(" not in gap and _NICKNAME.fullmatch(gap))
        joined.append((joined.pop()[0] if continues else start, end))
    names = [name for start, end in joined for name in _forms(_STRESS.sub("", paragraph[start:end]))]
    return list(dict.fromkeys(name for name in names if name and name.count(" ") < MAX_NAME_WORDS))[
        :MAX_NAMES
    ]


def _forms(name: str) -> list[str]:
    """`Alphonse "Al" Capone` stands for Alphonse Capone and Al Capone."""
    forms = [name]
    if (nickname := _NICKNAME.search(name)) and name[0].isupper():
        first, last = name[: nickname.start()], name[nickname.end() :]
        if last[:1].isupper():
            forms = [f"{first} {last}", f"{nickname[1]} {last}"]
    return [_unquoted(re.sub(r"(?<=\S) ?[(（][^()（）]*[)）]$", "", form.strip())) for form in forms]


def _unquoted(name: str) -> str:
    bare = name.strip(_QUOTES_AND_COMMAS)
    keeps_a_quote = any(quote in bare for quote in '"“«„《「')
    return name.strip(" ,;:") if keeps_a_quote else bare

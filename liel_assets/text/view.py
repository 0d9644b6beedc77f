"""One plain view of a caller's text, with the way back to the caller's offsets.

Everything after this sees the view, so the same letters give the same links however they were typed, typeset,
wrapped or marked up.
"""

import html
import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from html.entities import html5

from liel_assets.text.characters import normalised
from liel_assets.text.line_breaks import break_between

Span = tuple[int, int]
Edit = tuple[int, int, str]
KeepsHyphen = Callable[[Sequence[tuple[str, str]]], Sequence[bool]]
"""For the two halves of each word that is hyphenated at a line's end, whether the hyphen belongs to it."""

MASK = "|"  # stands for an address or a script; no name crosses it

_LOOKALIKES = dict.fromkeys("’‘ʼ´′", "'") | dict.fromkeys("“”„", '"') | dict.fromkeys("‐‑", "-")
_LOOKALIKES |= dict.fromkeys([*"\xa0\u202f\u205f", *map(chr, range(0x2000, 0x200B))], " ")
_LOOKALIKES |= dict.fromkeys("\f\v\x85\u2028\u2029", "\n")
_LOOKALIKE = re.compile(f"[{''.join(_LOOKALIKES)}]")

_INLINE_TAGS = "a abbr b big cite code em font i mark s small span strong sub sup time u wbr"
_BLOCK_TAGS = (
    "address area article aside base blockquote body br button caption center col dd details div dl dt embed "
    "figcaption figure footer form h1 h2 h3 h4 h5 h6 head header hr html iframe img input label li link main "
    "meta nav noscript ol option p path picture pre section select source summary svg table tbody td textarea "
    "tfoot th thead title tr ul video"
)
_ATTRIBUTES = r"""(?:"[^"<]*+"|'[^'<]*+'|[^<>])*+"""
_HIDDEN_BLOCK = re.compile(r"<(?:!--|(script|style)\b)", re.IGNORECASE)
# News puts company names in angle brackets, so a tag has one of HTML's names, or an attribute, or closes.
_TAG = re.compile(
    rf"""</?(?P<inline>{_INLINE_TAGS.replace(" ", "|")})(?:\s*/?|\s+[\w:-]++\s*={_ATTRIBUTES})>
    |</?(?:{_BLOCK_TAGS.replace(" ", "|")})\s*/?>
    |<[a-z][\w:-]*+(?:\s+[\w:-]++){{1,4}}\s*={_ATTRIBUTES}>|</[a-z][\w:-]*+>|<[!?][a-z][^<>]*+>""",
    re.IGNORECASE | re.VERBOSE,
)
# After a single letter a raised sign belongs to the name, as in I²C, and so it does to a unit such as km².
_RAISED_NOTE = re.compile(
    r"""<(?<!\b[^\W\d_]<)sup\b[^<>]*+>
    (?:</?(?:a|span)\b[^<>]*+>|&\#?\w{2,7};|\[[^\[\]<]{1,30}\]|[^\w<]|\d|(?:tm|[a-z])(?![a-z]))++</sup>""",
    re.IGNORECASE | re.VERBOSE,
)
_NOTE_MARKS = "[⁰¹²³⁴-⁹ᵃᵇᶜᵈ①-⑳]"
_NOTE = re.compile(rf"{_NOTE_MARKS}(?<!\b[^\W\d_].)(?<!\b[a-z][a-z].){_NOTE_MARKS}*+")
# Text from a PDF has lost what was raised. "1Yale" beside "2Stanford" is numbered, where "2Pac" alone is a name.
_FLAT_NOTE = re.compile(r"(?<![\w.])\d\d?(?=[A-Z][a-z]{2})")
_FIRST_NOTE, _SECOND_NOTE = (re.compile(rf"{number}(?<![\w.].)[A-Z][a-z]{{2}}") for number in "12")
_URL_END = r"""[^\s<>"()\[\]、。，；（）]"""
# Without a scheme, "Socket.io/React" is two names. So is "vue.js/npm", since no domain ends in .js.
_TWO_NAMES = r"(?-i:[A-Z][\w.-]*+/[A-Z][A-Za-z]*+(?![\w/=-]))|[\w.-]*\.js/"
_ADDRESS = re.compile(
    rf"""(?<![a-z0-9.+-])(?:[a-z][a-z0-9+.-]{{1,15}}://|www\.|mailto:
        |(?=(?:[a-z0-9-]++\.)++[a-z]{{2,12}}/)(?!{_TWO_NAMES}))
        (?:{_URL_END}|\({_URL_END}*+\))*(?<![.,;:!?'])
    |(?<![a-z0-9_.%+-])[a-z0-9_.%+-]++@[\w-]++(?:\.[\w-]++)+""",
    re.IGNORECASE | re.VERBOSE,
)
# It starts with a fixed character, which is far quicker to search for.
_DOMAIN_SIGN = re.compile(r"\.(?:(?<=[wW]{3}.)|[a-z]{2,12}/)")
_LINK_TARGET = re.compile(r"\]\((?:[^\s()]|\([^\s()]*+\))++(?:\s+\"[^\"\n]*+\")?\)")
_CHARACTER_REFERENCE = re.compile(r"&(?:#[xX]?[0-9a-fA-F]{1,7}|(\w{2,32}));")
_HASHTAG = re.compile(r"[#@](?<![\w#@&].)([^\W\d_]\w*+)")
_INVISIBLE = re.compile("[\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]+|\xad(?![ \r]*\n)")
# Persian and Indic words hold joiners. One in an emoji would count as a word.
_STRAY_JOINER = re.compile("[\u200c\u200d](?<![\u0600-\u0dff].)")
# Ligatures, Arabic presentation forms, wide letters and digits, and the styled letters of posts.
_COMPATIBLE = re.compile("[ĳĲ\ufb00-\ufdff\ufe70-\ufefc０-９Ａ-Ｚａ-ｚ\U0001d400-\U0001d7ff]")
_NOT_ASCII = re.compile(r"[a-zA-Z]?[^\0-\x7f]+")
_SPACES = re.compile(r"[ \r\n](?:[ \r\n]+|(?<! ))")
_LINE_END_HYPHEN = re.compile(r"[-\xad](?<=[^\W\d_].)[ \r]*+\n *+(?=[^\W\d_])")
_LINE_END_SIGN = re.compile(r"-[ \r]*+\n")
_FIRST_WORD = re.compile(r"[^\W\d_]*")
_LONGEST_HALF = 40


class View:
    """`text` is the plain view. Addresses and markup that a `given` span starts or ends in stay in it.

    >>> view = View("<b>Paci\\ufb01c</b>  Ocean")
    >>> view.text, view.to_source(0, 7)
    ('Pacific Ocean', (3, 9))
    """

    def __init__(
        self, source: str, given: Sequence[Span] = (), keeps_hyphen: KeepsHyphen | None = None
    ) -> None:
        self.text = source
        self._layers: list[_Layer] = []
        self._given = given
        if "<" in source:
            self._mask(_hidden_blocks(self.text))
            self._mask(map(_without_note, _RAISED_NOTE.finditer(self.text)))
            self._mask((*tag.span(), "" if tag["inline"] else "\n\n") for tag in _TAG.finditer(self.text))
        if "](" in source:
            self._mask((*target.span(), "]") for target in _LINK_TARGET.finditer(self.text))
        if "&" in source:
            self._replace(_CHARACTER_REFERENCE, _referenced)
        if "://" in self.text or "@" in self.text or _DOMAIN_SIGN.search(self.text):
            self._mask((*address.span(), MASK) for address in _ADDRESS.finditer(self.text))
        if not self.text.isascii() or "\f" in self.text or "\v" in self.text:
            self._settle_characters()
        if _FIRST_NOTE.search(self.text) and _SECOND_NOTE.search(self.text):
            self._mask(map(_without_note, _FLAT_NOTE.finditer(self.text)))
        if "#" in self.text or "@" in self.text:
            self._edit(_hashtag_words(self.text))
        if "\n" in self.text and ("\xad" in self.text or _LINE_END_SIGN.search(self.text)):
            self._edit(_hyphenations(self.text, keeps_hyphen))
        if "\n" in self.text or "\r" in self.text or "  " in self.text:
            self._replace(_SPACES, _white_space)

    def to_source(self, start: int, end: int) -> Span:
        """The caller's span for one of the view."""
        for layer in reversed(self._layers):
            start, end = _moved(start, end, layer.after, layer.before)
        return start, end

    def from_source(self, start: int, end: int) -> Span:
        """The view's span for one of the caller's. It is empty if nothing of it is left."""
        for layer in self._layers:
            start, end = _moved(start, end, layer.before, layer.after)
        return start, end

    def _settle_characters(self) -> None:
        self.text = _LOOKALIKE.sub(lambda at: _LOOKALIKES[at[0]], self.text)
        if not self.text.replace("\n", "").isprintable():
            self._replace(_INVISIBLE, lambda _: "")
            self._replace(_STRAY_JOINER, lambda _: "")
        if not unicodedata.is_normalized("NFKC", self.text):
            self._mask(map(_without_note, _NOTE.finditer(self.text)))
            self._replace(_COMPATIBLE, lambda at: unicodedata.normalize("NFKC", at[0]))
            if not unicodedata.is_normalized("NFC", self.text):
                self._edit(_compositions(self.text))

    def _replace(self, pattern: re.Pattern[str], new: Callable[[re.Match[str]], str]) -> None:
        self._edit((*match.span(), new(match)) for match in pattern.finditer(self.text))

    def _mask(self, edits: Iterator[Edit]) -> None:
        if self._given:
            starts, ends = map(sorted, zip(*(self.from_source(*span) for span in self._given), strict=True))
            # A span may start or end with an inline tag, but not within what is masked.
            edits = (
                (start, end, new)
                for start, end, new in edits
                if bisect_left(starts, start + (not new)) == bisect_left(starts, end)
                and bisect_right(ends, start) == bisect_right(ends, end - (not new))
            )
        self._edit(edits)

    def _edit(self, edits: Iterator[Edit]) -> None:
        layer, pieces, copied, shift = _Layer(), [], 0, 0
        for start, end, new in edits:
            pieces += [self.text[copied:start], new]
            copied = end
            if not end - start == len(new) == 1:
                layer.before += [start, end]
                layer.after += [start + shift, start + shift + len(new)]
                shift += len(new) - (end - start)
        if pieces:
            self.text = "".join(pieces) + self.text[copied:]
        if layer.before:
            self._layers.append(layer)


class _Layer:
    """One pass of edits. Edit `i` turned `before[2i]:before[2i + 1]` into `after[2i]:after[2i + 1]`."""

    def __init__(self) -> None:
        self.before: list[int] = []
        self.after: list[int] = []


def _moved(start: int, end: int, here: list[int], there: list[int]) -> Span:
    """A span that cuts into an edit takes all of it; one that only touches an edit takes none."""
    first, last = bisect_right(here, start), bisect_left(here, end)
    if first:
        start = there[first - 1] + (0 if first % 2 else start - here[first - 1])
    if last:
        end = there[last] if last % 2 else there[last - 1] + end - here[last - 1]
    return start, end if end > start else start


def _hidden_blocks(text: str) -> Iterator[Edit]:
    """Comments, scripts and styles. One that is never closed is text."""
    position, unclosed = 0, set()
    while opening := _HIDDEN_BLOCK.search(text, position):
        closer = f"</{opening[1].lower()}\\s*>" if opening[1] else "-->"
        closing = (
            None if closer in unclosed else re.compile(closer, re.IGNORECASE).search(text, opening.end())
        )
        position = (closing or opening).end()
        if closing:
            yield opening.start(), position, "\n\n" if opening[1] else " "
        else:
            unclosed.add(closer)


def _without_note(mark: re.Match[str]) -> Edit:
    """A footnote's mark goes, but still parts the words on its two sides."""
    start, end = mark.span()
    is_between_words = mark.string[start - 1 : start].isalnum() and mark.string[end : end + 1].isalnum()
    return start, end, " " if is_between_words else ""


def _referenced(reference: re.Match[str]) -> str:
    # `html.unescape` alone would also take names that only start like an entity's.
    return html5.get(f"{reference[1]};", reference[0]) if reference[1] else html.unescape(reference[0])


def _compositions(text: str) -> Iterator[Edit]:
    """Letters joined with their accents, as wikis store them."""
    for run in _NOT_ASCII.finditer(text):
        start = run.start()
        for end in range(start + 1, run.end() + 1):
            if end == run.end() or not _continues_letter(text[end]):
                if (composed := normalised("NFC", text[start:end])) != text[start:end]:
                    yield start, end, composed
                start = end


def _continues_letter(character: str) -> bool:
    return unicodedata.category(character)[0] == "M" or "\u1160" <= character <= "\u11ff"  # or a Hangul jamo


def _hashtag_words(text: str) -> Iterator[Edit]:
    """Hashtags and handles as words: "#LosAngeles" becomes "|Los Angeles"."""
    for tag in _HASHTAG.finditer(text):
        yield tag.start(), tag.start() + 1, MASK
        for at in range(tag.start(1) + 1, tag.end()):
            if text[at] == "_":
                yield at, at + 1, " "
            elif text[at].isupper() and text[at - 1].islower():
                yield at, at, " "


def _hyphenations(text: str, keeps_hyphen: KeepsHyphen | None) -> Iterator[Edit]:
    breaks = list(_LINE_END_HYPHEN.finditer(text))
    halves = [
        (
            _word(text[max(at.start() - _LONGEST_HALF, 0) : at.start()][::-1])[::-1],
            _word(text[at.end() : at.end() + _LONGEST_HALF]),
        )
        for at in breaks
    ]
    kept = keeps_hyphen(halves) if keeps_hyphen and halves else [False] * len(halves)
    for at, (left, right), is_kept in zip(breaks, halves, kept, strict=True):
        starts_word = right[0].isupper() and not left.isupper()
        yield *at.span(), "-" if at[0][0] == "-" and (is_kept or starts_word) else ""


def _word(text: str) -> str:
    return _FIRST_WORD.findall(text)[0]


def _white_space(run: re.Match[str]) -> str:
    breaks = run[0].count("\n") or run[0].count("\r")
    return break_between(run.string, *run.span()) if breaks == 1 else "\n" if breaks else " "

"""Many texts as one array, cut into words. Building and linking both see text through this class."""

from collections.abc import Sequence
from operator import itemgetter
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from liel_assets.compute.arrays import Ints, owners, ranges, wide
from liel_assets.compute.compiling import helper, kernel
from liel_assets.compute.lazy import lazy
from liel_assets.text import characters as chars
from liel_assets.text.characters import Codes
from liel_assets.text.hashing import Keys, SpanHasher, shortened, span_key, span_keys

# A token is a word's hash with these flags in its low bits.
CAPITALISED = 1
ALL_CAPS = 2
OPENS_SENTENCE = 4
_NO_BREAKS = np.zeros(0, np.bool_)
_HALF, NO_FLAGS = np.uint64(32), ~np.uint32(7)


class Segments(NamedTuple):
    """Spans of the joined texts, in order. Those of text `i` are `offsets[i]:offsets[i + 1]`."""

    starts: Ints
    ends: Ints
    offsets: Ints

    @property
    def counts(self) -> Ints:
        """How many segments each text has."""
        return self.offsets[1:] - self.offsets[:-1]

    @property
    def text(self) -> Ints:
        """The text that each segment belongs to."""
        return owners(self.counts)


class Texts:
    """Texts joined, each followed by one line break. Positions count code points of the joined text.

    A span has two hashes. Its *key* sees only letters and digits, without case, accents or Chinese script
    variants, so "U.S." and "us" share one. Its *form* sees everything but the script variant.
    """

    def __init__(self, codes: Codes, offsets: Ints) -> None:
        self.codes = codes
        self.offsets = offsets
        self.entries, in_any, unseen = _looked_up(chars.TABLE, codes)
        if unseen:
            places = np.flatnonzero(self.entries == 0)
            self.entries[places] = described = chars.describe(codes.take(places))
            in_any |= np.bitwise_or.reduce(described)
        self._has_unspaced = bool(in_any & chars.UNSPACED)

    @classmethod
    def of(cls, texts: Sequence[str]) -> Self:
        lengths = np.fromiter(map(len, texts), np.int64, len(texts))
        return cls(chars.encode("\n".join([*texts, ""])), _offsets_with_breaks(lengths))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @lazy
    def starts(self) -> Ints:
        return self.offsets[:-1]

    @lazy
    def ends(self) -> Ints:
        return self.offsets[1:] - 1

    def has(self, flag: int, positions: Ints) -> NDArray[np.bool_]:
        """Whether the character at each position has this flag of `characters`."""
        return _have_flag(self.entries, flag, wide(positions))

    @lazy
    def _folded(self) -> tuple[Codes, Ints]:
        return letters_of(self.entries)

    @lazy
    def letters(self) -> Codes:
        """The folded characters that keys are made of."""
        return self._folded[0]

    @lazy
    def letters_before(self) -> Ints:
        """For each position, the place in `letters` that it corresponds to."""
        return self._folded[1]

    @lazy
    def letter_keys(self) -> SpanHasher:
        """Keys of spans of `letters`."""
        return SpanHasher(self.letters)

    def keys(self, starts: Ints | None = None, ends: Ints | None = None) -> Keys:
        """The key of each span, or of each whole text."""
        if starts is None or ends is None:
            return self._whole_keys
        return self.letter_keys(self.letters_before.take(starts), self.letters_before.take(ends))

    @lazy
    def _whole_keys(self) -> Keys:
        return span_keys(self.entries, wide(self.starts), wide(self.ends))

    @lazy
    def in_one_script(self) -> Codes:
        """The characters that forms are made of."""
        return chars.fold_script(self.codes, self.entries) if self._has_unspaced else self.codes

    def forms(self) -> Keys:
        """The form of each whole text."""
        return SpanHasher(self.in_one_script)(self.starts, self.ends)

    def spellings(self) -> Codes:
        """A short hash of each whole text exactly as written."""
        return (SpanHasher(self.codes)(self.starts, self.ends) >> np.uint64(32)).astype(np.uint32)

    def dictionary_keys(self) -> tuple[Keys, Ints]:
        """Each whole text's key and a short hash of its form. One without letters, like "!!!", goes by its form."""
        return _dictionary_keys(self.entries, self.in_one_script, wide(self.offsets))

    @lazy
    def words(self) -> Segments:
        """Runs of letters and digits, which ICU's dictionaries cut further in scripts without spaces."""
        return self._segments(chars.ALONE, self._dictionary_breaks() if self._has_unspaced else None)

    @lazy
    def word_letters(self) -> tuple[Ints, Ints]:
        """Where each word starts and ends in `letters`."""
        return self.letters_before.take(self.words.starts), self.letters_before.take(self.words.ends)

    @lazy
    def units(self) -> Segments:
        """The smallest meaningful parts of a name: words, but single characters where those are ideographs."""
        return self._segments(chars.ALONE | chars.IDEOGRAPH, None) if self._has_unspaced else self.words

    @lazy
    def is_ideographic(self) -> NDArray[np.bool_]:
        return is_ideographic(self.entries, self.starts, self.ends)

    @lazy
    def clauses(self) -> Ints:
        """For each word, a number that it shares with the words up to the next bracket, quote or line break."""
        return np.flatnonzero((self.entries & chars.BARRIER) != 0).searchsorted(self.words.starts)

    @lazy
    def tokens(self) -> Codes:
        """For each word, 29 bits of its key and the three flags of this module."""
        return _tokens(self.entries, self.words.starts, self.words.ends)

    def _segments(self, alone: int, breaks: Ints | None) -> Segments:
        is_break = _NO_BREAKS
        if breaks is not None:
            is_break = np.zeros(len(self.entries), np.bool_)
            is_break[breaks] = True
        return Segments(*_runs_of_letters(self.entries, wide(self.offsets), alone, is_break))

    def _dictionary_breaks(self) -> Ints:
        from icu4py.breakers import WordBreaker  # only such scripts pay for loading it

        unspaced = (self.entries & chars.UNSPACED) != 0
        edges = np.flatnonzero(np.diff(unspaced, prepend=False))
        run_starts, run_ends = edges[::2], edges[1::2]
        # ICU sees these runs alone, each followed by a space.
        positions = ranges(run_starts, run_ends - run_starts + 1)
        folded = np.where(unspaced[positions], self.entries[positions] & chars.FOLDED, np.uint32(32))
        # Offsets are quicker to get than words, but count UTF-16 units.
        starts = map(itemgetter(0), WordBreaker(chars.decode(folded), "und").segments())
        return np.concatenate([edges, positions.repeat(1 + (folded > 0xFFFF))[np.fromiter(starts, np.int64)]])


@helper
def is_ideographic(entries: Codes, starts: Any, ends: Any) -> Any:
    """Whether a span starts and ends with an ideograph."""
    return entries[starts] & entries[ends - 1] & chars.IDEOGRAPH != 0


@helper
def stored_form(in_one_script: Codes, start: Any, end: Any) -> Any:
    """The form of a span, as the dictionary stores it: enough to tell apart those of one key."""
    return shortened(span_key(in_one_script, start, end))


@kernel()
def _looked_up(table: Codes, codes: Codes) -> tuple[Codes, Any, bool]:
    """Each character's entry, the flags that any of them has, and whether the table still lacks one."""
    entries, in_any, unseen = np.empty(len(codes), np.uint32), np.uint32(0), False
    for at in range(len(codes)):
        entries[at] = table[min(codes[at], np.uint32(len(table) - 1))]
        in_any, unseen = in_any | entries[at], unseen | (entries[at] == 0)
    return entries, in_any, unseen


@kernel()
def _offsets_with_breaks(lengths: Ints) -> Ints:
    offsets = np.empty(len(lengths) + 1, np.int64)
    offsets[0] = 0
    for text in range(len(lengths)):
        offsets[text + 1] = offsets[text] + lengths[text] + 1
    return offsets


@kernel()
def _dictionary_keys(entries: Codes, codes: Codes, offsets: Ints) -> tuple[Keys, Ints]:
    keys, forms = np.empty(len(offsets) - 1, np.uint64), np.empty(len(offsets) - 1, np.uint16)
    for text in range(len(keys)):
        start, end = offsets[text], offsets[text + 1] - 1
        key, form = span_key(entries, start, end), span_key(codes, start, end)
        keys[text], forms[text] = key if key else form, shortened(form)
    return keys, forms


@kernel(boundscheck=True)
def _have_flag(entries: Codes, flag: int, positions: Ints) -> NDArray[np.bool_]:
    """One flag for each of `positions`."""
    found = np.empty(len(positions), np.bool_)
    for at in range(len(positions)):
        found[at] = entries[positions[at]] & flag != 0
    return found


@kernel()
def letters_of(entries: Codes) -> tuple[Codes, Ints]:
    """The folded letters and digits, and how many of them come before each position and the end."""
    letters, before, count = np.empty(len(entries), np.uint32), np.empty(len(entries) + 1, np.int32), 0
    for at in range(len(entries)):
        before[at], letters[count] = count, entries[at] & chars.FOLDED
        count += letters[count] != 0
    before[len(entries)] = count
    return letters[:count], before


@kernel()
def _runs_of_letters(
    entries: Codes, offsets: Ints, alone: int, is_break: NDArray[np.bool_]
) -> tuple[Ints, Ints, Ints]:
    """The `Segments` of runs. One also ends at a break, and around a character that stands `alone`."""
    starts, ends = np.empty(len(entries) + 1, np.int64), np.empty(len(entries) + 1, np.int64)
    started, ended, previous = 0, 0, 0
    for at in range(len(entries)):
        entry = entries[at]
        is_edge = ((entry ^ previous) & chars.WORD != 0) | ((entry | previous) & alone != 0)
        if len(is_break):
            is_edge |= is_break[at]
        # Writing every position and keeping only the edges spares a branch that no processor could predict.
        starts[started] = ends[ended] = at
        started += is_edge & (entry & chars.WORD != 0)
        ended += is_edge & (previous & chars.WORD != 0)
        previous = entry
    ends[ended] = len(entries)
    runs_before, run = np.empty(len(offsets), np.int64), 0
    for text in range(len(offsets)):
        while run < started and starts[run] < offsets[text]:
            run += 1
        runs_before[text] = run
    return starts[:started], ends[:started], runs_before


@kernel()
def _tokens(entries: Codes, starts: Ints, ends: Ints) -> Codes:
    """The token of each word `starts[i]:ends[i]`."""
    tokens = np.empty(len(starts), np.uint32)
    for word in range(len(tokens)):
        start, last = starts[word], ends[word] - 1
        capitalised, opens = entries[start] & chars.UPPER != 0, word == 0
        all_caps = capitalised & (entries[last] & chars.UPPER != 0) & (last > start)
        for between in range(ends[word - 1] if word else start, start):
            opens |= entries[between] >= chars.SENTENCE_END
        flags = CAPITALISED * capitalised + ALL_CAPS * all_caps + OPENS_SENTENCE * opens
        tokens[word] = tokens_of(span_key(entries, start, last + 1)) + flags
    return tokens


@helper
def tokens_of(keys: Any) -> Any:
    """The tokens of the words with these keys, without flags."""
    return np.uint32(keys >> _HALF) & NO_FLAGS


def word_ids(tokens: Codes, bits: int) -> NDArray[np.int32]:
    """Each token's row in a table of 2**bits words. Hashing spares the build a shared vocabulary."""
    return (tokens >> np.uint32(32 - bits)).view(np.int32)

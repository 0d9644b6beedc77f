"""Find seed words in titles, categories, templates and lead sentences, and tell which is a phrase's head."""

from typing import NamedTuple

import numpy as np

from liel_assets.build.types.seed_files import Seeds
from liel_assets.compute.arrays import Bools, Ints, run_starts, value_at
from liel_assets.compute.key_search import key_filter, search
from liel_assets.store.types import UNKNOWN
from liel_assets.text import characters as chars
from liel_assets.text.characters import Codes
from liel_assets.text.hashing import Keys
from liel_assets.text.texts import Texts

IS, OF, BREAK = range(UNKNOWN + 1, UNKNOWN + 4)  # kinds of word besides the types
DASH = "is"  # stands for the dash with which some languages define a thing
_PHRASE_UNITS = 12
_FILTER_SLOTS_FOR_A_KEY = 256  # the tables are small, and hardly any word is in them


class SeedWords(NamedTuple):
    """Seed words in order of their `last` unit. Of those that end together, only the longest."""

    text: Ints
    first: Ints
    last: Ints
    kind: Ints


class Heads(NamedTuple):
    """For each text: its head's type or `UNKNOWN`, where in the phrase that stands, and if more follows."""

    type: Ints
    at_start: Bools
    at_end: Bools
    is_cut: Bools


class Lexicon:
    def __init__(self, seeds: Seeds) -> None:
        self.head_is_last, self.well_known = seeds.head_is_last, seeds.known
        forms = {form: kind for word, kind in seeds.words.items() for form in _inflected(word, seeds)}
        grammar = {"breaks": BREAK, "of": OF, "is": IS}
        forms |= seeds.words | {word: kind for name, kind in grammar.items() for word in seeds.lists[name]}
        words = Texts.of([DASH, *forms])
        kinds, counts = np.array([IS, *forms.values()]), np.diff(words.units.offsets)
        is_ending = words.codes[words.starts] == ord("*")
        letters = words.letters_before[words.ends] - words.letters_before[words.starts]
        self._by_units = {
            n: _Table(words.keys(), kinds, counts == n) for n in np.unique(counts[counts > 0]).tolist()
        }
        self._by_ending = {
            n: _Table(words.keys(), kinds, is_ending & (letters == n))
            for n in np.unique(letters[is_ending]).tolist()
        }
        is_word = np.diff(words.words.offsets) == 1
        tokens = words.tokens[words.words.offsets[:-1][is_word]] >> np.uint32(3)
        self._by_token = _Table(tokens.astype(np.uint64), kinds[is_word], np.ones(len(tokens), np.bool_))

    def kinds_of(self, tokens: Codes) -> Ints:
        """The kind of each word, or `UNKNOWN`."""
        return value_at(self._by_token.keys, self._by_token.kinds, tokens >> np.uint32(3), UNKNOWN)

    def match(self, texts: Texts) -> SeedWords:
        units = texts.units
        starts, ends = texts.letters_before.take(units.starts), texts.letters_before.take(units.ends)
        kind, size, text = np.full(len(ends), UNKNOWN, np.int8), np.ones(len(ends), np.int8), units.text
        for letters, table in self._by_ending.items():
            long = np.flatnonzero(ends - starts > letters)
            found, kinds = table.search(texts.letter_keys(ends[long] - letters, ends[long]))
            kind[long[found]] = kinds
        for count, table in self._by_units.items():
            found, kinds = table.search(
                texts.letter_keys(starts[: max(len(ends) - count + 1, 0)], ends[count - 1 :])
            )
            last = found + count - 1
            whole = text[found] == text[last]
            kind[last[whole]], size[last[whole]] = kinds[whole], count
        last = np.flatnonzero(kind != UNKNOWN)
        return SeedWords(text[last], last - size[last] + 1, last, kind[last])

    def heads(self, texts: Texts, defined: bool = False) -> Heads:
        """The head of the phrase that opens each text, or if `defined`, of the one after its first "is"."""
        found = self.match(texts)
        start, stop = texts.units.offsets[:-1].copy(), texts.units.offsets[1:].copy()
        if defined:
            verbs = np.flatnonzero((found.kind == IS) & (found.first > start[found.text]))[::-1]
            start = stop.copy()
            start[found.text[verbs]] = found.last[verbs] + 1
            stop = np.minimum(stop, _clause_ends(texts, start))
        whole_stop = stop.copy()
        breaks = np.flatnonzero((found.kind >= OF) & (found.first > start[found.text]))
        np.minimum.at(stop, found.text[breaks], found.first[breaks])

        inside = (found.kind < UNKNOWN) & (found.first >= start[found.text]) & (found.last < stop[found.text])
        # One ideograph is a word only at the end of a phrase, and Chinese phrases are long.
        is_ideograph = texts.has(chars.IDEOGRAPH, texts.units.starts[found.last])
        is_near = found.first < start[found.text] + _PHRASE_UNITS
        nouns = np.flatnonzero(inside & np.where(is_ideograph, found.last == stop[found.text] - 1, is_near))
        nouns = nouns[::-1] if self.head_is_last else nouns
        head = nouns[run_starts(found.text[nouns])]
        text = found.text[head]
        at_start, at_end = np.zeros((2, len(texts)), np.bool_)
        heads = Heads(np.full(len(texts), UNKNOWN), at_start, at_end, stop < whole_stop)
        heads.type[text] = found.kind[head]
        heads.at_start[text], heads.at_end[text] = (
            found.first[head] == start[text],
            found.last[head] == stop[text] - 1,
        )
        return heads


class _Table:
    """Kinds by key. Nearly every search fails, so a filter answers first. Of equal keys the last counts."""

    def __init__(self, keys: Keys, kinds: Ints, chosen: Bools) -> None:
        self.keys, places = np.unique(keys[chosen][::-1], return_index=True)
        self.kinds = kinds[chosen][::-1][places]
        self._slots = key_filter(self.keys, _FILTER_SLOTS_FOR_A_KEY)

    def search(self, keys: Keys) -> tuple[Ints, Ints]:
        """Which of the keys are there, and their kinds."""
        found, places = search(self.keys, keys, self._slots)
        return found, self.kinds[places]


def _inflected(word: str, seeds: Seeds) -> list[str]:
    rules = (ending.rpartition(">") for ending in seeds.lists["endings"])
    return [word.removesuffix(old) + new for old, _, new in rules if word.endswith(old)]


def _clause_ends(texts: Texts, units: Ints) -> Ints:
    """The first unit after the clause that each of these is in."""
    barriers = np.flatnonzero(((texts.entries & chars.BARRIER) != 0) & (texts.codes != ord("、")))
    places = np.append(texts.units.starts, len(texts.codes) - 1)[units]
    return texts.units.starts.searchsorted(barriers[barriers.searchsorted(places)])

"""The words of sections, and those around mentions, as the makings of bags. Stop words are left out."""

from typing import Any, NamedTuple

import numpy as np

from liel_assets.compute.arrays import Ints
from liel_assets.compute.compiling import kernel
from liel_assets.store.index_tables import IndexTables
from liel_assets.store.vocabulary import word_id
from liel_assets.text.characters import Codes


class Windows(NamedTuple):
    """Section `s` has `tokens[offsets[s]:offsets[s + 1]]`.

    For each mention: its `section`, its first and its end in `words` (2, mentions), and the `bag` that it fills.
    """

    tokens: Codes
    offsets: Ints
    section: Ints
    words: Ints
    bag: Ints


@kernel(boundscheck=True)
def section_words(index: IndexTables, tokens: Codes, offsets: Ints) -> tuple[int, Ints, Ints]:
    """The number of bags, and the bag and the id of each word."""
    vocabulary, filled = index.vocabulary, 0
    bag_of, found = np.empty(len(tokens), np.int64), np.empty(len(tokens), np.int64)
    for at in range(len(tokens)):
        found[at] = word_id(vocabulary, tokens[at])
    for section in range(len(offsets) - 1):
        for at in range(offsets[section], offsets[section + 1]):
            bag_of[filled], found[filled] = section, found[at]
            filled += vocabulary.weights[found[at]] > 0
    return len(offsets) - 1, bag_of[:filled], found[:filled]


@kernel(boundscheck=True)
def window_words(index: IndexTables, windows: Windows, width: Any, most: Any) -> tuple[int, Ints, Ints]:
    """The same, for the `width` words on each side of the first `most` mentions of each bag."""
    tokens, offsets, section, words, bags = windows
    vocabulary, room, read, size, filled = index.vocabulary, 0, np.zeros(len(bags)), 0, 0
    for at in range(len(bags)):
        room += min(2 * width, offsets[section[at] + 1] - offsets[section[at]])
    bag_of, found = np.empty(room + 1, np.int64), np.empty(room + 1, np.int64)
    for at in range(len(bags)):
        size += read[bags[at]] == 0
        read[bags[at]] += 1
        if read[bags[at]] <= most:
            low, high, first, end = offsets[section[at]], offsets[section[at] + 1], words[0, at], words[1, at]
            for place in range(max(first - width, low), min(end + width, high)):
                bag_of[filled] = bags[at]
                found[filled] = word = word_id(vocabulary, tokens[place])
                filled += ((place < first) | (place >= end)) & (vocabulary.weights[word] > 0)
    return size, bag_of[:filled], found[:filled]

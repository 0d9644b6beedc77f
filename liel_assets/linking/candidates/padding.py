"""How much a word adds to a name: little for a role that starts it, or a legal suffix that ends it."""

from typing import Any

import numpy as np

from liel_assets.compute.arrays import Array, Floats, Ints
from liel_assets.compute.compiling import helper, kernel
from liel_assets.store.index import Index
from liel_assets.store.index_tables import IndexTables
from liel_assets.store.usage import STOPPED, count_in, spare_at
from liel_assets.store.vocabulary import CAPITAL, LOWER_CASE, OPENING_CAPITAL, case_counts, word_id
from liel_assets.text import characters as chars
from liel_assets.text.characters import Codes
from liel_assets.text.hashing import span_key
from liel_assets.text.texts import Texts, tokens_of

ROLE_WEIGHT, SUFFIX_WEIGHT = 0.45, 0.2  # such words weigh less than this
_LEAST_WEIGHT = 0.1


def unit_weights(index: Index, names: Texts) -> Floats:
    """From 0.1 to 1, for each unit of the names."""
    return _weights(index.tables, names.entries, *names.units)


@kernel(boundscheck=True)
def _weights(index: IndexTables, entries: Codes, starts: Ints, ends: Ints, offsets: Ints) -> Floats:
    """Each unit's weight, from how the wiki uses its word."""
    vocabulary, usage = index.vocabulary, index.usage
    weights = np.empty(len(starts))
    for name in range(len(offsets) - 1):
        for unit in range(offsets[name], offsets[name + 1]):
            letters = (ends[unit] - starts[unit]) * (entries[starts[unit]] & (chars.UPPER | chars.LOWER) != 0)
            word = word_id(vocabulary, tokens_of(span_key(entries, starts[unit], ends[unit])))
            is_slight = (letters > 1) & (vocabulary.weights[word] == 0)
            is_slight |= is_capitalised_abbreviation(
                case_counts(vocabulary, word), count_in(usage, word, STOPPED), letters
            )
            if unit == offsets[name]:
                weight = 0.4 if is_slight else 1 - 4 * spare_at(usage, word, 0)
            else:
                weight = 0.0 if is_slight else as_suffix(spare_at(usage, word, 1))
            weights[unit] = max(weight, _LEAST_WEIGHT)
    return weights


@helper
def as_suffix(spare: Any) -> Any:
    """The weight of a word that names can do without at their end this often."""
    return 1 - 8 * spare


@helper
def is_capitalised_abbreviation(counts: Array, stopped: Any, letters: Any) -> Any:
    """Short, and with a capital mostly followed by a full stop: "Co." is one, though "co-" is commoner."""
    capitalised = counts[CAPITAL] + counts[OPENING_CAPITAL]
    is_stopped = (stopped > 0.5 * capitalised + 3) & (stopped < 1.6 * capitalised)
    return (letters > 1) & (letters <= 4) & is_stopped & (capitalised > 0.2 * counts[LOWER_CASE])

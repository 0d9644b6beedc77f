"""How much a word adds to a name: little for a role that starts it, or a legal suffix that ends it."""

import numpy as np

from liel_assets.arrays import Bools, Floats, Ints, rank_in_run
from liel_assets.store.index import Index
from liel_assets.store.vocabulary import CAPITAL, LOWER_CASE, OPENING_CAPITAL
from liel_assets.text import characters as chars
from liel_assets.text.texts import Texts, tokens_of

ROLE_WEIGHT, SUFFIX_WEIGHT = 0.45, 0.2  # such words weigh less than this
_LEAST_WEIGHT = 0.1


def unit_weights(index: Index, names: Texts) -> Floats:
    """From 0.1 to 1, for each unit of the names."""
    starts, ends, _ = names.units
    words = index.vocabulary.ids(tokens_of(names.keys(starts, ends)))
    letters = (ends - starts) * names.has(chars.UPPER | chars.LOWER, starts)
    is_slight = (letters > 1) & (index.vocabulary.weights.take(words) == 0)
    as_role = np.where(
        is_slight | is_capitalised_abbreviation(index, words, letters),
        0.4,
        1 - 4 * index.usage.spare(words)[:, 0],
    )
    as_suffix = np.where(is_slight, 0, suffix_weights(index, words, letters))
    return np.maximum(np.where(rank_in_run(names.units.text) == 0, as_role, as_suffix), _LEAST_WEIGHT)


def suffix_weights(index: Index, words: Ints, letters: Ints) -> Floats:
    """Of words that do not start their name."""
    return (1 - 8 * index.usage.spare(words)[:, 1]) * ~is_capitalised_abbreviation(index, words, letters)


def is_capitalised_abbreviation(index: Index, words: Ints, letters: Ints) -> Bools:
    """Short, and with a capital mostly followed by a full stop: "Co." is one, though "co-" is commoner."""
    counts, stopped = index.vocabulary.counts.take(words, axis=0), index.usage.stopped(words)
    capitalised = counts[:, CAPITAL] + counts[:, OPENING_CAPITAL]
    is_stopped = (stopped > 0.5 * capitalised + 3) & (stopped < 1.6 * capitalised)
    return (letters > 1) & (letters <= 4) & is_stopped & (capitalised > 0.2 * counts[:, LOWER_CASE])

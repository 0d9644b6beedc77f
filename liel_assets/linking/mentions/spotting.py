"""Find the dictionary's names in running text."""

from typing import NamedTuple

import numpy as np

from liel_assets.compute.arrays import Bools, Ints, find, ranges
from liel_assets.store.rows import Rows
from liel_assets.text.hashing import Keys
from liel_assets.text.texts import Texts

MAX_NAME_WORDS = 6


class Spots(NamedTuple):
    """Runs of words `first:first + size`, each with its row in the dictionary."""

    first: Ints
    size: Ints
    row: Ints


def runs(groups: Ints, first: Ints, longest: int | Ints = MAX_NAME_WORDS) -> tuple[Ints, Ints]:
    """The first word and size of every run that starts at one of `first` and stays in that word's group."""
    sizes = np.minimum(groups.searchsorted(groups.take(first), side="right") - first, longest)
    return first.repeat(sizes), ranges(1, sizes)


def spot(texts: Texts, names: Rows, first: Ints, size: Ints, sieve: Bools | None = None) -> Spots:
    """Those runs of words that have the key of a name, in no order. Runs may overlap."""
    starts, ends, _ = texts.words
    keys = texts.keys(starts[first], ends[first + size - 1])
    maybe = np.arange(len(keys)) if sieve is None else np.flatnonzero(sieve.take(_slots(keys, len(sieve))))
    # A binary search is several times faster when the keys come in order.
    order = maybe[np.argsort(keys[maybe])]
    rows, found = find(names["keys"], keys[order])
    return Spots(first[order[found]], size[order[found]], rows[found])


def sieve_of(names: Rows) -> Bools:
    """A table that rules most keys out without a search. It pays only over a great deal of text."""
    sieve = np.zeros(min(8 << len(names["keys"]).bit_length(), 2**28), np.bool_)
    sieve[_slots(names["keys"], len(sieve))] = True
    return sieve


def _slots(keys: Keys, size: int) -> Ints:
    return (keys >> np.uint64(65 - size.bit_length())).view(np.int64)

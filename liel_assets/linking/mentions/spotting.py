"""Find the dictionary's names in running text."""

from typing import NamedTuple

import numpy as np

from liel_assets.compute.arrays import Ints, ranges
from liel_assets.store.rows import Rows
from liel_assets.text.texts import Texts

MAX_NAME_WORDS = 6


class Phrases(NamedTuple):
    """Runs of words `first:first + size`, each with its row in the dictionary."""

    first: Ints
    size: Ints
    row: Ints


def runs(groups: Ints, first: Ints, longest: int | Ints = MAX_NAME_WORDS) -> tuple[Ints, Ints]:
    """The first word and size of every run that starts at one of `first` and stays in that word's group."""
    sizes = np.minimum(groups.searchsorted(groups.take(first), side="right") - first, longest)
    return first.repeat(sizes), ranges(1, sizes)


def spot(texts: Texts, names: Rows, first: Ints, size: Ints) -> Phrases:
    """Those runs of words that have the key of a name, which may overlap."""
    starts, ends, _ = texts.words
    keys = texts.keys(starts[first], ends[first + size - 1])
    rows, is_name = names.find(keys)
    found = is_name.nonzero()[0]
    return Phrases(first.take(found), size.take(found), rows.take(found))

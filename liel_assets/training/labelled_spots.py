"""What labels say about finding mentions: which spots are mentions, and which words before one belong to it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from liel_assets.catalogue.index import Arrays, Catalogue
from liel_assets.compute.arrays import Bools, Ints, find, pack, ranges, sums
from liel_assets.linking.own.context import Context
from liel_assets.linking.own.passages import Passage, joined_spans
from liel_assets.linking.own.spotting import Spots, spot_names
from liel_assets.linking.own.weights import SPOTTING
from liel_assets.training.refitting import Examples, as_matrix

Batches = Iterable[tuple[Sequence[Passage], Context]]
"""Passages whose mentions are the labels."""


class Judged(NamedTuple):
    """A spot inside a longer one that is labelled would lose to it, and so teaches nothing."""

    spots: Spots
    is_labelled: Bools
    teaches: Bools


def _judge(catalogue: Catalogue, passages: Sequence[Passage], context: Context) -> Judged:
    spots = spot_names(catalogue, context)
    _, is_labelled = find(np.sort(pack(*joined_spans(passages))), pack(spots.starts, spots.ends))
    reach = np.zeros(len(context.terms.texts.codes), np.int64)
    np.maximum.at(reach, spots.starts[is_labelled], spots.ends[is_labelled])
    return Judged(
        spots, is_labelled, is_labelled | (np.maximum.accumulate(reach).take(spots.starts) < spots.ends)
    )


def spotting_examples(catalogue: Catalogue, passages: Sequence[Passage], context: Context) -> Examples:
    spots, is_labelled, teaches = _judge(catalogue, passages, context)
    matrix = as_matrix(spots.features, SPOTTING)[teaches]
    return Examples(np.arange(len(matrix)), matrix, is_labelled[teaches], np.ones(len(matrix)))


def count_phrases(catalogue: Catalogue, batches: Batches) -> Arrays:
    """In how many passages each phrase stands, and in how many of those it is labelled."""
    verdicts: dict[tuple[int, int, int], list[bool]] = defaultdict(list)
    for batch, (passages, context) in enumerate(batches):
        spots, is_labelled, teaches = _judge(catalogue, passages, context)
        passage = context.terms.texts.starts.searchsorted(spots.starts, "right")
        columns = (spots.phrase[teaches].tolist(), passage[teaches].tolist(), is_labelled[teaches].tolist())
        for phrase, number, verdict in zip(*columns, strict=True):
            verdicts[phrase, batch, number].append(verdict)
    keys, which = np.unique(np.array([phrase for phrase, _, _ in verdicts], np.uint64), return_inverse=True)
    shares = np.array([sum(each) / len(each) for each in verdicts.values()])
    return {
        "phrases.keys": keys,
        "phrases.seen": sums(which, np.ones(len(which)), len(keys)),
        "phrases.labelled": sums(which, shares, len(keys)),
    }


def find_modifiers(catalogue: Catalogue, batches: Batches) -> Arrays:
    """Words such as "chronic", which labels take in when they stand before a name, more often than not."""
    balance: Counter[int] = Counter()
    for passages, context in batches:
        terms, spots = context.terms, spot_names(catalogue, context)
        starts, ends = joined_spans(passages)
        first, stop = terms.starts.searchsorted(starts), terms.starts.searchsorted(ends)
        label = np.arange(len(first)).repeat(np.maximum(stop - first - 1, 0))
        later = ranges(first + 1, np.maximum(stop - first - 1, 0))
        _, is_name = find(
            np.sort(pack(spots.starts, spots.ends)), pack(terms.starts.take(later), ends.take(label))
        )
        balance.update(_once_a_passage(context, later[is_name] - 1))
        first = first[first < len(terms)]
        balance.subtract(_once_a_passage(context, first[terms.follows_closely.take(first)] - 1))
    return {"modifiers.keys": np.array(sorted(key for key, count in balance.items() if count > 1), np.uint64)}


def _once_a_passage(context: Context, words: Ints) -> list[int]:
    pairs = zip(
        context.terms.owner.take(words).tolist(), context.terms.keys.take(words).tolist(), strict=True
    )
    return [key for _, key in set(pairs)]

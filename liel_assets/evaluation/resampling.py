"""Confidence intervals and a paired test. Both resample documents, since a document's errors go together."""

from collections.abc import Callable
from typing import TypedDict

import numpy as np
from threadpoolctl import threadpool_limits

from liel_assets.evaluation.metrics import Array, Tallies, value_of, values

RESAMPLES = 2000
SEED = 0
# With fewer, resampling gives intervals that are far too narrow: three right answers would give 100-100.
MIN_CASES, MIN_DOCUMENTS = 20, 5
_CELLS_AT_ONCE = 2**21

_Draw = Callable[[np.random.Generator, int, int], np.ndarray]


class Comparison(TypedDict):
    """A system's metric minus a baseline's, with its 95% interval and a two-sided p-value."""

    difference: float
    interval: list[float]
    p_value: float


def intervals(tallies: Tallies) -> dict[str, list[float]]:
    """The 95% percentile bootstrap interval of each metric that applies."""
    sums = _weighted_sums(tallies, _bootstrap_counts)
    return {name: _middle(value_of(sums[name])) for name in values(tallies)}


def too_few(tallies: Tallies) -> list[str]:
    """The metrics whose intervals rest on too few cases to be shown."""
    cases = {name: tallies[name][:, -1] for name in values(tallies)}
    return [
        name
        for name, each in cases.items()
        if each.sum() < MIN_CASES or np.count_nonzero(each) < MIN_DOCUMENTS
    ]


def compare(system: Tallies, baseline: Tallies) -> dict[str, Comparison]:
    """A paired randomisation test: how often swapping documents' answers at random gives as large a gap."""
    ours, theirs = values(system), values(baseline)
    names = [name for name in ours if name in theirs]
    ours_drawn, theirs_drawn = (_weighted_sums(each, _bootstrap_counts) for each in (system, baseline))
    moved = _weighted_sums({name: baseline[name] - system[name] for name in names}, _coin_flips)
    comparisons = {}
    for name in names:
        difference = ours[name] - theirs[name]
        ours_swapped = value_of(system[name].sum(axis=0) + moved[name])
        theirs_swapped = value_of(baseline[name].sum(axis=0) - moved[name])
        # "Not smaller", so that a swap that leaves the metric undefined counts against significance.
        as_large = ~(np.abs(ours_swapped - theirs_swapped) < abs(difference) - 1e-12)
        comparisons[name] = Comparison(
            difference=difference,
            interval=_middle(value_of(ours_drawn[name]) - value_of(theirs_drawn[name])),
            p_value=(1 + int(as_large.sum())) / (1 + RESAMPLES),
        )
    return comparisons


def _weighted_sums(tallies: Tallies, draw: _Draw) -> Tallies:
    """Each tally's column sums in each resample. The seed gives every system the same resamples."""
    columns = np.hstack(list(tallies.values()))
    random, documents = np.random.default_rng(SEED), len(columns)
    step = max(1, _CELLS_AT_ONCE // documents)
    sizes = [min(step, RESAMPLES - done) for done in range(0, RESAMPLES, step)]
    with threadpool_limits(1):  # BLAS's threads spin on a busy machine, and these products are small
        sums = np.vstack([draw(random, size, documents) @ columns for size in sizes])
    edges = np.cumsum([tally.shape[1] for tally in tallies.values()])[:-1]
    return dict(zip(tallies, np.split(sums, edges, axis=1), strict=True))


def _bootstrap_counts(random: np.random.Generator, size: int, documents: int) -> np.ndarray:
    drawn = random.integers(documents, size=(size, documents)) + documents * np.arange(size)[:, None]
    return np.bincount(drawn.ravel(), minlength=size * documents).reshape(size, documents)


def _coin_flips(random: np.random.Generator, size: int, documents: int) -> np.ndarray:
    return random.integers(2, size=(size, documents))


def _middle(samples: Array) -> list[float]:
    return np.percentile(samples[~np.isnan(samples)], [2.5, 97.5]).tolist()

"""Fit a `Network` to choose one option of each query, or none, by Adam on the conditional likelihood."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from liel_assets.compute.arrays import (
    Bools,
    Floats,
    Ints,
    offsets_of,
    owners,
    ranges,
    run_lengths,
    run_starts,
)
from liel_assets.linking.models.network import Features, Network, group_of

QUERIES_IN_STEP = 256
LEARNING_RATE = 0.01
# Numbers that decay towards zero would turn subnormal, which slows arithmetic fiftyfold.
_NEGLIGIBLE_SCORE, _NEGLIGIBLE_WEIGHT = -25, 1e-6


class Choices(NamedTuple):
    """Options with their features. `sizes[q]` of them belong to query `q`, and at most one of those `is_gold`."""

    names: list[str]
    features: Floats
    is_gold: Bools
    sizes: Ints
    weights: Floats


class Plan(NamedTuple):
    """Each query sees all but a share of the hidden units, the `dropout`, which steadies them on unusual text.

    So does averaging the scores of several `fits` from different starts, each of which has `hidden` units.
    """

    hidden: int
    steps: int
    decay: float
    dropout: float = 0.0
    fits: int = 1


def choices_of(parts: Iterable[tuple[Features, Ints, Bools, Floats]], without: str | None = None) -> Choices:
    """Join batches of `(features, query of each option, is_gold, weight of each query)`, leaving a group out."""
    names: list[str] = []
    joined = []
    for features, owner, is_gold, weights in parts:
        names = [name for name in features if group_of(name) != without]
        starts = run_starts(owner)
        matrix = np.array([features[name] for name in names], np.float32).T.astype(np.float16, order="C")
        joined.append((matrix, is_gold, run_lengths(starts, len(owner)), weights[owner[starts]]))
    return Choices(names, *map(np.concatenate, zip(*joined, strict=True)))


class Parameters(NamedTuple):
    """The numbers of a `Network`, or a gradient for each."""

    hidden: Floats
    bias: Floats
    output: Floats
    linear: Floats
    offset: Floats


class Adam:
    """Kingma and Ba's optimiser, with L2 decay on the two weight matrices. It changes `parameters` in place."""

    _MOMENTUM, _SQUARE_MOMENTUM = 0.9, 0.99

    def __init__(self, parameters: Parameters, decay: float) -> None:
        self._parameters, self._steps = parameters, 0
        self._decays = [decay * (name in ("hidden", "output")) for name in parameters._fields]
        self._means, self._squares = ([np.zeros_like(each) for each in parameters] for _ in range(2))

    def step(self, gradients: Parameters, rate: float) -> None:
        self._steps += 1
        state = zip(self._parameters, gradients, self._decays, self._means, self._squares, strict=True)
        for values, gradient, decay, mean, square in state:
            gradient += decay * values
            mean += (1 - self._MOMENTUM) * (gradient - mean)
            square += (1 - self._SQUARE_MOMENTUM) * (gradient * gradient - square)
            values -= rate * mean / (np.sqrt(square / (1 - self._SQUARE_MOMENTUM**self._steps)) + 1e-7)
            values[np.abs(values) < _NEGLIGIBLE_WEIGHT] = _NEGLIGIBLE_WEIGHT


def fit_network(choices: Choices, plan: Plan) -> Network:
    sample = choices.features[:: max(len(choices.features) // 100_000, 1)].astype(np.float32)
    # A floor on the scale keeps a feature that hardly varies here from deciding everything elsewhere.
    mean, scale = sample.mean(axis=0), np.maximum(sample.std(axis=0), 0.15)
    fits = (_descend(choices, plan, mean, scale, seed) for seed in range(plan.fits))
    hidden, bias, output, linear, offset = (np.array(each, np.float64) for each in zip(*fits, strict=True))
    return Network(
        choices.names,
        mean.astype(np.float64),
        np.hstack(list(hidden)) / scale[:, None],
        bias.ravel(),
        output.ravel() / plan.fits,
        linear.mean(axis=0) / scale,
        offset.mean(),
    )


def _descend(choices: Choices, plan: Plan, mean: Floats, scale: Floats, seed: int) -> Parameters:
    random = np.random.default_rng(seed)
    width = len(choices.names)
    parameters = Parameters(
        hidden=(random.standard_normal((width, plan.hidden)) * 0.5 / np.sqrt(width)).astype(np.float32),
        bias=np.zeros(plan.hidden, np.float32),
        output=(random.standard_normal(plan.hidden) * 0.1).astype(np.float32),
        linear=np.zeros(width, np.float32),
        offset=np.zeros(1, np.float32),
    )
    optimiser = Adam(parameters, plan.decay)
    offsets, cumulative = offsets_of(choices.sizes), np.cumsum(choices.weights) / choices.weights.sum()
    # One thread gives the same weights on any number of cores, and is no slower on matrices this small.
    with threadpool_limits(1):
        for step in range(1, plan.steps + 1):
            queries = cumulative[:-1].searchsorted(random.random(QUERIES_IN_STEP))
            options = ranges(offsets[queries], choices.sizes[queries])
            inputs = (choices.features.take(options, axis=0).astype(np.float32) - mean) / scale
            sizes, is_gold = choices.sizes[queries], choices.is_gold[options]
            is_kept = random.random((QUERIES_IN_STEP, plan.hidden), np.float32) >= plan.dropout
            kept = is_kept.repeat(sizes, axis=0) * np.float32(1 / (1 - plan.dropout))
            _, gradients = loss_and_gradients(parameters, inputs, sizes, is_gold, kept)
            warm_up, cool_down = step / 50, 1 - step / (plan.steps + 1)
            optimiser.step(gradients, LEARNING_RATE * min(warm_up, cool_down))
    return parameters


def loss_and_gradients(
    parameters: Parameters, inputs: Floats, sizes: Ints, is_gold: Bools, kept: Floats | float = 1.0
) -> tuple[float, Parameters]:
    """The mean negative log-likelihood of the gold options, where "none of them" scores 0. `kept` scales the units."""
    hidden, bias, output, linear, offset = parameters
    active = np.maximum(inputs @ hidden + bias, 0) * kept
    scores = active @ output + inputs @ linear + offset
    starts, query = offsets_of(sizes)[:-1], owners(sizes)
    highest = np.maximum(np.maximum.reduceat(scores, starts), 0)
    shares = np.exp(np.maximum(scores - highest[query], _NEGLIGIBLE_SCORE))
    totals = np.add.reduceat(shares, starts) + np.exp(-highest)
    loss = (np.sum(np.log(totals) + highest) - scores[is_gold].sum()) / len(sizes)
    error = (shares / totals[query] - is_gold) / len(sizes)
    inner = (active > 0) * kept * error[:, None]
    return float(loss), Parameters(
        (inputs.T @ inner) * output,
        inner.sum(axis=0) * output,
        error @ active,
        error @ inputs,
        error.sum(keepdims=True),
    )

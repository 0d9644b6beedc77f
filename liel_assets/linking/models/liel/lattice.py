"""Exact inference over every tuple of entities of a component, in time linear in its length.

Pair features join neighbours only, so a component is a chain. Features that are AND-ed over the whole of it
become a state, "all true so far", that each node carries. All the chains of a batch advance together.
"""

from dataclasses import dataclass

import numpy as np

from liel_assets.compute.arrays import Array, Bools, Floats, Ints, offsets_of, ranges, rank_in_run, run_starts
from liel_assets.compute.lazy import lazy

BOOLEAN_FEATURES = 2
_STATES = np.arange(2**BOOLEAN_FEATURES)


@dataclass
class Chains:
    """Options for mentions, sorted by mention, with the features of each option and of each pair of options.

    `follows[m]` says that mention `m` is in the component of the one before. Pairs are then every option of
    that one with every option of `m`, in order of mention, left option and right option.
    """

    follows: Bools
    mention: Ints
    features: Floats
    booleans: Ints
    pair_features: Floats


class Lattice:
    """A node is an option with a state. A path through a component's nodes is one tuple t of equation 3.

    Weights are ordered as: option features, boolean features, pair features.
    """

    def __init__(self, chains: Chains) -> None:
        self.chains = chains
        follows, mention, booleans = chains.follows, chains.mention, chains.booleans
        self.component = np.cumsum(~follows) - 1
        self._depth = rank_in_run(self.component)
        self._is_last = np.append(~follows[1:], True)

        # An option can be reached with any subset of its own booleans, but the first only with all of them.
        possible = np.where(
            follows[mention, None], _STATES & ~booleans[:, None] == 0, booleans[:, None] == _STATES
        )
        self.option, self.state = possible.nonzero()
        self.mention = mention[self.option]
        node_of = np.cumsum(possible).reshape(possible.shape) - 1

        sizes = np.bincount(mention, minlength=len(follows))
        first_option = offsets_of(sizes)
        next_size = np.append(sizes[1:], 0) * ~self._is_last
        fan_out = next_size[self.mention]
        self._source = np.arange(len(self.option)).repeat(fan_out)
        right = ranges(first_option[self.mention + 1], fan_out)
        self._target = node_of[right, self.state[self._source] & booleans[right]]
        self.first_pair = offsets_of(next_size[mention])
        self._pair = ranges(self.first_pair[self.option], fan_out)

    def sweep(self, weights: Floats, combine: np.ufunc) -> tuple[Floats, Floats, Floats]:
        """Forward and backward scores of nodes, and edge scores. `logaddexp` sums over paths; `maximum` is Viterbi."""
        local, boolean, pair = self._split(weights)
        nodes = (self.chains.features @ local)[self.option] + self._final_booleans @ boolean
        edges = (self.chains.pair_features @ pair)[self._pair] + nodes[self._target]
        forward = np.where(self._depth[self.mention] == 0, nodes, -np.inf)
        backward = np.zeros(len(nodes))
        for scores, steps in ((forward, self._forward_steps), (backward, self._backward_steps)):
            for chosen, origins, starts, ends in steps:
                scores[ends] = combine.reduceat(scores[origins] + edges[chosen], starts)
        return forward, backward, edges

    def option_scores(self, weights: Floats, combine: np.ufunc) -> Floats:
        """For each option, the combined score of the tuples that hold it."""
        forward, backward, _ = self.sweep(weights, combine)
        return combine.reduceat(forward + backward, run_starts(self.option))

    def expectations(self, weights: Floats) -> tuple[float, Floats]:
        """The sum over components of log Z, and its gradient: the expected feature vector."""
        forward, backward, edges = self.sweep(weights, np.logaddexp)
        through = forward + backward
        log_z = np.logaddexp.reduceat(through, run_starts(self.mention))
        nodes = np.exp(through - log_z[self.mention])
        used = np.exp((forward - log_z[self.mention])[self._source] + edges + backward[self._target])
        expected = [
            np.bincount(self.option, nodes) @ self.chains.features,
            nodes @ self._final_booleans,
            np.bincount(self._pair, used, len(self.chains.pair_features)) @ self.chains.pair_features,
        ]
        return float(log_z[self._is_last].sum()), np.concatenate(expected)

    def features_of(self, chosen: Ints) -> Floats:
        """f(t, d, C) summed over components, for one option of each mention."""
        all_true = np.bitwise_and.reduceat(self.chains.booleans[chosen], run_starts(self.component))
        later = np.flatnonzero(self.chains.follows)
        pairs = self.first_pair[chosen[later - 1]] + rank_in_run(self.chains.mention)[chosen[later]]
        parts = (self.chains.features[chosen], _bits(all_true), self.chains.pair_features[pairs])
        return np.concatenate([part.sum(axis=0, dtype=np.float64) for part in parts])

    def _split(self, weights: Floats) -> list[Floats]:
        return np.split(weights, self.chains.features.shape[1] + np.array([0, BOOLEAN_FEATURES]))

    @lazy
    def _final_booleans(self) -> Floats:
        return _bits(self.state * self._is_last[self.mention])

    @lazy
    def _forward_steps(self) -> list[tuple[Ints, Ints, Ints, Ints]]:
        return self._steps(self._source, self._target)

    @lazy
    def _backward_steps(self) -> list[tuple[Ints, Ints, Ints, Ints]]:
        return self._steps(self._target, self._source)[::-1]

    def _steps(self, origins: Ints, ends: Ints) -> list[tuple[Ints, Ints, Ints, Ints]]:
        """For each depth: its edges grouped by the node they update, their origins, the groups, and those nodes."""
        depth = self._depth[self.mention[ends]]
        order = np.argsort(depth << 32 | ends, kind="stable")
        steps: list[tuple[Ints, Ints, Ints, Ints]] = []
        for chosen in np.split(order, run_starts(depth[order])[1:]) if len(order) else ():
            starts = run_starts(ends[chosen])
            steps.append((chosen, origins[chosen], starts, ends[chosen[starts]]))
        return steps


def _bits(states: Ints) -> Array:
    return (states[:, None] >> np.arange(BOOLEAN_FEATURES) & 1).astype(np.float64)

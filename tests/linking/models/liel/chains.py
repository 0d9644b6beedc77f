"""Random chains, and equation 3 worked out by listing every tuple."""

from itertools import pairwise, product

import numpy as np

from liel_assets.linking.models.liel.lattice import Chains

WEIGHTS = 3 + 2 + 2


def random_chains(random, mentions=7):
    follows = np.append(False, random.random(mentions - 1) < 0.7)
    sizes = random.integers(1, 4, mentions)
    options, pairs = sizes.sum(), (sizes[:-1] * sizes[1:] * follows[1:]).sum()
    booleans = random.choice(4, options, p=[0.15, 0.2, 0.2, 0.45])
    mention = np.arange(mentions).repeat(sizes)
    return Chains(
        follows, mention, random.normal(size=(options, 3)), booleans, random.normal(size=(pairs, 2))
    )


def pair_rows(chains):
    """The row of `pair_features` for each (left option, right option)."""
    options = [np.flatnonzero(chains.mention == each).tolist() for each in range(len(chains.follows))]
    pairs = [pair for m in np.flatnonzero(chains.follows) for pair in product(options[m - 1], options[m])]
    return {pair: row for row, pair in enumerate(pairs)}


def components(chains):
    """For each component, the feature vector of each of its tuples."""
    rows, found = pair_rows(chains), []
    for mentions in np.split(np.arange(len(chains.follows)), np.flatnonzero(~chains.follows)[1:]):
        vectors = {}
        for chosen in product(*(np.flatnonzero(chains.mention == each).tolist() for each in mentions)):
            vectors[chosen] = np.r_[
                chains.features[list(chosen)].sum(axis=0),
                [all(chains.booleans[option] & bit for option in chosen) for bit in (1, 2)],
                chains.pair_features[[rows[pair] for pair in pairwise(chosen)]].sum(axis=0),
            ]
        found.append(vectors)
    return found

"""Weights that were searched on the user's dataset, for texts that held-out pages do not stand for."""

from collections.abc import Sequence
from pathlib import Path

from liel_assets.compute.progress import Facts
from liel_assets.linking.weights import has_weights, read_weights, write_weights

_MODEL = "bayes-weighted"


def settle_searched_weights(chosen: Path, trained: Sequence[Path], is_wanted: bool) -> Facts:
    """Overrule the choice in `chosen`, so that it has such weights for just as long as they are wanted.

    Afterwards their dataset is scored again, and would flatter them.
    """
    newest = next((folder for folder in trained if has_weights(folder, _MODEL)), None)
    is_searched = read_weights(chosen, _MODEL)["origin"].startswith("searched on a dataset")
    if newest if is_wanted else is_searched:
        write_weights(chosen, _MODEL, **read_weights(newest, _MODEL))
    return {_MODEL: read_weights(chosen, _MODEL)["origin"]}

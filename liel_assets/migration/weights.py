"""Weights outlive a format only if their features do. The shipped weights say which features are today's."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from liel_assets.linking.weights import TRAINED_MODELS, read_weights, write_weights


def carry_weights_over(old: Path, new: Path) -> None:
    """Each model keeps its weights, or gets the shipped ones with their own calibration."""
    for model in TRAINED_MODELS:
        shipped, path = read_weights(None, model), old / f"{model}.json"
        stored = json.loads(path.read_bytes()) if path.exists() else shipped
        kept = stored if names_in(stored["weights"]) == names_in(shipped["weights"]) else shipped
        write_weights(new, model, kept["weights"], kept["origin"])


def names_in(weights: Any) -> Any:
    """The names in stored weights, however they are nested, without their numbers or their order."""
    if not isinstance(weights, Mapping):
        return None
    return {name: set(each) if name == "features" else names_in(each) for name, each in weights.items()}

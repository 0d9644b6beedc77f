"""Models' weights as JSON, which runs no code when it loads. The files beside this one are the shipped weights."""

import json
from pathlib import Path
from typing import Any

from liel_assets.errors import LielError, check_format

WEIGHTS_FORMAT = 3
TRAINED_MODELS = ("liel", "bayes-weighted", "joint", "detector", "catalogue", "salience")
SHIPPED = Path(__file__).parent


def weights_file(folder: Path | None, model: str) -> Path:
    """A model's file in this folder, or the shipped one if it has none."""
    return path if folder and (path := folder / f"{model}.json").exists() else SHIPPED / f"{model}.json"


def read_weights(folder: Path | None, model: str) -> dict[str, Any]:
    """A model's `weights`, and its `origin` in words."""
    path = weights_file(folder, model)
    try:
        stored: dict[str, Any] = json.loads(path.read_bytes())
        check_format(path, stored["format"], WEIGHTS_FORMAT)
        return {"origin": stored["origin"], "weights": stored["weights"]}
    except (ValueError, KeyError, TypeError) as error:
        raise LielError(f"{path} is damaged ({error}). Run `liel build` to mend it.") from error


def has_weights(folder: Path, model: str) -> bool:
    """Whether a training step's folder has this model, from this liel and not an older one."""
    path = folder / f"{model}.json"
    return path.exists() and json.loads(path.read_bytes())["format"] == WEIGHTS_FORMAT


def write_weights(folder: Path, model: str, weights: dict[str, Any], origin: str) -> None:
    (folder / f"{model}.json").write_text(
        json.dumps({"format": WEIGHTS_FORMAT, "origin": origin, "weights": weights}) + "\n"
    )


def describe_weights(folder: Path | None) -> dict[str, str]:
    """Where each model's weights come from."""
    return {model: read_weights(folder, model)["origin"] for model in TRAINED_MODELS}


def weights_in_words(folder: Path) -> dict[str, str]:
    """The same, with the shipped ones marked: training on their wiki gives others of the same origin."""
    return {
        model: f"shipped, {origin}" if identity_of(folder, model) == identity_of(None, model) else origin
        for model, origin in describe_weights(folder).items()
    }


def identity_of(folder: Path | None, model: str) -> str:
    """The same for two copies of a model's weights, however each language has calibrated them."""
    return repr(read_weights(folder, model)["weights"] | {"calibration": None})


def learnt_weights(folder: Path | None, model: str) -> dict[str, float]:
    """A model's weight for each feature. For `joint`, a network, it is the slope at the average candidate."""
    weights = read_weights(folder, model)["weights"]
    if model != "joint":
        return dict(weights)
    network = weights["second"]
    active = [output * (bias > 0) for output, bias in zip(network["output"], network["bias"], strict=True)]
    return {
        feature: linear + sum(weight * output for weight, output in zip(hidden, active, strict=True))
        for feature, linear, hidden in zip(
            network["features"], network["linear"], network["hidden"], strict=True
        )
    }

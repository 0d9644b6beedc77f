"""The steps from a language's index to trained models."""

from liel_assets.build.task import Step

HELD_OUT_STEP = Step(
    "held_out",
    "The held-out pages as documents with gold links, split for training, development and testing.",
    "liel_assets.training.held_out:build_held_out",
    ("pages", "entities", "occurrences", "index"),
)

_MODEL_INPUTS = ("index", "examples")

TRAINING_STEPS = (
    Step(
        "examples",
        "Held-out pages as they are, and as passages that look like users' text.",
        "liel_assets.training.examples:build_examples",
        ("index", "held_out"),
    ),
    Step(
        "model_liel",
        "LIEL's weights, fitted by L-BFGS.",
        "liel_assets.training.liel:build_model",
        _MODEL_INPUTS,
        ("sigma",),
    ),
    Step(
        "model_bayes_weighted",
        "The exponents and smoothing of the generative model, found by grid search on development pages.",
        "liel_assets.training.bayes:build_model",
        _MODEL_INPUTS,
    ),
    Step(
        "model_joint",
        "The two networks of the default model.",
        "liel_assets.training.joint:build_model",
        _MODEL_INPUTS,
    ),
    Step(
        "model_detector",
        "The network that finds mentions in raw text.",
        "liel_assets.training.detector:build_model",
        _MODEL_INPUTS,
    ),
)

MODEL_STEPS = tuple(step.name for step in TRAINING_STEPS if step.name.startswith("model_"))

"""Train a model from any language, with or without a group of features, for the report's studies."""

from pathlib import Path

from liel_assets.build.task import Settings
from liel_assets.compute.progress import Facts
from liel_assets.store.index import Index
from liel_assets.training import bayes, joint, liel
from liel_assets.training.examples import make_examples

FEATURE_GROUPS = {
    "liel": ("text", "link properties", "title", "coherence"),
    "bayes-weighted": bayes.TERMS,
    "joint": ("name", "mention", "popularity", "coreference", "type", "words", "topic", "coherence"),
}


def train_model(
    model: str,
    index: Path,
    held_out: Path,
    out: Path,
    settings: Settings | None = None,
    without: str | None = None,
) -> Facts:
    """Write `<out>/<model>.json`, unless there is too little to train on."""
    opened = Index(index)
    examples = make_examples(opened, held_out)
    if model == "liel":
        return liel.train(opened, examples, out, (settings or Settings()).sigma, without)
    return (joint if model == "joint" else bayes).train(opened, examples, out, without)

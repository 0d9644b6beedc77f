"""The models by name."""

from pathlib import Path

from liel_assets.errors import LielError
from liel_assets.linking.models.bayes.model import Bayes, Weights
from liel_assets.linking.models.joint.model import Joint
from liel_assets.linking.models.prior import Prior
from liel_assets.linking.models.ranking import Model
from liel_assets.linking.weights import read_weights

MODELS = ("prior", "liel", "bayes", "bayes-weighted", "joint")

BAYES_ROWS = {
    "bayes-names": "P(e) P(s|e)",
    "bayes-words": "P(e) P(s|e) P(words|e)",
    "bayes-graph": "P(e) P(s|e) P(graph|e)",
    "bayes": "P(e) P(s|e) P(words|e) P(graph|e)",
}
"""The rows of table 1 in Barrena, Soroa and Agirre (2015)."""


def is_from_a_paper(name: str) -> bool:
    """Whether the model reads the index's `PAPER_TABLES`."""
    return name not in ("joint", "prior")


def load_model(name: str, folder: Path | None) -> Model:
    """The model of this name, with its weights from `folder`, else the shipped ones."""
    if name == "prior":
        return Prior()
    if name in BAYES_ROWS:
        return Bayes(Weights(gamma="words" in BAYES_ROWS[name], delta="graph" in BAYES_ROWS[name]))
    if name not in MODELS:
        raise LielError(f"There is no model '{name}'. Choose from: {', '.join(MODELS)}.")
    weights = read_weights(folder, name)["weights"]
    if name == "joint":
        return Joint.from_json(weights)
    if name == "bayes-weighted":
        return Bayes(Weights(**weights))
    from liel_assets.linking.models.liel.model import Liel  # only this model pays for loading SciPy

    return Liel(weights)

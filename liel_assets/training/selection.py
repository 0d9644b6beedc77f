"""Choose the weights that a language's next release holds."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path

from liel_assets.compute.progress import Facts
from liel_assets.linking.answers.salience import Salience
from liel_assets.linking.mentions.detection import Detector
from liel_assets.linking.models.joint.model import Joint
from liel_assets.linking.models.loading import load_model
from liel_assets.linking.sources.catalogue.model import CatalogueModel
from liel_assets.linking.weights import TRAINED_MODELS, has_weights, identity_of, read_weights, write_weights
from liel_assets.store.index import Index
from liel_assets.training.calibration import calibrated
from liel_assets.training.catalogues.model import log_likelihood as catalogue_likelihood
from liel_assets.training.detector import log_likelihood
from liel_assets.training.examples import development_pages, mentions_in, passages_of
from liel_assets.training.labelled import right_answers
from liel_assets.training.repeats import with_repeats
from liel_assets.training.salience import pages_with_body, summarised

MIN_CALIBRATION_MENTIONS = 200


def choose_weights(
    out: Path, *, index: Path, held_out: Path | None, trained: Sequence[Path], incumbent: Path | None
) -> Facts:
    """Fill `out` with each model's weights: the `trained` or else the shipped ones, if they score no worse here.

    With no `incumbent`, the shipped weights are in use. Without development pages nothing can show that new
    weights are safe, so those in use stay.
    """
    opened = Index(index)
    pages = development_pages(opened, held_out) if held_out else []
    repeats = [with_repeats(opened, page) for page in pages]
    # Users' text is rarely a Wikipedia page, so `joint` is judged and calibrated mostly on passages.
    mixed = pages[::3] + passages_of(opened, repeats, mentions_in(pages)) if pages else []
    bodies = pages_with_body(held_out, "dev") if held_out else []
    summaries = cache(partial(summarised, index, bodies))

    def score(model: str, folder: Path | None) -> float:
        if model == "salience":
            return summaries().log_likelihood(Salience(folder).network)
        if model == "detector":
            return log_likelihood(Detector.from_json(read_weights(folder, model)["weights"]), opened, repeats)
        if model == "catalogue":
            return catalogue_likelihood(CatalogueModel.load(folder), index, repeats)
        return right_answers(load_model(model, folder), opened, mixed if model == "joint" else pages)

    facts: Facts = {"rows": len(TRAINED_MODELS)}
    for model in TRAINED_MODELS:
        can_judge = bodies if model == "salience" else pages
        rivals = [*(folder for folder in trained if has_weights(folder, model)), None] if can_judge else []
        folder = _best(model, [*rivals, incumbent], partial(score, model))
        stored = read_weights(folder, model)
        if model == "joint" and mentions_in(mixed) >= MIN_CALIBRATION_MENTIONS:
            stored["weights"] = calibrated(Joint.from_json(stored["weights"]), opened, mixed).to_json()
        write_weights(out, model, **stored)
        facts[model] = stored["origin"]
    return facts


def _best(model: str, folders: list[Path | None], score: Callable[[Path | None], float]) -> Path | None:
    """The first of the folders whose weights score best."""
    distinct: dict[str, Path | None] = {}
    for folder in folders:
        distinct.setdefault(identity_of(folder, model), folder)
    return folders[0] if len(distinct) == 1 else max(distinct.values(), key=score)

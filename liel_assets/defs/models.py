"""Training in one language, and choosing the weights of each."""

from pathlib import Path

import dagster as dg

from liel_assets.build.outputs import Outputs, content_version
from liel_assets.build.task import Task
from liel_assets.compute.progress import Facts
from liel_assets.config.reading import Config
from liel_assets.defs.groups import Group
from liel_assets.defs.guard import Guard
from liel_assets.defs.releases import is_withdrawn, unpublished
from liel_assets.store.publishing import weights_in_use

MODELS = (
    "model_liel",
    "model_bayes_weighted",
    "model_joint",
    "model_detector",
    "model_catalogue",
    "model_salience",
)


def trained_models(config: Config) -> list[str]:
    """The paths of the models' assets."""
    return [f"{config.train_on}/{name}" for name in MODELS if config.train_on in config.wikis]


def followers(config: Config) -> dict[str, list[str]]:
    """The languages that have not yet published their choice among the latest models, with the assets to run."""
    outputs = Outputs(config.home)
    models = outputs.versions(filter(outputs.is_whole, trained_models(config)))
    behind = {}
    for name, language in config.wikis.items():
        weights = outputs.manifest(f"{name}/weights")
        if name == config.train_on or not (models and weights and outputs.matches_inputs(f"{name}/weights")):
            continue
        is_chosen = models.items() <= weights.recipe.used_inputs.items()
        is_scored = outputs.matches_inputs(f"{name}/evaluation")
        is_published = "weights" not in unpublished(config, name) or is_withdrawn(config, name)
        if not (is_chosen and is_scored and is_published):
            assets = (
                "weights",
                "evaluation",
                "publish",
                *(f"datasets/{each}" for each in language.benchmarks),
            )
            labels = ["labels"] if language.labels else []  # what they teach starts from the weights
            behind[name] = [f"{name}/{asset}" for asset in (*assets, *labels)]
    return behind


def define_for_kb(kb: Group) -> list[dg.AssetsDefinition]:
    models = trained_models(kb.project.config)

    @kb.step(["pages", "entities", "occurrences", "index"], training=True)
    def held_out(task: Task) -> Facts:
        """The held-out pages as documents with gold links, split for training, development and testing."""
        from liel_assets.training.held_out import build_held_out

        return build_held_out(task)

    @kb.asset(["index", "held_out", *(f"/{path}" for path in models)], training=True)
    def weights(guard: Guard) -> dg.MaterializeResult:
        """Each model's weights: newly trained ones where they score no worse here than those in use."""

        def choose(task: Task) -> Facts:
            from liel_assets.training.searched import settle_searched_weights
            from liel_assets.training.selection import choose_weights

            trained = [folder for folder in task.inputs.values() if folder.name in MODELS]
            facts = choose_weights(
                task.out,
                index=task.inputs["index"],
                held_out=task.inputs["held_out"],
                trained=trained,
                incumbent=weights_in_use(guard.config.home.root, kb.name),
            )
            if kb.name == guard.config.train_on:
                facts |= settle_searched_weights(task.out, trained, bool(guard.language.bayes_dataset))
            return facts

        # The weights in use are no input, or each release would call for the next. So the recipe cannot name
        # the result, and its content does; that also spares a new release when the choice is the same.
        return guard.build(choose, if_whole=models, version=content_version)

    return [held_out, weights, *(_define_training(kb) if kb.name == kb.project.config.train_on else ())]


def _define_training(kb: Group) -> list[dg.AssetsDefinition]:
    @kb.step(["index", "held_out"], training=True)
    def examples(task: Task) -> Facts:
        """Held-out pages as they are, and as passages that look like users' text."""
        from liel_assets.training.examples import build_examples

        return build_examples(task)

    @kb.step(["index", "examples"], settings=["sigma"], training=True)
    def model_liel(task: Task) -> Facts:
        """LIEL's weights, fitted by L-BFGS."""
        from liel_assets.training.liel import build_model

        return build_model(task)

    @kb.asset(["index", "examples"], training=True)
    def model_bayes_weighted(guard: Guard) -> dg.MaterializeResult:
        """The generative model's exponents and smoothing, searched on development pages or `bayes_dataset`."""

        def search(task: Task) -> Facts:
            from liel_assets.training.bayes import build_model

            dataset, name = guard.language.bayes_data, guard.language.bayes_dataset
            return _search_on_dataset(task, dataset, name) if dataset and name else build_model(task)

        return guard.build(search, guard.settings("bayes_dataset", "bayes_data"))

    @kb.step(["index", "examples"], training=True)
    def model_joint(task: Task) -> Facts:
        """The two networks of the default model."""
        from liel_assets.training.joint import build_model

        return build_model(task)

    @kb.step(["index", "examples"], training=True)
    def model_detector(task: Task) -> Facts:
        """The network that finds mentions in raw text."""
        from liel_assets.training.detector import build_model

        return build_model(task)

    @kb.step(["index", "examples", "priors"], training=True)
    def model_catalogue(task: Task) -> Facts:
        """The networks that link to any catalogue, trained on catalogues drawn from the wiki."""
        from liel_assets.training.catalogues.model import build_model

        return build_model(task)

    @kb.step(["index", "held_out"], training=True)
    def model_salience(task: Task) -> Facts:
        """The weights that order a document's entities, taught by which of a body's entities its lead names."""
        from liel_assets.training.salience import build_model

        return build_model(task)

    models = model_liel, model_bayes_weighted, model_joint, model_detector, model_catalogue, model_salience
    return [examples, *models]


def _search_on_dataset(task: Task, dataset: Path, name: str) -> Facts:
    from liel_assets.evaluation.benchmark import Benchmark
    from liel_assets.evaluation.datasets import read_datasets
    from liel_assets.linking.linker import Linker
    from liel_assets.training.bayes import search_weights

    linker = Linker(task.inputs["index"], task.out, "prior")
    splits = [Benchmark(split, linker) for split in read_datasets(dataset, name)]
    documents = [document for split in splits for document in split.training_documents()]
    facts: Facts = {"rows": sum(len(document["mentions"]) for document in documents), "dataset": name}
    if not search_weights(task.inputs["index"], documents, task.out)["rows"]:
        facts["note"] = f"{name} has too few ambiguous mentions to search on; the weights in use stay."
    return facts

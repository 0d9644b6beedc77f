"""Training in one language, and choosing the weights of each."""

from functools import partial
from pathlib import Path

import dagster as dg

from liel_assets.build.outputs import content_version
from liel_assets.build.task import Task
from liel_assets.compute.progress import Facts
from liel_assets.config.reading import Config
from liel_assets.defs.groups import Group
from liel_assets.defs.needs import fingerprint_dataset
from liel_assets.store.publishing import weights_in_use

MODELS = ("model_liel", "model_bayes_weighted", "model_joint", "model_detector")


def trained_models(config: Config) -> list[str]:
    """The paths of the models' assets."""
    return [f"{config.train_on}/{name}" for name in MODELS if config.train_on in config.wikis]


def define_for_kb(kb: Group) -> list[dg.AssetsDefinition]:
    models = trained_models(kb.project.config)

    @dg.asset(**kb.options("held_out", ["pages", "entities", "occurrences", "index"], training=True))
    def held_out(context: dg.AssetExecutionContext) -> dg.MaterializeResult:
        """The held-out pages as documents with gold links, split for training, development and testing."""
        with kb.guard(context) as guard:
            return guard.build("liel_assets.training.held_out:build_held_out")

    @dg.asset(**kb.options("weights", ["index", "held_out", *(f"/{path}" for path in models)], training=True))
    def weights(context: dg.AssetExecutionContext) -> dg.MaterializeResult:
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
        with kb.guard(context) as guard:
            return guard.build(choose, optional=models, version=content_version)

    return [held_out, weights, *(_define_training(kb) if kb.name == kb.project.config.train_on else ())]


def _define_training(kb: Group) -> list[dg.AssetsDefinition]:
    @dg.asset(**kb.options("examples", ["index", "held_out"], training=True))
    def examples(context: dg.AssetExecutionContext) -> dg.MaterializeResult:
        """Held-out pages as they are, and as passages that look like users' text."""
        with kb.guard(context) as guard:
            return guard.build("liel_assets.training.examples:build_examples")

    @dg.asset(**kb.options("model_liel", ["index", "examples"], training=True))
    def model_liel(context: dg.AssetExecutionContext) -> dg.MaterializeResult:
        """LIEL's weights, fitted by L-BFGS."""
        with kb.guard(context) as guard:
            return guard.build("liel_assets.training.liel:build_model", guard.settings("sigma"))

    @dg.asset(**kb.options("model_bayes_weighted", ["index", "examples"], training=True))
    def model_bayes_weighted(context: dg.AssetExecutionContext) -> dg.MaterializeResult:
        """The generative model's exponents and smoothing, searched on development pages or `bayes_dataset`."""
        with kb.guard(context) as guard:
            if not (name := guard.language.bayes_dataset):
                return guard.build("liel_assets.training.bayes:build_model")
            dataset = guard.language.datasets[name]
            search = partial(_search_on_dataset, dataset=dataset, name=name)
            return guard.build(search, {"dataset": fingerprint_dataset(dataset)})

    @dg.asset(**kb.options("model_joint", ["index", "examples"], training=True))
    def model_joint(context: dg.AssetExecutionContext) -> dg.MaterializeResult:
        """The two networks of the default model."""
        with kb.guard(context) as guard:
            return guard.build("liel_assets.training.joint:build_model")

    @dg.asset(**kb.options("model_detector", ["index", "examples"], training=True))
    def model_detector(context: dg.AssetExecutionContext) -> dg.MaterializeResult:
        """The network that finds mentions in raw text."""
        with kb.guard(context) as guard:
            return guard.build("liel_assets.training.detector:build_model")

    return [examples, model_liel, model_bayes_weighted, model_joint, model_detector]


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

"""The assets that score: held-out pages, the user's datasets, the study and the report."""

from liel_assets.build.task import Settings
from liel_assets.config.reading import Config, Language
from liel_assets.defs.fingerprints import fingerprint_dataset
from liel_assets.defs.nodes import SHARED, Guarded, Node, Work
from liel_assets.progress import Facts

_SCORING = ("liel_assets.evaluation.run",)
_LINKER_PARTS = ("index", "weights", "held_out")


def evaluation_node(language: Language) -> Node:
    inputs = tuple(f"{language.code}/{name}" for name in _LINKER_PARTS)

    def build(work: Work) -> Facts:
        from liel_assets.evaluation.run import evaluate_held_out

        index, models, held_out = (work.inputs[key] for key in inputs)
        return evaluate_held_out(work.out, index=index, models=models, held_out=held_out)

    guarded = Guarded(f"{language.code}/evaluation", build, _SCORING, inputs)
    return guarded.node("Every model's scores on pages that fed no statistic and no training.")


def dataset_node(config: Config, language: Language, name: str) -> Node:
    inputs = (f"{language.code}/index", f"{language.code}/weights")
    # TAC's entities are English ones, whatever the language of its documents.
    english_keys = ("en/index", "en/weights") if language.code != "en" and "en" in config.languages else ()
    dataset = language.datasets[name]

    def build(work: Work) -> Facts:
        from liel_assets.evaluation.run import evaluate_dataset

        index, models = (work.inputs[key] for key in inputs)
        found = [work.inputs[key] for key in english_keys if key in work.inputs]
        english = (found[0], found[1]) if len(found) == 2 else None
        return evaluate_dataset(
            work.out, index=index, models=models, dataset=dataset, name=name, english=english
        )

    return Guarded(
        f"{language.code}/datasets/{name}",
        build,
        _SCORING,
        inputs,
        if_current=english_keys,
        settings=lambda: {"dataset": fingerprint_dataset(dataset)},
    ).node(f"Every model's scores on the dataset {name}.")


def bayes_search_node(language: Language, step: str, name: str) -> Node:
    """Stands in for the training step that would search on development pages."""
    index, dataset = f"{language.code}/index", language.datasets[name]

    def build(work: Work) -> Facts:
        from liel_assets.evaluation.benchmark import Benchmark
        from liel_assets.evaluation.datasets import read_datasets
        from liel_assets.linking.linker import Linker
        from liel_assets.training.bayes import search_weights

        linker = Linker(work.inputs[index], work.out, "prior")
        splits = [Benchmark(split, linker) for split in read_datasets(dataset, name)]
        documents = [document for split in splits for document in split.training_documents()]
        search_weights(work.inputs[index], documents, work.out)
        return {"rows": sum(len(document["mentions"]) for document in documents), "dataset": name}

    return Guarded(
        f"{language.code}/{step}",
        build,
        (*_SCORING, "liel_assets.training.bayes"),
        (index,),
        settings=lambda: {"dataset": fingerprint_dataset(dataset)},
    ).node(f"The weights of `bayes-weighted` that score best on the dataset {name}.")


def study_node(config: Config) -> Node:
    languages = config.languages
    training = languages[config.train_on].settings if config.train_on in languages else Settings()

    def build(work: Work) -> Facts:
        from liel_assets.evaluation.study import StudyInput, run_study

        inputs = {}
        for lang, language in languages.items():
            index, models, held_out = (work.inputs[f"{lang}/{name}"] for name in _LINKER_PARTS)
            inputs[lang] = StudyInput(index, models, held_out, language.datasets)
        return run_study(
            work.out,
            languages=inputs,
            train_on=config.train_on,
            settings=training,
            progress=work.run.progress,
        )

    def settings() -> dict[str, object]:
        datasets = {
            f"{lang}/{name}": fingerprint_dataset(path)
            for lang, language in languages.items()
            for name, path in language.datasets.items()
        }
        return {"train_on": config.train_on, "sigma": training.sigma, "datasets": datasets}

    return Guarded(
        f"{SHARED}/study",
        build,
        ("liel_assets.evaluation.study",),
        tuple(f"{lang}/{name}" for lang in languages for name in _LINKER_PARTS),
        settings=settings,
    ).node("The transfer table and the ablation. It trains many models, so routine builds leave it out.")


def report_node(config: Config) -> Node:
    study = f"{SHARED}/study"
    evaluations = [
        f"{lang}/{name}"
        for lang, language in config.languages.items()
        for name in ("evaluation", *(f"datasets/{dataset}" for dataset in language.datasets))
    ]

    def build(work: Work) -> Facts:
        from liel_assets.evaluation.report import write_report

        present = [work.inputs[key] for key in evaluations if key in work.inputs]
        return write_report(work.out, evaluations=present, study=work.inputs.get(study))

    return Guarded(
        f"{SHARED}/report", build, ("liel_assets.evaluation.report",), if_current=(*evaluations, study)
    ).node("One HTML file with every evaluation that is up to date, and the study if that is.")

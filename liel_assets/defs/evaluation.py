"""The assets that score: held-out pages, the user's datasets, the report and the study."""

import os
from pathlib import Path

import dagster as dg

from liel_assets.build.task import Settings, Task
from liel_assets.compute.progress import Facts
from liel_assets.config.reading import Config
from liel_assets.defs.groups import Group
from liel_assets.defs.guard import Guard
from liel_assets.defs.project import STUDY
from liel_assets.errors import LielError

_LINKER_PARTS = ("index", "weights", "held_out")


def define_for_kb(kb: Group) -> list[dg.AssetsDefinition]:
    @kb.step(_LINKER_PARTS, training=True)
    def evaluation(task: Task) -> Facts:
        """Every model's scores on pages that fed no statistic and no training."""
        from liel_assets.evaluation.run import evaluate_held_out

        index, models, held_out = (task.inputs[name] for name in _LINKER_PARTS)
        return evaluate_held_out(task.out, index=index, models=models, held_out=held_out)

    return [evaluation, *(_define_dataset(kb, name) for name in kb.language.benchmarks)]


def _define_dataset(kb: Group, name: str) -> dg.AssetsDefinition:
    # TAC's entities are English ones, whatever the language of its documents.
    english = ["en/index", "en/weights"] if kb.name != "en" and "en" in kb.project.config.wikis else []
    deps = ["index", "weights", *(f"/{path}" for path in english)]

    @dg.asset(
        **kb.options(f"datasets/{name}", deps, function="_score_dataset", training=True),
        description=f"Every model's scores on the dataset {name}.",
    )
    def dataset(context: dg.AssetExecutionContext) -> dg.MaterializeResult:
        with kb.guard(context) as guard:
            if not (path := guard.language.datasets.get(name)):
                raise LielError(
                    f"{guard.config.home.config_file} no longer has {guard.path}. Reload the definitions."
                )
            settings = guard.settings(f"datasets/{name}")
            return guard.build(lambda task: _score_dataset(task, path, name), settings, if_current=english)

    return dataset


def define_for_home(shared: Group) -> list[dg.AssetsDefinition]:
    config = shared.project.config
    linkers = [f"/{lang}/{name}" for lang in config.wikis for name in _LINKER_PARTS]
    scores = [f"/{path}" for path in _evaluations(config)]

    address = os.environ.get("LIEL_REPORT_URL")  # set by `liel ui`
    opening = f"[Open the report]({address})" if address else f"`{config.home.report}`"

    @dg.asset(
        **shared.options("report", scores, function="_write_report", training=True),
        description=f"{opening}: one HTML file with every evaluation that is up to date, and the study if that is.",
    )
    def report(context: dg.AssetExecutionContext) -> dg.MaterializeResult:
        with shared.guard(context) as guard:
            return _write_report(guard)

    # It follows the report and adds itself to it. Were it an input, Dagster would warn of every run without it.
    @dg.asset(**shared.options("study", [*linkers, "report"], function="_run_study", training=True))
    def study(context: dg.AssetExecutionContext) -> dg.MaterializeResult:
        """The transfer table and the ablation. It trains many models, so routine builds leave it out."""
        with shared.guard(
            context, study.get_asset_spec().replace_attributes(deps=map(shared.key, linkers))
        ) as guard:
            result = _run_study(guard)
        with shared.guard(context, report.get_asset_spec()) as guard:
            context.log_event(dg.AssetObservation(report.key, metadata=_write_report(guard).metadata))
        return result

    return [report, study]


def _evaluations(config: Config) -> list[str]:
    return [
        f"{lang}/{name}"
        for lang, language in config.wikis.items()
        for name in ("evaluation", *(f"datasets/{dataset}" for dataset in language.benchmarks))
    ]


def _score_dataset(task: Task, path: Path, name: str) -> Facts:
    from liel_assets.evaluation.run import evaluate_dataset

    inputs = task.inputs
    english = (
        (inputs["en/index"], inputs["en/weights"]) if {"en/index", "en/weights"} <= set(inputs) else None
    )
    return evaluate_dataset(
        task.out, index=inputs["index"], models=inputs["weights"], dataset=path, name=name, english=english
    )


def _write_report(guard: Guard) -> dg.MaterializeResult:
    def write(task: Task) -> Facts:
        from liel_assets.evaluation.report import write_report

        evaluations = [folder for name, folder in task.inputs.items() if name != "study"]
        return write_report(task.out, evaluations=evaluations, study=task.inputs.get("study"))

    return guard.build(write, if_current=[*_evaluations(guard.config), STUDY])


def _run_study(guard: Guard) -> dg.MaterializeResult:
    languages, train_on = guard.config.wikis, guard.config.train_on
    settings = languages[train_on].settings if train_on in languages else Settings()

    def run(task: Task) -> Facts:
        from liel_assets.evaluation.study import StudyInput, run_study

        inputs = {}
        for lang, language in languages.items():
            index, models, held_out = (task.inputs[f"{lang}/{name}"] for name in _LINKER_PARTS)
            inputs[lang] = StudyInput(index, models, held_out, language.benchmarks)
        return run_study(
            task.out, languages=inputs, train_on=train_on, settings=settings, progress=guard.progress
        )

    datasets = {
        f"{lang}/{name}": path
        for lang, language in languages.items()
        for name, path in language.benchmarks.items()
    }
    return guard.build(run, {"train_on": train_on, "sigma": settings.sigma, "datasets": datasets})

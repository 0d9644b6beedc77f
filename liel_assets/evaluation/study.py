"""The costly tables, which train models again: transfer between languages, and the ablation."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from liel_assets.build.task import Settings
from liel_assets.compute.progress import Facts, Progress
from liel_assets.evaluation.benchmark import Benchmark
from liel_assets.evaluation.datasets import read_datasets
from liel_assets.evaluation.held_out import held_out_dataset
from liel_assets.evaluation.metrics import Tallies
from liel_assets.evaluation.stored import STUDY, write_results
from liel_assets.evaluation.summary import summarise
from liel_assets.linking.linker import Linker
from liel_assets.training.models import FEATURE_GROUPS, train_model


@dataclass(frozen=True)
class StudyInput:
    """One language's folders, and its benchmarks by name."""

    index: Path
    models: Path
    held_out: Path | None
    datasets: Mapping[str, Path] = field(default_factory=dict)


def run_study(
    out: Path,
    *,
    languages: Mapping[str, StudyInput],
    train_on: str,
    settings: Settings,
    progress: Progress = lambda message: None,
) -> Facts:
    """Train each model on each language, and on `train_on` without each feature group; score all on all."""
    study = _Study(out, languages, settings, progress)
    trials: list[dict[str, Any]] = []
    notes = [] if train_on in languages else [f"There is no ablation: {train_on} is not built."]
    for model, groups in FEATURE_GROUPS.items():
        for lang in languages:
            full = study.trial(model, lang)
            if full is None:
                notes.append(f"{lang} has too few held-out pages to train {model}.")
                continue
            trials.append(_record(model, lang, None, full, None))
            for group in groups if lang == train_on else ():
                if reduced := study.trial(model, lang, without=group):
                    trials.append(_record(model, lang, group, reduced, full))
    write_results(out / STUDY, {"train_on": train_on, "trials": trials, "notes": notes})
    facts: Facts = {"rows": len(trials)}
    return facts | {"note": " ".join(notes)} if notes else facts


_Trial = dict[tuple[str, str, bool], Tallies]
"""The accuracy of one set of weights, by language, dataset name, and whether that is the held-out pages."""


class _Study:
    def __init__(
        self, out: Path, languages: Mapping[str, StudyInput], settings: Settings, progress: Progress
    ) -> None:
        self._out, self._languages, self._settings, self._progress = out, languages, settings, progress
        linkers = {lang: Linker(each.index, each.models) for lang, each in languages.items()}
        self._benchmarks: dict[tuple[str, str, bool], Benchmark] = {}
        for lang, each in languages.items():
            pages = held_out_dataset(each.held_out)
            splits = [split for name, path in each.datasets.items() for split in read_datasets(path, name)]
            for dataset in ([pages] if pages else []) + splits:
                benchmark = Benchmark(dataset, linkers[lang], linkers.get("en"))
                self._benchmarks[lang, dataset.name, dataset is pages] = benchmark

    def trial(self, model: str, trained_on: str, without: str | None = None) -> _Trial | None:
        """Train and score one set of weights. None where there is too little to train on."""
        source = self._languages[trained_on]
        if source.held_out is None or not source.held_out.is_dir():
            return None
        self._progress(f"Training {model} on {trained_on}" + (f" without {without}" if without else ""))
        with TemporaryDirectory(dir=self._out) as folder:
            weights = Path(folder)
            train_model(model, source.index, source.held_out, weights, self._settings, without)
            # Without this file the linker would fall back on the shipped weights.
            if not (weights / f"{model}.json").exists():
                return None
            linkers = {lang: Linker(each.index, weights, model) for lang, each in self._languages.items()}
            return {
                key: benchmark.means(benchmark.link(linkers[key[0]], ranking_only=True)).accuracy()
                for key, benchmark in self._benchmarks.items()
            }


def _record(model: str, lang: str, without: str | None, trial: _Trial, full: _Trial | None) -> dict[str, Any]:
    datasets = [
        {
            **dict(zip(("lang", "name", "held_out"), key, strict=True)),
            "scores": summarise(tallies, ("all features", full[key]) if full else None),
        }
        for key, tallies in trial.items()
    ]
    return {"model": model, "trained_on": lang, "without": without, "datasets": datasets}

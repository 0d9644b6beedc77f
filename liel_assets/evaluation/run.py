"""The routine evaluation that every rebuild runs, and whose results the report shows."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from liel_assets.compute.progress import Facts
from liel_assets.evaluation.benchmark import Benchmark
from liel_assets.evaluation.causes import errors_by_cause
from liel_assets.evaluation.datasets import read_datasets
from liel_assets.evaluation.gold import Dataset
from liel_assets.evaluation.held_out import TOO_SMALL, held_out_dataset
from liel_assets.evaluation.models import notes_on, run_models
from liel_assets.evaluation.robustness import robustness
from liel_assets.evaluation.stored import EVALUATION, write_results
from liel_assets.evaluation.summary import DEFAULT_MODEL, summarise
from liel_assets.linking.linker import BAYES_ROWS, MODELS, Linker
from liel_assets.linking.weights import learnt_weights, weights_in_words
from liel_assets.store.index import Index

_PLOTTED = (
    "accuracy",
    "in_kb_accuracy",
    "candidate_recall",
    "bot_f1",
    "b3plus_f1",
    "calibration_error",
    "link_f1",
)
_TRAINED = ("joint", "liel", "bayes-weighted")


def evaluate_held_out(out: Path, *, index: Path, models: Path, held_out: Path) -> Facts:
    """Score every model on a language's held-out test pages, into the folder `out`."""
    dataset = held_out_dataset(held_out)
    facts = _evaluate(out, [dataset] if dataset else [], index, models, held_out=True)
    return facts if dataset else {**facts, "note": TOO_SMALL}


def evaluate_dataset(
    out: Path,
    *,
    index: Path,
    models: Path,
    dataset: Path,
    name: str,
    english: tuple[Path, Path] | None = None,
) -> Facts:
    """Score every model on a benchmark, into the folder `out`. The facts are those of its last split.

    `english` is the index and the models of the English KB, which only TAC in another language needs.
    """
    return _evaluate(out, read_datasets(dataset, name), index, models, held_out=False, english=english)


def _evaluate(
    out: Path,
    datasets: Sequence[Dataset],
    index: Path,
    models: Path,
    *,
    held_out: bool,
    english: tuple[Path, Path] | None = None,
) -> Facts:
    linker = Linker(index, models, DEFAULT_MODEL)
    benchmarks = [Benchmark(each, linker, english and Linker(*english)) for each in datasets]
    results = [_results(each, index, models, held_out) for each in benchmarks]
    language = {
        "lang": linker.kb,
        "kb": linker.size | {"typed_share": Index(index).types.typed_share()},
        "weights": {model: learnt_weights(models, model) for model in _TRAINED},
        "weights_from": weights_in_words(models),
    }
    write_results(out / EVALUATION, {**language, "datasets": results})
    if not results:
        return {"rows": 0}
    last = results[-1]
    facts: Facts = {name: last["counts"][name] for name in ("missing_mentions", "broken_spans")}
    for model, result in last["models"].items():
        facts |= {f"{model}/{name}": result["scores"][name] for name in _PLOTTED if name in result["scores"]}
    return {"rows": last["counts"]["mentions"], **facts}


def _results(benchmark: Benchmark, index: Path, models: Path, held_out: bool) -> dict[str, Any]:
    # The others are tested against the first.
    linkers = [Linker(index, models, model) for model in dict.fromkeys([DEFAULT_MODEL, *MODELS])]
    runs = list(run_models(benchmark, linkers, detect=[DEFAULT_MODEL], lower_cased=not held_out))
    by_model = {
        run.model: {
            "scores": run.scores,
            "reliability": run.reliability,
            "errors": errors_by_cause(benchmark, run.outcomes),
        }
        for run in sorted(runs, key=lambda run: MODELS.index(run.model))
    }
    known = {run.model: run.outcomes for run in runs}
    bayes_rows = {}
    for model, label in BAYES_ROWS.items():
        outcomes = known.get(model) or benchmark.link(Linker(index, models, model), ranking_only=True)
        bayes_rows[label] = summarise(benchmark.means(outcomes).accuracy())
    return {
        "name": benchmark.dataset.name,
        "held_out": held_out,
        "counts": benchmark.counts(),
        "notes": notes_on(benchmark),
        "models": by_model,
        "bayes_rows": bayes_rows,
        "robustness": None if benchmark.is_tac else robustness(benchmark, linkers[0]),
    }

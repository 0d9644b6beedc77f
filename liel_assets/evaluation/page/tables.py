"""The report's tables of figures, all in one shape."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from liel_assets.evaluation.page.results import Record, Results, by_language
from liel_assets.evaluation.summary import DEFAULT_MODEL, Scores, shown_interval
from liel_assets.text.rewrites import REWRITES

SIGNIFICANT = 0.05


@dataclass(frozen=True)
class Cell:
    """`change` is +1 or -1 where the paired test finds the figure above or below its baseline."""

    value: float
    interval: Sequence[float] | None = None
    change: int = 0
    p_value: float | None = None


@dataclass(frozen=True)
class Row:
    group: str
    label: str
    cells: Sequence[Cell | None]
    is_mean: bool = False

    @property
    def highest(self) -> float | None:
        return max((cell.value for cell in self.cells if cell), default=None)


@dataclass(frozen=True)
class ScoreTable:
    columns: Sequence[str]
    rows: Sequence[Row]


Column = Callable[[Record], Cell | None]


def cell(scores: Scores, metric: str, *, tested: bool = True) -> Cell | None:
    if metric not in scores:
        return None
    value, interval = scores[metric], shown_interval(scores, metric)
    test = scores.get("comparisons", {}).get(metric) if tested else None
    if test is None:
        return Cell(value, interval)
    direction = 1 if test["difference"] > 0 else -1
    return Cell(value, interval, direction if test["p_value"] < SIGNIFICANT else 0, test["p_value"])


def by_dataset(datasets: Sequence[Record], columns: Mapping[str, Column]) -> ScoreTable:
    """A row for each dataset, and for the mean of each language's, without its held-out pages."""
    rows = []
    for lang, members in by_language(datasets):
        averaged = []
        for dataset in members:
            row = Row(lang, dataset["name"], [column(dataset) for column in columns.values()])
            if any(row.cells):
                rows.append(row)
                averaged += [] if dataset["held_out"] else [row]
        if len(averaged) > 1:
            means = [_mean(cells) for cells in zip(*(row.cells for row in averaged), strict=True)]
            rows.append(Row(lang, f"mean of {len(averaged)} datasets", means, is_mean=True))
    filled = [place for place in range(len(columns)) if any(row.cells[place] for row in rows)]
    labels = list(columns)
    return ScoreTable(
        [labels[at] for at in filled], [replace(row, cells=[row.cells[at] for at in filled]) for row in rows]
    )


def by_model(results: Results, metric: str) -> ScoreTable:
    def column(model: str) -> Column:
        return lambda dataset: cell(dataset["models"][model]["scores"], metric)

    return by_dataset(results.datasets, {model: column(model) for model in results.models})


def by_metric(results: Results, metrics: Mapping[str, str]) -> ScoreTable:
    """Several figures of the default model; `metrics` maps each column's heading to its metric."""

    def column(metric: str) -> Column:
        return lambda dataset: cell(dataset["models"][DEFAULT_MODEL]["scores"], metric, tested=False)

    return by_dataset(results.datasets, {label: column(metric) for label, metric in metrics.items()})


def bayes_rows(results: Results) -> ScoreTable:
    """Barrena's table 1, turned so that any number of datasets fits."""

    def column(label: str) -> Column:
        return lambda dataset: cell(dataset["bayes_rows"][label], "in_kb_accuracy")

    return by_dataset(results.datasets, {label: column(label) for label in results.datasets[0]["bayes_rows"]})


def robustness(results: Results) -> ScoreTable:
    def column(kind: str) -> Column:
        def share(dataset: Record) -> Cell | None:
            counts = dataset.get("robustness")
            return Cell(counts["kept"][kind] / counts["right"]) if counts and counts["right"] else None

        return share

    return by_dataset(results.datasets, {kind[0].upper() + kind[1:]: column(kind) for kind in REWRITES})


def transfer(trials: Sequence[Record], model: str) -> ScoreTable:
    """A column for each training language."""
    full = [each for each in trials if each["model"] == model and each["without"] is None]
    return _by_trial({f"trained on {each['trained_on']}": each for each in full})


def ablation(trials: Sequence[Record], model: str, train_on: str) -> ScoreTable:
    """A column for all features, and one for each group left out."""
    chosen = [each for each in trials if each["model"] == model and each["trained_on"] == train_on]
    labels = [f"without {each['without']}" if each["without"] else "all features" for each in chosen]
    return _by_trial(dict(zip(labels, chosen, strict=True)) if len(chosen) > 1 else {})


def _by_trial(trials: Mapping[str, Record]) -> ScoreTable:
    def column(trial: Record) -> Column:
        scores = {_identity(each): each["scores"] for each in trial["datasets"]}
        return lambda dataset: cell(scores[_identity(dataset)], "in_kb_accuracy")

    datasets: list[Record] = next((trial["datasets"] for trial in trials.values()), [])
    return by_dataset(datasets, {label: column(trial) for label, trial in trials.items()})


def _identity(dataset: Record) -> tuple[str, str, bool]:
    return dataset["lang"], dataset["name"], dataset["held_out"]


def _mean(cells: Sequence[Cell | None]) -> Cell | None:
    """None unless every dataset has the figure, so that all of a row's means cover the same datasets."""
    return Cell(fmean(each.value for each in cells if each)) if all(cells) else None

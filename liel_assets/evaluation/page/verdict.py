"""What the figures come to, for a reader who looks no further."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import dist
from statistics import fmean

from liel_assets.evaluation.page.results import Record, Results, by_language
from liel_assets.evaluation.page.tables import cell
from liel_assets.evaluation.summary import DEFAULT_MODEL, shown_interval

_METRIC = "in_kb_accuracy"


@dataclass(frozen=True)
class Accuracy:
    """The default model's mean over some datasets of one language. With too few cases it has no interval."""

    value: float
    interval: tuple[float, float] | None
    names: Sequence[str]
    mentions: int
    documents: int
    held_out: bool


@dataclass(frozen=True)
class Rival:
    """The datasets on which the paired test finds the default `better` or `worse` than this model."""

    model: str
    tested: int
    better: Sequence[str]
    worse: Sequence[str]


def accuracies(results: Results) -> Iterator[tuple[str, list[Accuracy]]]:
    """For each language: on its datasets, and on its held-out pages. One too small to judge by joins no mean."""
    for lang, datasets in by_language([each for each in results.datasets if _METRIC in _scores(each)]):
        pooled = [each for each in datasets if not each["held_out"] and _interval(each)]
        apart = [each for each in datasets if each["held_out"] or not _interval(each)]
        groups = [pooled, *([each] for each in sorted(apart, key=lambda each: each["held_out"]))]
        yield lang, [_accuracy(group) for group in groups if group]


def rivals(results: Results) -> list[Rival]:
    found = []
    for model in results.models:
        cells = [
            (f"{each['lang']} {each['name']}", cell(_scores(each, model), _METRIC))
            for each in results.datasets
            if _scores(each, model).get("against") == DEFAULT_MODEL
        ]
        if changes := [(name, each.change) for name, each in cells if each]:
            better, worse = ([name for name, change in changes if change == sign] for sign in (-1, 1))
            found.append(Rival(model, len(changes), better, worse))
    return found


def _scores(dataset: Record, model: str = DEFAULT_MODEL) -> Record:
    return dataset["models"][model]["scores"]


def _interval(dataset: Record) -> list[float] | None:
    return shown_interval(_scores(dataset), _METRIC)


def _accuracy(datasets: Sequence[Record]) -> Accuracy:
    values = [_scores(each)[_METRIC] for each in datasets]
    intervals = [interval for each in datasets if (interval := _interval(each))]
    return Accuracy(
        fmean(values),
        interval_of_mean(values, intervals) if intervals else None,
        names=[each["name"] for each in datasets],
        mentions=sum(each["counts"]["mentions"] - each["counts"]["nil_mentions"] for each in datasets),
        documents=sum(each["counts"]["documents"] for each in datasets),
        held_out=datasets[0]["held_out"],
    )


def interval_of_mean(values: Sequence[float], intervals: Sequence[Sequence[float]]) -> tuple[float, float]:
    """The datasets are independent, so their margins add as squares, on each side."""
    below, above = (dist(values, ends) / len(values) for ends in zip(*intervals, strict=True))
    return fmean(values) - below, fmean(values) + above

"""What the figures come to, for a reader who looks no further."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

from liel_assets.evaluation.page.results import Record, Results, by_language
from liel_assets.evaluation.page.tables import cell
from liel_assets.evaluation.resampling import MIN_CASES
from liel_assets.evaluation.summary import DEFAULT_MODEL

_METRIC = "in_kb_accuracy"


@dataclass(frozen=True)
class Accuracy:
    """The default model's mean over some `datasets` of one language."""

    value: float
    datasets: int
    mentions: int
    held_out: bool

    @property
    def is_too_few(self) -> bool:
        return self.mentions < MIN_CASES


@dataclass(frozen=True)
class Rival:
    """The datasets on which the paired test finds the default `better` or `worse` than this model."""

    model: str
    tested: int
    better: Sequence[str]
    worse: Sequence[str]


def accuracies(results: Results) -> Iterator[tuple[str, list[Accuracy]]]:
    """For each language: on its benchmarks, and on its held-out pages."""
    scored = [each for each in results.datasets if _METRIC in _scores(each, DEFAULT_MODEL)]
    for lang, datasets in by_language(scored):
        groups = ([each for each in datasets if each["held_out"] == held_out] for held_out in (False, True))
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


def _scores(dataset: Record, model: str) -> Record:
    return dataset["models"][model]["scores"]


def _accuracy(datasets: Sequence[Record]) -> Accuracy:
    value = fmean(_scores(each, DEFAULT_MODEL)[_METRIC] for each in datasets)
    mentions = sum(each["counts"]["mentions"] - each["counts"]["nil_mentions"] for each in datasets)
    return Accuracy(value, len(datasets), mentions, datasets[0]["held_out"])

"""Stored evaluations, arranged by language."""

from collections.abc import Iterator, Sequence
from typing import Any

Record = dict[str, Any]


class Results:
    """`languages` has each language's KB size and weights; each of `datasets` also names its `lang`."""

    def __init__(self, evaluations: Sequence[Record], study: Record | None) -> None:
        self.languages = {each["lang"]: each for each in evaluations}
        order = list(self.languages)
        datasets = [{**dataset, "lang": each["lang"]} for each in evaluations for dataset in each["datasets"]]
        self.datasets = sorted(datasets, key=lambda each: (order.index(each["lang"]), not each["held_out"]))
        self.models = list(dict.fromkeys(model for each in datasets for model in each["models"]))
        self.study = study
        tested = (result["scores"] for each in datasets for result in each["models"].values())
        self.baseline = next((scores["against"] for scores in tested if "against" in scores), None)


def by_language(datasets: Sequence[Record]) -> Iterator[tuple[str, list[Record]]]:
    for lang in dict.fromkeys(each["lang"] for each in datasets):
        yield lang, [each for each in datasets if each["lang"] == lang]

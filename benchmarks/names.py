"""Typed names found by liel and by spaCy's small models, and what types cost liel in linking.

    python benchmarks/names.py --home data --spacy xx_ent_wiki_sm --spacy en_core_web_sm en-pud.jsonl es-news.jsonl

A dataset's name starts with its language. F1 is on exact span and type, over persons, organizations and places.
"""

import time
from collections.abc import Sequence
from pathlib import Path
from unittest.mock import patch

import click
import spacy
from markdown_table import Cell, Table
from one_core import one_core

from liel_assets import Linker
from liel_assets.evaluation.datasets import read_datasets
from liel_assets.evaluation.gold import Dataset, type_of_label
from liel_assets.evaluation.metrics import values
from liel_assets.evaluation.names import gold_names, name_tallies, type_tallies
from liel_assets.linking.sources import wiki


def spacy_f1(nlp: spacy.Language, dataset: Dataset) -> Cell:
    if nlp.lang not in ("xx", dataset.name.partition("-")[0]):
        return ""
    found = [
        [((each.start_char, each.end_char), type_of_label(each.label_)) for each in doc.ents]
        for doc in nlp.pipe(document.text for document in dataset.documents)
    ]
    return 100 * values(name_tallies(gold_names(dataset), found))["typed_f1"]


def added_by_types(linker: Linker, dataset: Dataset) -> float:
    """The processor time of typing over that of the rest of linking, in percent."""
    typing, mention_types = 0.0, wiki.mention_types

    def timed(*arguments):
        nonlocal typing
        started = time.process_time()
        types = mention_types(*arguments)
        typing += time.process_time() - started
        return types

    with one_core(), patch.object(wiki, "mention_types", timed):
        started = time.process_time()
        list(linker.link_many(document.text for document in dataset.documents))
        return 100 * typing / (time.process_time() - started - typing)


@click.command(help=__doc__)
@click.argument("paths", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--home", required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--spacy", "models", multiple=True, help="An installed spaCy model, or its folder.")
def main(paths: Sequence[Path], home: Path, models: Sequence[str]) -> None:
    datasets = [dataset for path in paths for dataset in read_datasets(path, need_links=False)]
    table = Table("Typed names", "", *(dataset.name for dataset in datasets))
    for model in models:
        nlp = spacy.load(model)
        table.add(f"spaCy `{nlp.lang}_{nlp.meta['name']}`, F1", *(spacy_f1(nlp, each) for each in datasets))
    linkers = [Linker.open(dataset.name.partition("-")[0], home) for dataset in datasets]
    scores = [values(type_tallies(*pair, detect=True)) for pair in zip(datasets, linkers, strict=True)]
    for label, metric in (
        ("F1", "typed_f1"),
        ("F1 on spans alone", "span_f1"),
        ("accuracy, spans given", "type_accuracy"),
    ):
        table.add(f"liel, {label}", *(100 * each[metric] for each in scores))
    table.add("Time that types add to linking, %", *map(added_by_types, linkers, datasets))


if __name__ == "__main__":
    main()

"""Accuracy, speed and scale of linking to the user's own entities.

python benchmarks/own_entities.py accuracy medic.csv --test ncbi-dev.jsonl --labels ncbi-train.jsonl
python benchmarks/own_entities.py unrelated --home data --entities medic.csv datasets/en-*.jsonl
python benchmarks/own_entities.py scale --home data articles.jsonl
"""

import csv
import json
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import Any

import click
import numpy as np
from commands import installed, median_seconds
from markdown_table import Table, note
from one_core import one_core, seconds_of_a_pass
from synthetic.words import phrases, zipf
from trigrams import TrigramLinker
from watched_build import GB, build

from liel_assets import Linker
from liel_assets.catalogue.entries import read_entries
from liel_assets.evaluation.benchmark import Benchmark
from liel_assets.evaluation.datasets import read_datasets
from liel_assets.evaluation.metrics import values
from liel_assets.store.release import current_release

FEW_DOCUMENTS = 50
NAMES_OF_AN_ENTRY = 3
_PATH = click.Path(exists=True, path_type=Path)
Documents = list[dict[str, Any]]


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@click.argument("entities", type=_PATH)
@click.option("--test", type=_PATH, required=True, help="JSON Lines whose mentions have an `entity_id`.")
@click.option("--labels", type=_PATH, required=True, help="The same, of other documents.")
def accuracy(entities: Path, test: Path, labels: Path) -> None:
    """A catalogue alone, without and with labels, against character trigrams."""
    documents = _read(test)
    gold = [
        (each["text"][at["start"] : at["end"]], at["entity_id"])
        for each in documents
        for at in each["mentions"]
    ]
    names, ids = zip(*gold, strict=True)
    table = Table(
        test.name,
        "Linker",
        "First candidate, %",
        "F1 from raw text",
        "Mentions a second",
        "Seconds to prepare",
    )
    with one_core():
        started = time.perf_counter()
        trigrams = TrigramLinker(read_entries([entities]))
        seconds = time.perf_counter() - started
        right = fmean(found == id for found, id in zip(trigrams.best_ids(names), ids, strict=True))
        table.add(
            "Trigrams", 100 * right, "", len(names) / seconds_of_a_pass(trigrams.best_ids, names), seconds
        )

    def add(name: str, linker: Linker, seconds: float) -> None:
        with one_core():
            rate = len(names) / seconds_of_a_pass(linker.link_many, documents)
        table.add(name, *_scores(linker, test, "in_kb_accuracy", "link_f1"), rate, seconds)

    command = [installed("liel"), "link", "--no-wiki", "--entities", entities]
    add("`--entities`", Linker.open(entities=entities, wiki=False), *median_seconds([command], 3, names[0]))
    with TemporaryDirectory() as folder:
        (few := Path(folder, "few.jsonl")).write_text(
            "\n".join(map(json.dumps, _read(labels)[:FEW_DOCUMENTS]))
        )
        for name, path in (("few", few), ("many", labels)):
            built = build(Path(folder), name, f"--entities={entities}", f"--labels={path}", "--no-wiki")
            add(f"`--labels`, {len(_read(path))} documents", Linker.open(name, folder), built.seconds)


@main.command()
@click.argument("datasets", nargs=-1, required=True, type=_PATH)
@click.option("--home", type=_PATH, required=True, help="With English built.")
@click.option("--entities", multiple=True, type=_PATH, help="Catalogues to try besides a generated one.")
def unrelated(datasets: Sequence[Path], home: Path, entities: Sequence[Path]) -> None:
    """What English benchmarks lose when a catalogue that has nothing to do with them is added."""
    table = Table(
        "Accuracy with NIL / F1 from raw text, %", "Catalogue", *(path.stem for path in datasets), "Mean"
    )
    with TemporaryDirectory() as folder:
        _generate(generated := Path(folder, "10000-generated.csv"), 10_000)
        for path in (None, generated, *entities):
            linker = Linker.open("en", home, entities=path)
            scores = [_scores(linker, dataset, "accuracy", "link_f1") for dataset in datasets]
            cells = (f"{given:.2f} / {found:.2f}" for given, found in (*scores, np.mean(scores, axis=0)))
            table.add(path.name if path else "None", *cells)


@main.command()
@click.argument("articles", type=_PATH)
@click.option("--home", type=_PATH, required=True, help="With English built.")
@click.option("--entries", default=1_000_000, show_default=True)
def scale(articles: Path, home: Path, entries: int) -> None:
    """Build a generated catalogue, and link English articles in which every other mention is one of its names."""
    with TemporaryDirectory() as folder:
        names = _generate(path := Path(folder, "generated.csv"), entries)
        built = build(Path(folder), "generated", f"--entities={path}")
        note(
            f"{entries:,} entries, {len(names):,} names: {built.seconds:.0f} s, {built.resident / GB:.2f} GB."
        )
        given = [_with_names(each, names, seed) for seed, each in enumerate(_read(articles))]
        texts = [each["text"] for each in given]
        wiki, own = current_release(home, "en"), current_release(Path(folder), "generated").own
        linkers = {
            "The wiki": Linker(wiki.index, wiki.models),
            "The catalogue": Linker(None, None, own=own),
            "Both": Linker(wiki.index, wiki.models, own=own),
        }
        mentions, words = (
            sum(len(each["mentions"]) for each in given),
            sum(len(text.split()) for text in texts),
        )
        table = Table("On one core", "Links to", "Given mentions a second", "Raw text, words a second")
        with one_core():
            for name, linker in linkers.items():
                seconds = [seconds_of_a_pass(linker.link_many, each) for each in (given, texts)]
                table.add(name, mentions / seconds[0], words / seconds[1])


def _read(path: Path) -> Documents:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def _scores(linker: Linker, dataset: Path, *metrics: str) -> list[float]:
    benchmark = Benchmark(read_datasets(dataset)[0], linker)
    tallies = benchmark.means(benchmark.link(linker, ranking_only=True)).accuracy()
    scores = values(tallies | benchmark.end_to_end(linker))
    return [100 * scores[metric] for metric in metrics]


def _generate(path: Path, entries: int) -> list[str]:
    """Names of two to four invented words, some common and most rare, and descriptions of eight."""
    random = np.random.default_rng(0)

    def draw(lengths: np.ndarray) -> Any:
        return phrases(zipf(random, int(lengths.sum()), max(entries, 100_000), shift=50) + 400, lengths)

    names = draw(random.integers(2, 5, NAMES_OF_AN_ENTRY * entries)).str.to_titlecase().to_list()
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(("id", "name", "aliases", "description"))
        for row, description in enumerate(draw(np.full(entries, 8))):
            name, *aliases = names[NAMES_OF_AN_ENTRY * row : NAMES_OF_AN_ENTRY * (row + 1)]
            writer.writerow((row, name, "|".join(aliases), description))
    return names


def _with_names(document: dict[str, Any], names: Sequence[str], seed: int) -> dict[str, Any]:
    """One in five of the names that are put in lacks a letter."""
    random, text, copied, mentions = np.random.default_rng(seed), "", 0, []
    for number, (start, end) in enumerate(
        sorted({(each["start"], each["end"]) for each in document["mentions"]})
    ):
        name = names[random.integers(len(names))] if number % 2 else document["text"][start:end]
        text += document["text"][copied:start] + (name := name[:2] + name[3:] if number % 10 == 9 else name)
        mentions.append({"start": len(text) - len(name), "end": len(text)})
        copied = end
    return {"text": text + document["text"][copied:], "mentions": mentions}


if __name__ == "__main__":
    main()

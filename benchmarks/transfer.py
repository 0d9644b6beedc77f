"""How much `joint` loses when its weights were trained on another knowledge base.

    python benchmarks/transfer.py --home whole --weights-from tenth datasets/en-*.jsonl

Scores each dataset, and the held-out test pages, with the English KB of `--home`: first with the weights
trained there, then with those trained in each other home. Every home must have been built with training.
"""

from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

import click
from markdown_table import Table

from liel_assets import Linker
from liel_assets.evaluation.benchmark import Benchmark
from liel_assets.evaluation.datasets import read_datasets
from liel_assets.evaluation.held_out import held_out_dataset
from liel_assets.evaluation.summary import summarise
from liel_assets.store.home import Home
from liel_assets.store.release import current_release

_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


@click.command(help=__doc__)
@click.argument("datasets", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--home", type=_FOLDER, required=True)
@click.option("--weights-from", type=_FOLDER, multiple=True, required=True)
def main(datasets: Sequence[Path], home: Path, weights_from: Sequence[Path]) -> None:
    release = current_release(home, "en")
    linker = Linker(release.index, release.models)
    gold = [dataset for path in datasets for dataset in read_datasets(path, path.stem)]
    if held_out := held_out_dataset(release.held_out):
        gold.append(held_out)
    benchmarks = [Benchmark(dataset, linker) for dataset in gold]
    table = Table(
        f"In-KB accuracy in {home}, %", "Trained in", *(each.name for each in gold), "Mean of the datasets"
    )
    for source in (home, *weights_from):
        # The training step's own output: a release may hold other weights, if those scored better.
        trained = Home(source).work / "en" / "model_joint"
        if not (trained / "joint.json").exists():
            raise click.ClickException(f"{source} has no trained joint model. Build it without --kb-only.")
        rival = Linker(release.index, trained)
        scores = [100 * _in_kb_accuracy(benchmark, rival) for benchmark in benchmarks]
        table.add(source.name, *scores, fmean(scores[: len(gold) - bool(held_out)]))


def _in_kb_accuracy(benchmark: Benchmark, linker: Linker) -> float:
    return summarise(benchmark.means(benchmark.link(linker, ranking_only=True)).accuracy())["in_kb_accuracy"]


if __name__ == "__main__":
    main()

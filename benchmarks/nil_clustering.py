"""Score NIL clustering against "one cluster a mention" and "same string".

    python benchmarks/nil_clustering.py en-reuters-128.jsonl en-kore50.jsonl

Gold datasets seldom say which NIL mentions belong together. So a seeded share of their entities is hidden: the
mentions of those become NIL mentions whose clusters are known, and B³+ F1 is taken over them alone.
"""

from collections.abc import Sequence
from pathlib import Path
from random import Random
from statistics import mean

import click

from liel_assets.documents import Document
from liel_assets.evaluation.datasets import read_datasets
from liel_assets.evaluation.gold import Dataset, GoldDocument
from liel_assets.evaluation.metrics import MentionTallies, Outcome, values
from liel_assets.linking.answers.cluster_ids import cluster_ids
from liel_assets.linking.answers.clustering import cluster_nils
from liel_assets.results import Link, LinkedDocument

METHODS = ("each alone", "same string", "liel")


def hide(document: GoldDocument, number: int, hidden: set[str]) -> tuple[LinkedDocument, list[str]]:
    """The mentions of hidden entities as the linker would return them, and their entities."""
    mentions = sorted(
        (each for each in document.mentions if each.entity in hidden and each.lies_in(document.text)),
        key=lambda each: each.span,
    )
    names = [document.text[each.start : each.end] for each in mentions]
    clusters = cluster_ids(Document(document.text, id=number), names)
    links = (
        Link(*each.span, name, None, None, None, 1.0, cluster)
        for each, name, cluster in zip(mentions, names, clusters, strict=True)
    )
    return LinkedDocument(links, number, document.text, ""), [str(each.entity) for each in mentions]


def b3plus(gold: Sequence[object], found: Sequence[object]) -> float:
    outcomes = [Outcome(0, None, None, repr(a), repr(b)) for a, b in zip(gold, found, strict=True)]
    return values(MentionTallies(outcomes, 1).b_cubed())["b3plus_f1"]


def scores(dataset: Dataset, share: float, seed: int) -> list[float]:
    """Each method's score within documents, and then across the collection."""
    entities = sorted({mention.entity for _, mention in dataset.mentions if mention.entity})
    hidden = set(Random(seed).sample(entities, max(1, round(share * len(entities)))))
    documents, golds = zip(*(hide(each, n, hidden) for n, each in enumerate(dataset.documents)), strict=True)
    gold = [entity for each in golds for entity in each]
    numbers, links = zip(*((each.id, link) for each in documents for link in each), strict=True)
    alone, strings = range(len(gold)), [link.text for link in links]
    within = (alone, list(zip(numbers, strings, strict=True)), [link.cluster for link in links])
    across = (alone, strings, [link.cluster for each in cluster_nils(documents) for link in each])
    gold_within = list(zip(numbers, gold, strict=True))
    return [b3plus(gold_within, found) for found in within] + [b3plus(gold, found) for found in across]


@click.command(help=__doc__)
@click.argument("datasets", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--share", default=0.3, show_default=True, help="The share of entities to hide.")
@click.option("--seeds", default=10, show_default=True, help="How many draws to average.")
def main(datasets: Sequence[Path], share: float, seeds: int) -> None:
    click.echo(f"{'':20}{'within documents':>39}{'across the collection':>39}")
    click.echo(f"{'':20}" + "".join(f"{method:>13}" for method in METHODS * 2))
    for dataset in (dataset for path in datasets for dataset in read_datasets(path)):
        draws = [scores(dataset, share, seed) for seed in range(seeds)]
        click.echo(
            f"{dataset.name:20}" + "".join(f"{100 * mean(each):13.1f}" for each in zip(*draws, strict=True))
        )


if __name__ == "__main__":
    main()

"""Train the shipped weights of `joint`, the mention detector and the model for catalogues.

    python benchmarks/shipped_weights.py plain crowded

They learn from every home at once. Each has a build of English, for which `--kb-only` is enough.
"""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from liel_assets.build.task import Task
from liel_assets.linking.sources.wiki import WikiSource
from liel_assets.linking.weights import SHIPPED, write_weights
from liel_assets.store.home import Home
from liel_assets.store.index import Index
from liel_assets.training.catalogues.model import fit_catalogue_model, stock_of
from liel_assets.training.catalogues.stock import Stock
from liel_assets.training.detector import fit_detector
from liel_assets.training.examples import Examples, make_examples, origin
from liel_assets.training.held_out import build_held_out
from liel_assets.training.joint import fit_joint

MODELS = ("joint", "detector", "catalogue")
_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


@click.command(help=__doc__)
@click.argument("homes", nargs=-1, required=True, type=_FOLDER)
@click.option("--out", type=_FOLDER, default=SHIPPED, help="Default: the package's own folder of weights.")
@click.option("--only", "models", type=click.Choice(MODELS), multiple=True, default=MODELS)
def main(homes: Sequence[Path], out: Path, models: Sequence[str]) -> None:
    works = [Home(home).work / "en" for home in homes]
    wikis = list(map(_examples_of, works))
    index, examples = wikis[0]
    source = origin(index, len(examples.pages))
    if "joint" in models:
        write_weights(out, "joint", fit_joint(wikis).to_json(), source)
    if "detector" in models:
        write_weights(out, "detector", fit_detector(wikis).to_json(), source)
    if "catalogue" in models:
        stocks = [_stock_of(work, its, out) for work, (_, its) in zip(works, wikis, strict=True)]
        model, _ = fit_catalogue_model(stocks, click.echo)
        write_weights(out, "catalogue", model.to_json(), origin(index, len(examples.repeats)))


def _stock_of(work: Path, examples: Examples, weights: Path) -> tuple[Stock, WikiSource]:
    wiki = WikiSource(work / "index", weights)
    with TemporaryDirectory() as scratch:
        return stock_of(wiki, examples, Task("en", Path(scratch), {"priors": work / "priors"})), wiki


def _examples_of(work: Path) -> tuple[Index, Examples]:
    index = Index(work / "index")
    with TemporaryDirectory() as held_out:
        inputs = {step: work / step for step in ("pages", "entities", "occurrences", "index")}
        build_held_out(Task("en", Path(held_out), inputs))
        return index, make_examples(index, Path(held_out))


if __name__ == "__main__":
    main()

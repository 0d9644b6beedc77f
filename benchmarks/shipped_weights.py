"""Train the shipped weights of `joint` and the mention detector.

    python benchmarks/shipped_weights.py plain crowded

They learn from every home at once. Each has a build of English, for which `--kb-only` is enough.
"""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from liel_assets.build.task import Task
from liel_assets.linking.weights import SHIPPED, write_weights
from liel_assets.store.home import Home
from liel_assets.store.index import Index
from liel_assets.training.detector import fit_detector
from liel_assets.training.examples import Examples, make_examples, origin
from liel_assets.training.held_out import build_held_out
from liel_assets.training.joint import fit_joint

_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


@click.command(help=__doc__)
@click.argument("homes", nargs=-1, required=True, type=_FOLDER)
@click.option("--out", type=_FOLDER, default=SHIPPED, help="Default: the package's own folder of weights.")
def main(homes: Sequence[Path], out: Path) -> None:
    wikis = [_examples_of(Home(home).work / "en") for home in homes]
    index, examples = wikis[0]
    source = origin(index, len(examples.pages))
    write_weights(out, "joint", fit_joint(wikis).to_json(), source)
    write_weights(out, "detector", fit_detector(wikis).to_json(), source)


def _examples_of(work: Path) -> tuple[Index, Examples]:
    index = Index(work / "index")
    with TemporaryDirectory() as held_out:
        inputs = {step: work / step for step in ("pages", "entities", "occurrences", "index")}
        build_held_out(Task("en", Path(held_out), inputs))
        return index, make_examples(index, Path(held_out))


if __name__ == "__main__":
    main()

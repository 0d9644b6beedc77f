"""Time liel and its peers side by side, on two cores, and print Markdown tables.

    python benchmarks/peers.py --wikis wikis --documents articles.jsonl --posts posts.jsonl

Needs Linux and liel's `benchmark` extra, and for `linking` spaCy's model xx_ent_wiki_sm.
Builds go to a temporary folder.
"""

import os
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import click
from commands import cold_start
from peers_building import (
    Builds,
    compare_build,
    compare_crowded,
    compare_idle,
    compare_languages,
    compare_training,
)

SECTIONS = ("build", "languages", "training", "idle", "linking", "cold")
CORES = 2

_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


@click.command(help=__doc__)
@click.option("--wikis", type=_FOLDER, help="Holds the folders en, es and zh, each an excerpt of a bz2 dump.")
@click.option("--crowded", type=_FOLDER, help="The English excerpt with more redirects, for `build` to add.")
@click.option(
    "--documents",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    multiple=True,
    help="English documents with mentions, in JSON Lines, to link in batches.",
)
@click.option(
    "--posts",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Short documents of the same kind, to link with a call for each.",
)
@click.option(
    "--spacy", default="xx_ent_wiki_sm", help="The model that finds names for spaCy, or its folder."
)
@click.option("--only", type=click.Choice(SECTIONS), multiple=True, help="Default: every section.")
@click.option("--home", type=_FOLDER, help="Link from this built home instead of building one.")
@click.option("--no-wikipedia2vec", is_flag=True, help="Leave out the slowest part of `build`.")
def main(
    wikis: Path | None,
    crowded: Path | None,
    documents: Sequence[Path],
    posts: Path | None,
    spacy: str,
    only: Sequence[str],
    home: Path | None,
    no_wikipedia2vec: bool,
) -> None:
    sections = set(only or SECTIONS)
    if not wikis and not (home and sections <= {"linking", "cold"}):
        raise click.UsageError("Give --wikis. Only `linking` and `cold` can do with --home instead.")
    if "linking" in sections and not documents:
        raise click.UsageError("`linking` needs --documents.")
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:CORES])

    with TemporaryDirectory() as scratch:
        builds = Builds(wikis or Path(), Path(scratch))
        if "build" in sections:
            compare_build(builds, with_wikipedia2vec=not no_wikipedia2vec)
            if crowded:
                compare_crowded(builds, crowded)
        if "languages" in sections:
            compare_languages(builds)
        if "training" in sections:
            compare_training(builds)
        if "idle" in sections:
            compare_idle(builds, trained="training" in sections)
        if "linking" in sections:
            from peers_linking import compare_linking  # only this section needs spaCy

            compare_linking(home or builds.home("en"), documents, posts, spacy)
        if "cold" in sections:
            cold_start(home or builds.home("en"))


if __name__ == "__main__":
    main()

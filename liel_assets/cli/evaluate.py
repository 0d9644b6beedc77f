"""`liel evaluate`"""

import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import click

from liel_assets.cli.options import home_option, json_option, with_options
from liel_assets.errors import LielError
from liel_assets.options import OpenOptions
from liel_assets.store.overwriting import refuse_overwriting
from liel_assets.store.release import AUTO, built_languages, current_release

if TYPE_CHECKING:
    from liel_assets.evaluation.benchmark import Benchmark
    from liel_assets.evaluation.gold import Dataset
    from liel_assets.evaluation.metrics import Tallies
    from liel_assets.linking.linker import Linker

_TUNED = "bayes-weighted"
_HEADING = (
    "{name}: {documents:,} documents, {mentions:,} mentions ({nil_mentions:,} NIL), "
    "{broken_spans:,} broken spans.\nThe KB lacks {missing_entities:,} gold entities. Their "
    '{missing_mentions:,} mentions count as errors; "covered gold" leaves them out.'
)
_TYPES_HEADING = (
    "{name}: {documents:,} documents, {mentions:,} names of persons, organizations and places, "
    "{broken_spans:,} broken spans."
)
_ENTITIES_HEADING = (
    "{name}: {documents:,} documents that list {entities:,} entities. "
    "The KB lacks {missing_entities:,} of those, which count as missed."
)


def _checked_encoding(context: click.Context, option: click.Parameter, name: str | None) -> str | None:
    try:
        "".encode(name or "utf-8")
    except LookupError:
        raise click.BadParameter(f"{name!r} is no text encoding. Give one such as latin-1.") from None
    return name


@click.command("evaluate")
@click.argument("paths", metavar="[DATASET]...", nargs=-1, type=click.Path(path_type=Path))
@click.option("--lang", help="A knowledge base, such as es.")
@with_options(OpenOptions)
@click.option(
    "--model",
    "models",
    multiple=True,
    metavar="NAME",
    help="Default: joint. Repeat it to test each later model against the first.",
)
@click.option("--detect", is_flag=True, help="Also find the mentions, and give end-to-end F1.")
@click.option(
    "--encoding", callback=_checked_encoding, help="Of a CoNLL file that is not UTF-8, such as latin-1."
)
@click.option("--tac-kb", type=click.Path(exists=True, path_type=Path), help="The XML of TAC's reference KB.")
@click.option(
    "--write-links",
    type=click.Path(file_okay=False, path_type=Path),
    help="A folder for a TAC link file of each TAC dataset and model.",
)
@click.option(
    "--tune",
    type=click.Path(path_type=Path),
    metavar="DATASET",
    help=f"Search the weights of {_TUNED} on this dataset, for this run only.",
)
@json_option
@home_option
def command(
    paths: tuple[Path, ...],
    lang: str | None,
    models: tuple[str, ...],
    detect: bool,
    encoding: str | None,
    tac_kb: Path | None,
    write_links: Path | None,
    tune: Path | None,
    as_json: bool,
    home: Path,
    **files: Any,
) -> None:
    """Score models on benchmarks, or with no DATASET on the language's held-out pages.

    A DATASET is a file or folder in JSON Lines, AIDA TSV, NIF Turtle, WNED or Ratinov XML, or TAC KBP format.
    FILE#testb picks one of AIDA's splits. Types are scored on CoNLL, IOB2 and JSON Lines that have them.
    Documents in JSON Lines that list all their "entities" give the precision and recall of raw text.
    """
    from liel_assets.evaluation.benchmark import Benchmark
    from liel_assets.evaluation.datasets import read_datasets
    from liel_assets.evaluation.formats.files import files_under
    from liel_assets.evaluation.formats.tac import kb_files
    from liel_assets.evaluation.held_out import held_out_dataset
    from liel_assets.evaluation.summary import DEFAULT_MODEL
    from liel_assets.linking.linker import Linker

    models = tuple(dict.fromkeys(models or [_TUNED if tune else DEFAULT_MODEL]))
    if tune and _TUNED not in models:
        raise click.UsageError(f"--tune needs --model {_TUNED}.")
    if (lang is None and files["wiki"]) or lang == AUTO:
        raise click.UsageError("Name one knowledge base with --lang. Only --no-wiki does without it.")
    if not paths and OpenOptions(**files) != OpenOptions():
        raise click.UsageError(
            "Held-out pages score the wiki alone. Name a DATASET to score your own files on."
        )
    if tune and not files["wiki"]:
        raise click.UsageError("--tune needs a wiki.")
    linkers = {model: Linker.open(lang, home, model, **files) for model in models}

    datasets = [
        dataset for path in paths for dataset in read_datasets(path, need_links=False, encoding=encoding)
    ]
    if not paths:
        release = current_release(home, lang or "").check()
        if (pages := held_out_dataset(release.held_out)) is None:
            raise LielError(
                f"{lang} has no held-out test pages: it is too small, was built with --kb-only, "
                "or was exported without --with-database."
            )
        datasets = [pages]
        linkers = {model: Linker(release.index, release.models, model, release.id) for model in models}
    if (tac_kb or write_links) and all(each.tac_kb is None for each in datasets):
        raise click.UsageError("--tac-kb and --write-links need a TAC dataset.")
    if write_links:
        inputs = [*paths, *filter(None, [tac_kb, tune]), *OpenOptions(**files).files]
        for dataset, model in product(datasets, models):
            refuse_overwriting(_links_file(write_links, dataset.name, model), inputs)

    linker = linkers[models[0]]
    english = cache(lambda: Linker.open("en", home) if "en" in built_languages(home) else None)

    def benchmark_of(dataset: "Dataset") -> Benchmark:
        if dataset.tac_kb is None:
            return Benchmark(dataset, linker)
        if tac_kb:
            dataset = replace(dataset, tac_kb=kb_files(files_under(tac_kb) if tac_kb.is_dir() else [tac_kb]))
        return Benchmark(dataset, linker, english())

    if tune:
        release = current_release(home, lang or "").check()
        linkers[_TUNED] = _tuned(
            release.index, release.id, [benchmark_of(each) for each in read_datasets(tune)]
        )
    for dataset in datasets:
        if dataset.has_links:
            _evaluate(benchmark_of(dataset), list(linkers.values()), detect, write_links, as_json)
        elif dataset.lists_entities:
            _evaluate_entities(dataset, list(linkers.values()), as_json)
        else:
            _evaluate_types(dataset, list(linkers.values()), detect, as_json)


def _links_file(folder: Path, dataset: str, model: str) -> Path:
    return folder / f"{dataset}.{model}.tab"


def _evaluate_types(dataset: "Dataset", linkers: Sequence["Linker"], detect: bool, as_json: bool) -> None:
    from liel_assets.evaluation.names import SCORED, type_tallies

    counts = {
        "documents": len(dataset.documents),
        "mentions": sum(mention.type in SCORED for _, mention in dataset.mentions),
        "broken_spans": sum(mention.is_broken(document.text) for document, mention in dataset.mentions),
    }
    if not counts["mentions"]:
        raise LielError(f"{dataset.name} labels no person, organization or place, as PER, ORG and LOC do.")
    tallies_of = partial(type_tallies, dataset, detect=detect)
    _print_scores(dataset, linkers, tallies_of, counts, None if as_json else _TYPES_HEADING)


def _evaluate_entities(dataset: "Dataset", linkers: Sequence["Linker"], as_json: bool) -> None:
    from liel_assets.evaluation.listed import ListedEntities

    listed = ListedEntities(dataset, linkers[0])
    if not (counts := listed.counts())["entities"]:
        raise LielError(f"{dataset.name} lists no entity with a title or an own id.")
    _print_scores(dataset, linkers, listed.tallies, counts, None if as_json else _ENTITIES_HEADING)


def _print_scores(
    dataset: "Dataset",
    linkers: Sequence["Linker"],
    tallies_of: Callable[["Linker"], "Tallies"],
    counts: dict[str, int],
    heading: str | None,
) -> None:
    """A table under the heading, or without one a line of JSON for each linker."""
    from liel_assets.evaluation.summary import as_table, summarise

    for note in dataset.notes:
        click.echo(f"{dataset.name}: {note}", err=True)
    columns, baseline = {}, None
    for linker in linkers:
        tallies = tallies_of(linker)
        columns[linker.model] = scores = summarise(tallies, baseline)
        baseline = baseline or (linker.model, tallies)
        if heading is None:
            subject = {
                "dataset": dataset.name,
                "model": linker.model,
                "lang": linker.lang,
                "release": linker.release,
            }
            click.echo(json.dumps(subject | counts | scores))
    if heading:
        click.echo(heading.format(name=dataset.name, **counts))
        click.echo(as_table(columns) + "\n")


def _tuned(index: Path, release: str, benchmarks: Sequence["Benchmark"]) -> "Linker":
    from liel_assets.linking.linker import Linker
    from liel_assets.linking.weights import learnt_weights
    from liel_assets.training.bayes import search_weights

    with TemporaryDirectory() as name:
        folder = Path(name)
        search_weights(
            index, [each for benchmark in benchmarks for each in benchmark.training_documents()], folder
        )
        if not (folder / f"{_TUNED}.json").exists():
            raise LielError("The dataset given to --tune has too few mentions of entities in the KB.")
        weights = ", ".join(f"{name} = {value:g}" for name, value in learnt_weights(folder, _TUNED).items())
        click.echo(f"Tuned {_TUNED}: {weights}", err=True)
        return Linker(index, folder, _TUNED, release)


def _evaluate(
    benchmark: "Benchmark", linkers: Sequence["Linker"], detect: bool, write_links: Path | None, as_json: bool
) -> None:
    from liel_assets.evaluation.formats import tac_links
    from liel_assets.evaluation.models import notes_on, run_models
    from liel_assets.evaluation.summary import as_table

    name, counts, linker = benchmark.dataset.name, benchmark.counts(), benchmark.linker
    notes = notes_on(benchmark)
    if detect and benchmark.is_tac:
        notes.append("TAC marks only its queries, so it has no end-to-end F1.")
    for note in notes:
        click.echo(f"{name}: {note}", err=True)
    columns = {}
    for run in run_models(benchmark, linkers, detect=[each.model for each in linkers] if detect else ()):
        columns[run.model] = run.scores
        if write_links and benchmark.is_tac:
            write_links.mkdir(parents=True, exist_ok=True)
            queries = [str(mention.query) for _, mention in benchmark.dataset.mentions]
            tac_links.write_links(_links_file(write_links, name, run.model), queries, run.outcomes)
        if as_json:
            subject = {"dataset": name, "model": run.model, "lang": linker.lang, "release": linker.release}
            click.echo(json.dumps(subject | counts | run.scores))
    if not as_json:
        click.echo(_HEADING.format(name=name, **counts))
        click.echo(as_table(columns) + "\n")

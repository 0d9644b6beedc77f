"""`liel link`: link files and pipes."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any, BinaryIO

import click

from liel_assets.cli.batches import DOCUMENTS, READABLE, ROWS, Batch, Output, Work, size_of
from liel_assets.cli.options import home_option, with_options
from liel_assets.cli.streaming import MAX_DEFAULT_JOBS, link_stream
from liel_assets.errors import LielError
from liel_assets.linking.linker import MODELS, AutoLinker, Linker
from liel_assets.options import LinkOptions, OpenOptions, among
from liel_assets.store.whole_files import whole_file
from liel_assets.tables import inputs
from liel_assets.tables.files import Tables, TextTables
from liel_assets.tables.reading import MissingColumnError, is_json_lines, is_table
from liel_assets.tables.writing import JSON_LINES, output_format, row_writer

_MAX_ERRORS_SHOWN = 10

files_argument = click.argument(
    "files", nargs=-1, metavar="[FILE]...", type=click.Path(exists=True, allow_dash=True)
)


output_option = click.option(
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write a .csv, .tsv, .parquet or .jsonl file.",
)
jobs_option = click.option(
    "--jobs",
    type=click.IntRange(1),
    metavar="N",
    help=f"Processes for large input. Default: one a core, at most {MAX_DEFAULT_JOBS}.",
)


def linker_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """The options that `open_linker` reads."""
    options = (
        home_option,
        click.option("--lang", help="A knowledge base, such as es, or auto for each text's language."),
        click.option(
            "--release",
            metavar="RELEASE",
            help="A release that `liel status` lists. Default: the current one.",
        ),
        with_options(OpenOptions),
        click.option("--model", type=click.Choice(MODELS), default="joint", show_default=True),
    )
    for option in reversed(options):
        command = option(command)
    return command


def open_linker(given: Mapping[str, Any]) -> Linker:
    if given["lang"] is None and given["wiki"]:
        raise click.UsageError("Missing option '--lang'. Only --no-wiki does without it.")
    chosen = {name: given[name] for name in ("lang", "home", "model", "release")}
    linker = Linker.open(**chosen, **among(OpenOptions, given))
    _warn_without_titles(linker, given.get("titles_in"))
    return linker


@click.command("link")
@linker_options
@with_options(LinkOptions)
@click.option("--jsonl", is_flag=True, help="Read and write JSON Lines, one document a line.")
@click.option("--column", metavar="NAME", help="The column of a table to link. Default: text.")
@click.option(
    "--id-column", metavar="NAME", help="The column that tells rows apart. Default: id, if there is one."
)
@click.option(
    "--keep", multiple=True, metavar="NAME", help="A column to repeat beside each link. Repeatable."
)
@output_option
@jobs_option
@files_argument
def command(
    jsonl: bool,
    column: str | None,
    id_column: str | None,
    keep: tuple[str, ...],
    output: Path | None,
    jobs: int | None,
    files: tuple[str, ...],
    **given: Any,
) -> None:
    """Link the names in text to Wikipedia, and to your own entities.

    Each FILE, or else standard input, is one document of UTF-8 text. A .jsonl file holds a document a line. A
    CSV, TSV, Excel or Parquet file, or a folder of Parquet parts, is a table, and gives one row for each link.
    On a terminal the links are printed to be read, elsewhere as JSON Lines.
    """
    opening, options = among(OpenOptions, given), among(LinkOptions, given)
    files = files or (inputs.STANDARD_INPUT,)
    suffix = output_format(output, [*files, "/dev/stdin", *OpenOptions(**opening).files])
    # Before waiting for input: the release may be pruned meanwhile.
    linker = open_linker(given)
    if files == (inputs.STANDARD_INPUT,) and sys.stdin.isatty():
        click.echo("Type the text, then Ctrl-D on a line of its own.", err=True)

    with ExitStack() as stack:
        batches: Iterable[Batch]
        if are_tables := bool(column or id_column or keep) or _all_or_none(files, is_table, "tables"):
            batches = _tables(
                {stack.enter_context(inputs.seekable(file)): file for file in files}, column, id_column, keep
            )
        elif jsonl or _all_or_none(files, is_json_lines, "JSON Lines"):
            batches = inputs.line_batches(files)
        else:
            batches = inputs.text_batches(files)
        shape = ROWS if are_tables or suffix != JSON_LINES else DOCUMENTS
        if not output and not jsonl and sys.stdout.isatty():
            shape = READABLE
        stream = stack.enter_context(whole_file(output)) if output else sys.stdout.buffer
        writer = _Writer(stream, stack.enter_context(row_writer(stream, suffix, linker.fields)), shape)
        if output and sys.stderr.isatty():
            batches = with_progress(batches, files, "Linking")
        work = Work(options, shape)
        link_stream(linker, work, batches, writer.write, jobs)
        if shape == ROWS and not are_tables:
            writer.write(work(linker, []))  # the columns, should there have been no document
        if shape == ROWS and output:
            writer.check(f" {output} was not written.")  # rows have no place for an error record
    writer.check()
    if writer.foreign:
        click.echo(f"Texts in none of the built languages, and so not linked: {writer.foreign:,}.", err=True)


class _Writer:
    """Writes each batch's output, and counts what was not linked."""

    def __init__(self, stream: BinaryIO, write_rows: Callable[[Any], None], shape: str) -> None:
        self._stream, self._write_rows, self._shape = stream, write_rows, shape
        self.refused = self.foreign = 0

    def write(self, output: Output) -> None:
        if not isinstance(output.data, bytes):
            self._write_rows(output.data)
        elif self._shape == READABLE:
            click.echo(output.data.decode(), nl=False, color=not os.environ.get("NO_COLOR"))
        else:
            self._stream.write(output.data)
            self._stream.flush()
        for message in output.errors[: max(_MAX_ERRORS_SHOWN - self.refused, 0)]:
            click.echo(message, err=True)
        self.refused += len(output.errors)
        self.foreign += output.foreign

    def check(self, consequence: str = "") -> None:
        if self.refused:
            raise LielError(
                f"{self.refused:,} document{'s' * (self.refused > 1)} could not be linked.{consequence}"
            )


def _warn_without_titles(linker: Linker, lang: str | None) -> None:
    for each in linker.linkers.values() if isinstance(linker, AutoLinker) else [linker]:
        if lang not in (None, each.lang, *each.other_languages):
            click.echo(
                f"{each.kb} knows no titles in {lang}: its dump had no language links to it.", err=True
            )


def _all_or_none(files: Sequence[str], is_of_kind: Callable[[str], bool], kind: str) -> bool:
    others = [file for file in files if not is_of_kind(file)]
    if 0 < len(others) < len(files):
        raise LielError(f"Some of the files are {kind}, but {others[0]} is not. Link each kind by itself.")
    return not others


def _tables(
    files: dict[Path, str], column: str | None, id_column: str | None, keep: Sequence[str]
) -> TextTables:
    try:
        return TextTables(
            files if len(files) > 1 else dict.fromkeys(files), column or "text", id_column, keep
        )
    except MissingColumnError as error:
        if column is None and "'text'" in error.args[2].partition(".")[0]:
            raise LielError(f"{error} Name the one to link with --column.") from None
        raise


def with_progress(batches: Iterable[Batch], files: Sequence[str], label: str) -> Iterator[Batch]:
    sizes = (Path(file).stat().st_size for file in files if file != inputs.STANDARD_INPUT)
    total = batches.size if isinstance(batches, Tables) else sum(sizes)
    with click.progressbar(length=total, label=label, file=sys.stderr, hidden=not total) as bar:
        for batch in batches:
            yield batch
            bar.update(batches.bytes_read - bar.pos if isinstance(batches, Tables) else size_of(batch))
        bar.update(total - bar.pos)

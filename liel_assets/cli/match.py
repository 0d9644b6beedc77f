"""`liel match`: match a column of names."""

import sys
from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

import click

from liel_assets.cli.batches import Batch, Output
from liel_assets.cli.link import jobs_option, linker_options, open_linker, output_option, with_progress
from liel_assets.cli.options import with_options
from liel_assets.cli.streaming import link_stream
from liel_assets.compute.progress import occasionally
from liel_assets.linking.linker import Linker
from liel_assets.options import ONLY_FOR_TEXTS, LinkOptions, OpenOptions, among
from liel_assets.store.release import AUTO
from liel_assets.store.whole_files import whole_file
from liel_assets.tables import inputs
from liel_assets.tables.match_rows import CellRows, CellTable, match_columns
from liel_assets.tables.writing import output_format, row_writer

_SECONDS_BETWEEN_LINES = 10


@click.command("match")
@click.option("--column", required=True, metavar="NAME", help="The column of names.")
@click.option(
    "--context", multiple=True, metavar="NAME", help="A column that tells namesakes apart. Repeatable."
)
@linker_options
@with_options(LinkOptions, without=ONLY_FOR_TEXTS)
@output_option
@jobs_option
@click.argument("table", type=click.Path(exists=True, allow_dash=True), default=inputs.STANDARD_INPUT)
def command(
    column: str, context: tuple[str, ...], output: Path | None, jobs: int | None, table: str, **given: Any
) -> None:
    """Match a column of names to Wikipedia, and to your own entities.

    TABLE, or else standard input, is CSV, TSV, Excel, Parquet or JSON Lines. Each row comes out once, in order, with
    all its columns and then its entity's, which are empty where nothing fits.
    """
    options = among(LinkOptions, given)
    suffix = output_format(output, [table, "/dev/stdin", *OpenOptions(**among(OpenOptions, given)).files])
    linker, counts = open_linker(given), Counter[str]()
    with_kb = linker.kb == AUTO
    report = occasionally(partial(click.echo, err=True), _SECONDS_BETWEEN_LINES)
    with ExitStack() as stack:
        batches: Iterable[Batch] = CellTable(
            stack.enter_context(inputs.seekable(table)), column, context, with_kb
        )
        stream = stack.enter_context(whole_file(output)) if output else sys.stdout.buffer
        added = match_columns(options, linker.fields, with_kb)
        write_rows = stack.enter_context(row_writer(stream, suffix, linker.fields, added))
        if sys.stderr.isatty() and (output or not sys.stdout.isatty()):
            batches = with_progress(batches, [], "Matching")

        def write(matches: Output) -> None:
            assert isinstance(matches.data, Mapping)
            write_rows(matches.data)
            titles = matches.data["title"]
            counts.update(rows=len(titles), unmatched=titles.count(None), foreign=matches.foreign)
            if not sys.stderr.isatty():
                report(f"So far, {_counted(counts)}")

        link_stream(linker, partial(_match, options), batches, write, jobs)
    if counts["foreign"]:
        click.echo(f"Rows in none of the built languages, and so unmatched: {counts['foreign']:,}.", err=True)
    click.echo(_counted(counts), err=True)


def _match(options: Mapping[str, Any], linker: Linker, batch: Batch) -> Output:
    assert isinstance(batch, CellRows)
    columns, matches = batch.answered(linker, options)
    return Output(columns, matches.foreign)


def _counted(counts: Mapping[str, int]) -> str:
    rows, unmatched = counts["rows"], counts["unmatched"]
    return f"{rows:,} row{'s' * (rows != 1)}: {rows - unmatched:,} matched, {unmatched:,} unmatched."

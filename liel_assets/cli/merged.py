"""`liel merged`: list the entries of a catalogue that liel takes for articles of the wiki."""

import sys
from contextlib import nullcontext
from dataclasses import fields
from pathlib import Path
from typing import Any

import click

from liel_assets.cli.link import linker_options, open_linker, output_option
from liel_assets.cli.terminal import harmless
from liel_assets.options import OpenOptions, among
from liel_assets.results import MergedEntry
from liel_assets.store.whole_files import whole_file
from liel_assets.tables.writing import output_format, row_writer
from liel_assets.text.grids import aligned_grid


@click.command("merged")
@linker_options
@output_option
def command(output: Path | None, **given: Any) -> None:
    """List your entities that are the same as an article, the least sure first.

    To overrule one, give it a `same_as` in your table: the right title, or - for none.
    """
    suffix = output_format(output, OpenOptions(**among(OpenOptions, given)).files)
    linker = open_linker(given)
    if not linker.directory.catalogues or linker.directory.wiki is None:
        raise click.UsageError(
            "This needs a wiki, and a catalogue that is built into it or given by --entities."
        )
    merged = linker.merged()
    if output or not sys.stdout.isatty():
        with whole_file(output) if output else nullcontext(sys.stdout.buffer) as stream:
            columns = {each.name: [getattr(row, each.name) for row in merged] for each in fields(MergedEntry)}
            with row_writer(stream, suffix) as write:
                write(columns)
    else:
        rows = [
            [f"{each.score:.2f}", *map(harmless, (each.id, each.name, f"= {each.same_as}"))]
            for each in merged
        ]
        click.echo("".join(f"{line}\n" for line in aligned_grid(rows)), nl=False)
    click.echo(f"{len(merged):,} of {linker.size['own']:,} entries are the same as an article.", err=True)

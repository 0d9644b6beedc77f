"""`liel link`: link files and pipes."""

import math
import os
import sys
from pathlib import Path

import click

from liel_assets.cli.inputs import STANDARD_INPUT, line_batches, text_batches
from liel_assets.cli.options import home_option, lang_option
from liel_assets.cli.streaming import Output, Run, link_stream
from liel_assets.errors import LielError
from liel_assets.linking.linker import MODELS
from liel_assets.store.release import current_release

_MAX_DEFAULT_JOBS = 8
_MAX_ERRORS_SHOWN = 10

files_argument = click.argument(
    "files", nargs=-1, metavar="[FILE]...", type=click.Path(exists=True, dir_okay=False, allow_dash=True)
)


@click.command("link")
@home_option
@lang_option
@click.option("--model", type=click.Choice(MODELS), default="joint", show_default=True)
@click.option("--top", type=click.IntRange(0), default=0, metavar="K", help="List the K best candidates.")
@click.option("--explain", is_flag=True, help="Show the evidence for each answer.")
@click.option("--jsonl", is_flag=True, help="Read and write JSON Lines, one document a line.")
@click.option("--concepts", is_flag=True, help="Find concepts as well as names.")
@click.option(
    "--threshold", type=click.FloatRange(0, 1), help="Higher finds fewer, surer mentions; lower finds more."
)
@click.option(
    "--jobs",
    type=click.IntRange(1),
    metavar="N",
    help=f"Processes for large input. Default: one a core, at most {_MAX_DEFAULT_JOBS}.",
)
@files_argument
def command(
    home: Path,
    lang: str,
    model: str,
    top: int,
    explain: bool,
    jsonl: bool,
    concepts: bool,
    threshold: float | None,
    jobs: int | None,
    files: tuple[str, ...],
) -> None:
    """Link the names in text to Wikipedia.

    Each FILE, or else standard input, is one document of UTF-8 text. On a terminal the links are printed as
    a table, elsewhere as JSON Lines.
    """
    if threshold is not None and math.isnan(threshold):
        raise click.BadParameter("give a number from 0 to 1.", param_hint="--threshold")
    options = {"top": top, "explain": explain, "concepts": concepts, "threshold": threshold}
    run = Run(current_release(home, lang), model, options, readable=not jsonl and sys.stdout.isatty())
    if not files and sys.stdin.isatty():
        click.echo("Type the text, then Ctrl-D on a line of its own.", err=True)
    if not jsonl and any(file.lower().endswith((".jsonl", ".ndjson")) for file in files):
        click.echo("Reading each file as plain text. For one document a line, add --jsonl.", err=True)
    refused = 0

    def write(output: Output) -> None:
        nonlocal refused
        if run.readable:
            click.echo(output.data.decode(), nl=False, color=not os.environ.get("NO_COLOR"))
        else:
            click.echo(output.data, nl=False)
        for message in output.errors[: max(_MAX_ERRORS_SHOWN - refused, 0)]:
            click.echo(message, err=True)
        refused += len(output.errors)

    read = line_batches if jsonl else text_batches
    link_stream(run, read(files or [STANDARD_INPUT]), write, jobs or min(_cores(), _MAX_DEFAULT_JOBS))
    if refused:
        raise LielError(f"{refused:,} document{'s' * (refused > 1)} could not be linked.")


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

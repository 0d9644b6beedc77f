"""Options that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

home_option = click.option(
    "--home",
    type=click.Path(file_okay=False, path_type=Path),
    envvar="LIEL_HOME",
    default="data",
    help="The folder that holds liel.toml and what is built. Default: LIEL_HOME, else ./data.",
)
lang_option = click.option("--lang", required=True, help="A language code, such as es.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")

OVERLAY_OPTIONS = ("entities", "corrections", "only", "wiki")


def overlay_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """The user's own files, for this run alone."""
    table: dict[str, Any] = {"type": click.Path(path_type=Path), "metavar": "FILE"}
    options = (
        click.option(
            "--entities", multiple=True, **table, help="A table of your own entities: id, name. Repeatable."
        ),
        click.option(
            "--no-wiki", "wiki", flag_value=False, default=True, help="Link to your own entities alone."
        ),
        click.option(
            "--corrections", **table, help="A table of texts that always, or never, link: text, entity."
        ),
        click.option("--only", **table, help="A table of the entities to link to, and no others: entity."),
    )
    for option in reversed(options):
        command = option(command)
    return command

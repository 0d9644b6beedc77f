"""Options that several commands share."""

from pathlib import Path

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

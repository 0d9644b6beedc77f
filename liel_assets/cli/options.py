"""Options that several commands share."""

from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

import click

from liel_assets.options import FILES, FLAG, Option, OptionError, options_of

_NUMBERS: dict[str, type] = {"integer": int, "number": float}

home_option = click.option(
    "--home",
    type=click.Path(file_okay=False, path_type=Path),
    envvar="LIEL_HOME",
    default="data",
    help="The folder that holds liel.toml and what is built. Default: LIEL_HOME, else ./data.",
)
lang_option = click.option("--lang", required=True, help="A language code, such as es.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def with_options(
    group: type, without: Collection[str] = ()
) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Give a command the options of `LinkOptions` or `OpenOptions`. It gets them checked, under their names."""

    def add(command: Callable[..., Any]) -> Callable[..., Any]:
        for name, option in reversed(options_of(group).items()):
            if name not in without:
                command = click_option(name, option)(command)
        return command

    return add


def click_option(name: str, option: Option) -> Callable[..., Any]:
    def checked(context: click.Context, parameter: click.Parameter, value: Any) -> Any:
        try:
            return option.read(name, value)
        except OptionError as error:
            raise click.BadParameter(f"it {error.problem}") from None

    flag = option.flag or f"--{name.replace('_', '-')}"
    if option.kind is FLAG:
        flags = f"{flag}/--no{flag[1:]}" if option.default else flag
        return click.option(flags, name, is_flag=True, default=option.default, help=option.help)
    types = option.kind.schema["type"]
    is_repeatable = "array" in types or "object" in types
    return click.option(
        flag,
        name,
        type=click.Path() if option.kind is FILES else str if is_repeatable else _NUMBERS.get(types, str),
        multiple=is_repeatable,
        metavar=option.metavar,
        callback=checked,
        help=option.help + " Repeatable." * is_repeatable,
    )

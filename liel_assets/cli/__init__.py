"""The `liel` command. Each subcommand is a module here, imported only when it runs."""

import atexit
import gc
from importlib import import_module
from keyword import iskeyword
from typing import Any

import click

from liel_assets import __version__
from liel_assets.cli.interrupts import cleaning_up_on_termination, ending_quietly_on_interrupt
from liel_assets.errors import LielError, SmallInstallError, needing_full_install

COMMANDS = (
    "demo",
    "build",
    "status",
    "link",
    "match",
    "merged",
    "cluster",
    "evaluate",
    "score",
    "report",
    "rollback",
    "export",
    "import",
    "serve",
    "mcp",
    "ui",
)


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        if cmd_name in ("link", "match"):
            _collect_seldom()
        try:
            with needing_full_install(f"`liel {cmd_name}`"):
                return import_module(f"{__name__}.{cmd_name}{'_' * iskeyword(cmd_name)}").command
        except SmallInstallError as error:
            return _unavailable(cmd_name, str(error))

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, rest = super().resolve_command(ctx, args)
        if command and not ctx.resilient_parsing:
            _refuse_repeated_paths(command, rest)
        return name, command, rest

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with ending_quietly_on_interrupt():  # --help loads every command
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with (
                cleaning_up_on_termination(),
                ending_quietly_on_interrupt(),
                needing_full_install("This command"),
            ):
                return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly when the reader of a pipe leaves
        except (LielError, OSError) as error:
            raise click.ClickException(str(error)) from error


def _refuse_repeated_paths(command: click.Command, args: list[str]) -> None:
    """click would keep the last, and drop the others without a word."""
    _, _, given = command.make_parser(click.Context(command, resilient_parsing=True)).parse_args(list(args))
    for each in given:
        if isinstance(each.type, click.Path | click.File) and not each.multiple and given.count(each) > 1:
            raise click.UsageError(f"{each.opts[0]} takes one path, and is given {given.count(each)}.")


def _collect_seldom() -> None:
    """Loading Numba makes many lasting objects. Searching them for garbage took a fifth of a short run."""
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)


def _unavailable(name: str, reason: str) -> click.Command:
    """Stands for a command that cannot be loaded, so that `liel --help` still lists the others."""

    @click.command(name, help="Needs the full install.", context_settings={"ignore_unknown_options": True})
    @click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
    def refuse(arguments: tuple[str, ...]) -> None:
        raise LielError(reason)

    return refuse


@click.group(cls=_LazyGroup)
@click.version_option(__version__)
def main() -> None:
    """Build an entity linker for any language from its Wikipedia dump, and link text with it."""

"""The `liel` command. Each subcommand is a module here, imported only when it runs."""

from importlib import import_module
from keyword import iskeyword
from typing import Any

import click

from liel_assets import __version__
from liel_assets.errors import LielError

COMMANDS = (
    "demo",
    "build",
    "status",
    "link",
    "cluster",
    "evaluate",
    "score",
    "report",
    "rollback",
    "export",
    "import",
    "serve",
    "ui",
)


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        module = f"{cmd_name}_" if iskeyword(cmd_name) else cmd_name
        return import_module(f"{__name__}.{module}").command if cmd_name in COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly when the reader of a pipe leaves
        except (LielError, OSError) as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=_LazyGroup)
@click.version_option(__version__)
def main() -> None:
    """Build an entity linker for any language from its Wikipedia dump, and link text with it."""

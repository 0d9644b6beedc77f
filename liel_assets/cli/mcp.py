"""`liel mcp`: tools for assistants."""

from contextlib import closing
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import click

from liel_assets.cli.options import home_option, with_options
from liel_assets.cli.serve import checked_served
from liel_assets.errors import LielError
from liel_assets.options import OpenOptions


@click.command("mcp")
@home_option
@click.option("--lang", help="The knowledge base of the calls that name none.")
@with_options(OpenOptions)
def command(home: Path, lang: str | None, **files: Any) -> None:
    """Serve assistants by the Model Context Protocol, on standard input and output."""
    if not find_spec("mcp"):
        raise LielError('`liel mcp` needs the MCP SDK. Run `pip install ".[mcp]"` in liel\'s folder.')
    # Imported here because `liel --help` loads this module.
    from liel_assets.serve.mcp_server import create_server
    from liel_assets.serve.scheduler import Scheduler

    served = checked_served(home, files).with_files_read()
    if lang not in (None, "auto", *served.names()) and not served.is_catalogue_alone:
        raise LielError(f"{lang!r} is not built in {home}. Built: {', '.join(served.names())}.")
    with closing(Scheduler(served)) as scheduler:
        create_server(served, scheduler, lang).run()

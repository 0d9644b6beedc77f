"""`liel serve`: the HTTP API and the web page."""

import logging
import socket
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from liel_assets.cli.options import home_option, with_options
from liel_assets.errors import LielError
from liel_assets.options import OpenOptions

if TYPE_CHECKING:
    from liel_assets.serve.served import Served

_GRACE_SECONDS = 5  # for requests under way when the server is told to stop


@click.command("serve")
@home_option
@click.option("--host", default="127.0.0.1", show_default=True, help="0.0.0.0 opens it to other machines.")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 picks a free one."
)
@click.option(
    "--allow-host",
    multiple=True,
    metavar="NAME",
    envvar="LIEL_ALLOW_HOST",
    help="Answer under this name as well as local ones, as behind a proxy. Repeatable.",
)
@click.option(
    "--allow-origin",
    multiple=True,
    metavar="ORIGIN",
    envvar="LIEL_ALLOW_ORIGIN",
    help="Let pages of this site read the answers, as local ones may: https://refine.example.org. Repeatable.",
)
@with_options(OpenOptions)
def command(
    home: Path, host: str, port: int, allow_host: tuple[str, ...], allow_origin: tuple[str, ...], **files: Any
) -> None:
    """Serve every built language over HTTP, with a web page."""
    # Imported here because `liel --help` loads this module.
    import uvicorn

    from liel_assets.serve.app import create_app
    from liel_assets.serve.hosts import ANY_HOST, is_loopback

    served = checked_served(home, files)
    logging.getLogger("uvicorn.error").addFilter(_is_no_cancellation)
    with _listen(host, port) as listener, suppress(KeyboardInterrupt):
        address = f"[{host}]" if ":" in host else host
        is_open_to_all = not allow_host and not is_loopback(listener.getsockname()[0])
        hosts = [ANY_HOST] if is_open_to_all else [*allow_host, address]
        app = create_app(home, served.overlay, hosts, allow_origin)
        # No access log: the query of a GET request holds the user's text.
        config = uvicorn.Config(
            app, log_level="warning", access_log=False, timeout_graceful_shutdown=_GRACE_SECONDS
        )
        click.echo(
            f"Serving {', '.join(served.names())} at http://{address}:{listener.getsockname()[1]}", err=True
        )
        uvicorn.Server(config).run([listener])
    click.echo("Stopped.", err=True)


def checked_served(home: Path, files: Mapping[str, Any]) -> "Served":
    from liel_assets.linking.sources.overlay import Overlay
    from liel_assets.serve.served import Served

    served = Served(home.absolute(), Overlay(**files))
    languages = served.names()
    if not languages and not served.overlay.wiki:
        raise click.UsageError("--no-wiki needs --entities.")
    if not languages:
        raise LielError(
            f"No language is built in {home}. Run `liel build LANG`, "
            f"or `liel demo` and then `liel serve --home {home / 'demo'}`."
        )
    return served


def _is_no_cancellation(record: logging.LogRecord) -> bool:
    """Uvicorn logs a traceback for each task that it cancels on stopping."""
    return "CancelledError" not in f"{record.exc_info and record.exc_info[0]} {record.msg}"


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise LielError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Choose another --port or --host."
        ) from None
    # Connections inherit this. Without it a reply's body can wait 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener

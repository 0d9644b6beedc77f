"""`liel ui`"""

import os
import signal
import subprocess
import sys
from pathlib import Path

import click

from liel_assets.cli.options import home_option
from liel_assets.config.reading import load_config
from liel_assets.serve.report import serving_report
from liel_assets.store.home import Home


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", type=click.IntRange(1, 65535), default=3000, show_default=True)
@home_option
def command(host: str, port: int, home: Path) -> None:
    """Run the Dagster UI and scheduler on this home. Without a liel.toml they show the sample."""
    from liel_assets.defs.instance import dagster_home, shown_home, was_refreshing

    place = Home(home.absolute())
    if place.config_file.exists():
        load_config(place)  # a mistake in it is easier to read here than in the UI
    environment = os.environ | {
        "LIEL_HOME": str(place.root),
        "DAGSTER_HOME": str(dagster_home(shown_home(place))),
        "DAGSTER_DISABLE_TELEMETRY": "1",
    }
    if was_refreshing(shown_home(place)):
        environment["LIEL_REFRESH"] = "1"
    workspace = Path(__file__).parents[1] / "defs" / "workspace.yaml"
    options = ["--workspace", str(workspace), "--host", host, "--port", str(port)]
    command = [sys.executable, "-m", "dagster", "dev", *options]
    # Ctrl-C reaches Dagster too, which then ends. Unlike ignoring the signal, a handler is not inherited.
    signal.signal(signal.SIGINT, lambda *_: None)
    with (
        serving_report(shown_home(place).report, host) as address,
        subprocess.Popen(command, env=environment | {"LIEL_REPORT_URL": address}) as dagster,
    ):
        signal.signal(signal.SIGTERM, lambda *_: dagster.terminate())
        sys.exit(dagster.wait())

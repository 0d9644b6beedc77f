"""`liel rollback`"""

from importlib.util import find_spec
from pathlib import Path

import click

from liel_assets.cli.options import home_option
from liel_assets.errors import LielError
from liel_assets.store.home import Home
from liel_assets.store.publishing import roll_back


@click.command()
@click.argument("lang")
@home_option
def command(lang: str, home: Path) -> None:
    """Restore a language's previous release."""
    withdrawn, restored = roll_back(home, lang)
    click.echo(f"{lang}: restored release {restored.id}")
    click.echo(
        f"Builds will not publish {withdrawn.id} again until the dump or the settings change, "
        f"or you run `liel build {lang} --republish`.",
        err=True,
    )
    place = Home(home.absolute())
    # A home that only holds imported releases has no assets, and the small install has no Dagster.
    if place.config_file.exists() and find_spec("dagster"):
        from liel_assets.defs.running import observe_release

        try:
            observe_release(place, restored, f"Restored by a rollback from {withdrawn.id}.")
        except (LielError, OSError) as error:
            click.echo(f"The rollback is done, but the Dagster UI will not show it. {error}", err=True)

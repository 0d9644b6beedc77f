"""`liel import`"""

from pathlib import Path

import click

from liel_assets.cli.options import home_option
from liel_assets.errors import LielError
from liel_assets.store.release import Release
from liel_assets.store.shipping import import_release


@click.command("import")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@home_option
def command(file: Path, home: Path) -> None:
    """Publish the release in a file from `liel export`.

    A running server answers from it with the next request. `liel rollback` returns to the previous one.
    """
    from liel_assets.linking.linker import Linker  # `liel --help` loads this module

    def check(release: Release) -> None:
        try:
            release.details()
            Linker.of(release).link("Does it link?")
        except LielError as error:
            raise LielError(
                f"The release in {file} cannot be opened, so it was not imported: {error}"
            ) from None

    release = import_release(home, file, check)
    click.echo(f"Imported {release.lang}, release {release.id}, into {home}.")

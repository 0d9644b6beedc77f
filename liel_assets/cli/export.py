"""`liel export`"""

from pathlib import Path

import click

from liel_assets.cli.options import home_option
from liel_assets.store.release import kept_release
from liel_assets.store.shipping import export_release


@click.command("export")
@click.argument("name")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option(
    "--release", metavar="RELEASE", help="A release that `liel status` lists. Default: the current one."
)
@click.option("--with-database", is_flag=True, help="Add the DuckDB tables and the held-out pages.")
@click.option("--joint-only", is_flag=True, help="Leave out what only the papers' models read.")
@home_option
def command(
    name: str, file: Path, release: str | None, with_database: bool, joint_only: bool, home: Path
) -> None:
    """Write a release as one file, for `liel import` elsewhere.

    The file includes the release's catalogue, its corrections and what labels taught. It replaces only an
    earlier export.
    """
    chosen = kept_release(home, name, release)
    export_release(chosen, file, with_database=with_database, joint_only=joint_only)
    click.echo(f"Exported {name}, release {chosen.id}, to {file} ({file.stat().st_size / 1e6:,.1f} MB).")

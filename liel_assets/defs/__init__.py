"""The Dagster project. Every module in this folder is searched for definitions: see `assembling.py`."""

import os
from pathlib import Path

from liel_assets.errors import needing_full_install

with needing_full_install("The Dagster project"):
    import dagster as dg

    from liel_assets.config.reading import load_config
    from liel_assets.defs.assembling import define_project
    from liel_assets.defs.project import Project
    from liel_assets.defs.resources import LielResource
    from liel_assets.store.home import Home

__all__ = ["LielResource", "build_definitions"]


def build_definitions(
    home: str | os.PathLike[str], key_prefix: str | list[str] | None = None
) -> dg.Definitions:
    """The assets, jobs, schedule, sensors and resources of the home's liel.toml, to merge with your own.

    `key_prefix` goes before every asset key and into every name. No default executor is set.
    """
    prefix = key_prefix.split("/") if isinstance(key_prefix, str) else key_prefix or ()
    return define_project(Project(load_config(Home(Path(home).absolute())), tuple(filter(None, prefix))))

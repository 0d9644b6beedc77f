"""The Dagster project. Its modules that need no Dagster, such as the guard, can be imported without it."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from dagster import Definitions

__all__ = ["build_definitions"]


def build_definitions(
    home: str | os.PathLike[str], key_prefix: str | list[str] | None = None
) -> "Definitions":
    """The assets, jobs, schedule and sensor of the home's liel.toml, to merge with your own definitions.

    `key_prefix` goes before every asset key and into every name. No resource or default executor is set.
    """
    from liel_assets.config.reading import load_config
    from liel_assets.defs.naming import Names
    from liel_assets.defs.project import define_project
    from liel_assets.store.home import Home

    prefix = key_prefix.split("/") if isinstance(key_prefix, str) else key_prefix or ()
    return define_project(load_config(Home(Path(home).absolute())), Names(tuple(filter(None, prefix))))

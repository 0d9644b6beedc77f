"""The code location of `liel ui`, `dagster dev` and `dg dev`, for the home in LIEL_HOME, else ./data."""

import dagster as dg

from liel_assets.config.demo import prepare_demo
from liel_assets.config.reading import load_config
from liel_assets.defs.assembling import choose_executor, define_project
from liel_assets.defs.project import Project
from liel_assets.store.home import Home, default_home


def load_definitions(home: Home) -> dg.Definitions:
    """A home without liel.toml shows the sample, so that "Materialize all" never starts a huge download."""
    is_sample = not home.config_file.exists()
    config = load_config(prepare_demo(home) if is_sample else home)
    project = define_project(Project(config, is_sample=is_sample))
    return dg.Definitions.merge(project, dg.Definitions(executor=choose_executor(config)))


defs = load_definitions(Home(default_home().absolute()))

"""Assembling a home's definitions from the modules of this folder.

A module may have `define_for_kb(kb)`, which is called for each KB with a wiki; `define_for_every_kb(kb)`, which
is called for a catalogue alone too; and `define_for_home(shared)`, which is called once. Each takes a `Group` and
returns assets and checks. Those at a module's top are loaded too.
"""

from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from pkgutil import walk_packages
from types import ModuleType

import dagster as dg

from liel_assets.config.reading import Config
from liel_assets.defs.automation import define_automation
from liel_assets.defs.collection import define_collections
from liel_assets.defs.groups import Group
from liel_assets.defs.project import COLLECTIONS, REPORT, SHARED, STUDY, Project
from liel_assets.defs.resources import define_resources
from liel_assets.errors import LielError


def define_project(project: Project) -> dg.Definitions:
    config = project.config
    if not config.languages and not config.collections:
        return dg.Definitions()
    found = walk_packages([str(Path(__file__).parent)], f"{__package__}.") if config.languages else ()
    modules = [import_module(each.name) for each in found if each.name != f"{__package__}.definitions"]
    project.assets.extend(_call_factories(project, modules))
    jobs = _define_jobs(project)
    plain = [] if project.prefix else modules  # what no factory makes knows of no prefix
    return dg.Definitions.merge(
        dg.Definitions(assets=project.assets, jobs=jobs.values(), resources=define_resources(project)),
        define_automation(project, jobs),
        dg.Definitions(
            assets=dg.load_assets_from_modules(plain, include_specs=True),
            asset_checks=dg.load_asset_checks_from_modules(plain),
        ),
    )


def _call_factories(project: Project, modules: list[ModuleType]) -> list[dg.AssetsDefinition]:
    config = project.config
    factories = [
        *(("define_for_kb", name) for name in config.wikis),
        *(("define_for_every_kb", name) for name in config.languages),
        ("define_for_home", SHARED),
    ]
    made = [
        definition
        for factory, group in factories
        for module in modules
        if hasattr(module, factory)
        for definition in getattr(module, factory)(Group(project, group, module.__name__))
    ]
    return [*made, *define_collections(project)]


def choose_executor(config: Config) -> dg.ExecutorDefinition:
    """Steps run in one process, where each costs little, and the heavy ones use every core themselves."""
    if not config.celery_broker:
        return dg.in_process_executor
    if not find_spec("dagster_celery"):
        raise LielError(
            f"{config.home.config_file}: `celery_broker` needs liel's `celery` extra. Install it."
        )
    from dagster_celery import celery_executor

    return celery_executor.configured({"broker": config.celery_broker, "backend": config.celery_broker})


def _define_jobs(project: Project) -> dict:
    """A job for each language, two for all and one for the collections, by the end of their names."""
    config, executor = project.config, choose_executor(project.config)
    report, study = (dg.AssetSelection.assets(project.key(path)) for path in (REPORT, STUDY))
    collections = dg.AssetSelection.assets(
        *(project.key(f"{COLLECTIONS}/{name}") for name in config.collections)
    )
    everything = (
        dg.AssetSelection.assets(*(key for asset in project.assets for key in asset.keys)) - collections
    )
    selections: dict[str, tuple[dg.AssetSelection, str]] = {
        name: (dg.AssetSelection.groups(project.group_name(name)) | report, f"Builds and publishes {name}.")
        for name in config.languages
    }
    if config.languages:
        selections["all"] = everything - study, "Builds and publishes every language, in one run."
        selections["all_with_study"] = (
            everything,
            "Also adds the transfer table and the ablation to the report.",
        )
    if config.collections:
        selections[COLLECTIONS] = collections, "Links the collections' new and changed files."
    return {
        name: dg.define_asset_job(
            project.name("liel", name), selection, description=text, executor_def=executor
        )
        for name, (selection, text) in selections.items()
    }

"""Assembling a home's definitions from the modules of this folder.

A module may have `define_for_kb(kb)`, which is called for each KB with a wiki; `define_for_every_kb(kb)`, which
is called for a catalogue alone too; and `define_for_home(shared)`, which is called once. Each takes a `Group` and
returns assets and checks. Those at a module's top are loaded too.
"""

from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from pkgutil import walk_packages

import dagster as dg

from liel_assets.config.reading import Config
from liel_assets.defs.automation import define_automation
from liel_assets.defs.collection import define_collections
from liel_assets.defs.evaluation import REPORT, STUDY
from liel_assets.defs.groups import SHARED, Group, Project
from liel_assets.defs.resources import GuardResource, HomeResource
from liel_assets.errors import LielError


def define_project(project: Project) -> dg.Definitions:
    config = project.config
    if not config.languages and not config.collections:
        return dg.Definitions()
    home = HomeResource(root=str(config.home.root))
    resources = {project.name("liel_home"): home, project.name("liel_guard"): GuardResource(home=home)}
    return dg.Definitions.merge(
        dg.Definitions(resources=resources),
        _define_knowledge_bases(project) if config.languages else dg.Definitions(),
        define_collections(project, choose_executor(config)),
    )


def _define_knowledge_bases(project: Project) -> dg.Definitions:
    config = project.config
    found = walk_packages([str(Path(__file__).parent)], f"{__package__}.")
    modules = [import_module(each.name) for each in found if each.name != f"{__package__}.definitions"]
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
    jobs = _define_jobs(project, [key for definition in made for key in definition.keys])
    plain = [] if project.prefix else modules  # what no factory makes knows of no prefix
    return dg.Definitions.merge(
        dg.Definitions(assets=made, jobs=jobs.values()),
        define_automation(project, jobs, [spec for definition in made for spec in definition.specs]),
        dg.Definitions(
            assets=dg.load_assets_from_modules(plain, include_specs=True),
            asset_checks=dg.load_asset_checks_from_modules(plain),
        ),
    )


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


def _define_jobs(project: Project, keys: list[dg.AssetKey]) -> dict:
    """A job for each language and two for all, by the end of their names."""
    report, study = (dg.AssetSelection.assets(project.key(path)) for path in (REPORT, STUDY))
    everything, executor = dg.AssetSelection.assets(*keys), choose_executor(project.config)
    selections: dict[str, tuple[dg.AssetSelection, str]] = {
        name: (dg.AssetSelection.groups(project.group_name(name)) | report, f"Builds and publishes {name}.")
        for name in project.config.languages
    }
    selections["all"] = everything - study, "Builds and publishes every language, in one run."
    selections["all_with_study"] = everything, "Also adds the transfer table and the ablation to the report."
    return {
        name: dg.define_asset_job(
            project.name("liel", name), selection, description=text, executor_def=executor
        )
        for name, (selection, text) in selections.items()
    }
